"""Numbers as text, both ways, exactly."""

import re
from functools import lru_cache

from flint import fmpq, fmpz

from . import limits
from .errors import InputError, clip

DECIMAL = r"(?:[0-9]+(?:_[0-9]+)*(?:\.(?!\.))?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
HEXADECIMAL = r"0[xX](?:[0-9a-fA-F]+\.?[0-9a-fA-F]*|\.[0-9a-fA-F]+)(?:[pP][-+]?[0-9]+)?"
LITERAL = f"{HEXADECIMAL}|{DECIMAL}"

_SIGNED = re.compile(f"([-+]?)({LITERAL})")
_SMALL_FRACTION = re.compile(r"(-?[0-9]{1,40})(?:/([1-9][0-9]{0,40}))?")
_TEN = fmpz(10)


def split_literal(text: str) -> tuple[fmpz, int, int]:
    """An unsigned literal as (digits, base, exponent): it is digits * base^exponent."""
    lower = text.lower().replace("_", "")
    is_hex = lower.startswith("0x")
    body, _, power = lower[2:].partition("p") if is_hex else lower.partition("e")
    limit = limits.LITERAL_EXPONENT * (4 if is_hex else 1)
    size = power.lstrip("+-").lstrip("0") or "0"
    if len(size) > 9 or int(size) > limit:
        raise InputError(f"a literal's exponent must be at most {limit} in size, got {clip(text)}")
    exponent = -int(size) if power.startswith("-") else int(size)
    whole, _, fraction = body.partition(".")
    if is_hex:
        return fmpz(int(whole + fraction, 16)), 2, exponent - 4 * len(fraction)
    return fmpz(whole + fraction), 10, exponent - len(fraction)


def literal(text: str) -> fmpq:
    """The value of an unsigned decimal or hexadecimal literal."""
    digits, base, exponent = split_literal(text)
    if exponent < 0:
        return fmpq(digits, fmpz(base) ** -exponent)
    return fmpq(digits * fmpz(base) ** exponent)


def number(text: str) -> fmpq | None:
    """The value of a signed literal or a plain fraction; None for any other text."""
    if match := _SMALL_FRACTION.fullmatch(text):
        return fmpq(int(match[1]), int(match[2] or 1))
    if match := _SIGNED.fullmatch(text):
        return -literal(match[2]) if match[1] == "-" else literal(match[2])
    return None


def positional(digits: str, exponent: int) -> str:
    """digits * 10^exponent without an exponent."""
    if exponent >= 0:
        return digits + "0" * exponent
    padded = digits.rjust(1 - exponent, "0")
    return f"{padded[:exponent]}.{padded[exponent:]}"


def scientific(digits: str, exponent: object) -> str:
    """The digits with a point after the first, whose place is 10^exponent."""
    return f"{digits[0]}{'.' if len(digits) > 1 else ''}{digits[1:]}e{exponent}"


def spell(x: fmpq) -> str:
    """x as a decimal if it has a finite decimal form, otherwise as a fraction."""
    numerator, denominator = x.p, x.q
    if x.height_bits() < 60:
        return _spell_small(int(numerator), int(denominator))
    return _spell(numerator, denominator)


@lru_cache(maxsize=4096)
def _spell_small(numerator: int, denominator: int) -> str:
    """The inner grids of a table come round again and again."""
    return _spell(fmpz(numerator), fmpz(denominator)) if denominator > 1 else str(numerator)


def _spell(numerator: fmpz, denominator: fmpz) -> str:
    places = 0
    if denominator != 1:
        places = denominator.bit_length()
        scale, rest = divmod(_TEN**places, denominator)
        if rest:
            return f"{numerator}/{denominator}"
        numerator *= scale
    text = str(abs(numerator))
    digits = text.rstrip("0") or "0"
    exponent = len(text) - len(digits) - places
    leading = exponent + len(digits) - 1
    minus = "-" if numerator < 0 else ""
    if (exponent > 18 or leading < -9) and abs(leading) <= limits.LITERAL_EXPONENT:
        return minus + scientific(digits, leading)
    return minus + positional(digits, exponent)


def significand(text: str) -> tuple[bool, str, int] | None:
    """A decimal's sign, its digits without leading zeros, and the last one's place; else None.

    Unlike `number`, it takes exponents of any size that exactbeta prints.
    """
    match = re.fullmatch(r"([-+]?)([0-9]*)\.?([0-9]*)(?:[eE]([-+]?[0-9]{1,11000}))?", text)
    if match is None or not (match[2] or match[3]):
        return None
    digits = (match[2] + match[3]).lstrip("0")
    exponent = int(fmpz((match[4] or "0").removeprefix("+")))
    return match[1] == "-" and bool(digits), digits, exponent - len(match[3])
