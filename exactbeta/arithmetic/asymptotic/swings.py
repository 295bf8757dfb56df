"""Bounded parts that have no series, such as sin n, (-1)^n and u - floor(u).

Each is a symbol of which only a range is known, and which may differ from one n to the next. It
stays exact in the coefficients, where it can cancel. Signs and sizes hold over all of its range.
"""

from typing import NoReturn

from flint import ctx

from exactbeta.arithmetic.exact.forms import Atom, Form, Symbolic, Value, atom, evaluate_form
from exactbeta.arithmetic.exact.symbols import Symbol, symbols_in
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import span_of
from exactbeta.arithmetic.model.spans import Span
from exactbeta.kernels.truth import YES, less
from exactbeta.support.errors import NoExpansion, Unresolved
from exactbeta.support.work import extra_bits

_BITS = 128  # of a range's ends: as many as the other sizes in a series have


class Swing(Symbol):
    def __init__(self, span: Span) -> None:
        super().__init__("a bounded part", "bounded")
        self.span, self.positive = span, False

    def _no_value(self) -> NoReturn:
        raise Symbolic(self.name, _sign)


def swing(span: Span) -> Form:
    """A new one, which equals no other."""
    return atom(Swing(span))


def swings_in(value: Value) -> set[Swing]:
    return {found for found in symbols_in(value) if isinstance(found, Swing)}


def range_of(value: Value) -> Span:
    """Of a closed form whose only symbols are swings."""
    ar = Models(0)
    try:
        with extra_bits(_BITS - ctx.prec):
            known = {Atom(found): ar.ranging(found.span) for found in swings_in(value)}
            return span_of(evaluate_form(value, ar, known))
    except Unresolved:
        raise NoExpansion("it keeps swinging") from None


def _sign(value: Form) -> int:
    low, high = range_of(value)
    if less(0, low) is YES:
        return 1
    if less(high, 0) is YES:
        return -1
    raise NoExpansion("its sign keeps changing")
