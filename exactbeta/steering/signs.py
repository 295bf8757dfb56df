"""Cut a range until the function's sign is settled on every cell, or is wrong on one."""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Model, Scaled
from exactbeta.cover import rules
from exactbeta.cover.cells import LEFT, RIGHT, Cell, Cover
from exactbeta.cover.folds import is_positive
from exactbeta.kernels.balls import HALF, Scalar, magnitude, power_of_two
from exactbeta.kernels.truth import NO, UNKNOWN
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, NoModel, Refused, Unresolved, reason_of
from exactbeta.support.work import WORK, OutOfWork, Postponed, scope, spend

from . import cuts, series
from .budgets import VAST, is_vast
from .shapes import cut_at_jump

_FIRST_BITS = 12  # of a model: enough to settle most blocks
_BASE_BITS = 100  # of the working precision, to which a cell's size and narrowness add
_SEEKING_BITS = 30  # likewise, where very many values may be needed, and few are close
_LONG = 1000  # an n from which terms of size n ln n cancel, and a series is worth looking for
_FAR_TRIES = 8  # of a series on a long finite range, each from a later n
_STEP_COST = 60  # nominal microseconds of Python for one cell, or one value
_RAISES = 1, 4, 16, 64  # of the precision, at a point where the sides may be equal
_NOISY = 8  # a part of a model shows if it is this many times the model's error
_NARROWEST = 400  # bits that a cell's members have in common, at which it is given up
_BESIDE = 2**-8  # a cell this narrow that is still open may be beside a pole, a jump or an edge
_HIGHEST_CONTACT = 4  # derivatives that are tried where the sides touch; each doubles the cost
_WALKED = 10**6  # whole numbers that are tried one by one, where models show no difference


class Obstacle(NamedTuple):
    cell: Cell
    reason: str


