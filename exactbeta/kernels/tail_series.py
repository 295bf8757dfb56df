"""The lower Beta tail from its hypergeometric series, which Arb sums and bounds.

It converges more slowly than the continued fraction, but a short one runs in C with no set-up.
"""

import math

from flint import arb, ctx

from .balls import LN2
from .beta_point import BetaPoint


def series_terms(point: BetaPoint, bits: int) -> float:
    """About how many terms it takes; infinity where Arb would not sum it directly."""
    x, _, a, b = point.sizes
    if x > 0.6 or a + b > 1e6 or ctx.prec > 500:
        return math.inf
    first = (a + b) * x
    terms = bits / 2 + 3 * max(first - a, 0)
    for _ in range(2):  # the ratio of terms a third of the way along is about their mean ratio
        ratio = (first + terms / 3 * x) / (a + 1 + terms / 3)
        terms = math.sqrt(terms * bits * LN2 / max(-math.log(ratio), 1e-9))
    return terms


def lower_tail_by_series(point: BetaPoint) -> arb:
    return arb(point.x).beta_lower(arb(point.a), arb(point.b), regularized=True)
