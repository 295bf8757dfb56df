"""How a plane is set up, and the order in which its lines are taken."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.model import spans
from exactbeta.cover.cells import LEFT, Range
from exactbeta.cover.curve import Forms
from exactbeta.cover.plane.plane import Plane, Ruler
from exactbeta.kernels.balls import ZERO
from exactbeta.primitives.body import Sheet
from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import DomainError, Refused, located

_MOST_ROWS = 2000  # that are added to make room for the lines of y


def planes_of(
    sheet: Sheet, over: Range, captured: Sequence[Enclosure], known: Forms
) -> Iterator[Plane]:
    """Those to try. A long range of whole numbers is first taken as endless, which is often easier.

    If the length of the range of y is linear in x, the series are simplest in that length.
    """
    is_long = over.is_whole and bool(_MOST_ROWS < over.last - over.first < spans.INFINITY)
    plane, origin = Plane(sheet, over, captured, known, is_long), ZERO
    if not (sheet.is_fixed or plane.is_endless):
        with suppress(Refused, DomainError):
            ranges = (plane.inner_range(fmpq(_MOST_ROWS * step)) for step in (1, 2, 3))
            a, b, c = (inner.last - inner.first for inner in ranges)
            if type(a) is fmpq and type(b) is fmpq and a != b and c - b == b - a:
                origin = _MOST_ROWS * (1 - a / (b - a))
    yield Plane(sheet, over, captured, known, is_long, origin) if origin else plane
    if is_long:
        yield Plane(sheet, over, captured, known, False, origin)


def _make_room(plane: Plane) -> None:
    """A line of y starts past the rows, and there the range of y should be long enough for it."""
    rows = Ruler(0, LEFT)
    steps = max((count - 1 for ruler, count in plane.reach.items() if ruler.axis), default=0)
    while (
        plane.range.is_whole
        and not plane.sheet.is_fixed
        and plane.reach.get(rows, _MOST_ROWS) < _MOST_ROWS
    ):
        rest = plane.past_rows()
        if rest.first > rest.last:
            return
        inner = plane.inner_range(rest.first)
        if not inner.last - inner.first < steps:
            return
        plane.reach[rows] += 1


def lines_due(plane: Plane) -> Iterator[tuple[Ruler, int]]:
    _make_room(plane)
    return (key for key in [*plane.needed()] if key not in plane.lines)


def value_at(plane: Plane, x: fmpq, y: fmpq) -> Enclosure | Infinity:
    """If it has none, the error says where."""
    try:
        value: Enclosure | Infinity = plane.surface.function(BALL, (x, y))
    except DomainError as error:
        names = plane.sheet.ends[0].variable, plane.sheet.row.variable
        raise located(
            error, f"at {names[0]} = {BALL.shown(x)}, {names[1]} = {BALL.shown(y)}"
        ) from None
    return value
