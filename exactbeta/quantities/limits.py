"""The normal, Gamma and Poisson distributions, which are the limits of the others."""

from exactbeta.limit_laws import gamma, normal
from exactbeta.operators.laws import POISSON
from exactbeta.primitives.elementary import POWER
from exactbeta.primitives.gamma import LOG_GAMMA
from exactbeta.primitives.protocol import Arithmetic, T, sign

from .catalogue import counting, quantity
from .count_quantiles import least_count, monotonic_count, normal_guess
from .domains import (
    EXTENDED,
    MEAN_COUNT,
    MODERATE_MEAN,
    MODERATE_SHAPE,
    POSITIVE,
    RATE,
    WHOLE,
    is_infinite,
)
from .elementary import exp, xlogy


@quantity(x=EXTENDED, cancels=2)
def normal_pdf(ar: Arithmetic[T], x: T) -> T:
    """The density of the standard normal distribution: exp(-x^2/2)/sqrt(2 pi)."""
    return ar.integer(0) if is_infinite(x) else normal.density(ar, x)


@quantity(x=EXTENDED)
def normal_cdf(ar: Arithmetic[T], x: T) -> T:
    """Its mass below x."""
    return ar.integer(int(sign(x) > 0)) if is_infinite(x) else ar[normal.TAIL](x)


@quantity(x=EXTENDED)
def normal_sf(ar: Arithmetic[T], x: T) -> T:
    """Its mass above x."""
    return normal_cdf(ar, -x)


@quantity(q=RATE)
def normal_quantile(ar: Arithmetic[T], q: T) -> T:
    """The x with normal_cdf(x) = q."""
    if sign(q) and sign(1 - q):
        return ar[normal.QUANTILE](q)
    return ar.infinity() if sign(q) else -ar.infinity()


@quantity(q=RATE)
def normal_isf(ar: Arithmetic[T], q: T) -> T:
    """The x with normal_sf(x) = q."""
    return -normal_quantile(ar, q)


@quantity(x=EXTENDED, cancels=2)
def erfc(ar: Arithmetic[T], x: T) -> T:
    """The complement of the error function: 2 normal_sf(x sqrt(2))."""
    return 2 * normal_sf(ar, x * ar[POWER](ar.integer(2), ar.integer(1) / 2))


@quantity(x=EXTENDED)
def erf(ar: Arithmetic[T], x: T) -> T:
    """The error function: 2/sqrt(pi) times the integral of exp(-t^2) from 0 to x."""
    return ar.complement(erfc(ar, x))


@quantity(x=EXTENDED, a=POSITIVE, cancels=1)
def gamma_pdf(ar: Arithmetic[T], x: T, a: T) -> T:
    """The density of the Gamma distribution of shape a and scale 1: x^(a-1) e^-x / Gamma(a)."""
    if is_infinite(x) or sign(x) < 0:
        return ar.integer(0)
    return exp(ar, xlogy(ar, a - 1, x) - x - ar[LOG_GAMMA](a))


@quantity(x=EXTENDED, a=POSITIVE, continuous=True)
def gamma_cdf(ar: Arithmetic[T], x: T, a: T) -> T:
    """Its mass below x: the regularized incomplete Gamma function P(a,x)."""
    if is_infinite(x) or sign(x) <= 0:
        return ar.integer(int(sign(x) > 0))
    return ar[gamma.LOWER](x, a)


@quantity(x=EXTENDED, a=POSITIVE, continuous=True)
def gamma_sf(ar: Arithmetic[T], x: T, a: T) -> T:
    """Its mass above x: Q(a,x)."""
    if is_infinite(x) or sign(x) <= 0:
        return ar.integer(int(sign(x) <= 0))
    return ar[gamma.UPPER](x, a)


@quantity(q=RATE, a=MODERATE_SHAPE)
def gamma_quantile(ar: Arithmetic[T], q: T, a: T) -> T:
    """The x with gamma_cdf(x,a) = q."""
    if sign(q) and sign(1 - q):
        return ar[gamma.QUANTILE](q, a)
    return ar.infinity() if sign(q) else q


@quantity(q=RATE, a=MODERATE_SHAPE)
def gamma_isf(ar: Arithmetic[T], q: T, a: T) -> T:
    """The x with gamma_sf(x,a) = q."""
    return gamma_quantile(ar, ar.complement(q), a)


@quantity(k=WHOLE, m=MEAN_COUNT, cancels=1, continuous=True)
def poisson_pmf(ar: Arithmetic[T], k: T, m: T) -> T:
    """The chance that a Poisson count of mean m is k: m^k e^-m / k!."""
    if sign(k) < 0:
        return ar.integer(0)
    return POISSON.weight(ar, k, m) if sign(m) else ar.integer(int(not sign(k)))


@quantity(k=WHOLE, m=MEAN_COUNT, continuous=True)
def poisson_cdf(ar: Arithmetic[T], k: T, m: T) -> T:
    """The chance that it is at most k."""
    return gamma_sf(ar, m, k + 1) if sign(k + 1) > 0 else ar.integer(0)


@quantity(k=WHOLE, m=MEAN_COUNT, continuous=True)
def poisson_sf(ar: Arithmetic[T], k: T, m: T) -> T:
    """The chance that it is more than k."""
    return gamma_cdf(ar, m, k + 1) if sign(k + 1) > 0 else ar.integer(1)


@counting
@quantity(q=RATE, m=MODERATE_MEAN)
@monotonic_count(1, 1)
def poisson_quantile(ar: Arithmetic[T], q: T, m: T) -> T:
    """The least k >= 0 with poisson_cdf(k,m) >= q."""
    if not sign(1 - q) and sign(m):
        return ar.infinity()
    return least_count(ar, lambda k: ar.add(poisson_cdf(ar, k, m), -q), normal_guess(q, m, m))


@counting
@quantity(q=RATE, m=MODERATE_MEAN)
def poisson_isf(ar: Arithmetic[T], q: T, m: T) -> T:
    """The least k >= 0 with poisson_sf(k,m) <= q."""
    return poisson_quantile(ar, ar.complement(q), m)
