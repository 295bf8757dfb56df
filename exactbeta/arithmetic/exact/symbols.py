"""Closed forms with symbols in them. A sign is given only if it holds for all their values."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NoReturn

from flint import fmpq_mpoly

from exactbeta.primitives.elementary import LOG
from exactbeta.primitives.gamma import GAMMA
from exactbeta.primitives.protocol import Primitive, Rule, sign
from exactbeta.support.errors import Refused, clip

from .arithmetic import Exact
from .forms import ONE, UNIT, Atom, Exponent, Form, Symbolic, Value, atom, product, terms_of, total
from .fractions import Fraction
from .text import form_text

POSITIVE, RATE, REAL = "positive", "strictly between 0 and 1", "real"
COUNT, DISTANCE = "whole and positive", "positive and real"  # of a variable over all of a range


class Symbol(Primitive):
    def __init__(self, name: str, kind: str) -> None:
        super().__init__(name, self._no_value, positive=kind != REAL)
        self.kind = kind

    def _no_value(self) -> NoReturn:
        raise Symbolic(self.name, _sign_for_all)


@cache
def symbol(name: str, kind: str = POSITIVE) -> Form:
    return atom(Symbol(name, kind))


def symbols_in(value: Value) -> Iterator[Symbol]:
    for factor in {factor for monomial in terms_of(value) for factor, _ in monomial}:
        if isinstance(factor.primitive, Symbol):
            yield factor.primitive
        for x in factor.args:
            yield from symbols_in(x)


def _atom_sign(factor: Atom) -> int:
    """0 if it is not known."""
    alone = product(ONE, [(factor, 1)])
    if factor.primitive.positive or not any(symbols_in(alone)):
        return factor.primitive.positive or sign(alone)
    if factor.primitive is LOG:
        return sign(factor.args[0] - 1)
    return factor.primitive is GAMMA and sign(factor.args[0]) > 0


def _sign_for_all(value: Form) -> int:
    """It is known if all terms have one sign, once each rate is written as t/(1+t)."""
    fraction = Fraction(value)
    if fraction.above.is_zero():
        return 0
    sides = [_atom_sign(factor) for factor, _ in fraction.variables]

    def side(poly: fmpq_mpoly) -> int:
        for index, (factor, _) in enumerate(fraction.variables):
            if getattr(factor.primitive, "kind", "") == RATE:
                ring, degree = fraction.ring, poly.degrees()[index]
                widened = 1 + ring.gens()[index]
                parts = (ring.term(c, k) * widened ** (degree - k[index]) for k, c in poly.terms())
                poly = sum(parts, ring.constant(0))
        found = {
            sign(c) * math.prod(s ** int(k) for s, k in zip(sides, counts, strict=True))
            for counts, c in poly.terms()
        }
        return found.pop() if len(found) == 1 else 0

    if found := side(fraction.above) * side(fraction.below):
        return found
    if any(x.name.startswith("#") for x in symbols_in(value)):  # no user can give it a value
        raise Refused("it turns on a sign that may change within a range")
    names = " and ".join(sorted({x.name for x in symbols_in(value)}))
    raise Refused(f"it turns on the sign of {clip(form_text(value))}; give {names} a value")


def _is_power_of_count(factor: Atom, exponent: Exponent) -> bool:
    is_count = isinstance(factor.primitive, Symbol) and factor.primitive.kind == COUNT
    return is_count and exponent > 0 and exponent.denominator == 1


class WithSymbols(Exact):
    def rule(self, primitive: Primitive) -> Rule[Value]:
        return (
            partial(atom, primitive) if isinstance(primitive, Symbol) else super().rule(primitive)
        )

    def is_whole(self, x: Value) -> bool:
        """A polynomial in counts, with whole coefficients, is."""
        is_polynomial = all(
            c.denominator == 1 and all(_is_power_of_count(*item) for item in monomial)
            for monomial, c in terms_of(x).items()
        )
        return is_polynomial or super().is_whole(x)

    def admits_whole(self, x: Value) -> bool:
        """A parameter that has no value is taken to be whole where a count is wanted."""
        kinds = {found.kind for found in symbols_in(x)}
        return (POSITIVE in kinds and sign(x) > 0) or self.is_whole(x)

    def alternating(self, count: Value) -> Value:
        return super().alternating(self.floor(count))  # which no symbol has

    def log(self, x: Value) -> Value:
        """Factor by factor, so that ln(p - p^2) cancels against ln p and ln(1-p)."""
        if len(terms_of(x)) < 2:
            return super().log(x)
        content, factors = Fraction(x).factors()
        try:
            sides = [sign(factor) for factor, _ in factors]
        except Refused:
            return super().log(x)
        logs = [Exact.log(self, f * side) * k for (f, k), side in zip(factors, sides, strict=True)]
        return total([super().log(abs(content)), *logs])

    def _anchor(
        self, x: Value, affordable: Callable[[Value, int], bool], positive: bool = False
    ) -> tuple[Value, int]:
        """Gamma(a) reads better than Gamma(a+1)/a."""
        if any(symbols_in(x)) and not (constant := terms_of(x).get(UNIT, 0)) % 1:
            self.anchors.setdefault(x - constant + 1, [x - constant])
        return super()._anchor(x, affordable, positive)

    def log_beta(self, a: Value, b: Value) -> Value:
        if any(symbols_in(a + b)):
            return self.log_gamma(a) + self.log_gamma(b) - self.log_gamma(a + b)
        return super().log_beta(a, b)
