"""The tables that a folder's tables.toml lists. The file is data: it cannot reach outside."""

import os
import re
import tomllib
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, Unpack

from exactbeta.expression.definitions import definitions_of
from exactbeta.formats.reading.row_file import read_lines, read_whole
from exactbeta.formats.writing import escaping
from exactbeta.formats.writing.files import write_text
from exactbeta.formats.writing.layouts import Content, Layout, format_for, layout_for, render
from exactbeta.running.calculator import within
from exactbeta.running.options import RunOptions, running_of
from exactbeta.support.errors import ExactBetaError, InputError, choose, clip, located

from .tables.table import Table, table

_NUMBERS = {"digits": int, "decimals": int, "float": str, "round": str, "style": str}
_COMMON = {"file": str, "title": str, "description": str, "format": str, "group": int}
_COLUMNS = _NUMBERS | {"columns": list, "grids": list, "define": list, "engine": str}
_KINDS: dict[str, dict[str, type]] = {
    "table": _COLUMNS | {"from": str, "pivot": str, "exact": bool},
    "golden": _COLUMNS | {"count": int, "seed": int, "regimes": list},
    "expansions": {"laws": list, "order": int},
}
_PREVIEW_ROWS = 3
_INDEX_MARK = "<!-- Written by exactbeta build from tables.toml. -->"
# How each kind of file that `build` writes begins: a provenance, coefficients' header, an index.
_OURS = re.compile(
    rf'\A[\W_]*(provenance\W+)?exactbeta table"?: |\A.{{0,200}}law\b.{{0,200}}power of 1/n'
    f"|^{_INDEX_MARK}",
    re.DOTALL | re.MULTILINE,
)


def _checked(entry: object, keys: Mapping[str, type], required: Iterable[str]) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise InputError("each entry must be a table of keys, as under [[table]]")
    for key, value in entry.items():
        kind = keys[choose("a key", key, keys)]
        if kind is list and isinstance(value, str):
            value = entry[key] = [value]
        items = value if isinstance(value, list) else ()
        if type(value) is not kind or not all(type(item) is str for item in items):
            wanted = {int: "a whole number", str: "a string", bool: "true or false"}
            raise InputError(
                f"{key} must be {wanted.get(kind, 'a list of strings')}, got {clip(repr(value))}"
            )
        if "\N{REPLACEMENT CHARACTER}" in str(value):
            raise InputError(f"{key} has a character that is not UTF-8; save the file as UTF-8")
    for key in required:
        if key not in entry:
            raise InputError(f"the key '{key}' is missing")
    return entry


def _inside(folder: Path, name: str) -> Path:
    """The named file, which must be in the folder and not hidden, after following links."""
    path = (
        Path(os.path.realpath(folder / name.replace("\\", "/"))) if name.isprintable() else folder
    )
    if folder not in path.parents or any(p.startswith(".") for p in path.relative_to(folder).parts):
        raise InputError(f"a file must be inside the folder and not hidden, got '{clip(name)}'")
    return path


def _check_replaceable(path: Path) -> None:
    top = "".join(islice(read_lines(path), 20)) if path.is_file() else ""
    if top.strip() and not _OURS.search(top):
        raise InputError(
            f"{clip(path.name)} was not written by exactbeta, so it is not replaced;"
            " remove it, or choose another name"
        )


