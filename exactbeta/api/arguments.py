"""Other libraries' numbers as exact terms."""

import math
import numbers
from fractions import Fraction
from typing import Any

from flint import arb, fmpq, fmpz

from exactbeta.expression.parser import parse_constant
from exactbeta.expression.terms import Node, Term, operate
from exactbeta.support import limits
from exactbeta.support.errors import InputError, clip

# mpmath's lazy constants, by their `name`. They have no digits until a precision is chosen.
_MPMATH_CONSTANTS = {
    "pi": "pi",
    "e = exp(1)": "e",
    "Euler's constant": "euler",
    "ln(2)": "log(2)",
    "ln(10)": "log(10)",
    "Golden ratio phi": "(1+sqrt(5))/2",
    "1 deg = pi / 180": "pi/180",
}


def _scaled(mantissa: int | fmpz, base: int, exponent: int) -> Term:
    if abs(exponent) <= limits.LITERAL_EXPONENT:
        return mantissa * fmpq(base) ** exponent
    return operate("*", fmpq(mantissa), operate("^", fmpq(base), fmpq(exponent)))


def _is_array_scalar(value: object) -> bool:
    """Whether it is one number in an array of no dimensions, as NumPy, JAX and PyTorch have."""
    if getattr(value, "shape", None) != () or not hasattr(value, "item"):
        return False
    # PyTorch's types have no kind, and JAX's bfloat16 has the kind V. A date's item is an int.
    kind = getattr(getattr(value, "dtype", None), "kind", "f")
    is_masked = bool(getattr(value, "mask", False))
    return kind in "biufV" and not is_masked


def is_number(value: object) -> bool:
    """Whether `to_term` takes this kind of value."""
    if isinstance(value, str | numbers.Rational | fmpq | fmpz) or _is_array_scalar(value):
        return True
    return not isinstance(value, arb) and any(
        hasattr(value, name) for name in ("term", "as_integer_ratio", "_mpf_")
    )


def to_term(value: Any) -> Term:
    """The exact value of a number, a Real, or an expression without variables."""
    kind = type(value)
    if kind is int:
        return fmpq(value)
    if kind is Fraction:
        return fmpq(*value.as_integer_ratio())
    if isinstance(value, str):
        return parse_constant(value)
    if kind is Node or kind is fmpq:
        term: Term = value
        return term
    if hasattr(value, "term"):
        return value.term if isinstance(value.term, str) else to_term(value.term)  # a symbol
    if hasattr(value, "denominator"):
        return fmpq(int(value.numerator), int(value.denominator))
    if _is_array_scalar(value) and not hasattr(value, "as_integer_ratio"):
        return to_term(value.item())
    if not is_number(value):
        raise InputError(f"an argument must be a real number or a string, got {clip(repr(value))}")
    if callable(value):
        if (name := getattr(value, "name", None)) not in _MPMATH_CONSTANTS:
            raise InputError(
                f"mpmath's constant '{clip(str(name))}' has no fixed value; write it as an"
                " expression, or put + before it for its value at mpmath's precision"
            )
        return parse_constant(_MPMATH_CONSTANTS[name])
    is_decimal = hasattr(value, "is_snan")
    if value.is_nan() if is_decimal else value != value:
        raise InputError("an argument must be a number, got nan")
    if value in (math.inf, -math.inf):
        return parse_constant("inf" if value > 0 else "-inf")
    # Decimal, mpmath and gmpy2 exponents may be too large to write out as a ratio.
    if is_decimal:
        negative, digits, exponent = value.as_tuple()
        return _scaled(fmpz("-" * negative + "".join(map(str, digits))), 10, exponent)
    if hasattr(value, "_mpf_"):
        negative, mantissa, exponent, _ = value._mpf_
        return _scaled(int(-mantissa if negative else mantissa), 2, int(exponent))
    return fmpq(*map(int, value.as_integer_ratio()))
