"""Cut the tiles of a plane until a goal is met on each.

A finite tile gets a model. One at an edge gets a series, with the other variable as its parameter.
A corner that has no series either way is blown up. Whole numbers near an end are left to lines.
"""

import heapq
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from flint import arb, fmpq

from exactbeta.arithmetic.asymptotic.numbers import Early
from exactbeta.arithmetic.asymptotic.parameters import OnBlock
from exactbeta.arithmetic.asymptotic.uniform import Bounds
from exactbeta.arithmetic.ball import BALL
from exactbeta.cover.cells import RIGHT
from exactbeta.cover.plane import rules
from exactbeta.cover.plane.plane import Plane
from exactbeta.cover.plane.tiles import Approach, Chart, Tile, approach_of
from exactbeta.support.errors import DomainError, Refused, Wide, reason_of
from exactbeta.support.work import WORK, OutOfWork, Postponed, scope, spend

from . import cuts
from .probes import BASE_BITS, DEPTHS, FAR, Probing

FIRST_ROWS = 64  # whole numbers before a series is tried; those of the catalogue hold from there
_MOST_LINES = 600  # from one end
_WIDE = 3  # the spread from which a parameter's block is cut before a series is tried
_BOXED = 16  # the spread below which models serve a finite tile better than a series does
_CRUDE = 100  # times its terms, a remainder that a longer series would not mend
_TURNS = 3  # where nothing shows which axis to cut, the unlikelier one gets one in so many
_FIRST_REAL = 8  # the n from which a series in a real variable is first tried
_NEAR = 64  # times nearer, to see whether that is what a corner needs
_GENTLY = fmpq(3, 2)  # times further out, where what is passed over needs lines
_MOST_CHARTS = 3  # inside one another
_MOST_WAITING = 500  # tiles; more means that the two sides meet along a curve
_MOST_BITS = 300  # of a tile's coordinates
_STEP_COST = 150  # nominal microseconds of Python for one tile
_FORLORN_WORK = 1e6  # nominal microseconds to look for a counterexample, once no proof is left
TOO_LONG = "it would take too long to go on"


class Obstacle(NamedTuple):
    tile: Tile
    reason: str


def _nesting(chart: Chart | None) -> int:
    return 0 if chart is None else 1 + _nesting(chart.parent)


