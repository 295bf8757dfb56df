"""One initializer in a C array, as the text of a number. What C reads otherwise is refused."""

import re
from collections.abc import Sequence

from exactbeta.digits.notation import FLOATS
from exactbeta.quantities import FUNCTIONS
from exactbeta.running.columns import to_float
from exactbeta.support.errors import InputError, clip
from exactbeta.support.literals import DECIMAL, HEXADECIMAL, literal, spell

_NUMBER = re.compile(rf"({HEXADECIMAL}|{DECIMAL})([fFlLqQ]|ll|LL|)")
_OCTAL = re.compile(r"0[0-9]+")
_WHOLE = re.compile(r"[0-9]+|0[xX][0-9a-fA-F]+")
_WRAPPED = re.compile(r"([-+]?)([A-Z][A-Z0-9_]*)\(([-+]?[.0-9][^()]*)\)")
_OPERATORS = {*"+-*/()"}
KNOWN_MACROS = ("SC_", "T")  # Boost's, and a template's number type: they change no number
_SPELLING = re.compile(
    rf"\b({'|'.join(KNOWN_MACROS)}|double|static_cast ?< ?(T|(long )?double) ?>) ?(?=\()"
)
_CAST = re.compile(r"\( ?(T|(long )?double) ?\)")
_TOKEN = re.compile(r"\.?[0-9](?:[eEpP][-+]|[\w.'])*|\w+|\S")
# The names that mean the same here as in <math.h>. C's gamma, for one, does not.
_FUNCTIONS = {"sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "atan"}
_WORDS = {"INFINITY": "inf", "HUGE_VAL": "inf", "inf": "inf", "NAN": "nan", "nan": "nan"}


def _wrapper(cell: str) -> str | None:
    """The macro around a cell's one number. SQRT(2) is taken to compute something."""
    match = _WRAPPED.fullmatch(cell.replace(" ", ""))
    if match is None or not _NUMBER.fullmatch(match[3].lstrip("+-")):
        return None
    name = match[2].lower()
    return None if name in FUNCTIONS or re.sub("[lfq]$", "", name) in FUNCTIONS else match[2]


def common_macro(cells: Sequence[str]) -> str | None:
    """The macro that wraps each of a row's numbers, if one does."""
    numbers = [cell for cell in cells if not cell.startswith('"') and re.search(r"\b[0-9]", cell)]
    wrappers = {*map(_wrapper, numbers)}
    return wrappers.pop() if len(wrappers) == 1 else None


def _number(token: str) -> str:
    match = _NUMBER.fullmatch(token.replace("'", ""))
    if match is None:
        raise InputError(f"cannot read the number {clip(token)} as C would")
    digits, suffix = match.groups()
    if _OCTAL.fullmatch(digits):
        raise InputError(f"C reads {clip(token)} as octal; write it in decimal, with no leading 0")
    if suffix.lower() != "f":
        return digits
    exact = literal(digits)
    single = to_float(exact, FLOATS["binary32"])
    if single == exact:
        return digits
    return spell(single) if isinstance(single, type(exact)) else "inf"


def _is_floating(token: str) -> bool:
    match = _NUMBER.fullmatch(token)
    return match is not None and not _WHOLE.fullmatch(match[1])


def _check_divisions(tokens: Sequence[str]) -> None:
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token == "/" and not (_is_floating(before) or _is_floating(after)):
            raise InputError(
                f"C may round the quotient in {clip(''.join(tokens))} to a whole number;"
                " put a number with a point beside the /"
            )


def _translated(token: str) -> str:
    if token in _OPERATORS or token in _FUNCTIONS:
        return token
    if token in _WORDS:
        return _WORDS[token]
    if re.match(r"\.?[0-9]", token):
        return _number(token)
    raise InputError(f"cannot read '{clip(token)}' as C would; write the number that it gives")


def c_cell(cell: str, macro: str | None) -> str:
    """`macro` wraps every number of the array alike, and so is only their spelling."""
    if cell.startswith('"'):
        return cell.strip('"')
    text = _CAST.sub("", _SPELLING.sub("", cell.replace("std::", "")))
    if macro and _wrapper(cell) == macro:
        text = cell.replace(macro, "", 1)
    tokens = _TOKEN.findall(text)
    plain = " ".join(map(_translated, tokens))
    _check_divisions(tokens)
    # A lone number loses its parentheses, since an audit counts its digits.
    lone = re.fullmatch(r"([-+]?) ?(?:\( ([-+]?) ?(\S+) \)|(\S+))", plain)
    if lone is None:
        return plain
    is_negative = (lone[1] == "-") != (lone[2] == "-")
    return "-" * is_negative + (lone[3] or lone[4])
