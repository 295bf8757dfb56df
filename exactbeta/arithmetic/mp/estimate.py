"""An mpmath number with a running estimate of its error. An estimate, not a bound."""

from typing import TYPE_CHECKING, TypeAlias, final

import mpmath
from flint import fmpq

from exactbeta.support.errors import Unresolved

if TYPE_CHECKING:
    Mpf: TypeAlias = mpmath.mpf
else:
    Mpf = object  # a private context has a class of its own
MP = mpmath.mp.clone()  # private, so that the caller's settings stay as they were


def to_mpf(x: "Value | int") -> Mpf:
    """An int, a rational or an Estimate at the precision of `MP`."""
    if isinstance(x, Estimate):
        return x.value
    x = fmpq(x)
    return MP.make_mpf(mpmath.libmp.from_rational(int(x.p), int(x.q), MP.prec, "n"))


@final
class Estimate:
    """`gap`, if given, is 1 - value with all its digits."""

    __slots__ = ("error", "gap", "value")

    def __init__(self, value: Mpf, error: Mpf | int = 0, gap: "Estimate | None" = None) -> None:
        self.value, self.gap = value, gap
        self.error = error + MP.ldexp(abs(value), 2 - MP.prec)

    def __str__(self) -> str:
        return f"about {MP.nstr(self.value, 12)}"

    def sign(self) -> int:
        if self.error and abs(self.value) <= 4 * self.error:
            raise Unresolved("a sign or a comparison inside it stays undecided")
        return int(MP.sign(self.value))

    def __neg__(self) -> "Estimate":
        return Estimate(-self.value, self.error)

    def __add__(self, other: "Value | int") -> "Estimate":
        if not isinstance(other, Estimate | fmpq | int):
            return NotImplemented
        other = estimate(other)
        return Estimate(self.value + other.value, self.error + other.error)

    def __sub__(self, other: "Value | int") -> "Estimate":
        return self + -other

    def __rsub__(self, other: "Value | int") -> "Estimate":
        return self.gap if self.gap is not None and other == 1 else -self + other

    def __mul__(self, other: "Value | int") -> "Estimate":
        if not isinstance(other, Estimate | fmpq | int):
            return NotImplemented
        other = estimate(other)
        error = self.error * (abs(other.value) + other.error) + abs(self.value) * other.error
        return Estimate(self.value * other.value, error)

    def __truediv__(self, other: "Value | int") -> "Value":
        if not isinstance(other, Estimate | fmpq | int):
            return NotImplemented
        return self * (1 / estimate(other))

    def __rtruediv__(self, other: "Value | int") -> "Estimate":
        if not self.sign():
            raise Unresolved("a divisor was lost to rounding")
        return Estimate(1 / self.value, 2 * self.error / self.value**2) * other

    __radd__ = __add__
    __rmul__ = __mul__


# The numbers of the mpmath arithmetic. `Infinity` passes among them, as among any arithmetic's.
Value: TypeAlias = fmpq | Estimate


def estimate(x: Value | int) -> Estimate:
    return x if isinstance(x, Estimate) else Estimate(to_mpf(x))
