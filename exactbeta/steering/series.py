"""How near an end to take a series, and how many terms of it."""

from contextlib import suppress

from flint import arb, fmpq

from exactbeta.arithmetic.asymptotic.numbers import Deeper, Early
from exactbeta.arithmetic.asymptotic.powers import FLAT
from exactbeta.arithmetic.asymptotic.swings import swings_in
from exactbeta.arithmetic.asymptotic.tail import Tail
from exactbeta.arithmetic.model import spans
from exactbeta.cover import ends
from exactbeta.cover.cells import LEFT, Cell, Cover
from exactbeta.support.errors import DomainError, Refused
from exactbeta.support.work import spend

from . import cuts

DEPTHS = 4, 8, 16, 32  # the last takes seconds
_SPARE = 3  # powers of n between the first term and the rest, which then seldom hides a sign


def try_identity(cover: Cover, cell: Cell) -> bool:
    with suppress(Refused, DomainError):
        ends.by_identity(cover, cell)
    spend(0)  # the caller's own allowance may be the one that was met
    return cell.is_constant


def try_tail(cover: Cover, cell: Cell, bits: int) -> None:
    """What the series that a cell has inherited says of it."""
    if cell.is_at_end:
        with suppress(Early, Deeper, Refused):
            ends.by_tail(cover, cell)
        spend(0)
    else:
        ends.by_tail_model(cell, bits)


def keeps_swinging(cell: Cell) -> bool:
    """Whether the first term of a cell's series has no sign, however far out it is taken."""
    if cell.tail is None or not cell.is_at_end or cell.tail.base:
        return False
    rest = cell.tail.rest
    c = rest.terms.get(rest.top() or FLAT)
    return c is not None and bool(swings_in(c)) and rest.frame.ball(c).contains(0)


def _needs_depth(tail: Tail, depth: int) -> bool:
    rest = tail.rest
    if rest.rest is None:
        return False
    if rest.top() not in rest.terms:
        return True
    return depth < DEPTHS[1] and rest.rest[0] > rest.lead()[0][0] - _SPARE


def is_crude(tail: Tail) -> bool:
    """Whether the remainder outweighs the terms, so that a later start has a better bound."""
    bracket = tail.rest.bracket()
    sizes = [size * bracket.frame.top(power) for power, size in bracket.parts()]
    return bool(bracket.rest) and not sizes[-1] < sum(sizes[:-1], arb(0))


def expand(cover: Cover, cell: Cell, way: int, is_needed: bool = True) -> None:
    """Give a series to the part of a cell that is at one end. Raises `Refused` if none is found.

    Unless it `is_needed`, only a short series is tried, and only at the cell's present width.
    """
    depths = [*(DEPTHS if is_needed else DEPTHS[:2])]
    while cuts.is_wide(cell, way):
        cell = cuts.nearer(cell, way)
    while True:
        try:
            ends.by_series(cover, cell, way, depths[0], spans.is_infinite(cell.end(way)))
            if cell.tail is None or cell.is_constant:
                return
            if _needs_depth(cell.tail, depths[0]):
                raise Deeper
            if is_crude(cell.tail) and is_needed:
                raise Early
            return
        except Early:
            if not is_needed:
                raise Refused("not decided: its series holds only nearer the end") from None
            cell = cuts.nearer(cell, way)
        except Deeper:
            depth = depths.pop(0)
            if depth == DEPTHS[1] and try_identity(cover, cell):
                return
            if not depths:
                reason = f"its terms cancel, as far as {depth} powers were taken"
                raise Refused(f"not decided: {reason}") from None


def try_far(cover: Cover, cell: Cell, way: int) -> None:
    """Give a long finite cell the series that holds out to infinity, if one holds all over it."""
    with suppress(Early, Refused, DomainError):
        for depth in DEPTHS[:2]:
            with suppress(Deeper):
                ends.by_series(cover, cell, way, depth, is_endless=True)
                if cell.tail is None or not _needs_depth(cell.tail, depth):
                    break
    spend(0)


def cut_off_far(cell: Cell, way: int) -> Cell | None:
    """Without a series, only a plain range can settle an endless cell, and only far out."""
    if cell.span[way == LEFT] * way >= cuts.WITHOUT_SERIES:
        return None
    return cuts.part_from(cell, way, fmpq(cuts.WITHOUT_SERIES))
