"""Where to hand a sum or an integral over to a series at an end, and how long a series."""

import math
from contextlib import suppress

from flint import arb, fmpq

from exactbeta.arithmetic.asymptotic.arithmetic import with_series
from exactbeta.arithmetic.asymptotic.numbers import Deeper, Early
from exactbeta.arithmetic.asymptotic.powers import FLAT, LOGARITHM
from exactbeta.arithmetic.asymptotic.swings import swings_in
from exactbeta.arithmetic.model import spans
from exactbeta.cover import ends
from exactbeta.cover.cells import LEFT, Cell, Cover
from exactbeta.cover.family import Family
from exactbeta.kernels.balls import magnitude, power_of_two
from exactbeta.primitives.offset import collapsed
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import NoClosedForm, NoModel, Refused, Swings
from exactbeta.support.work import WORK, OutOfWork, extra_bits, spend

from . import cuts
from .budgets import ROUGH_BITS
from .series import is_crude

_DEPTHS = 2, 4, 6, 8, 12, 16, 24, 32, 48
_DOUBLING_DEPTH = 10  # at which a series costs twice what a short one does; then it is quadratic
_MOST_SWINGS = 1 << 13  # the n up to which a part that swings is followed
_MOST_MODELS = 1 << 10  # terms of a sum, when each is a model
_PAST_PARAMETERS = 8  # times its largest parameter, past which a law's terms are falling fast


def doubt(cell: Cell) -> arb:
    assert cell.total is not None
    return arb(0) if isinstance(cell.total, Infinity) else arb(cell.total).rad()


def _price(depth: int) -> float:
    return 1 + (depth / _DOUBLING_DEPTH) ** 2


def _fall(cell: Cell) -> tuple[float, bool]:
    """The power of n by which the doubt in its total falls, and whether a swing sets that."""
    assert cell.tail is not None
    series, jacobian = cell.tail.rest, 1 if spans.is_infinite(cell.tail.end) else -1
    if series.scale:  # a power whose exponent is a range
        series = series.plain(FLAT)
    for (rate, logs), c in series.terms.items():
        if swings_in(c):
            return -float(rate) - jacobian, True
        if cell.is_whole and (
            logs < 0 or logs.denominator > 1
        ):  # it is only set beside an integral
            return -float(rate), False
    return (math.inf if series.rest is None else -float(series.rest[0]) - jacobian), False


class EndTotals:
    """`bit_cost` is the work that it takes to come twice as near an end without a series."""

    def __init__(self, cover: Cover, bits: int, bit_cost: float) -> None:
        self.cover, self.bits, self.bit_cost = cover, bits, bit_cost
        self.is_rough = bits <= ROUGH_BITS
        self.short_cost = 0.0  # of a short series
        self.doubts: dict[tuple[int, Cell | None], list[arb]] = {}  # so far, at each end

    def _part(self, cell: Cell, way: int, start: fmpq) -> Cell:
        if magnitude(start) > cuts.FARTHEST_BITS:
            raise Refused("not decided: it converges too slowly")
        with extra_bits(magnitude(start)):
            return cuts.part_from(cell, way, start)

    def _later(self, cell: Cell, way: int) -> Cell:
        sizes = [magnitude(collapsed(x)) for x in self.cover.curve.captured]
        start = _PAST_PARAMETERS * fmpq(2) ** max(sizes, default=0)
        if spans.is_infinite(cell.end(way)) and cell.span[way == LEFT] * way < start / 2:
            return self._part(cell, way, start)
        return cuts.nearer(cell, way)

    def close(self, cell: Cell, way: int, depth: int = _DEPTHS[0]) -> Cell:
        """Give a total to the part of a cell that is at one end, and return that part."""
        while cuts.is_wide(cell, way):
            cell = cuts.nearer(cell, way)
        while True:
            try:
                before = WORK.spent
                ends.by_series_total(self.cover, cell, way, depth)
                self.short_cost = (WORK.spent - before) / _price(depth)
                if cell.tail and cell.tail.rest.terms and not self.is_rough and is_crude(cell.tail):
                    raise Early
                return cell
            except Early:
                cell = self._later(cell, way)
            except Deeper:
                if (depth := 2 * depth) > (_DEPTHS[1] if self.is_rough else _DEPTHS[-1]):
                    raise Refused("not decided: it is not known whether it converges") from None

    def _moved(self, cell: Cell) -> Cell:
        """For a part of a cell that had a total."""
        while True:
            assert cell.tail is not None
            try:
                ends.by_tail_total(cell)
                return cell
            except Early:
                cell = cuts.nearer(cell, cell.tail.way)

    def _best_depth(self, depth: int, fall: float, lacking: int) -> int:
        def cost(deeper: int) -> float:
            series = self.short_cost * _price(deeper) if deeper > depth else 0
            return float(series + self.bit_cost * lacking / (fall + deeper - depth))

        return min([depth, *(deeper for deeper in _DEPTHS if deeper > depth)], key=cost)

    def improve(self, cell: Cell, allowed: arb) -> Cell | None:
        """A part nearer the end, whose total is in less doubt. None if only rounding is left."""
        tail, before = cell.tail, doubt(cell)
        assert tail is not None
        is_steep = any(power > LOGARITHM for power in tail.rest.scale)
        if is_steep:
            return self._moved(cuts.nearer(cell, tail.way))
        fall, is_swinging = with_series(lambda ar: _fall(cell), 0)
        end = tail.way, cell.beside.get(tail.way)
        earlier = self.doubts.setdefault(end, [])
        is_stalled = len(earlier) > 1 and not 2 * before < earlier[-2]
        earlier.append(before)
        if fall == math.inf or self.is_rough or is_stalled:
            return None
        has_parameters = bool(tail.rest.scale) or isinstance(self.cover.curve, Family)
        allowed = allowed.max(before * power_of_two(-self.bits))  # the bulk may not be found yet
        lacking, depth = max(magnitude(before / allowed), 0) + 4, tail.rest.frame.depth
        start = fmpq(ends.start_of(cell, tail.end, tail.way))
        deeper = depth if is_swinging or has_parameters else self._best_depth(depth, fall, lacking)
        later = start * 2 ** min(math.ceil(lacking / (fall + deeper - depth or 1e-9)), 1 << 20)
        if is_swinging and not has_parameters and later > _MOST_SWINGS:
            raise Swings
        if cell.is_whole and isinstance(self.cover.curve, Family) and later > _MOST_MODELS:
            raise NoModel("not decided: a sum that converges so slowly has no model in a parameter")
        part = self._part(cell, tail.way, later)
        if deeper > depth:
            with suppress(NoClosedForm, OutOfWork):
                return self.close(part, tail.way, deeper)
            spend(0)  # the caller's own allowance may be the one that was met
            self.short_cost, part = math.inf, part.pieces()[0 if tail.way == LEFT else -1]
        return self._moved(part)
