"""The ranges of a grid: values at equal steps, or in equal ratios."""

from collections.abc import Mapping
from typing import NamedTuple

from flint import fmpq

from exactbeta.digits.decide import as_rational, decide, sign_of
from exactbeta.digits.rounding import Lattice
from exactbeta.expression import printer
from exactbeta.expression.terms import Term, bind, operate
from exactbeta.support import limits
from exactbeta.support.errors import InputError, clip

_FLOOR = Lattice(10, None, 0, mode="down")


class Progression(NamedTuple):
    first: Term
    last: Term
    step: Term
    geometric: bool
    stepped: bool  # whether the step was written

    def bound(self, values: Mapping[str, Term]) -> "Progression":
        first, last, step = (as_rational(bind(term, values)) for term in self[:3])
        return self._replace(first=first, last=last, step=step)

    def at(self, index: int) -> Term:
        if not index:
            return self.first
        join, repeat = ("*", "^") if self.geometric else ("+", "*")
        move = self.step if index == 1 else operate(repeat, self.step, fmpq(index))
        return as_rational(move if self.first == 0 else operate(join, self.first, move))


def length_of(span: Progression) -> int:
    """How many values a bound range has. A step that misses the end stops before it."""
    first, last, step, geometric, _ = span
    if geometric:
        if sign_of(step) <= 0 or step == 1 or sign_of(first) * sign_of(last) <= 0:
            raise InputError(
                "a ratio must be positive and not 1, between ends of one sign, got "
                + clip(f"{printer.text(first)}..{printer.text(last)}:*{printer.text(step)}")
            )
        steps = operate("/", operate("log", operate("/", last, first)), operate("log", step))
    elif step == 0:
        raise InputError("a step must not be 0")
    else:
        steps = operate("/", operate("-", last, first), step)
    if type(steps) is not fmpq:
        if sign_of(operate("-", operate("abs", steps), fmpq(limits.ROWS))) > 0:
            steps = fmpq(limits.ROWS * sign_of(steps))
        else:
            steps = _FLOOR.value(decide(steps, _FLOOR))  # type: ignore[assignment]
    assert type(steps) is fmpq
    if steps >= limits.ROWS:
        raise InputError(f"a table must have at most {limits.ROWS} rows")
    length = max(int(steps.floor()) + 1, 0)
    if geometric and type(step) is fmpq and length * step.height_bits() > limits.RATIONAL_BITS:
        raise InputError(f"its exact values would pass the limit of {limits.RATIONAL_BITS} bits")
    return length


def just_inside(end: Term, other: Term) -> Term:
    """A step well inside any float's spacing, and not to a whole number, as poles are."""
    room = operate("min", operate("abs", operate("-", other, end)), fmpq(1))
    step = operate("*", room, fmpq(sign_of(operate("-", other, end)), 3**100))
    return as_rational(operate("+", end, step))
