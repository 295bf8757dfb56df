"""Student's t and Fisher's F, which are the Beta distribution in another variable."""

from exactbeta.primitives.elementary import EXP, LOG
from exactbeta.primitives.gamma import LOG_BETA
from exactbeta.primitives.protocol import Arithmetic, T, sign
from exactbeta.support.errors import DomainError

from .catalogue import quantity
from .distribution import cdf, pdf, quantile
from .domains import DEGREES, EXTENDED, MODERATE_DEGREES, RATE, is_infinite
from .elementary import divide, sqrt
from .limits import (
    gamma_cdf,
    gamma_isf,
    gamma_pdf,
    gamma_quantile,
    gamma_sf,
    normal_cdf,
    normal_pdf,
    normal_quantile,
)


def _about_centre(ar: Arithmetic[T], x: T, v: T) -> T:
    """t_cdf - 1/2 where x is 0: as much of its Taylor series as the derivatives of x can see."""
    total, term = ar.integer(0), x * t_pdf(ar, ar.integer(0), v)
    for power in range(1, ar.derivatives(x) + 1, 2):
        total += term / power
        term *= -(v + power) * x * x / (v * (power + 1))
    return total


def _odds(ar: Arithmetic[T], share: T) -> T:
    return share / ar.complement(share) if sign(1 - share) else ar.infinity()


def _inverse_odds(ar: Arithmetic[T], share: T) -> T:
    return ar.complement(share) / share if sign(share) else ar.infinity()


def _share(ar: Arithmetic[T], part: T, rest: T) -> T:
    """part/(part + rest), with the digits of its complement."""
    if is_infinite(part) or is_infinite(rest):
        return ar.integer(int(is_infinite(part)))
    return divide(ar, part, part + rest)


@quantity(x=EXTENDED, v=DEGREES, cancels=1)
def t_pdf(ar: Arithmetic[T], x: T, v: T) -> T:
    """The density of Student's t with v degrees of freedom. If v is inf, it is normal."""
    if is_infinite(v):
        return normal_pdf(ar, x)
    if is_infinite(x):
        return ar.integer(0)
    height = ar[LOG_BETA](v / 2, ar.integer(1) / 2) + ar[LOG](v) / 2
    return ar[EXP](-(v + 1) / 2 * ar[LOG](ar.add(ar.integer(1), x * x / v)) - height)


@quantity(x=EXTENDED, v=DEGREES, continuous=True)
def t_cdf(ar: Arithmetic[T], x: T, v: T) -> T:
    """Its mass below x."""
    if is_infinite(v):
        return normal_cdf(ar, x)
    side, half = sign(ar.bare(x)), ar.integer(1) / 2
    if not side:
        return half + _about_centre(ar, x, v) if ar.derivatives(x) else half
    beyond = cdf(ar, _share(ar, v, x * x), v / 2, half) / 2
    return beyond if side < 0 else ar.complement(beyond)


@quantity(x=EXTENDED, v=DEGREES, continuous=True)
def t_sf(ar: Arithmetic[T], x: T, v: T) -> T:
    """Its mass above x."""
    return t_cdf(ar, -x, v)


@quantity(q=RATE, v=MODERATE_DEGREES, continuous=True)
def t_quantile(ar: Arithmetic[T], q: T, v: T) -> T:
    """The x with t_cdf(x,v) = q."""
    if is_infinite(v):
        return normal_quantile(ar, q)
    excess = q - ar.integer(1) / 2
    if not (side := sign(ar.bare(excess))):
        x = ar.integer(0)
        for _ in range(ar.derivatives(q)):  # each step makes one more derivative right
            x += (excess - _about_centre(ar, x, v)) / t_pdf(ar, ar.integer(0), v)
        return x
    share = quantile(ar, 2 * (q if side < 0 else ar.complement(q)), v / 2, ar.integer(1) / 2)
    return sqrt(ar, v * _inverse_odds(ar, share)) * side


@quantity(q=RATE, v=MODERATE_DEGREES, continuous=True)
def t_isf(ar: Arithmetic[T], q: T, v: T) -> T:
    """The x with t_sf(x,v) = q."""
    return -t_quantile(ar, q, v)


def _finite_half(u: T, v: T) -> T | None:
    """If one is inf, half the other: the shape of the Gamma variable that is left."""
    if is_infinite(u) and is_infinite(v):
        raise DomainError("the degrees of freedom u and v must not both be inf")
    return v / 2 if is_infinite(u) else u / 2 if is_infinite(v) else None


def _over(ar: Arithmetic[T], above: T, below: T) -> T:
    """For a divisor from 0 to inf."""
    return above / below if sign(below) else ar.infinity()


@quantity(x=EXTENDED, u=DEGREES, v=DEGREES, cancels=1)
def f_pdf(ar: Arithmetic[T], x: T, u: T, v: T) -> T:
    """The density of Fisher's F with u and v degrees of freedom. One of them may be inf."""
    a = _finite_half(u, v)
    if is_infinite(x) or sign(x) < 0:
        return ar.integer(0)
    if a is not None and is_infinite(v):
        return gamma_pdf(ar, a * x, a) * a
    if a is not None:
        return gamma_pdf(ar, a / x, a) * a / (x * x) if sign(x) else x
    total = u * x + v
    return pdf(ar, u * x / total, u / 2, v / 2) * (u * v / (total * total))


@quantity(x=EXTENDED, u=DEGREES, v=DEGREES, continuous=True)
def f_cdf(ar: Arithmetic[T], x: T, u: T, v: T) -> T:
    """Its mass below x."""
    a = _finite_half(u, v)
    if sign(x) <= 0:
        return ar.integer(0)
    if a is not None:
        return gamma_cdf(ar, a * x, a) if is_infinite(v) else gamma_sf(ar, a / x, a)
    return cdf(ar, _share(ar, u * x, v), u / 2, v / 2)


@quantity(x=EXTENDED, u=DEGREES, v=DEGREES, continuous=True)
def f_sf(ar: Arithmetic[T], x: T, u: T, v: T) -> T:
    """Its mass above x."""
    a = _finite_half(u, v)
    if sign(x) <= 0:
        return ar.integer(1)
    if a is not None:
        return gamma_sf(ar, a * x, a) if is_infinite(v) else gamma_cdf(ar, a / x, a)
    return cdf(ar, _share(ar, v, u * x), v / 2, u / 2)


@quantity(q=RATE, u=DEGREES, v=DEGREES, continuous=True)
def f_quantile(ar: Arithmetic[T], q: T, u: T, v: T) -> T:
    """The x with f_cdf(x,u,v) = q."""
    if (a := _finite_half(u, v)) is not None:
        return gamma_quantile(ar, q, a) / a if is_infinite(v) else _over(ar, a, gamma_isf(ar, q, a))
    return _odds(ar, quantile(ar, q, u / 2, v / 2)) * (v / u)


@quantity(q=RATE, u=DEGREES, v=DEGREES, continuous=True)
def f_isf(ar: Arithmetic[T], q: T, u: T, v: T) -> T:
    """The x with f_sf(x,u,v) = q."""
    if _finite_half(u, v) is not None:
        return f_quantile(ar, ar.complement(q), u, v)
    return _inverse_odds(ar, quantile(ar, q, v / 2, u / 2)) * (v / u)
