"""Each form of the language on seeded inputs, through Python and through the command.

A peer is the unproven script that a careful user would write. For the command, the peer's time
includes starting Python and importing its library.
"""

import random
import sys
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import sympy
from flint import arb, ctx
from mpmath import mp
from sympy.core.cache import clear_cache

import exactbeta as xb

from .peers import mp_log_beta, windowed_mean
from .timing import command_seconds, geometric_mean, header, ms, peer_seconds, row, seconds, short

DIGITS, DRAWS = 30, 3


class Case(NamedTuple):
    text: str
    peer: Any  # a function of no arguments
    library: str = "mpmath"


def _mp(x):
    return mp.mpf(x.numerator) / x.denominator


def _size(draw, large, small=(2, 3), big=(9, 15)):
    return round(10 ** draw.uniform(*(big if large else small)))


def _number(draw, low=0.2, high=5):
    return Fraction(round(draw.uniform(low, high) * 97), 97)


def smooth_sum(draw, large):
    n, c = _size(draw, large), _number(draw)

    def peer():
        def f(k):
            return mp.log(k + shift) / (k * k + shift)

        shift, cut = _mp(c), min(n, 100) if large else n
        head = mp.fsum(f(mp.mpf(k)) for k in range(1, cut + 1))
        return head + (
            mp.sumem(f, [cut + 1, mp.inf]) - mp.sumem(f, [n + 1, mp.inf]) if large else 0
        )

    return Case(f"sum(log(k+{c})/(k^2+{c}), k=1..{n})", peer)


def _mean(text, draw, large):
    n, p, c = _size(draw, large, big=(6, 8)), _number(draw, 0.1, 0.9), _number(draw)

    def peer():
        with ctx.workprec(int(DIGITS * 3.33) + 30 + n.bit_length()):
            rate, shift = (arb(x.numerator) / x.denominator for x in (p, c))
            mean = windowed_mean(n, rate, lambda k: (k + shift).log() / (k + shift).sqrt())
            return mean.mid().str(DIGITS, radius=False)

    return Case(text.format(f=f"log(k+{c})/sqrt(k+{c})", n=n, p=p), peer, "flint")


expectation = partial(_mean, "expectation({f}, k~binomial({n},{p}))")
written_out = partial(_mean, "sum(binomial({n},k)*({p})^k*(1-{p})^({n}-k)*{f}, k=0..{n})")


def _beta_binomial(draw, large):
    n, a, b = _size(draw, large, big=(4.5, 5)), _number(draw), _number(draw)

    def chances():
        first, second = _mp(a), _mp(b)
        weight = mp.exp(mp_log_beta(first, second + n) - mp_log_beta(first, second))
        for k in range(n):
            yield k, weight
            weight *= (first + k) * (n - k) / ((second + (n - k - 1)) * (k + 1))
        yield n, weight

    return f"{n},{a},{b}", n, chances


def mixed_mean(draw, large):
    args, _, chances = _beta_binomial(draw, large)
    text = f"expectation(sqrt(k+1), k~beta_binomial({args}))"
    return Case(text, lambda: mp.fsum(w * mp.sqrt(k + 1) for k, w in chances()))


