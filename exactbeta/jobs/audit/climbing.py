"""A search for a worse input than the worst that was sampled."""

from collections.abc import Callable, Iterator, Sequence

from flint import fmpq

from exactbeta.formats.reading.opening import cell_values
from exactbeta.jobs.golden.draws import TWO, Draws
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.grids import Grid
from exactbeta.running.rows import Row
from exactbeta.support.errors import ExactBetaError

from .judgement import Judgement

_TRIES = 4  # steps for each call, since some leave the domain or a grid


def movable(evaluator: Evaluator, grids: Sequence[Grid]) -> list[str]:
    """The variables that a search can move."""
    tied = {name for grid in grids for name in grid.uses}
    listed = {grid.name for grid in grids if not grid.has_range}
    return [name for name in evaluator.names if name not in evaluator.counts | tied | listed]


def steps(
    evaluator: Evaluator,
    grids: Sequence[Grid],
    worst: Callable[[], Judgement | None],
    count: int,
    seed: int,
) -> Iterator[Row]:
    """Each moves one input of the worst row so far, by anything from an ulp to a factor of 16."""
    draws, given = Draws(seed, evaluator.notation.lattice), {grid.name: grid for grid in grids}
    free = movable(evaluator, grids)
    made = 0
    for _ in range(_TRIES * count):
        if made == count or (start := worst()) is None:
            return
        values, name = cell_values(evaluator.names, start.inputs), draws.pick(free)
        size = draws.whole(-draws.precision, 0) >> draws.whole(0, 4)
        factor = (
            1 + draws.log_uniform(size - 1, size) if draws.whole(0, 5) else TWO ** draws.whole(1, 4)
        )
        try:
            x = draws.nearest(draws.nearest(values[name]) * factor ** draws.pick((-1, 1)))
            if name in given:
                ends = given[name].choice(values, draws.whole)
                if not isinstance(ends, tuple) or (x - draws.nearest(ends[0])) * (
                    x - draws.nearest(ends[1])
                ) > fmpq(0):
                    continue
            evaluator.cell(evaluator.columns[0], values := values | {name: x})
        except ExactBetaError:
            continue
        made += 1
        yield Row(f"step {made}", values, ("search",))
