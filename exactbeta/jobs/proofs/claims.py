"""A claim, as the inequalities that together say the same."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from exactbeta.expression import printer
from exactbeta.expression.binders import Binder
from exactbeta.expression.clauses import RELATIONS, Chain, Clause, opened_extreme
from exactbeta.expression.conditions import is_condition
from exactbeta.expression.definitions import Definitions
from exactbeta.expression.parser import Parser, check_bound
from exactbeta.expression.terms import Node, Term, operate
from exactbeta.expression.written import Written
from exactbeta.kernels.balls import HALF
from exactbeta.support.errors import InputError, clip

from .links import Link
from .phrases import Names, Phrase, Spelled, formula

_LONGEST = 300  # characters of each part of a claim that was not typed as it stands


def _stated(chain: Chain) -> Phrase:
    """As it was typed."""
    parts = [x for pair in zip(chain.relations, chain.sides[1:], strict=True) for x in pair]
    return lambda names: Spelled(str(chain), formula(chain.sides[0], *parts)(names).latex)


def _spelled(condition: Term, text: str = "") -> Phrase:
    def spell(names: Names) -> Spelled:
        shown = text or printer.text(condition, _LONGEST, names)
        return Spelled(shown, f"${printer.latex(condition, names)}$")

    return spell


def _unfolded(small: Term, large: Term, is_strict: bool) -> tuple[Term, Clause] | None:
    """A largest value is at most something if each value is. It is less only if it is attained."""
    for side, name in (small, "max"), (large, "min"):
        if (found := opened_extreme(side, name)) is not None:
            body, clause = found
            if clause.shape.is_whole or not is_strict:
                return operate("-", *((large, body) if side is small else (body, small))), clause
    return None


def _chain_links(chain: Chain) -> Iterator[Link]:
    for index, pair in enumerate(pairwise(chain.sides)):
        typed = chain.relations[index]
        for relation in ("<=", ">=") if typed == "==" else [typed]:
            small, large = pair if relation[0] == "<" else pair[::-1]
            stated = _stated(Chain([*pair], chain.texts[index : index + 2], [relation]))
            is_strict = len(relation) == 1
            gap = operate("-", large, small)
            yield Link(stated, gap, is_strict, _unfolded(small, large, is_strict))


def _links(condition: Term, chains: Mapping[Term, Chain]) -> Iterator[Link]:
    waiting = [condition]
    while waiting:
        node = waiting.pop()
        assert type(node) is Node
        name, chain = node.function.name, chains.get(node)
        if chain is None and name in (*RELATIONS, "=="):
            chain = Chain([*node.args], [printer.text(x, _LONGEST) for x in node.args], [name])
        if chain is not None and "!=" not in chain.relations:
            yield from _chain_links(chain)
        elif name == "and" and isinstance(binder := node.function, Binder):
            branches = binder.opened(node.args, HALF)
            assert type(branches) is Node
            waiting += [branches.args[1], node.args[0]]
        else:
            yield Link(_spelled(node), operate("-", node, HALF), is_strict=True, is_truth=True)


def read_claim(
    text: str, names: Sequence[str], definitions: Definitions
) -> tuple[Term, Phrase, list[Link]]:
    """The condition, how it is stated, and its links."""
    chains: dict[Term, Chain] = {}
    if isinstance(text, Written):
        condition = text.term
    else:
        parser = Parser(text, names, definitions)
        condition, chains = parser.anything(0), parser.chains
        if not is_condition(condition):
            raise InputError(
                f"a claim must be like A <= B, with <, <=, > or >=; got '{clip(text)}'"
            )
        parser.finish()
    check_bound(condition, names)
    chain = chains.get(condition)
    is_plain = chain is not None and {*chain.relations} <= RELATIONS
    stated = _stated(chain) if chain and is_plain else _spelled(condition, " ".join(text.split()))
    return condition, stated, [*_links(condition, chains)]
