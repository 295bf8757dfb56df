"""What a table says about itself, so that it can be computed again. See docs/tables.md."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from exactbeta.digits.notation import FLOATS, Notation
from exactbeta.running.columns import Column
from exactbeta.support.errors import InputError, choose, clip

from .reading.row_file import RowFile

VERSION = 1
_TITLE = "exactbeta table"
_LISTS = ("define", "column", "grid")  # in comments, one line for each entry
_LINE = re.compile(r"#\s*([a-z][a-z0-9 -]*?)\s*:\s*(.*)", re.IGNORECASE)
ENGINE_NOTES = {"ball": "ball (proven)", "mpmath": "mpmath (unproven)"}
# A float table with this key has rounded the arguments of `binomial` that are not whole. One
# without it has kept them exact. Its cells cannot tell which, since both may be written as 100.1.
REAL_COUNTS = "real counts"

Provenance = dict[str, Any]


def _stated(column: Column) -> str | Column:
    """A function that is too long to write out stays a column, and fails if it is ever written."""
    try:
        return str(column)
    except InputError:
        return column


def describe(columns: Sequence[Column], grids: Iterable[object], notation: Notation) -> Provenance:
    defined = [*map(str, columns[0].definitions.values())]
    provenance: Provenance = {
        _TITLE: VERSION,
        **({"define": defined} if defined else {}),
        "column": [*map(_stated, columns)],
        "grid": [*map(str, grids)],
        "inputs": notation.float or "exact",
    }
    for key in ("digits", "decimals", "style", "round"):
        if getattr(notation, key) is not None:
            provenance[key] = getattr(notation, key)
    return provenance


def comment_lines(provenance: Provenance) -> list[str]:
    return [
        f"{key}: {entry}"
        for key, value in provenance.items()
        for entry in (value if key in _LISTS else [value])
    ]


def _from_comments(comments: Iterable[str]) -> Provenance:
    """Spreadsheets split these lines at commas, then pad, quote and rejoin the parts."""
    found: Provenance = {key: [] for key in _LISTS}
    for comment in comments:
        line = comment.strip().rstrip(",;\t ")
        if line.startswith('"'):
            line = re.sub(r'"("?)', r"\1", line)
        if not (match := _LINE.fullmatch(line)):
            continue
        key, value = match[1].lower(), match[2]
        expression, *label = re.split(r"(?= as )", value, maxsplit=1)
        value = re.sub(r"[;\t]", ",", expression.replace('"', "")) + "".join(label)
        if key in _LISTS:
            found[key].append(value)
        elif _TITLE in found or key == _TITLE:
            found.setdefault(key, value)
    return found


def read(file: RowFile) -> Provenance:
    """A file's provenance, with every value a string or a list of strings."""
    found = _from_comments(file.comments) if file.provenance is None else file.provenance
    if not isinstance(found, dict) or _TITLE not in found:
        raise InputError(
            f"{file.name} has no table's provenance: verify reads the csv, json and jsonl that"
            " table, golden and build write, and audit judges other tables"
        )
    if count({_TITLE: str(found[_TITLE])}, _TITLE) != VERSION:
        raise InputError(
            f"{file.name} has format version {clip(str(found[_TITLE]))}, and this exactbeta"
            f" reads version {VERSION}; upgrade exactbeta"
        )
    for key in ("column", "grid", "inputs", "round", *found):
        value = found.get(key)
        entries = value if key in _LISTS and isinstance(value, list) else [value]
        if (key in _LISTS) != isinstance(value, list) or not all(type(x) is str for x in entries):
            raise InputError(f"{file.name}: the provenance's '{clip(key)}' is missing or malformed")
    return found


def count(provenance: Provenance, key: str) -> int | None:
    text = provenance.get(key)
    if text is not None and not re.fullmatch("[0-9]{1,18}", text):
        raise InputError(f"the provenance's '{key}' must be a whole number, got '{clip(text)}'")
    return None if text is None else int(text)


def notation_of(provenance: Provenance) -> Notation:
    inputs = choose("the provenance's 'inputs'", provenance["inputs"], ["exact", *FLOATS])
    return Notation(
        count(provenance, "digits"),
        count(provenance, "decimals"),
        None if inputs == "exact" else inputs,
        provenance["round"],
        provenance.get("style"),
    )