class Tiling(Probing):
    def __init__(self, plane: Plane, work: float) -> None:
        super().__init__(plane)
        self.deadline = WORK.spent + work
        self.obstacles: list[Obstacle] = []
        self.heap: list[tuple[arb, int, Tile]] = []
        self.serial, self.turns = count(), count(1)
        self.has_counts = any(over.is_whole for over in plane.ranges)
        self.stale: set[Tile] = set()  # whose inherited series is not worth a look
        self.singular: set[object] = set()  # the edges that need a series
        self.failures: dict[tuple[Chart | None, int, Approach], str] = {}  # why it has no series

    def rank(self, tile: Tile) -> arb:
        """Tiles of a lower rank come first, and otherwise the older."""
        return arb(0)

    def halve(self, tile: Tile, axis: int) -> None:
        side = tile.sides[axis]
        if side.low == side.high:
            axis, side = 1 - axis, tile.sides[1 - axis]
        tile.cut(axis, cuts.middle(side, self.outlines[tile.chart][axis]))

    def at_corner(self, tile: Tile) -> None:
        if (axis := self.lead_at(tile)) is None:
            if _nesting(tile.chart) == _MOST_CHARTS:
                raise Refused("no expansion was found that holds for both variables at once")
            tile.blow_up()
            return
        further, nearer = ((FAR, 1), (1, _NEAR)) if axis == 0 else ((1, FAR), (_NEAR, 1))
        for depth in DEPTHS[:2]:
            with suppress(Wide, Early):
                self.expand(tile, axis, approach_of(tile.sides[axis]), depth)
            if not self.is_open(tile):
                return
            is_hopeless = depth == DEPTHS[0] and not self.is_met(self.serves(tile, axis, further))
            if is_hopeless or self.is_met(self.serves(tile, axis, nearer, depth)):
                tile.cut(1 - axis, cuts.nearer(tile.sides[1 - axis], 4))
                return
        tile.cut(axis, cuts.nearer(tile.sides[axis]))

    def at_edge(self, tile: Tile, axis: int, approach: Approach, depth: int = 0) -> None:
        key = tile.chart, axis, approach
        if key in self.failures and tile.is_finite:
            return self.halve(tile, axis if next(self.turns) % _TURNS else 1 - axis)
        if self.spread(tile, 1 - axis) > _WIDE:
            return self.halve(tile, 1 - axis)
        try:
            bounds = self.expand(tile, axis, approach, depth)
        except (Early, Wide):
            return self.halve(
                tile, axis if self.is_early(tile, axis, approach, depth) else 1 - axis
            )
        except (Refused, DomainError) as error:
            spend(0)  # the caller's own allowance may be the one that was met
            self.failures[key] = reason_of(error)
            if not tile.is_finite:
                raise Refused(self.failures[key]) from None
            return self.halve(tile, axis)
        if bounds is not None and self.is_open(tile):
            self.refine(tile, bounds)

    def go_further(self, tile: Tile, axis: int) -> None:
        """A series that is far from good enough is made again from a later start."""
        self.stale.update(tile.cut(axis, cuts.nearer(tile.sides[axis], 4)))

    def refine(self, tile: Tile, bounds: Bounds) -> None:
        """Deal with whatever costs its series the most."""
        found = tile.expansion
        assert found is not None
        axis, depth = found.axis, found.cases[0].frame.depth
        along, across = tile.sides[axis], tile.sides[1 - axis]
        width, remainder, stretch, worst = self.losses(tile, found, bounds)
        is_stale = 2 * (across.high - across.low) <= found.across.high - found.across.low
        is_stale |= found.approach.over(along)[0] >= 2 * found.unit * rules.START
        if found.cases[1:] and is_stale and worst > width.max(remainder):
            return self.at_edge(tile, axis, found.approach, depth)  # a sign may now be known
        if width > remainder and width > stretch and 4 * width > worst:
            return self.halve(tile, 1 - axis)
        if remainder > stretch and 4 * remainder > worst:
            is_crude = remainder > _CRUDE * abs(worst)
            if depth < DEPTHS[1] and (self.has_counts or not is_crude):
                return self.at_edge(tile, axis, found.approach, depth + 1)
            if is_stale and not tile.is_finite:
                return self.at_edge(tile, axis, found.approach, depth)
            if self.spread(tile, 1 - axis) > 1:
                return self.halve(tile, 1 - axis)
            if is_crude and not (self.has_counts or tile.is_finite):
                return self.go_further(tile, axis)
            if self.has_counts and not tile.is_finite:  # each further line is a proof of its own
                start = found.approach.over(along)[0]
                if depth < DEPTHS[-1] and not is_crude:
                    return self.at_edge(tile, axis, found.approach, depth + 1)
                if start < _MOST_LINES:
                    tile.cut(axis, found.approach.place(BALL, start * _GENTLY))
                    return
        if not (
            tile.is_finite
            and not stretch > remainder.max(worst)
            and self.try_lines(tile, _MOST_LINES)
        ):
            self.halve(tile, axis)

    def try_closing(self, tile: Tile) -> bool:
        for axis, side in enumerate(tile.sides):
            if side.edges and side.is_finite and not tile.parts:
                other = tile.sides[1 - axis]
                key = tile.chart, axis, side.edges, other.edges
                if key not in self.singular and self.is_regular(tile, axis):
                    tile.close(axis)
                else:
                    self.singular.add(key)
        return bool(tile.parts)

    def first_cut(self, tile: Tile) -> bool:
        """So that each side has one edge at most, and whole numbers start where a series may."""
        for axis, side in enumerate(tile.sides):
            is_count = (
                self.plane.ranges[axis].is_whole and self.plane.is_plain[axis] and not tile.chart
            )
            if is_count and side.edges == {RIGHT} and -FIRST_ROWS < side.low < FIRST_ROWS:
                tile.cut(axis, fmpq(FIRST_ROWS))
            elif side.edges and not cuts.has_approach(side):
                self.halve(tile, axis)
            if tile.parts:
                return True
        return False

    def second_cut(self, tile: Tile) -> bool:
        """Without counts, models serve better than series at a small n."""
        if tile.chart is None and not self.has_counts:
            for axis, side in enumerate(tile.sides):
                if side.edges and (approach := approach_of(side)).over(side)[0] < _FIRST_REAL:
                    tile.cut(axis, approach.place(BALL, fmpq(_FIRST_REAL)))
                    break
        return bool(tile.parts)

    def examine(self, tile: Tile) -> None:
        spend(_STEP_COST)
        if self.try_lines(tile, FIRST_ROWS + 1):
            return
        bounds = axis = None
        is_boxed = (
            tile.is_finite and not self.has_counts and self.spread(tile, self.widest(tile)) < _BOXED
        )
        if (
            tile.expansion
            and isinstance(tile.expansion.parameter, OnBlock)
            and not (is_boxed or tile in self.stale)
        ):
            with suppress(Wide):
                bounds = rules.by_expansion(tile, self.bits(tile))
        if self.is_open(tile) and tile.is_finite:
            axis = self.try_model(tile)
        if self.is_open(tile):
            self.sample(tile)
        if not self.is_open(tile):
            return
        if cuts.size(tile) > _MOST_BITS + self.far_bits:
            raise Refused("the two sides may touch" if tile.fact else "no bound was found")
        edged = [axis for axis, side in enumerate(tile.sides) if side.edges]
        if self.first_cut(tile) or self.try_closing(tile) or self.second_cut(tile):
            pass
        elif axis is not None and not edged:
            self.halve(tile, axis)
        elif len(edged) == 2:
            self.at_corner(tile)
        elif bounds is not None:
            self.refine(tile, bounds)
        elif tile.is_finite and self.try_lines(tile, _MOST_LINES):
            pass
        elif edged:
            self.at_edge(tile, edged[0], approach_of(tile.sides[edged[0]]))
        else:
            self.halve(tile, self.widest(tile))

    def give_up(self, tile: Tile, reason: str) -> None:
        self.obstacles.append(Obstacle(tile, reason))
        self.deadline = min(self.deadline, WORK.spent + _FORLORN_WORK)

    def wait(self, tile: Tile) -> None:
        self.outlines.setdefault(tile.chart, tile.sides)
        heapq.heappush(self.heap, (self.rank(tile), next(self.serial), tile))

    def cover_tiles(self) -> None:
        for tile in self.plane.tiles():
            self.wait(tile)
        while self.heap and not self.is_over:
            tile = heapq.heappop(self.heap)[-1]
            if len(self.heap) > _MOST_WAITING:
                self.heap = sorted(x for x in self.heap if self.is_open(x[-1]))
            if len(self.heap) > _MOST_WAITING:
                return self.give_up(
                    tile, "the bounds do not close in; it may be level along a curve"
                )
            try:
                with scope(BASE_BITS + 4 * cuts.size(tile), ceiling=self.deadline - WORK.spent):
                    if self.is_open(tile):
                        self.examine(tile)
            except (Postponed, OutOfWork):
                spend(0)  # the caller's own ceiling may be the one that was met
                return self.give_up(tile, TOO_LONG)
            except Refused as error:
                self.give_up(tile, reason_of(error))
            for part in tile.parts:
                self.wait(part)
