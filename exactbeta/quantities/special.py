"""Gamma, Beta and digamma."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import accumulate
from operator import mul

from exactbeta.primitives.elementary import FLOOR, LOG, PI, SIN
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
from exactbeta.support.errors import DomainError

from .catalogue import ANY_MORE, quantity
from .domains import COUNT, HEADS, OFF_POLES, ORDER, POSITIVE, WIDE_COUNT, WIDE_HEADS, WIDE_SHAPE
from .elementary import divide


def _merged(shapes: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Each shape after the first, with the sum of those before it."""
    return zip(accumulate(shapes, lambda x, y: x + y), shapes[1:], strict=False)


def _is_pole(ar: Arithmetic[T], x: T) -> bool:
    return not OFF_POLES.holds(ar, x)


def _over_gamma(ar: Arithmetic[T], x: T) -> T:
    """1/Gamma(x), which is smooth at the poles too."""
    if not _is_pole(ar, ar.bare(x)):
        return 1 / ar[GAMMA](x)
    if not ar.derivatives(x):
        return ar.integer(0)
    # x - bare(x) is 0, and carries the slopes.
    wave = ar[SIN](ar[PI]() * (x - ar.bare(x))) * ar.alternating(ar.bare(x))
    return wave * ar[GAMMA](1 - x) / ar[PI]()


@quantity(a=WIDE_SHAPE, b=WIDE_SHAPE, c=POSITIVE, more=ANY_MORE)
def beta(ar: Arithmetic[T], a: T, b: T, *c: T) -> T:
    """The Beta function B(a,b) = Gamma(a) Gamma(b) / Gamma(a+b), and likewise of more shapes."""
    if sign(a) < 0 or sign(b) < 0:
        return reduce(mul, map(ar[GAMMA], (a, b, *c))) * _over_gamma(ar, sum(c, a + b))
    value = ar[BETA](a, b)
    for before, shape in _merged((a + b, *c)) if c else ():
        value *= ar[BETA](before, shape)
    return value


@quantity(a=WIDE_SHAPE, b=WIDE_SHAPE, c=POSITIVE, more=ANY_MORE)
def log_beta(ar: Arithmetic[T], a: T, b: T, *c: T) -> T:
    """The logarithm of the size of the Beta function, ln|B(a,b,...)|."""
    if sign(a) < 0 or sign(b) < 0:
        if _is_pole(ar, total := sum(c, a + b)):
            return -ar.infinity()
        return sum((log_gamma(ar, x) for x in (a, b, *c)), -log_gamma(ar, total))
    value = ar[LOG_BETA](a, b)
    for before, shape in _merged((a + b, *c)) if c else ():
        value += ar[LOG_BETA](before, shape)
    return value


@quantity(x=OFF_POLES)
def gamma(ar: Arithmetic[T], x: T) -> T:
    """The Gamma function."""
    return ar[GAMMA](x)


@quantity(x=WIDE_SHAPE)
def log_gamma(ar: Arithmetic[T], x: T) -> T:
    """The logarithm of the size of the Gamma function."""
    if sign(x) > 0:
        return ar[LOG_GAMMA](x)
    wave = ar[SIN](ar[PI]() * (x - ar[FLOOR](x)))
    return ar[LOG](divide(ar, ar[PI](), ar.absolute(wave))) - ar[LOG_GAMMA](1 - x)


@quantity(n=COUNT)
def factorial(ar: Arithmetic[T], n: T) -> T:
    """The product n! of the whole numbers from 1 to n."""
    return ar[GAMMA](n + 1)


@quantity(n=COUNT)
def harmonic(ar: Arithmetic[T], n: T) -> T:
    """The sum 1 + 1/2 + ... + 1/n."""
    return ar[DIGAMMA_DIFFERENCE](n + 1, ar.integer(1)) if sign(n) else n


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


@quantity(n=WIDE_COUNT, k=WIDE_HEADS)
def binomial(ar: Arithmetic[T], n: T, k: T) -> T:
    """C(n,k): how many messages of n trials have k heads. Gamma extends it to real n and k."""
    if _is_pole(ar, ar.bare(n) + 1):
        if sign(k) < 0 or not ar.admits_whole(k):
            raise DomainError(
                "binomial: with a negative whole n, k must be a whole number, at least 0,"
                f" got {ar.shown(k)}"
            )
        return binomial(ar, k - n - 1, k) * ar.alternating(k)
    for first, second in (k + 1, n - k + 1), (n - k + 1, k + 1):
        if _is_pole(ar, ar.bare(first)):
            if not ar.derivatives(first):
                return ar.integer(0)
            return ar[GAMMA](n + 1) * _over_gamma(ar, first) * _over_gamma(ar, second)
    return 1 / ((n + 1) * beta(ar, k + 1, n - k + 1))


@quantity(n=COUNT, k=HEADS, cancels=1)
def log_binomial(ar: Arithmetic[T], n: T, k: T) -> T:
    """The logarithm of C(n,k)."""
    if not (sign(k) and sign(n - k)):
        return ar.integer(0)
    return -ar[LOG](n + 1) - ar[LOG_BETA](k + 1, n - k + 1)
