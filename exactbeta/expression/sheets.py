"""A term as a function of two variables that have ranges."""

from collections.abc import Collection, Sequence
from copy import copy
from functools import cache
from typing import Any

from exactbeta.operators.ranges import End, Shape
from exactbeta.primitives.body import Body, Fixed, Sheet
from exactbeta.primitives.protocol import Arithmetic
from exactbeta.quantities import FUNCTIONS, Function
from exactbeta.quantities.domains import BETWEEN_COUNTS, FINITE
from exactbeta.support.errors import InputError

from .evaluation import Prepared
from .terms import Node, Term, fold, variables
from .wholeness import is_whole


def finite(term: Term, what: str) -> Term:
    """The same, with no value where it is infinite."""
    return Node(Function(what, lambda ar, x: x, {"it": FINITE}), [term])


@cache
def _relaxed_function(function: Function, places: tuple[int, ...]) -> Function:
    other = copy(function)
    other.checks = tuple(
        BETWEEN_COUNTS.get(domain.holds, domain) if index in places else domain
        for index, domain in enumerate(function.checks)
    )
    return other


def _relaxed(term: Term, wholes: Collection[str]) -> Term:
    """A count that is whole by its form is not tested for that, so it may stand for a real."""

    def combine(node: Node, args: list[Term]) -> Term:
        function = node.function
        if function is FUNCTIONS.get(function.name) and any(x.whole for x in function.checks):
            places = tuple(i for i, x in enumerate(node.args) if is_whole(x, wholes))
            function = _relaxed_function(function, places)
        return Node(function, args)

    return fold(term, lambda leaf: leaf, combine)


def _body(term: Term, variable: str, outer: Sequence[str]) -> Body:
    prepared = Prepared(term, variable)

    def fix(ar: Arithmetic[Any], *captured: Any) -> Fixed:
        fixed = prepared.fixed(ar, dict(zip(outer, captured, strict=True)))
        return lambda inner, x: prepared.at(inner, fixed, x)

    return Body(fix, variable.partition("#")[0], None)


def _of_pairs(row: Body) -> Body:
    def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
        return lambda ar, pair: row.fix(ar, pair[0], *captured)(ar, pair[1])

    return Body(fix, row.variable, None)


def sheet_of(
    term: Term,
    names: tuple[str, str],
    is_x_whole: bool,
    ends: Sequence[Term],
    shape: Shape,
    outer: Sequence[str] = (),
) -> Sheet:
    """The ends and the shape are those of the second variable. `outer` names all others."""
    x, y = names
    wholes = [name for name, is_so in ((x, is_x_whole), (y, shape.is_whole)) if is_so]
    for end in ends:
        if shape.is_whole and x in variables(end) and not is_whole(end, wholes):
            raise InputError(
                "the ends of a range of whole numbers must be whole; use floor or ceil"
            )
    row, relaxed = (_body(form, y, [x, *outer]) for form in (term, _relaxed(term, wholes)))
    is_moving = x in variables(ends[0]), x in variables(ends[1])
    first, last = (
        _body(
            finite(end, f"an end that moves with {x.partition('#')[0]}") if moves else end, x, outer
        )
        for end, moves in zip(ends, is_moving, strict=True)
    )
    has_ends = shape.first is End.CLOSED, shape.last is End.CLOSED
    return Sheet(
        row,
        _of_pairs(row),
        _of_pairs(relaxed),
        (first, last),
        (shape.is_whole, *has_ends),
        is_moving,
    )
