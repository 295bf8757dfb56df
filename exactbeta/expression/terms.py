"""Expressions as data. A term is a rational, a variable's name, or a function applied to terms."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar, final

from flint import fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.quantities import FUNCTIONS, Function
from exactbeta.quantities.catalogue import JEFFREYS

V = TypeVar("V")


@final
class Node:
    """A call. Nodes are never changed, and may be shared."""

    __slots__ = ("args", "checked", "function", "order")

    def __init__(self, function: Function, args: Sequence["Term"], checked: bool = False) -> None:
        self.function, self.args = function, args
        self.checked = checked  # all the arguments are rationals inside their domains
        self.order: list[Node] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, so that a long sum does not overflow pickle's stack.
        steps: list[tuple[Function, list[Any], bool]] = []

        def record(node: Node, args: list[Any]) -> int:
            steps.append((node.function, args, node.checked))
            return len(steps) - 1

        fold(self, lambda leaf: leaf, record)
        return _from_steps, (steps,)


Term: TypeAlias = Node | fmpq | str


def _from_steps(steps: list[tuple[Function, list[Any], bool]]) -> Node:
    nodes: list[Node] = []
    for function, args, checked in steps:
        nodes.append(Node(function, [nodes[x] if type(x) is int else x for x in args], checked))
    return nodes[-1]


def descendants(root: Node) -> list[Node]:
    """Every node below `root` once, each after its arguments. No recursion: sums may be long."""
    if root.order is None:
        order: list[Node] = []
        seen: set[Node] = set()
        stack = [(root, iter(root.args))]
        while stack:
            for child in stack[-1][1]:
                if type(child) is Node and child not in seen:
                    seen.add(child)
                    stack.append((child, iter(child.args)))
                    break
            else:
                order.append(stack.pop()[0])
        root.order = order[:-1]
    return root.order


def nodes_of(term: Term) -> list[Node]:
    """Every node of a term once, each after its arguments."""
    return [*descendants(term), term] if type(term) is Node else []


def fold(term: Term, leaf: Callable[[Any], V], combine: Callable[[Node, list[V]], V]) -> V:
    """Reduce a term from its leaves up, visiting a shared node once."""
    if not isinstance(term, Node):
        return leaf(term)
    done: dict[Node, V] = {}
    for node in (*descendants(term), term):
        done[node] = combine(node, [done[x] if type(x) is Node else leaf(x) for x in node.args])
    return done[term]


def variables(term: Term) -> list[str]:
    """The variables of a term, in the order in which they are first used."""
    if not isinstance(term, Node):
        return [term] if isinstance(term, str) else []
    nodes = (*descendants(term), term)
    return list(dict.fromkeys(x for node in nodes for x in node.args if isinstance(x, str)))


def is_endless(end: Term) -> bool:
    """Whether it is written as inf or -inf."""
    while type(end) is Node and end.function.name == "unary -":
        end = end.args[0]
    return type(end) is Node and end.function is FUNCTIONS["inf"]


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """The term with `values` in place of those variables. Unlike `bind`, it checks nothing."""
    return fold(
        term,
        lambda leaf: values.get(leaf, leaf) if type(leaf) is str else leaf,
        lambda node, args: Node(node.function, args),
    )


_FOLDED = {FUNCTIONS[name] for name in ("+", "-", "*", "/", "unary -")}


def call(function: Function, args: Sequence[Term]) -> Term:
    """A call with its default prior filled in. Rational arguments are checked at once."""
    if len(args) < len(function.parameters):
        args = (*args, *JEFFREYS)
    for x in args:
        if type(x) is not fmpq:
            return Node(function, args)
    if function in _FOLDED:
        if any(type(x) is fmpq and x.height_bits() > 100_000 for x in args):
            return Node(function, args)
        folded: fmpq = function.formula(BALL, *args)
        return folded
    function.check(BALL, args)
    return Node(function, args, True)


def operate(name: str, *args: Term) -> Term:
    return call(FUNCTIONS[name], args)


def bind(term: Term, values: Mapping[str, Term]) -> Term:
    """The term with `values` in place of all its variables, ready to be evaluated."""
    if type(term) is Node and not descendants(term):
        return call(term.function, [values[x] if type(x) is str else x for x in term.args])
    return fold(
        term,
        lambda leaf: values[leaf] if type(leaf) is str else leaf,
        lambda node, args: call(node.function, args),
    )
