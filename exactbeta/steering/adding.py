"""What the cutting of a sum and of an integral have in common.

Cells wait in a heap, with the one whose total is in most doubt first. A smooth one is added up
through the polynomial of its model. Those that are left when the first is negligible keep their
bounds. Nothing is assumed about where the mass lies.
"""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from flint import arb, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Block, Model, Scaled, Value, norm
from exactbeta.cover import rules, totals
from exactbeta.cover.cells import Cell, Cover
from exactbeta.cover.family import Family
from exactbeta.kernels.balls import magnitude, power_of_two
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import Unresolved

from . import cuts
from .budgets import ROUGH_BITS

GUARD = 12  # bits, for the errors of a few thousand cells to add up in
_WIDE_SPLITS = 100  # past which it is better to narrow the parameters than the cells


class Waiting(NamedTuple):
    rank: arb  # minus the bound on the doubt in its total, so that the largest comes first
    serial: int
    cell: Cell
    model: Value | None = None  # if it is smooth
    is_precise: bool = False  # whether the model has all the bits that are needed, or a bound's


def _steepness(model: Value | None) -> arb:
    return norm(model.exponent.poly.derivative()) if type(model) is Scaled else arb(0)


class Adding(ABC):
    def __init__(self, cover: Cover, bits: int) -> None:
        self.cover, self.bits = cover, bits
        self.scale = arb(0)  # about the largest part so far
        self.is_infinite = False
        self.is_family = isinstance(cover.curve, Family)  # then only values keep the parameters
        self.heap: list[Waiting] = []
        self.serial, self.splits = count(), 0

    @abstractmethod
    def depth(self, cell: Cell) -> int:
        """The bits that may cancel in an exponent."""

    @abstractmethod
    def open(self, cell: Cell) -> None:
        """Look at a new cell."""

    @property
    def allowed(self) -> arb:
        return self.scale * power_of_two(-self.bits)

    def notice(self, samples: Sequence[fmpq | arb | Model | Infinity]) -> None:
        self.is_infinite |= Infinity in map(type, samples)
        finite = (x for x in samples if not isinstance(x, Infinity))
        size = sum((abs(x.poly[0] if isinstance(x, Model) else arb(x)) for x in finite), arb(0))
        self.scale = self.scale.max(size.abs_lower())

    def wait(self, cell: Cell, model: Value | None = None, is_precise: bool = False) -> None:
        bound = spans.INFINITY if cell.fact is None else spans.largest(cell.fact.span)
        if bound.is_finite() and cell.is_finite:
            part = Waiting(-(bound * cuts.width(cell)).upper(), next(self.serial), cell, model)
        else:
            part = Waiting(-spans.INFINITY, -next(self.serial), cell)
        heapq.heappush(self.heap, part._replace(is_precise=is_precise))

    def push(self, cell: Cell, bits: int = 0) -> None:
        """With `bits`, the cell's model is to be that precise; otherwise it is for a bound."""
        model = cuts.try_model(self.cover, cell, bits, self.depth(cell))
        if cell.fact is not None and (value := cell.fact.value) is not None:
            is_finite = not isinstance(value, Infinity)
            return self.notice([rules.scalar(value) * cuts.width(cell) if is_finite else value])  # type: ignore[list-item]
        assert not isinstance(model, Infinity)
        is_known = type(model) is not Scaled or model.exponent.error < 1
        is_coarse = isinstance(model, Model | Scaled) and model.block.is_coarse
        self.wait(cell, model if is_known and not is_coarse else None, bits > 0)

    def needed(self, part: Waiting) -> int:
        """The bits that a part's own total must have."""
        share = min(magnitude(part.rank / self.scale), 0) if self.scale > 0 else 0
        return max(self.bits + share, 0) + GUARD

    def split(self, cell: Cell, place: fmpq) -> None:
        self.splits += 1
        is_wide = self.is_family or self.bits <= ROUGH_BITS
        if is_wide and self.splits > _WIDE_SPLITS + self.bits:
            raise Unresolved("no bound was found that holds as its parameters move")
        for part in cell.cut(place):
            self.open(part)

    def add_polynomial(self, part: Waiting) -> bool:
        """Whether the total of its polynomial is good enough."""
        length = cuts.width(part.cell)
        model, total = totals.by_polynomial(part.cell, self.needed(part) + 30)
        error, size = model.error * length, abs(total) + abs(model.poly[0]) * length
        allowed = (self.scale + size - part.rank / 2**10) * power_of_two(-self.bits)
        allowed += 4 * total.rad()  # where the arguments are too wide for more, the radii show it
        if not (total.is_finite() and error.is_finite() and error.upper() <= allowed.upper()):
            return False
        self.notice([size.mid()])
        return True

    def by_model(self, part: Waiting) -> None:
        """For a smooth part. A steep model that is otherwise good serves both its halves."""
        steepness, bits = _steepness(part.model), self.needed(part)
        gentle = Block(bits).exponential_order / 5.5  # where the series of e^t just does
        if not part.is_precise and steepness < 4 * gentle * gentle:  # a few halvings to go
            self.push(part.cell, bits)
        elif type(part.model) is Scaled and not steepness < gentle:
            self.splits += 1
            for half in part.cell.cut(cuts.between(part.cell)):
                if half.low is not half.high:
                    self.wait(half, rules.by_restriction(half, Block(bits)), part.is_precise)
        elif not self.add_polynomial(part):
            self.split(part.cell, cuts.between(part.cell))

    def is_negligible(self, part: Waiting) -> bool:
        if self.is_infinite:  # the rest need only be finite
            return part.rank.is_finite()
        return bool(-part.rank * len(self.heap) <= self.allowed)
