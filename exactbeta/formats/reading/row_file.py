"""What every file of rows has in common: its lines, its header and its named columns."""

import io
import json
import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from exactbeta.support import limits
from exactbeta.support.errors import InputError, clip, suggestion

from .spellings import Spelling

Path = str | os.PathLike[str]
Cells = tuple[str, list[str]]  # a place in the file, and the fields there

LOOKAHEAD = 1000  # lines searched for the header and for decimal commas


def read_lines(path: Path) -> Iterator[str]:
    name = clip(os.fspath(path), 200)
    try:
        source = sys.stdin.fileno() if path == "-" else path
        with open(source, "rb", closefd=path != "-") as raw:
            file = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), errors="replace")
            for number, line in enumerate(iter(lambda: file.readline(limits.LINE + 1), ""), 1):
                if "\0" in line:
                    raise InputError(f"{name} is not text; save it as CSV in UTF-8")
                if len(line) > limits.LINE:
                    raise InputError(
                        f"{name}, line {number}: a line must have at most {limits.LINE} characters"
                    )
                yield line
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None


def read_whole(name: str, lines: Iterable[str]) -> str:
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        size += len(line) + 8
        if size > limits.DOCUMENT:
            raise InputError(
                f"{name} is read whole, so it must have at most {limits.DOCUMENT} characters;"
                " CSV and JSON Lines have no such limit"
            )
    return "".join(parts)


def _unadorned(name: str) -> str:
    """A heading without what writers and spreadsheets add to it."""
    return re.sub(r"""[\s'",;]""", "", name)


def _caseless(name: str) -> str:
    return _unadorned(name).casefold()


class RowFile(ABC):
    """An open file of rows. Call `find_header`, then `rows`, once."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.header: list[str] = []
        self.comments: list[str] = []  # those near the top
        self.absent: list[str] = []  # optional columns that no later row may bring in
        self.notes: list[str] = []  # for the user, about the rows that were read
        self.provenance: object = None  # that of a JSON file

    @abstractmethod
    def find_header(self, required: Sequence[str], given: Sequence[str] | None = None) -> None:
        """Locate the header that has the `required` columns, or take `given` for it."""

    @abstractmethod
    def _records(self, wanted: Sequence[int]) -> Iterator[Cells]:
        """The cells at these positions of the header, row by row."""

    def error(self, place: str, message: object) -> InputError:
        return InputError(f"{self.name}, {place}: {message}")

    def index(self, name: str, header: Sequence[str] | None = None) -> int | None:
        """Where a column is. Letter case matters only if it tells two columns apart."""
        names = self.header if header is None else header
        for fold in (str, _unadorned, _caseless):
            found = [i for i, other in enumerate(names) if fold(other) == fold(name)]
            if len(found) > 1 and header is None:
                raise InputError(f"{self.name} has {len(found)} columns named '{clip(name)}'")
            if found:
                return found[0]
        return None

    def _require(self, required: Sequence[str]) -> None:
        taken: dict[int, str] = {}
        for name in required:
            index = self.index(name)
            if index is None or taken.setdefault(index, name) != name:
                hint = suggestion(name, self.header)
                if any(re.match(r"[-+.]*[0-9]", heading) for heading in self.header):
                    hint = "; name a headerless file's with --columns"
                raise InputError(
                    f"{self.name} has no column '{clip(name)}'"
                    f" among '{clip(', '.join(self.header), 100)}'{hint}"
                )

    def _check_renaming(self, own: Sequence[str], given: Sequence[str]) -> None:
        """Names that are given replace the file's own, but may not contradict them."""
        for position, name in enumerate(given):
            found = self.index(name, own)
            if found is not None and found != position and own[position] != own[found]:
                raise InputError(
                    f"--columns puts '{clip(name)}' in column {position + 1}, but {self.name} has"
                    f" it in column {found + 1}; leave --columns out to use the file's own names"
                )

    def rows(self, names: Sequence[str], texts: int = 0) -> Iterator[Cells]:
        """The named columns' cells. All but the first `texts` are respelled as plain numbers."""
        self._require(names)
        wanted = [self.index(name) or 0 for name in names]
        records = self._records(wanted)
        sample = list(islice(records, LOOKAHEAD))
        spelling = Spelling(cell for _, cells in sample for cell in cells[texts:])
        for place, cells in chain(sample, records):
            try:
                yield place, [*cells[:texts], *map(spelling.normal, cells[texts:])]
            except InputError as error:
                raise self.error(place, error) from None
