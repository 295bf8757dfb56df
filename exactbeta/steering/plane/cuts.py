"""Where to cut a tile, and where in it to try a value."""

from collections.abc import Iterator
from contextlib import suppress

from flint import arb, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.model import spans
from exactbeta.cover.cells import LEFT, RIGHT
from exactbeta.cover.plane.plane import Plane
from exactbeta.cover.plane.tiles import Side, Tile, approach_of
from exactbeta.cover.rules import scalar
from exactbeta.kernels.balls import HALF, ONE, ZERO, Scalar, magnitude
from exactbeta.support.errors import DomainError, Unresolved

_DOUBLED = 1 << 10  # an n is doubled up to here, and then grows by its own root


def ends(side: Side) -> list[fmpq]:
    return [end for end in side[:2] if type(end) is fmpq]


def size(tile: Tile) -> int:
    """About how many bits its coordinates take, in size and in narrowness."""
    found = [0]
    for side in tile.sides:
        found += [abs(magnitude(end)) for end in ends(side)]
        if side.is_finite and side.low != side.high:
            found.append(abs(magnitude(side.high - side.low)))
    return max(found)


def spread(side: Side, chart_side: Side) -> arb:
    """Its width over its distance from the nearest place that may be singular."""
    if side.edges:
        return spans.INFINITY
    marks = [ZERO, *(chart_side.end(way) for way in chart_side.edges)]
    gaps = [max(side.low - x, x - side.high, ZERO) for x in marks if type(x) is fmpq]
    gap = min((x for x in gaps if x), default=ONE)
    return arb((side.high - side.low) / gap)


def has_approach(side: Side) -> bool:
    """Whether it has one edge, and a series could hold from its other end on."""
    if len(side.edges) != 1:
        return False
    approach = approach_of(side)
    return side.is_finite or bool(side.end(-approach.way) * approach.way > 0)


def middle(side: Side, chart_side: Side) -> fmpq:
    """If one end is far nearer an edge than the other, then in the logarithm of the distance."""
    if not side.is_finite:
        way = RIGHT if spans.is_infinite(side.high) else LEFT
        if has_approach(side):
            return nearer(side)
        return next((max(x * way + 1, ONE) * way for x in ends(side)), ZERO)
    low, high = ends(side)
    for mark in ZERO, *ends(chart_side):
        way = RIGHT if mark <= low else LEFT
        near, far = sorted(((low - mark) * way, (high - mark) * way))
        if 0 < 6 * near < far:
            return mark + fmpq(2) ** (magnitude(near * far) // 2) * way
    return (low + high) / 2


def nearer(side: Side, factor: int = 2) -> fmpq:
    """A place that is nearer its one edge."""
    approach = approach_of(side)
    n = approach.over(side)[0]
    later = n * factor * 2 ** (magnitude(n) // 2 if n > _DOUBLED else 0)
    place: fmpq = approach.place(BALL, later)
    return place


def beyond(side: Side, place: fmpq) -> Side:
    return side.cut(place)[RIGHT in side.edges]


def inner(side: Side) -> fmpq:
    if has_approach(side):
        return nearer(side)
    return middle(side, side) if not side.is_finite else sum(ends(side), ZERO) / 2


def _rounded(x: Scalar, is_whole: bool) -> fmpq:
    value = x if type(x) is fmpq else x.mid().fmpq()
    return fmpq((value + HALF).floor()) if is_whole else value


def samples(plane: Plane, tile: Tile, far_bits: int) -> Iterator[tuple[fmpq, fmpq]]:
    """Members of the range in or near a tile: one in its middle, and one far towards each edge."""
    centre = [*map(inner, tile.sides)]
    points = [centre]
    for axis, side in enumerate(tile.sides):
        if has_approach(side):
            points.append([*centre[:axis], nearer(side, 1 << far_bits), *centre[axis + 1 :]])
    for u, v in points:
        with suppress(Unresolved, DomainError):
            u, v = tile.chart.outwards(BALL, u, v) if tile.chart else (u, v)
            x = _rounded(scalar(plane.x_of(BALL, u)), plane.range.is_whole)
            y = _rounded(scalar(plane.y_of(BALL, x, v)), plane.ranges[1].is_whole)
            if plane.holds(x, y):
                yield x, y
