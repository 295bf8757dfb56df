"""Gamma, Beta and digamma."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from exactbeta.primitives.gamma import (
    BETA,
    DIGAMMA,
    DIGAMMA_DIFFERENCE,
    GAMMA,
    LOG_BETA,
    LOG_GAMMA,
    POLYGAMMA,
)
from exactbeta.primitives.protocol import Arithmetic, T, sign

from .catalogue import ANY_MORE, quantity
from .domains import COUNT, HEADS, OFF_POLES, ORDER, POSITIVE


def _merged(shapes: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Each shape after the first, with the sum of those before it."""
    return zip(accumulate(shapes, lambda x, y: x + y), shapes[1:], strict=False)


@quantity(a=POSITIVE, b=POSITIVE, c=POSITIVE, more=ANY_MORE)
def beta(ar: Arithmetic[T], a: T, b: T, *c: T) -> T:
    """The Beta function B(a,b) = Gamma(a) Gamma(b) / Gamma(a+b), and likewise of more shapes."""
    value = ar[BETA](a, b)
    for before, shape in _merged((a + b, *c)) if c else ():
        value *= ar[BETA](before, shape)
    return value


@quantity(a=POSITIVE, b=POSITIVE, c=POSITIVE, more=ANY_MORE)
def log_beta(ar: Arithmetic[T], a: T, b: T, *c: T) -> T:
    """The logarithm of the Beta function, ln B(a,b,...)."""
    value = ar[LOG_BETA](a, b)
    for before, shape in _merged((a + b, *c)) if c else ():
        value += ar[LOG_BETA](before, shape)
    return value


@quantity(x=OFF_POLES)
def gamma(ar: Arithmetic[T], x: T) -> T:
    """The Gamma function."""
    return ar[GAMMA](x)


@quantity(x=POSITIVE)
def log_gamma(ar: Arithmetic[T], x: T) -> T:
    """The logarithm of the Gamma function."""
    return ar[LOG_GAMMA](x)


@quantity(x=OFF_POLES)
def digamma(ar: Arithmetic[T], x: T) -> T:
    """The digamma function psi(x), the derivative of ln Gamma(x)."""
    return ar[DIGAMMA](x)


@quantity(x=OFF_POLES, y=OFF_POLES)
def digamma_difference(ar: Arithmetic[T], x: T, y: T) -> T:
    """The difference psi(x) - psi(y)."""
    return ar[DIGAMMA_DIFFERENCE](x, y)


@quantity(x=OFF_POLES)
def trigamma(ar: Arithmetic[T], x: T) -> T:
    """The trigamma function, the derivative of psi(x)."""
    return ar[POLYGAMMA](ar.integer(1), x)


@quantity(m=ORDER, x=OFF_POLES)
def polygamma(ar: Arithmetic[T], m: T, x: T) -> T:
    """The derivative of order m of psi(x)."""
    return ar[POLYGAMMA](m, x) if sign(m) else ar[DIGAMMA](x)


@quantity(n=COUNT, k=HEADS)
def binomial(ar: Arithmetic[T], n: T, k: T) -> T:
    """The multiplicity C(n,k): how many messages of n trials have k heads."""
    return 1 / ((n + 1) * ar[BETA](k + 1, n - k + 1))
