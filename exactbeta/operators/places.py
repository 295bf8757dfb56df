"""Where a finished search puts an extreme, or in words why it cannot."""

from collections.abc import Sequence

from flint import arb

from exactbeta.cover import folds
from exactbeta.cover.cells import Cell, Cover
from exactbeta.kernels.balls import Scalar
from exactbeta.steering import cuts
from exactbeta.steering.search import undecided, where
from exactbeta.support.errors import DomainError, Unresolved

_NAMED = 4  # candidates in a message
_APART = 4  # widths between two cells, within which the one between was dropped only just
_NARROW = 1000  # a stretch is one place if the range is so many times as long


def _stretches(cells: Sequence[Cell]) -> list[list[Cell]]:
    found: list[list[Cell]] = []
    for cell in cells:
        if found:
            before = found[-1]
            reach = arb(before[-1].span[1] - before[0].span[0]).max(cell.span[1] - cell.span[0])
            if not cell.span[0] - before[-1].span[1] > _APART * reach:
                before.append(cell)
                continue
        found.append([cell])
    return found


def _is_narrow(cover: Cover, stretch: Sequence[Cell]) -> bool:
    low, high = stretch[0].span[0], stretch[-1].span[1]
    whole = arb(cover.range.last - cover.range.first)
    return bool(arb(high - low) * _NARROW < (whole if whole.is_finite() else abs(arb(high)) + 1))


def place_of(cover: Cover, bits: int, takes_ties: bool) -> Scalar:
    """With `takes_ties`, the least of several whole numbers."""
    name = cover.curve.body.variable
    cells = folds.attainers(cover)
    if not cells:
        raise DomainError(f"the extreme is only approached, and no {name} gives it")
    if (exact := folds.exact_place(cover, cells, takes_ties)) is not None:
        return exact
    stretches = _stretches(cells)
    if len(stretches) == 1 and _is_narrow(cover, cells) and (takes_ties or not cells[0].is_whole):
        try:
            return folds.place_among(cover, cells)
        except Unresolved:
            near = where(cover, cuts.member(cells[0]))
            raise undecided(
                f"it may jump near {near}, and only approach the extreme", bits
            ) from None
    named = [stretch[0] for stretch in stretches] if len(stretches) > 1 else [cells[0], cells[-1]]
    places = [where(cover, cuts.member(cell)) for cell in named]
    if len(cells) == 1 and cells[0].is_finite:
        places = [f"from {where(cover, cells[0].span[0])} to {where(cover, cells[0].span[1])}"]
    listed = ", ".join(places[:_NAMED]) + ", ..." * (len(places) > _NAMED)
    raise undecided(f"the extreme may be taken at more than one place: {listed}", bits)
