"""Python's format specs for floats, with correctly rounded digits."""

import re

from flint import fmpq, fmpz

from exactbeta.digits.decide import decide
from exactbeta.digits.notation import DEFAULT_DIGITS, cached_notation
from exactbeta.expression.terms import Term, operate
from exactbeta.support.errors import InputError, clip
from exactbeta.support.literals import scientific

_SPEC = re.compile(
    r"(?:(.)?([<>^=]))?([-+ ])?z?#?(0)?([0-9]*)([,_])?(?:\.([0-9]{1,7}))?([eEfFgG%])?"
)


def _digits(term: Term, count: int, kind: str) -> str:
    if kind == "e":
        negative, m, exponent = decide(term, cached_notation(count + 1).lattice)
        digits = str(fmpz(m or 0)).ljust(count + 1, "0")
        power = exponent + count if m else 0
        leading = ("-" if power < 0 else "+") + str(fmpz(abs(power))).zfill(2)
        return "-" * negative + ("inf" if m is None else scientific(digits, leading))
    notation = cached_notation(max(count, 1)) if kind == "g" else cached_notation(None, count)
    term = operate("*", term, fmpq(100)) if kind == "%" else term
    return notation.write(decide(term, notation.lattice)) + "%" * (kind == "%")


def formatted(term: Term, spec: str) -> str:
    """Unlike a float's, `g` keeps trailing zeros, since they are correct digits."""
    if (match := _SPEC.fullmatch(spec)) is None:
        raise InputError(f"a Real's format must be like a float's, as .10f, got '{clip(spec)}'")
    fill, align, plus, zero, width, comma, count, kind = match.groups("")
    text = _digits(term, int(count or (6 if kind else DEFAULT_DIGITS)), kind.lower() or "g")
    side = "-" if text[0] == "-" else plus.strip("-")
    text = text.lstrip("-").upper() if kind.isupper() else text.lstrip("-")
    if comma:
        text = re.sub(r"^[0-9]+", lambda x: re.sub(r"\B(?=([0-9]{3})+$)", comma, x[0]), text)
    fill, align = fill or zero or " ", align or ("=" if zero else ">")
    if align == "=":
        return side + text.rjust(int(width or 0) - len(side), fill)
    return format(side + text, f"{fill}{align}{width}")
