"""The file of an audit's rows, and its use as the baseline of a later audit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from exactbeta.digits.notation import Notation
from exactbeta.expression.definitions import Definitions
from exactbeta.formats import provenance
from exactbeta.formats.reading.row_file import Path, RowFile
from exactbeta.formats.writing.files import write_text
from exactbeta.formats.writing.layouts import Content, Layout, format_for, render
from exactbeta.jobs.golden.golden import written_variables
from exactbeta.jobs.tables.sources import file_rows, open_source
from exactbeta.running.calculator import Calculator
from exactbeta.running.columns import Column
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.recording import InputDigest, Recording
from exactbeta.running.rows import Row
from exactbeta.support.errors import InputError, clip

from .findings import ROW_FIGURES, row_figures
from .judgement import Judgement

_NO_REGIME = "listed"  # an empty first cell would be lost in aligned text
_RECORD_AGAIN = "record the baseline again with --rows"


class RowsFile:
    """Every row's figures, under a statement of what was audited and on which inputs."""

    def __init__(self, path: Path, evaluator: Evaluator) -> None:
        self.path, self.evaluator, self.layout = path, evaluator, Layout(format_for(path))
        self.variables = written_variables(evaluator.columns[0])
        self.header = ["regime", *evaluator.names, *ROW_FIGURES]
        for name in evaluator.names:
            if self.header.count(name) > 1:
                raise InputError(f"--rows has a column '{name}', so no variable may have that name")

    def kept(self, judgements: Iterable[Judgement]) -> Recording[list[str]]:
        """The lines. They wait for the end of the audit, which may not be worth writing."""
        places = [self.header.index(name) for name in self.variables]
        lines = ([judged.regime or _NO_REGIME, *row_figures(judged)] for judged in judgements)
        return Recording(lines, lambda cells: [cells[place] for place in places])

    def write(self, lines: Recording[list[str]]) -> None:
        evaluator = self.evaluator
        stated = provenance.describe(evaluator.columns, (), evaluator.notation)
        stated["column"] = [f"{evaluator.columns[0].expression} as expected"]
        stated["variables"] = " ".join(self.variables)
        stated |= {"rows": lines.digest.rows, "sha256": str(lines.digest)}
        # Printed decimals have no format to state, and cannot be a function's baseline.
        content = Content(self.header, lines, stated if evaluator.notation.float else None, texts=1)
        write_text(self.path, render(content, self.layout))


def _statement(file: RowFile) -> provenance.Provenance | None:
    """None for the plain kind of baseline, which has neither regimes nor a statement."""
    has_lines = file.provenance is not None or any("sha256" in line for line in file.comments)
    if file.index("regime") is None and not has_lines:
        return None
    if not has_lines:
        raise InputError(
            f"{file.name} lacks the lines that state its expression, float format and rows;"
            f" {_RECORD_AGAIN}, as csv, tsv, json or jsonl, and keep them"
        )
    return provenance.read(file)


def _check_expression(name: str, stated: provenance.Provenance, column: Column) -> None:
    def squeezed(texts: Sequence[str]) -> list[str]:
        return sorted("".join(text.split()) for text in texts)

    recorded = [text.removesuffix(" as expected") for text in stated["column"]]
    recorded += stated.get("define", [])
    given = [column.expression, *map(str, column.definitions.values())]
    if squeezed(recorded) != squeezed(given):
        raise InputError(
            f"{name} is a baseline of {clip(' with '.join(recorded), 200)},"
            f" not of {clip(' with '.join(given), 200)}"
        )


def _check_whole(name: str, stated: provenance.Provenance, digest: InputDigest) -> None:
    if digest.rows != (count := provenance.count(stated, "rows")):
        raise InputError(
            f"{name} has {digest.rows} rows, but was written with {count or 'an unstated number'}"
        )
    if str(digest) != stated.get("sha256", "").lower():
        raise InputError(f"{name}: its inputs were changed or reordered; {_RECORD_AGAIN}")


def read_baseline(
    path: Path,
    expression: str,
    definitions: Definitions,
    float_format: str | None,
    calculator: Calculator,
    notes: list[str],
) -> tuple[Evaluator, Recording[Row]]:
    """Its rows, with the regime, value, expected value, error and scaled error as their texts."""
    earlier = ROW_FIGURES[:3]
    file, names = open_source(path, None, [expression], [], definitions, earlier)
    column, stated = Column(expression, names, definitions), _statement(file)
    if stated is None:
        notes.append(
            f"{file.name} does not state its rows, so it cannot be known to be whole, and it does"
            f" not tell an exception from a NaN; {_RECORD_AGAIN}"
        )
    else:
        _check_expression(file.name, stated, column)
        if float_format not in (None, stated["inputs"]):
            raise InputError(
                f"{file.name} is a baseline in {clip(stated['inputs'])}, not in {float_format}"
            )
        float_format = stated["inputs"]
    notation = Notation(float=float_format or "binary64")
    evaluator = Evaluator([column], written_variables(column), notation, calculator)
    words = ["regime"] if file.index("regime") is not None else []
    scaled = ["scaled_error"] if file.index("scaled_error") is not None else []
    rows = file_rows(file, names, [], words, [*earlier, *scaled])
    before, after = (() if present else ("",) for present in (words, scaled))
    padded = (row._replace(texts=(*before, *row.texts, *after)) for row in rows)
    recording = Recording(padded, lambda row: evaluator.inputs(row.values)[1])
    if stated is not None:
        _check_whole(file.name, stated, recording.digest)
    return evaluator, recording


def matched(evaluator: Evaluator, results: Iterable[Row], baseline: Iterable[Row]) -> Iterator[Row]:
    """Each result, in any order, with the texts of the baseline's row that has the same inputs."""
    waiting: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in baseline:
        waiting[tuple(evaluator.inputs(row.values)[1])].append(row)
    for row in results:
        if row.problem:
            yield row
        elif twins := waiting.get(tuple(evaluator.inputs(row.values)[1])):
            regime, *earlier = twins.pop(0).texts
            yield row._replace(texts=(regime, row.texts[1], *earlier))
        else:
            raise InputError(
                f"{row.place}: the baseline has no such row left; print each input with all its"
                f" digits, or {_RECORD_AGAIN}"
            )
    if missing := [row for rows in waiting.values() for row in rows]:
        raise InputError(
            f"the results lack {len(missing)} of the baseline's rows, such as {missing[0].place}"
        )
