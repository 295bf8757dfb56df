"""Delimited text as people really save it: titles, comments, and any of the usual separators."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from exactbeta.support import limits
from exactbeta.support.errors import InputError

from .row_file import Cells, RowFile
from .spellings import DASHES

_HEADER_LINES = 50  # a spreadsheet wraps long headings; no real header has more lines
_UNCLOSED = "a quote is not closed before the next row"
_DELIMITERS = ("\t", ";", ",", "|", " ")
# A spreadsheet's error code, such as #N/A or #NUM!, or its ##### is a cell and not a comment.
_COMMENT = re.compile(r"""\s*(#(?![A-Z][A-Z/0]*[!?]|N/?[ADV]\b|##+\s*[,;\t])|%|//|!)""")
# A quoted cell is data. But a spreadsheet may quote the lines of our own provenance.
_PROVENANCE = re.compile(r'\s*"?#\s*[a-z][a-z0-9 ]*:', re.IGNORECASE)
_OUR_TITLE = re.compile(r'\s*"?#\s*exactbeta table\s*:', re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)
_RULE = re.compile(r"[-=:|+\s,;\"]*|```\w*\s*")  # blank, ruled, or a Markdown fence
_NUMBER_START = re.compile(rf"""['(]*[-+{DASHES}]?([.,]?\d|inf|nan|\w+\(|pi\b|e$)""", re.IGNORECASE)


def _fields(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))  # closed forms are long
    if delimiter == " ":
        lines = (line.partition(" #")[0].strip().replace("\t", " ") for line in lines)
    for fields in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
        cells = [field.strip() for field in fields]
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _split(line: str, delimiter: str) -> list[str]:
    return next(_fields([line.rstrip("\n")], delimiter), [])


def _record(line: str, following: Sequence[str], delimiter: str) -> tuple[list[str], int]:
    """A line's cells, and how many of the following lines its quoted cells take in."""
    rest = iter(following)
    cells = next(_fields(chain([line], rest), delimiter), [])
    return cells, len(following) - len([*rest])


