"""A guard against our own faults: what was proven on a few tiles is set against values in them."""

from contextlib import suppress

from exactbeta.arithmetic.ball import BALL
from exactbeta.cover.plane.plane import Plane
from exactbeta.cover.plane.tiles import Tile
from exactbeta.cover.rules import scalar
from exactbeta.kernels.truth import YES, less
from exactbeta.support.errors import DomainError, Refused, bug
from exactbeta.support.work import scope

from . import cuts

_CHECKED = 12  # tiles
_BITS = 100
_WORK = 1e5  # nominal microseconds for one value


def _contradicts(plane: Plane, tile: Tile) -> bool:
    """Only a point at which the counts are whole is tried."""
    assert tile.fact is not None
    with suppress(Refused, DomainError), scope(_BITS + 4 * cuts.size(tile), _WORK):
        point = plane.point(BALL, tile.chart, *map(cuts.inner, tile.sides))
        wholes = (
            BALL.is_whole(x) for x, over in zip(point, plane.ranges, strict=True) if over.is_whole
        )
        if all(wholes):
            value, (low, high) = scalar(plane.surface.function(BALL, point)), tile.fact.span
            has_other_sign = less(value * tile.fact.side, 0) is YES
            return has_other_sign or less(value, low) is YES or less(high, value) is YES
    return False


def spot_check(plane: Plane) -> None:
    """Raises `Refused` if a value lies outside what was proven of its tile."""
    argued = [tile for tile in plane.tiles() if tile.fact is not None and not tile.is_on_lines]
    for tile in argued[:: len(argued) // _CHECKED + 1]:
        if _contradicts(plane, tile):
            raise bug("a value contradicts a bound in two variables")
