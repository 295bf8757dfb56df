"""Settle a function's sign all over a plane, or find a point at which it is wrong."""

from flint import arb, fmpq

from exactbeta.arithmetic.asymptotic.uniform import Bounds
from exactbeta.cover.cells import Fact
from exactbeta.cover.folds import sign_over
from exactbeta.cover.plane import folds
from exactbeta.cover.plane.plane import Plane, Ruler
from exactbeta.cover.rules import scalar
from exactbeta.kernels.truth import NO, YES
from exactbeta.steering import signs
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, Refused, reason_of
from exactbeta.support.work import WORK, Postponed, scope, spend

from .lines import lines_due, value_at
from .tiling import TOO_LONG, Tiling

_FIRST_LINES = (
    4  # from each end, which are tried before any tile: most claims that fail do so there
)


class Settling(Tiling):
    def __init__(self, plane: Plane, is_strict: bool) -> None:
        super().__init__(plane, limits.PLANE_WORK)
        self.is_strict = is_strict
        self.witness: tuple[fmpq, fmpq] | None = None
        self.false_line: tuple[Ruler, int] | None = None
        self.open_lines: dict[tuple[Ruler, int], list[signs.Obstacle] | str] = {}

    def is_met(self, fact: Fact | None) -> bool:
        return folds.is_positive(fact, self.is_strict)

    def excess(self, bounds: Bounds) -> arb:
        return -arb(bounds.bracket[0])

    def is_promising(self, fact: Fact) -> bool:
        return self.is_met(fact)

    def try_value(self, x: fmpq, y: fmpq) -> None:
        value = scalar(value_at(self.plane, x, y))
        if not self.is_over and (value < 0 or (self.is_strict and value <= 0)):
            self.witness, self.is_over = (x, y), True

    def settle_lines(self) -> None:
        for key in lines_due(self.plane):
            if self.is_over:
                return
            try:
                with scope(ceiling=self.deadline - WORK.spent):
                    if (cover := self.plane.line(*key)) is None:
                        continue
                    obstacles = signs.settle(cover, self.is_strict)
            except Postponed:
                spend(0)  # the caller's own ceiling may be the one that was met
                self.open_lines[key] = TOO_LONG
                return
            except Refused as error:
                self.open_lines[key] = reason_of(error)
                continue
            except DomainError as error:
                if not key[0].axis or self.plane.sheet.is_fixed:
                    raise
                self.open_lines[key] = str(error)  # the place may lie outside the range
                continue
            holds = sign_over(cover, self.is_strict)[0]
            if holds is NO:
                self.false_line, self.is_over = key, True
            elif holds is not YES:
                self.open_lines[key] = obstacles

    def run(self) -> None:
        for ruler in self.plane.reach:
            if self.plane.range.is_whole and not ruler.axis:
                self.plane.reach[ruler] = _FIRST_LINES
        self.settle_lines()
        self.cover_tiles()
        self.settle_lines()
