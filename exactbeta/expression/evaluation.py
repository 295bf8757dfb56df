"""The value of a term in an arithmetic."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple, final

from flint import ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.primitives.protocol import Arithmetic, N
from exactbeta.support.errors import UnboundVariable, Unresolved

from .terms import Node, Term, bind, descendants, nodes_of, variables

Known = dict[Node | str, N]  # the values of variables, and of the nodes computed so far


def _no_value(name: str) -> UnboundVariable:
    return UnboundVariable(
        f"'{name.partition('#')[0]}' is a symbol, and has no value: the function is called once,"
        " so use exactbeta's functions in it, and not math's; for a branch, exactbeta.if_"
    )


def _called(node: Node, ar: Arithmetic[N], args: list[N]) -> N:
    function = node.function
    if not node.checked:
        function.check(ar, args)
    return ar.call(function.formula, args, function.guard(args) if function.cancels else 0)


def applied(node: Node, ar: Arithmetic[N], args: list[N]) -> N:
    try:
        return _called(node, ar, args)
    except Unresolved:
        if not node.function.is_continuous:
            raise
        if (value := ar.by_continuity(partial(_called, node), args)) is None:
            raise
        return value


def _compute(nodes: list[Node], ar: Arithmetic[N], known: Known[N]) -> None:
    rational = ar.rational
    for node in nodes:
        try:
            args = [rational(x) if type(x) is fmpq else known[x] for x in node.args]
        except KeyError as error:
            raise _no_value(error.args[0]) from None
        known[node] = applied(node, ar, args)


class Prepared:
    """A term to be evaluated many times, with the variable `inner` changing fastest.

    It is bound and ordered once, and the part that does not use `inner` is computed once for
    all the values of that variable.
    """

    def __init__(self, term: Term, inner: str | None) -> None:
        self.term, self.inner = term, inner
        self.outer = [name for name in variables(term) if name != inner]
        self.is_costly = False  # whether its last value was worth a place in the disk cache
        self._last: tuple[int, list[Term], Known[Any]] = (0, [], {})

    def __reduce__(self) -> tuple[type["Prepared"], tuple[Term, str | None]]:
        return Prepared, (self.term, self.inner)

    @cached_property
    def _steps(self) -> tuple[Term, list[Node], list[Node]]:
        """The root, the nodes that do not use `inner`, and those that do."""
        root = bind(self.term, {name: name for name in variables(self.term)})
        moving: dict[Node | str | None, None] = {self.inner: None}
        for node in nodes_of(root):
            if any(type(x) is not fmpq and x in moving for x in node.args):
                moving[node] = None
        nodes = nodes_of(root)
        return root, [x for x in nodes if x not in moving], [x for x in nodes if x in moving]

    def fixed(self, ar: Arithmetic[N], values: Mapping[str, N]) -> Known[N]:
        """The outer part, given the outer variables."""
        known: Known[N] = {name: values[name] for name in self.outer}
        _compute(self._steps[1], ar, known)
        return known

    def at(self, ar: Arithmetic[N], fixed: Known[N], inner: N) -> N:
        """The value, given the outer part in `ar` or in an arithmetic that `ar` is built on."""
        root, _, moving = self._steps
        known = {**fixed, self.inner or "": inner}
        _compute(moving, ar, known)
        return ar.rational(root) if type(root) is fmpq else known[root]

    def whole(self, ar: Arithmetic[N], values: Mapping[str, N]) -> N:
        """The value, given all the variables."""
        return self.at(
            ar, self.fixed(ar, values), values[self.inner] if self.inner else ar.integer(0)
        )

    def value(self, ar: Arithmetic[N], values: Mapping[str, Term]) -> N:
        """The value where the variables are bound terms. The last outer ball is remembered."""
        outer = [values[name] for name in self.outer]
        if ar is BALL and self._last[:2] == (ctx.prec, outer):
            fixed = self._last[2]
        else:
            fixed = self.fixed(ar, {name: evaluate(values[name], ar) for name in self.outer})
            if ar is BALL:
                self._last = ctx.prec, outer, fixed
        return self.at(ar, fixed, evaluate(values[self.inner] if self.inner else fmpq(0), ar))


@final
class Instance(NamedTuple):
    """A prepared term with the values of its variables."""

    prepared: Prepared
    values: Mapping[str, Term]

    def term(self) -> Term:
        return bind(self.prepared.term, self.values)


def evaluate(subject: Term | Instance, ar: Arithmetic[N]) -> N:
    """The value of a bound term, or of a cell."""
    if type(subject) is Node:
        if subject.checked:
            args: Any = subject.args
            return applied(subject, ar, args if ar is BALL else [*map(ar.rational, args)])
        known: Known[N] = {}
        _compute([*descendants(subject), subject], ar, known)
        return known[subject]
    if type(subject) is Instance:
        return subject.prepared.value(ar, subject.values)
    if type(subject) is str:
        raise _no_value(subject)
    assert type(subject) is fmpq
    return ar.rational(subject)
