"""A rational plus a ball far smaller than it.

A ball cannot tell 1 - 10^-(10^18) from 1 at any feasible precision. Kept as 1 and a remainder, the
value is known to lie below 1, and its logarithm and its complement keep all their digits.
"""

from typing import TypeAlias, final

from flint import arb, fmpq

from exactbeta.kernels.balls import Scalar
from exactbeta.support.errors import Unresolved


@final
class Offset:
    __slots__ = ("anchor", "rest")

    def __init__(self, anchor: fmpq, rest: arb) -> None:
        self.anchor, self.rest = anchor, rest

    def ball(self) -> arb:
        return self.rest + self.anchor

    def sign(self) -> int:
        if (ball := self.ball()).contains(0) and not ball.is_zero():
            raise Unresolved("a sign or a comparison inside it stays undecided")
        return int(ball > 0) - int(ball < 0)

    def __neg__(self) -> "Offset":
        return Offset(-self.anchor, -self.rest)

    def __add__(self, other: "Enclosure | int") -> "Offset | arb":
        if isinstance(other, Offset):
            return offset(self.anchor + other.anchor, self.rest + other.rest)
        if isinstance(other, arb):
            return offset(self.anchor, self.rest + other)
        if isinstance(other, int | fmpq):
            return offset(self.anchor + other, self.rest)
        return NotImplemented

    def __sub__(self, other: "Enclosure | int") -> "Offset | arb":
        return self + -other

    def __rsub__(self, other: "Enclosure | int") -> "Offset | arb":
        return -self + other

    def __mul__(self, other: "Enclosure | int") -> "Offset | arb":
        if isinstance(other, int | fmpq):
            return offset(self.anchor * other, self.rest * other)
        return self.ball() * collapsed(other) if isinstance(other, Enclosure) else NotImplemented

    def __truediv__(self, other: "Enclosure | int") -> "Offset | arb":
        if isinstance(other, int | fmpq):
            return self * (1 / fmpq(other))
        return self.ball() / collapsed(other) if isinstance(other, Enclosure) else NotImplemented

    def __rtruediv__(self, other: "Enclosure | int") -> "Offset | arb":
        return Offset(1 / self.anchor, -self.rest / (self.ball() * self.anchor)) * other

    __radd__ = __add__
    __rmul__ = __mul__


# The numbers of the ball arithmetic. `Infinity` passes among them, as among any arithmetic's.
Enclosure: TypeAlias = fmpq | arb | Offset


def offset(anchor: fmpq, rest: arb) -> Offset | arb:
    """anchor + rest, kept apart if the sum would round away much of `rest`."""
    if anchor and abs(rest) * 65536 < abs(anchor):
        return Offset(anchor, rest)
    return rest + anchor


def collapsed(x: Enclosure) -> Scalar:
    """x as a rational or a ball."""
    return x.ball() if type(x) is Offset else x
