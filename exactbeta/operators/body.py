"""What operators such as `sum` have in common: they are primitives made from a body."""

from collections.abc import Hashable, Sequence
from math import comb
from typing import TYPE_CHECKING, Any

from flint import arb, ctx

from exactbeta.arithmetic.dual import Dual, bare, slope_of
from exactbeta.kernels.balls import plus_minus, power_of_two
from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Formula, Primitive, T
from exactbeta.support.errors import Refused

from .ranges import End, Shape

if TYPE_CHECKING:
    from exactbeta.arithmetic.model.arithmetic import Models


def body_of(formula: Formula, variable: str = "k") -> Body:
    """From `formula(ar, k, *captured)`."""

    def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
        return lambda ar, k: formula(ar, k, *captured)

    return Body(fix, variable, formula)


def mapped(body: Body, how: Hashable, change: Formula) -> Body:
    """From `change(ar, the function, x)`. `how` tells it from the other changes."""

    def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
        function = body.fix(outer, *captured)
        return lambda ar, x: change(ar, function, x)

    return Body(fix, body.variable, (how, body.key))


def differences(body: Body, order: int = 1) -> Body:
    """The forward difference of this order."""

    def difference(ar: Arithmetic[Any], function: Fixed, k: Any) -> Any:
        weights = ((-1) ** (order - step) * comb(order, step) for step in range(order))
        terms = (function(ar, k + step) * weight for step, weight in enumerate(weights))
        return sum(terms, function(ar, k + order))

    return mapped(body, ("differences", order), difference) if order else body


def anchored(body: Body, shape: Shape, is_density: bool = False) -> Body:
    """Of the share of the way, or of the distance from the one end. It takes the ends first.

    A density is scaled so that it keeps its integral.
    """
    has_first, has_last = (end is not End.ENDLESS for end in shape[1:])

    def fix(outer: Arithmetic[Any], first: Any, last: Any, *captured: Any) -> Fixed:
        function = body.fix(outer, *captured)
        if not (has_first and has_last):
            return lambda inner, u: function(inner, (first if has_first else last) + u)
        scale = last - first if is_density else 1
        return lambda inner, u: function(inner, (last - first) * u + first) * scale

    return Body(fix, body.variable, ("anchored", is_density, body.key))


class Operator(Primitive):
    """A primitive made from a body. Two that are made alike are equal, so their atoms cancel."""

    def __init__(self, name: str, key: Hashable, ball: Formula, **rules: Any) -> None:
        super().__init__(name, ball, **rules)
        self.key = name, key

    def __hash__(self) -> int:
        return hash(self.name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Operator) and self.key == other.key


def moving(body: Body, moves: Sequence[bool]) -> Body:
    """The body's derivative as its captured values move. It takes them, then the slopes."""

    def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
        dual, slopes = Dual(outer), iter(captured[len(moves) :])
        values = (
            dual.pair(x, next(slopes)) if m else x for x, m in zip(captured, moves, strict=False)
        )
        function = body.fix(dual, *values)

        def slope(ar: Arithmetic[Any], k: Any) -> Any:
            inner = Dual(ar)
            return inner.slope(function(inner, k))

        return slope

    return Body(fix, body.variable, ("moving", body.key, *moves))


def widened(x: Enclosure) -> arb:
    """A ball with x well inside it."""
    ball = arb(collapsed(x))
    size = arb(1) if ball.contains(0) else abs(ball)
    return ball + plus_minus(size * power_of_two(-ctx.prec // 2))


def derivative(ar: Arithmetic[T], body: Body, point: T, *captured: T) -> T:
    """The body's derivative in its own variable."""
    slope: T = slope_of(body.fix(ar, *captured), ar, point)
    return slope


def nearby(ar: Dual, args: Sequence[Any]) -> tuple["Models", list[Any]]:
    """The arguments as models, each of which has room around it if it has a slope."""
    from exactbeta.arithmetic.model.arithmetic import Models

    root: Any = ar
    while isinstance(root, Dual):
        root = root.base
    models, found = root if isinstance(root, Models) else Models(0), []
    for x in args:
        value = getattr(root, "enclosure", bare)(bare(x))
        if not (isinstance(value, Enclosure) or models.varies(value)):
            raise Refused("not decided: its slope has no expansion")
        if ar.derivatives(x) and not models.varies(value):
            ball = widened(value)
            value = models.ranging((ball.lower(), ball.upper()))
        found.append(value)
    return models, found
