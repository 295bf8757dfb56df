"""The Beta distribution."""

from exactbeta.primitives.gamma import BETA, LOG_BETA
from exactbeta.primitives.protocol import Arithmetic, T, sign
from exactbeta.primitives.tails import LOWER_TAIL, QUANTILE
from exactbeta.support.errors import DomainError

from .catalogue import quantity
from .domains import COUNT, EXTENDED, HEADS, POSITIVE, RATE
from .elementary import exp, log, sqrt, xlogy


@quantity(x=EXTENDED, a=POSITIVE, b=POSITIVE, cancels=1)
def pdf(ar: Arithmetic[T], x: T, a: T, b: T) -> T:
    """The density of Beta(a,b) at x: x^(a-1) (1-x)^(b-1) / B(a,b) on [0,1], and 0 outside."""
    return exp(ar, log_pdf(ar, x, a, b))


@quantity(x=EXTENDED, a=POSITIVE, b=POSITIVE, cancels=1)
def log_pdf(ar: Arithmetic[T], x: T, a: T, b: T) -> T:
    """The logarithm of the density of Beta(a,b) at x."""
    if sign(x) < 0 or sign(1 - x) < 0:
        return -ar.infinity()
    return xlogy(ar, a - 1, x) + xlogy(ar, b - 1, ar.complement(x)) - ar[LOG_BETA](a, b)


@quantity(x=EXTENDED, a=POSITIVE, b=POSITIVE, continuous=True)
def cdf(ar: Arithmetic[T], x: T, a: T, b: T) -> T:
    """The mass of Beta(a,b) below x: the regularized incomplete Beta function I_x(a,b)."""
    if sign(x) <= 0:
        return ar.integer(0)
    return ar[LOWER_TAIL](x, a, b) if sign(1 - x) > 0 else ar.integer(1)


@quantity(x=EXTENDED, a=POSITIVE, b=POSITIVE, continuous=True)
def log_cdf(ar: Arithmetic[T], x: T, a: T, b: T) -> T:
    """The logarithm of the mass of Beta(a,b) below x."""
    return log(ar, cdf(ar, x, a, b))


@quantity(x=EXTENDED, a=POSITIVE, b=POSITIVE, continuous=True)
def sf(ar: Arithmetic[T], x: T, a: T, b: T) -> T:
    """The mass of Beta(a,b) above x: the survival function 1 - cdf."""
    return cdf(ar, ar.complement(x), b, a)


@quantity(x=EXTENDED, a=POSITIVE, b=POSITIVE, continuous=True)
def log_sf(ar: Arithmetic[T], x: T, a: T, b: T) -> T:
    """The logarithm of the mass of Beta(a,b) above x."""
    return log(ar, sf(ar, x, a, b))


@quantity(q=RATE, a=POSITIVE, b=POSITIVE, continuous=True)
def quantile(ar: Arithmetic[T], q: T, a: T, b: T) -> T:
    """The x with cdf(x,a,b) = q: the inverse regularized incomplete Beta function."""
    return ar[QUANTILE](q, a, b) if sign(q) and sign(1 - q) else q


@quantity(q=RATE, a=POSITIVE, b=POSITIVE, continuous=True)
def isf(ar: Arithmetic[T], q: T, a: T, b: T) -> T:
    """The x with sf(x,a,b) = q."""
    return ar.complement(quantile(ar, q, b, a))


@quantity(x=RATE, a=POSITIVE, b=POSITIVE, continuous=True)
def incomplete_beta(ar: Arithmetic[T], x: T, a: T, b: T) -> T:
    """The integral of t^(a-1) (1-t)^(b-1) from 0 to x, which is cdf(x,a,b) B(a,b)."""
    return cdf(ar, x, a, b) * ar[BETA](a, b)


@quantity(a=POSITIVE, b=POSITIVE)
def mean(ar: Arithmetic[T], a: T, b: T) -> T:
    """The mean of Beta(a,b): a/(a+b)."""
    return a / (a + b)


@quantity(a=POSITIVE, b=POSITIVE)
def median(ar: Arithmetic[T], a: T, b: T) -> T:
    """The median of Beta(a,b): quantile(1/2,a,b)."""
    return ar[QUANTILE](ar.integer(1) / 2, a, b)


@quantity(a=POSITIVE, b=POSITIVE)
def mode(ar: Arithmetic[T], a: T, b: T) -> T:
    """Where the density of Beta(a,b) is largest: (a-1)/(a+b-2), or an endpoint.

    It is not unique, and so an error, when a = b = 1 or both are below 1.
    """
    left, right = sign(a - 1), sign(b - 1)
    if left != right:
        return ar.integer(int(left > right))
    if left > 0:
        return (a - 1) / (a + b - 2)
    raise DomainError(
        "mode: a and b must not both be 1, or both below 1, where the mode is not unique,"
        f" got {ar.shown(a)} and {ar.shown(b)}"
    )


@quantity(a=POSITIVE, b=POSITIVE)
def variance(ar: Arithmetic[T], a: T, b: T) -> T:
    """The variance of Beta(a,b): ab/((a+b)^2 (a+b+1))."""
    return mean(ar, a, b) * mean(ar, b, a) / (a + b + 1)


@quantity(a=POSITIVE, b=POSITIVE)
def std(ar: Arithmetic[T], a: T, b: T) -> T:
    """The standard deviation of Beta(a,b)."""
    return sqrt(ar, variance(ar, a, b))


@quantity(k=HEADS, n=COUNT, a=POSITIVE, b=POSITIVE, prior=True)
def predictive(ar: Arithmetic[T], k: T, n: T, a: T, b: T) -> T:
    """The chance of a head after k heads in n trials: (k+a)/(n+a+b).

    With the prior 1,1 it is the rule of succession.
    """
    return (k + a) / (n + a + b)
