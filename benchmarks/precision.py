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


def main():
    recurrence()
    print()
    growth()
