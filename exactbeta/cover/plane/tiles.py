"""A rectangle of real numbers, cut into tiles. Every point of it stays in at least one."""

from typing import Any, NamedTuple, TypeAlias, final

from flint import fmpq

from exactbeta.arithmetic.asymptotic.numbers import Series
from exactbeta.arithmetic.asymptotic.parameters import AtEnd, OnBlock
from exactbeta.arithmetic.asymptotic.uniform import Bounds, bounds_over
from exactbeta.arithmetic.model import spans
from exactbeta.cover.cells import LEFT, RIGHT, Fact
from exactbeta.kernels.balls import ZERO, Scalar
from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.protocol import Arithmetic


class Side(NamedTuple):
    """Its ends are rational or infinite. Those in `edges` are left out, and the others belong."""

    low: Scalar
    high: Scalar
    edges: frozenset[int] = frozenset()

    def end(self, way: int) -> Scalar:
        return self.high if way == RIGHT else self.low

    @property
    def is_finite(self) -> bool:
        return not (spans.is_infinite(self.low) or spans.is_infinite(self.high))

    def cut(self, place: fmpq) -> tuple["Side", "Side"]:
        assert less(self.low, place) is YES and less(place, self.high) is YES
        return Side(self.low, place, self.edges & {LEFT}), Side(
            place, self.high, self.edges & {RIGHT}
        )


class Approach(NamedTuple):
    """A variable as `way * n` if it has no `end`, and otherwise as `end - way/n`."""

    end: fmpq | None
    way: int

    def place(self, ar: Arithmetic[Any], n: Any, divisor: Any = 1) -> Any:
        """At n/divisor. That is not formed beside an end, where the divisor may come down to 0."""
        if self.end is None:
            return n * self.way / divisor
        return ar.rational(self.end) - divisor * self.way / n

    def n_at(self, x: Scalar) -> Scalar:
        if spans.is_infinite(x) or x == self.end:
            return spans.INFINITY
        return x * self.way if self.end is None else 1 / ((self.end - x) * self.way)

    def over(self, side: Side) -> tuple[fmpq, Scalar]:
        """The least and the greatest n on a side, which must lie where n is positive."""
        least = self.n_at(side.end(-self.way))
        assert type(least) is fmpq and less(0, least) is YES
        return least, self.n_at(side.end(self.way))


def approach_of(side: Side) -> Approach:
    """To the one edge that it has."""
    [way] = side.edges
    end = side.end(way)
    return Approach(end if type(end) is fmpq else None, way)


class Expansion(NamedTuple):
    """The function is one of these series, where the n of one axis is `unit` times its variable.

    The other axis is the parameter. The series holds from its start on, all over `across`.
    """

    axis: int
    approach: Approach
    unit: fmpq
    across: Side
    parameter: OnBlock | AtEnd
    cases: list[Series]

    def bounds(self, along: Side, parameter: OnBlock | AtEnd) -> Bounds:
        least, most = self.approach.over(along)
        return bounds_over(self.cases, (least / self.unit, most / self.unit), parameter)

    def narrowed(self, across: Side, bits: int) -> OnBlock | AtEnd:
        if across is self.across or not isinstance(self.parameter, OnBlock):
            return self.parameter
        return OnBlock((across.low, across.high), bits, self.parameter)


Pair: TypeAlias = tuple[Any, Any]


class Chart(NamedTuple):
    """Coordinates for half of a corner, where both m and n grow. The ratio m/n replaces one.

    If `kept` is 0 they are m and the ratio, and if it is 1 they are the ratio and n.
    """

    parent: "Chart | None"
    approaches: tuple[Approach, Approach]
    kept: int

    def outwards(self, ar: Arithmetic[Any], u: Any, v: Any) -> Pair:
        """The same point in the first coordinates of all."""
        first, second = self.approaches
        if self.kept:
            u, v = first.place(ar, u * v), second.place(ar, v)
        else:
            u, v = first.place(ar, u), second.place(ar, u, v)
        return self.parent.outwards(ar, u, v) if self.parent else (u, v)


@final
class Tile:
    """Only the rules in this folder set what is known."""

    __slots__ = ("chart", "expansion", "fact", "is_on_lines", "parts", "sides")

    def __init__(self, sides: tuple[Side, Side], chart: Chart | None = None) -> None:
        self.sides, self.chart = sides, chart
        self.parts: list[Tile] = []  # that have taken its place
        self.fact: Fact | None = None
        self.expansion: Expansion | None = None  # a series that holds all over it
        self.is_on_lines = False  # whether the plane's lines hold each member of the range in it

    @property
    def is_finite(self) -> bool:
        return all(side.is_finite for side in self.sides)

    def learn(self, fact: Fact) -> None:
        self.fact = fact.together_with(self.fact)

    def cut(self, axis: int, place: fmpq) -> list["Tile"]:
        assert not self.parts, "a tile is cut once"
        for half in self.sides[axis].cut(place):
            part = Tile((self.sides[0], half) if axis else (half, self.sides[1]), self.chart)
            part.fact, part.expansion = self.fact, self.expansion
            self.parts.append(part)
        return self.parts

    def close(self, axis: int) -> None:
        """Take in a finite edge. What is then proven holds without it too."""
        assert not self.parts and self.sides[axis].is_finite
        side = self.sides[axis]._replace(edges=frozenset())
        self.parts = [Tile((self.sides[0], side) if axis else (side, self.sides[1]), self.chart)]

    def blow_up(self) -> list["Tile"]:
        """A corner, m >= M and n >= N, is cut where m/n is M/N. Each half is a rectangle again."""
        assert not self.parts, "a tile is cut once"
        first, second = map(approach_of, self.sides)
        m, n = first.over(self.sides[0])[0], second.over(self.sides[1])[0]

        def beyond(start: fmpq) -> Side:
            return Side(start, spans.INFINITY, frozenset({RIGHT}))

        halves = (beyond(m), Side(ZERO, m / n, frozenset({LEFT}))), (beyond(m / n), beyond(n))
        for kept, sides in enumerate(halves):
            self.parts.append(Tile(sides, Chart(self.chart, (first, second), kept)))
        return self.parts

    def pieces(self) -> list["Tile"]:
        """The tiles that now stand for it."""
        found, waiting = [], [self]
        while waiting:
            tile = waiting.pop()
            waiting += reversed(tile.parts)
            if not tile.parts:
                found.append(tile)
        return found
