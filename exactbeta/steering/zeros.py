"""Cut a range until each cell has a sign, whichever it is, or is known to hold one zero."""

from collections.abc import Callable
from contextlib import suppress

from flint import ctx

from exactbeta.arithmetic.model import spans
from exactbeta.cover import rules, zeros
from exactbeta.cover.cells import LEFT, RIGHT, Cell, Cover
from exactbeta.kernels.balls import Scalar
from exactbeta.support.errors import NoModel, Unresolved

from . import cuts
from .signs import Obstacle, Settling

MOST_NAMED = 4  # roots, after which no more are looked for
_MOST_CUTS = 600  # of a condition's range; with more, its values are better taken as a mean's


class _Separating(Settling):
    def __init__(self, cover: Cover, bits: int) -> None:
        super().__init__(cover, is_strict=True)
        self.bits = bits

    def start(self, cell: Cell) -> None:
        """An identity is unlikely, and is looked for only once a model is level."""

    def is_open(self, cell: Cell) -> bool:
        return not (cell.parts or zeros.side(cell))

    def is_decisive(self, cell: Cell) -> bool:
        return False

    def at_ends(self, cell: Cell) -> None:
        """A part at the end may have a sign without any series."""
        for way in RIGHT, LEFT:
            is_open_end = spans.is_infinite(cell.end(way)) or not cell.is_whole
            if is_open_end and way not in cell.beside and cuts.is_wide(cell, way):
                cuts.nearer(cell, way)
                return
        super().at_ends(cell)

    def from_afar(self, cell: Cell) -> None:
        """Its sign changes, so a series that holds out to infinity would not start in time."""


class _Isolating(_Separating):
    def __init__(self, cover: Cover, bits: int) -> None:
        super().__init__(cover, bits)
        self.found: set[Cell] = set()

    def precision(self, cell: Cell) -> int:
        return max(super().precision(cell), self.bits)

    def is_open(self, cell: Cell) -> bool:
        return super().is_open(cell) and not (cell.trend or zeros.is_zero(cell))

    def is_decisive(self, cell: Cell) -> bool:
        if zeros.is_zero(cell) or (cell.trend and not zeros.side(cell)):
            self.found.add(cell)
        return len(self.found) > MOST_NAMED or (zeros.is_zero(cell) and cell.point is None)

    def at_point(self, cell: Cell) -> None:
        """It may be the root, and yet not be provably so. Its neighbours can still hold it."""
        rules.by_value(self.cover, cell)
        if self.is_open(cell):
            with suppress(Unresolved):
                rules.by_value(self.cover, cell, exactly=True)

    def by_models(self, cell: Cell) -> None:
        ends = [zeros.side(cell.beside.get(way)) for way in (LEFT, RIGHT)]
        if ends[0] * ends[1] >= 0:
            super().by_models(cell)
        if self.is_open(cell) and len(cell.beside) == 2:
            with suppress(NoModel):
                rules.by_monotony(self.cover, cell)
        if self.is_open(cell) and ends[0] * ends[1] < 0 and cuts.narrowness(cell):
            super().by_models(cell)  # which may show where it jumps


def isolate(cover: Cover) -> list[Obstacle]:
    """Until all the zeros are apart, or several are found."""
    return _Isolating(cover, ctx.prec).obstacles_met()


class _Dividing(_Separating):
    """The function is 1 or -1. A real point, or a tiny block, has next to no chance."""

    short = 200

    def __init__(self, cover: Cover, bits: int) -> None:
        super().__init__(cover, bits)
        self.cuts = 0

    def is_open(self, cell: Cell) -> bool:
        if not cell.is_whole:
            is_tiny = cell.fact is not None and cuts.narrowness(cell) > self.bits
            if is_tiny or cell.point is not None:
                return False
        return super().is_open(cell)

    def narrowest(self) -> int:
        return max(super().narrowest(), 2 * self.bits)

    def singled(self, values: list[Scalar]) -> list[int]:
        return [k for k in range(1, len(values)) if values[k] != values[k - 1]]

    def is_decisive(self, cell: Cell) -> bool:
        self.cuts += len(cell.parts)
        return self.cuts > _MOST_CUTS + 4 * self.bits


def divide(cover: Cover, bits: int) -> bool:
    """Until a condition is settled on each cell. Whether that was done, in few enough cuts."""
    dividing = _Dividing(cover, bits)
    return not dividing.obstacles_met() and not any(map(dividing.is_open, cover))


def sweep(cover: Cover, look: Callable[[Cell], bool], most: int) -> None:
    """`look` tries its rules on a cell, and says whether it needs no cut. It is asked `most` times.

    A cell between two points that have no sign is left, as a narrower one would have none either.
    """
    waiting = sorted(cover, key=lambda cell: cell.point is None)
    for cell in waiting:
        most -= 1
        if look(cell) or cell.point is not None or most < 0:
            continue
        ends = [x for x in cell.beside.values() if x.point is not None and not zeros.side(x)]
        if len(ends) < 2:
            waiting += sorted(cell.cut(cuts.middle(cell)), key=lambda part: part.point is None)
