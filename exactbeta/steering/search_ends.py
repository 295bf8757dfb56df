"""When a search turns to a series. Closed forms take long to load, so that is left until needed."""

from flint import arb

from exactbeta.arithmetic.model import spans
from exactbeta.cover.cells import LEFT, RIGHT, Cell, Cover
from exactbeta.support.errors import DomainError, Refused, Unresolved
from exactbeta.support.work import OutOfWork, spend

from . import cuts

# The widths at which a cell that still has a poor model gets a series. At a point, the slope
# mostly settles it sooner, and for less.
_AT_OPEN_END, _AT_POINT = 2**-4, 2**-40
_SWINGING_BITS = 200  # of the n up to which the other terms may yet outweigh one that swings


class SearchEnds:
    def __init__(self, cover: Cover, unit: arb) -> None:
        self.cover, self.unit = cover, unit
        # For a point, or for an end of the range: the width below which it is worth another try.
        self.due: dict[tuple[Cell | None, int], arb] = {}

    def by_tail(self, cell: Cell, bits: int) -> None:
        from . import series

        series.try_tail(self.cover, cell, bits)

    def narrow(self, cell: Cell) -> bool:
        """For a cell without a good model. Whether it was cut at an end, or given a series."""
        if cell.tail is not None and cell.is_at_end:
            from .series import keeps_swinging

            if cuts.size(cell) > _SWINGING_BITS and keeps_swinging(cell):
                raise Refused("not decided: a bounded part of it, such as a sine, keeps swinging")
            cuts.nearer(cell, cell.tail.way)
            return True
        for way in RIGHT, LEFT:
            if spans.is_infinite(cell.end(way)):
                self._out_to_infinity(cell, way)
            elif not cell.is_whole and self._is_due(cell, way):
                self._beside(cell, way)
            if cell.parts or cell.is_at_end or cell.is_constant:
                return True
        return False

    def _is_due(self, cell: Cell, way: int) -> bool:
        other, width = cell.beside.get(way), cuts.width(cell)
        if other is not None and not cuts.is_simple(cell.end(way), width):
            return False
        first = self.unit * (_AT_OPEN_END if other is None else _AT_POINT)
        return bool(width < self.due.get((other, way), first))

    def _beside(self, cell: Cell, way: int) -> None:
        """An open end has no value to stand for it, so there the series is needed."""
        from . import series

        other, width = cell.beside.get(way), cuts.width(cell)
        self.due[other, way] = arb(0) if other is None else width * width / self.unit
        try:
            series.expand(self.cover, cell, way, is_needed=other is None)
        except (Refused, DomainError) as error:
            spend(0)  # the caller's own allowance may be the one that was met
            if other is None and isinstance(error, Unresolved):
                raise

    def _out_to_infinity(self, cell: Cell, way: int) -> None:
        from . import series

        try:
            series.expand(self.cover, cell, way)
        except (Unresolved, OutOfWork):
            raise
        except (Refused, DomainError):
            if series.cut_off_far(cell.pieces()[0 if way == LEFT else -1], way) is None:
                raise
