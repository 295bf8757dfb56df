"""Opening a file of rows, and its cells as the values of variables."""

import os
import re
from collections.abc import Sequence

from exactbeta.digits.decide import as_rational
from exactbeta.expression.parser import parse_constant
from exactbeta.expression.terms import Term
from exactbeta.support import limits
from exactbeta.support.errors import ExactBetaError, InputError, UnboundVariable, clip

from .c_rows import CRows, is_c_table
from .frame_rows import FrameRows
from .json_rows import JsonRows
from .row_file import LOOKAHEAD, Path, RowFile, read_lines
from .text_rows import TextRows

# A spreadsheet turns 1/2 into a date, and Fortran may write 1.2e-5 as 1.2-05.
_NOT_ARITHMETIC = re.compile(r"\d+[-/]\d+[-/]\d+|-?[\d.]+[-+]\d+")
_NOT_JSON = re.compile(r"\s*(#|//|```)")  # comments and fences near the top are passed over
_JSON_START = re.compile(r"""\{\s*("(\\.|[^"\\])*"\s*:|\}|$)|\[\s*([\[{\]]|$)""")


def open_rows(path: Path) -> RowFile:
    """Open a file of rows, or a DataFrame; "-" is standard input."""
    if hasattr(path, "iloc"):
        return FrameRows(path)
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"rows come from a path or a pandas DataFrame, got {type(path).__name__}")
    name = "standard input" if path == "-" else clip(os.fspath(path), 200)
    rest = read_lines(path)
    top, size = [], 0
    for line in rest:
        top.append(line)
        size += len(line)
        if len(top) >= LOOKAHEAD or size > limits.LINE:
            break
    filled = [line.strip() for line in top if line.strip() and not _NOT_JSON.match(line)]
    if not filled or not _JSON_START.match(" ".join(filled[:3])):
        return (CRows if is_c_table(top) else TextRows)(name, top, rest)
    top = ["\n" if _NOT_JSON.match(line) else line for line in top]
    one_each = filled[0][0] + filled[0][-1] in ("{}", "[]") and (
        len(filled) > 1
        or not re.search(r"\[|:\s*\{", filled[0])
        or os.fspath(path).lower().endswith((".jsonl", ".ndjson"))
    )
    return JsonRows(name, top, rest, one_each)


def cell_values(names: Sequence[str], cells: Sequence[str]) -> dict[str, Term]:
    """The exact values of input cells, by name. Extra cells are ignored."""
    values = {}
    for name, cell in zip(names, cells, strict=False):
        if not cell or cell == "nan":
            raise InputError(f"{name} must be a number, got {cell or 'an empty cell'}")
        if _NOT_ARITHMETIC.fullmatch(cell):
            raise InputError(
                f"{name} must be a number, got what looks like a date, a range or an exponent"
                f" without its letter, {clip(cell)}"
            )
        try:
            values[name] = as_rational(parse_constant(cell))
        except ExactBetaError as error:
            reason = f"got '{clip(cell)}'" if isinstance(error, UnboundVariable) else f"but {error}"
            raise InputError(f"{name} must be a number, {reason}") from None
    return values
