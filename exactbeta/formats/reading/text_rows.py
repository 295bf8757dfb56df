"""Delimited text as people really save it: titles, comments, and any of the usual separators."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from exactbeta.support import limits
from exactbeta.support.errors import InputError

from .c_rows import is_c_table, plain_rows
from .row_file import Cells, RowFile
from .spellings import DASHES

_DELIMITERS = ("\t", ";", ",", "|", " ")
# A spreadsheet's error code, such as #N/A or #NUM!, or its ##### is a cell and not a comment.
_COMMENT = re.compile(r"""\s*"?(#(?![A-Z][A-Z/0]*[!?]|N/?[ADV]\b|##+\s*[,;\t])|%|//|!)""")
_TIGHT_MARK = re.compile(r'\s*"?(#|%|//|!)(?=\S)')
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


class TextRows(RowFile):
    def __init__(self, name: str, top: list[str], rest: Iterator[str]) -> None:
        super().__init__(name)
        if is_c_table(top):
            rest = plain_rows(chain(top, rest))
            top = list(islice(rest, len(top)))
        self.top, self.rest = top, rest
        self.comments = [line for line in top if _COMMENT.match(line)]
        self.content = [i for i, line in enumerate(top) if not self._is_skipped(line)]
        self.start, self.delimiter = 0, ","

    @staticmethod
    def _is_skipped(line: str) -> bool:
        return bool(_COMMENT.match(line) or _RULE.fullmatch(line))

    def _numbers(self, at: int, delimiter: str, wanted: Sequence[int | None]) -> float:
        """The share of the wanted cells of a line that look like numbers."""
        cells = _split(self.top[at], delimiter)
        present = (cells[i] for i in wanted if i is not None and i < len(cells))
        return sum(bool(_NUMBER_START.match(cell)) for cell in present) / max(len(wanted), 1)

    def _headers(self, required: Sequence[str]) -> Iterator[tuple[float, int, str, list[str]]]:
        """Each line that has the required names, and how much of the next is numbers."""
        commented = [i for i in range((self.content or [0])[0]) if _COMMENT.match(self.top[i])]
        for at in self.content[:100] + commented[::-1]:
            line = self.top[at] if at in self.content else self.top[at].lstrip("#%/! ")
            for delimiter in _DELIMITERS:
                header = _split(line, delimiter)
                wanted = [self.index(name, header) for name in required]
                if None not in wanted:
                    below = next((i for i in self.content if i > at), None)
                    numbers = 0 if below is None else self._numbers(below, delimiter, wanted)
                    yield numbers, at, delimiter, header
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
                return
            cells = re.split(r"[\s,;|]+", line.strip(" \t\n,;|"))
            if 2 * sum(bool(_NUMBER_START.match(cell)) for cell in cells) > len(cells):
                message = f"--columns names {len(given)} fields, got {len(cells)}"
                raise self.error(f"line {at + 1}", message)
        raise InputError(f"{self.name} has no row of {len(given)} fields near its top")

    def _is_like_a_row(self, line: str, wanted: Sequence[int]) -> bool:
        """Whether a line has all its fields, and numbers in the wanted ones after the first."""
        cells, others = _split(line, self.delimiter), [i for i in wanted if i]
        if len(cells) != len(self.header) or not others:
            return False
        return all(_NUMBER_START.match(cells[i]) for i in others)

    def _records(self, wanted: Sequence[int]) -> Iterator[Cells]:
        width, last = len(self.header), max(wanted, default=0)
        number, opened = 0, None  # `opened` is the first line of a record that is being read

        def lines() -> Iterator[str]:
            nonlocal number, opened
            for number, line in enumerate(chain(self.top[self.start :], self.rest), self.start + 1):
                if opened is not None and self._is_like_a_row(line, wanted):
                    break
                if opened is not None or not self._is_skipped(line):
                    opened = opened or number
                    yield line
                elif (mark := _TIGHT_MARK.match(line)) and self._is_like_a_row(line, wanted):
                    is_commented_out = 0 in wanted and _NUMBER_START.match(line, mark.end())
                    if not is_commented_out:
                        raise self.error(
                            f"line {number}",
                            "it may be a comment or a row; put a space after its mark or remove it",
                        )
            if opened is not None:
                raise self.error(f"line {opened}", "a quote is not closed before the next row")

        try:
            for cells in _fields(lines(), self.delimiter):
                place, opened = f"line {opened}", None
                if cells == self.header:  # files joined end to end
                    continue
                if len(cells) > width or (len(cells) < width and self.delimiter == " "):
                    hint = "; decimal commas need quotes, or ';' between fields"
                    hint *= self.delimiter == ","
                    raise self.error(place, f"expected {width} fields, got {len(cells)}{hint}")
                cells += [""] * (last + 1 - len(cells))
                yield place, [cells[i] for i in wanted]
        except csv.Error as error:
            raise self.error(f"line {number}", error) from None
