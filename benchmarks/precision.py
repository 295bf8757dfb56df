"""Long values: the redundancy beside the recurrence, and how the time grows with the digits."""

from fractions import Fraction
from functools import partial
from operator import truediv

import exactbeta as xb

from .peers import windowed_redundancy
from .redundancy import keep_only_g
from .timing import agrees, header, ms, row, seconds, short

RATES = [Fraction(4, 11), Fraction(1, 13), Fraction(1, 2)]
SIZES = 1000, 3000, 10**4, 30000, 90000, 10**6
FAMILIES = [
    "beta(1/3,2/7)",
    "digamma_difference(22/7,1e9)",
    "redundancy(1000,3/10)",
    "redundancy(90000,4/11)",
    "redundancy(7e6,5/9,1/3,2)",
    "redundancy(3e17,2/7)",
    "expected_regret(1e12,0.3)",
    "minimax_regret(1e12)",
    "cdf(0.3,5/2,7/3)",
    "cdf(0.62,412.6,230.1)",
    "cdf(0.333,1e6+1/3,2e6+1/7)",
    "cdf(0.3999,2e8,3e8)",
    "cdf(1/4,1e20,3e20)",
    "quantile(0.025,7.5,3.5)",
    "quantile(0.975,5000.5,20000.5)",
    "quantile(0.3,1e12,2e12)",
]
REACHES = {
    "Gamma, Beta and digamma": ["beta(22/7,1e9)", "digamma_difference(22/7,1e9)"],
    "tails and quantiles": ["cdf(0.3999,2e8,3e8)", "quantile(0.3,1e12,2e12)"],
    "the same, at an irrational point near the mean": ["cdf(1/pi,1e8,2.1416e8)"],
    "`redundancy` and the other means": ["redundancy(90000,4/11)", "redundancy(3e17,2/7)"],
    "`minimax_regret(n)`": ["minimax_regret(1e12)"],
    "derivatives of tails and means": [
        "derivative(cdf(0.3,a,7/3), a=5/2)",
        "derivative(redundancy(1e9,p), p=0.3)",
    ],
    "your own binomial `expectation`": [
        f"expectation(log(k+1), k~binomial({n},3/10))" for n in ("1e5", "1e18")
    ],
    "extremes": ["max(redundancy(1e6,p), 0.1<=p<=0.9)", "argmax(x*exp(-x^3), 0<=x<=2)"],
    "long sums": ["sum(1/k^(3/2), k=1..1e18)", "cumulative_information(1e12,1/2,1/2)"],
}


def _digits(text, digits):
    return xb.Real(text).digits(digits)


def recurrence():
    print("Speed-ups over the recurrence: the mean over three rates, and the worst in brackets.\n")
    header("n", *(f"{d} digits: {x}" for d in ("300", "1,000") for x in ("ms", "first", "later")))
    for n in SIZES:
        cells = []
        for digits in (300, 1000):
            calls = [partial(_digits, f"redundancy({n},{p})", digits) for p in RATES]
            peers = [partial(windowed_redundancy, n, p, digits) for p in RATES]
            if not agrees(peers[0](), calls[0]()):
                raise RuntimeError(f"the recurrence is wrong at n = {n}")
            theirs, first = [*map(seconds, peers)], [*map(seconds, calls)]
            cells.append(ms(sum(first) / 3))
            for ours in first, [seconds(call, keep_only_g) for call in calls]:
                worst = min(map(truediv, theirs, ours))
                cells.append(f"{short(sum(theirs) / sum(ours))} ({short(worst)})")
        row(f"{n:,}", *cells)


def growth():
    header("value", "1,000 digits, ms", "10,000 digits, ms", "growth")
    for text in FAMILIES:
        times = [seconds(partial(_digits, text, d)) for d in (1000, 10000)]
        row(f"`{text}`", *map(ms, times), short(times[1] / times[0]))


def reach():
    print("The slowest example of each family, in seconds. Past 5 s, no more digits are tried.\n")
    steps = 100, 300, 1000, 3000, 10**4, 30000, 10**5
    header("digits", *(f"{digits:,}" for digits in steps))
    for name, texts in REACHES.items():
        times = [0]
        for digits in steps:
            if times[-1] < 5:
                times.append(max(seconds(partial(_digits, text, digits)) for text in texts))
        row(
            name,
            *(f"{x:.2g}" if x < 10 else f"{x:.0f}" for x in times[1:]),
            *[""] * (len(steps) + 1 - len(times)),
        )


def main():
    recurrence()
    print()
    growth()
    print()
    reach()
