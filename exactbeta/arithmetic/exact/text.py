"""Closed forms as text, and the order in which their parts are written."""

from collections.abc import Iterator

from gmpy2 import mpq

from exactbeta.primitives.elementary import EXP
from exactbeta.primitives.protocol import Primitive

from .forms import BASE, HALF, TOO_LARGE, Atom, Exponent, Form, Monomial, Value, order

Powers = list[tuple[Atom, Exponent]]


class Quoted(Primitive):
    """A primitive whose name is the whole of its atom's text."""


def atom_text(factor: Atom) -> str:
    name = factor.primitive.name
    if isinstance(factor.primitive, Quoted):
        return name
    return f"{name}({', '.join(map(form_text, factor.args))})" if factor.args else name


def power_text(factor: Atom, exponent: Exponent) -> str:
    if factor.primitive is EXP:
        argument = factor.args[0] * exponent
        return "e" if argument == 1 else f"exp({form_text(argument)})"
    text = form_text(factor.args[0]) if factor.primitive is BASE else atom_text(factor)
    if exponent == HALF:
        return f"sqrt({text})"
    if factor.primitive is BASE and not text.isdigit():
        text = f"({text})"
    if exponent == 1:
        return text
    return f"{text}^{exponent}" if exponent.denominator == 1 else f"{text}^({exponent})"


def above_and_below(monomial: Monomial) -> tuple[Powers, Powers]:
    """The two lines of a fraction. Like roots of whole numbers are gathered: sqrt(6)."""
    roots: dict[Exponent, Value] = {}
    factors = []
    for factor, exponent in monomial:
        if factor.primitive is BASE and not isinstance(factor.args[0], Form):
            roots[exponent] = roots.get(exponent, 1) * factor.args[0]
        else:
            factors.append((factor, exponent))
    factors.sort(key=lambda item: order(item[0]))
    factors[:0] = [(Atom(BASE, (roots[exponent],)), exponent) for exponent in sorted(roots)]
    above = [(factor, exponent) for factor, exponent in factors if exponent > 0]
    below = [(factor, -exponent) for factor, exponent in factors if exponent < 0]
    return above, below


def in_order(value: Form) -> list[tuple[Monomial, mpq]]:
    """A positive term leads, if there is one."""
    terms = sorted(value.terms.items(), key=lambda item: order(item[0]))
    leader = next((index for index, (_, c) in enumerate(terms) if c > 0), 0)
    terms.insert(0, terms.pop(leader))
    return terms


def _term_text(c: mpq, monomial: Monomial) -> str:
    """|c| times a monomial."""
    above, below = ([power_text(*power) for power in line] for line in above_and_below(monomial))
    if abs(c.numerator) != 1 or not above:
        above.insert(0, str(abs(c.numerator)))
    if c.denominator != 1:
        below.insert(0, str(c.denominator))
    divisor = "" if not below else f"/{below[0]}" if len(below) == 1 else f"/({'*'.join(below)})"
    return "*".join(above) + divisor


def form_text(value: Value) -> str:
    """An expression for the value, if it has no opaque atom; otherwise only fit for a message."""
    if not isinstance(value, Form):
        return str(value)
    terms = in_order(value)
    text = "".join(f" {'-' if c < 0 else '+'} {_term_text(c, monomial)}" for monomial, c in terms)
    return text[3:] if terms[0][1] > 0 else "-" + text[3:]


def opaque_atoms(value: Value) -> Iterator[Atom]:
    """The atoms that keep a value from being a closed form."""
    for monomial in value.terms if isinstance(value, Form) else ():
        for factor, exponent in monomial:
            if factor.opaque:
                yield factor
            elif factor.primitive is BASE and type(factor.args[0]) is mpq and not 0 < exponent < 1:
                yield factor._replace(opaque=TOO_LARGE)
            for argument in factor.args:
                yield from opaque_atoms(argument)
