"""Someone else's table or function, judged against certified values."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, Unpack

from flint import fmpq

from exactbeta.api.arguments import to_term
from exactbeta.api.real import Argument
from exactbeta.digits.notation import Notation, whole_number
from exactbeta.expression.definitions import Definitions, definitions_of
from exactbeta.formats.reading.opening import cell_values
from exactbeta.formats.reading.row_file import Path
from exactbeta.formats.writing.files import check_distinct, write_text
from exactbeta.formats.writing.layouts import Content, Layout, format_for, render
from exactbeta.jobs.golden.golden import golden
from exactbeta.jobs.tables.sources import file_rows, open_source, prior_notes
from exactbeta.running.batches import run
from exactbeta.running.calculator import Calculator
from exactbeta.running.columns import Column
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.grids import Grids, assignments, parse_grids
from exactbeta.running.options import RunOptions, running_of
from exactbeta.running.recording import Recording
from exactbeta.running.rows import Row
from exactbeta.support.errors import ExactBetaError, InputError, clip

from .calls import CALL
from .climbing import steps
from .findings import ROW_FIGURES, Audit, row_figures
from .judging import Judge, Judgement
from .printed import PrintedColumn
from .subjects import Subject


def _file(
    expression: str,
    grids: Grids,
    definitions: Definitions,
    source: Path,
    header: Any,
    column: str | None,
    notation: Notation,
    calculator: Calculator,
    keep_going: bool,
) -> tuple[Evaluator, Iterator[Row], list[str]]:
    pairs, values = assignments(grids), [column] if column else []
    file, names = open_source(source, header, [expression], pairs, definitions, values)
    parsed = parse_grids(pairs, names, definitions)
    bound = names + [grid.name for grid in parsed]
    evaluator = Evaluator([Column(expression, bound, definitions)], bound, notation, calculator)
    evaluator.check_used(bound, (name for grid in parsed for name in grid.uses))
    words = (
        ["regime"] if "regime" not in (*names, column) and file.index("regime") is not None else []
    )
    rows = file_rows(file, names, parsed, words, values, keep_going)
    padded = (row if words else row._replace(texts=("", *row.texts)) for row in rows)
    return evaluator, padded, prior_notes(evaluator.columns, names)


def error_limit(error: Argument) -> fmpq:
    if type(value := to_term(error)) is not fmpq or value < 0:
        raise InputError(f"the largest error must be a number, at least 0, got {clip(str(error))}")
    return value


def audit(
    expression: str,
    against: str | Callable[..., Any],
    grids: Grids = (),
    *,
    define: str | Iterable[str] = (),
    source: Path | None = None,
    header: Iterable[str] | str | None = None,
    float: str | None = None,
    decimal: bool = False,
    digits: int | None = None,
    decimals: int | None = None,
    per_cell: bool = False,
    max_error: Argument = 1,
    max_scaled_error: Argument | None = None,
    worst: int = 10,
    rows: Path | None = None,
    baseline: Path | None = None,
    search: int = 0,
    count: int = 1000,
    seed: int = 0,
    regimes: str | Iterable[str] = (),
    on_failure: Callable[[ExactBetaError], None] | None = None,
    **options: Unpack[RunOptions],
) -> Audit:
    """Judge a column of the file `source`, or a function on that file's inputs or sampled ones.

    `against` is a column's name, "module:function(args)", or a callable. That is given the
    variables by name if it has their names, and otherwise in order. Under `decimal`, the column's
    precision is read from its cells, unless `digits`, `decimals` or `per_cell` states it.
    With `max_scaled_error`, a row fails only if its error over its condition passes that too.
    `rows` is a file for every row's figures, and `baseline` such a file from before: its rows are
    run again, and fail only if they are worse. `search` spends more calls near the worst row.
    A row without a reference value raises, unless `on_failure` takes the error.

    >>> import math
    >>> audit("log_gamma(x)", math.lgamma, "x=3..100", count=50, max_error=10).failures
    0
    """
    running = running_of(options)
    allowed, notes = error_limit(max_error), list[str]()
    scaled = None if max_scaled_error is None else error_limit(max_scaled_error)
    is_function = callable(against) or bool(CALL.fullmatch(against))
    if (whole_number("the search", search, 0, 10**7) or baseline is not None) and not is_function:
        raise InputError("--baseline and --search call a function, so they need MODULE:CALL")
    if baseline is not None:
        if source is not None or search:
            raise InputError(
                "--baseline has its own rows, so it does not go with --from or --search"
            )
        if grids:
            notes.append("the baseline has its own rows, so the grids are not used")
        source, float, grids = baseline, float or "binary64", ()
    check_distinct(source, rows)
    if decimal and (float or is_function):
        raise InputError("--decimal is for a file's printed values, and does not go with floats")
    stated = [digits is not None, decimals is not None, per_cell]
    if sum(stated) > decimal:
        raise InputError("--digits, --decimals and --per-cell go with --decimal, one at a time")
    printed = Notation(digits, decimals).lattice if any(stated[:2]) else None
    if source is None and not is_function:
        raise InputError(f"give --from FILE for the column '{clip(str(against))}', or MODULE:CALL")
    if source is not None and not (float or decimal):
        raise InputError(
            "say how to read the file, since it changes the answer: --float binary64 if its numbers"
            " are floats, or --decimal if they are exact as printed"
        )
    if source is not None and regimes:
        raise InputError("--regime chooses among sampled inputs, so it does not go with --from")
    listed: Iterable[Row]
    total = None
    if source is None:
        table = golden(
            expression,
            grids,
            define=define,
            count=count,
            seed=seed,
            regimes=regimes,
            float=float,
            **options,
        )
        evaluator, total = table.evaluator, table.length
        listed = (
            Row(f"row {number}", cell_values(evaluator.names, cells[1:]), (cells[0],))
            for number, cells in enumerate(table, 1)
        )
    else:
        column = "error" if baseline is not None else None if is_function else str(against)
        notation = Notation(float=float) if float else Notation(15)
        evaluator, listed, read = _file(
            expression,
            grids,
            definitions_of(define),
            source,
            header,
            column,
            notation,
            Calculator.of(running),
            on_failure is not None,
        )
        notes += read
    cells = PrintedColumn()
    if is_function:
        subject = Subject(against, evaluator, notes)
        listed = subject.called(listed)
    elif decimal and not any(stated):
        listed = Recording(listed, lambda row: ())
        for row in listed:
            cells.add(row.texts[1] if row.texts[1:] else "")
        printed = cells.lattice()
    name = getattr(against, "__name__", str(against))
    keep = whole_number("the number of worst rows", worst, 0, 10**5)
    result = Audit(evaluator, name, allowed, scaled, keep, printed, notes)
    result.has_baseline = baseline is not None
    judge, shorter, example = Judge(evaluator, allowed, printed, scaled), 0, None

    def judgements() -> Iterator[Judgement]:
        nonlocal shorter, example
        found: Iterable[Judgement | ExactBetaError] = run(judge, listed, running, total)
        if search:
            parsed = parse_grids(
                assignments(grids),
                [x for x in evaluator.names if x not in dict(assignments(grids))],
                definitions_of(define),
            )
            further = steps(evaluator, parsed, result.steepest, search, seed)
            found = chain(found, map(judge, subject.called(further)))
        for judged in found:
            if not isinstance(judged, ExactBetaError):
                result.record(judged)
                if judged.shorter:
                    shorter, example = shorter + 1, example or judged
                yield judged
            elif on_failure is None:
                raise judged
            else:
                result.unjudged[judged.exit_code] += 1
                on_failure(judged)

    if rows is None:
        deque(judgements(), 0)
    else:
        content = Content([*evaluator.names, *ROW_FIGURES], map(row_figures, judgements()))
        write_text(rows, render(content, Layout(format_for(rows))))
    if example and not any(stated) and cells.is_mixed(shorter):
        raise InputError(
            f"{example.place}: {clip(example.got)} is right only at fewer digits than the"
            f" column has elsewhere, where it would be {clip(example.expected)}; state the"
            " precision with --digits or --decimals, or let each cell have its own with --per-cell"
        )
    return result
