"""Cut a range of real numbers until its integral is known to the precision.

A block gets Gauss's rule if it can, and otherwise a model. A singular end gets a series.
"""

import heapq
import math
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Model, Scaled
from exactbeta.cover import quadrature, rules
from exactbeta.cover.cells import LEFT, RIGHT, Cell, Cover
from exactbeta.kernels.balls import ZERO, magnitude, power_of_two
from exactbeta.primitives.offset import collapsed
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, NoModel, Refused, Swings, Unresolved, reason_of
from exactbeta.support.work import WORK, Postponed, extra_bits, scope, spend

from . import cuts
from .adding import GUARD, Adding, Waiting
from .search import undecided, where

if TYPE_CHECKING:
    from .end_totals import EndTotals

_ELLIPSES = fmpq(7, 2), fmpq(8, 5)  # the last fits a block of _RATIO beside a pole at 0
_RATIO = 16  # of the distances of a block's ends from a singular point, above which it is cut
_NODES_PER_BIT = 0.9  # above which two halves take fewer
_PROBE = fmpq(1, 1 << 30)  # of a cell's width: a stretch that is smooth beside any regular end
_BIT_COST = 400  # nominal microseconds to come twice as near an end by blocks, at 30 digits
_STEP_COST = 40  # nominal microseconds of Python for one cell
_PATIENCE = 3e6  # nominal microseconds, after which it must have taken fewer cuts than
_SPLITS_PER_BIT = 12  # this
_LONGEST = 15e6  # nominal microseconds at 30 digits, however few its cuts
_DEEP_BITS = 1500  # halvings beside 0, beyond those that the precision explains


def _is_smooth(cover: Cover, cell: Cell) -> bool:
    model = cuts.try_model(cover, cell, 0)
    return model is not None and not (isinstance(model, Model | Scaled) and model.block.is_coarse)


