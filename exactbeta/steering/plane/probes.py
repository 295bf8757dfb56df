"""What the rules make of a tile, or of a part of it, against a goal. Nothing here cuts a tile."""

from abc import ABC, abstractmethod
from contextlib import suppress
from functools import reduce
from itertools import pairwise

from flint import arb, fmpq

from exactbeta.arithmetic.asymptotic.numbers import Deeper, Early, Series
from exactbeta.arithmetic.asymptotic.uniform import Bounds
from exactbeta.arithmetic.model.numbers import Model, Scaled
from exactbeta.arithmetic.model.plane import PlaneModels
from exactbeta.cover.cells import Fact
from exactbeta.cover.plane import rules
from exactbeta.cover.plane.plane import Plane
from exactbeta.cover.plane.tiles import Approach, Chart, Expansion, Side, Tile, approach_of
from exactbeta.kernels.balls import magnitude
from exactbeta.support.errors import DomainError, NoModel, Refused, Wide
from exactbeta.support.work import extra_bits, scope, spend

from . import cuts

_DEGREES = 4, 8  # of a model
DEPTHS = 3, 5, 8  # of a series
BASE_BITS, _MODEL_BITS = 64, 16  # to which a tile's size adds
_HUGE = 1e300  # stands for a loss that has no bound
FAR = 1 << 24  # times nearer an edge, where a series that serves at all does so easily
_SAMPLE_WORK = 1e5  # nominal microseconds for one value


