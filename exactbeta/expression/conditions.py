"""Conditions as terms, and the choices that they make."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from flint import fmpq

from exactbeta.quantities import FUNCTIONS

from .binders import BRANCHES, CHOICES, OWN, binding
from .terms import Node, Term

_NO_VARIABLE = f"{OWN}none"
COMPARISONS = {"<", "<=", ">", ">=", "==", "!="}
_CONDITIONS = {*COMPARISONS, "and", "or", "unary not"}


def is_condition(term: Term) -> bool:
    return type(term) is Node and term.function.name in _CONDITIONS


def choice(condition: Term, holds: Term, fails: Term, name: str = "if") -> Node:
    """The branches are its body, so the one that is not taken is never looked into."""
    return binding(CHOICES[name], Node(BRANCHES, (fails, holds)), _NO_VARIABLE, [condition])


def both(first: Term, second: Term) -> Node:
    return choice(first, second, fmpq(0), "and")


def either(first: Term, second: Term) -> Node:
    return choice(first, fmpq(1), second, "or")


def negated(condition: Term) -> Node:
    return Node(FUNCTIONS["unary not"], [condition])


def chained(sides: Sequence[Term], relations: Sequence[str]) -> Node:
    pairs = zip(relations, pairwise(sides), strict=True)
    return reduce(both, (Node(FUNCTIONS[relation], pair) for relation, pair in pairs))
