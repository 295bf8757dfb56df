"""The arithmetic in which only an analytic function has a value, and that value is a bound.

A number is a box of the complex plane, or a real constant. A sign is that of all the real parts
in a box, so a formula takes the branch that it takes at each real point there. It is then one
chain of primitives, and each is refused unless its box is clear of its poles and cuts.
"""

from collections.abc import Callable
from functools import partial
from operator import add, mul, sub, truediv
from typing import Any, TypeAlias, final

from flint import acb, arb, fmpq

from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.elementary import ASIN, ATAN, COS, EXP, FLOOR, LOG, POWER, SIN
from exactbeta.primitives.gamma import DIGAMMA, GAMMA, LOG_GAMMA, POLYGAMMA
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Primitive, Rule, sign
from exactbeta.support.errors import NoModel, Unresolved
from exactbeta.support.work import spend

from .ball import BALL

_STEP_COST = 10  # nominal microseconds for one function of a box
_LONGEST_POWER = 30  # bits of a whole exponent that is multiplied out


def _operator(operation: Callable[[acb, acb], acb]) -> Callable[["Box", "Value | int"], "Box"]:
    def method(self: "Box", other: "Value | int") -> "Box":
        if not isinstance(other, Value | int):
            return NotImplemented
        return Box(operation(self.plane, plane_of(other)))

    return method


@final
class Box:
    __slots__ = ("plane",)

    def __init__(self, plane: acb) -> None:
        if not plane.is_finite():
            raise Unresolved("it may have a pole nearby")
        self.plane = plane

    def sign(self) -> int:
        if not (side := sign(self.plane.real)):
            raise Unresolved("a sign or a comparison inside it stays undecided")
        return side

    def __neg__(self) -> "Box":
        return Box(-self.plane)

    __add__ = __radd__ = _operator(add)
    __mul__ = __rmul__ = _operator(mul)
    __sub__, __rsub__ = _operator(sub), _operator(lambda x, y: y - x)
    __truediv__, __rtruediv__ = _operator(truediv), _operator(lambda x, y: y / x)


Value: TypeAlias = Box | Enclosure


def plane_of(x: Value | int) -> acb:
    return x.plane if isinstance(x, Box) else acb(x if isinstance(x, int) else collapsed(x))


def _require(small: arb | int, large: arb | int) -> None:
    if less(small, large) is not YES:
        raise Unresolved("it may have a cut nearby")


def _to_the_right(z: acb) -> acb:
    _require(0, z.real)
    return z


def _power(x: Value, y: Value) -> acb:
    if type(y) is fmpq and y.q == 1 and y.height_bits() < _LONGEST_POWER:
        return plane_of(x) ** int(y.p)
    return (plane_of(y) * _to_the_right(plane_of(x)).log()).exp()


def _asin(x: Box) -> acb:
    _require(abs(x.plane.real), 1)
    return x.plane.asin()


def _atan(x: Box) -> acb:
    if x.plane.real.contains(0):
        _require(abs(x.plane.imag), 1)
    return x.plane.atan()


def _polygamma(m: Value, x: Box) -> acb:
    return _to_the_right(x.plane).polygamma(plane_of(m))


_RULES: dict[Primitive, Callable[..., acb]] = {
    LOG: lambda x: _to_the_right(x.plane).log(),
    EXP: lambda x: x.plane.exp(),
    POWER: _power,
    SIN: lambda x: x.plane.sin(),
    COS: lambda x: x.plane.cos(),
    ASIN: _asin,
    ATAN: _atan,
    GAMMA: lambda x: x.plane.gamma(),
    LOG_GAMMA: lambda x: _to_the_right(x.plane).lgamma(),
    DIGAMMA: lambda x: x.plane.digamma(),
    POLYGAMMA: _polygamma,
    FLOOR: lambda x: acb("nan"),
}


class Analytic(Arithmetic[Value]):
    def rule(self, primitive: Primitive) -> Rule[Value]:
        return partial(self._apply, primitive)

    def _apply(self, primitive: Primitive, *args: Any) -> Value:
        if Box not in map(type, args):
            return primitive.ball(*args)
        spend(_STEP_COST)
        if primitive in _RULES:
            return Box(_RULES[primitive](*args))
        if rule := primitive.analytic or primitive.composite:
            value: Value = rule(self, *args)
            return value
        raise NoModel(f"{primitive.name} has no bound in the complex plane")

    def vanishes(self, x: Value) -> bool:
        return sign(abs(x.plane.real).max(abs(x.plane.imag)) if isinstance(x, Box) else x) == 0

    def is_whole(self, x: Value) -> bool:
        if isinstance(x, Box):
            raise Unresolved("a value inside it cannot be told from a whole number")
        return BALL.is_whole(x)


ANALYTIC = Analytic()
