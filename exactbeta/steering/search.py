"""Cut a range until its largest value is known to the precision.

Cells wait in a heap, with the highest bound first. One whose bound is below a value that is known
to be reached needs nothing more. Any other is narrowed until it is flat.
"""

import heapq
import math
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Model
from exactbeta.cover import folds, rules
from exactbeta.cover.cells import LEFT, RIGHT, Cell, Cover, Fact
from exactbeta.kernels.balls import HALF, Scalar, power_of_two
from exactbeta.support.errors import DomainError, NoModel, Refused, Unresolved
from exactbeta.support.work import WORK, extra_bits, one_of, spend

from . import cuts
from .budgets import vast
from .search_ends import SearchEnds
from .shapes import around_top, contact, cut_at_jump, may_be_monotonic

_FIRST_BITS = 12  # of a model: enough to drop most cells
_SHORT = 24  # whole numbers that are quicker to try than to model
_LONGEST_RUN = 4096  # values that are held at once
_LONGEST_WALK = 10**6  # whole numbers that are tried one by one, where models are no help
_STEP_COST = 30  # nominal microseconds of Python to narrow or to open a cell with short ends
_PATIENCE = 8e6  # nominal microseconds, after which a search must be closing in:
_STEPS_PER_BIT, _MOST_WAITING = 40, 400  # it has taken fewer steps, and has fewer cells waiting
_MOST_LOOSE = 300  # tiny cells whose bounds stay wide; a jump leaves only one or two
_LOOSE = 2**-30  # of the values' size: far wider than rounding would leave a tiny cell
_NOISY = 8  # a range shows if it is this many times the error in it
_LEAP = 10  # times the bits, for a top that has been cut out: so narrow a cell needs few terms
_DEEP_BITS = 2000  # halvings, beyond those that the precision explains, of a cell beside 0
_CANCELLED = 2**-20  # a best value this small beside an earlier one may be 0, so that size stands
_BLIND_CUTS = 32  # of cells without a good model, after which the precision is in doubt
_ROUGH_STEPS = 12  # towards a bound for parameters that are wide balls, where no search closes in
_MOST_BITS = 500  # with which a pole or a tie is looked into


class _Waiting(NamedTuple):
    rank: arb  # minus the bound on the values
    serial: int
    cell: Cell
    model: Model | None  # if it is good enough to be restricted
    bits: int  # that the model was made with


def undecided(reason: str, bits: int) -> Refused:
    """More digits may settle it. But each attempt is a whole search, so there are few."""
    return Refused(f"not decided: {reason}") if bits >= _MOST_BITS else Unresolved(reason)


def where(cover: Cover, place: Scalar) -> str:
    is_short = cover.range.is_whole or (type(place) is fmpq and place.height_bits() < 30)
    return cover.curve.place(place if is_short else arb(place))


def _is_short(cell: Cell) -> bool:
    return cell.is_whole and bool(cuts.width(cell) <= _SHORT)


def _rounding(fact: Fact) -> arb:
    if fact.value is not None:
        return arb(rules.scalar(fact.value)).rad()
    if type(fact.model) is Model:
        return fact.model.poly[0].rad()
    return arb(0 if fact.limit is None else fact.limit).rad()


