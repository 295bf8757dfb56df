"""Correct rounding of an enclosure, in base 10 or 2.

Rounding is monotonic, so an enclosure decides a value when both of its ends round alike. The ends
are taken as whole numbers times a power of the base; a ball is never turned into a rational,
whose size its exponent could make unbounded.
"""

from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq, fmpz

from . import limits
from .arithmetic.offset import Offset
from .arithmetic.protocol import Infinity, sign
from .choices import MODES
from .errors import Refused, choose

# (negative, m, e) stands for m * base^e. Infinity has no m.
Rounded: TypeAlias = tuple[bool, int | None, int]


class Lattice(NamedTuple):
    """The numbers m * base^e that a value may round to."""

    base: int
    digits: int | None  # the most digits in m
    least: int | None = None  # the smallest e
    greatest: int | None = None  # the largest e; past it lies infinity
    mode: str = "nearest"

    def bits(self) -> int:
        """Bits of accuracy that a value of ordinary size needs."""
        count = self.digits or -(self.least or 0)
        return count if self.base == 2 else count * 3322 // 1000 + 1

    def towards(self, mode: str) -> "Lattice":
        return self._replace(mode=choose("the rounding mode", mode, MODES))

    def _length(self, n: int) -> int:
        if self.base == 2:
            return n.bit_length()
        length = n.bit_length() * 30102999567 // 10**11
        return length + (n >= _power(10, length))

    def _nearby(self, n: int, exponent: int) -> Rounded:
        """n * base^exponent, rounded."""
        base, digits, least, greatest, mode = self
        if not n:
            return False, 0, 0
        negative, n = n < 0, abs(n)
        length = self._length(n)
        if digits is None:
            assert least is not None
            place = least
            if exponent + length - place > limits.DIGITS + 1:
                raise Refused(f"it would print more than the limit of {limits.DIGITS} digits")
        else:
            place = exponent + length - digits
            if least is not None and place < least:
                place = least
        outward = mode == "away" or mode == ("down" if negative else "up")
        if place <= exponent:
            m = n * _power(base, exponent - place)
        else:
            unit = _power(base, min(place - exponent, length + 1))
            m, rest = divmod(n, unit)
            if mode == "nearest":
                m += 2 * rest + (m & 1) > unit
            elif rest and outward:
                m += 1
        if digits is not None and m == _power(base, digits):
            m, place = m // base, place + 1
        if greatest is not None and digits is not None and place > greatest:
            if outward or mode == "nearest":
                return negative, None, 0
            return negative, _power(base, digits) - 1, greatest
        if not m:
            return negative and base == 2, 0, 0  # only floats have a signed zero
        return negative, m, place

    def _rational(self, x: fmpq, nudge: int = 0) -> Rounded:
        """x, or a number infinitely close to it on the side of `nudge`, rounded."""
        numerator, denominator = x.p, x.q
        if self.digits is None:
            shift = 2 - (self.least or 0)
        else:
            lacking = denominator.bit_length() - numerator.bit_length() + 1
            shift = self.digits + 2 + (lacking if self.base == 2 else -(-lacking * 30103 // 10**5))
        scale = fmpz(self.base) ** abs(shift)
        if shift >= 0:
            whole, rest = divmod(numerator * scale, denominator)
        else:
            whole, rest = divmod(numerator, denominator * scale)
        # `whole` has more digits than are kept, so one more can stand for any remainder.
        return self._nearby(int(whole) * self.base + (1 if rest else nudge), -shift - 1)

    def _ends(self, ball: arb) -> tuple[int, int, int]:
        """low, high and e with the ball inside [low, high] * base^e."""
        if self.base == 10:
            accuracy = min(max(ball.rel_accuracy_bits(), 0), ball.bits() + self.bits() + 40)
            middle, radius, exponent = ball.mid_rad_10exp(accuracy * 3 // 10 + 4)
            return int(middle - radius), int(middle + radius), int(exponent)
        m, e = map(int, ball.mid().man_exp())
        r, f = map(int, ball.rad().man_exp())
        if not r:
            return m, m, e
        if not m or f > e + m.bit_length():  # the radius dwarfs the midpoint
            return -r - (m != 0), r + (m != 0), f
        finest = e - self.bits() - 64
        if f + r.bit_length() < finest:
            r, f = 1, finest
        unit = min(e, f)
        m, r = m << (e - unit), r << (f - unit)
        return m - r, m + r, unit

    def round(self, value: Any) -> Rounded | None:
        """What every number in an enclosure rounds to, or None if they differ."""
        kind = type(value)
        if kind is fmpq:
            return self._rational(value)
        if kind is Infinity:
            return value.direction < 0, None, 0
        ball = value.ball() if kind is Offset else value
        if not ball.is_finite():
            return None
        low, high, exponent = self._ends(ball)
        if self.digits is None and low <= 0 <= high and exponent > 0:
            return None
        lower, upper = self._nearby(low, exponent), self._nearby(high, exponent)
        if kind is Offset and lower != upper and not value.rest.contains(0):
            # The value is strictly to one side of its anchor, which the ball may not show.
            if sign(value.rest) > 0:
                lower = self._rational(value.anchor, 1)
            else:
                upper = self._rational(value.anchor, -1)
        return lower if lower == upper else None

    def value(self, rounded: Rounded) -> fmpq | Infinity:
        """A rounded number as a rational."""
        negative, m, exponent = rounded
        if m is None:
            return Infinity(-1 if negative else 1)
        if abs(exponent) > 8 * limits.RATIONAL_BITS:
            raise Refused("its exponent is too large for it to be written as a fraction")
        return (-m if negative else m) * fmpq(self.base) ** exponent


_POWERS_OF_TEN = [10**k for k in range(128)]


def _power(base: int, exponent: int) -> int:
    if base == 2:
        return 1 << exponent
    return _POWERS_OF_TEN[exponent] if exponent < 128 else int(fmpz(10) ** exponent)
