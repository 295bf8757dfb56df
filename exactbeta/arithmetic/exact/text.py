"""Closed forms as expressions."""

from collections.abc import Iterator

from gmpy2 import mpq

from .forms import HALF, TOO_LARGE, Atom, Form, Monomial, Value, order

# What users call the primitives that can stay opaque.
_SPOKEN = {
    "lower_tail": "cdf",
    "mean_log_gamma": "binomial_mean_of_log_gamma",
    "mean_xlogx": "binomial_mean_of_k_log_k",
    "mixture_log_gamma": "beta_binomial_mean_of_log_gamma",
    "shtarkov": "shtarkov_sum",
}


def atom_text(factor: Atom) -> str:
    name = _SPOKEN.get(factor.name, factor.name)
    return f"{name}({', '.join(map(form_text, factor.args))})" if factor.args else name


def _power_text(factor: Atom, exponent: Value) -> str:
    if factor.name == "exp":
        argument = factor.args[0] * exponent
        return "e" if argument == 1 else f"exp({form_text(argument)})"
    text = form_text(factor.args[0]) if factor.name == "base" else atom_text(factor)
    if exponent == HALF:
        return f"sqrt({text})"
    if factor.name == "base" and not text.isdigit():
        text = f"({text})"
    if exponent == 1:
        return text
    return f"{text}^{exponent}" if exponent.denominator == 1 else f"{text}^({exponent})"


def _term_text(c: Value, monomial: Monomial) -> str:
    """|c| times a monomial. Like roots of whole numbers are gathered: sqrt(6)."""
    roots: dict[Value, Value] = {}
    factors = []
    for factor, exponent in monomial:
        if factor.name == "base" and not isinstance(factor.args[0], Form):
            roots[exponent] = roots.get(exponent, 1) * factor.args[0]
        else:
            factors.append((factor, exponent))
    factors.sort(key=lambda item: order(item[0]))
    factors[:0] = [(Atom("base", (roots[exponent],)), exponent) for exponent in sorted(roots)]
    above = [_power_text(factor, exponent) for factor, exponent in factors if exponent > 0]
    below = [_power_text(factor, -exponent) for factor, exponent in factors if exponent < 0]
    if abs(c.numerator) != 1 or not above:
        above.insert(0, str(abs(c.numerator)))
    if c.denominator != 1:
        below.insert(0, str(c.denominator))
    divisor = "" if not below else f"/{below[0]}" if len(below) == 1 else f"/({'*'.join(below)})"
    return "*".join(above) + divisor


def form_text(value: Value) -> str:
    """An expression for the value. A positive term leads, if there is one."""
    if not isinstance(value, Form):
        return str(value)
    terms = sorted(value.terms.items(), key=lambda item: order(item[0]))
    leader = next((index for index, (_, c) in enumerate(terms) if c > 0), 0)
    terms.insert(0, terms.pop(leader))
    text = "".join(f" {'-' if c < 0 else '+'} {_term_text(c, monomial)}" for monomial, c in terms)
    return text[3:] if terms[0][1] > 0 else "-" + text[3:]


def opaque_atoms(value: Value) -> Iterator[Atom]:
    """The atoms that keep a value from being a closed form."""
    for monomial in value.terms if isinstance(value, Form) else ():
        for factor, exponent in monomial:
            if factor.opaque:
                yield factor
            elif factor.name == "base" and type(factor.args[0]) is mpq and not 0 < exponent < 1:
                yield factor._replace(opaque=TOO_LARGE)
            for argument in factor.args:
                yield from opaque_atoms(argument)
