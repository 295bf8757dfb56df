"""The kinds of range that a bound variable runs over."""

from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from exactbeta.kernels.balls import Scalar
from exactbeta.primitives.elementary import floor
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity, T, sign

if TYPE_CHECKING:
    from exactbeta.cover.cells import Range


def whole(x: Enclosure) -> int:
    return int(floor(x).p)


class End(Enum):
    CLOSED = "closed"
    OPEN = "open"
    ENDLESS = "endless"


class Shape(NamedTuple):
    """All that is said of a range, but for where its ends are."""

    is_whole: bool
    first: End = End.CLOSED
    last: End = End.CLOSED

    @property
    def is_closed(self) -> bool:
        return self.first is self.last is End.CLOSED

    def length_sign(self, first: T, last: T) -> int:
        """-1 if the range is empty, 0 if it is one point, and otherwise 1."""
        if isinstance(first, Infinity) or isinstance(last, Infinity):
            ends = (first, -1), (last, 1)
            return -1 if any(type(x) is Infinity and sign(x) != way for x, way in ends) else 1
        return sign(last - first) or (0 if self.is_closed else -1)

    def finite(self, ar: Arithmetic[T], first: T, last: T) -> tuple["Shape", T, T]:
        """A primitive takes finite arguments only, so 0 stands in for an infinite end."""
        shape = self
        if isinstance(first, Infinity):
            shape, first = shape._replace(first=End.ENDLESS), ar.integer(0)
        if isinstance(last, Infinity):
            shape, last = shape._replace(last=End.ENDLESS), ar.integer(0)
        return shape, first, last

    def between(self, first: Enclosure, last: Enclosure) -> "Range":
        from exactbeta.arithmetic.model.spans import INFINITY
        from exactbeta.cover.cells import Range

        def place(end: End, x: Enclosure, way: int) -> Scalar:
            if end is End.ENDLESS:
                return INFINITY * way
            return floor(x) if self.is_whole else collapsed(x)

        return Range(
            place(self.first, first, -1),
            place(self.last, last, 1),
            self.is_whole,
            self.first is End.CLOSED,
            self.last is End.CLOSED,
        )
