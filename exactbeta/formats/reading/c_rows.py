"""Rows in a C or C++ array, one to a line: `{{ SC_(0.5), SC_(2.0) }},`."""

import re
from collections.abc import Iterable, Iterator

from exactbeta.quantities import FUNCTIONS
from exactbeta.support.literals import LITERAL

_ROW = re.compile(r"\s*+\{[\s{]*+([^{}\"]++)\}[\s}]*+[,;]?\s*")
_FRAME = re.compile(r"[\s{}(),;]*|.*=[\s{]*")  # braces, or the array's declaration
_WRAPPED = re.compile(rf"([A-Za-z_][\w:<>]*)\(\s*([-+]?(?:{LITERAL}))[LlQq]?\s*\)")
_SUFFIXED = re.compile(rf"(?<![\w.])({LITERAL})[LlQq]\b")


def _unwrapped(call: re.Match[str]) -> str:
    """A macro or a cast gives its number. One of our functions, such as sqrt(2), is no macro."""
    is_function = re.sub(r"^std::|[lfq]$", "", call[1].lower()) in FUNCTIONS
    is_macro = call[1].isupper() or call[1].startswith("static_cast")
    return call[2] if is_macro and not is_function and call[1].lower() not in FUNCTIONS else call[0]


def plain_rows(lines: Iterable[str]) -> Iterator[str]:
    """A line for each line: a row's numbers between commas, and nothing for the rest of the C."""
    is_comment = False
    for line in lines:
        code = re.sub(r"/\*.*?\*/|//.*", "", "/*" * is_comment + line)
        code, is_comment = code.partition("/*")[0], "/*" in code
        if row := _ROW.fullmatch(code):
            yield _SUFFIXED.sub(r"\1", _WRAPPED.sub(_unwrapped, row[1])) + "\n"
        else:
            yield "\n" if _FRAME.fullmatch(code.strip()) else code


def is_c_table(top: Iterable[str]) -> bool:
    return any(_ROW.match(line) for line in top)
