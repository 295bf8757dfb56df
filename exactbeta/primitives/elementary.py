"""The constants and the elementary functions."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING

from flint import arb, ctx, fmpq

from exactbeta.kernels import balls
from exactbeta.kernels.balls import ONE, ZERO, Scalar, magnitude
from exactbeta.kernels.truth import YES, at_most, less
from exactbeta.support import limits
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits, function_cost, spend

from .offset import Enclosure, Offset, collapsed, offset
from .protocol import Arithmetic, Primitive, T, sign

if TYPE_CHECKING:
    from exactbeta.arithmetic.model import numbers as model
    from exactbeta.arithmetic.model.arithmetic import Models


def _charge(weight: float = 1) -> None:
    if ctx.prec > 500:  # below this the cost is too small to count
        spend(weight * function_cost(ctx.prec))


def _pi() -> arb:
    _charge()
    return arb.pi()


PI: Primitive = Primitive(
    "pi",
    _pi,
    exact=lambda ar: ar.atom(PI),
    mpmath=lambda ar: ar.apply(lambda: +ar.mp.pi),
    positive=True,
)


def _euler() -> arb:
    spend(10 * function_cost(ctx.prec))
    return arb.const_euler()


EULER: Primitive = Primitive(
    "euler",
    _euler,
    exact=lambda ar: ar.atom(EULER),
    mpmath=lambda ar: ar.apply(lambda: +ar.mp.euler),
    positive=True,
)


def floor(x: Enclosure) -> fmpq:
    if type(x) is fmpq:
        return fmpq(x.floor())
    if type(x) is Offset:
        below = x.anchor.floor()
        return below + floor(x.rest + (x.anchor - below))
    if x.rad() < 1 and magnitude(x) < limits.RATIONAL_BITS:
        whole = x.floor().unique_fmpz()
        if whole is not None:
            return fmpq(whole)
    raise Unresolved("a value inside it cannot be told from a whole number")


FLOOR: Primitive = Primitive(
    "floor",
    floor,
    exact=lambda ar, x: ar.floor(x),
    mpmath=lambda ar, x: ar.floor(x),
    model=lambda ar, x: ar.floor(x),
    dual=lambda ar, x: ar.is_whole(x) or ar.base[FLOOR](x.value),  # a whole x raises an error
)


def _log(x: Enclosure) -> fmpq | arb:
    _charge()
    if type(x) is Offset:
        return _log(x.anchor) + (x.rest / x.anchor).log1p()
    return ZERO if type(x) is fmpq and x == ONE else balls.log(x)


LOG = Primitive(  # of x > 0
    "log",
    _log,
    exact=lambda ar, x: ar.log(x),
    mpmath=lambda ar, x: ar.log(x),
    direct=arb.log,
    model=lambda ar, x: ar.log(x),
    asymptotic=lambda ar, x: ar.log(x),
    slopes=[lambda ar, value, x: 1 / x],
)


_BEFORE_TURN, _AFTER_TURN = fmpq(367, 1000), fmpq(368, 1000)  # either side of 1/e


def _xlogx_model(ar: "Models", x: "model.Value") -> "model.Value":
    """It falls from 0 to -1/e, at 1/e, and then rises."""
    low, high = ar.exact_span(x)
    if at_most(0, low) is not YES or not arb(high).is_finite():
        raise Unresolved("x ln x has no bound there")
    first, last = (arb(end * _log(end) if sign(end) else 0) for end in (low, high))
    is_monotonic = less(high, _BEFORE_TURN) is YES or less(_AFTER_TURN, low) is YES
    span = (first.min(last) if is_monotonic else -_AFTER_TURN), first.max(last)
    return ar.within(x * ar[LOG](x), span)


XLOGX = (
    Primitive(  # of x > 0. Unlike the product, it has a bound beside 0, and a slope of one sign.
        "xlogx",
        lambda x: x * _log(x),
        model=_xlogx_model,
        slopes=[lambda ar, value, x: ar[LOG](x) + 1],
        composite=lambda ar, x: x * ar[LOG](x),
    )
)


def _exp(x: Enclosure) -> Enclosure:
    _charge()
    if type(x) is fmpq and not x:
        return ONE
    x = collapsed(x)
    if abs(float(arb(x))) < 2**-20:
        return offset(ONE, arb(x).expm1())
    return balls.exp(x)


EXP = Primitive(
    "exp",
    _exp,
    exact=lambda ar, x: ar.exp(x),
    mpmath=lambda ar, x: ar.exp(x),
    direct=arb.exp,
    model=lambda ar, x: ar.exp(x),
    asymptotic=lambda ar, x: ar.exp(x),
    slopes=[lambda ar, value, x: value],
    positive=True,
)


def _root(x: fmpq, degree: int) -> fmpq | None:
    """The rational `degree`-th root of x > 0, if it has one."""
    if degree > x.height_bits():
        return ONE if x == ONE else None
    root = fmpq(x.p.root(degree), x.q.root(degree))
    return root if root**degree == x else None


def rational_power(x: fmpq, y: fmpq) -> fmpq | None:
    """x^y, if it is a rational that is worth carrying exactly."""
    root = x if y.q == 1 or not x else _root(x, int(y.q))
    if root is None:
        return None
    height = root.height_bits()
    if height <= 1:  # 0, 1 or -1
        return root if y.p % 2 else root * root
    # Powers of small whole numbers are how large arguments are written.
    simple = height < 16 and 1 in (root.p, root.q)
    if abs(y.p) * height < (limits.RATIONAL_BITS if simple else 16 * ctx.prec + 8000):
        return root ** int(y.p)
    return None


def _power(x: Enclosure, y: Enclosure) -> Enclosure:
    if type(y) is fmpq:
        if type(x) is fmpq and (exact := rational_power(x, y)) is not None:
            return exact
        if y.height_bits() < 16 and type(x) is not Offset:
            if y.q == 1 and y > 0 and arb(x).contains(0):  # flint's own power would be NaN
                return balls.plus_minus(arb(x).abs_upper() ** int(y.p))
            if y.q == 1:
                return arb(x) ** int(y.p)
            if y.q == 2:
                return arb(x).sqrt() ** int(y.p)
        if y.q == 1 and not collapsed(x) > 0:
            if not collapsed(x) < 0:
                raise Unresolved("the sign of a power's base stays undecided")
            return -_power(-x, y) if y.p % 2 else _power(-x, y)
    with extra_bits(min(max(magnitude(collapsed(y)), 0), 1 << 16) + 8):
        return _exp(y * _log(x))


def _power_slope(ar: Arithmetic[T], value: T, x: T, y: T) -> T:
    return y if getattr(y, "denominator", 0) == 1 and not sign(y - 1) else y * ar[POWER](x, y - 1)


POWER: Primitive = Primitive(  # of x > 0, or of any x if y is a positive whole number
    "power",
    _power,
    exact=lambda ar, x, y: ar.power(x, y),
    mpmath=lambda ar, x, y: ar.power(x, y),
    direct=pow,
    ratio=lambda ar, x, y: x,
    model=lambda ar, x, y: ar.power(x, y),
    asymptotic=lambda ar, x, y: ar.power(x, y),
    slopes=[_power_slope, lambda ar, value, x, y: value * ar[LOG](x)],
)


def _circular(function: Callable[[arb], arb], x: Enclosure) -> arb:
    x = collapsed(x)
    with extra_bits(max(magnitude(x), 0)):
        _charge(2)
        return function(arb(x))


def _wave_model(name: str, ar: "Models", x: "model.Value") -> "model.Value":
    """Each derivative of a sine or a cosine is at most 1."""
    values = getattr(ar.hull(x), name)()
    span = values.lower().max(-1), values.upper().min(1)
    return ar.by_series(
        x,
        methodcaller(name),
        lambda centre: arb(ar.block.order / 8),
        lambda centre, reach, n: reach**n / arb(n + 1).gamma(),
        span if values.is_finite() else (-ONE, ONE),
    )


SIN: Primitive = Primitive(
    "sin",
    lambda x: _circular(arb.sin, x),
    exact=lambda ar, x: ar.sin(x),
    mpmath=lambda ar, x: ar.circular(ar.mp.sin, x),
    direct=arb.sin,
    model=partial(_wave_model, "sin"),
    asymptotic=lambda ar, x: ar.sin(x),
    slopes=[lambda ar, value, x: ar[COS](x)],
)
COS: Primitive = Primitive(
    "cos",
    lambda x: _circular(arb.cos, x),
    exact=lambda ar, x: ar.cos(x),
    mpmath=lambda ar, x: ar.circular(ar.mp.cos, x),
    direct=arb.cos,
    model=partial(_wave_model, "cos"),
    asymptotic=lambda ar, x: ar.sin(x, 1),
    slopes=[lambda ar, value, x: -ar[SIN](x)],
)


def _asin(x: Enclosure) -> arb:
    _charge(4)
    return arb.atan2(arb(collapsed(x)), arb(collapsed((1 - x) * (1 + x))).sqrt())


def _asin_end(x: Scalar) -> arb:
    return _asin(x) if -1 < x < 1 else arb.pi() / 2 * (x if x in (-1, 1) else arb(0, 1))


def _asin_slope(ar: Arithmetic[T], x: T) -> T:
    return ar[POWER]((1 - x) * (1 + x), ar.integer(-1) / 2)


ASIN = Primitive(  # of -1 < x < 1
    "asin",
    _asin,
    exact=lambda ar, x: ar.asin(x),
    mpmath=lambda ar, x: ar.apply(
        lambda x, rest: ar.mp.atan2(x, ar.mp.sqrt(rest)), x, (1 - x) * (1 + x)
    ),
    direct=arb.asin,
    asymptotic=lambda ar, x: ar[ATAN](x * _asin_slope(ar, x)),
    slopes=[lambda ar, value, x: _asin_slope(ar, x)],
    model=lambda ar, x: ar.by_integral(x, _asin, _asin_slope, ar.span_by(_asin_end, x)),
)


def _atan(x: Enclosure) -> arb:
    _charge(4)
    return arb(collapsed(x)).atan()


def _atan_slope(ar: Arithmetic[T], x: T) -> T:
    return 1 / (1 + ar[POWER](x, ar.integer(2)))


ATAN: Primitive = Primitive(
    "atan",
    _atan,
    exact=lambda ar, x: ar.atan(x),
    mpmath=lambda ar, x: ar.apply(ar.mp.atan, x),
    direct=arb.atan,
    asymptotic=lambda ar, x: ar.atan(x),
    slopes=[lambda ar, value, x: _atan_slope(ar, x)],
    model=lambda ar, x: ar.by_integral(x, _atan, _atan_slope, ar.span_by(_atan, x)),
)
