"""`Condition`: what comparing a symbol gives."""

from typing import NoReturn

from flint import fmpq

from exactbeta.expression import printer
from exactbeta.expression.conditions import both, chained, either, negated
from exactbeta.expression.terms import Term
from exactbeta.support.errors import InputError, UnboundVariable, clip


class Condition:
    """A comparison of symbols. Join two with `&` or `|`, and negate one with `~`."""

    __slots__ = ("truth",)

    def __init__(self, truth: Term) -> None:
        self.truth = truth

    def __and__(self, other: "Condition | bool") -> "Condition":
        return Condition(both(self.truth, truth_of(other)))

    def __or__(self, other: "Condition | bool") -> "Condition":
        return Condition(either(self.truth, truth_of(other)))

    def __rand__(self, other: bool) -> "Condition":
        return Condition(truth_of(other)) & self

    def __ror__(self, other: bool) -> "Condition":
        return Condition(truth_of(other)) | self

    def __invert__(self) -> "Condition":
        return Condition(negated(self.truth))

    def __eq__(self, other: "Condition | bool") -> "Condition":  # type: ignore[override]
        return (self & other) | (~self & ~Condition(truth_of(other)))

    def __ne__(self, other: "Condition | bool") -> "Condition":  # type: ignore[override]
        return ~(self == other)

    def __bool__(self) -> NoReturn:
        raise UnboundVariable(
            f"{self} has a symbol in it, so Python cannot branch on it: the function is called"
            " once. Write exactbeta.if_(condition, a, b) for a branch, (a < k) & (k < b) for a"
            " chain, and &, | and ~ for and, or and not"
        )

    def __str__(self) -> str:
        return printer.text(self.truth, 200)

    def __repr__(self) -> str:
        return f"Condition({str(self)!r})"


def truth_of(condition: object) -> Term:
    """A comparison without symbols has been decided already."""
    if isinstance(condition, Condition):
        return condition.truth
    if isinstance(condition, bool):
        return chained([fmpq(0), fmpq(1)], ["<" if condition else ">"])
    raise InputError(f"expected a condition, such as k > 3, got {clip(repr(condition))}")
