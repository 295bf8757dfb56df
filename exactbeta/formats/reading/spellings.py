"""Numbers as other programs and people write them in a cell."""

import re
from collections.abc import Iterable

from exactbeta.support.errors import InputError, clip

_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
_EXPONENT = r"(?:[eEdDqQ][-+]?\d+)?"
_DECIMAL_COMMA = re.compile(rf"[-+]?(\d*|[1-9]\d{{0,2}}(\.\d{{3}})+),\d+{_EXPONENT}")
_EITHER_COMMA = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_COMMA_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}((,\d{3}){2,}(\.\d*)?|,\d{3}\.\d*)")
_POINT_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+")
# Groups of one size, counted from the point both ways: 1 234.567 8, or 0.57721 56649.
_GAP = r"[\s'\u2019]"
_SPACED_GROUPS = re.compile(
    "|".join(
        rf"[-+]?(\d{{1,{n}}}({_GAP}\d{{{n}}})+|\d+)"
        rf"([.,](\d+|(\d{{{n}}}{_GAP})+\d{{1,{n}}}){_EXPONENT}" + (")?" if n == 3 else ")")
        for n in (3, 4, 5, 10)
    )
)
# Commas that group decimals: 0.577,216. After a short whole part, 1.234,567 may be 1234.567.
_GROUPED_DECIMALS = re.compile(rf"[-+]?\d+\.((\d{{3}},)+\d{{1,3}}|(\d{{5}},)+\d{{1,5}}){_EXPONENT}")
_EITHER_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3},\d{3}")
_MATHEMATICA = re.compile(r"([-+]?[\d.]+)(?:``?[\d.]*)?(?:\*\^([-+]?\d+))?")
DASHES = "\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}\N{FIGURE DASH}\N{HYPHEN}\N{NON-BREAKING HYPHEN}"
_TO_HYPHEN = str.maketrans(dict.fromkeys(DASHES, "-"))
# Fortran: 1.0D-3, and 0.1234-100, where a three-digit exponent displaces its letter.
_FORTRAN = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))[dDqQ]([-+]?\d+)|([-+]?\d?\.\d{4,})([-+]\d{3})")
_BRACKETED = re.compile(rf"\(\s*([.,]?\d[\d.,\s']*{_EXPONENT})\s*\)")  # an accountant's minus
_WORDS = {"inf": "inf", "infinity": "inf", "\N{INFINITY}": "inf", "1.#inf": "inf"}
_NAN = re.compile(r"[qs]?nan(\(\w*\))?|1\.#(ind|qnan)|#num!|#n/a|n/?a|null")


class Spelling:
    """One file's way of writing numbers. `sample` shows whether its commas are decimal."""

    def __init__(self, sample: Iterable[str] = ()) -> None:
        cells = [cell.translate(_TO_HYPHEN) for cell in sample if "," in cell]
        self.grouped_decimals = any(
            _GROUPED_DECIMALS.fullmatch(cell) and not _DECIMAL_COMMA.fullmatch(cell)
            for cell in cells
        )
        self.decimal_commas = not self.grouped_decimals and any(
            _DECIMAL_COMMA.fullmatch(cell)
            and not (_EITHER_COMMA.fullmatch(cell) or _EITHER_GROUPS.fullmatch(cell))
            for cell in cells
        )

    def normal(self, cell: str) -> str:
        """The cell as exactbeta would spell it. Text that is not a number is left as it is."""
        if _PLAIN.fullmatch(cell) and not self.decimal_commas:
            return cell
        text = cell.translate(_TO_HYPHEN).strip().removeprefix("'").removeprefix("+")
        if match := _BRACKETED.fullmatch(text):
            inner = clip(match[1])
            raise InputError(
                f"'{clip(text)}' is ambiguous, as brackets may mark a negative number;"
                f" write -{inner} or {inner}"
            )
        if _SPACED_GROUPS.fullmatch(text):
            text = re.sub(_GAP, "", text)
        if self.grouped_decimals and _GROUPED_DECIMALS.fullmatch(text):
            return text.replace(",", "")
        if _EITHER_GROUPS.fullmatch(text) and not self.decimal_commas:
            readings = text.replace(",", ""), text.replace(".", "").replace(",", ".")
            raise InputError(f"'{text}' is ambiguous; write {' or '.join(readings)}")
        if match := _MATHEMATICA.fullmatch(text):
            text = match[1] + (f"e{match[2]}" if match[2] else "")
        if _EITHER_COMMA.fullmatch(text) and not self.decimal_commas:
            raise _ambiguous(text, ",")
        if _POINT_GROUPS.fullmatch(text) and self.decimal_commas:
            raise _ambiguous(text, ".")
        if _DECIMAL_COMMA.fullmatch(text):
            text = text.replace(".", "").replace(",", ".")
        elif _COMMA_GROUPS.fullmatch(text):
            text = text.replace(",", "")
        if match := _FORTRAN.fullmatch(text):
            return f"{match[1] or match[3]}e{match[2] or match[4]}"
        word = text.lower().removeprefix("-")
        if word in _WORDS:
            return "-" * text.startswith("-") + _WORDS[word]
        return "nan" if _NAN.fullmatch(word) else text


def _ambiguous(text: str, mark: str) -> InputError:
    whole, fraction = text.replace(mark, ""), text.replace(mark, ".", 1)
    return InputError(
        f"'{clip(text)}' is ambiguous, as '{mark}' may mark decimals or thousands;"
        f" write {whole} or {fraction}e0"
    )
