"""Dual numbers over any other arithmetic: a value and its slope.

The rules are written in the arithmetic underneath, so they give balls, closed forms, models and
second opinions alike, and they nest. What does not move stays a number of that arithmetic.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, final

from flint import fmpq

from exactbeta.kernels.balls import magnitude
from exactbeta.primitives.elementary import FLOOR
from exactbeta.primitives.protocol import Arithmetic, Formula, Infinity, Primitive, Rule, sign
from exactbeta.support.errors import DomainError, Refused
from exactbeta.support.work import spend

_STEP_COST = 10  # nominal microseconds of Python for one use of the chain rule


def _is_zero(x: object) -> bool:
    return (type(x) is int or hasattr(x, "denominator")) and not x


def no_derivative(reason: str) -> DomainError:
    return DomainError(f"no derivative is taken where a part of the expression has {reason}")


@final
class Pair:
    """`level` tells the variables of nested derivatives apart. A shallower pair is a constant."""

    __slots__ = ("level", "slope", "value")

    def __init__(self, value: Any, slope: Any, level: int) -> None:
        self.value, self.slope, self.level = value, slope, level

    @property
    def size(self) -> int:
        return size_of(self.value)

    def sign(self) -> int:
        """Where it is 0 a formula takes a shortcut, whose slope would not be the function's."""
        if side := sign(self.value):
            return side
        if not sign(bare(self.slope)):
            raise Refused(
                "not decided: it only touches a kink or an edge, where it may have a slope"
            )
        raise no_derivative("a kink, a jump, a pole or the edge of a domain")

    def __neg__(self) -> "Pair":
        return Pair(-self.value, -self.slope, self.level)

    def __add__(self, other: Any) -> Any:
        if type(other) is Infinity:
            return other
        if type(other) is not Pair or other.level < self.level:
            return Pair(self.value + other, self.slope, self.level)
        if other.level > self.level:
            return other + self
        return Pair(self.value + other.value, self.slope + other.slope, self.level)

    def __mul__(self, other: Any) -> Any:
        if type(other) is Infinity:
            return other * self
        if type(other) is not Pair or other.level < self.level:
            if _is_zero(other):  # as for the term k = 0 of a sum, which does not move at all
                return bare(self) * other if type(other) is int else other
            return Pair(self.value * other, self.slope * other, self.level)
        if other.level > self.level:
            return other * self
        slope = self.slope * other.value + self.value * other.slope
        return Pair(self.value * other.value, slope, self.level)

    def __truediv__(self, other: Any) -> Any:
        if type(other) is Infinity:
            return bare(self) * 0
        if type(other) is not Pair or other.level < self.level:
            return Pair(self.value / other, self.slope / other, self.level)
        return other.__rtruediv__(self)

    def __rtruediv__(self, other: Any) -> Any:
        if _is_zero(other):
            return self * other
        is_moving = type(other) is Pair and other.level == self.level
        value = (other.value if is_moving else other) / self.value
        slope = other.slope - value * self.slope if is_moving else -value * self.slope
        return Pair(value, slope / self.value, self.level)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__


def bare(x: Any) -> Any:
    """The value, without any slopes."""
    while type(x) is Pair:
        x = x.value
    return x


def size_of(x: object) -> int:
    return magnitude(x) if type(x) is fmpq else getattr(x, "size", 0)


class Dual(Arithmetic[Any]):
    def __init__(self, base: Arithmetic[Any]) -> None:
        self.base = base
        self.level: int = base.level + 1 if isinstance(base, Dual) else 1

    def moves(self, x: object) -> bool:
        return type(x) is Pair and x.level == self.level

    def pair(self, value: Any, slope: Any) -> Any:
        return value if type(value) is Infinity else Pair(value, slope, self.level)

    def value(self, x: Any) -> Any:
        return x.value if self.moves(x) else x

    def slope(self, x: Any) -> Any:
        if type(x) is Infinity:
            raise no_derivative("an infinite value")
        return x.slope if self.moves(x) else self.integer(0)

    def rational(self, value: fmpq) -> Any:
        return self.base.rational(value)

    def bare(self, x: Any) -> Any:
        return bare(x)

    def derivatives(self, x: Any) -> int:
        return x.level if type(x) is Pair else 0

    def shown(self, x: Any) -> str:
        return self.base.shown(self.value(x))

    def add(self, x: Any, y: Any) -> Any:
        total, moving = self.base.add(self.value(x), self.value(y)), [*filter(self.moves, (x, y))]
        if not moving:
            return total
        return self.pair(
            total, moving[0].slope + moving[1].slope if moving[1:] else moving[0].slope
        )

    def is_whole(self, x: Any) -> bool:
        return self._unless_moving(x, self.base.is_whole(self.value(x)))

    def admits_whole(self, x: Any) -> bool:
        return self._unless_moving(x, self.base.admits_whole(self.value(x)))

    def _unless_moving(self, x: Any, is_whole: bool) -> bool:
        if is_whole and self.moves(x):
            raise no_derivative("a jump, a pole or an argument that must be whole")
        return is_whole

    def call(self, formula: Callable[..., Any], args: Sequence[Any], guard: int) -> Any:
        if not any(map(self.moves, args)):
            return self.base.call(formula, args, guard)
        return self.base.call(
            lambda base, *values: formula(self, *args), [*map(self.value, args)], guard
        )

    def rule(self, primitive: Primitive) -> Rule[Any]:
        return partial(self._apply, primitive)

    def _apply(self, primitive: Primitive, *args: Any) -> Any:
        if not any(map(self.moves, args)):
            return self.base.rule(primitive)(*args)
        spend(_STEP_COST)
        if primitive is FLOOR:  # it is constant nearby, unless `is_whole` raises its error
            return self.is_whole(args[0]) or self.base[FLOOR](args[0].value)
        if primitive.slopes:
            # With large arguments, a slope is often the small difference of large terms.
            size = max(map(size_of, args)) if len(args) > 2 else 0
            return self.call(
                partial(Dual._by_slopes, primitive=primitive), args, size if size > 5 else 0
            )
        if rule := primitive.dual or primitive.composite:
            return rule(self, *args)
        raise Refused(f"not decided: {primitive.name} has no rule for its derivative")

    def _by_slopes(self, *args: Any, primitive: Primitive) -> Any:
        values = [*map(self.value, args)]
        value, total = self.base.rule(primitive)(*values), None
        for x, rule in zip(args, primitive.slopes, strict=True):
            if self.moves(x):
                if rule is None:
                    raise no_derivative("an argument that must be whole")
                term = rule(self.base, value, *values) * x.slope
                total = term if total is None else total + term
        return self.pair(value, total)


class Chords(Dual):
    """Over a block. A slope need only hold those of all the chords, so a rule may allow a kink."""


def slope_of(function: Formula, ar: Arithmetic[Any], x: Any) -> Any:
    """The derivative at x of `function(arithmetic, x)`."""
    dual = Dual(ar)
    return dual.slope(function(dual, dual.pair(x, ar.integer(1))))
