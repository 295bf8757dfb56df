"""Rows in JSON Lines, which stream, or in a JSON document, by rows or by columns."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from exactbeta.support.errors import InputError, clip

from .row_file import Cells, RowFile, read_whole


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Python's own reader would keep the last value of a repeated key."""
    found: dict[str, object] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise InputError(f"an object has the key '{clip(key)}' twice")
    return found


def _load(name: str, text: str, first_line: int = 1) -> object:
    """JSON with its numbers kept as the text that they were written in."""
    try:
        return json.loads(
            text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_object
        )
    except InputError as error:
        raise InputError(f"{name}, from line {first_line}: {error}") from None
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{name}, line {line}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{name}: its JSON is nested too deeply") from None


class JsonRows(RowFile):
    def __init__(self, name: str, top: list[str], rest: Iterator[str], by_line: bool) -> None:
        super().__init__(name)
        self.skipped = 0  # records that are the header
        self.records: Iterator[tuple[str, object]]
        if by_line:
            lines = ((n, line) for n, line in enumerate(chain(top, rest), 1) if line.strip())
            self.records = ((f"line {n}", _load(name, line.strip(), n)) for n, line in lines)
        else:
            rows = self._document(_load(name, read_whole(name, chain(top, rest))))
            self.records = ((f"row {n}", row) for n, row in enumerate(rows, 1))
        first = list(islice(self.records, 1))
        if first and isinstance(top_row := first[0][1], dict) and [*top_row] == ["provenance"]:
            self.provenance, first = top_row["provenance"], list(islice(self.records, 1))
        self.first = first[0][1] if first else None
        self.records = chain(first, self.records)

    def _document(self, document: object) -> Sequence[object]:
        if isinstance(document, dict):
            self.provenance = document.pop("provenance", None)
            inner = [document[key] for key in ("rows", "data", "columns") if key in document]
            if len(inner) == 2 and isinstance(inner[0], list) and isinstance(inner[1], list):
                return [inner[1], *inner[0]]  # pandas' "split": names, and lists of cells
            document = inner[0] if inner else document
        if isinstance(document, list):
            return document
        if isinstance(document, dict):
            return self._by_columns(document)
        raise InputError(f"{self.name} must hold a list of rows, or columns of equal length")

    def _by_columns(self, document: dict[str, object]) -> list[dict[str, object]]:
        """Lists pair by position, and pandas' objects by key. A lone value is in every row."""
        lists = {name: cells for name, cells in document.items() if isinstance(cells, list)}
        keyed = {name: cells for name, cells in document.items() if isinstance(cells, dict)}
        if lists and keyed:
            raise InputError(
                f"{self.name} has '{clip(next(iter(lists)))}' as a list and"
                f" '{clip(next(iter(keyed)))}' as an object, so their cells cannot be paired"
            )
        if keyed:
            keys = dict.fromkeys(chain.from_iterable(keyed.values()))
            lists = {name: [cells.get(key, "") for key in keys] for name, cells in keyed.items()}
        if len({*map(len, lists.values())}) > 1:
            raise InputError(f"{self.name} must hold a list of rows, or columns of equal length")
        if not lists:
            return [document]
        rows = zip(*lists.values(), strict=True)
        return [document | dict(zip(lists, row, strict=True)) for row in rows]

    def find_header(self, required: Sequence[str], given: Sequence[str] | None = None) -> None:
        if isinstance(self.first, dict) and given is not None:
            raise InputError(f"{self.name} names its own columns, so --columns has no effect")
        self.header = list(self.first if isinstance(self.first, dict) else given or required)
        if isinstance(self.first, list) and given is None:
            self.header = [*map(str, self.first)]
        self.skipped = int(isinstance(self.first, list) and given is None)
        self._require(required)

    def _records(self, wanted: Sequence[int]) -> Iterator[Cells]:
        for place, row in islice(self.records, self.skipped, None):
            if isinstance(row, list) and len(row) == len(self.header):
                row = dict(zip(self.header, row, strict=True))
            if not isinstance(row, dict):
                raise self.error(place, f"expected a row with {clip(', '.join(self.header))}")
            for name in self.absent:
                if self.index(name, list(row)) is not None:
                    raise self.error(place, f"it has '{name}', which the first row lacks")
            cells = [row.get(self.header[i], "") for i in wanted]
            yield place, ["null" if cell is None else str(cell).strip() for cell in cells]
