"""Where to cut a cell."""

from flint import arb, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Value
from exactbeta.cover import rules
from exactbeta.cover.cells import LEFT, RIGHT, Cell, Cover
from exactbeta.kernels.balls import HALF, ONE, ZERO, Scalar, magnitude
from exactbeta.kernels.simplest import simplest
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import NoModel, Refused, Unresolved

FIRST_START = 16  # the counts before it are quicker to try than to bound by a series
_DOUBLED = 1 << 20  # a start is doubled while the counts before it could all be tried; then squared
_STRIDE = 4  # towards a finite end blocks are cheap, so it is neared that much faster
FARTHEST_BITS = 20_000  # of a start
WITHOUT_SERIES = 10**40  # how far a range is looked into, where no expansion is known
_WIDE = 256  # the ratio of a cell's distances from an end, from which halving would be slow
_ANYWHERE = fmpq(3713, 10007)
_SIMPLE = fmpq(1, 256)  # a fraction with q^2 times the width below this is there by no accident


def inside(cell: Cell) -> tuple[fmpq, fmpq]:
    """Rationals at or just inside the ends of a finite cell."""
    low, high = spans.outward((cell.low, cell.low))[1], spans.outward((cell.high, cell.high))[0]
    if low is None or high is None or not low < high:
        raise Unresolved("the ends of its range cannot be told apart")
    return low, high


def width(cell: Cell) -> arb:
    return arb(cell.high - cell.low)


def narrowness(cell: Cell) -> int:
    """About how many leading bits the members of a finite block have in common."""
    if cell.point is not None or not cell.is_finite:
        return 0
    size = max(magnitude(cell.low), magnitude(cell.high))
    return max(size - magnitude(cell.high - cell.low), 0)


def size(cell: Cell) -> int:
    """About how many bits the finite ends are from 1 in size, either way."""
    ends = [end for end in (cell.low, cell.high) if not spans.is_infinite(end)]
    return max((abs(magnitude(end)) for end in ends), default=0)


def _later(start: fmpq) -> fmpq:
    """The next n from which to try a series."""
    if start < FIRST_START:
        return fmpq(FIRST_START)
    whole = fmpq(start.floor())
    return 2 * whole if start < _DOUBLED else whole * whole


def _outward(cell: Cell, way: int, start: fmpq | None = None) -> fmpq:
    """Further out towards infinity: just before `start`, or before the next start."""
    inner = spans.outward(cell.span)[way == LEFT]
    if start is None:
        start = ZERO if inner is None else _later(inner * way)
    return (start - HALF if cell.is_whole else start) * way


def part_from(cell: Cell, way: int, start: fmpq | None = None) -> Cell:
    """Cut the cell where a series at this end has n = `start`, and give the part at that end."""
    end = cell.end(way)
    if spans.is_infinite(end):
        place = _outward(cell, way, start)
    else:
        inner = spans.outward((end, end))[way == LEFT]
        assert inner is not None and start is not None
        place = inner - way / start
    return cell.cut(place)[0 if way == LEFT else -1]


def nearer(cell: Cell, way: int) -> Cell:
    """Likewise, at the next start."""
    if max(size(cell), narrowness(cell)) > FARTHEST_BITS:
        raise Refused("not decided: its first term does not take over within reach")
    if spans.is_infinite(cell.end(way)):
        return part_from(cell, way)
    start = fmpq(2) ** -magnitude(cell.high - cell.low) * _STRIDE if cell.is_finite else ZERO
    return part_from(cell, way, _later(start))


def is_wide(cell: Cell, way: int) -> bool:
    """Whether it is too wide for a series at this end."""
    if spans.is_infinite(cell.end(way)):
        return not cell.span[way == LEFT] * way >= FIRST_START
    return not width(cell) * FIRST_START <= 1


def _geometric(low: fmpq, high: fmpq, origin: fmpq) -> fmpq | None:
    """Halfway in the logarithm of the distance from the origin, if that is far from halfway."""
    if low < origin < high:
        return origin if high - low > _WIDE else None
    way: int = RIGHT if low >= origin else LEFT
    near: fmpq = low - origin if way == RIGHT else origin - high
    far = near + (high - low)
    if not near and far < fmpq(1, _WIDE**2):
        bits = 2 * magnitude(far)
    elif far > _WIDE * (near or ONE):
        bits = magnitude((near or ONE) * far) // 2
    else:
        return None
    return origin + fmpq(2) ** bits * way


def middle(cell: Cell) -> fmpq:
    """A member near the middle. Kinks, poles and edges are mostly at simple fractions."""
    for way in RIGHT, LEFT:
        if spans.is_infinite(cell.end(way)):
            return _outward(cell, way)
    low, high = inside(cell)
    origin = cell.tail.end if cell.tail is not None and type(cell.tail.end) is fmpq else ZERO
    centre, place = (low + high) / 2, _geometric(low, high, origin)
    if place is not None:
        return place
    if cell.is_whole:
        return fmpq(centre.floor())
    if is_simple(simple := simplest(low, high), high - low):
        return simple
    reach = (high - low) / 16
    return simplest(centre - reach, centre + reach)


def is_simple(place: Scalar, within: Scalar) -> bool:
    """An irrational end of a range counts too."""
    return type(place) is not fmpq or bool(place.q**2 * within < _SIMPLE)


def between(cell: Cell) -> fmpq:
    """Halfway, and on no member if the cell is of whole numbers."""
    low, high = inside(cell)
    centre = (low + high) / 2
    return (centre - HALF).floor() + HALF if cell.is_whole else centre


def anywhere(cell: Cell) -> fmpq:
    """A place in a finite block at which nothing special lies."""
    low, high = inside(cell)
    return low + (high - low) * _ANYWHERE


def member(cell: Cell) -> Scalar:
    """The first whole number of a cell, or a simple one of its real numbers."""
    if cell.point is not None:
        return cell.point
    if cell.is_whole and not spans.is_infinite(cell.low):
        return cell.span[0]
    if cell.is_finite:
        return simplest(*inside(cell))
    low, high = spans.outward((cell.low, cell.high))
    if low is not None:
        return fmpq(low.floor() + 2)
    return ZERO if high is None else fmpq(high.ceil() - 2)


def try_model(cover: Cover, cell: Cell, bits: int, depth: int = 0) -> Value | Infinity | None:
    """What has no model at all is refused at once, unless its values can be taken one by one."""
    try:
        return rules.by_model(cover, cell, bits, depth)
    except NoModel:
        if not cell.is_whole:
            raise
        return None
