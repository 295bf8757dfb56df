"""The numbers of the asymptotic arithmetic, and their sums and products. See docs/proofs.md."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from typing import Any, TypeAlias, final

from flint import arb
from gmpy2 import mpq, mpz

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.exact.forms import (
    ONE,
    ZERO,
    Form,
    Value,
    evaluate_form,
    settle,
    to_flint,
    total,
)
from exactbeta.arithmetic.exact.fractions import Fraction, has_sum_inside
from exactbeta.arithmetic.exact.text import opaque_atoms
from exactbeta.arithmetic.model import spans
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, sign
from exactbeta.support.errors import NoExpansion, Refused, Unresolved
from exactbeta.support.work import spend

from .powers import FLAT, LINEAR, LOGARITHM, Power, form_of, plus, power_at
from .swings import leader, range_of, swings_in

Terms: TypeAlias = Mapping[Power, Value]
Rest: TypeAlias = tuple[Power, arb]  # something that is at most a constant times a power
_MOST_PIECES = 8  # exponential factors that are kept apart; a product multiplies their number
_NARROW_BITS = 80  # of a coefficient's ball, so that it is good for sizes and for signs
LEAST_START = 3  # from which ln n is above 1, as the bounds on powers of it need
NOTHING = arb(0)
_CONSTANTS = Form, mpq, mpz, int


class Deeper(Exception):
    """The terms have cancelled, and only the remainder is left. More terms may help."""


class Early(Exception):
    """A bound does not hold from the first n on. It may from a later one."""


def is_zero(c: Value) -> bool:
    """False does not prove that it is not: `direction` does."""
    if not isinstance(c, Form):
        return not c
    if not (has_sum_inside(c) or any(opaque_atoms(c))):
        return False
    with suppress(Refused):  # most often a ball settles it at once
        return not sign(evaluate_form(c, BALL))
    return Fraction(c).above.is_zero()


def _narrow(x: Enclosure) -> arb:
    if not (ball := arb(collapsed(x))).rel_accuracy_bits() > _NARROW_BITS:
        raise Unresolved("a coefficient cannot be told from 0")
    return ball


class Frame:
    """What the series of one evaluation share.

    Each function keeps its terms down to n^-depth of its first. With a `start`, every remainder
    has an explicit bound for all n >= start >= 3; without one, only its order is known.
    """

    def __init__(self, depth: int, start: int | None) -> None:
        self.depth, self.start = depth, start
        self._tops: dict[Power, arb] = {}
        self._balls: dict[Value, arb] = {}
        self._sizes: dict[Value, arb] = {}

    def ball(self, c: Value) -> arb:
        if not isinstance(c, Form):
            return arb(to_flint(c))
        if c not in self._balls:
            if swings_in(c):
                self._balls[c] = spans.hull(range_of(c))
            else:
                self._balls[c] = NOTHING if is_zero(c) else settle(c, _narrow)
        return self._balls[c]

    def ends(self, c: Value) -> tuple[arb, arb]:
        """Balls that hold the least and the greatest value of a coefficient."""
        if (ball := self.ball(c)).rel_accuracy_bits() > _NARROW_BITS or not swings_in(c):
            return ball, ball
        low, high = range_of(c)
        return arb(low), arb(high)

    def size(self, c: Value) -> arb:
        """With a parameter at an end it is a `Size`, which adds and multiplies as a ball does."""
        if not self.start:
            return NOTHING
        if not isinstance(c, Form):
            return self.ball(c).abs_upper()
        if c not in self._sizes:
            self._sizes[c] = leader(c).size_of(c) if swings_in(c) else self.ball(c).abs_upper()
        return self._sizes[c]

    def top(self, power: Power) -> arb:
        """The most that a power which does not grow can be, from the start on."""
        if power not in self._tops:
            rate, logs = (self.ball(form_of(x)) for x in power)
            peak = arb(self.start or 3).log()  # the ln n at which it is largest
            peak = peak.max(-logs / rate) if power[0] else peak
            self._tops[power] = (rate * peak + logs * peak.log()).exp()
        return self._tops[power]

    def lifted(self, x: "Series | Value | int") -> "Series":
        if type(x) is Series:
            return x
        return Series(self, {FLAT: x if isinstance(x, Form) else mpq(x)})

    def sum(self, parts: Iterable["Series"], rests: Iterable[Rest] = ()) -> "Series":
        """Of series with the same exponential factor."""
        sums: dict[Power, list[Value]] = defaultdict(list)
        scale, rests = {}, [*rests]
        for part in parts:
            scale, rests = dict(part.scale), rests + part.rests
            for power, c in part.terms.items():
                sums[power].append(c)
        return Series(self, _added(sums), rests, scale)


def _added(sums: Mapping[Power, list[Value]]) -> Terms:
    return {
        power: total(row) if Form in map(type, row) else sum(row, ZERO)
        for power, row in sums.items()
    }


@final
class Series:
    """e^scale (terms + r), where |r| is at most `bound` times the power `rest`.

    The terms are in falling order, and all above the rest. Those of `scale` all grow.
    If it is a sum of series with different exponential factors, `pieces` has them.
    """

    __slots__ = ("bound", "frame", "pieces", "rest", "scale", "terms")

    def __init__(
        self, frame: Frame, terms: Terms, rests: Iterable[Rest] = (), scale: Terms | None = None
    ) -> None:
        rests, self.frame, self.bound = [*rests], frame, NOTHING
        self.pieces: list[Series] = []
        self.rest = rest = max((power for power, _ in rests), default=None)
        kept = (power for power in terms if terms[power] and (rest is None or power > rest))
        self.terms = {power: terms[power] for power in sorted(kept, reverse=True)}
        self.scale: Terms = scale or {} if self.terms or rest else {}
        if rest and frame.start:
            rests += [(power, frame.size(c)) for power, c in terms.items() if power <= rest]
            self.bound = sum((size * frame.top(plus(x, rest, -1)) for x, size in rests), NOTHING)
            if not self.bound.is_finite():
                raise Early
        spend(10 + 2 * len(terms))

    def __str__(self) -> str:
        return "a function of n"

    @property
    def rests(self) -> list[Rest]:
        return [(self.rest, self.bound)] if self.rest else []

    def parts(self) -> list[Rest]:
        """The sizes of the terms and the rest."""
        return [(power, self.frame.size(c)) for power, c in self.terms.items()] + self.rests

    def top(self) -> Power | None:
        """The power of the first term, or else of the rest. None if the series is 0."""
        while self.terms and is_zero(self.terms[power := next(iter(self.terms))]):
            del self.terms[power]
        return next(iter(self.terms), self.rest)

    def lead(self) -> tuple[Power, Value]:
        power = self.top()
        if power not in self.terms:
            raise Deeper
        return power, self.terms[power]

    def settled(self) -> "Series | Value":
        """The constant that it is, if it is one."""
        if self.rest or (self.top() and (self.scale or self.terms.keys() != {FLAT})):
            return self
        return self.terms.get(FLAT, ZERO)

    def shifted(self, by: Power, scale: Terms | None = None) -> "Series":
        """Times a power, and with another exponential factor."""
        terms = {plus(power, by): c for power, c in self.terms.items()}
        return Series(self.frame, terms, [(plus(x, by), size) for x, size in self.rests], scale)

    def scaled(self, by: Power, scale: Terms) -> "Series":
        """Times a power and an exponential factor."""
        if self.scale or self.pieces:
            return self * Series(self.frame, {by: ONE}, [], scale)
        return self.shifted(by, scale)

    def bracket(self) -> "Series":
        """Without its exponential factor and its first power."""
        return self.shifted(plus(FLAT, self.top() or FLAT, -1))

    def grows(self) -> bool:
        """Whether its first power, with its exponential factor, tends to infinity."""
        if self.scale:
            exponent = self.exponent()
            is_steep = exponent.lead()[0] > LOGARITHM
            return exponent.direction() > 0 and (is_steep or self.lead()[0] >= FLAT)
        return (self.top() or FLAT) > FLAT and bool(self.lead())

    def height(self) -> Rest:
        """A bound on the terms and the rest together."""
        top = self.top() or FLAT
        sizes = (size * self.frame.top(plus(power, top, -1)) for power, size in self.parts())
        return top, sum(sizes, NOTHING) if self.frame.start else NOTHING

    def span(self, frame: Frame | None = None) -> tuple[arb, arb]:
        """The range of a series that does not grow, from the start of this or a later frame."""
        frame = self.frame if frame is None else frame
        high = self.bound.upper() * frame.top(self.rest) if self.rest else NOTHING
        low = -high
        for power, c in self.terms.items():
            least, most = (end * frame.top(power) for end in self.frame.ends(c))
            low += least if power == FLAT else least.min(0)
            high += most if power == FLAT else most.max(0)
        return low.lower(), high.upper()

    def holds_sign(self, frame: Frame | None = None) -> bool:
        bracket = self.bracket()
        if type(self.frame.size(c := bracket.terms.get(FLAT, ONE))) is not arb:
            bracket /= c  # which may vanish or grow with its parameter
        low, high = bracket.span(frame)
        return low > 0 or high < 0

    def direction(self) -> int:
        """The sign of the first term, which is never 0."""
        if not (side := sign(self.lead()[1])):
            raise Unresolved("a coefficient cannot be told from 0")
        return side

    def sign(self) -> int:
        if self.top() is None:
            return 0
        side = self.direction()
        if self.frame.start and not self.holds_sign():
            raise Early
        return side

    def at(self, ar: Arithmetic[Any], n: Any) -> Any:
        """The sum of the terms, in another arithmetic."""
        terms = (power_at(ar, power, n) * evaluate_form(c, ar) for power, c in self.terms.items())
        return sum(terms, ar.integer(0))

    def exponent(self) -> "Series":
        return Series(self.frame, self.scale)

    def plain(self, floor: Power) -> "Series":
        """With no exponential factor. One that falls becomes a remainder of the power `floor`."""
        if not self.scale:
            return self
        frame, (top, size), (power, c) = self.frame, self.height(), self.exponent().lead()
        if power == LOGARITHM:  # n^c, for a c that swings
            if not frame.ball(c).is_finite():
                raise NoExpansion("its exponent has no bound")
            above = mpq(int((frame.ball(c) * 1024).upper().ceil().fmpz()), 1024)
            return Series(frame, {}, [(plus(top, (above, ZERO)), size)])
        if self.exponent().direction() > 0:
            raise NoExpansion("it grows like an exponential of an exponential")
        if frame.start:  # and ln ln n is at most ln n
            gap = plus(top, floor, -1)
            exponent = self.exponent() + Series(
                frame, {LOGARITHM: form_of(gap[0] + max(gap[1], ZERO))}
            )
            if not (high := exponent.bracket().span()[1]) < 0:
                raise Early
            size *= (high / frame.top(plus(FLAT, power, -1))).exp()
        return Series(frame, {}, [(floor, size)])

    def apart(self) -> list["Series"]:
        return self.pieces or [self]

    def __neg__(self) -> "Series":
        terms = {power: -c for power, c in self.terms.items()}
        negated = Series(self.frame, terms, self.rests, self.scale)
        negated.pieces = [-piece for piece in self.pieces]
        return negated

    def __add__(self, other: "Series | Value | int") -> "Series":
        if not isinstance(other, (Series, *_CONSTANTS)):
            return NotImplemented
        other = self.frame.lifted(other)
        if self.scale or other.scale or self.pieces or other.pieces:
            return _gathered(self.frame, self.apart() + other.apart())
        return self.frame.sum([other, self])

    def _weight(self) -> int:
        """That of two series, multiplied, is the nominal microseconds of their product."""
        return sum(2 * len(c.terms) if isinstance(c, Form) else 1 for c in self.terms.values())

    def times(self, other: "Series", floor: Power | None = None) -> "Series":
        """With the terms from `floor` down put into the rest."""
        frame, rests = self.frame, [(floor, NOTHING)] if floor else []
        self.top(), other.top()
        left, right = self.parts(), other.parts()
        for x, parts in ((self, right), (other, left[: len(self.terms)])):
            rests += [(plus(x.rest, power), x.bound * size) for power, size in parts if x.rest]
        floor = max((power for power, _ in rests), default=None)
        sums: dict[Power, list[Value]] = defaultdict(list)
        spend(self._weight() * other._weight())
        for ((j, k), c), (_, first) in zip(self.terms.items(), left, strict=False):
            for ((i, m), d), (_, second) in zip(other.terms.items(), right, strict=False):
                power = j + i, k + m
                if floor is None or power > floor:
                    sums[power].append(c * d)
                elif frame.start:
                    rests.append((power, first * second))
                else:
                    break
        scale = self.scale or other.scale
        if self.scale and other.scale:
            scale = {
                x: c
                for x, c in (self.exponent() + other.exponent()).terms.items()
                if not is_zero(c)
            }
        return Series(frame, _added(sums), rests, scale)

    def __mul__(self, other: "Series | Value | int") -> "Series":
        if not isinstance(other, (Series, *_CONSTANTS)):
            return NotImplemented
        if self.pieces or (isinstance(other, Series) and other.pieces):
            others = self.frame.lifted(other).apart()
            return _gathered(self.frame, [x.times(y) for x in self.apart() for y in others])
        if isinstance(other, Series):
            return self.times(other)
        other = other if isinstance(other, Form) else mpq(other)
        rests = [(power, size * self.frame.size(other)) for power, size in self.rests if other]
        return Series(self.frame, {x: c * other for x, c in self.terms.items()}, rests, self.scale)

    def __truediv__(self, other: "Series | Value | int") -> "Series":
        return self * (ONE / other)

    def __rtruediv__(self, other: Value | int) -> "Series":
        return self.frame.raised(self, -ONE) * other  # type: ignore[attr-defined,no-any-return]

    def __sub__(self, other: "Series | Value | int") -> "Series":
        return self + -other

    def __rsub__(self, other: Value | int) -> "Series":
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__


def _absorbed(large: Series, small: Series) -> Series:
    """The sum of two with different exponential factors. The smaller one joins the rest."""
    gap = small.exponent() - large.exponent()
    if gap.direction() > 0:
        large, small, gap = small, large, -gap
    floor = plus(large.top() or FLAT, LINEAR, -large.frame.depth)
    rest = small.shifted(FLAT, gap.terms).plain(floor)
    return large.frame.sum([rest.shifted(FLAT, large.scale), large])


def _gathered(frame: Frame, parts: Iterable[Series]) -> Series:
    """The sum of series with any exponential factors. Like ones are added first, and may cancel."""
    pieces: list[Series] = []
    for part in parts:
        for index, piece in enumerate(pieces):
            if (part.exponent() - piece.exponent()).top() is None:
                pieces[index] = frame.sum([part, piece])
                break
        else:
            pieces.append(part)
    pieces = [piece for piece in pieces if piece.top() is not None]
    if len(pieces) < 2:
        return pieces[0].shifted(FLAT, pieces[0].scale) if pieces else frame.lifted(0)
    whole = reduce(_absorbed, pieces)
    whole.pieces = pieces if len(pieces) <= _MOST_PIECES else []
    return whole
