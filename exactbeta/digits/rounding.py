"""Correct rounding of an enclosure, in base 10 or 2.

An enclosure decides a value when no rounding boundary lies in it. Its midpoint and radius are taken
as whole numbers times a power of the base; a ball is never turned into a rational, whose size its
exponent could make unbounded.
"""

from collections.abc import Iterable
from math import floor, log10
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq, fmpz

from exactbeta.primitives.offset import Enclosure, Offset
from exactbeta.primitives.protocol import Infinity, sign
from exactbeta.support import limits
from exactbeta.support.errors import Refused, choose
from exactbeta.support.option_values import MODES

# (negative, m, e) stands for m * base^e. Infinity has no m.
Rounded: TypeAlias = tuple[bool, int | None, int]
_ZERO: Rounded = (False, 0, 0)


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

    def _nearby(self, n: int, exponent: int, radius: int = 0) -> Rounded | None:
        """What all of (n +- radius) * base^exponent rounds to, if that is plainly one number."""
        base, digits, least, greatest, mode = self
        negative, n = n < 0, abs(n)
        if n <= radius:
            if not radius:
                return _ZERO
            if digits is not None or mode not in ("nearest", "zero"):  # the sign matters
                return None
            return None if self._nearby(n + radius, min(exponent, 1)) != _ZERO else _ZERO
        length = n.bit_length()
        if base == 10:
            length = length * 30102999567 // 100000000000
            length += n >= _power(10, length)
        if digits is None:
            place = least or 0
            if exponent + length - place > limits.DIGITS + 2:
                raise Refused(f"it would print more than the limit of {limits.DIGITS} digits")
        else:
            place = exponent + length - digits
            if least is not None and place < least:
                place = least
        outward = mode == "away" or mode == ("down" if negative else "up")
        if greatest is not None and place > greatest + 1 and base * radius < n:
            radius = 0  # all of the ball overflows, whatever boundaries it holds
        if place <= exponent:
            if radius:
                return None
            m = n * _power(base, exponent - place)
        else:
            unit = _power(base, min(place - exponent, length + 4))
            m, rest = divmod(n, unit)
            if mode == "nearest":
                # Just below a power of the base the lattice is finer, hence the second test.
                if radius and (abs(2 * rest - unit) <= 2 * radius or 2 * base * radius >= unit):
                    return None
                m += 2 * rest + (m & 1) > unit
            elif radius and not radius < rest < unit - radius:
                return None
            elif rest and outward:
                m += 1
        if digits is not None:
            if m == _power(base, digits):
                m, place = m // base, place + 1
            if greatest is not None and place > greatest:
                if outward or mode == "nearest":
                    return negative, None, 0
                return negative, _power(base, digits) - 1, greatest
        if not m:
            return negative and base == 2, 0, 0  # only floats have a signed zero
        return negative, m, place

    def _rational(self, x: fmpq, nudge: int = 0) -> Rounded | None:
        """x, or a number infinitely close to it on the side of `nudge`, rounded."""
        numerator, denominator = x.p, x.q
        if self.base == 2 and not nudge and (power := int(denominator)).bit_count() == 1:
            return self._nearby(int(numerator), 1 - power.bit_length())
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

    def _integers(self, ball: arb) -> tuple[int, int, int]:
        """n, e and r with the ball inside (n +- r) * base^e."""
        if self.base == 10:
            accuracy = ball.rel_accuracy_bits()
            if not 0 < accuracy < limits.PRECISION:  # an exact ball's is unbounded
                accuracy = 0 if accuracy <= 0 else ball.bits() + self.bits() + 40
            middle, radius, exponent = ball.mid_rad_10exp(accuracy * 30103 // 10**5 + 4)
            return int(middle), int(exponent), int(radius)
        m, e = map(int, ball.mid().man_exp())
        r, f = map(int, ball.rad().man_exp())
        if not r:
            return m, e, 0
        if not m or f > e + m.bit_length():  # the radius dwarfs the midpoint
            return 0, f, r + 1
        finest = e - self.bits() - 64
        if f + r.bit_length() < finest:
            r, f = 1, finest
        unit = min(e, f)
        return m << (e - unit), unit, r << (f - unit)

    @property
    def is_common(self) -> bool:
        return self.base == 10 and self.mode == "nearest" and 0 < (self.digits or 0) < 200

    def round_common(self, values: Iterable[object]) -> list[Rounded | None]:
        """On a common lattice, values of ordinary size in a few calls each; None for the rest."""
        top = (self.digits or 0) - 1
        least, most = _POWERS_OF_TEN[top : top + 2]
        results: list[Rounded | None] = []
        for value in values:
            rounded, ball = None, arb(value) if type(value) is fmpq else value
            if type(ball) is arb and 1e-99 < (size := abs(float(ball))) < 1e99:
                shift = top - floor(log10(size))  # a guess, which the length of m checks
                scaled = ball * _TENS[shift] if shift >= 0 else ball / _TENS[-shift]
                if (nearest := (scaled + _OPEN_HALF).floor().unique_fmpz()) is not None:
                    if least < (m := int(nearest)) < most:
                        rounded = False, m, -shift
                    elif least < -m < most:
                        rounded = True, -m, -shift
            results.append(rounded)
        return results

    def round(self, value: Enclosure | Infinity) -> Rounded | None:
        """What every number in an enclosure rounds to, or None if that is not yet plain."""
        if self.is_common and (rounded := self.round_common([value])[0]):
            return rounded
        if type(value) is fmpq:
            return self._rational(value)
        if type(value) is Infinity:
            return value.direction < 0, None, 0
        ball = value.ball() if type(value) is Offset else value
        if not ball.is_finite():
            return None
        n, exponent, radius = self._integers(ball)
        rounded = self._nearby(n, exponent, radius)
        if rounded is None and type(value) is Offset and not value.rest.contains(0):
            # The value is strictly to one side of its anchor, which the ball may not show.
            # Rounding is monotonic, so it is enough that the two ends round alike.
            side = sign(value.rest)
            near = self._rational(value.anchor, side)
            return near if near == self._nearby(n + side * radius, exponent) else None
        return rounded

    def round_exact(self, value: fmpq | Infinity) -> Rounded:
        """An exact number, rounded. Unlike a ball, it always decides."""
        rounded = self.round(value)
        assert rounded is not None
        return rounded

    def holds(self, x: fmpq) -> bool:
        """A quick test that x is a float of ordinary size. False proves nothing."""
        size = x.height_bits()
        return (
            size < min(self.greatest or 0, 900)
            and x.p.bit_length() <= (self.digits or 0)
            and int(x.q).bit_count() == 1
        )

    def value(self, rounded: Rounded) -> fmpq | Infinity:
        """A rounded number as a rational."""
        negative, m, exponent = rounded
        if m is None:
            return Infinity(-1 if negative else 1)
        if abs(exponent) > 8 * limits.RATIONAL_BITS:
            raise Refused("its exponent is too large for it to be written as a fraction")
        m = -m if negative else m
        if exponent < 0:
            return fmpq(m, _power(self.base, -exponent))
        return fmpq(m * _power(self.base, exponent))


_POWERS_OF_TEN = [10**k for k in range(300)]
_TENS = [*map(arb, _POWERS_OF_TEN)]  # exact
_OPEN_HALF = arb(0.5, 2**-60)  # its radius keeps a tie from having one floor


def _power(base: int, exponent: int) -> int:
    if base == 2:
        return 1 << exponent
    return _POWERS_OF_TEN[exponent] if exponent < 300 else int(fmpz(10) ** exponent)
