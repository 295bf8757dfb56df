"""Cut a plane until its largest value is known to the precision."""

from flint import arb, fmpq

from exactbeta.arithmetic.asymptotic.uniform import Bounds
from exactbeta.arithmetic.model import spans
from exactbeta.cover import folds
from exactbeta.cover.cells import Fact
from exactbeta.cover.plane.plane import Plane
from exactbeta.cover.plane.tiles import Tile
from exactbeta.cover.rules import scalar
from exactbeta.kernels.balls import power_of_two
from exactbeta.steering.search import search
from exactbeta.support import limits
from exactbeta.support.errors import Refused
from exactbeta.support.work import WORK, extra_bits

from .lines import lines_due, value_at
from .tiling import TOO_LONG, Tiling

_LEVEL = 0.01  # of the values: a range that is this narrow closes in on a limit
_GUARD = 40  # bits that a search along a line loses


class Searching(Tiling):
    """`points` are the members whose values were the largest, when they were tried."""

    def __init__(self, plane: Plane, bits: int) -> None:
        super().__init__(plane, limits.PLANE_WORK * max(bits / 120, 1))
        self.precision, self.far_bits = bits, bits + 8
        self.best = -spans.INFINITY
        self.points: list[tuple[fmpq, fmpq]] = []

    def is_met(self, fact: Fact | None) -> bool:
        if fact is None or self.best == spans.INFINITY:
            return fact is not None
        return bool(fact.span[1] <= self.best + abs(self.best) * power_of_two(-self.precision))

    def excess(self, bounds: Bounds) -> arb:
        return bounds.span[1] - self.best

    def is_promising(self, fact: Fact) -> bool:
        low, high = map(arb, fact.span)
        scale = abs(high).max(abs(self.best)) if self.best.is_finite() else abs(high)
        return self.is_met(fact) or bool(high.is_finite() and high - low <= scale * _LEVEL)

    def rank(self, tile: Tile) -> arb:
        return -arb(spans.INFINITY if tile.fact is None else tile.fact.span[1]).mid()

    def try_value(self, x: fmpq, y: fmpq) -> None:
        if (value := arb(spans.below(scalar(value_at(self.plane, x, y))))) > self.best:
            self.best = value
            self.points.append((x, y))

    def search_lines(self) -> None:
        for key in lines_due(self.plane):
            if WORK.spent > self.deadline:
                raise Refused(f"not decided: {TOO_LONG}")
            with extra_bits(_GUARD):
                if (cover := self.plane.line(*key)) is not None:
                    search(cover, self.precision, False, self.best)
                    self.best = self.best.max(spans.below(scalar(folds.supremum(cover))))

    def run(self) -> None:
        self.search_lines()
        self.cover_tiles()
        if not self.obstacles:
            self.search_lines()
