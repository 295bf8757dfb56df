"""Student's t and Fisher's F, which are the Beta distribution in another variable."""

from exactbeta.primitives.elementary import EXP, LOG
from exactbeta.primitives.gamma import LOG_BETA
from exactbeta.primitives.protocol import Arithmetic, T, sign

from .catalogue import quantity
from .distribution import cdf, pdf, quantile
from .domains import EXTENDED, MODERATE_SHAPE, POSITIVE, RATE, is_infinite
from .elementary import divide, sqrt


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


@quantity(x=EXTENDED, v=POSITIVE, cancels=1)
def t_pdf(ar: Arithmetic[T], x: T, v: T) -> T:
    """The density of Student's t with v degrees of freedom."""
    if is_infinite(x):
        return ar.integer(0)
    height = ar[LOG_BETA](v / 2, ar.integer(1) / 2) + ar[LOG](v) / 2
    return ar[EXP](-(v + 1) / 2 * ar[LOG](ar.add(ar.integer(1), x * x / v)) - height)


@quantity(x=EXTENDED, v=POSITIVE, continuous=True)
def t_cdf(ar: Arithmetic[T], x: T, v: T) -> T:
    """Its mass below x."""
    side, half = sign(ar.bare(x)), ar.integer(1) / 2
    if not side:
        return half + _about_centre(ar, x, v) if ar.derivatives(x) else half
    beyond = cdf(ar, _share(ar, v, x * x), v / 2, half) / 2
    return beyond if side < 0 else ar.complement(beyond)


@quantity(x=EXTENDED, v=POSITIVE, continuous=True)
def t_sf(ar: Arithmetic[T], x: T, v: T) -> T:
    """Its mass above x."""
    return t_cdf(ar, -x, v)


@quantity(q=RATE, v=MODERATE_SHAPE, continuous=True)
def t_quantile(ar: Arithmetic[T], q: T, v: T) -> T:
    """The x with t_cdf(x,v) = q."""
    excess = q - ar.integer(1) / 2
    if not (side := sign(ar.bare(excess))):
        x = ar.integer(0)
        for _ in range(ar.derivatives(q)):  # each step makes one more derivative right
            x += (excess - _about_centre(ar, x, v)) / t_pdf(ar, ar.integer(0), v)
        return x
    share = quantile(ar, 2 * (q if side < 0 else ar.complement(q)), v / 2, ar.integer(1) / 2)
    return sqrt(ar, v * _inverse_odds(ar, share)) * side


@quantity(q=RATE, v=MODERATE_SHAPE, continuous=True)
def t_isf(ar: Arithmetic[T], q: T, v: T) -> T:
    """The x with t_sf(x,v) = q."""
    return -t_quantile(ar, q, v)


@quantity(x=EXTENDED, u=POSITIVE, v=POSITIVE, cancels=1)
def f_pdf(ar: Arithmetic[T], x: T, u: T, v: T) -> T:
    """The density of Fisher's F with u and v degrees of freedom."""
    if is_infinite(x) or sign(x) < 0:
        return ar.integer(0)
    total = u * x + v
    return pdf(ar, u * x / total, u / 2, v / 2) * (u * v / (total * total))


@quantity(x=EXTENDED, u=POSITIVE, v=POSITIVE, continuous=True)
def f_cdf(ar: Arithmetic[T], x: T, u: T, v: T) -> T:
    """Its mass below x."""
    return cdf(ar, _share(ar, u * x, v), u / 2, v / 2) if sign(x) > 0 else ar.integer(0)


@quantity(x=EXTENDED, u=POSITIVE, v=POSITIVE, continuous=True)
def f_sf(ar: Arithmetic[T], x: T, u: T, v: T) -> T:
    """Its mass above x."""
    return cdf(ar, _share(ar, v, u * x), v / 2, u / 2) if sign(x) > 0 else ar.integer(1)


@quantity(q=RATE, u=POSITIVE, v=POSITIVE, continuous=True)
def f_quantile(ar: Arithmetic[T], q: T, u: T, v: T) -> T:
    """The x with f_cdf(x,u,v) = q."""
    return _odds(ar, quantile(ar, q, u / 2, v / 2)) * (v / u)


@quantity(q=RATE, u=POSITIVE, v=POSITIVE, continuous=True)
def f_isf(ar: Arithmetic[T], q: T, u: T, v: T) -> T:
    """The x with f_sf(x,u,v) = q."""
    return _inverse_odds(ar, quantile(ar, q, v / 2, u / 2)) * (v / u)
