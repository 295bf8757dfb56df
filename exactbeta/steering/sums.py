"""Cut a range of whole numbers until its sum is known to the precision.

A short cell is summed term by term, a smooth one through its model, and any other is halved.
"""

import heapq
from collections.abc import Sequence

from flint import arb, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Model, Scaled, span_of
from exactbeta.cover import rules, totals
from exactbeta.cover.cells import RIGHT, Cell, Cover, Range
from exactbeta.cover.family import Family
from exactbeta.kernels.balls import HALF
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, Refused
from exactbeta.support.work import WORK, extra_bits, one_of

from . import cuts
from .adding import GUARD, Adding, Waiting
from .budgets import vast

SHORT = 600  # terms that cost about what a block's two models and their sum do, at 30 digits
LONGEST_RUN = 4096  # terms that are held at once
_FEW = 200  # terms that are quicker in one run than in three
_FEW_MODELS = 8  # terms that cost about what a cut does, when each is a model
_PROJECTION = 3e6  # nominal microseconds after which a sum must show that it can be finished,
_SPLITS_PER_BIT = 40  # if it has been halved so often for each bit of its length
_VAST_WORK = 15 * limits.VAST_WORK  # the estimates for series of that order are so much too high
_BIT_COST = 2500  # nominal microseconds to go twice as far by blocks, at 30 digits
_ROUGH_TERMS = 16  # over which any function that is worth modelling is smooth
_MOST_SPLITS = 12  # in search of a rough bound, before the block sum is left to do it


def model_price(bits: int) -> int:
    """A model's cost in terms, over that at 30 digits. Its order grows with the bits."""
    return max(bits // 120, 1)


def _length(part: Waiting) -> int:
    first, last = part.cell.counts
    return last - first + 1


def _without_ends(cell: Cell) -> tuple[Cell, Cell, Cell]:
    """The ends are often special, as where k ln k has k = 0."""
    first, last = cell.counts
    left, rest = cell.cut(first + HALF)
    inner, right = rest.cut(last - HALF)
    return left, inner, right


class _Summing(Adding):
    def __init__(self, cover: Cover, bits: int, short: int) -> None:
        super().__init__(cover, bits)
        self.short, self.is_projected = short, False
        self.term_cost = 0.0  # of the dearer end
        self.size = 0  # of the counts, in bits

    def depth(self, cell: Cell) -> int:
        """Exponents such as k ln k cancel, and what is left of them must still be known well."""
        return self.size + GUARD

    def open(self, cell: Cell) -> None:
        self.push(cell)

    def start(self, root: Cell) -> None:
        first, last = root.counts
        self.size = max(abs(first), abs(last), 1).bit_length()
        if last - first < min(_FEW, 2 * self.short):
            return self.add_run(root)
        left, inner, right = _without_ends(root)
        for end in left, right:
            before = WORK.spent
            with one_of(min(last - first, self.short)):  # at least so many terms will be taken
                self.add_run(end)
            self.term_cost = max(self.term_cost, WORK.spent - before)
            if end is left:
                (self.add_run if last - first < 6 * self.short else self.push)(inner)

    def add_run(self, cell: Cell) -> None:
        first, last = cell.counts
        for start in range(first, last + 1, LONGEST_RUN):
            run = cell
            if start + LONGEST_RUN <= last:
                run, cell = cell.cut(start + LONGEST_RUN - HALF)
            with one_of((last - first) // LONGEST_RUN or 1):
                values = totals.by_terms(self.cover, run)
            assert run.total is not None
            self.notice([run.total, values[0], values[-1], values[len(values) // 2]])

    def take(self, part: Waiting) -> None:
        length = _length(part)
        if length <= self.short:
            if self.heap and length * self.term_cost > _PROJECTION:
                longest = max(self.heap, key=_length)
                if self.is_rough(longest):  # better to find that out before so dear a run
                    self.project([longest])
            self.add_run(part.cell)
        elif part.model is None or self.is_family or length <= self.short * model_price(self.bits):
            self.split(part.cell, cuts.between(part.cell))
        else:
            self.by_model(part)

    def is_rough(self, part: Waiting) -> bool:
        """Whether even a few terms in the middle of a part matter, and have no smooth model."""
        first, last = part.cell.counts
        middle = (first + last) // 2
        few = Cell(middle - HALF, min(middle + _ROUGH_TERMS, last) + HALF, True)
        model = cuts.try_model(self.cover, few, 0, self.depth(few))
        if not isinstance(model, Model | Scaled):
            return False
        return (
            model.block.is_coarse and spans.largest(span_of(model)) * _length(part) > self.allowed
        )

    def project(self, parts: Sequence[Waiting]) -> None:
        """Refuse the sum if these parts, which are not smooth, cannot be taken term by term."""
        first, last = parts[0].cell.counts
        middle, before = (first + last) // 2, WORK.spent
        sample = self.cover.curve.run(middle, min(middle + 3, last))
        cost = (WORK.spent - before) / len(sample)
        for value in sample:
            self.notice([value])
        left = sum(_length(x) for x in parts if not self.is_negligible(x))
        if left > limits.WORK / cost:
            raise Refused(
                f"not decided: the sum's terms jump, swing or have no bound near"
                f" {self.cover.curve.place(fmpq(middle))}, so they must be taken one by one,"
                f" and about {arb(left).str(2, radius=False)} of them matter"
            )

    def run(self, root: Cell) -> None:
        self.start(root)
        deadline = WORK.spent + _PROJECTION
        while self.heap and not self.is_negligible(self.heap[0]):
            is_long = self.splits > _SPLITS_PER_BIT * self.depth(root) and WORK.spent > deadline
            if is_long and not self.is_projected:
                self.project(self.heap)
                self.short, self.is_projected = max(self.short, 8 * LONGEST_RUN), True
            self.take(heapq.heappop(self.heap))


def add_up(cover: Cover, bits: int) -> None:
    """Until the sum is known to about `bits` bits of the terms' total size."""
    [root] = cover
    with vast(cover.range, _VAST_WORK):
        _Summing(cover, bits, SHORT).run(root)


def add_up_endless(cover: Cover, bits: int) -> None:
    """Likewise to infinity. A series takes over, from ever later on until it is good enough."""
    from .end_totals import EndTotals, doubt

    summing = _Summing(cover, bits, _FEW_MODELS if isinstance(cover.curve, Family) else SHORT)
    ends = EndTotals(cover, bits, _BIT_COST * (bits / 120) ** 2)
    [cell] = cover
    try:
        last: Cell | None = ends.close(cell, RIGHT)
    except DomainError:  # a term will show where it has no value
        cover.curve.at(cuts.member(cell.pieces()[-1]))
        raise
    while last is not None:
        assert last.total is not None
        summing.notice([last.total])
        for piece in cell.pieces()[:-1]:
            size = cuts.size(piece)
            with vast(Range(*piece.span), _VAST_WORK), extra_bits(size + size.bit_length()):
                summing.run(piece)
        if summing.is_infinite or doubt(last) <= summing.allowed:
            return
        cell, last = last, ends.improve(last, summing.allowed)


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
