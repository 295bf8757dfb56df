"""The number options: what a value is rounded to, and how it is written."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

from flint import fmpq, fmpz

from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Infinity
from exactbeta.support import limits
from exactbeta.support.errors import InputError, Refused, choose, clip
from exactbeta.support.literals import positional, scientific, spell
from exactbeta.support.option_values import STYLES

from .rounding import Lattice, Rounded

FLOATS = {
    "binary16": Lattice(2, 11, -24, 5),
    "bfloat16": Lattice(2, 8, -133, 120),
    "binary32": Lattice(2, 24, -149, 104),
    "binary64": Lattice(2, 53, -1074, 971),
    "binary128": Lattice(2, 113, -16494, 16271),
}
DEFAULT_DIGITS = 30
_LONG = 1 << 2000  # from here FLINT writes a number faster, and Python soon refuses to
_ZEROS = {-count: "0" * count for count in range(4)}


def whole_number(what: str, value: object, least: int, most: int) -> int:
    """`value` as an int, if it is a whole number in the range."""
    index = None if isinstance(value, bool) else getattr(value, "__index__", None)
    if index is None or not least <= index() <= most:
        got = clip(str(value)) if index is None or abs(index()) < 10**50 else "a huge number"
        raise InputError(f"{what} must be a whole number from {least} to {most}, got {got}")
    return int(index())


def _hexadecimal(m: int, exponent: int) -> str:
    fraction_bits = m.bit_length() - 1
    padding = -fraction_bits % 4
    digits = f"{m << padding:x}"[1:].rstrip("0")
    return f"0x1{'.' if digits else ''}{digits}p{exponent + fraction_bits:+d}"


def _shortest(lattice: Lattice, m: int, exponent: int) -> str:
    """The fewest digits that read back as this float, laid out as Python's `repr` does."""
    if lattice.digits == 53:
        return repr(math.ldexp(m, exponent))
    nearest = lattice.towards("nearest")
    value = m * fmpq(2) ** exponent

    def fitting(count: int) -> Rounded | None:
        # Above a power of two the gap is wider, so a decimal that is not nearest may fit.
        for decimal in (Lattice(10, count), Lattice(10, count, mode="up")):
            candidate = decimal.round_exact(value)
            if nearest.round(decimal.value(candidate)) == (False, m, exponent):
                return candidate
        return None

    count = bisect_left(range(37), True, 1, key=lambda count: fitting(count) is not None)
    shortest = fitting(count)
    assert shortest is not None  # 36 digits identify any binary128
    _, whole, place = shortest
    digits, leading = str(whole).rstrip("0"), place + count - 1
    if not -4 <= leading < 16:
        return scientific(digits, f"{leading:+03d}")
    text = positional(digits, leading + 1 - len(digits))
    return text if "." in text else text + ".0"


class Notation:
    """How values are rounded and written.

    Give `digits` (significant, 30 by default), `decimals`, or a `float` format with a `style`.
    With `float` and one of the others, inputs are floats and values are decimal.
    """

    __slots__ = ("decimals", "digits", "float", "lattice", "round", "style")

    def __init__(
        self,
        digits: int | None = None,
        decimals: int | None = None,
        float: str | None = None,
        round: str = "nearest",
        style: str | None = None,
    ) -> None:
        if digits is not None and decimals is not None:
            raise InputError("give digits or decimals, not both")
        if float is not None:
            lattice = FLOATS[choose("the float format", float, FLOATS)]
            style = choose("the style", style or "shortest", STYLES)
        elif style is not None:
            raise InputError("a style applies only with a float format, such as binary64")
        elif digits is None and decimals is None:
            digits = DEFAULT_DIGITS
        if digits is not None:
            digits = whole_number("digits", digits, 1, limits.DIGITS)
            lattice = Lattice(10, digits)
        elif decimals is not None:
            decimals = whole_number("decimals", decimals, 0, limits.DIGITS)
            lattice = Lattice(10, None, -decimals)
        self.digits, self.decimals, self.float = digits, decimals, float
        self.round, self.style = round, style
        self.lattice = lattice.towards(round)

    def __reduce__(self) -> tuple[type["Notation"], tuple[object, ...]]:
        return Notation, (self.digits, self.decimals, self.float, self.round, self.style)

    def write(self, rounded: Rounded) -> str:
        negative, m, exponent = rounded
        minus = "-" if negative else ""
        if m is None:
            return minus + "inf"
        if self.lattice.base == 2:
            return minus + self._float_text(m, exponent)
        digits = str(m) if m < _LONG else str(fmpz(m))
        whole = exponent + len(digits)  # digits before the point
        if exponent < 0 < whole:
            return f"{minus}{digits[:whole]}.{digits[whole:]}"
        if -4 < whole <= 0:
            return f"{minus}0.{_ZEROS[whole]}{digits}"
        if self.decimals is not None:
            return minus + positional(digits, -self.decimals)
        if not exponent:
            return minus + digits
        leading = whole - 1
        return minus + scientific(digits, leading if abs(leading) < 1e99 else fmpz(leading))

    def write_each(self, values: Sequence[Enclosure | Infinity]) -> list[str | None]:
        """None stands for each that is undecided, or past a limit."""
        write, lattice = self.write, self.lattice
        quick = lattice.round_common(values) if lattice.is_common else [None] * len(values)
        try:
            return [
                write(rounded) if (rounded := first or lattice.round(value)) else None
                for first, value in zip(quick, values, strict=True)
            ]
        except Refused:
            return [None for _ in values]

    def _float_text(self, m: int, exponent: int) -> str:
        assert self.float is not None
        if not m:
            return "0x0p+0" if self.style == "hex" else "0.0"
        if self.style == "hex":
            return _hexadecimal(m, exponent)
        if self.style == "shortest":
            return _shortest(FLOATS[self.float], m, exponent)
        text = spell(m * fmpq(2) ** exponent)
        return text + ".0" if text.isdigit() else text

    def write_input(self, value: fmpq | Infinity) -> str:
        """A float of this notation's format, in its style and without loss."""
        assert self.float is not None
        lattice = FLOATS[self.float]
        is_double = self.float == "binary64" and self.style == "shortest"
        if is_double and type(value) is fmpq and lattice.holds(value):
            return repr(int(value.p) / int(value.q))
        negative, m, exponent = lattice.round_exact(value)
        return ("-" if negative else "") + ("inf" if m is None else self._float_text(m, exponent))


cached_notation = lru_cache(maxsize=256, typed=True)(Notation)


def as_count(text: str) -> str:
    """A whole number in decimal, without the zeros after its point."""
    whole, _, fraction = text.partition(".")
    return text if fraction.strip("0") else whole