class Probing(ABC):
    far_bits = 40  # of the n at which a limit is sampled

    def __init__(self, plane: Plane) -> None:
        self.plane, self.is_over = plane, False
        self.outlines: dict[Chart | None, tuple[Side, Side]] = {}  # of each chart
        self.leads: dict[tuple[Chart | None, Approach, Approach], int | None] = {}  # at corners

    @abstractmethod
    def is_met(self, fact: Fact | None) -> bool: ...

    @abstractmethod
    def excess(self, bounds: Bounds) -> arb:
        """How far a series' bounds are from meeting the goal."""

    @abstractmethod
    def is_promising(self, fact: Fact) -> bool:
        """For a corner's fact, very far out."""

    @abstractmethod
    def try_value(self, x: fmpq, y: fmpq) -> None: ...

    def is_open(self, tile: Tile) -> bool:
        return not (tile.parts or tile.is_on_lines or self.is_over or self.is_met(tile.fact))

    def bits(self, tile: Tile) -> int:
        return _MODEL_BITS + 2 * cuts.size(tile)

    def spread(self, tile: Tile, axis: int) -> arb:
        return cuts.spread(tile.sides[axis], self.outlines[tile.chart][axis])

    def widest(self, tile: Tile) -> int:
        return int(self.spread(tile, 1) > self.spread(tile, 0))

    def try_lines(self, tile: Tile, most: int) -> bool:
        plane = self.plane
        for ruler, reach in plane.reach.items():
            if plane.ranges[ruler.axis].is_whole and not tile.is_on_lines:
                with suppress(Early, Deeper, Refused, DomainError):
                    rules.by_lines(plane, tile, ruler, lambda n, reach=reach: n <= max(most, reach))  # type: ignore[misc]
        spend(0)  # the caller's own allowance may be the one that was met
        return tile.is_on_lines

    def try_model(self, tile: Tile) -> int | None:
        """If it is smooth but not enough, the axis along which it changes most."""
        for degree in _DEGREES:
            ar = PlaneModels(self.bits(tile) + _MODEL_BITS, degree)
            try:
                found = rules.by_model(self.plane, tile, ar)
            except NoModel:
                return None
            if not isinstance(found, Model | Scaled) or not self.is_open(tile):
                return None
            model = ar.lifted(found)
            if ar.block.is_coarse or not model.error.is_finite():
                return None
            if model.error < model.sway / 2:
                break
        if not model.error < model.sway:
            return self.widest(tile)
        return int(ar.sway_along(1, model) > ar.sway_along(0, model))

    def sample(self, tile: Tile) -> None:
        for x, y in cuts.samples(self.plane, tile, self.far_bits):
            bits = BASE_BITS + self.far_bits + 3 * max(abs(magnitude(x)), abs(magnitude(y)))
            with suppress(Refused), scope(bits + 2 * cuts.size(tile), _SAMPLE_WORK):
                self.try_value(x, y)

    def expand(self, tile: Tile, axis: int, approach: Approach, depth: int) -> Bounds | None:
        """Raises `Early`, `Wide`, and `Refused` if it has no series."""
        bits = None if tile.sides[1 - axis].edges else self.bits(tile)
        for deeper in (x for x in DEPTHS if x >= depth):
            with suppress(Deeper):
                try:
                    rules.by_series(self.plane, tile, axis, approach, deeper, bits)
                except DomainError as error:  # a tile may reach outside the range
                    raise Refused(f"no expansion was found: {error}") from None
                if tile.expansion is None or not self.is_open(tile):
                    return None
                series = tile.expansion.cases[0]
                if series.top() in (None, *series.terms) or deeper == DEPTHS[-1]:
                    return rules.by_expansion(tile, self.bits(tile))
        raise Refused("its terms cancel")

    def serves(
        self, tile: Tile, axis: int, factors: tuple[int, int], depth: int = 0
    ) -> Fact | None:
        """The fact that a series would give on a part of a corner."""
        first, second = (
            cuts.beyond(side, cuts.nearer(side, factor)) if factor > 1 else side
            for side, factor in zip(tile.sides, factors, strict=True)
        )
        part = Tile((first, second), tile.chart)
        with suppress(Early, Refused, DomainError):
            self.expand(part, axis, approach_of(part.sides[axis]), depth)
        spend(0)
        return part.fact

    def lead_at(self, tile: Tile) -> int | None:
        """The axis in which a corner has a series that is of use."""
        key = tile.chart, approach_of(tile.sides[0]), approach_of(tile.sides[1])
        if key not in self.leads:
            facts = ((axis, self.serves(tile, axis, (FAR, FAR))) for axis in (0, 1))
            self.leads[key] = next(
                (i for i, fact in facts if fact and self.is_promising(fact)), None
            )
        return self.leads[key]

    def is_early(self, tile: Tile, axis: int, approach: Approach, depth: int) -> bool:
        """Whether its series starts too early even for one value of the parameter."""
        centre = cuts.inner(tile.sides[1 - axis])
        point = Side(centre, centre)
        try:
            sides = (point, tile.sides[1]) if axis else (tile.sides[0], point)
            self.expand(Tile(sides, tile.chart), axis, approach, depth)
        except (Early, Wide):
            return True
        return False

    def losses(self, tile: Tile, found: Expansion, bounds: Bounds) -> list[arb]:
        """What a bound loses to the block, the remainder and the stretch of n; and what is left."""
        along, centre = tile.sides[found.axis], cuts.inner(tile.sides[1 - found.axis])
        point = found.narrowed(Side(centre, centre), self.bits(tile))
        terms = found._replace(cases=[Series(x.frame, x.terms, [], x.scale) for x in found.cases])
        far = (
            cuts.nearer(along, 1 << self.far_bits) if along.edges else along.end(found.approach.way)
        )
        ends = along.end(-found.approach.way), far
        steps = [bounds, found.bounds(along, point), terms.bounds(along, point)]
        excesses = [*map(self.excess, steps)]
        excesses.append(
            reduce(arb.max, (self.excess(terms.bounds(Side(x, x), point)) for x in ends))
        )
        losses = (before - after for before, after in pairwise(excesses))
        return [
            x.mid() if x.is_finite() else arb(before > 0) * _HUGE
            for x, before in zip(losses, excesses, strict=False)
        ] + excesses[-1:]

    def is_regular(self, tile: Tile, axis: int) -> bool:
        """Whether a thin closed strip along a finite edge is easy, in its middle and at its end."""
        side, other = tile.sides[axis], tile.sides[1 - axis]
        thin = cuts.beyond(side, cuts.nearer(side, FAR))._replace(edges=frozenset())
        place = cuts.inner(other)
        pieces = [
            Side(place, place),
            *(cuts.beyond(other, cuts.nearer(other, FAR)) for _ in other.edges),
        ]
        for piece in pieces:
            probe = Tile((piece, thin) if axis else (thin, piece), tile.chart)
            with suppress(Early, Refused, DomainError), extra_bits(4 * FAR.bit_length()):
                if piece.is_finite:
                    ar = PlaneModels(self.bits(tile), _DEGREES[0])
                    rules.by_model(self.plane, probe, ar)
                    if ar.block.is_coarse:
                        return False
                else:
                    self.expand(probe, 1 - axis, approach_of(piece), 0)
            if probe.fact is None or not self.is_promising(probe.fact):
                spend(0)
                return False
        return True
