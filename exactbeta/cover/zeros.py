"""What the signs on all the cells prove together: where a function is 0, or a condition holds."""

from collections.abc import Iterator
from enum import Enum
from itertools import groupby, pairwise
from typing import NamedTuple

from flint import arb

from exactbeta.arithmetic.model import spans
from exactbeta.kernels.balls import Scalar
from exactbeta.kernels.truth import YES, at_most, less

from .cells import LEFT, RIGHT, Cell, Cover
from .curve import Curve
from .rules import scalar


def side(cell: Cell | None) -> int:
    """The sign of all its values, or 0 if none is known."""
    if cell is None or cell.fact is None:
        return 0
    for way, excess in cell.exceeds.items():
        if (other := cell.beside[way].fact) is not None:
            least, most = other.span
            if (at_most(0, least) if excess == 1 else at_most(most, 0)) is YES:
                return excess
    return cell.fact.side


def is_zero(cell: Cell) -> bool:
    return cell.fact is not None and all(map(spans.is_zero, cell.fact.span))


class Stretch(NamedTuple):
    """Neighbouring cells that have one sign, or of which none has a known sign."""

    side: int
    cells: list[Cell]

    @property
    def ends(self) -> spans.Span:
        return self.cells[0].span[0], self.cells[-1].span[1]


def stretches(cells: Iterator[Cell]) -> list[Stretch]:
    return [Stretch(way, [*group]) for way, group in groupby(cells, side)]


class Zeros(Enum):
    NONE = "none"
    AT_POINT = "one, at a point"
    CROSSING = "one, inside"
    MANY = "a whole block"
    UNKNOWN = "unknown"


def zeros_in(stretch: Stretch) -> Zeros:
    """A function that is continuous and strictly monotonic has one if it changes sign."""
    cells = stretch.cells
    if stretch.side:
        return Zeros.NONE
    if any(is_zero(cell) and cell.point is None for cell in cells):
        return Zeros.MANY
    if len(cells) == 1 and is_zero(cells[0]):
        return Zeros.AT_POINT
    trends = {cell.trend for cell in cells if cell.point is None}
    before, after = side(cells[0].beside.get(LEFT)), side(cells[-1].beside.get(RIGHT))
    is_joined = cells[0].point is None and cells[-1].point is None
    if is_joined and trends == {after} and before == -after != 0:
        return Zeros.CROSSING
    return Zeros.UNKNOWN


def jumps(cover: Cover) -> Iterator[Scalar]:
    """The places at which it passes from one sign to the other, with no zero between."""
    for left, right in pairwise(cover):
        if side(left) * side(right) == -1:
            yield left.high


class Bracket:
    """Two places with the only zero of a function between them, where it changes sign."""

    def __init__(self, curve: Curve, ends: spans.Span, trend: int) -> None:
        self.curve, (self.low, self.high), self.trend = curve, ends, trend

    def holds(self, x: Scalar) -> bool:
        return less(self.low, x) is YES and less(x, self.high) is YES

    def probe(self, x: Scalar) -> Scalar:
        """The value at a place inside. If it has a sign, that place becomes an end."""
        assert self.holds(x)
        value = scalar(self.curve.at(x))
        if spans.is_zero(value):
            self.low = self.high = x
        elif (way := spans.side((value, value))) == self.trend:
            self.high = x
        elif way:
            self.low = x
        return value

    def enclosure(self) -> Scalar:
        return self.low if self.low is self.high else arb(self.low).union(self.high)
