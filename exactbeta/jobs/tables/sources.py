"""Sources of rows: a file's columns, with the grids that add to them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from exactbeta.expression.binders import bound_names
from exactbeta.expression.definitions import Definitions
from exactbeta.expression.terms import variables
from exactbeta.expression.tokens import names_in
from exactbeta.expression.written import Written
from exactbeta.formats.reading.opening import cell_values, open_rows
from exactbeta.formats.reading.row_file import Path, RowFile
from exactbeta.quantities import FUNCTIONS, QUANTITIES
from exactbeta.running.columns import Column, split_column
from exactbeta.running.grids import Grid, combinations, variables_of
from exactbeta.running.rows import Row
from exactbeta.support.errors import InputError


def _inputs(name: str) -> tuple[str, ...] | None:
    """The variables that a function's bare name needs; None if it cannot stand bare."""
    function = FUNCTIONS[name]
    return (
        function.required
        if (name in QUANTITIES and function.is_bare) or not function.parameters
        else None
    )


def _columns_named_like_functions(
    file: RowFile, given: Sequence[str] | None, used: Sequence[str], gridded: Sequence[str]
) -> list[str]:
    """Those of the `used` names that mean a column of the file, although a function has them."""
    shared = [name for name in used if name in FUNCTIONS]
    if not shared:
        return []
    plain = [name for name in used if name not in shared]
    as_calls = [x for name in shared for x in _inputs(name) or () if x not in gridded]
    for others in (as_calls, *([name] for name in shared), []):
        with suppress(InputError):
            if plain or others:
                file.find_header([*dict.fromkeys([*plain, *others])], given)
                break
    columns = [name for name in shared if file.index(name) is not None]
    for name in columns:
        inputs = _inputs(name)
        if inputs is not None and all(x in gridded or file.index(x) is not None for x in inputs):
            raise InputError(
                f"'{name}' may be the function or the column of {file.name}; write"
                f" {name}({','.join(inputs)}) for the function, or give the column another name,"
                " as --columns does"
            )
    return columns


def open_source(
    path: Path,
    header: Sequence[str] | str | None,
    columns: Sequence[str],
    grids: Sequence[tuple[str, str]],
    definitions: Definitions,
    also: Sequence[str] = (),
) -> tuple[RowFile, list[str]]:
    """A file, and the variables that it must supply to these columns and grids."""
    file = open_rows(path)
    given = header.split(",") if isinstance(header, str) else header
    given = given and [name.strip() for name in given]
    gridded = [name for name, _ in grids]
    typed = [text for text in columns if not isinstance(text, Written)]  # only text is ambiguous
    bodies = [split_column(text)[0].strip() for text in typed]
    texts = [body for body in bodies if body not in FUNCTIONS] + [text for _, text in grids]
    texts += [definition.text for definition in definitions.values()]
    used = [name for text in texts for name in names_in(text) if name not in (*gridded, *also)]
    shadowing = _columns_named_like_functions(file, given, [*dict.fromkeys(used)], gridded)
    shadowing += [name for name in gridded if name in FUNCTIONS]
    # Parsed with a prior, so that `a` and `b` appear exactly where the file may supply one.
    taken_names = {
        *definitions,
        *(x for text in columns for x in bound_names(Column(text, shadowing, definitions).term)),
    }
    prior_names = () if taken_names & {*"ab"} else "ab"
    optional = [
        x
        for text in columns
        for x in variables(Column(text, [*shadowing, *prior_names], definitions).term)
    ]
    needed = [
        name for text in columns for name in variables(Column(text, shadowing, definitions).term)
    ]
    for _, text in grids:
        needed += variables_of(text, shadowing, definitions)
    needed = [name for name in dict.fromkeys(needed) if name not in gridded]
    if not needed:
        raise InputError("the file supplies no variable: every one has a grid, or there are none")
    file.find_header([*needed, *also], given)
    taken = {file.index(name) for name in (*needed, *also)} | {None}
    prior = [n for n in "ab" if n in optional and n not in gridded and file.index(n) not in taken]
    file.absent = [n for n in "ab" if n in optional and n not in (*gridded, *needed, *prior)]
    return file, needed + prior


def prior_notes(columns: Iterable[Column], from_file: Sequence[str]) -> list[str]:
    """A line for each bare quantity whose prior came from the file's columns a and b."""
    return [
        f"{column.label} is {column.expression}, with the prior from the file"
        for column in columns
        if {"a", "b"} & {*from_file}
        and any(QUANTITIES[name].has_prior for name in column.bare_names)
    ]


def file_rows(
    file: RowFile,
    names: Sequence[str],
    grids: Sequence[Grid],
    words: Sequence[str] = (),
    numbers: Sequence[str] = (),
    keep_going: bool = False,
) -> Iterator[Row]:
    """Each row of a file with each of the grids'. Columns `words` and `numbers` come as texts."""
    carried = len(words) + len(numbers)
    empty = True
    for place, cells in file.rows([*words, *numbers, *names], len(words)):
        empty = False
        try:
            given = cell_values(names, cells[carried:])
        except InputError as error:
            if not keep_going:
                raise file.error(place, error) from None
            yield Row(f"{file.name}, {place}", {}, problem=str(error))
            continue
        for values in combinations(grids, given):
            yield Row(f"{file.name}, {place}", values, tuple(cells[:carried]))
    if empty:
        raise InputError(f"{file.name} has no rows")
