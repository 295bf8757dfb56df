"""Someone else's table or function, judged against certified values."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Unpack

from flint import fmpq

from exactbeta.api.arguments import to_term
from exactbeta.api.real import Argument
from exactbeta.api.symbols import Expression, as_text
from exactbeta.digits.notation import Notation, whole_number
from exactbeta.digits.rounding import Lattice
from exactbeta.expression.definitions import Definitions, definitions_of
from exactbeta.formats.reading.opening import cell_values
from exactbeta.formats.reading.row_file import Path
from exactbeta.formats.writing.files import check_distinct
from exactbeta.jobs.golden.golden import SEED_WITHOUT_EFFECT, GoldenTable, Sampler, to_sample
from exactbeta.jobs.tables.sources import file_rows, open_source, prior_notes
from exactbeta.running.batches import run
from exactbeta.running.calculator import Calculator
from exactbeta.running.columns import Column, to_float
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.grids import Grid, Grids, assignments, parse_grids
from exactbeta.running.options import RunOptions, running_of
from exactbeta.running.recording import Recording
from exactbeta.running.rows import Row
from exactbeta.support.errors import ExactBetaError, InputError, clip

from .baseline import RowsFile, matched, read_baseline
from .calls import CALL
from .climbing import movable, steps
from .findings import Audit
from .judgement import Judgement
from .judging import Judge
from .printed import PrintedColumn
from .regressions import Largest, largest_by_regime
from .subjects import Subject
from .usage import check_options

_SAMPLED_ROWS = 1000


def _as_floats(row: Row, lattice: Lattice) -> Row:
    """A table keeps the p of floor(n*p) exact, as it feeds a count; but a program had a float."""
    values = dict(row.values)
    for name, value in row.values.items():
        is_whole = type(value) is fmpq and value.q == 1
        if not is_whole and type(nearest := to_float(value, lattice)) is fmpq:
            values[name] = nearest
    return row._replace(values=values)


def _file(
    expression: str,
    pairs: Sequence[tuple[str, str]],
    definitions: Definitions,
    source: Path,
    header: Sequence[str] | str | None,
    column: str | None,
    notation: Notation,
    calculator: Calculator,
    keep_going: bool,
) -> tuple[Evaluator, list[Grid], Iterator[Row], list[str]]:
    values = [column] if column else []
    file, names = open_source(source, header, [expression], pairs, definitions, values)
    parsed = parse_grids(pairs, names, definitions, calculator.timeout)
    for grid in parsed:
        if grid.name in file.header:
            raise InputError(f"'{grid.name}' has both a grid and a column of {file.name}")
    bound = names + [grid.name for grid in parsed]
    evaluator = Evaluator([Column(expression, bound, definitions)], bound, notation, calculator)
    evaluator.check_used(bound, (name for grid in parsed for name in grid.uses))
    has_regimes = "regime" not in (*names, column) and file.index("regime") is not None
    rows = file_rows(file, names, parsed, ["regime"] * has_regimes, values, keep_going)
    padded = (row if has_regimes else row._replace(texts=("", *row.texts)) for row in rows)
    if notation.float and evaluator.counts:
        padded = (_as_floats(row, notation.lattice) for row in padded)
    return evaluator, parsed, padded, prior_notes(evaluator.columns, names)


def _sampled(table: GoldenTable) -> Iterator[Row]:
    for number, (regime, *cells) in enumerate(table, 1):
        yield Row(f"row {number}", cell_values(table.evaluator.names, cells), (regime,))


def _check_measured(result: Audit, rows: Path | None) -> None:
    """An audit that has measured nothing can neither pass nor be recorded."""
    if result.measured or (rows is None and (result.failures or any(result.unjudged.values()))):
        return
    if first := result.first_missing:
        reason = f"each row gave a NaN or an exception ({first.place}: {clip(first.got, 100)})"
    elif result.skipped == result.rows > 0:
        reason = f"{result.expression} has no value at any row"
    else:
        reason = "no row could be judged"
    kept = "" if rows is None else f", so {clip(str(rows), 200)} was not written"
    raise InputError(f"nothing was measured{kept}: {reason}")


def error_limit(error: Argument) -> fmpq:
    if type(value := to_term(error)) is not fmpq or value < 0:
        raise InputError(f"the largest error must be a number, at least 0, got {clip(str(error))}")
    return value


def audit(
    expression: Expression,
    against: str | Callable[..., object],
    grids: Grids = (),
    *,
    define: str | Iterable[str] = (),
    source: Path | None = None,
    header: Sequence[str] | str | None = None,
    float: str | None = None,
    decimal: bool = False,
    digits: int | None = None,
    decimals: int | None = None,
    per_cell: bool = False,
    max_error: Argument = 1,
    max_scaled_error: Argument | None = None,
    flush_to_zero: bool = False,
    worst: int = 10,
    rows: Path | None = None,
    baseline: Path | None = None,
    search: int = 0,
    count: int | None = None,
    seed: int | None = None,
    regimes: str | Iterable[str] = (),
    on_failure: Callable[[ExactBetaError], None] | None = None,
    **options: Unpack[RunOptions],
) -> Audit:
    """Judge a column of the file `source`, or a function on that file's inputs or sampled ones.

    `against` is a column's name, "module:function(args)", or a callable. That is given the
    variables by name if it has their names, and otherwise as they are written; it runs in this
    process, with no time limit. `count` is 1000 and `seed` 0 unless given.
    Under `decimal`, the column's
    precision is read from its cells, unless `digits`, `decimals` or `per_cell` states it.
    With `max_scaled_error`, a row fails only if its error over its condition passes that too.
    `rows` is a file for every row's figures, and `baseline` such a file from before: its rows are
    run again, or read from `source`, and fail only if they are worse. `flush_to_zero` lets 0
    stand for a subnormal value. `search` spends more calls near the worst row.
    A row without a reference value raises, unless `on_failure` takes the error.

    >>> import math
    >>> audit("log_gamma(x)", math.lgamma, "x=3..100", count=50, max_error=10).failures
    0
    """
    running, pairs = running_of(options), assignments(grids)
    definitions = definitions_of(define, is_stored=baseline is not None)
    expression = as_text(expression)
    allowed, notes = error_limit(max_error), list[str]()
    scaled = None if max_scaled_error is None else error_limit(max_scaled_error)
    keep = whole_number("the number of worst rows", worst, 0, 10**5)
    is_function = callable(against) or bool(CALL.fullmatch(against))
    if source is None and not is_function:
        raise InputError(f"give --from FILE for the column '{clip(str(against))}', or MODULE:CALL")
    used: dict[str, object] = {
        "a grid": pairs or None,
        "--from": source,
        "--columns": header,
        "--float": float,
        "--decimal": decimal or None,
        "--digits": digits,
        "--decimals": decimals,
        "--per-cell": per_cell or None,
        "--flush-to-zero": flush_to_zero or None,
        "--baseline": baseline,
        "--search": whole_number("the search", search, 0, 10**7) or None,
        "--count": count,
        "--seed": seed,
        "--regime": regimes or None,
    }
    check_options([name for name, value in used.items() if value is not None], is_function)
    check_distinct(source, rows)  # a baseline is read whole first, so it may be replaced
    seed = 0 if seed is None else whole_number("the seed", seed, 0, 2**64 - 1)

    calculator = Calculator.of(running)
    listed: Iterable[Row] | None = None
    total, bounds, largest = None, list[Grid](), dict[str, Largest]()
    if baseline is not None:
        evaluator, listed = read_baseline(
            baseline, expression, definitions, float, calculator, notes
        )
        total, largest = listed.digest.rows, largest_by_regime(listed)
        float = evaluator.notation.float
    if source is not None:
        recorded = None if listed is None else evaluator.names
        evaluator, bounds, results, more = _file(
            expression,
            pairs,
            definitions,
            source,
            header,
            None if is_function else str(against),
            Notation(float=float) if float else Notation(15),
            calculator,
            on_failure is not None,
        )
        if recorded is not None and {*recorded} != {*evaluator.names}:
            raise InputError(
                f"the baseline has the variables {', '.join(recorded)},"
                f" and the results have {', '.join(evaluator.names)}"
            )
        listed = results if listed is None else matched(evaluator, results, listed)
        notes += more
    elif baseline is None:
        notation = Notation(float=float or "binary64")
        evaluator, bounds = to_sample(expression, pairs, definitions, notation, calculator)
    if search and not movable(evaluator, bounds):
        raise InputError("--search has no effect here: every variable is a count, or is pinned")
    file = None if rows is None else RowsFile(rows, evaluator)
    subject = Subject(against, evaluator, notes) if is_function else None
    definitions.check_used()  # only now, since the call's arguments may use them
    if listed is None:
        sampler = Sampler(evaluator, bounds, seed, regimes, bool(subject and subject.is_narrower))
        if used["--seed"] is not None and sampler.is_pinned:
            raise InputError(SEED_WITHOUT_EFFECT)
        table = GoldenTable(sampler, _SAMPLED_ROWS if count is None else count, running)
        listed, total = _sampled(table), table.length

    cells, is_stated = PrintedColumn(), digits is not None or decimals is not None
    printed = Notation(digits, decimals).lattice if is_stated else None
    is_inferred = decimal and not (is_stated or per_cell)
    if subject:
        listed = subject.called(listed)
    elif is_inferred:
        listed = Recording(listed, lambda row: ())
        for row in listed:
            cells.add(row.texts[1] if row.texts[1:] else "")
        printed = cells.lattice()
    name = getattr(against, "__name__", str(against))
    result = Audit(evaluator, name, allowed, scaled, keep, printed, notes)
    result.has_baseline = baseline is not None
    judge = Judge(evaluator, allowed, printed, scaled, flush_to_zero, largest)
    shorter, example = 0, None
    found: Iterable[Judgement | ExactBetaError] = run(judge, listed, running, total)
    if subject and search:
        further = steps(evaluator, bounds, result.steepest, search, seed)
        found = chain(found, map(judge, subject.called(further)))

    def judgements() -> Iterator[Judgement]:
        nonlocal shorter, example
        for judged in found:
            if not isinstance(judged, ExactBetaError):
                result.record(judged)
                if not (subject or decimal):
                    cells.add(judged.got)
                if judged.shorter:
                    shorter, example = shorter + 1, example or judged
                yield judged
            elif on_failure is None:
                raise judged
            else:
                result.unjudged[judged.exit_code] += 1
                on_failure(judged)

    lines = None
    if file is None:
        deque(judgements(), 0)
    else:
        lines = file.kept(judgements())
    if example and is_inferred and cells.is_mixed(shorter):
        raise InputError(
            f"{example.place}: {clip(example.got)} is right only at fewer digits than the"
            f" column has elsewhere, where it would be {clip(example.expected)}; state the"
            " precision with --digits or --decimals, or let each cell have its own with --per-cell"
        )
    if not decimal and result.failures and (length := cells.cut_at(evaluator.notation.lattice)):
        raise InputError(
            f"the values have only {length} digits, too few to name floats of {float}; print them"
            ' in full, as with "%.17g" or "%a", or judge these digits with --decimal'
        )
    _check_measured(result, rows)
    if search and result.steepest() is None:
        notes.append("no row has an error to start from, so there was no search")
    if file and lines:
        file.write(lines)
    return result
