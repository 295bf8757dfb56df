"""The largest value of a body over a range, by branch and bound on its models.

Pieces of the range wait in a heap, with the highest bound first. A piece whose bound is below a
value known to be reached is dropped. Any other is narrowed until it is flat to the precision.
"""

import heapq
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from flint import arb, arb_poly, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.dual import slope_of
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.continuous import Continuous
from exactbeta.arithmetic.model.numbers import Model, Value, span_of
from exactbeta.kernels.balls import ONE, ZERO, magnitude, power_of_two
from exactbeta.kernels.simplest import simplest
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Formula, Infinity, sign
from exactbeta.support.errors import DomainError, Refused, Unresolved
from exactbeta.support.work import WORK, one_of, spend

from .concave import concave_top
from .terms import Terms

_FIRST_BITS = 12  # of a model: enough to drop most pieces
_SHORT = 24  # whole numbers that are quicker to try than to model
_WIDE = 256  # the ratio of a piece's ends from which it is split at their geometric mean
_STEP_COST = 30  # nominal microseconds of Python to narrow or to open a piece with short ends
_PATIENCE = 8e6  # nominal microseconds, after which a search must be closing in
_MOST_LOOSE = 300  # tiny pieces whose bounds stay wide; a jump leaves only one or two
_HIGHEST_CONTACT = 7  # derivatives that are tried at a flat end; each costs twice the last
_MOST_BITS = 500  # with which a pole or a tie is looked into
_LONGEST_WALK = 10**6  # whole numbers that are tried one by one, where models are no help


class Piece(NamedTuple):
    rank: arb  # minus the bound on the values
    serial: int
    low: fmpq
    high: fmpq
    model: Model | None  # if it is good enough to be restricted
    bits: int  # that the model was made with
    floor: arb  # a lower bound on the values
    is_finite: bool  # whether it is known to have a finite value at each place


