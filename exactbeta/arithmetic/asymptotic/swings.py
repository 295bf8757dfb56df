"""Bounded parts that have no series, such as sin n, (-1)^n and u - floor(u).

Each is a symbol of which only a range is known, and which may differ from one n to the next. It
stays exact in the coefficients, where it can cancel. Signs and sizes hold over all of its range.
"""

from typing import NoReturn

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.exact.forms import Atom, Form, Symbolic, Value, atom, evaluate_form
from exactbeta.arithmetic.exact.symbols import Symbol, symbols_in
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import span_of
from exactbeta.arithmetic.model.spans import Span
from exactbeta.support.errors import NoExpansion, Unresolved
from exactbeta.support.work import extra_bits

_BITS = 128  # of a range's ends: as many as the other sizes in a series have


class Swing(Symbol):
    knowledge = 0

    def __init__(self, span: Span) -> None:
        super().__init__("a bounded part", "bounded")
        self.span, self.positive = span, False

    def _no_value(self) -> NoReturn:
        raise Symbolic(self.name, lambda value: leader(value).sign_of(value))

    def range_of(self, value: Value) -> Span:
        """Of a closed form whose only symbols are swings."""
        ar = Models(0)
        try:
            with extra_bits(_BITS - ctx.prec):
                known = {Atom(found): ar.ranging(found.span) for found in swings_in(value)}
                return span_of(evaluate_form(value, ar, known))
        except Unresolved:
            raise NoExpansion("it keeps swinging") from None

    def sign_of(self, value: Value) -> int:
        if not (side := spans.side(self.range_of(value))):
            raise NoExpansion("its sign keeps changing")
        return side

    def size_of(self, value: Value) -> arb:
        return spans.largest(self.range_of(value))


class Sign(Swing):
    """1 or -1, and the same in all the terms of a series."""

    def __init__(self) -> None:
        super().__init__((fmpq(-1), fmpq(1)))


def swing(span: Span) -> Form:
    """A new one, which equals no other."""
    return atom(Swing(span))


def swings_in(value: Value) -> set[Swing]:
    return {found for found in symbols_in(value) if isinstance(found, Swing)}


def leader(value: Value) -> Swing:
    """The swing that knows best how to measure a form. A parameter knows more than its range."""
    return max(swings_in(value), key=lambda found: found.knowledge)


def range_of(value: Value) -> Span:
    return leader(value).range_of(value)
