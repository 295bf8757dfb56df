"""What the facts on all the cells prove together: a sign, a supremum and its place."""

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING

from flint import arb, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.spans import Span
from exactbeta.kernels.balls import Scalar
from exactbeta.kernels.truth import NO, UNKNOWN, YES, Truth, at_most, less
from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Infinity, sign
from exactbeta.support.errors import Unresolved

from .cells import LEFT, RIGHT, Cell, Cover, Fact
from .rules import is_continuous

if TYPE_CHECKING:
    from exactbeta.arithmetic.exact import forms


def _fact(cell: Cell) -> Fact:
    if cell.fact is None:
        raise Unresolved("it is not known to have a value all over its range")
    return cell.fact


def extent(cover: Cover) -> Span:
    """A range that holds every value."""
    found = (spans.EVERYTHING if cell.fact is None else cell.fact.span for cell in cover)
    return spans.holding([end for span in found for end in span])


def is_positive(cell: Cell, is_strict: bool) -> Truth:
    """YES if all the cell's values are positive, and NO if none is. Unless strict, 0 counts."""
    if (fact := cell.fact) is None:
        return UNKNOWN
    low, high = fact.span
    if fact.side == 1 or (not is_strict and at_most(0, low) is YES):
        return YES
    if fact.side == -1 or (is_strict and at_most(high, 0) is YES):
        return NO
    for way, side in cell.exceeds.items():
        if side == 1 and (other := cell.beside[way].fact) and at_most(0, other.span[0]) is YES:
            return YES
    return UNKNOWN


def sign_over(cover: Cover, is_strict: bool) -> tuple[Truth, Cell | None]:
    """Whether it is positive everywhere; and the first cell where it is not, or else may not be."""
    verdicts = [(is_positive(cell, is_strict), cell) for cell in cover]
    for wanted in NO, UNKNOWN:
        for verdict, cell in verdicts:
            if verdict is wanted:
                return verdict, cell
    return YES, None


def is_beaten(cell: Cell) -> bool:
    """Whether one value of another cell is above all of this one's."""
    if -1 in cell.exceeds.values():
        return True
    is_point = cell.point is not None
    return is_point and any(other.exceeds.get(-way) == 1 for way, other in cell.beside.items())


def reached(fact: Fact) -> Scalar:
    """The supremum is at least this."""
    if fact.limit is None:
        return fact.span[0]
    return spans.greatest(fact.span[0], spans.below(fact.limit))


def contenders(cover: Cover) -> tuple[Scalar, list[Cell]]:
    """A number that the supremum is at least, and the cells outside which no value can attain it.

    The supremum is that of these cells. Being beaten is strict, so it cannot go round in a circle.
    """
    cells = [*cover]
    floor = reduce(spans.greatest, (reached(_fact(cell)) for cell in cells))
    cells = [cell for cell in cells if less(_fact(cell).span[1], floor) is not YES]
    return floor, [cell for cell in cells if not is_beaten(cell)]


def supremum(cover: Cover) -> Enclosure | Infinity:
    floor, cells = contenders(cover)
    top = reduce(spans.greatest, (_fact(cell).span[1] for cell in cells))
    if len(cells) == 1 and (value := _fact(cells[0]).value) is not None:
        return value
    if at_most(top, floor) is not YES:
        return spans.hull((floor, top))
    return Infinity(sign(floor)) if spans.is_infinite(floor) else floor


def candidates(cover: Cover) -> tuple[list[Scalar], list["forms.Value | Infinity"]] | None:
    """Places and limits, if the supremum is the largest of those limits and of the values there."""
    places: list[Scalar] = []
    limits: list[forms.Value | Infinity] = []
    floor, cells = contenders(cover)
    for cell in (attainers(cover) or cells) if floor == spans.INFINITY else cells:
        fact = _fact(cell)
        if fact.value is not None and (member := _first_member(cell)) is not None:
            places.append(member)
        elif fact.approach == -1 and cell.tail is not None:
            limits.append(Infinity(1) if fact.limit == spans.INFINITY else cell.tail.base)
        else:
            return None
    return places, limits


def _first_member(cell: Cell) -> Scalar | None:
    if cell.is_whole and not spans.is_infinite(cell.low):
        return cell.span[0]
    return cell.point


def attainers(cover: Cover) -> list[Cell]:
    """The cells in which the supremum may be attained. None are left if it is only approached."""
    floor, cells = contenders(cover)
    if floor == spans.INFINITY:
        return [cell for cell in cells if not _fact(cell).is_finite]
    if all(_fact(cell).approach == -1 for cell in cells):
        return []
    return cells


def _lead(cover: Cover, cell: Cell, best: Cell) -> int:
    """The sign of the difference of two cells' values. Raises `Unresolved`."""
    value, top = _fact(cell).value, _fact(best).value
    if isinstance(value, Infinity) and isinstance(top, Infinity):
        return sign(sign(value) - sign(top))
    if type(value) is fmpq and type(top) is fmpq:
        return sign(value - top)
    x, y = (cover.curve.form_of(z.span[0]) for z in (cell, best))
    return sign(cover.curve.exactly(lambda function, ar: function(ar, x) - function(ar, y)))


def exact_place(cover: Cover, cells: Sequence[Cell], takes_ties: bool) -> Scalar | None:
    """The one member of these attainers that is largest; or in a tie, the least whole one."""
    if not cells or any(_fact(x).value is None or _first_member(x) is None for x in cells):
        return None
    winners = [cells[0]]
    for cell in cells[1:]:
        try:
            lead = _lead(cover, cell, winners[0])
        except Unresolved:
            return None
        if lead == 1:
            winners = [cell]
        elif lead == 0:
            winners.append(cell)
    is_only = len(winners) == 1 and winners[0].point is not None
    return _first_member(winners[0]) if is_only or (takes_ties and cover.range.is_whole) else None


def place_among(cover: Cover, cells: Sequence[Cell]) -> arb:
    """A ball that holds every place of the supremum, given its attainers.

    There must be one. Some whole number of a finite set attains it, and so does a continuous
    function on a closed range.
    """
    first, last = cells[0], cells[-1]
    low, high = first.span[0], last.span[1]
    is_closed = all(
        cell.point is not None or way in cell.beside for cell, way in ((first, LEFT), (last, RIGHT))
    )
    is_finite = first.is_finite and last.is_finite and contenders(cover)[0] != spans.INFINITY
    if is_finite and (
        first.is_whole or (is_closed and is_continuous(cover.curve.function, low, high))
    ):
        return arb(low).union(high)
    raise Unresolved("the extreme may be only approached")