class Settling:
    """Whole numbers are settled from left to right, so that the first failure met is the least."""

    short = 32  # whole numbers that are quicker to try than to model
    forlorn_work = 5e5  # nominal microseconds to look for a counterexample, once no proof is left

    def __init__(self, cover: Cover, is_strict: bool) -> None:
        self.cover, self.is_strict = cover, is_strict
        self.obstacles: dict[Cell, str] = {}
        self.failures: dict[tuple[Cell | None, int], str] = {}  # why an end has no series
        self.far_tries = _FAR_TRIES
        self.deadline = WORK.spent + (
            limits.VAST_WORK if is_vast(cover.range) else limits.PROOF_WORK
        )

    def is_open(self, cell: Cell) -> bool:
        return not cell.parts and is_positive(cell, self.is_strict) is UNKNOWN

    def is_decisive(self, cell: Cell) -> bool:
        """Whether no other cell matters, now that this one has been examined."""
        return not cell.parts and is_positive(cell, self.is_strict) is NO

    def singled(self, values: list[Scalar]) -> list[int]:
        """The indexes of those in a run that should be cells of their own."""
        return [index for index, value in enumerate(values) if not value > 0]

    def precision(self, cell: Cell) -> int:
        """Terms of size n ln n cancel, and so do the leading bits of a narrow cell."""
        return _BASE_BITS + 4 * max(cuts.size(cell), cuts.narrowness(cell))

    def narrowest(self) -> int:
        return _NARROWEST

    def start(self, cell: Cell) -> None:
        series.try_identity(self.cover, cell)

    def obstacles_met(self) -> list[Obstacle]:
        """After a run: what stood in the way, in the order in which it was met."""
        self.run()
        return [Obstacle(*item) for item in self.obstacles.items()]

    def give_up(self, cell: Cell, reason: str) -> None:
        self.obstacles[cell] = reason
        self.deadline = min(self.deadline, WORK.spent + self.forlorn_work)

    def run(self) -> None:
        waiting = deque(sorted(self.cover, key=lambda cell: cell.point is None))
        if waiting[-1].point is None:
            self.start(waiting[-1])
        while waiting:
            cell = waiting.popleft()
            try:
                with scope(self.precision(cell), ceiling=self.deadline - WORK.spent):
                    if self.is_open(cell) and cell not in self.obstacles:
                        self.examine(cell)
            except (Postponed, OutOfWork):
                spend(0)  # the caller's own ceiling may be the one that was met
                reason = VAST if is_vast(self.cover.range) else "it would take too long to go on"
                return self.give_up(cell, reason)
            except Refused as error:
                self.give_up(cell, reason_of(error))
            if self.is_decisive(cell):
                return
            for piece in reversed(cell.pieces() if cell.parts else []):
                is_next = piece.is_whole or piece.point is not None
                (waiting.appendleft if is_next else waiting.append)(piece)

    def examine(self, cell: Cell) -> None:
        """Try the rules in the order of their cost, and cut the cell if none settles it."""
        spend(_STEP_COST)
        if cell.point is not None:
            return self.at_point(cell)
        for attempt in self.by_tail, self.one_by_one, self.by_models, self.at_ends, self.from_afar:
            if not self.is_open(cell) or cell in self.obstacles:
                return
            attempt(cell)
        if not self.is_open(cell) or cell in self.obstacles:
            return
        if not (cell.is_whole or cell.is_at_end) and cuts.narrowness(cell) > self.narrowest():
            raise Refused("the two sides may touch" if cell.fact else "no bound was found")
        if cuts.size(cell) > cuts.FARTHEST_BITS and (cell.is_at_end or not cell.is_finite):
            raise Refused("its first term does not take over within reach")
        if not cut_at_jump(cell):
            cell.cut(_split(cell))

    def at_point(self, cell: Cell) -> None:
        reason = "the two sides cannot be told apart"
        for factor in _RAISES:
            for exactly in False, True:
                try:
                    with scope(ctx.prec * factor, limits.PATIENCE if factor > 1 else limits.WORK):
                        rules.by_value(self.cover, cell, exactly)
                except Unresolved as error:
                    reason = reason if exactly else str(error)
                except OutOfWork:
                    raise Refused(reason) from None
                if not self.is_open(cell):
                    return
        raise Refused(reason)

    def by_tail(self, cell: Cell) -> None:
        if cell.tail is not None:
            series.try_tail(self.cover, cell, _FIRST_BITS + 2 * cuts.narrowness(cell))

    def one_by_one(self, cell: Cell) -> None:
        """If a value is lacking, the cell is cut instead, so that its values are met in order."""

        if cell.is_whole and cuts.width(cell) <= self.short:
            spend(_STEP_COST * float(cuts.width(cell)))
            with suppress(Unresolved, DomainError):
                rules.by_values(self.cover, cell, self.singled)

    def by_models(self, cell: Cell) -> None:
        """More terms help only where the error, and not the polynomial, is in the way."""
        bits = _FIRST_BITS
        while True:
            model = cuts.try_model(self.cover, cell, bits)
            if not (isinstance(model, Model | Scaled) and cell.is_finite and self.is_open(cell)):
                return
            plain = model.expanded() if isinstance(model, Scaled) else model
            noise = plain.error + plain.poly[0].rad()
            if abs(plain.poly[0]) > _NOISY * noise:
                return
            if plain.block.is_coarse:
                is_far = cell.low > _LONG and cell.high < 2 * cell.low
                if bits > _FIRST_BITS or not is_far:
                    return
                bits = ctx.prec  # terms of size n ln n may have cancelled in an exponent
            elif plain.sway > _NOISY * noise:
                return
            elif bits < ctx.prec:
                bits *= 3
            else:
                return self.when_level(cell, noise)

    def when_level(self, cell: Cell, noise: arb) -> None:
        """At full precision, the model cannot be told from 0."""
        if series.try_identity(self.cover, cell) or cell.tail is not None:
            return
        is_walked = cell.is_whole and cuts.width(cell) < _WALKED
        if not is_walked and noise < power_of_two(-ctx.prec // 2):
            raise Refused("the two sides agree closely, and no identity between them is known")

    def is_special(self, cell: Cell, way: int) -> bool:
        """Whether halving is unlikely to settle the part of the cell that is at this end."""
        end, other = cell.end(way), cell.beside.get(way)
        if cell.tail is not None and cell.tail.way == way and cell.is_at_end:
            return False
        if spans.is_infinite(end) or cell.is_whole:
            return spans.is_infinite(end)
        if other is None:
            return True
        beyond = other.beside.get(way)  # if the gap is constant there, the zero is nothing special
        if other.fact is not None and other.fact.side == 0 and not (beyond and beyond.is_constant):
            return True
        return bool(cuts.width(cell) < _BESIDE) and cuts.is_simple(end, cuts.width(cell))

    def when_swinging(self, cell: Cell, way: int) -> None:
        self.give_up(cell, "a bounded part of it, such as a sine, keeps swinging")

    def at_ends(self, cell: Cell) -> None:
        for way in RIGHT, LEFT:
            if not (self.is_open(cell) and self.is_special(cell, way)):
                continue
            key = cell.beside.get(way), way
            if key not in self.failures:
                try:
                    series.expand(self.cover, cell, way)
                    last = cell.pieces()[0 if way == LEFT else -1]
                    if self.is_open(last) and series.keeps_swinging(last):
                        self.when_swinging(last, way)
                    return
                except OutOfWork:
                    raise
                except (Refused, DomainError) as error:  # a point will show where it has no value
                    self.failures[key] = reason_of(error)
            if not cell.parts:
                self.without_series(cell, way, self.failures[key])

    def without_series(self, cell: Cell, way: int, reason: str) -> None:
        if spans.is_infinite(cell.end(way)):
            far = series.cut_off_far(cell, way) or cell
            self.by_models(far)
            if self.is_open(far):
                self.give_up(far, reason)
            return
        for order in range(1, _HIGHEST_CONTACT + 1):
            with suppress(Unresolved, NoModel):
                if self.is_open(cell) and cell.is_finite:
                    rules.by_slope(self.cover, cell, order, way)
        if self.is_open(cell) and cuts.width(cell) < power_of_two(-_NARROWEST):
            self.give_up(cell, reason)

    def from_afar(self, cell: Cell) -> None:
        if cell.tail is not None or not cell.is_finite or not cuts.width(cell) > _LONG:
            return
        for way in RIGHT, LEFT:
            if self.far_tries and cell.span[way == LEFT] * way >= cuts.FIRST_START:
                self.far_tries -= 1
                series.try_far(self.cover, cell, way)


def _split(cell: Cell) -> fmpq:
    if not (cell.is_whole and cell.is_finite):
        return cuts.middle(cell)
    low, high = cuts.inside(cell)
    if low < cuts.FIRST_START - 1 and high > _LONG:
        return cuts.FIRST_START - HALF
    if 0 < _NOISY * low < high:  # a model is smooth over a small ratio only
        return fmpq(2) ** (magnitude(low * high) // 2) - HALF
    return cuts.between(cell)


def settle(cover: Cover, is_strict: bool) -> list[Obstacle]:
    return Settling(cover, is_strict).obstacles_met()


class _Seeking(Settling):
    forlorn_work = limits.PROOF_WORK / 3  # a failure is what is wanted

    def precision(self, cell: Cell) -> int:
        return _SEEKING_BITS + 3 * cuts.size(cell)

    def when_swinging(self, cell: Cell, way: int) -> None:
        super().when_swinging(series.cut_off_far(cell, way) or cell, way)


def seek_failure(cover: Cover) -> list[Obstacle]:
    """Until the first whole number at which the function is not positive."""
    return _Seeking(cover, is_strict=True).obstacles_met()