class _Search:
    def __init__(self, cover: Cover, bits: int, locates: bool, best: arb) -> None:
        self.cover, self.bits, self.locates, self.precision = cover, bits, locates, ctx.prec
        self.best = best  # some value is at least this
        self.scale = abs(best) if best.is_finite() else arb(0)  # what the precision refers to
        self.noise = arb(0)  # the rounding in the best value
        self.heap: list[_Waiting] = []
        self.serial, self.blind, self.loose = count(), count(), 0
        length = arb(cover.range.last - cover.range.first)
        self.is_endless = not length.is_finite()
        self.unit = arb(1) if self.is_endless else length.min(1)  # to which widths refer
        self.visits = int(float(length)) + 1 if cover.range.is_whole and length < _SHORT else _SHORT
        self.ends = SearchEnds(cover, self.unit)

    def notice(self, cell: Cell) -> None:
        """Raise the best value by what a cell shows."""
        if cell.fact is None or not (floor := arb(folds.reached(cell.fact))) > self.best:
            return
        self.best = arb(spans.below(floor))
        if floor.is_finite():
            self.noise = _rounding(cell.fact)
            if (size := abs(floor).mid()) > self.scale * _CANCELLED:
                self.scale = size

    def is_out(self, cell: Cell) -> bool:
        """Whether it can no longer matter."""
        if cell.fact is None:
            return False
        return bool(cell.fact.span[1] < self.best) or folds.is_beaten(cell)

    def wait(self, cell: Cell, model: Model | None, bits: int) -> None:
        self.notice(cell)
        if not (self.is_out(cell) or cell.is_constant):
            top = spans.INFINITY if cell.fact is None else spans.above(arb(cell.fact.span[1]))
            heapq.heappush(self.heap, _Waiting(-arb(top), -next(self.serial), cell, model, bits))

    def visit(self, cell: Cell) -> None:
        with one_of(self.visits):  # at least so many will be taken
            rules.by_value(self.cover, cell)
        self.notice(cell)

    def walk(self, cell: Cell) -> None:
        """Each value in turn. Those that may be the largest become cells of their own."""

        def rivals(values: list[Scalar]) -> list[int]:
            floor = spans.greatest(spans.holding([*map(spans.below, values)])[1], self.best)
            found = [index for index, value in enumerate(values) if not value < floor]
            return found if self.locates else found[:_SHORT]

        first, last = cell.counts
        for start in range(first, last + 1, _LONGEST_RUN):
            run = cell
            if start + _LONGEST_RUN <= last:
                run, cell = cell.cut(start + _LONGEST_RUN - HALF)
            rules.by_values(self.cover, run, rivals)
            for piece in run.pieces():
                self.notice(piece)

    def open(self, cell: Cell, bits: int) -> None:
        """Look at a cell afresh."""
        if cell.point is not None:
            return self.visit(cell)
        spend(_STEP_COST * (1 + cuts.size(cell) / 100))
        if cell.tail is not None:
            self.ends.by_tail(cell, bits)
            self.notice(cell)
            is_last = cell.is_at_end and cell.tail.way not in cell.beside and cell.fact is not None
            if self.is_out(cell) or cell.is_constant or is_last:
                return self.wait(cell, None, bits)
        if _is_short(cell):
            return self.walk(cell)
        if cuts.try_model(self.cover, cell, bits) is None or self.is_out(cell) or cell.is_constant:
            return self.wait(cell, None, bits)
        model = rules.by_expanding(cell)
        if model is not None and (model.block.is_coarse or not model.error.is_finite()):
            model = None
        self.try_slope(cell, model)
        if model and bits >= self.precision and model.sway + model.error < model.poly[0].rad():
            return self.notice(cell)  # only rounding is left, which no cut removes
        self.wait(cell, model, bits)

    def open_pieces(self, cell: Cell, bits: int) -> None:
        """Points come first, as they raise the best value."""
        for piece in sorted(cell.pieces(), key=lambda piece: piece.point is None):
            if not self.is_out(piece):
                self.open(piece, bits)

    def try_slope(self, cell: Cell, model: Model | None) -> None:
        """It is worth asking for a place, or where a model is poor and an end may be the top."""
        rivals = [
            way for way, x in cell.beside.items() if x.point is not None and not self.is_out(x)
        ]
        is_poor = model is None or self.best.is_zero()  # no bound is narrow beside a value of 0
        may_jump = cell.fact and cell.fact.model and cell.fact.model.block.jumps
        if may_jump or not cell.is_finite or not (self.locates or (is_poor and rivals)):
            return
        with suppress(NoModel, Unresolved):
            for way in rivals:
                if model and (order := contact(cell, model, way)) and order > 1:
                    return rules.by_slope(self.cover, cell, order, way)
            if model is None or may_be_monotonic(model):
                rules.by_slope(self.cover, cell)

    def restrict(self, cell: Cell, model: Model, bits: int) -> None:
        """Halve a cell whose model is good, or cut out its top."""
        top = around_top(cell, model, self.locates)
        if top and top.simple is not None:  # which may be the place itself
            cell.cut(top.simple)
            return self.open_pieces(cell, bits)
        if top is None or not top.ends:
            for part in cell.cut(cuts.between(cell)):
                half = None
                if part.low is part.high:
                    rules.by_convexity(part)
                else:
                    half = rules.by_restriction(part)
                self.wait(part, half if type(half) is Model else None, bits)
            return
        rest = cell
        for place in top.ends:
            rest = rest.cut(place)[-1]
        parts = cell.pieces()
        inner = next(filter(top.is_in, parts), rest)
        if bits < self.precision:
            self.open(inner, min(_LEAP * bits, self.precision))
        else:
            half = rules.by_restriction(inner)
            self.wait(inner, half if type(half) is Model else None, bits)
        for part in parts:
            if part is not inner:
                rules.by_convexity(part)
                self.wait(part, None, bits)

    def narrow(self, waiting: _Waiting) -> None:
        cell, model, bits = waiting.cell, waiting.model, waiting.bits
        if cell.point is not None or _is_short(cell):
            return self.open(cell, bits)
        if model is not None and len(cell.beside) < 2 and self.ends.narrow(cell):
            return self.open_pieces(cell, bits)
        if model and _NOISY * (model.error + model.poly[0].rad()) < model.high - model.low:
            return self.restrict(cell, model, bits)
        if model and bits < self.precision:
            return self.open(cell, min(3 * bits, self.precision))
        if model is None and cell.is_finite and not cell.is_whole:
            self.check_precision(cell)
        if model or not (cut_at_jump(cell) or self.ends.narrow(cell)):
            cell.cut(cuts.middle(cell))
        self.open_pieces(cell, bits)

    def check_precision(self, cell: Cell) -> None:
        """No cut makes a cell's range narrower than the ball at one of its points."""
        if next(self.blind) % _BLIND_CUTS == _BLIND_CUTS - 1:
            with suppress(DomainError):
                value = self.cover.curve.function(BALL, cuts.anywhere(cell))
                self.noise = self.noise.max(arb(rules.scalar(value)).rad())

    def is_flat(self, cell: Cell) -> bool:
        if (fact := cell.fact) is None:
            return False
        if self.best == spans.INFINITY:  # the rest need only have values
            return True
        if fact.approach == -1 and fact.limit is not None and not self.best > fact.limit:
            return True
        gap = fact.span[1] - (fact.span[0] if self.locates else self.best)
        tolerance = self.scale * power_of_two(-self.bits) + _NOISY * self.noise
        return cell.point is None and bool(gap <= tolerance)

    def is_tiny(self, cell: Cell) -> bool:
        """Whether another cut is past what the precision can show. Then it must have a bound."""
        if cell.is_whole or cell.point is not None or not cell.is_finite:
            return False
        width = cuts.width(cell)
        reach = abs(arb(cell.low)).max(abs(arb(cell.high))).min(self.unit)
        is_deep = bool(width < self.unit * power_of_two(-4 * self.bits - _DEEP_BITS))
        if not (is_deep or width < reach * power_of_two(-self.bits - 8)):
            return False
        if cell.fact is None or not arb(cell.fact.span[1]).is_finite():
            reason = f"no bound was found near {where(self.cover, cell.low)}"
            raise undecided(reason, _MOST_BITS if is_deep else self.bits)
        self.loose += not cell.fact.span[1] - self.best < self.scale * _LOOSE
        if self.loose > _MOST_LOOSE:
            raise self.stalled(cell)
        return True

    def stalled(self, cell: Cell) -> Refused:
        near = where(self.cover, cuts.member(cell))
        return Refused(f"not decided: the search does not close in, near {near}")

    def can_walk(self, cell: Cell) -> bool:
        cells = [cell, *(x.cell for x in self.heap if not self.is_out(x.cell))]
        return cell.is_whole and bool(sum(map(cuts.width, cells), arb(0)) < _LONGEST_WALK)

    def start(self) -> None:
        """The ends of whole numbers are often special, as where k ln k has k = 0."""
        rest = next(iter(self.cover))
        for way in (LEFT, RIGHT) if rest.is_whole else ():
            if type(end := rest.span[way == RIGHT]) is fmpq and not _is_short(rest):
                rest = rest.cut(end)[-1 if way == LEFT else 0]
        for cell in sorted(self.cover, key=lambda cell: cell.point is None):
            self.open(cell, _FIRST_BITS)

    def run(self, enough: float = math.inf) -> None:
        """After `enough` steps, any finite bound will do."""
        self.start()
        deadline, steps = WORK.spent + _PATIENCE, 0
        while self.heap and not -self.heap[0].rank < self.best:
            if steps >= enough and self.heap[0].rank.is_finite():
                return
            waiting, steps = heapq.heappop(self.heap), steps + 1
            cell = waiting.cell
            spend(_STEP_COST)
            if self.is_out(cell) or self.is_flat(cell) or self.is_tiny(cell):
                continue
            is_closing = steps < _STEPS_PER_BIT * self.bits and len(self.heap) < _MOST_WAITING
            with extra_bits(2 * cuts.size(cell) if self.is_endless else 0):
                if WORK.spent < deadline or is_closing:
                    self.narrow(waiting)
                elif self.can_walk(cell):
                    self.walk(cell)
                else:
                    raise self.stalled(cell)


def search(cover: Cover, bits: int, locates: bool, best: arb = -spans.INFINITY) -> None:
    """Until the supremum is known to about `bits` bits, or to be below `best`.

    With `locates`, its place is sought too.
    """
    with vast(cover.range):
        _Search(cover, bits, locates, best).run()


def bound(cover: Cover, bits: int) -> None:
    """Until the supremum has a finite bound, which is as near as a few steps bring it."""
    with vast(cover.range):
        _Search(cover, bits, False, -spans.INFINITY).run(_ROUGH_STEPS)
