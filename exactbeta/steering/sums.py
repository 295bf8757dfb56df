"""Cut a range of whole numbers until its sum is known to the precision.

Cells wait in a heap, with the largest bound on its sum first. A short one is summed term by term,
a smooth one through the polynomial of its model, and any other is halved. Those that are left when
the largest is negligible keep their bounds. Nothing is assumed about where the mass lies.
"""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Block, Model, Scaled, Value, norm, span_of
from exactbeta.cover import rules, totals
from exactbeta.cover.cells import Cell, Cover
from exactbeta.kernels.balls import HALF, magnitude, power_of_two
from exactbeta.primitives.protocol import Infinity
from exactbeta.support import limits
from exactbeta.support.errors import Refused
from exactbeta.support.work import WORK, one_of

from . import cuts
from .budgets import vast

SHORT = 600  # terms that cost about what a block's two models and their sum do, at 30 digits
LONGEST_RUN = 4096  # terms that are held at once
_FEW = 200  # terms that are quicker in one run than in three
_PROJECTION = 3e6  # nominal microseconds after which a sum must show that it can be finished,
_SPLITS_PER_BIT = 40  # if it has been halved so often for each bit of its length
_VAST_WORK = 15 * limits.VAST_WORK  # the estimates for series of that order are so much too high
_GUARD = 12  # bits, for the errors of a few thousand cells to add up in
_ROUGH_TERMS = 16  # over which any function that is worth modelling is smooth
_MOST_SPLITS = 12  # in search of a rough bound, before the block sum is left to do it


