"""The operators, constants and elementary functions of the expression language."""

from exactbeta.primitives.elementary import (
    ASIN,
    ATAN,
    COS,
    EULER,
    EXP,
    FLOOR,
    LOG,
    PI,
    POWER,
    SIN,
    XLOGX,
)
from exactbeta.primitives.protocol import Arithmetic, T, sign
from exactbeta.support.errors import DomainError

from .catalogue import counting, function
from .domains import (
    ABOVE_MINUS_ONE,
    EXTENDED,
    FINITE,
    FINITE_NON_NEGATIVE,
    NON_NEGATIVE,
    SINE,
    is_infinite,
)


@function("+", x=EXTENDED, y=EXTENDED)
def add(ar: Arithmetic[T], x: T, y: T) -> T:
    return ar.add(x, y)


@function("-", x=EXTENDED, y=EXTENDED)
def subtract(ar: Arithmetic[T], x: T, y: T) -> T:
    return ar.add(x, -y)


@function("*", x=EXTENDED, y=EXTENDED)
def multiply(ar: Arithmetic[T], x: T, y: T) -> T:
    return x * y


@function("/", x=EXTENDED, y=EXTENDED)
def divide(ar: Arithmetic[T], x: T, y: T) -> T:
    if ar.vanishes(y):
        raise DomainError("division by zero")
    return x / y


@function("unary -", x=EXTENDED)
def negate(ar: Arithmetic[T], x: T) -> T:
    return -x


@function("^", x=FINITE, y=FINITE)
def power(ar: Arithmetic[T], x: T, y: T) -> T:
    if getattr(y, "denominator", 0) == 1 and sign(y) >= 0:
        # The sign of x is not needed, and may be out of reach.
        return ar[POWER](x, y) if sign(y) else ar.integer(1)
    side = sign(x)
    if side > 0:
        return ar[POWER](x, y)
    if side == 0:
        way = sign(y)
        return x if way > 0 else divide(ar, ar.integer(1), x) if way else ar.integer(1)
    if not ar.is_whole(y):
        raise DomainError(f"a power of a negative number needs a whole exponent, got {ar.shown(y)}")
    return ar[POWER](-x, y) * ar.alternating(y)


@function()
def pi(ar: Arithmetic[T]) -> T:
    return ar[PI]()


@function()
def e(ar: Arithmetic[T]) -> T:
    return ar[EXP](ar.integer(1))


@function()
def euler(ar: Arithmetic[T]) -> T:
    return ar[EULER]()


@function()
def inf(ar: Arithmetic[T]) -> T:
    return ar.infinity()


@function("ln", x=NON_NEGATIVE)
@function(x=NON_NEGATIVE)
def log(ar: Arithmetic[T], x: T) -> T:
    """The natural logarithm."""
    if is_infinite(x):
        return x
    return ar[LOG](x) if sign(x) else -ar.infinity()


@function(x=ABOVE_MINUS_ONE)
def log1p(ar: Arithmetic[T], x: T) -> T:
    """ln(1 + x)."""
    return log(ar, ar.add(ar.integer(1), x))


@function(x=FINITE, y=FINITE_NON_NEGATIVE)
def xlogy(ar: Arithmetic[T], x: T, y: T) -> T:
    """x ln y, with 0 ln 0 = 0."""
    if x is y:
        return ar[XLOGX](x) if sign(x) else x
    if sign(y):
        return x * ar[LOG](y)
    return x * -ar.infinity() if sign(x) else x


@function(x=EXTENDED)
def bits(ar: Arithmetic[T], x: T) -> T:
    """x nats in bits: x/ln 2."""
    return x / ar[LOG](ar.integer(2))


@function(x=NON_NEGATIVE)
def log2(ar: Arithmetic[T], x: T) -> T:
    """The logarithm to base 2."""
    return bits(ar, log(ar, x))


@function(x=NON_NEGATIVE)
def log10(ar: Arithmetic[T], x: T) -> T:
    """The logarithm to base 10."""
    return log(ar, x) / ar[LOG](ar.integer(10))


@function(x=EXTENDED)
def exp(ar: Arithmetic[T], x: T) -> T:
    """e^x."""
    if is_infinite(x):
        return x if sign(x) > 0 else ar.integer(0)
    return ar[EXP](x)


@function(x=EXTENDED)
def expm1(ar: Arithmetic[T], x: T) -> T:
    """e^x - 1."""
    return -ar.complement(exp(ar, x))


@function(x=NON_NEGATIVE, continuous=True)
def sqrt(ar: Arithmetic[T], x: T) -> T:
    """The square root."""
    return x if is_infinite(x) or sign(x) == 0 else ar[POWER](x, ar.integer(1) / 2)


@function("abs", x=EXTENDED)
def absolute(ar: Arithmetic[T], x: T) -> T:
    """The absolute value."""
    return ar.absolute(x)


@counting
@function(x=FINITE)
def floor(ar: Arithmetic[T], x: T) -> T:
    """The largest whole number that is at most x."""
    return ar[FLOOR](x)


@counting
@function(x=FINITE)
def ceil(ar: Arithmetic[T], x: T) -> T:
    """The smallest whole number that is at least x."""
    return -ar[FLOOR](-x)


@function("min", x=EXTENDED, y=EXTENDED)
def minimum(ar: Arithmetic[T], x: T, y: T) -> T:
    """The smallest of two or more numbers."""
    if is_infinite(x):
        return y if sign(x) > 0 else x
    return ar.minimum(x, y)


@function("max", x=EXTENDED, y=EXTENDED)
def maximum(ar: Arithmetic[T], x: T, y: T) -> T:
    """The largest of two or more numbers."""
    return -minimum(ar, -x, -y)


@function(x=FINITE)
def sin(ar: Arithmetic[T], x: T) -> T:
    """The sine."""
    return ar[SIN](x)


@function(x=FINITE)
def cos(ar: Arithmetic[T], x: T) -> T:
    """The cosine."""
    return ar[COS](x)


def _ratio(ar: Arithmetic[T], name: str, x: T, above: T, below: T) -> T:
    if sign(below) == 0:
        raise DomainError(f"{name}: x must not be a pole, got {ar.shown(x)}")
    return above / below


@function(x=FINITE)
def tan(ar: Arithmetic[T], x: T) -> T:
    """The tangent."""
    return _ratio(ar, "tan", x, ar[SIN](x), ar[COS](x))


@function(x=FINITE)
def cot(ar: Arithmetic[T], x: T) -> T:
    """The cotangent."""
    return _ratio(ar, "cot", x, ar[COS](x), ar[SIN](x))


@function(x=SINE, continuous=True)
def asin(ar: Arithmetic[T], x: T) -> T:
    """The inverse sine."""
    return ar[ASIN](x) if sign(1 - x) and sign(1 + x) else x * ar[PI]() / 2


@function(x=EXTENDED)
def atan(ar: Arithmetic[T], x: T) -> T:
    """The inverse tangent."""
    return sign(x) * ar[PI]() / 2 if is_infinite(x) else ar[ATAN](x)
