"""Rows in a C or C++ array: each innermost pair of braces, as in `{ SC_(0.5), SC_(2.0) },`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from exactbeta.support.errors import InputError, clip

from .c_cells import KNOWN_MACROS, c_cell, common_macro
from .row_file import Cells, RowFile

_ROW_LINE = re.compile(r"\s*\{(?=.*[0-9]).*\}[\s,;)]*(/[/*].*)?\s*")
_DECLARATION = re.compile(r"\s*[A-Za-z_][\w\s:*&]*[<\[].*[\]\w]\s*=\s*\{")
_STRING = r'"(?:\\.|[^"\\])*"'
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//.*|/\*.*?\*/|(/\*.*)")
_PIECE = re.compile(rf'{_STRING}|[{{}}(),;]|[^{{}}(),;"]+|"')
_DIRECTIVE = re.compile(r"\s*#\s*(\w*)\s*(.*)")
# In what follows a macro's name: an operator, a call of a function, or a number in its place.
_COMPUTES = re.compile(r"[-+*/]|<<|\b[a-z]\w*\s*\(|^[\s(]+[.0-9]")
_SCOPE = re.compile(r"[^=]*\b(namespace|extern|struct|class|union|enum)\b[^=]*")


def is_c_table(top: Iterable[str]) -> bool:
    return any(_ROW_LINE.fullmatch(line) or _DECLARATION.match(line) for line in top)


class CRows(RowFile):
    def __init__(self, name: str, top: list[str], rest: Iterator[str]) -> None:
        super().__init__(name)
        self.lines = chain(top, rest)
        self.macros: dict[str, str] = {}  # those that the file defines, with their bodies
        self.conditions: list[str] = []  # the #if lines that are in force

    def find_header(self, required: Sequence[str], given: Sequence[str] | None = None) -> None:
        if given is None:
            raise InputError(f"{self.name} holds a C array; name its columns with --columns")
        self.header = list(given)
        self._require(required)

    def _code(self) -> Iterator[tuple[str, str]]:
        """Each line's place, and its text without comments. A last backslash joins two lines."""
        carried, place = "", ""
        for number, line in enumerate(self.lines, 1):
            place, text, carried = f"line {number}", carried + line.rstrip(), ""
            if text.endswith("\\"):
                carried = text[:-1]
                continue
            if any(match[2] for match in _STRING_OR_COMMENT.finditer(text)):
                carried = "/* "
            if not text.lstrip().startswith("```"):
                yield place, _STRING_OR_COMMENT.sub(lambda match: match[1] or " ", text)
        if carried:
            raise self.error(place, "the file ends inside a comment or a continued line")

    def _note_directive(self, word: str, rest: str) -> None:
        if word in ("if", "ifdef", "ifndef"):
            self.conditions.append(f"#{word} {rest}")
        elif word in ("else", "elif") and self.conditions:
            self.conditions[-1] = f"#{word} {rest}".strip()
        elif word == "endif" and self.conditions:
            self.conditions.pop()
        elif word == "define" and (match := re.match(r"(\w+)(.*)", rest)):
            self.macros[match[1]] = match[2]
            if self.conditions[-1:] == [f"#ifndef {match[1]}"]:
                self.conditions[-1] = ""  # a guard against a second inclusion

    def _pieces(self) -> Iterator[tuple[str, str]]:
        """Punctuation, strings, #include lines, and the text between them."""
        for place, code in self._code():
            if directive := _DIRECTIVE.match(code):
                self._note_directive(directive[1], directive[2].strip())
                if directive[1] == "include":
                    yield place, "#include"
            else:
                pieces = (" ".join(piece.split()) for piece in _PIECE.findall(code))
                yield from ((place, piece) for piece in pieces if piece)

    def _check_unconditional(self, place: str) -> None:
        if condition := next(filter(None, self.conditions), None):
            raise self.error(
                place, f"C may leave this out, as it stands under '{clip(condition)}'; remove that"
            )

    def _stray(self, place: str, text: str) -> InputError:
        return self.error(place, f"expected a row in braces, got '{clip(text)}'")

    def _group(self, start: str, pieces: Iterator[tuple[str, str]]) -> Iterator[Cells]:
        """The rows from just after an opening brace to the brace that closes it."""
        cells, depth, parentheses = [""], 1, 0
        is_row = True  # whether the last brace opened, so that cells may follow
        for place, piece in pieces:
            self._check_unconditional(place)
            if piece == "{":
                if any(cells):
                    raise self._stray(place, ",".join(cells))
                cells, start, is_row, depth = [""], place, True, depth + 1
            elif piece == "}":
                if is_row:
                    yield start, cells if cells[-1] else cells[:-1]
                cells, is_row, depth = [""], False, depth - 1
                if not depth:
                    return
            elif piece == "," and not parentheses:
                cells.append("")
            elif is_row:
                parentheses += (piece == "(") - (piece == ")")
                is_apart = cells[-1][-1:] not in ("", "(") and piece not in "()"
                cells[-1] += " " * is_apart + piece
            else:
                raise self._stray(place, piece)
        raise self.error(start, "the file ends before the array's braces are closed")

    def _rows(self) -> Iterator[Cells]:
        """The rows of the file's one array. Its declaration and outer braces may be missing."""
        pieces, statement = self._pieces(), ""
        has_begun = has_ended = False
        for place, piece in pieces:
            if piece == "{" and _SCOPE.fullmatch(statement):
                statement = ""
            elif piece == "{":
                if has_ended:
                    raise self.error(place, "a second array begins; give each a file of its own")
                if statement.endswith(","):
                    raise self._stray(place, statement)
                has_begun, statement = True, ""
                yield from self._group(place, pieces)
            elif piece == ";":
                has_ended, statement = has_begun, ""
            elif has_begun and not has_ended:
                if piece not in (",", "}", ")"):
                    raise self._stray(place, piece)
            else:
                statement += " " + piece

    def _check_macros(self, cell: str) -> None:
        for name in re.findall(r"[A-Za-z_]\w*", cell):
            if _COMPUTES.search(self.macros.get(name, "")):
                raise InputError(f"the macro {name} computes something; write the number it gives")

    def _records(self, wanted: Sequence[int]) -> Iterator[Cells]:
        macro = None
        for count, (place, cells) in enumerate(self._rows()):
            if len(cells) != len(self.header):
                message = f"--columns names {len(self.header)} fields, got {len(cells)}"
                raise self.error(place, message)
            if not count:
                macro = common_macro(cells)
            try:
                for index in wanted:
                    self._check_macros(cells[index])
                if macro and macro not in KNOWN_MACROS and macro != common_macro(cells):
                    raise InputError(
                        f"the macro {macro} does not wrap every number alike, so it may change"
                        " them; write the numbers that it gives"
                    )
                yield place, [c_cell(cells[index], macro) for index in wanted]
            except InputError as error:
                raise self.error(place, error) from None
