"""The binomial, negative binomial and beta-binomial distributions of a count K."""

from exactbeta.operators.body import body_of
from exactbeta.operators.laws import BETA_BINOMIAL
from exactbeta.operators.sums import summation
from exactbeta.primitives.elementary import FLOOR, POWER
from exactbeta.primitives.gamma import BETA
from exactbeta.primitives.protocol import Arithmetic, T, sign

from .catalogue import counting, quantity
from .count_quantiles import least_count, monotonic_count, normal_guess
from .distribution import cdf, sf
from .domains import (
    ANY_HEADS,
    COUNT,
    MODERATE_SHAPE,
    POSITIVE,
    POSITIVE_RATE,
    RATE,
    SUMMED_COUNT,
    WHOLE,
)
from .elementary import power
from .special import binomial


@quantity(k=ANY_HEADS, n=COUNT, p=RATE, cancels=1, continuous=True)
def binomial_pmf(ar: Arithmetic[T], k: T, n: T, p: T) -> T:
    """The chance of k heads in n trials at the rate p."""
    if sign(k) < 0 or sign(n - k) < 0:
        return ar.integer(0)
    return binomial(ar, n, k) * power(ar, p, k) * power(ar, ar.complement(p), n - k)


@quantity(k=ANY_HEADS, n=COUNT, p=RATE, continuous=True)
def binomial_cdf(ar: Arithmetic[T], k: T, n: T, p: T) -> T:
    """The chance of at most k heads."""
    if sign(k) < 0 or sign(n - k) <= 0:
        return ar.integer(int(sign(k) >= 0))
    return sf(ar, p, k + 1, n - k)


@quantity(k=ANY_HEADS, n=COUNT, p=RATE, continuous=True)
def binomial_sf(ar: Arithmetic[T], k: T, n: T, p: T) -> T:
    """The chance of more than k heads."""
    return binomial_cdf(ar, n - k - 1, n, ar.complement(p))


@counting
@quantity(q=RATE, n=COUNT, p=RATE)
@monotonic_count(1, 1, 1)
def binomial_quantile(ar: Arithmetic[T], q: T, n: T, p: T) -> T:
    """The least k >= 0 with binomial_cdf(k,n,p) >= q."""
    guess = normal_guess(q, n * p, n * p * (1 - p))
    return least_count(ar, lambda k: ar.add(binomial_cdf(ar, k, n, p), -q), guess)


@counting
@quantity(q=RATE, n=COUNT, p=RATE)
@monotonic_count(-1, 1, 1)
def binomial_isf(ar: Arithmetic[T], q: T, n: T, p: T) -> T:
    """The least k >= 0 with binomial_sf(k,n,p) <= q."""
    guess = normal_guess(ar.complement(q), n * p, n * p * (1 - p))
    return least_count(ar, lambda k: ar.add(q, -binomial_sf(ar, k, n, p)), guess)


@quantity(k=WHOLE, r=POSITIVE, p=POSITIVE_RATE, cancels=1, continuous=True)
def negative_binomial_pmf(ar: Arithmetic[T], k: T, r: T, p: T) -> T:
    """The chance of k tails before the rth head, at the rate p. r need not be whole."""
    if sign(k) < 0:
        return ar.integer(0)
    return ar[POWER](p, r) * power(ar, ar.complement(p), k) / ((k + r) * ar[BETA](r, k + 1))


@quantity(k=WHOLE, r=POSITIVE, p=POSITIVE_RATE, continuous=True)
def negative_binomial_cdf(ar: Arithmetic[T], k: T, r: T, p: T) -> T:
    """The chance of at most k such tails."""
    return cdf(ar, p, r, k + 1) if sign(k) >= 0 else ar.integer(0)


@quantity(k=WHOLE, r=POSITIVE, p=POSITIVE_RATE, continuous=True)
def negative_binomial_sf(ar: Arithmetic[T], k: T, r: T, p: T) -> T:
    """The chance of more than k such tails."""
    return sf(ar, p, r, k + 1) if sign(k) >= 0 else ar.integer(1)