class Search:
    """Over the real numbers between two ends, or the whole ones.

    Places are rationals. If an end is not one, they are shares of the way from the first end.
    """

    def __init__(
        self,
        terms: Terms,
        ends: tuple[Enclosure, Enclosure],
        is_whole: bool,
        bits: int,
        locates: bool,
    ) -> None:
        self.terms, self.ends, self.is_whole, self.bits, self.locates = (
            terms,
            ends,
            is_whole,
            bits,
            locates,
        )
        first, last = ends
        self.is_plain = type(first) is fmpq and type(last) is fmpq
        self.first, self.last = (
            (first, last) if type(first) is fmpq and type(last) is fmpq else (ZERO, ONE)
        )
        self.values: dict[fmpq, Any] = {}  # at single places
        self.beaten: set[fmpq] = set()  # those from which the function is known to rise
        self.best = -spans.INFINITY  # some value is at least this
        self.scale = self.noise = arb(0)
        self.heap: list[Piece] = []
        self.flat: list[Piece] = []
        self.serial = count()

    def x(self, place: Any) -> Any:
        if self.is_plain:
            return place
        first, last = self.ends
        return (
            first
            if place is self.first
            else last
            if place is self.last
            else place * (last - first) + first
        )

    def where(self, place: fmpq) -> str:
        x = self.x(place)
        return self.terms.place(
            x if self.is_whole or place.height_bits() < 30 else arb(collapsed(x))
        )

    def record(self, place: fmpq, value: Any) -> None:
        if isinstance(value, Infinity):
            self.values[place] = value
            self.best = spans.INFINITY if value.direction > 0 else self.best
        elif not (ball := arb(collapsed(value))) < self.best or not self.is_whole:
            self.values[place] = value
            self.reached(ball.lower(), ball)

    def reached(self, floor: arb, value: arb) -> None:
        if floor > self.best:
            self.best, self.noise = floor, value.rad()
            self.scale = (
                self.scale.max(abs(value).mid())
                if not abs(value) > self.scale * 2**-20
                else abs(value).mid()
            )

    def visit(self, place: fmpq) -> None:
        if place not in self.values:
            is_short = self.is_whole and self.last - self.first < _SHORT
            with one_of(int((self.last - self.first).p) + 1 if is_short else _SHORT):
                self.record(place, self.terms.at(self.x(place)))

    def is_rival(self, place: fmpq) -> bool:
        """Whether the largest value may be taken at a place that was visited."""
        value = self.values.get(place)
        if value is None or place in self.beaten:
            return False
        if isinstance(value, Infinity):
            return value.direction > 0 or not self.best > -spans.INFINITY
        return not arb(collapsed(value)) < self.best

    def model(
        self, ar: Models, low: fmpq, high: fmpq, function: Formula | None = None
    ) -> Value | Infinity | None:
        if self.is_whole and function is None:
            return self.terms.over(ar, int(low.p), int(high.p))
        variable = ar.variable((low + high) / 2, (high - low) / 2, (low, high), False)
        return self.terms.model(ar, self.x(variable), function)

    def trend(self, low: fmpq, high: fmpq, order: int = 1) -> int:
        """The sign of a derivative between two places, where the function has no jump; or 0."""
        function = self.terms.function
        for _ in range(order):
            function = partial(slope_of, function)
        ar = Models(_FIRST_BITS)
        slope = self.model(ar, low, high, function)
        if slope is None:
            return 0
        with suppress(Unresolved):
            way = sign(slope)
            return 0 if self.may_jump(low, high, order) else way
        # One that starts from exactly 0 has the sign of the next derivative, as x - sin(x) does.
        for end, way in ((low, 1), (high, -1)) if order < _HIGHEST_CONTACT else ():
            with suppress(Refused, DomainError):
                if end.height_bits() < 20 and not sign(function(BALL, self.x(end))):
                    way *= self.trend(low, high, order + 1)
                    return 0 if self.may_jump(low, high, order) else way
        return 0

    def may_jump(self, low: fmpq, high: fmpq, order: int = 1) -> bool:
        """Of the derivative before the one of this order."""
        function, ar = self.terms.function, Continuous(_FIRST_BITS)
        for _ in range(order - 1):
            function = partial(slope_of, function)
        value = self.terms.model(ar, self.x(ar.closed(low, high)), function)
        return value is None or isinstance(value, Infinity)

    def wait(
        self,
        low: fmpq,
        high: fmpq,
        value: Value | None,
        model: Model | None,
        bits: int,
        is_fresh: bool = False,
    ) -> None:
        floor, top = map(arb, spans.EVERYTHING if value is None else span_of(value))
        floor = floor.lower() if floor.is_finite() else -spans.INFINITY
        if floor.is_finite():
            self.reached(floor, model.poly[0] if model else floor)
        rank = -top.upper() if top.is_finite() else -spans.INFINITY
        piece = Piece(rank, -next(self.serial), low, high, model, bits, floor, value is not None)
        if (
            is_fresh
            and model
            and bits >= ctx.prec
            and model.sway + model.error < model.poly[0].rad()
        ):
            self.flat.append(piece)  # only rounding is left, which no split removes
        elif not -rank < self.best:
            heapq.heappush(self.heap, piece)

    def open(self, low: fmpq, high: fmpq, bits: int) -> None:
        """Make a piece's model afresh."""
        if self.is_whole and high - low < _SHORT:
            return self.walk(low, high)
        self.visit(low)
        self.visit(high)
        if self.is_whole:  # the ends are often special
            low, high = low + (low == self.first), high - (high == self.last)
        spend(_STEP_COST * (1 + (high - low).height_bits() / 100))
        ar = Models(bits)
        value = self.model(ar, low, high)
        if isinstance(value, Infinity) or type(value) is fmpq:  # a plateau
            places = [low, high] if self.is_whole else [(2 * low + high) / 3, (low + 2 * high) / 3]
            for place in places:
                self.record(place, value)
            return
        model = None if value is None else ar.lifted(value)
        is_smooth = model is not None and not ar.block.is_coarse and model.error.is_finite()
        if value is not None and arb(span_of(value)[1]) < self.best:
            return
        if value is not None and self.is_monotonic(low, high, is_smooth):
            return
        self.wait(low, high, value, model if is_smooth else None, bits, is_fresh=True)

    def is_monotonic(self, low: fmpq, high: fmpq, is_smooth: bool) -> bool:
        """Then only an end counts. It is worth asking for a place, or where a model is poor."""
        is_poor = not is_smooth or self.best.is_zero()  # no bound is narrow beside a value of 0
        is_asked = self.locates or (is_poor and any(map(self.is_rival, (low, high))))
        if not is_asked or not (way := self.trend(low, high)):
            return False
        self.visit(low)
        self.visit(high)
        self.beaten.add(low if way > 0 else high)
        return True

    def walk(self, low: fmpq, high: fmpq) -> None:
        for start in range(int(low.p), int(high.p) + 1, 4096):
            for index, value in enumerate(
                self.terms.run(start, min(start + 4095, int(high.p))), start
            ):
                if not (type(value) is arb and value < self.best):
                    self.record(fmpq(index), value)

    def halves(self, piece: Piece, middle: fmpq) -> list[tuple[fmpq, fmpq]]:
        if self.is_whole:
            return [(piece.low, fmpq(middle.floor())), (fmpq(middle.floor() + 1), piece.high)]
        return [(piece.low, middle), (middle, piece.high)]

    def around_top(self, piece: Piece) -> list[tuple[fmpq, fmpq]]:
        """The part of a concave piece that can hold its largest value, if that is a small part."""
        if self.is_whole or piece.model is None or (top := concave_top(piece.model)) is None:
            return []
        centre, half = (piece.low + piece.high) / 2, (piece.high - piece.low) / 2
        unit = fmpq(2) ** (magnitude(top[1] * half) - 4)  # which keeps the ends short
        low, high = (centre + (top[0] + side * top[1]) * half for side in (-1, 1))
        low, high = (low / unit).floor() * unit, (high / unit).ceil() * unit
        return [(max(low, piece.low), min(high, piece.high))]

    def narrow(self, piece: Piece) -> None:
        low, high, model, top = piece.low, piece.high, piece.model, -piece.rank
        if model is not None and self.is_whole and high - low < _SHORT:
            self.walk(low, high)
        elif model is not None and 8 * (model.error + model.poly[0].rad()) < top - piece.floor:
            length = high - low + self.is_whole
            for first, last in self.around_top(piece) or self.halves(piece, (low + high) / 2):
                line = [
                    (first + last - low - high) / length,
                    (last - first + self.is_whole) / length,
                ]
                half = model.restricted(model.block, arb_poly(line))
                self.wait(first, last, half, half, piece.bits)
        elif model is not None and piece.bits < ctx.prec:
            self.open(low, high, min(3 * piece.bits, ctx.prec))
        else:
            # Kinks, poles and edges are mostly at simple fractions, so those are made into ends.
            middle, reach = (low + high) / 2, (high - low) / 16
            if low >= 0 and high > _WIDE * (low or 1):  # halving would be slow to reach the low end
                middle = fmpq(2) ** (magnitude((low or 1) * high) // 2)
            elif not self.is_whole:
                simple = simplest(low, high)
                middle = (
                    simple
                    if simple.q**2 * reach < fmpq(1, 4096)
                    else simplest(middle - reach, middle + reach)
                )
            for first, last in self.halves(piece, middle):
                self.open(first, last, piece.bits)

    def undecided(self, reason: str, is_final: bool = False) -> Exception:
        """More digits may settle it. But each attempt is a whole search, so there are few."""
        if is_final or self.bits >= _MOST_BITS:
            return Refused(f"not decided: {reason}")
        return Unresolved(reason)

    def tolerance(self) -> arb:
        return self.scale * power_of_two(-self.bits) + 8 * self.noise

    def is_deep(self, piece: Piece) -> bool:
        """Whether it has been halved thousands of times, as only a piece beside 0 can be."""
        least = arb(self.last - self.first).min(1) * power_of_two(-4 * self.bits - 2000)
        return arb(piece.high - piece.low) < least

    def is_tiny(self, piece: Piece) -> bool:
        if self.is_whole:
            return False
        reach = arb(min(max(abs(piece.low), abs(piece.high)), self.last - self.first, ONE))
        is_narrow = arb(piece.high - piece.low) < reach * power_of_two(-self.bits - 8)
        return is_narrow or self.is_deep(piece)

    def run(self) -> None:
        self.visit(self.first)
        if self.first < self.last:
            self.open(self.first, self.last, _FIRST_BITS)
        deadline, steps, loose = WORK.spent + _PATIENCE, 0, 0
        while self.heap and not -self.heap[0].rank < self.best:
            piece, steps = heapq.heappop(self.heap), steps + 1
            spend(_STEP_COST)
            if piece.is_finite and not self.best < spans.INFINITY:
                continue
            gap = -piece.rank - (piece.floor if self.locates else self.best)
            if gap <= self.tolerance():
                self.flat.append(piece)
            elif self.is_tiny(piece):
                if not gap.is_finite():
                    reason = f"it has no bound near {self.where(piece.low)}, as at a pole"
                    raise self.undecided(reason, is_final=self.is_deep(piece))
                self.flat.append(piece)
                loose += gap > self.scale / 2**30  # far wider than rounding would leave it
                if loose > _MOST_LOOSE:
                    raise self.stalled(piece)
            elif WORK.spent < deadline or (steps < 40 * self.bits and len(self.heap) < 400):
                self.narrow(piece)
            elif (
                self.is_whole
                and sum(x.high - x.low for x in (piece, *self.heap) if not -x.rank < self.best)
                < _LONGEST_WALK
            ):
                self.walk(piece.low, piece.high)
            else:
                raise self.stalled(piece)

    def stalled(self, piece: Piece) -> Refused:
        return Refused(f"not decided: the search does not close in, near {self.where(piece.low)}")
