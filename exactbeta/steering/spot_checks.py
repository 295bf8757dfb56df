"""A guard against our own faults: what was proven on a few cells is set against values in them."""

from collections.abc import Sequence

from flint import ctx

from exactbeta.cover import rules
from exactbeta.cover.cells import Cell, Cover
from exactbeta.kernels.truth import YES, less
from exactbeta.support.errors import DomainError, Refused, bug
from exactbeta.support.work import extra_bits

from . import cuts

_CHECKED = 3  # cells, besides those that the answer comes from
_BITS = 64  # of a value, beyond those that its place needs


def _contradicts(cover: Cover, cell: Cell) -> bool:
    assert cell.fact is not None
    place = cuts.member(cell)
    try:
        with extra_bits(min(_BITS + 2 * cuts.size(cell) - ctx.prec, 0)):
            value = rules.scalar(cover.curve.at(place))
    except DomainError:
        return True
    except Refused:  # such as an exponent past the limit
        return False
    low, high = cell.fact.span
    has_other_sign = cell.fact.side != 0 and less(value * cell.fact.side, 0) is YES
    return has_other_sign or less(value, low) is YES or less(high, value) is YES


def spot_check(cover: Cover, decisive: Sequence[Cell] = ()) -> None:
    """Raises `Refused` if a value lies outside what was proven of its cell."""

    def is_argued(cell: Cell) -> bool:
        return cell.fact is not None and cell.fact.rule != rules.VALUES

    argued = [*filter(is_argued, cover)]
    spread = argued[:: max(len(argued) // _CHECKED, 1)][:_CHECKED]
    for cell in {*spread, *argued[-1:], *filter(is_argued, decisive[:1])}:
        if _contradicts(cover, cell):
            raise bug(f"the value at {cover.curve.place(cuts.member(cell))} contradicts a bound")