@counting
@quantity(q=RATE, r=MODERATE_SHAPE, p=POSITIVE_RATE)
@monotonic_count(1, 1, -1)
def negative_binomial_quantile(ar: Arithmetic[T], q: T, r: T, p: T) -> T:
    """The least k >= 0 with negative_binomial_cdf(k,r,p) >= q."""
    if not sign(1 - q) and sign(1 - p):
        return ar.infinity()
    guess = normal_guess(q, r * (1 - p) / p, r * (1 - p) / (p * p))
    return least_count(ar, lambda k: ar.add(negative_binomial_cdf(ar, k, r, p), -q), guess)


@counting
@quantity(q=RATE, r=MODERATE_SHAPE, p=POSITIVE_RATE)
@monotonic_count(-1, 1, -1)
def negative_binomial_isf(ar: Arithmetic[T], q: T, r: T, p: T) -> T:
    """The least k >= 0 with negative_binomial_sf(k,r,p) <= q."""
    if not sign(q) and sign(1 - p):
        return ar.infinity()
    guess = normal_guess(ar.complement(q), r * (1 - p) / p, r * (1 - p) / (p * p))
    return least_count(ar, lambda k: ar.add(q, -negative_binomial_sf(ar, k, r, p)), guess)


@quantity(k=ANY_HEADS, n=COUNT, a=POSITIVE, b=POSITIVE, cancels=1)
def beta_binomial_pmf(ar: Arithmetic[T], k: T, n: T, a: T, b: T) -> T:
    """The chance of k heads in n trials, at a rate that is drawn from Beta(a,b)."""
    if sign(k) < 0 or sign(n - k) < 0:
        return ar.integer(0)
    return BETA_BINOMIAL.weight(ar, k, n, a, b)


@quantity(k=ANY_HEADS, n=SUMMED_COUNT, a=MODERATE_SHAPE, b=POSITIVE, cancels=1)
def beta_binomial_cdf(ar: Arithmetic[T], k: T, n: T, a: T, b: T) -> T:
    """The chance of at most k such heads."""
    if sign(k) < 0 or sign(n - k) <= 0:
        return ar.integer(int(sign(k) >= 0))
    return summation(ar, body_of(BETA_BINOMIAL.weight), ar.integer(0), k, n, a, b)


@quantity(k=ANY_HEADS, n=SUMMED_COUNT, a=MODERATE_SHAPE, b=POSITIVE)
def beta_binomial_sf(ar: Arithmetic[T], k: T, n: T, a: T, b: T) -> T:
    """The chance of more than k such heads."""
    return beta_binomial_cdf(ar, n - k - 1, n, b, a)


def _first_past(ar: Arithmetic[T], level: T, side: int, n: T, a: T, b: T) -> T:
    """The least k at which the sign of beta_binomial_cdf(k,n,a,b) - level is at least `side`."""
    low, high, mass = ar.integer(-1), n, ar.integer(0)  # the mass is that up to `low`
    while sign(high - low - 1) > 0:
        middle = ar[FLOOR]((low + high) / 2)
        more = mass + summation(ar, body_of(BETA_BINOMIAL.weight), low + 1, middle, n, a, b)
        low, high, mass = (middle, high, more) if sign(more - level) < side else (low, middle, mass)
    return high


@counting
@quantity(q=RATE, n=SUMMED_COUNT, a=MODERATE_SHAPE, b=POSITIVE, cancels=1)
def beta_binomial_quantile(ar: Arithmetic[T], q: T, n: T, a: T, b: T) -> T:
    """The least k >= 0 with beta_binomial_cdf(k,n,a,b) >= q."""
    return _first_past(ar, q, 0, n, a, b) if sign(1 - q) else n


@counting
@quantity(q=RATE, n=SUMMED_COUNT, a=MODERATE_SHAPE, b=POSITIVE, cancels=1)
def beta_binomial_isf(ar: Arithmetic[T], q: T, n: T, a: T, b: T) -> T:
    """The least k >= 0 with beta_binomial_sf(k,n,a,b) <= q."""
    return n - _first_past(ar, q, 1, n, b, a) if sign(1 - q) else ar.integer(0)
