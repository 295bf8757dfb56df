"""A range, cut into cells. They are a partition of it at the start, and a cut keeps them one."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, final

from flint import fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Model, Scaled
from exactbeta.arithmetic.model.spans import Span
from exactbeta.kernels.balls import HALF, Scalar
from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import Unresolved

from .curve import Curve

if TYPE_CHECKING:
    from exactbeta.arithmetic.asymptotic.tail import Tail

LEFT, RIGHT = -1, 1


class Range(NamedTuple):
    """An end is a rational, a ball or infinite. Those of whole numbers are whole, or infinite."""

    first: Scalar
    last: Scalar
    is_whole: bool = False
    has_first: bool = True
    has_last: bool = True


class Fact(NamedTuple):
    """The function has a value at each member of a cell, and this is known of those values."""

    rule: str  # that proved it, for the account of a proof
    span: Span  # holds them all; its ends are exact
    side: int = 0  # if it is not 0, they all have this sign
    value: Enclosure | Infinity | None = None  # they are all this
    is_finite: bool = True  # none of them is infinite
    limit: Scalar | None = None  # they come as near to this as you like
    approach: int = 0  # if it is not 0, they all lie on this side of the limit
    model: Model | Scaled | None = None

    def together_with(self, old: "Fact | None") -> "Fact":
        """Two facts on one cell are both true."""
        fact, (low, high) = self, spans.exact(self.span)
        side = fact.side or spans.side((low, high))
        if old is not None:
            low = old.span[0] if less(low, old.span[0]) is YES else low
            high = old.span[1] if less(old.span[1], high) is YES else high
            side = side or old.side
            if fact.value is None and old.value is not None:
                fact = old
            if fact.limit is None:
                fact = fact._replace(limit=old.limit, approach=old.approach)
        return fact._replace(span=(low, high), side=side)


@final
class Cell:
    """The members of the range strictly between `low` and `high`, or the one `point`.

    Between whole numbers, the ends lie halfway. Only the rules in this folder set what is known.
    """

    __slots__ = (
        "beside",
        "exceeds",
        "fact",
        "high",
        "is_whole",
        "low",
        "parts",
        "point",
        "source",
        "tail",
        "total",
        "trend",
    )

    def __init__(self, low: Scalar, high: Scalar, is_whole: bool) -> None:
        self.low, self.high, self.is_whole = low, high, is_whole
        self.point = low if low is high else None
        if is_whole and type(low) is fmpq and high == low + 1:
            self.point = low + HALF
        self.beside: dict[int, Cell] = {}  # its neighbours, to the LEFT and RIGHT
        self.parts: list[Cell] = []  # that have taken its place
        self.fact: Fact | None = None
        # For a side, the sign of all its values less that at the nearest member on that side.
        self.exceeds: dict[int, int] = {}
        self.trend = 0  # the sign of its slope, if it has one there and at both ends
        self.total: Scalar | Infinity | None = None  # the sum of its values, or their integral
        self.source: tuple[Model | Scaled, Scalar, Scalar] | None = (
            None  # a wider model, and its ends
        )
        self.tail: Tail | None = None  # a series that holds at all its members

    def end(self, way: int) -> Scalar:
        return self.high if way == RIGHT else self.low

    @property
    def is_finite(self) -> bool:
        return not (spans.is_infinite(self.low) or spans.is_infinite(self.high))

    @property
    def is_constant(self) -> bool:
        return self.fact is not None and self.fact.value is not None

    @property
    def is_at_end(self) -> bool:
        """Whether it runs right up to the end at which its series was taken."""
        if self.tail is None:
            return False
        end = self.end(self.tail.way)
        return end is self.tail.end or (spans.is_infinite(end) and spans.is_infinite(self.tail.end))

    @property
    def span(self) -> Span:
        """The first and last of its whole numbers; or else its ends."""
        return (self.low + HALF, self.high - HALF) if self.is_whole else (self.low, self.high)

    @property
    def anchors(self) -> Span:
        """Where the nearest members on each side are, if the range has any."""
        return (self.low - HALF, self.high + HALF) if self.is_whole else (self.low, self.high)

    @property
    def counts(self) -> tuple[int, int]:
        """The same as ints, for a finite cell of whole numbers."""
        assert self.is_whole and type(self.low) is fmpq and type(self.high) is fmpq
        return int(self.low.ceil()), int(self.high.floor())

    def learn(self, fact: Fact) -> None:
        self.fact = fact.together_with(self.fact)

    def cut(self, place: fmpq) -> list["Cell"]:
        """Into what lies before a place, the place itself if it is a member, and what lies after.

        What is known of all the members is known of those of each part.
        """
        assert not self.parts, "a cell is cut once"
        if self.is_whole and place.q != 1:
            before = after = place.floor() + HALF
        else:
            before, after = (place - HALF, place + HALF) if self.is_whole else (place, place)
        if not (less(self.low, place) is YES and less(place, self.high) is YES):
            raise Unresolved("a place cannot be told from an end of the range")
        pairs = [(self.low, before), (before, after), (after, self.high)]
        if self.is_whole:
            pairs = [(low, high) for low, high in pairs if low != high]
        self.parts = [Cell(low, high, self.is_whole) for low, high in pairs]
        _join([self.beside.get(LEFT), *self.parts, self.beside.get(RIGHT)])
        fact, source = self.fact, self.source
        if fact is not None and fact.model is not None:
            source = fact.model, self.low, self.high
        for part in self.parts:
            part.fact = fact and Fact(fact.rule, fact.span, fact.side, fact.value, fact.is_finite)
            part.source, part.tail = source, self.tail
        self.fact = self.source = None
        return self.parts

    def pieces(self) -> list["Cell"]:
        """The cells that now stand for it, in order."""
        found, waiting = [], [self]
        while waiting:
            cell = waiting.pop()
            waiting += reversed(cell.parts)
            if not cell.parts:
                found.append(cell)
        return found


def _join(cells: list[Cell | None]) -> None:
    for left, right in pairwise(cells):
        if left is not None and right is not None:
            left.beside[RIGHT], right.beside[LEFT] = right, left


class Cover:
    """A function, and the cells of a range that is not empty."""

    def __init__(self, curve: Curve, over: Range) -> None:
        first, last = over.first, over.last
        self.curve, self.range = curve, over
        if over.is_whole:
            self._roots = [Cell(first - HALF, last + HALF, True)]
        elif first is last:
            self._roots = [Cell(first, first, False)]
        else:
            self._roots = [Cell(first, last, False)]
            if over.has_first and not spans.is_infinite(first):
                self._roots.insert(0, Cell(first, first, False))
            if over.has_last and not spans.is_infinite(last):
                self._roots.append(Cell(last, last, False))
        _join([*self._roots])

    def __iter__(self) -> Iterator[Cell]:
        """From left to right."""
        for root in self._roots:
            yield from root.pieces()
