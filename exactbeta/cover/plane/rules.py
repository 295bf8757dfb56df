"""The rules that prove a fact on a tile: a model in both variables, or a series in one."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

from flint import fmpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic, with_series
from exactbeta.arithmetic.asymptotic.parameters import AtEnd, OnBlock
from exactbeta.arithmetic.asymptotic.uniform import Bounds, by_signs
from exactbeta.arithmetic.exact.forms import atom
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Scaled, Value
from exactbeta.arithmetic.model.plane import PlaneModels
from exactbeta.cover.cells import LEFT, RIGHT, Fact
from exactbeta.cover.ends import SERIES
from exactbeta.cover.rules import MODEL, fact_of, modelled
from exactbeta.kernels.balls import Scalar
from exactbeta.primitives.protocol import Arithmetic, Infinity
from exactbeta.support.errors import Unresolved

from .plane import Plane, Ruler
from .tiles import Approach, Expansion, Pair, Side, Tile, approach_of

Function: TypeAlias = Callable[[Arithmetic[Any], Pair], Any]  # of x and y
START = 16  # of the variable of every series, which is scaled to suit
_MARGIN = fmpq(1, 1 << 20)  # of a side, by which an open model reaches past an end that belongs


def _variable(ar: PlaneModels, axis: int, side: Side) -> Value:
    if not side.is_finite:
        return ar.ranging((side.low, side.high))
    if side.low is side.high:
        return side.low
    margin = (side.high - side.low) * _MARGIN * bool(side.edges)
    low, high = (side.end(way) + (way not in side.edges) * way * margin for way in (LEFT, RIGHT))
    return ar.along(axis, (low, high), bool(side.edges))


def model_on(
    plane: Plane, tile: Tile, function: Function, ar: PlaneModels
) -> Value | Infinity | None:
    def on_tile(ar: Arithmetic[Any], variables: Any) -> Any:
        return function(ar, plane.point(ar, tile.chart, *variables))

    variables: Any = [_variable(ar, axis, side) for axis, side in enumerate(tile.sides)]
    found: Value | Infinity | None = modelled(on_tile, ar, variables)
    return found


def by_model(plane: Plane, tile: Tile, ar: PlaneModels) -> Value | Infinity | None:
    if (value := model_on(plane, tile, plane.value, ar)) is not None:
        tile.learn(fact_of(MODEL, value)._replace(model=None))
    if isinstance(value, Scaled):  # its two parts may change in ways that cancel
        with suppress(Unresolved):
            tile.learn(fact_of(MODEL, value.expanded())._replace(model=None))
    return value


def expansion_on(
    plane: Plane,
    tile: Tile,
    function: Function,
    axis: int,
    approach: Approach,
    depth: int,
    bits: int | None,
) -> Expansion | Infinity:
    """With `bits` the parameter is on a block, with models that are cut there; without, at an end.

    Raises `Early`, `Deeper`, `Wide` and `NoExpansion`.
    """
    across, unit = tile.sides[1 - axis], approach.over(tile.sides[axis])[0] / START

    def expand(ar: Asymptotic) -> Expansion | Infinity:
        parameter = AtEnd(START) if bits is None else OnBlock((across.low, across.high), bits)
        other = atom(parameter)
        if bits is None:
            towards = approach_of(across)
            other = towards.place(ar, other * ar.rational(towards.over(across)[0] / START))
        own = approach.place(ar, ar.n * ar.rational(unit))
        value = function(ar, plane.point(ar, tile.chart, *((other, own) if axis else (own, other))))
        if isinstance(value, Infinity):
            return value
        return Expansion(axis, approach, unit, across, parameter, by_signs(ar, ar.lifted(value)))

    return with_series(expand, depth, START)


def by_series(
    plane: Plane, tile: Tile, axis: int, approach: Approach, depth: int, bits: int | None
) -> None:
    found = expansion_on(plane, tile, plane.value, axis, approach, depth, bits)
    if isinstance(found, Infinity):
        tile.learn(fact_of(SERIES, found))
    else:
        tile.expansion = found


def by_expansion(tile: Tile, bits: int) -> Bounds:
    """The range of the tile's series, over the tile alone."""
    found = tile.expansion
    assert found is not None
    parameter = found.narrowed(tile.sides[1 - found.axis], bits)
    bounds = found.bounds(tile.sides[found.axis], parameter)
    tile.learn(Fact(SERIES, bounds.span, int(bounds.is_positive)))
    return bounds


def _farthest(plane: Plane, tile: Tile, ruler: Ruler) -> Scalar:
    """A bound on the distance of the tile's points from one end of the range."""
    distance = partial(plane.distance, ruler)
    found = model_on(plane, tile, distance, PlaneModels(0, 2))
    most = spans.INFINITY if found is None else fact_of(MODEL, found).span[1]
    endless = [axis for axis, side in enumerate(tile.sides) if not side.is_finite]
    if spans.is_infinite(most) and len(endless) == 1 and tile.chart and ruler.axis:
        [axis] = endless  # a share of a range that grows may stay bounded, as n times k/n does
        series = expansion_on(plane, tile, distance, axis, approach_of(tile.sides[axis]), 1, 0)
        if not isinstance(series, Infinity):
            return series.bounds(tile.sides[axis], series.parameter).span[1]
    return most


def by_lines(plane: Plane, tile: Tile, ruler: Ruler, accepts: Callable[[int], bool]) -> None:
    """A whole number that is this near an end lies on one of so many lines, if that is accepted."""
    assert plane.ranges[ruler.axis].is_whole
    most = _farthest(plane, tile, ruler)
    if (above := spans.outward((most, most))[1]) is not None and accepts(
        count := int(above.floor()) + 1
    ):
        plane.reach[ruler] = max(plane.reach[ruler], count)
        tile.is_on_lines = True
