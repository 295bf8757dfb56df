"""`expectation` and written-out sums, beside a windowed Arb recurrence and an mpmath loop."""

import math
import tracemalloc
from fractions import Fraction

from flint import arb, ctx
from mpmath import mp

import exactbeta as xb

from .peers import windowed_mean
from .timing import agrees, command_seconds, geometric_mean, header, ms, row, seconds, short

DIGITS, RATE = 30, Fraction(4, 11)
SUMMANDS = {
    "log(k+3/2)": (lambda k: (k + 1.5).log(), lambda k: mp.log(k + 1.5)),
    "k/sqrt(k+5)": (lambda k: k * (k + 5).rsqrt(), lambda k: k / mp.sqrt(k + 5)),
    "digamma(2*k+1)": (lambda k: (2 * k + 1).digamma(), lambda k: mp.digamma(2 * k + 1)),
    "atan(k/7)^2": (lambda k: (k / 7).atan() ** 2, lambda k: mp.atan(k / 7) ** 2),
    "(k+1)^(1/3)*log(k+2)": (
        lambda k: (k + 1).root(3) * (k + 2).log(),
        lambda k: mp.cbrt(k + 1) * mp.log(k + 2),
    ),
}


def _recurrence(f, n):
    with ctx.workprec(int(DIGITS * 3.33) + 30 + n.bit_length()):
        p = arb(RATE.numerator) / RATE.denominator
        return windowed_mean(n, p, lambda k: f(arb(k))).mid().str(DIGITS, radius=False)


def _loop(f, n):
    mp.dps = DIGITS + 5
    p = mp.mpf(RATE.numerator) / RATE.denominator
    reach = int(13 * math.sqrt(n * RATE * (1 - RATE))) + 12
    first, last = max(int(n * RATE) - reach, 0), min(int(n * RATE) + reach, n)
    weight, total = mp.binomial(n, first) * p**first * (1 - p) ** (n - first), 0
    for k in range(first, last + 1):
        total += weight * f(mp.mpf(k))
        weight *= p / (1 - p) * (n - k) / (k + 1)
    return mp.nstr(total, DIGITS)


def _forms(summand, n):
    weight = f"binomial({n},k)*({RATE})^k*(1-{RATE})^({n}-k)"
    return f"expectation({summand}, k~binomial({n},{RATE}))", f"sum({weight}*{summand}, k=0..{n})"


def main():
    print(f"Means over {len(SUMMANDS)} summands at p = {RATE}, and the worst in brackets.\n")
    header(
        "n",
        "`expectation`, ms",
        "over the recurrence",
        "over mpmath",
        "written out, ms",
        "over the recurrence",
    )
    for power in (2, 3, 4, 6, 9, 18):
        n, times, arb_times, mp_times = 10**power, ([], []), [], []
        for summand, (in_arb, in_mpmath) in SUMMANDS.items():
            for text, found in zip(_forms(summand, n), times, strict=True):
                found.append(seconds(lambda text=text: xb.Real(text).digits(DIGITS)))
            if power <= 9:
                if power <= 6 and not agrees(_recurrence(in_arb, n), xb.Real(text).digits(DIGITS)):
                    raise RuntimeError(f"the recurrence differs for {summand} at n = {n}")
                arb_times.append(seconds(lambda f=in_arb, n=n: _recurrence(f, n)))
            if power <= 4:
                mp_times.append(seconds(lambda f=in_mpmath, n=n: _loop(f, n)))

        def over(theirs, ours):
            ratios = [b / a for a, b in zip(ours, theirs, strict=False)]
            return f"{short(geometric_mean(ratios))} ({short(min(ratios))})" if ratios else "-"

        mean, written = times
        cells = ms(geometric_mean(mean)), over(arb_times, mean), over(mp_times, mean)
        row(f"1e{power}", *cells, ms(geometric_mean(written)), over(arb_times, written))
    peaks = []
    for power in (6, 8):
        tracemalloc.start()
        xb.Real(f"expectation(ceil(k/3), k~binomial(1e{power},{RATE}))").digits()
        peaks.append(f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB at n = 1e{power}")
        tracemalloc.stop()
    print(f"\nPython's peak memory for a mean taken term by term: {', '.join(peaks)}.")
    variance = "expectation(pointwise_redundancy^2, k~binomial(n,p)) - redundancy^2"
    time = command_seconds(
        "check", variance, "p=3/10", "--claim", "1/2", "--error", "1/n", repeat=1
    )
    print(f"A default `check` of the pointwise redundancy's variance takes {time:.1f} s.")
