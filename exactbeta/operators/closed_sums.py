"""Sums of rational functions and of logarithms, which are digammas and log-Gammas."""

from collections.abc import Callable
from contextlib import suppress
from math import factorial
from typing import Any, NamedTuple

from flint import fmpq_poly
from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.jets import Jets
from exactbeta.arithmetic.exact.forms import ONE, ZERO, Atom, Value, atom, product, total
from exactbeta.arithmetic.exact.fractions import Fraction
from exactbeta.arithmetic.exact.symbols import COUNT, Symbol, WithSymbols, symbols_in
from exactbeta.primitives.elementary import LOG
from exactbeta.primitives.gamma import DIGAMMA, LOG_GAMMA, POLYGAMMA
from exactbeta.primitives.protocol import Arithmetic, sign
from exactbeta.support.errors import DomainError, NoClosedForm, Refused
from exactbeta.support.work import spend

from .closed_means import split

_HIGHEST_DEGREE = 40  # of a pole or a polynomial that is worth taking apart


def polynomial_in(form: Value, variable: Symbol) -> dict[int, Value]:
    """Its coefficients by degree. Raises `NoClosedForm` if it is not a polynomial."""
    found: dict[int, Value] = {}
    for c, powers in split(form, variable):
        degree = powers.pop(Atom(variable), ZERO)
        if powers or degree.denominator != 1 or not 0 <= degree <= _HIGHEST_DEGREE:
            raise NoClosedForm
        found[int(degree)] = found.get(int(degree), ZERO) + c
    return found


def _shift(form: Value, step: Symbol) -> tuple[Value, Value]:
    """c and b, where the form is c (step + b) and b is not negative."""
    line = polynomial_in(form, step)
    if max(line) != 1 or sign(shift := line.get(0, ZERO) / line[1]) < 0:
        raise NoClosedForm
    return line[1], shift


class Parts(NamedTuple):
    """A term is the sum of c j^m, of c/(j+b)^m and of c ln(j+b)."""

    powers: dict[int, Value]
    poles: list[tuple[Value, Value, int]]
    logs: list[tuple[Value, Value]]

    def _digammas(self, ar: Arithmetic[Any], x: Any) -> Any:
        found = ar.integer(0)
        for c, shift, order in self.poles:
            args = (ar.integer(order - 1), x + shift) if order > 1 else (x + shift,)
            weight = c * mpq((-1) ** (order - 1), factorial(order - 1))
            found = found + ar[POLYGAMMA if order > 1 else DIGAMMA](*args) * weight
        return found

    def _before(self, ar: Arithmetic[Any], x: Any) -> Any:
        found = self._digammas(ar, x)
        for c, shift in self.logs:
            found = found + ar[LOG_GAMMA](x + shift) * c
        for degree, c in self.powers.items():
            value = ar.integer(0)
            for coefficient in reversed(fmpq_poly.bernoulli_poly(degree + 1).coeffs()):
                value = value * x + ar.rational(coefficient)
            found = found + value * (c / (degree + 1))
        return found

    def up_to(self, ar: Arithmetic[Any], last: Any) -> Any:
        """The sum over j from 1."""
        return self._before(ar, last + 1) - self._before(ar, ONE)

    def endless(self, ar: Arithmetic[Any]) -> Any:
        """None unless it converges, and has no logarithms."""
        if self.powers or self.logs or total(c for c, _, order in self.poles if order == 1):
            return None
        return -self._digammas(ar, ONE)


def _parts(exact: WithSymbols, form: Value, step: Symbol) -> Parts:
    rational: Value = ZERO
    logs = []
    for c, powers in split(form, step):
        only = next(iter(powers), None)
        if only is not None and only.primitive is LOG and powers == {only: 1}:
            scale, shift = _shift(only.args[0], step)
            logs.append((c, shift))
            rational += c * exact.log(scale)
        else:
            rational += c * product(ONE, powers.items())
    poles = []
    for factor, times in Fraction(rational).factors()[1]:
        if step in symbols_in(factor):
            polynomial_in(factor, step)
            if abs(times) > _HIGHEST_DEGREE:
                raise NoClosedForm
            if times < 0:
                shift = _shift(factor, step)[1]
                found = Jets(exact, step, -shift).laurent(rational, 0)
                poles += [(c, shift, -power) for power, c in found.items()]
    growing = Jets(exact, step, None).laurent(rational, 1)
    return Parts({-power: c for power, c in growing.items()}, poles, logs)


def parts_of(exact: WithSymbols, term: Callable[[Value], Value]) -> Parts | None:
    """Of term(j) for whole j >= 1, if it has them."""
    step = Symbol("#step", COUNT)  # a new one, since the term may hold that of an outer sum
    with suppress(Refused, DomainError):
        return _parts(exact, term(atom(step)), step)
    spend(0)  # the caller's own allowance may be the one that was met
    return None


def endless_form(body: Any, ar: Any, first: Value, last: Value, *captured: Value) -> Value | None:
    """The closed form of a sum from `first` to infinity, if it has one."""
    exact = ar if isinstance(ar, WithSymbols) else WithSymbols()
    exact.basis, exact.anchors = ar.basis, ar.anchors
    function = body.fix(exact, *captured)
    parts = parts_of(exact, lambda j: function(exact, first + j))
    if parts is None or (rest := parts.endless(exact)) is None:
        return None
    found: Value = function(exact, first) + rest
    return found