def _place(cell: Cell) -> fmpq:
    """Beside a singular point, halfway in the logarithm of the distance from it."""
    if cell.tail is not None:
        end, way = cell.tail.end, cell.tail.way
        origin = ZERO if spans.is_infinite(end) else spans.outward((end, end))[way == LEFT]
        assert origin is not None
        side = way if spans.is_infinite(end) else -way
        near, far = sorted((x - origin) * side for x in cuts.inside(cell))
        if 0 < _RATIO * near < far:
            return origin + fmpq(2) ** (magnitude(near * far) // 2) * side
    return cuts.middle(cell)


class _Integrating(Adding):
    def __init__(self, cover: Cover, bits: int) -> None:
        super().__init__(cover, bits)
        length = arb(cover.range.last - cover.range.first)
        self.unit = length.min(1) if length.is_finite() else arb(1)  # to which widths refer
        self.ellipses = [*_ELLIPSES]
        self.failures: dict[tuple[Cell | None, int], str] = {}  # why an end has no series
        self.precision = ctx.prec

    @cached_property
    def ends(self) -> "EndTotals":
        """Closed forms take long to load, so that is left until they are needed."""
        from .end_totals import EndTotals

        return EndTotals(self.cover, self.bits, _BIT_COST * (self.bits / 120) ** 1.5)

    def depth(self, cell: Cell) -> int:
        """A peak is as narrow as the root of the terms that cancel in its exponent."""
        return 2 * cuts.narrowness(cell) + GUARD

    def enough_bits(self, cell: Cell) -> extra_bits:
        far = max(
            (magnitude(x) for x in (cell.low, cell.high) if not spans.is_infinite(x)), default=0
        )
        return extra_bits(self.precision + 2 * max(cuts.narrowness(cell), far) - ctx.prec)

    def by_nodes(self, cell: Cell) -> None:
        """A wider ellipse needs fewer nodes, if it is clear of all singular points."""

        @cache
        def own_size() -> arb:
            value = rules.scalar(self.cover.curve.at(cuts.anywhere(cell)))
            return abs(value * cuts.width(cell)).mid()

        def pairs_for(error: arb) -> int:
            size = self.scale if error < self.scale else self.scale.max(own_size())
            if not size > 0:
                return int(error.is_zero())
            bits = max(magnitude(error) - magnitude(size) + self.bits + GUARD // 2, 1)
            nodes = min(bits, limits.PRECISION) / (2 * math.log2(float(rho)))
            return 2 * math.ceil(nodes / 4) if nodes < _NODES_PER_BIT * self.bits + GUARD else 0

        for rho in self.ellipses:
            try:
                quadrature.by_nodes(self.cover, cell, rho, pairs_for)
            except NoModel:
                self.ellipses = []
            except Unresolved:
                pass
            if cell.total is not None or not self.ellipses:
                return

    def open(self, cell: Cell) -> None:
        if cell.point is not None:
            return
        spend(_STEP_COST)
        if not cell.is_finite:
            return self.wait(cell)
        with self.enough_bits(cell):
            self.by_nodes(cell)
            if cell.total is None:
                return self.push(cell)
        self.notice([cell.total])

    def reopen(self, cell: Cell, last: Cell | None = None) -> None:
        """After work at one end. `last` is the part there, if it now has a total."""
        from .end_totals import doubt

        for piece in cell.pieces():
            if piece is not last:
                self.open(piece)
        if last is not None and last.total is not None:
            self.notice([last.total])
            heapq.heappush(self.heap, Waiting(-doubt(last), next(self.serial), last))

    def is_singular(self, cell: Cell, way: int) -> bool:
        end, other, width = cell.end(way), cell.beside.get(way), cuts.width(cell)
        if spans.is_infinite(end):
            return True
        if not cell.is_finite or (other, way) in self.failures or width > 2 * self.unit:
            return False
        if other is not None and not cuts.is_simple(end, width / _RATIO**2):
            return False
        inner = end - way * (cell.high - cell.low) * _PROBE
        probe = Cell(*((end, inner) if way == LEFT else (inner, end)), False)
        with extra_bits(-magnitude(_PROBE)):
            return not _is_smooth(self.cover, probe)

    def at_end(self, cell: Cell, way: int) -> None:
        """Without a series, a finite end may still have a range that is negligible."""
        if cell.is_finite and cuts.width(cell) * cuts.FIRST_START > self.unit:
            cuts.nearer(cell, way)  # the part at the end may be negligible already
            return self.reopen(cell)
        try:
            last = self.ends.close(cell, way)
        except (Refused, DomainError) as error:
            spend(0)  # the caller's own allowance may be the one that was met
            is_bounded = cell.fact is not None and spans.largest(cell.fact.span).is_finite()
            is_needed = isinstance(error, Unresolved | Swings) and not is_bounded
            if is_needed or not cell.is_finite:
                if isinstance(error, DomainError):  # a point will show where it has no value
                    self.cover.curve.at(cuts.member(cell.pieces()[0 if way == LEFT else -1]))
                raise
            self.failures[cell.beside.get(way), way] = reason_of(error)
            last = None
        self.reopen(cell, last)

    def check_progress(self, cell: Cell, deadline: float) -> None:
        is_deep = bool(cuts.width(cell) < self.unit * power_of_two(-4 * self.bits - _DEEP_BITS))
        is_tiny = is_deep or cuts.narrowness(cell) > 2 * self.bits + 64
        is_long = WORK.spent > deadline and self.splits > _SPLITS_PER_BIT * self.bits
        if is_tiny or is_long:
            near = where(self.cover, cuts.member(cell))
            if is_long:
                raise Refused(f"not decided: it jumps or swings too often, as near {near}")
            reason = f"no bound was found near {near}, where it may have a pole"
            given = *self.cover.curve.captured, *self.cover.range[:2]
            is_exact = all(type(x) is fmpq or spans.is_infinite(x) for x in map(collapsed, given))
            if is_exact or is_deep:
                raise Refused(f"not decided: {reason}")
            raise undecided(reason, 2 * self.bits)

    def take(self, part: Waiting, deadline: float) -> None:
        cell = part.cell
        if cell.is_at_end and cell.total is not None:
            last = self.ends.improve(cell, self.allowed / (2 * len(self.heap) + 2))
            return self.reopen(cell, last) if last else None
        if cell.is_finite:
            self.check_progress(cell, deadline)
        if part.model is not None and not (self.is_family and self.ellipses):
            return self.by_model(part)
        for way in RIGHT, LEFT:
            if self.is_singular(cell, way):
                return self.at_end(cell, way)
        if cell.fact is None:  # if it has no value there, the error says where
            with suppress(Unresolved):
                self.cover.curve.at(cuts.anywhere(cell))
        self.split(cell, _place(cell))

    def run(self) -> None:
        for cell in [*self.cover]:
            self.open(cell)
        deadline = WORK.spent + _PATIENCE
        while self.heap and not self.is_negligible(self.heap[0]):
            part = heapq.heappop(self.heap)
            with self.enough_bits(part.cell):
                self.take(part, deadline)


def integrate(cover: Cover, bits: int) -> None:
    """Until the integral is known to about `bits` bits of that of the function's size."""
    try:
        with scope(
            allowance=WORK.allowance - WORK.spent, ceiling=_LONGEST * max(bits / 120, 1) ** 3
        ):
            _Integrating(cover, bits).run()
    except Postponed:
        spend(0)  # the caller's own ceiling may be the one that was met
        raise Refused("not decided: the integral would take too long") from None
