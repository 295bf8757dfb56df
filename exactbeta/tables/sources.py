"""Sources of rows: grids, a file, or rows that were made once and are replayed."""

import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Generic

from .. import limits
from ..errors import InputError
from ..expression.parser import Parser
from ..expression.terms import variables
from ..quantities import QUANTITIES
from .columns import Column, Row, V
from .grids import Grid, expand
from .provenance import InputDigest
from .sheet import Path, Sheet


def grid_rows(grids: Sequence[Grid]) -> Iterator[Row]:
    for number, values in enumerate(expand(grids, {}), 1):
        if number > limits.ROWS:
            raise InputError(f"a table must have at most {limits.ROWS} rows")
        yield Row(f"row {number}", values)


def open_source(
    path: Path,
    header: Sequence[str] | str | None,
    columns: Sequence[str],
    grids: Sequence[tuple[str, str]],
    also: Sequence[str] = (),
) -> tuple[Sheet, list[str]]:
    """A file, and the variables that it must supply to these columns and grids."""
    from .reading import open_sheet

    gridded = [name for name, _ in grids]
    # Parsed with a prior, so that `a` and `b` appear exactly where the file may supply one.
    optional = [name for text in columns for name in variables(Column(text, "ab").term)]
    needed = [name for text in columns for name in variables(Column(text, ()).term)]
    for _, text in grids:
        pieces = text.replace("..", ",").replace(":*", ",").replace(":", ",")
        needed += variables(Parser(f"min({pieces},0)").whole())
    needed = [name for name in dict.fromkeys(needed) if name not in gridded]
    if not needed:
        raise InputError("the file supplies no variable: every one has a grid, or there are none")
    sheet = open_sheet(path)
    given = header.split(",") if isinstance(header, str) else header
    sheet.find_header([*needed, *also], given and [name.strip() for name in given])
    taken = {sheet.index(name) for name in (*needed, *also)} | {None}
    prior = [n for n in "ab" if n in optional and n not in gridded and sheet.index(n) not in taken]
    sheet.absent = [n for n in "ab" if n in optional and n not in (*gridded, *needed, *prior)]
    return sheet, needed + prior


def prior_notes(columns: Iterable[Column], from_file: Sequence[str]) -> list[str]:
    """A line for each bare quantity whose prior came from the file's columns a and b."""
    return [
        f"{column.label} is {column.expression}, with the prior from the file"
        for column in columns
        if {"a", "b"} & {*from_file}
        and any(QUANTITIES[name].has_prior for name in column.bare_names)
    ]


def file_rows(
    sheet: Sheet,
    names: Sequence[str],
    grids: Sequence[Grid],
    words: Sequence[str] = (),
    numbers: Sequence[str] = (),
    keep_going: bool = False,
) -> Iterator[Row]:
    """Each row of a file with each of the grids'. Columns `words` and `numbers` come as texts."""
    from .reading import cell_values

    carried = len(words) + len(numbers)
    empty = True
    for place, cells in sheet.rows([*words, *numbers, *names], len(words)):
        empty = False
        try:
            given = cell_values(names, cells[carried:])
        except InputError as error:
            if not keep_going:
                raise sheet.error(place, error) from None
            yield Row(f"{sheet.name}, {place}", {}, problem=str(error))
            continue
        for values in expand(grids, given):
            yield Row(f"{sheet.name}, {place}", values, tuple(cells[:carried]))
    if empty:
        raise InputError(f"{sheet.name} has no rows")


class Recording(Generic[V]):
    """Rows kept in a temporary file, and the digest of their inputs for the provenance."""

    def __init__(self, rows: Iterable[V], inputs: Callable[[V], Sequence[str]]) -> None:
        self.digest = InputDigest()
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        rows = iter(rows)
        try:
            while batch := list(islice(rows, 1000)):
                for row in batch:
                    self.digest.add(inputs(row))
                if self.digest.rows > limits.ROWS:
                    raise InputError(f"a table must have at most {limits.ROWS} rows")
                pickle.dump(batch, self.file)
            self.file.flush()
        except OSError as error:
            raise InputError(f"cannot write a temporary file: {error.strerror}") from None
        self.end = self.file.tell()

    def __reduce__(self) -> tuple[type[list[V]], tuple[list[V]]]:
        return list, (list(self),)

    def __iter__(self) -> Iterator[V]:
        position = 0
        while position < self.end:
            self.file.seek(position)
            batch = pickle.load(self.file)  # our own nameless file
            position = self.file.tell()
            yield from batch
