"""Golden values: seeded inputs that break implementations, with results right to the last bit."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Unpack

from exactbeta.api.symbols import Expression
from exactbeta.digits.decide import sign_of
from exactbeta.digits.notation import FLOATS, Notation, whole_number
from exactbeta.expression.definitions import Definitions, definitions_of
from exactbeta.expression.terms import Term, variables
from exactbeta.expression.tokens import names_in
from exactbeta.jobs.tables.table import Table
from exactbeta.quantities import QUANTITIES
from exactbeta.quantities.foreign import translation
from exactbeta.running.batches import run
from exactbeta.running.calculator import Calculator
from exactbeta.running.columns import Column
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.grids import Grid, Grids, assignments, parse_grids
from exactbeta.running.options import Running, TableOptions, as_list, split_options
from exactbeta.running.recording import Recording
from exactbeta.running.rows import Row
from exactbeta.support import limits
from exactbeta.support.errors import (
    DomainError,
    ExactBetaError,
    InputError,
    Refused,
    choose,
    clip,
    located,
    suggestion,
)
from exactbeta.support.option_values import REGIMES

from .draws import Draws
from .roles import COUNTS, has_twins, possible_regimes, roles_of
from .sampling import ATTEMPTS, Sample
from .zeros import move_to_zero

SEED_WITHOUT_EFFECT = "--seed has no effect here, since every variable is pinned to one value"
_DULL = {"0.0", "0x0p+0", "1.0", "0x1p+0", "inf"}
# Exact 0s, 1s and overflows deserve tests too, so one row in so many takes what comes first.
_UNPICKED, _UNPICKED_AT_ENDPOINTS = 10, 4


def _is_informative(floats: Iterable[str]) -> bool:
    return any(cell.removeprefix("-") not in _DULL for cell in floats)


class Sampler:
    """Row number i of a set, from the seed and i alone, so that rows can be made anywhere."""

    def __init__(
        self,
        evaluator: Evaluator,
        grids: Sequence[Grid],
        seed: int,
        regimes: str | Iterable[str],
        usual: bool = False,
    ) -> None:
        """`usual` is that of `Sample`."""
        self.evaluator, self.usual = evaluator, usual
        self.seed = whole_number("the seed", seed, 0, 2**64 - 1)
        self.grids = {grid.name: grid for grid in grids}
        self.roles = roles_of(evaluator.columns, evaluator.names, evaluator.counts)
        self.float = evaluator.notation.float or ""
        # Rows are chosen by their floats, so that other number options keep the same inputs.
        self.judge = Notation(float=self.float, style="hex")
        free = {
            name: role
            for name, role in self.roles.items()
            if name not in self.grids or self.grids[name].has_range
        }
        tied = {name for grid in grids for name in (grid.name, *grid.uses)}
        self.movable = [
            name for name, role in free.items() if name not in tied and role.kind not in COUNTS
        ]
        self.by_twins = has_twins(free)
        for grid in grids:
            self._check_reach(grid)
        wanted = [part.strip() for text in as_list(regimes) for part in text.split(",")]
        asked = [choose("a regime", regime, REGIMES) for regime in wanted]
        possible = possible_regimes(free)
        if not asked:
            asked = [name for name in possible if name == "ordinary" or self._is_fruitful(name)]
        for regime in asked:
            if regime not in possible or (regime == "near-zero" and not self._is_fruitful(regime)):
                others = (name for name in possible if name != regime and self._is_fruitful(name))
                raise InputError(
                    f"the regime {regime} does not apply here; those that do: {', '.join(others)}"
                )
        self.regimes = list(dict.fromkeys(asked))

    @property
    def is_pinned(self) -> bool:
        """Whether every variable has a single value, so that nothing is left to chance."""
        single = {name for name, x in self.grids.items() if len(x.items) == 1 and not x.has_range}
        return single >= self.roles.keys()

    def _check_reach(self, grid: Grid) -> None:
        """Draws without a value are made again, which must not clip a grid in silence."""
        kind = self.roles[grid.name].kind
        for end in () if grid.uses else grid.extremes(kind in COUNTS):
            if kind in COUNTS and sign_of(end) >= 0:
                continue  # whether k is at most n is for the other count to say
            for probe in range(ATTEMPTS):
                draws = Draws(probe, FLOATS[self.float])
                sample = Sample(draws, "ordinary", 0, self.roles, self.grids, self.usual)
                sample[grid.name] = end
                try:
                    self._floats({name: sample[name] for name in self.roles}, self.judge)
                except DomainError as error:
                    failure = error
                    continue
                except Refused:
                    pass
                break
            else:
                raise InputError(f"grid {clip(str(grid))} reaches outside the domain: {failure}")

    def _draw(self, draws: Draws, regime: str, attempt: int) -> Sample:
        sample = Sample(draws, regime, attempt, self.roles, self.grids, self.usual)
        for name in self.evaluator.names:
            sample[name]
        if regime == "near-zero" and not self.by_twins:
            term = draws.pick(self.evaluator.columns).term
            if not self.movable or not move_to_zero(sample, term, self.movable):
                raise DomainError("no zero was found")
        return sample

    def _is_fruitful(self, regime: str) -> bool:
        """Whether a few probes, the same for every seed, find informative rows."""
        found = 0
        for probe in range(2 * ATTEMPTS):
            try:
                sample = self._draw(Draws(probe, FLOATS[self.float]), regime, ~probe % ATTEMPTS)
                found += _is_informative(self._floats(sample, self.judge))
            except DomainError:
                continue
            if found == 2:
                return True
        return False

    def _floats(self, sample: Mapping[str, Term], notation: Notation) -> list[str]:
        evaluator = self.evaluator
        if notation is evaluator.notation:
            return [evaluator.cell(column, sample) for column in evaluator.columns]
        cells = (evaluator.subject(column, sample) for column in evaluator.columns)
        return [evaluator.calculator.text(cell, notation) for cell in cells]

    def _row(self, index: int) -> list[str]:
        evaluator, regime = self.evaluator, self.regimes[index % len(self.regimes)]
        draws = Draws(self.seed << 40 | index, FLOATS[self.float])
        is_final = evaluator.notation.lattice == self.judge.lattice
        unpicked = _UNPICKED_AT_ENDPOINTS if regime == "endpoints" else _UNPICKED
        patience = 0 if regime != "ordinary" and draws.one_in(unpicked) else ATTEMPTS
        best, failure = None, ExactBetaError()
        for attempt in range(20 * ATTEMPTS):
            if best and attempt >= patience:
                break
            try:
                sample = self._draw(draws, regime, attempt % ATTEMPTS)
                best = sample, self._floats(sample, evaluator.notation if is_final else self.judge)
            except DomainError as error:
                failure = error
                continue
            if _is_informative(best[1]):
                break
        if best is None:
            raise InputError(f"no input of the regime {regime} has a value; the last: {failure}")
        sample, cells = best
        if not is_final:
            cells = self._floats(sample, evaluator.notation)
        return [regime, *evaluator.inputs(sample)[1], *cells]

    def __call__(self, index: int) -> list[str] | ExactBetaError:
        try:
            return self._row(index)
        except ExactBetaError as error:
            return located(error, f"row {index + 1}")

    def rows(self, count: int, running: Running) -> Iterator[list[str]]:
        for row in run(self, range(count), running, count):
            if isinstance(row, ExactBetaError):
                raise row
            yield row


class GoldenTable(Table):
    """A table whose rows were sampled. They are computed at once, and kept in a temporary file."""

    words = ("regime",)

    def __init__(self, sampler: Sampler, count: int, running: Running) -> None:
        evaluator, count = sampler.evaluator, whole_number("the count", count, 1, limits.ROWS)
        super().__init__(evaluator, list(sampler.grids.values()), running, list[Row]())
        inputs = 1 + len(evaluator.names)
        self._cells = Recording(sampler.rows(count, running), lambda cells: cells[:inputs])
        self._state_inputs(self._cells.digest)
        self.provenance |= {"words": "regime", "seed": sampler.seed}
        self.provenance["regimes"] = " ".join(sampler.regimes)

    def long_rows(self) -> Iterator[list[str]]:
        return iter(self._cells)

    def _first_rows(self, rows: Iterable[Row], count: int) -> list[list[str]]:
        return [*islice(self._cells, count)]


def written_variables(column: Column) -> list[str]:
    """Its variables in the order in which they are written; last, those of definitions."""
    free = variables(column.term)
    written = [name for name in names_in(column.expression) if name in free]
    return list(dict.fromkeys(written + free))


def to_sample(
    columns: Expression | Iterable[Expression],
    pairs: Sequence[tuple[str, str]],
    definitions: Definitions,
    notation: Notation,
    calculator: Calculator,
) -> tuple[Evaluator, list[Grid]]:
    """The columns with all their variables left to a sampler, and the grids that limit it."""
    texts = as_list(columns)
    gridded = [name for name, _ in pairs]
    parsed = [Column(text, gridded, definitions) for text in texts]
    if any(column.exact for column in parsed):
        raise InputError("golden values are floats or digits, not closed forms")
    for name in (column.term for column in parsed if not column.is_labelled):
        if isinstance(name, str) and name not in gridded:
            hint = translation(name) or suggestion(name, QUANTITIES)
            raise InputError(f"unknown quantity '{clip(name)}'{hint}")
    names = list(dict.fromkeys(name for column in parsed for name in written_variables(column)))
    for text in texts:
        Column(
            text, names if {*"ab"} <= {*names} else {*names} - {*"ab"}, definitions
        )  # raises if a name is shadowed
    if parsed and not names:
        raise InputError("the columns have no variable to sample")
    sampled = [name for name in names if name not in gridded]
    bounds = parse_grids(pairs, sampled, definitions, calculator.timeout)
    names += [name for name in gridded if name not in names]
    evaluator = Evaluator(parsed, names, notation, calculator)
    evaluator.check_used(gridded, (name for grid in bounds for name in grid.uses))
    return evaluator, bounds


def golden(
    columns: Expression | Iterable[Expression],
    grids: Grids = (),
    *,
    define: str | Iterable[str] = (),
    count: int = 1000,
    seed: int | None = None,
    regimes: str | Iterable[str] = (),
    engine: str = "ball",
    on_no_effect: Callable[[str], None] | None = None,
    **options: Unpack[TableOptions],
) -> Table:
    """`count` rows of float inputs, taken from each regime in turn, with their rounded values.

    A grid pins a variable (`a=1/2`), lists its values, or bounds it (`a=1..100`).
    `seed` is 0 unless given. If it has no effect it raises, or `on_no_effect` takes the message.

    >>> golden("beta", count=2, seed=1, regimes="whole").header
    ['regime', 'a', 'b', 'beta']
    """
    options["float"] = options.get("float") or "binary64"
    notation, running = split_options(options)
    calculator = Calculator.of(running, engine)
    pairs, definitions = assignments(grids), definitions_of(define)
    evaluator, bounds = to_sample(columns, pairs, definitions, notation, calculator)
    definitions.check_used()
    sampler = Sampler(evaluator, bounds, 0 if seed is None else seed, regimes)
    if seed is not None and sampler.is_pinned:
        if on_no_effect is None:
            raise InputError(SEED_WITHOUT_EFFECT)
        on_no_effect(SEED_WITHOUT_EFFECT)
    return GoldenTable(sampler, count, running)