def model_price(bits: int) -> int:
    """A model's cost in terms, over that at 30 digits. Its order grows with the bits."""
    return max(bits // 120, 1)


class _Waiting(NamedTuple):
    rank: arb  # minus the bound on the size of its sum, so that the largest comes first
    first: int
    last: int
    cell: Cell
    model: Value | None  # if it is smooth
    is_precise: bool  # whether the model has all the bits that the sum needs, or only a bound's


def _steepness(model: Value | None) -> arb:
    return norm(model.exponent.poly.derivative()) if type(model) is Scaled else arb(0)


def _without_ends(cell: Cell) -> tuple[Cell, Cell, Cell]:
    """The ends are often special, as where k ln k has k = 0."""
    first, last = cell.counts
    left, rest = cell.cut(first + HALF)
    inner, right = rest.cut(last - HALF)
    return left, inner, right


class _Summing:
    def __init__(self, cover: Cover, bits: int, short: int) -> None:
        self.cover, self.bits, self.short = cover, bits, short
        [self.root] = cover
        # Exponents such as k ln k cancel, and what is left of them must still be known well.
        self.depth = max(*map(abs, self.root.counts), 1).bit_length() + _GUARD
        self.scale = arb(0)  # about the largest part so far
        self.is_infinite = self.is_projected = False
        self.heap: list[_Waiting] = []
        self.splits = 0
        self.term_cost = 0.0  # of the dearer end

    def start(self) -> None:
        first, last = self.root.counts
        if last - first < _FEW:
            return self.add_run(self.root)
        left, inner, right = _without_ends(self.root)
        for end in left, right:
            before = WORK.spent
            with one_of(min(last - first, self.short)):  # at least so many terms will be taken
                self.add_run(end)
            self.term_cost = max(self.term_cost, WORK.spent - before)
            if end is left:
                (self.add_run if last - first < 6 * self.short else self.push)(inner)

    def notice(self, samples: Sequence[fmpq | arb | Infinity]) -> None:
        size = sum((abs(arb(x)) for x in samples if not isinstance(x, Infinity)), arb(0))
        self.scale = self.scale.max(size.abs_lower())

    def add_run(self, cell: Cell) -> None:
        first, last = cell.counts
        for start in range(first, last + 1, LONGEST_RUN):
            run = cell
            if start + LONGEST_RUN <= last:
                run, cell = cell.cut(start + LONGEST_RUN - HALF)
            with one_of((last - first) // LONGEST_RUN or 1):
                values = totals.by_terms(self.cover, run)
            assert run.total is not None
            self.is_infinite |= isinstance(run.total, Infinity)
            self.notice([run.total, values[0], values[-1], values[len(values) // 2]])

    def wait(self, cell: Cell, model: Value | None, is_smooth: bool, is_precise: bool) -> None:
        first, last = cell.counts
        bound = spans.INFINITY if cell.fact is None else spans.largest(cell.fact.span)
        rank = -(bound * (last - first + 1)).upper() if bound.is_finite() else -bound
        smooth = model if is_smooth and bound.is_finite() else None
        heapq.heappush(self.heap, _Waiting(rank, first, last, cell, smooth, is_precise))

    def push(self, cell: Cell, bits: int = 0) -> None:
        """With `bits`, the cell's model is to be that precise; otherwise it is for a bound."""
        model = cuts.try_model(self.cover, cell, bits, self.depth)
        if cell.fact is not None and (value := cell.fact.value) is not None:
            self.is_infinite |= isinstance(value, Infinity)
            return self.notice([rules.scalar(value) * cuts.width(cell)] * (not self.is_infinite))
        assert not isinstance(model, Infinity)
        is_known = type(model) is not Scaled or model.exponent.error < 1
        is_coarse = isinstance(model, Model | Scaled) and model.block.is_coarse
        self.wait(cell, model, is_known and not is_coarse, bits > 0)

    def needed(self, part: _Waiting) -> int:
        """The bits that a part's own sum must have."""
        share = min(magnitude(part.rank / self.scale), 0) if self.scale > 0 else 0
        return max(self.bits + share, 0) + _GUARD

    def halve(self, part: _Waiting, is_steep: bool = False) -> None:
        """A steep model that is otherwise good serves both halves."""
        self.splits += 1
        for half in part.cell.cut((part.first + part.last) // 2 + HALF):
            if is_steep:
                model = rules.by_restriction(half, Block(self.needed(part)))
                self.wait(half, model, True, part.is_precise)
            else:
                self.push(half)

    def add_polynomial(self, part: _Waiting) -> bool:
        """Whether the sum of its polynomial is good enough."""
        count = part.last - part.first + 1
        model, total = totals.by_polynomial(part.cell, self.needed(part) + 30)
        error, size = model.error * count, abs(total) + abs(model.poly[0]) * count
        allowed = (self.scale + size - part.rank / 2**10) * power_of_two(-self.bits)
        allowed += 4 * total.rad()  # where the arguments are too wide for more, the radii show it
        if not (total.is_finite() and error.is_finite() and error.upper() <= allowed.upper()):
            return False
        self.notice([size.mid()])
        return True

    def take(self, part: _Waiting) -> None:
        length, model = part.last - part.first, part.model
        if length < self.short:
            if self.heap and length * self.term_cost > _PROJECTION:
                longest = max(self.heap, key=lambda x: x.last - x.first)
                if self.is_rough(longest):  # better to find that out before so dear a run
                    self.project([longest])
            return self.add_run(part.cell)
        if model is None or length < self.short * model_price(self.bits):
            return self.halve(part)
        steepness, bits = _steepness(model), self.needed(part)
        gentle = Block(bits).exponential_order / 5.5  # where the series of e^t just does
        if not part.is_precise and steepness < 4 * gentle * gentle:  # a few halvings to go
            self.push(part.cell, bits)
        elif type(model) is Scaled and not steepness < gentle:
            self.halve(part, is_steep=True)
        elif not self.add_polynomial(part):
            self.halve(part)

    def is_negligible(self, part: _Waiting) -> bool:
        if self.is_infinite:  # the rest need only be finite
            return part.rank.is_finite()
        return bool(-part.rank * len(self.heap) <= self.scale * power_of_two(-self.bits))

    def is_rough(self, part: _Waiting) -> bool:
        """Whether even a few terms in the middle of a part matter, and have no smooth model."""
        middle = (part.first + part.last) // 2
        few = Cell(middle - HALF, min(middle + _ROUGH_TERMS, part.last) + HALF, True)
        model = cuts.try_model(self.cover, few, 0, self.depth)
        if not isinstance(model, Model | Scaled):
            return False
        size = spans.largest(span_of(model)) * (part.last - part.first)
        return model.block.is_coarse and size > self.scale * power_of_two(-self.bits)

    def project(self, parts: Sequence[_Waiting]) -> None:
        """Refuse the sum if these parts, which are not smooth, cannot be taken term by term."""
        middle, before = (parts[0].first + parts[0].last) // 2, WORK.spent
        sample = self.cover.curve.run(middle, min(middle + 3, parts[0].last))
        cost = (WORK.spent - before) / len(sample)
        for value in sample:
            self.notice([value])
        left = sum(x.last - x.first + 1 for x in parts if not self.is_negligible(x))
        if left > limits.WORK / cost:
            raise Refused(
                f"not decided: the sum's terms jump, swing or have no bound near"
                f" {self.cover.curve.place(fmpq(middle))}, so they must be taken one by one,"
                f" and about {arb(left).str(2, radius=False)} of them matter"
            )

    def run(self) -> None:
        self.start()
        deadline = WORK.spent + _PROJECTION
        while self.heap and not self.is_negligible(self.heap[0]):
            is_long = self.splits > _SPLITS_PER_BIT * self.depth and WORK.spent > deadline
            if is_long and not self.is_projected:
                self.project(self.heap)
                self.short, self.is_projected = max(self.short, 8 * LONGEST_RUN), True
            self.take(heapq.heappop(self.heap))


def add_up(cover: Cover, bits: int) -> None:
    """Until the sum is known to about `bits` bits of the terms' total size."""
    with vast(cover.range, _VAST_WORK):
        _Summing(cover, bits, SHORT).run()


def bound_roughly(cover: Cover) -> None:
    """A few cuts in search of any finite bound on the terms."""
    [root] = cover
    waiting = [*_without_ends(root)]
    for _ in range(len(waiting) + 2 * _MOST_SPLITS):
        cell = waiting.pop(0)
        if cell.point is not None:
            rules.by_value(cover, cell)
        else:
            cuts.try_model(cover, cell, 4)
        if cell.fact is None or not spans.largest(cell.fact.span).is_finite():
            if cell.point is not None or cell.is_constant:
                return
            waiting += cell.cut(cuts.between(cell))
        if not waiting:
            return
