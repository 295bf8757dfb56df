"""The standard normal distribution function, and its inverse."""

from math import prod
from typing import TYPE_CHECKING, Any

from flint import arb, ctx, fmpq

from exactbeta.kernels.balls import HALF, ONE, ZERO, Scalar, exp, magnitude, plus_minus
from exactbeta.primitives.elementary import EXP, PI, POWER
from exactbeta.primitives.offset import Enclosure, collapsed, offset
from exactbeta.primitives.protocol import Arithmetic, Primitive, T, sign
from exactbeta.support.work import extra_bits, function_cost, spend

from .undoing import undone

if TYPE_CHECKING:
    from exactbeta.arithmetic.exact.arithmetic import Exact

_GUARD = 12
_HUGE_BITS = 50  # of an argument, above which its density may have an exponent past the limit
_CHEAP_BITS = 500  # below it the cost is too small to count


def density(ar: Arithmetic[T], x: T) -> T:
    return ar[EXP](-ar[POWER](x, ar.integer(2)) / 2) / ar[POWER](2 * ar[PI](), ar.integer(1) / 2)


def _charge() -> None:
    if ctx.prec > _CHEAP_BITS:
        spend(ctx.prec / 30 * function_cost(ctx.prec))


def _tail(x: Enclosure) -> Enclosure:
    """Beside 1/2 and 1, the distance keeps all its digits."""
    x = collapsed(x)
    size = magnitude(x)
    if size > _HUGE_BITS:
        exp(-x * x / 2)  # which refuses such an exponent
    with extra_bits(2 * max(size, 0) + _GUARD):
        _charge()
        scaled = x / arb(2).sqrt()
        if size < 0:
            return offset(HALF, scaled.erf() / 2)
        # Arb's own allowance for a radius is not relative. ln erfc(z) has a slope below 2z + 2.
        far = abs(scaled)
        outside = far.mid().erfc() / 2 * plus_minus(far.rad() * (2 * far + 2)).exp()
        return offset(ONE, -outside) if sign(scaled) > 0 else outside


def _at_end(end: Scalar) -> Scalar:
    """It may be infinite, or too far out for its tail to be written."""
    far = arb(2) ** _HUGE_BITS
    if end > far or end < -far:
        return ONE if end > 0 else arb(0).union(collapsed(_tail(-far / 2)))
    return collapsed(_tail(end)) if arb(end).is_finite() else arb(0).union(1)


def _exactly(ar: "Exact", x: Any) -> Any:
    if (level := undone(QUANTILE, x)) is not None:
        return level
    if (side := sign(x)) > 0:
        return 1 - _exactly(ar, -x)
    return ar.unknown(TAIL, x) if side else ar.rational(HALF)


def _near(ar: Any, x: Any) -> Any:
    limit, u = ar.near(x)
    scaled = [ar.integer(0), ar.exact.power(2 * ar.exact[PI](), ar.integer(-1) / 2)]
    scaled[1] *= ar.exact.exp(-limit * limit / 2)

    def coefficient(k: int) -> Any:
        """By the recurrence of Hermite's polynomials."""
        while (j := len(scaled)) <= k:
            scaled.append(-(limit * scaled[-1] + scaled[-2] * (j - 2) / (j - 1)) / j)
        return scaled[k] if k else ar.exact[TAIL](limit)

    # The kth derivative is at most the root of (k-1)!, and is divided by k!.
    return ar.taylor(u, coefficient, lambda k, *_: 1 / arb(k).gamma().sqrt())


def _series(ar: Any, x: Any) -> Any:
    """Far out, the error is less than the first term that is left out."""
    if not x.grows():
        return _near(ar, x)
    if sign(x) > 0:
        return 1 - _series(ar, -x)

    def size(k: int) -> int:
        return prod(range(1, 2 * k, 2))

    ratio = ar.taylor(
        ar.plain(1 / (x * x)),
        lambda k: ar.rational(fmpq(size(k) * (-1) ** k)),
        lambda k, *_: arb(size(k)),
    )
    return density(ar, x) * ratio / -x


def _in_the_plane(ar: Any, x: Any) -> Any:
    return type(x)((-x.plane / arb(2).sqrt()).erfc() / 2)


TAIL: Primitive = Primitive(
    "normal_cdf",
    _tail,
    exact=_exactly,
    mpmath=lambda ar, x: ar.tail(ar.limit_laws.normal_tails, 0, x),
    direct=lambda x: (-x / arb(2).sqrt()).erfc() / 2,
    model=lambda ar, x: ar.by_integral(x, _tail, density, ar.span_by(_at_end, x)),
    asymptotic=_series,
    analytic=_in_the_plane,
    slopes=[lambda ar, value, x: density(ar, x)],
    positive=True,
)


def _quantile(q: Enclosure) -> Enclosure:
    level, rest, excess = (collapsed(x) for x in (q, 1 - q, 2 * q - 1))
    if type(excess) is fmpq and not excess:
        return ZERO
    with extra_bits(_GUARD):
        for _ in range(4):  # Arb takes a few steps of Newton's method
            _charge()
        if abs(arb(excess)) < HALF:
            return arb(excess).erfinv() * arb(2).sqrt()
        if excess > 0:
            return arb(2 * rest).erfcinv() * arb(2).sqrt()
        return -arb(2 * level).erfcinv() * arb(2).sqrt()


def _exact_quantile(ar: "Exact", q: Any) -> Any:
    if (side := sign(2 * q - 1)) > 0:
        return -_exact_quantile(ar, 1 - q)
    if (point := undone(TAIL, q)) is not None:
        return point
    return ar.unknown(QUANTILE, q) if side else ar.integer(0)


def _quantile_model(ar: Any, q: Any) -> Any:
    from exactbeta.arithmetic.model.rules import quantile_model

    return quantile_model(QUANTILE, TAIL, ar, q)


QUANTILE: Primitive = Primitive(  # of 0 < q < 1
    "normal_quantile",
    _quantile,
    exact=_exact_quantile,
    model=_quantile_model,
    mpmath=lambda ar, q: ar.inverse(ar.limit_laws.normal_quantile, q),
    slopes=[lambda ar, x, q: 1 / density(ar, x)],
    monotone=(1,),
    rate=0,
)
