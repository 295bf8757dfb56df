"""Intervals for a rate, and the Beta distribution that has two given quantiles."""

from exactbeta.operators.body import body_of
from exactbeta.operators.roots import only_root
from exactbeta.primitives.elementary import EXP, LOG
from exactbeta.primitives.protocol import Arithmetic, T, sign
from exactbeta.primitives.tails import LOWER_TAIL, QUANTILE
from exactbeta.support.errors import DomainError

from .catalogue import function, quantity
from .distribution import quantile
from .domains import COUNT, HEADS, INNER_RATE, MODERATE_SHAPE, POSITIVE_RATE, RATE


def _lower_end(ar: Arithmetic[T], odds: T, level: T, a: T, b: T) -> T:
    """Of an interval that leaves e^odds times as much mass below it as above."""
    return ar[QUANTILE](ar.complement(level) / (1 + ar[EXP](-odds)), a, b)


def _density_gap(ar: Arithmetic[T], odds: T, level: T, a: T, b: T) -> T:
    """The log of the density at its lower end, less that at its upper end."""
    low, rest = _lower_end(ar, odds, level, a, b), _lower_end(ar, -odds, level, b, a)
    heads, tails = (ar[LOG](x) - ar[LOG](ar.complement(y)) for x, y in ((low, rest), (rest, low)))
    return (a - 1) * heads - (b - 1) * tails


@quantity(level=POSITIVE_RATE, a=MODERATE_SHAPE, b=MODERATE_SHAPE, cancels=1)
def hdi_low(ar: Arithmetic[T], level: T, a: T, b: T) -> T:
    """The lower end of the shortest interval that holds this much of the mass of Beta(a,b).

    That is the highest-density interval. It is not unique, and so an error, when a = b <= 1.
    """
    if not sign(1 - level):
        return ar.integer(0)
    if sign(a - 1) > 0 and sign(b - 1) > 0:  # the density rises and then falls
        odds = only_root(ar, body_of(_density_gap, "the log odds"), 1, level, a, b)
        return _lower_end(ar, odds, level, a, b)
    if not (lean := sign(a - b)):
        raise DomainError(
            "the shortest interval is not unique where a and b are equal and at most 1,"
            f" got {ar.shown(a)}"
        )
    return quantile(ar, ar.complement(level), a, b) if lean > 0 else ar.integer(0)


@quantity(level=POSITIVE_RATE, a=MODERATE_SHAPE, b=MODERATE_SHAPE, cancels=1)
def hdi_high(ar: Arithmetic[T], level: T, a: T, b: T) -> T:
    """The upper end of that interval."""
    return ar.complement(hdi_low(ar, level, b, a))


@quantity(level=RATE, k=HEADS, n=COUNT)
def clopper_pearson_low(ar: Arithmetic[T], level: T, k: T, n: T) -> T:
    """The exact lower confidence limit: quantile((1-level)/2,k,n-k+1), or 0 at k = 0."""
    return quantile(ar, ar.complement(level) / 2, k, n - k + 1) if sign(k) else k


@quantity(level=RATE, k=HEADS, n=COUNT)
def clopper_pearson_high(ar: Arithmetic[T], level: T, k: T, n: T) -> T:
    """The upper one: quantile((1+level)/2,k+1,n-k), or 1 at k = n."""
    return ar.complement(clopper_pearson_low(ar, level, n - k, n))


def _miss(ar: Arithmetic[T], log_b: T, q: T, x: T, a: T) -> T:
    return ar.add(ar[LOWER_TAIL](x, a, ar[EXP](log_b)), -q)


def _second_miss(ar: Arithmetic[T], log_a: T, q: T, x: T, r: T, y: T) -> T:
    """At the second quantile, where b is chosen to meet the first."""
    a = ar[EXP](log_a)
    return _miss(ar, only_root(ar, body_of(_miss, "ln b"), 1, q, x, a), r, y, a)


@function(q=INNER_RATE, x=INNER_RATE, r=INNER_RATE, y=INNER_RATE)
def matching_shape(ar: Arithmetic[T], q: T, x: T, r: T, y: T) -> T:
    """The a of the only Beta(a,b) with cdf(x,a,b) = q and cdf(y,a,b) = r."""
    if (order := sign(y - x)) * sign(r - q) <= 0:
        raise DomainError("matching_shape: the larger of two quantiles must have the larger level")
    return ar[EXP](only_root(ar, body_of(_second_miss, "ln a"), order, q, x, r, y))