class _Entry:
    def __init__(self, kind: str, entry: object, folder: Path, running: RunOptions) -> None:
        required = ("file", "laws", "order") if kind == "expansions" else ("file", "columns")
        keys = dict(_checked(entry, _COMMON | _KINDS[kind], required))
        self.name, self.description = keys.pop("file"), keys.pop("description", "")
        self.title, self.path = keys.pop("title", self.name), _inside(folder, self.name)
        by_extension = format_for(self.path)
        self.layout = layout_for(
            self.path, keys.pop("format", by_extension), group=keys.pop("group", None)
        )
        self.source = _inside(folder, keys.pop("from")) if "from" in keys else None
        self.content: Table | Content
        self.notes: list[str] = []
        definitions = definitions_of(keys.pop("define", ()), is_stored=True)
        keys |= {"define": definitions, "on_no_effect": self.notes.append}
        if kind == "table":
            self.content = table(source=self.source, **keys, **running)
            self.notes += self.content.notes
        elif kind == "golden":
            from .golden.golden import golden

            self.content = golden(**keys, **running)
        else:
            from .asymptotics.expansion import coefficient_table

            timeout = running_of(running).timeout
            self.content = within(timeout, coefficient_table, keys["laws"], keys["order"])
        self.notes += definitions.unused()
        self.preview: list[list[str]] = []
        self.length = 0

    def _watched(self, rows: Iterable[list[str]]) -> Iterator[list[str]]:
        for self.length, row in enumerate(rows, 1):
            if self.length <= _PREVIEW_ROWS:
                self.preview.append(row)
            yield row

    def write(self) -> None:
        content = self.content.content() if isinstance(self.content, Table) else self.content
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_text(
            self.path, render(content._replace(rows=self._watched(content.rows)), self.layout)
        )

    def link(self, index: Path) -> str:
        from urllib.parse import quote

        target = Path(os.path.relpath(self.path, index.parent)).as_posix()
        return f"[{_prose(self.name)}]({quote(target)})"


def _prose(text: str) -> str:
    return escaping.markdown(" ".join(text.split()))


def _index(title: str, description: str, entries: list[_Entry], path: Path) -> Iterator[str]:
    yield f"# {_prose(title)}\n\n{_prose(description)}\n\n".replace("\n\n\n\n", "\n\n")
    yield f"{_INDEX_MARK}\n\n"
    yield "| File | Contents | Rows |\n|:--|:--|--:|\n"
    yield from (f"| {e.link(path)} | {_prose(e.title)} | {e.length} |\n" for e in entries)
    for entry in entries:
        yield f"\n## {_prose(entry.title)}\n\n"
        yield f"{_prose(entry.description)} {entry.link(path)} begins:\n\n".lstrip()
        header = list(islice(entry.content.header, 6))
        rows = ([clip(cell, 44) for cell in row[: len(header)]] for row in entry.preview)
        yield from render(Content(header, rows), Layout("markdown"))


def build(
    folder: str | os.PathLike[str] = "tables",
    *,
    on_written: Callable[[Path], None] | None = None,
    on_note: Callable[[str], None] = warnings.warn,
    **running: Unpack[RunOptions],
) -> list[Path]:
    """Write every table that `folder`/tables.toml lists, and return their paths.

    `on_note` is told of a key or a definition that has no effect, and of a prior from a file.
    """
    manifest = os.path.join(folder, "tables.toml")
    root = Path(os.path.realpath(folder))
    text = read_whole(manifest, read_lines(manifest))
    where = manifest
    try:
        try:
            document = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid TOML: {clip(str(error), 200)}") from None
        lists = {kind: document.pop(kind, []) for kind in _KINDS}
        top = {"title": str, "description": str, "index": str} | dict.fromkeys(_KINDS, list)
        _checked(document, top, ())
        entries = []
        for kind, items in lists.items():
            for number, item in enumerate(items if isinstance(items, list) else [items], 1):
                where = f"{manifest}, [[{kind}]] {number}"
                entries.append(_Entry(kind, item, root, running))
                for note in entries[-1].notes:
                    on_note(f"{where}: {note}")
        where = manifest
        if not entries:
            raise InputError("it lists no table; add a [[table]] with file, columns and grids")
        index = _inside(root, document["index"]) if "index" in document else None
        if index and index.suffix != ".md":
            raise InputError(f"the index must be a .md file, got '{clip(document['index'])}'")
        outputs = [entry.path for entry in entries] + ([index] if index else [])
        for path in outputs:
            if outputs.count(path) > 1 or any(path == entry.source for entry in entries):
                raise InputError(f"{clip(path.name)} is written twice, or both read and written")
            _check_replaceable(path)
        for entry in entries:
            where = f"{manifest}, {clip(entry.name)}"
            entry.write()
            if on_written:
                on_written(Path(folder, entry.path.relative_to(root)))
        if index:
            title, description = document.get("title", "Tables"), document.get("description", "")
            write_text(index, _index(title, description, entries, index))
    except ExactBetaError as error:
        raise located(error, where) from None
    except OSError as error:
        raise InputError(f"{where}: {error.strerror}") from None
    return outputs
