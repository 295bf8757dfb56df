"""What a term's form shows of its being a whole number."""

from collections.abc import Collection

from flint import fmpq

from exactbeta.quantities import FUNCTIONS

from .terms import Node, Term, fold

_KEEP_WHOLE = {"+", "-", "*", "unary -", "min", "max", "abs"}


def is_whole(term: Term, wholes: Collection[str] = ()) -> bool:
    """Whether it is whole, or infinite, wherever these variables are whole."""

    def combine(node: Node, args: list[bool]) -> bool:
        name = node.function.name if node.function is FUNCTIONS.get(node.function.name) else ""
        if name == "^":
            return all(args) and type(node.args[1]) is fmpq and node.args[1] >= 0
        return node.function.gives_count or (name in _KEEP_WHOLE and all(args))

    return fold(term, lambda x: x in wholes if isinstance(x, str) else x.q == 1, combine)


def is_always_count(term: Term) -> bool:
    """Plain arithmetic on literals is not: 2^10 is a number like any other."""
    has_count = fold(
        term, lambda x: False, lambda node, args: node.function.gives_count or any(args)
    )
    return has_count and is_whole(term)
