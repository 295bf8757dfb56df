"""Closed forms as users see them."""

import numbers
from fractions import Fraction
from typing import Any

from exactbeta.arithmetic.exact.arithmetic import closed_form
from exactbeta.arithmetic.exact.text import form_text
from exactbeta.digits.notation import whole_number
from exactbeta.expression import printer
from exactbeta.expression.evaluation import evaluate
from exactbeta.expression.parser import parse
from exactbeta.expression.terms import Term
from exactbeta.support import limits
from exactbeta.support.errors import InputError, clip

from .real import Real


class ClosedForm(Real):
    """A Real whose `str` is its closed form: an expression that evaluates to the same number."""

    __slots__ = ("_value",)

    def __init__(self, term: Term, value: Any) -> None:
        self.term, self._value = term, value

    def __str__(self) -> str:
        return form_text(self._value)

    __repr__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        return closed_form_of, (self.term, limits.MAX_BUDGET)

    def latex(self) -> str:
        """The form as LaTeX mathematics, without the dollar signs."""
        return printer.latex(parse(str(self)))

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    @property
    def is_rational(self) -> bool:
        """Whether the form is a plain fraction."""
        return isinstance(self, _RationalForm)

    def mpq(self) -> Any:
        """The value as a `gmpy2.mpq`, if the form is a fraction."""
        if not self.is_rational:
            raise InputError(f"the closed form is not a fraction: {clip(str(self))}")
        return self._value

    def fraction(self) -> Fraction:
        """The value as a Fraction, if the form is one."""
        self.mpq()
        return Fraction(self)  # type: ignore[call-overload,no-any-return]


@numbers.Rational.register
class _RationalForm(ClosedForm):
    """`Fraction(form)` and `mpq(form)` take it as it is."""

    __slots__ = ()

    @property
    def numerator(self) -> int:
        return int(self._value.numerator)

    @property
    def denominator(self) -> int:
        return int(self._value.denominator)

    def __mpq__(self) -> Any:
        return self._value


def closed_form_of(term: Term, budget: int = limits.BUDGET) -> ClosedForm:
    digits = whole_number("the budget", budget, 100, limits.MAX_BUDGET)
    value = closed_form(lambda ar: evaluate(term, ar), digits)
    return (_RationalForm if hasattr(value, "denominator") else ClosedForm)(term, value)
