"""Tables: what to compute, and the ways to get it out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, Unpack

from exactbeta.api.real import Real
from exactbeta.expression.definitions import definitions_of
from exactbeta.formats.provenance import ENGINE_NOTES, REAL_COUNTS, Provenance, describe
from exactbeta.formats.reading.row_file import Path
from exactbeta.formats.writing.layouts import Content, Layout, LayoutOptions, layout_for, render
from exactbeta.jobs.display import html_table, html_text
from exactbeta.quantities import FUNCTIONS
from exactbeta.running.batches import run_batches
from exactbeta.running.calculator import Calculator
from exactbeta.running.columns import Column
from exactbeta.running.evaluator import Evaluator, Failed
from exactbeta.running.grids import (
    Grid,
    Grids,
    assignments,
    count_rows,
    grid_blocks,
    grid_rows,
    parse_grids,
)
from exactbeta.running.options import Running, TableOptions, as_list, split_options
from exactbeta.running.rows import INVALID, REFUSED, Row, RowBlock
from exactbeta.support import limits
from exactbeta.support.errors import ExactBetaError, InputError, clip, require

from .effects import checked_budget, without_effect
from .pivot import Pivot
from .preview import LINES, first_rows

if TYPE_CHECKING:
    from exactbeta.api.symbols import Expression
    from exactbeta.running.recording import InputDigest


def _nearest_float(cell: str) -> float:
    return float("nan" if cell in ("", INVALID, REFUSED) else Real(cell))


class Table:
    """Rows of strings: the inputs, then the values. They are computed as they are read."""

    words: tuple[str, ...] = ()  # leading columns that hold text

    def __init__(
        self,
        evaluator: Evaluator,
        grids: Sequence[Grid],
        running: Running,
        listed: Iterable[Row] | None = None,
        pivot: str | None = None,
        source: Path | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        """The rows are those of `grids`, unless they are `listed`."""
        self.evaluator, self.running = evaluator, running
        self.header = [
            *self.words,
            *evaluator.names,
            *(column.label for column in evaluator.columns),
        ]
        for name in self.header:
            if self.header.count(name) > 1:
                raise InputError(f"two columns are named '{clip(name)}'; use EXPR as LABEL")
        self.notes = [*notes]  # what the user should be told about how it was read
        self.failures = {2: 0, 3: 0}  # failed cells under `keep_going`, by exit code
        self.on_failure: Callable[[ExactBetaError], None] | None = None
        self.source = source  # a file not to write over

        self.provenance: Provenance = describe(evaluator.columns, grids, evaluator.notation)
        if evaluator.rounds_real_counts:
            self.provenance[REAL_COUNTS] = "rounded"
        self.provenance["engine"] = ENGINE_NOTES[evaluator.calculator.engine]
        self._grids, self._rows = grids, listed
        self.length = count_rows(grids) if listed is None else None
        self.pivot = None if pivot is None else Pivot(pivot, evaluator)
        if self.pivot:
            if (self.length or 0) > limits.HELD_ROWS:
                raise InputError(f"a pivoted table must have at most {limits.HELD_ROWS} rows")
            self._rows = self.pivot.arrange(grid_rows(grids) if listed is None else listed)
            self.header, self.provenance["pivot"] = self.pivot.header(), pivot
        if listed is not None:
            from exactbeta.running.recording import Recording

            self._rows = Recording(self._rows or (), lambda row: evaluator.inputs(row.values)[1])
            self._state_inputs(self._rows.digest)
        if evaluator.keep_going:
            self.provenance["failures"] = "marked"

    def _state_inputs(self, digest: "InputDigest") -> None:
        """For rows that the grids alone do not give."""
        self.length = digest.rows
        self.provenance["variables"] = " ".join(self.evaluator.names)
        self.provenance |= {"rows": digest.rows, "sha256": str(digest)}

    def long_rows(self) -> Iterator[list[str]]:
        """One row for each combination of inputs, whether or not the table is pivoted."""
        return chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[list[list[str]]]:
        items: Iterable[RowBlock | Row] = (
            grid_blocks(self._grids) if self._rows is None else self._rows
        )
        self.failures = {2: 0, 3: 0}
        for rows in run_batches(self.evaluator, items, self.running, self.length):
            if Failed not in map(type, rows):
                yield rows
                continue
            for row in rows:
                for error in row.errors if isinstance(row, Failed) else ():
                    if not self.evaluator.keep_going:
                        raise error
                    self.failures[error.exit_code] += 1
                    if self.on_failure:
                        self.on_failure(error)
                yield [[*row]]

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.content().rows)

    def content(self, rows: Iterable[list[str]] | None = None) -> Content:
        """What the formats take. `rows` are `long_rows` that were kept."""
        rows = self.long_rows() if rows is None else rows
        labelled = [column.label for column in self.evaluator.columns if column.is_labelled]
        formulas = [name for name in self.header[len(self.words) :] if name not in labelled]
        lines = self.pivot.fold(rows) if self.pivot else rows
        shadowing = [name for name in self.evaluator.names if name in FUNCTIONS]
        spanned = None
        if self.pivot:
            columns = self.evaluator.columns
            formulas += [column.label for column in columns if not column.is_labelled]
            spanned = self.pivot.name, [*self.pivot.across], [column.label for column in columns]
        return Content(
            self.header, lines, self.provenance, len(self.words), formulas, shadowing, spanned
        )

    def text(self, format: str = "text", **layout: Unpack[LayoutOptions]) -> str:
        """The table in one of the formats. Plain text leaves out the provenance by default."""
        if layout.get("template") is not None and "comments" in layout:
            raise InputError("comments has no effect with a template, which writes only rows")
        layout.setdefault("comments", format != "text")
        return "".join(render(self.content(), Layout(format, **layout)))

    def frame(self, kind: type = str) -> Any:
        """A pandas DataFrame of the cells: as strings, which keep every digit, or as `float`."""
        if kind not in (str, float):
            raise InputError(f"a frame holds str or float, got {clip(repr(kind))}")
        frame = require("pandas", "arrays").DataFrame([*self], columns=self.header, dtype=object)
        for name in self.header[len(self.words) :] if kind is float else ():
            frame[name] = frame[name].map(_nearest_float)
        return frame

    def write(self, path: Path, format: str | None = None, **layout: Unpack[LayoutOptions]) -> None:
        """Write a file, in the format of its extension. On any failure it is left as it was."""
        from exactbeta.formats.writing.files import check_distinct, write_text

        check_distinct(self.source, path)
        write_text(path, render(self.content(), layout_for(path, format, **layout)))

    def plot(self, path: Path | None = None) -> Any:
        """Draw the columns against the variable that takes the most values.

        Without a path, it returns the matplotlib figure.
        """
        from exactbeta.formats.writing.files import check_distinct

        from .picture import plot_table

        if path is not None:
            check_distinct(self.source, path)
        return plot_table(self.evaluator, self.long_rows(), len(self.words), path)

    def __str__(self) -> str:
        return self.text()

    def _preview(self) -> tuple[list[list[str]], str]:
        """The first lines, and a note if there are more."""
        across = len(self.pivot.across) if self.pivot else 1
        rows = grid_rows(self._grids) if self._rows is None else self._rows
        found = self._first_rows(rows, LINES * across + 1)
        kept = found[: min(len(found) // across, LINES) * across]
        is_whole = len(kept) == self.length
        total = "more" if self.length is None else self.length
        note = "" if is_whole else f"... {len(kept)} rows of {total}; print it or write it for all"
        return [*self.content(kept).rows], note

    def _first_rows(self, rows: Iterable[Row], count: int) -> list[list[str]]:
        return first_rows(self.evaluator, rows, count)

    def __repr__(self) -> str:
        lines, note = self._preview()
        content = Content(self.header, lines, texts=len(self.words))
        return ("".join(render(content, Layout("text"))) + note).rstrip()

    def _repr_html_(self) -> str:
        lines, note = self._preview()
        return html_table(self.header, lines, len(self.words)) + html_text(note)


def table(
    columns: "Expression | Iterable[Expression]",
    grids: Grids = (),
    *,
    define: str | Iterable[str] = (),
    source: Path | None = None,
    header: Sequence[str] | str | None = None,
    pivot: str | None = None,
    exact: bool = False,
    budget: int | None = None,
    engine: str = "ball",
    keep_going: bool = False,
    on_no_effect: Callable[[str], None] | None = None,
    **options: Unpack[TableOptions],
) -> Table:
    """A table of `columns` over `grids`, and over the rows of the file `source`.

    A column is text, or a function whose parameters name its variables.
    `header` names the columns of a file that has no header. With `keep_going`, a cell that fails
    is marked and counted in `Table.failures`; otherwise it raises. An option that has no effect
    raises too, unless `on_no_effect` takes the message.

    >>> list(table("beta(a,2)", {"a": "1..2"}, digits=3))
    [['1', '0.500'], ['2', '0.167']]
    """
    notation, running = split_options(options)
    texts, pairs, definitions = as_list(columns), assignments(grids), definitions_of(define)
    from_file: list[str] = []
    if source is not None:
        from . import sources

        file, from_file = sources.open_source(source, header, texts, pairs, definitions)
    elif header is not None:
        raise InputError("--columns names the columns of a file, so it needs --from")
    parsed = parse_grids(pairs, from_file, definitions, running.timeout)
    names = from_file + [grid.name for grid in parsed]
    given = [name for name, value in {**options, "budget": budget}.items() if value is not None]
    budget = checked_budget(budget)
    read = [Column(text, names, definitions, exact) for text in texts]
    evaluator = Evaluator(read, names, notation, Calculator.of(running, engine), budget, keep_going)
    evaluator.check_used(names, (name for grid in parsed for name in grid.uses))
    definitions.check_used()
    for message in without_effect(evaluator, given, has_inputs=True):
        if on_no_effect is None:
            raise InputError(message)
        on_no_effect(message)
    if source is None:
        return Table(evaluator, parsed, running, pivot=pivot)
    listed = sources.file_rows(file, from_file, parsed, keep_going=keep_going)
    notes = sources.prior_notes(evaluator.columns, from_file)
    result = Table(evaluator, parsed, running, listed, pivot, source, notes)
    result.notes += file.notes  # known only now that the rows are read
    return result
