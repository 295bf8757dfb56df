"""The range of two variables, x and y, where the ends of y may depend on x.

Each end that belongs to the range is a line. So is each whole number near an end, as far as a
tile needs it to be. The tiles hold all the rest, and with it the real numbers between whole ones.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from flint import fmpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.model import spans
from exactbeta.cover.cells import LEFT, RIGHT, Cover, Range
from exactbeta.cover.curve import Curve, Forms
from exactbeta.cover.rules import scalar
from exactbeta.kernels.balls import ONE, ZERO, Scalar
from exactbeta.kernels.truth import YES, at_most, less
from exactbeta.primitives.body import Body, Fixed, Sheet
from exactbeta.primitives.elementary import floor
from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Arithmetic, Infinity, sign
from exactbeta.support.errors import DomainError

from .tiles import Chart, Pair, Side, Tile

_EDGES = frozenset({LEFT, RIGHT})


class Ruler(NamedTuple):
    """The distance of x (axis 0) or of y (axis 1) from one of its ends."""

    axis: int
    way: int


def _in(curve: Curve, ar: Arithmetic[Any]) -> Fixed:
    return curve.formula(ar) if isinstance(ar, Asymptotic) else curve.function


def _side(over: Range, is_plain: bool) -> Side | None:
    """Of the coordinate: the variable itself, or else its share of the way or its distance."""
    if not is_plain:
        is_endless = spans.is_infinite(over.first) or spans.is_infinite(over.last)
        return Side(ZERO, spans.INFINITY if is_endless else ONE, _EDGES)
    if not over.is_whole:  # one point is a line already
        return Side(over.first, over.last, _EDGES) if _length_sign(over) else None
    endless = frozenset(
        way for way, end in zip((LEFT, RIGHT), over[:2], strict=True) if spans.is_infinite(end)
    )
    return (
        Side(over.first + 1, over.last - 1, endless)
        if less(over.first + 1, over.last) is YES
        else None
    )


def _is_plain(over: Range) -> bool:
    return all(type(end) is fmpq or spans.is_infinite(end) for end in over[:2])


def _stretched(share: Any, first: Any, last: Any) -> Any:
    if isinstance(first, Infinity) or isinstance(last, Infinity):
        return last - share if isinstance(first, Infinity) else first + share
    return first + (last - first) * share


def _counted(end: Scalar) -> Scalar:
    if not (spans.is_infinite(end) or BALL.is_whole(end)):
        raise DomainError(f"a range of whole numbers cannot start or end at {BALL.shown(end)}")
    return end if spans.is_infinite(end) else floor(end)


def _length_sign(over: Range) -> int:
    """-1 if it is empty, and 0 if it is one point. An infinite end lies on its own side."""
    if spans.is_infinite(over.first) or spans.is_infinite(over.last):
        return 1
    return sign(over.last - over.first) or (0 if over.has_first and over.has_last else -1)


def _holds(over: Range, x: fmpq) -> bool:
    above, below = (at_most if has_end else less for has_end in over[3:])
    is_inside = above(over.first, x) is YES and below(x, over.last) is YES
    return is_inside and (x.q == 1 or not over.is_whole)


class Plane:
    """For a range of x that is not empty.

    With `is_open_ended`, the tiles go on past its last x. Their first coordinate is x - `origin`.
    """

    def __init__(
        self,
        sheet: Sheet,
        over: Range,
        captured: Sequence[Enclosure] = (),
        known: Forms = (),
        is_open_ended: bool = False,
        origin: fmpq = ZERO,
    ) -> None:
        self.sheet, self.range, self._captured, self._known = sheet, over, captured, known
        self.surface, self._relaxed = (
            Curve(x, captured, known) for x in (sheet.body, sheet.relaxed)
        )
        self._ends = [Curve(end, captured, known) for end in sheet.ends]
        inner = self._inner_shape()
        self.is_endless = any(map(spans.is_infinite, inner[:2]))  # the range of y
        self.is_plain = _is_plain(over), sheet.is_fixed and _is_plain(inner)
        self.ranges = over, inner
        tiled = over._replace(last=spans.INFINITY) if is_open_ended else over
        self.origin = origin if self.is_plain[0] else ZERO
        tiled = tiled._replace(first=tiled.first - self.origin, last=tiled.last - self.origin)
        first, second = _side(tiled, self.is_plain[0]), _side(inner, self.is_plain[1])
        self.root = Tile((first, second)) if first and second else None
        self.reach: dict[Ruler, int] = {}  # how many lines there must be, from each end inwards
        for axis, (first_end, last_end, _, *has) in enumerate(self.ranges):
            for way, end, has_end in zip((LEFT, RIGHT), (first_end, last_end), has, strict=True):
                if has_end and not spans.is_infinite(end):
                    self.reach[Ruler(axis, way)] = 1
        self.lines: dict[tuple[Ruler, int], Cover | None] = {}  # None if it is empty

    def _inner_shape(self) -> Range:
        """With 0 in place of an end that moves."""
        ends = zip(self._ends, self.sheet.is_moving, strict=True)
        first, last = (ZERO if moves else scalar(end.at(ZERO)) for end, moves in ends)
        if self.sheet.shape[0]:
            first, last = map(_counted, (first, last))
        inner = Range(first, last, *self.sheet.shape)
        is_beyond = first == spans.INFINITY or last == -spans.INFINITY
        if is_beyond or (self.sheet.is_fixed and _length_sign(inner) < 0):
            raise DomainError("the inner range is empty")
        return inner

    def inner_range(self, x: Enclosure) -> Range:
        first, last = (scalar(end.at(x)) for end in self._ends)
        if self.sheet.shape[0]:
            first, last = map(_counted, (first, last))
        return Range(first, last, *self.sheet.shape)

    def holds(self, x: fmpq, y: fmpq) -> bool:
        """Whether a point is known to be in the range."""
        return _holds(self.range, x) and _holds(self.inner_range(x), y)

    def tiles(self) -> list[Tile]:
        return self.root.pieces() if self.root else []

    def ends(self, ar: Arithmetic[Any], axis: int, x: Any = None) -> Pair:
        """Those of x, or those of y at this x."""
        if axis:
            return _in(self._ends[0], ar)(ar, x), _in(self._ends[1], ar)(ar, x)
        form_of = self._relaxed.form_of if isinstance(ar, Asymptotic) else lambda end: end
        first, last = (
            Infinity(sign(x)) if spans.is_infinite(x) else form_of(x) for x in self.range[:2]
        )
        return first, last

    def x_of(self, ar: Arithmetic[Any], u: Any) -> Any:
        return (
            u + ar.rational(self.origin) if self.is_plain[0] else _stretched(u, *self.ends(ar, 0))
        )

    def y_of(self, ar: Arithmetic[Any], x: Any, v: Any) -> Any:
        return v if self.is_plain[1] else _stretched(v, *self.ends(ar, 1, x))

    def point(self, ar: Arithmetic[Any], chart: Chart | None, u: Any, v: Any) -> Pair:
        """x and y, from a tile's coordinates."""
        u, v = chart.outwards(ar, u, v) if chart else (u, v)
        return (x := self.x_of(ar, u)), self.y_of(ar, x, v)

    def value(self, ar: Arithmetic[Any], point: Pair) -> Any:
        """The function's own, if the point is in the range."""
        return _in(self._relaxed, ar)(ar, point)

    def distance(self, ruler: Ruler, ar: Arithmetic[Any], point: Pair) -> Any:
        end = self.ends(ar, ruler.axis, point[0])[ruler.way == RIGHT]
        return (end - point[ruler.axis]) * ruler.way

    def needed(self) -> Iterator[tuple[Ruler, int]]:
        """The lines that it takes to cover what the tiles leave. None lies past the other end."""
        for ruler, count in self.reach.items():
            first, last = self.ranges[ruler.axis][:2]
            for steps in range(count):
                if steps and self.is_plain[ruler.axis] and less(last - first, steps) is YES:
                    break
                yield ruler, steps

    def past_rows(self) -> Range:
        """The x that have no line of their own."""
        if not self.range.is_whole:
            return self.range
        before, after = (self.reach.get(Ruler(0, way), 0) for way in (LEFT, RIGHT))
        return self.range._replace(first=self.range.first + before, last=self.range.last - after)

    def x_on(self, ruler: Ruler, steps: int) -> Scalar:
        end = self.range[ruler.way == RIGHT]
        assert not isinstance(end, bool)
        return end - ruler.way * steps if steps else end

    def _along(self, ruler: Ruler, steps: int) -> tuple[Curve, Range]:
        if not ruler.axis:
            x = self.x_on(ruler, steps)
            return Curve(self.sheet.row, [x, *self._captured], self._known), self.inner_range(x)
        end = self.sheet.ends[ruler.way == RIGHT]

        def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
            function, edge = self.sheet.body.fix(outer, *captured), end.fix(outer, *captured)
            return lambda ar, x: function(ar, (x, edge(ar, x) - ruler.way * steps))

        return Curve(Body(fix, end.variable, None), self._captured, self._known), self.past_rows()

    def line(self, ruler: Ruler, steps: int) -> Cover | None:
        """A new cover for one line. If the ends of y move, part of it may lie outside the range."""
        curve, over = self._along(ruler, steps)
        cover = None
        if (length := _length_sign(over)) >= 0:
            cover = Cover(curve, over if length else over._replace(last=over.first))
        self.lines[ruler, steps] = cover
        return cover
