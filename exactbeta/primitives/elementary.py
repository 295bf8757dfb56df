"""The constants and the elementary functions."""

from collections.abc import Callable

from flint import arb, ctx, fmpq

from exactbeta.kernels import balls
from exactbeta.kernels.balls import ONE, ZERO, magnitude
from exactbeta.support import limits
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits, function_cost, spend

from .offset import Enclosure, Offset, collapsed, offset
from .protocol import Arithmetic, Primitive, T, sign


def _charge(weight: float = 1) -> None:
    if ctx.prec > 500:  # below this the cost is too small to count
        spend(weight * function_cost(ctx.prec))


def _pi() -> arb:
    _charge()
    return arb.pi()


PI: Primitive = Primitive(
    "pi",
    _pi,
    positive=True,
)


def _euler() -> arb:
    spend(10 * function_cost(ctx.prec))
    return arb.const_euler()


EULER: Primitive = Primitive(
    "euler",
    _euler,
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
)


STEP = Primitive(  # 1 from 0 on, and 0 before
    "comparison",
    lambda x: ONE if sign(x) >= 0 else ZERO,
    composite=lambda ar, x: ar.integer(int(sign(x) >= 0)),
    continuous=False,
)


def _log(x: Enclosure) -> fmpq | arb:
    _charge()
    if type(x) is Offset:
        return _log(x.anchor) + (x.rest / x.anchor).log1p()
    return ZERO if type(x) is fmpq and x == ONE else balls.log(x)


LOG = Primitive(  # of x > 0
    "log",
    _log,
    direct=arb.log,
    slopes=[lambda ar, value, x: 1 / x],
)


XLOGX = (
    Primitive(  # of x > 0. Unlike the product, it has a bound beside 0, and a slope of one sign.
        "xlogx",
        lambda x: x * _log(x),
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
    direct=arb.exp,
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
    direct=pow,
    ratio=lambda ar, x, y: x,
    slopes=[_power_slope, lambda ar, value, x, y: value * ar[LOG](x)],
)


def _circular(function: Callable[[arb], arb], x: Enclosure) -> arb:
    x = collapsed(x)
    with extra_bits(max(magnitude(x), 0)):
        _charge(2)
        return function(arb(x))


SIN: Primitive = Primitive(
    "sin",
    lambda x: _circular(arb.sin, x),
    direct=arb.sin,
    slopes=[lambda ar, value, x: ar[COS](x)],
)
COS: Primitive = Primitive(
    "cos",
    lambda x: _circular(arb.cos, x),
    direct=arb.cos,
    slopes=[lambda ar, value, x: -ar[SIN](x)],
)


def _asin(x: Enclosure) -> arb:
    _charge(4)
    return arb.atan2(arb(collapsed(x)), arb(collapsed((1 - x) * (1 + x))).sqrt())


def asin_slope(ar: Arithmetic[T], x: T) -> T:
    return ar[POWER]((1 - x) * (1 + x), ar.integer(-1) / 2)


ASIN = Primitive(  # of -1 < x < 1
    "asin",
    _asin,
    direct=arb.asin,
    slopes=[lambda ar, value, x: asin_slope(ar, x)],
)


def _atan(x: Enclosure) -> arb:
    _charge(4)
    return arb(collapsed(x)).atan()


def atan_slope(ar: Arithmetic[T], x: T) -> T:
    return 1 / (1 + ar[POWER](x, ar.integer(2)))


ATAN: Primitive = Primitive(
    "atan",
    _atan,
    direct=arb.atan,
    slopes=[lambda ar, value, x: atan_slope(ar, x)],
)