class TextRows(RowFile):
    def __init__(self, name: str, top: list[str], rest: Iterator[str]) -> None:
        super().__init__(name)
        self.top, self.rest = top, rest
        is_ours = any(map(_OUR_TITLE.match, top))
        self.stated = {i for i, line in enumerate(top) if is_ours and _PROVENANCE.match(line)}
        self.comments = [
            line for i, line in enumerate(top) if i in self.stated or _COMMENT.match(line)
        ]
        self.content = [
            i for i, line in enumerate(top) if i not in self.stated and not self._is_skipped(line)
        ]
        self.start, self.delimiter = 0, ","

    @staticmethod
    def _is_skipped(line: str) -> bool:
        opens_a_cell = line.count('"') % 2
        return bool(_COMMENT.match(line) or (_RULE.fullmatch(line) and not opens_a_cell))

    def _numbers(self, at: int, delimiter: str, wanted: Sequence[int | None]) -> float:
        """The share of the wanted cells of a line that look like numbers."""
        cells = _split(self.top[at], delimiter)
        present = (cells[i] for i in wanted if i is not None and i < len(cells))
        return sum(bool(_NUMBER_START.match(cell)) for cell in present) / max(len(wanted), 1)

    def _headers(self, required: Sequence[str]) -> Iterator[tuple[float, int, str, list[str]]]:
        """Where each record with the required names ends, and how much of the next is numbers."""
        commented = [i for i in range((self.content or [0])[0]) if _COMMENT.match(self.top[i])]
        for at in self.content[:100] + commented[::-1]:
            line = self.top[at] if at in self.content else self.top[at].lstrip("#%/! ")
            for delimiter in _DELIMITERS:
                header, more = _record(line, self.top[at + 1 : at + _HEADER_LINES], delimiter)
                wanted = [self.index(name, header) for name in required]
                if None not in wanted:
                    taken = range(at + 1, at + more + 1)
                    if any(self._numbers(i, delimiter, wanted) == 1 for i in taken):
                        raise self.error(f"line {at + 1}", _UNCLOSED)
                    below = next((i for i in self.content if i > at + more), None)
                    numbers = 0 if below is None else self._numbers(below, delimiter, wanted)
                    yield numbers, at + more, delimiter, header
                    break

    def find_header(self, required: Sequence[str], given: Sequence[str] | None = None) -> None:
        if not self.content:
            raise InputError(f"{self.name} has no rows")
        if given is not None:
            return self._take_header(required, given)
        found = None
        for candidate in self._headers(required):
            if found is None or candidate[0] > found[0]:
                found = candidate
            if candidate[0] == 1:
                break
        if found is None:  # show the likeliest header in the message
            lines = [self.top[i] for i in self.content[:20]]
            self.header = max((_split(line, d) for d in ",;\t" for line in lines), key=len)
            self._require(required)
            raise InputError(f"{self.name} has no header near its top")
        _, at, self.delimiter, self.header = found
        self.start = at + 1
        if self._has_row_names(at):
            self.header = ["", *self.header]
        # Only titles may stand above the header: rows there would be lost.
        for i in self.content:
            cells = _split(self.top[i], self.delimiter) if i < at else []
            if len(cells) == len(self.header) > 1 and all(map(_NUMBER_START.match, cells)):
                raise self.error(f"line {i + 1}", f"a row stands above the header, line {at + 1}")

    def _has_row_names(self, at: int) -> bool:
        """Whether each row has a first field with no heading, as R's write.table leaves it."""
        delimiter, heading = self.delimiter, self.top[at].strip("\r\n")
        lines = [self.top[i].strip("\r\n ") for i in self.content if i > at][:20]
        rows = [
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines
        ]
        if not rows or heading.endswith(delimiter):
            return False
        if any(len(row) != len(self.header) + 1 for row in rows):
            return False
        if all(line.startswith('"') for line in (heading, *lines)):
            # Otherwise every field is quoted, and a separator ends each row.
            return any(
                row[-1] or line.count('"') < 2 * len(self.header)
                for row, line in zip(rows, lines, strict=True)
            )
        is_numbered = [row[0] for row in rows] == [str(i + 1) for i in range(len(rows))]
        if is_numbered and delimiter in " \t" and all(row[-1] for row in rows):
            return True
        if is_numbered and delimiter == "\t":
            raise self.error(
                f"line {at + 2}",
                "its first field may be a row's number, with no heading; put a tab before the"
                " header if so, and after it if not",
            )
        return False

    def _take_header(self, required: Sequence[str], given: Sequence[str]) -> None:
        """The rows start at the first line that has a number where one is required."""
        self.header = list(given)
        self._require(required)
        wanted = [*map(self.index, required)]
        for at in self.content[:100]:
            line = self.top[at]
            fitting = [d for d in _DELIMITERS if len(_split(line, d)) == len(given)]
            if " " in fitting and not any(cell[-1:] in ",;" for cell in _split(line, " ")):
                fitting.insert(0, " ")
            if fitting and self._numbers(at, fitting[0], wanted):
                self.start, self.delimiter = at, fitting[0]
                return self._check_above([i for i in wanted if i is not None])
            cells = re.split(r"[\s,;|]+", line.strip(" \t\n,;|"))
            if 2 * sum(bool(_NUMBER_START.match(cell)) for cell in cells) > len(cells):
                message = f"--columns names {len(given)} fields, got {len(cells)}"
                raise self.error(f"line {at + 1}", message)
        raise InputError(f"{self.name} has no row of {len(given)} fields near its top")

    def _check_above(self, wanted: Sequence[int]) -> None:
        """Under given names, the lines above the first row hold no row and no other order."""
        for at, line in enumerate(self.top[: self.start]):
            if at in self.stated:
                continue
            if _COMMENT.match(line):
                self._check_comment(at + 1, line, wanted)
            cells = _split(line.lstrip("#%/! "), self.delimiter)
            if len(cells) == len(self.header):
                self._check_renaming(cells, self.header)

    def _is_like_a_row(self, line: str, wanted: Sequence[int]) -> bool:
        """Whether a line would do for a row, with numbers in the wanted fields."""
        cells = _split(line, self.delimiter)
        if not max(wanted, default=0) < len(cells) <= len(self.header):
            return False
        return all(_NUMBER_START.match(cells[i]) for i in wanted)

    def _check_comment(self, number: int, line: str, wanted: Sequence[int]) -> None:
        """A label such as `# of heads` starts as a comment does. A number never does."""
        others = [i for i in wanted if i]
        mark = _COMMENT.match(line)
        if mark is None or not others or not self._is_like_a_row(line, others):
            return
        after = line[mark.end() :]
        is_commented_out = after[:1].isspace() or _NUMBER_START.match(after)
        if 0 not in wanted or not is_commented_out:
            raise self.error(
                f"line {number}",
                "it may be a comment or a row; put its first cell in quotes, or remove the line",
            )

    def _has_stray_quote(self, record: Sequence[str], wanted: Sequence[int]) -> bool:
        """Whether a record of several lines is more likely several rows, joined by a quote."""
        try:
            trimmed = (line.rstrip() + "\n" for line in record)
            next(csv.reader(trimmed, delimiter=self.delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            return True
        first, *later = (line.replace('"', "") for line in record)
        width = len(_split(first, self.delimiter))
        return self._is_like_a_row(first, wanted) and any(
            len(_split(line, self.delimiter)) >= width and self._is_like_a_row(line, wanted)
            for line in later
        )

    def _records(self, wanted: Sequence[int]) -> Iterator[Cells]:
        width, last = len(self.header), max(wanted, default=0)
        number = 0
        record: list[str] = []  # the lines of the one that is being read

        def place_of_record() -> str:
            return f"line {number - len(record) + 1}"

        def unclosed() -> InputError:
            return self.error(place_of_record(), _UNCLOSED)

        def lines() -> Iterator[str]:
            nonlocal number
            for number, line in enumerate(chain(self.top[self.start :], self.rest), self.start + 1):
                if record or not self._is_skipped(line):
                    record.append(line)
                    yield line
                elif number - 1 not in self.stated:
                    self._check_comment(number, line, wanted)
            if record:
                raise unclosed()

        try:
            for cells in _fields(lines(), self.delimiter):
                if len(record) > 1 and self._has_stray_quote(record, wanted):
                    raise unclosed()
                place = place_of_record()
                record.clear()
                if cells == self.header:  # files joined end to end
                    continue
                if len(cells) > width or (len(cells) < width and self.delimiter == " "):
                    hint = "; decimal commas need quotes, or ';' between fields"
                    hint *= self.delimiter == ","
                    raise self.error(place, f"expected {width} fields, got {len(cells)}{hint}")
                if not self.notes and cells and _TOTAL.fullmatch(cells[0]):
                    self.notes.append(
                        f"{self.name}, {place}: '{cells[0]}' is read as a row like the others;"
                        " remove it if it only sums them"
                    )
                cells += [""] * (last + 1 - len(cells))
                yield place, [cells[i] for i in wanted]
        except csv.Error as error:
            raise self.error(f"line {number}", error) from None
