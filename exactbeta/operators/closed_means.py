"""The means that have closed forms: of a polynomial, and under a Beta law of a logarithm too.

The body is evaluated on a symbol. That is refused unless it has one form for all its values.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import fmpz
from gmpy2 import mpq

from exactbeta.arithmetic.exact.arithmetic import Exact
from exactbeta.arithmetic.exact.forms import (
    BASE,
    ONE,
    ZERO,
    Atom,
    Form,
    Value,
    atom,
    from_terms,
    lone_atom,
    terms_of,
    total,
)
from exactbeta.arithmetic.exact.symbols import DISTANCE, RATE, REAL, Symbol, symbols_in
from exactbeta.primitives.elementary import EXP
from exactbeta.primitives.protocol import Infinity, sign
from exactbeta.support.errors import DomainError, NoClosedForm, Refused
from exactbeta.support.work import spend

from .laws import Law

_HIGHEST_DEGREE = 200  # of a polynomial whose mean is worth writing out


def split(value: Value, variable: Symbol) -> Iterator[tuple[Value, dict[Atom, mpq]]]:
    """Each term, as what is free of the variable and the powers of the atoms that hold it."""
    if isinstance(value, Infinity):
        raise NoClosedForm
    for monomial, c in terms_of(value).items():
        held = {
            (factor, exponent)
            for factor, exponent in monomial
            if variable in symbols_in(from_terms({frozenset([(factor, 1)]): ONE}))
        }
        yield from_terms({monomial - held: c}), {factor: mpq(k) for factor, k in held}


def _raw_moment(degree: int, law: Law, parameters: tuple[Value, ...]) -> Value:
    """A power is a sum of falling factorials, with Stirling's numbers as the coefficients."""
    moment: Value = ONE if not degree else ZERO
    falling: Value = ONE
    for j in range(degree):
        falling *= law.next_moment(mpq(j), *parameters)
        moment += falling * int(fmpz.stirling_s2(degree, j + 1))
    return moment


def under_count(function: Callable[[Value], Value], law: Law, *parameters: Value) -> Value | None:
    variable, parts = Symbol("#count", REAL), []
    with suppress(Refused, DomainError):
        for c, powers in split(function(atom(variable)), variable):
            degree = powers.pop(Atom(variable), ZERO)
            if powers or degree.denominator != 1 or not 0 <= degree <= _HIGHEST_DEGREE:
                return None
            parts.append(c * _raw_moment(int(degree), law, parameters))
        return total(parts)
    spend(0)  # the caller's own allowance may be the one that was met
    return None


def _taken(ar: Exact, powers: dict[Atom, mpq], x: Form) -> tuple[Value, mpq]:
    """Remove a term's powers of x and of ln x, and give their exponents."""
    base, logarithm = lone_atom(x) or Atom(BASE, (x,)), ar.log(x)
    exponent: Value = powers.pop(base, ZERO)
    for factor in [factor for factor in powers if factor.primitive is EXP]:
        rate = factor.args[0] / logarithm
        if not {*symbols_in(rate)} & {*symbols_in(x)}:  # an irrational power
            exponent += rate * powers.pop(factor)
    return exponent, powers.pop(lone_atom(logarithm) or base, ZERO)


def under_beta(ar: Exact, function: Callable[[Value], Value], a: Value, b: Value) -> Value | None:
    """Powers of x and 1 - x move the shapes, and the mean of ln x is a difference of digammas."""
    variable, parts = Symbol("#rate", RATE), list[Value]()
    x = atom(variable)
    with suppress(Refused, DomainError):
        for c, powers in split(function(x), variable):
            (i, left), (j, right) = (_taken(ar, powers, side) for side in (x, 1 - x))  # type: ignore[arg-type]
            if powers or {left, right} - {ZERO, ONE} or (left and right):
                return None
            if sign(a + i) <= 0 or sign(b + j) <= 0:
                return None
            if left or right:
                c *= ar.digamma_difference(a + i if left else b + j, a + b + i + j)
            ratios = ar.gamma(a + i) / ar.gamma(a) * (ar.gamma(b + j) / ar.gamma(b))
            parts.append(c * ratios * (ar.gamma(a + b) / ar.gamma(a + b + i + j)))
        return total(parts)
    spend(0)
    return None


def is_odd(function: Callable[[Value], Value], centre: Value, reach: Value | None) -> bool:
    """Whether its values cancel in pairs about a centre, within a reach or without end."""
    distance = atom(Symbol("#", DISTANCE)) if reach is None else atom(Symbol("#", RATE)) * reach
    with suppress(Refused, DomainError):
        return not function(centre + distance) + function(centre - distance)
    spend(0)
    return False