def count_tail(draw, large):
    args, n, chances = _beta_binomial(draw, large)
    last = draw.randrange(n // 4, n)

    def peer():
        return mp.fsum(w for _, (_, w) in zip(range(last + 1), chances(), strict=False))

    return Case(f"beta_binomial_cdf({last},{args})", peer)


def count_quantile(draw, large):
    args, _, chances = _beta_binomial(draw, large)
    level = _number(draw, 0.1, 0.9)

    def peer():
        left = _mp(level)
        return next(k for k, w in chances() if (left := left - w) <= 0)

    return Case(f"beta_binomial_quantile({level},{args})", peer)


def t_quantile(draw, large):
    level, v = _number(draw, 0.55, 0.99), _size(draw, large, (0.5, 2), (4, 6))

    def peer():
        def excess(x):
            return mp.betainc(0.5, v / 2, 0, x * x / (v + x * x), regularized=True) / 2 + 0.5 - goal

        goal = _mp(level)
        return mp.findroot(excess, mp.sqrt(2) * mp.erfinv(2 * goal - 1))

    return Case(f"t_quantile({level},{v})", peer)


def dirichlet(draw, large):
    shapes = [_number(draw) * _size(draw, large, (0, 1)) for _ in range(6)]

    def peer():
        with mp.extradps(20 * large):
            return mp.fsum(mp.loggamma(_mp(x)) for x in shapes) - mp.loggamma(_mp(sum(shapes)))

    return Case(f"log_beta({','.join(map(str, shapes))})", peer)


def alphabet(draw, large):
    n, m = _size(draw, large, big=(6, 8)), draw.randrange(3, 40)

    def peer():
        total, term, k = 0, mp.mpf(1), 0
        while term > total * mp.eps:
            total, term, k = total + term, term * ((m + k - 1) * (n - k)) / ((k + 1) * n), k + 1
        return mp.log(total)

    return Case(f"minimax_regret({n},{m})", peer)


def _peak(name, draw, large):
    top, c = _size(draw, large, (1, 2)), _number(draw)

    def peer():
        """A scan of 100 points, then a root of the slope."""

        def f(x):
            return shift * mp.log(x) - mp.loggamma(x + shift) + x * mp.log(top) / 2

        shift = _mp(c)
        start = max((mp.mpf(top) ** (i / 100) for i in range(1, 100)), key=f)
        place = mp.findroot(partial(mp.diff, f), start)
        return f(place) if name == "max" else place

    return Case(f"{name}({c}*log(x)-log_gamma(x+{c})+x*log({top})/2, 1<=x<={top})", peer)


def whole_extreme(draw, large):
    n, c = _size(draw, large, big=(4, 4.7)), _number(draw)

    def peer():
        shift = _mp(c)
        return max(mp.log(k + shift) * mp.sqrt(n - k) for k in range(n + 1))

    return Case(f"max(log(k+{c})*sqrt({n}-k), k=0..{n})", peer)


def derivative(draw, large):
    a, b = (_number(draw) * _size(draw, large, (0, 1)) for _ in "ab")

    def peer():
        with mp.extradps(20 * large):
            return mp.diff(lambda x: mp_log_beta(x, _mp(b)) * mp.digamma(x), _mp(a), relative=True)

    return Case(f"derivative(log_beta(x,{b})*digamma(x), x={a})", peer)


VALUES = {
    "`sum`": smooth_sum,
    "`sum` with binomial weights": written_out,
    "`expectation`, binomial": expectation,
    "`expectation`, beta-binomial": mixed_mean,
    "`max` on an interval": partial(_peak, "max"),
    "`argmax` on an interval": partial(_peak, "argmax"),
    "`max` on whole numbers": whole_extreme,
    "`derivative`": derivative,
    "`beta_binomial_cdf`": count_tail,
    "`beta_binomial_quantile`": count_quantile,
    "`t_quantile`": t_quantile,
    "`log_beta` of six shapes": dirichlet,
    "`minimax_regret(n,m)`": alphabet,
}


def _printed(peer):
    mp.dps = DIGITS + 5
    value = peer()
    return value if isinstance(value, str) else mp.nstr(mp.mpf(value), DIGITS)


def value(make, draw, large):
    """Seconds in Python, as a command, and for the peer; and the peer's library."""
    case = make(draw, large)

    def ours():
        return xb.Real(case.text).digits(DIGITS)

    theirs = peer_seconds(partial(_printed, case.peer), ours(), budget=0.03)
    return seconds(ours, budget=0.03), command_seconds("eval", case.text), theirs, case.library


def expansion(draw, large):
    order, c = draw.randrange(10, 14) if large else draw.randrange(2, 5), _number(draw)
    text, n = f"log(1+{c}/n)*digamma(n+{c})", sympy.Symbol("n", positive=True)
    expression = sympy.sympify(text, {"n": n})
    theirs = seconds(lambda: sympy.series(expression, n, sympy.oo, order + 1), clear_cache)
    command = command_seconds("expand", text, "--order", str(order))
    return seconds(lambda: str(xb.expand(text, order))), command, theirs, "sympy"


def proof(draw, large):
    """No peer proves it. The usual stand-in is to try the first 1,000 values."""
    c, first = _number(draw, 0.6, 5), _size(draw, large, (0, 1))
    claim, over = f"digamma(n+{c})-log(n) < ({c})/n", f"n={first}..inf"

    def peer():
        with mp.workdps(DIGITS + 20 * large):
            shift = _mp(c)
            return all(
                mp.digamma(n + shift) - mp.log(n) < shift / n for n in range(first, first + 1000)
            )

    if not (peer() and xb.prove(claim, over)):
        raise RuntimeError(f"{claim} is not proved")
    command = command_seconds("prove", claim, over)
    return seconds(lambda: xb.prove(claim, over)), command, seconds(peer), "mpmath"


def main():
    starts = {
        name: command_seconds("-c", f"import {name}", program=sys.executable, repeat=9)
        for name in ("mpmath", "flint", "sympy")
    }
    print(
        f"Geometric means of {DRAWS} draws at {DIGITS} digits: ms, and the speed-up in brackets.\n"
    )
    header(
        "form", *(f"{size}, {way}" for size in ("small", "large") for way in ("Python", "command"))
    )
    forms = {name: partial(value, make) for name, make in VALUES.items()}
    for name, measure in (forms | {"`expand`": expansion, "`prove`": proof}).items():
        cells = []
        for large in (False, True):
            found = [measure(random.Random(f"{name} {large} {i}"), large) for i in range(DRAWS)]
            for way in (0, 1):
                ratios = [(x[2] + way * starts[x[3]]) / x[way] for x in found if x[2]]
                ratio = short(geometric_mean(ratios)) if ratios else "-"
                cells.append(f"{ms(geometric_mean(x[way] for x in found))} ({ratio})")
        row(name, *cells)
