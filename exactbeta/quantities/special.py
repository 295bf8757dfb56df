"""Gamma, Beta and digamma."""

from exactbeta.primitives.protocol import Arithmetic, T

from .catalogue import quantity
from .domains import COUNT, HEADS, OFF_POLES, POSITIVE


@quantity(a=POSITIVE, b=POSITIVE)
def beta(ar: Arithmetic[T], a: T, b: T) -> T:
    """The Beta function B(a,b) = Gamma(a) Gamma(b) / Gamma(a+b)."""
    return ar.beta(a, b)


@quantity(a=POSITIVE, b=POSITIVE)
def log_beta(ar: Arithmetic[T], a: T, b: T) -> T:
    """The logarithm of the Beta function, ln B(a,b)."""
    return ar.log_beta(a, b)


@quantity(x=OFF_POLES)
def gamma(ar: Arithmetic[T], x: T) -> T:
    """The Gamma function."""
    return ar.gamma(x)


@quantity(x=POSITIVE)
def log_gamma(ar: Arithmetic[T], x: T) -> T:
    """The logarithm of the Gamma function."""
    return ar.log_gamma(x)


@quantity(x=OFF_POLES)
def digamma(ar: Arithmetic[T], x: T) -> T:
    """The digamma function psi(x), the derivative of ln Gamma(x)."""
    return ar.digamma(x)


@quantity(x=OFF_POLES, y=OFF_POLES)
def digamma_difference(ar: Arithmetic[T], x: T, y: T) -> T:
    """The difference psi(x) - psi(y)."""
    return ar.digamma_difference(x, y)


@quantity(n=COUNT, k=HEADS)
def binomial(ar: Arithmetic[T], n: T, k: T) -> T:
    """The multiplicity C(n,k): how many messages of n trials have k heads."""
    return 1 / ((n + 1) * ar.beta(k + 1, n - k + 1))
