"""The supremum over two ranges."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.model import spans
from exactbeta.cover import folds
from exactbeta.cover.cells import Cover, Range
from exactbeta.cover.curve import Curve, Forms
from exactbeta.cover.plane.folds import ceiling
from exactbeta.cover.plane.plane import Plane
from exactbeta.cover.rules import scalar
from exactbeta.kernels.balls import Scalar, magnitude
from exactbeta.kernels.truth import YES, at_most, less
from exactbeta.primitives.body import Body, Fixed, Sheet
from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Arithmetic, Infinity, sign
from exactbeta.steering.plane.lines import planes_of
from exactbeta.steering.plane.search import Searching
from exactbeta.steering.plane.spot_checks import spot_check
from exactbeta.steering.signs import settle
from exactbeta.support.errors import DomainError, Refused
from exactbeta.support.work import extra_bits


def _check_room(plane: Plane, captured: Sequence[Enclosure]) -> None:
    """The range of y is never empty, and each line of y lies inside it."""
    if any(cover is None for (ruler, _), cover in plane.lines.items() if not ruler.axis):
        raise DomainError("the inner range is empty for some value of the outer variable")
    sheet, over = plane.sheet, plane.past_rows()
    if plane.is_endless or less(over.last, over.first) is YES:
        return
    steps = max((steps for ruler, steps in plane.lines if ruler.axis), default=0)

    def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
        first, last = (end.fix(outer, *captured) for end in sheet.ends)
        return lambda ar, x: last(ar, x) - first(ar, x) - steps

    cover = Cover(Curve(Body(fix, sheet.ends[0].variable, None), captured), over)
    is_strict = not all(sheet.shape[1:])
    settle(cover, is_strict)
    if folds.sign_over(cover, is_strict)[0] is not YES:
        raise Refused("not decided: the inner range may be empty for some value of the outer one")


def _reached(plane: Plane, points: Sequence[tuple[Any, Any]]) -> Scalar:
    """The supremum is at least this."""
    values = [scalar(folds.supremum(x)) for x in plane.lines.values() if x is not None]
    for x, y in points[-1:]:
        with extra_bits(3 * max(abs(magnitude(x)), abs(magnitude(y)))):
            values += [scalar(plane.surface.function(BALL, (x, y)))] * plane.holds(x, y)
    return reduce(spans.greatest, [-spans.INFINITY, *map(spans.below, values)])


def supremum(
    sheet: Sheet, over: Range, captured: Sequence[Enclosure], known: Forms, bits: int
) -> Enclosure | Infinity:
    for plane in planes_of(sheet, over, captured, known):
        searching = Searching(plane, bits)
        searching.run()
        if not searching.obstacles:
            break
    else:
        raise Refused(f"not decided: {searching.obstacles[0].reason}")
    _check_room(plane, captured)
    spot_check(plane)
    low, high = _reached(plane, searching.points), ceiling(plane)
    if at_most(high, low) is not YES:
        return spans.hull((low, high))
    return Infinity(sign(low)) if spans.is_infinite(low) else low
