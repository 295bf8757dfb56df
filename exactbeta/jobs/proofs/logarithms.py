"""An inequality between two products, as one between two sums.

Wherever a rewritten side has a value, the side itself is positive and that is its logarithm.
"""

from collections.abc import Callable

from flint import fmpq

from exactbeta.expression.form_terms import node
from exactbeta.expression.sheets import finite
from exactbeta.expression.terms import Node, Term, nodes_of
from exactbeta.quantities import FUNCTIONS, Function
from exactbeta.quantities.domains import POSITIVE

_POSITIVE = Function("a positive number", lambda ar, x: x, {"it": POSITIVE})
_STEEP = {"exp", "^", "gamma", "binomial", "beta"}  # whose logarithms have the shorter series


def _positive(x: Term) -> Term:
    """At a negative number, ln Gamma is that of Gamma's size."""
    return Node(_POSITIVE, [x])


def _log_factorial(x: Term) -> Term:
    return node("log_gamma", _positive(node("+", x, fmpq(1))))


def _log_ways(n: Term, k: Term) -> Term:
    below = node("+", _log_factorial(k), _log_factorial(node("-", n, k)))
    return node("-", _log_factorial(n), below)


def _log(term: Term) -> Term:
    if type(term) is Node and term.function is FUNCTIONS.get(term.function.name):
        rule = _RULES.get(term.function.name)
        return rule(*term.args) if rule else node("log", term)
    return node("log", term)


_RULES: dict[str, Callable[..., Term]] = {
    "*": lambda x, y: node("+", _log(x), _log(y)),
    "/": lambda x, y: node("-", _log(x), _log(y)),
    "^": lambda x, y: node("*", y, _log(x)),
    "sqrt": lambda x: node("/", _log(x), fmpq(2)),
    "exp": lambda x: x,
    "gamma": lambda x: node("log_gamma", _positive(x)),
    "beta": lambda a, b: node("log_beta", _positive(a), _positive(b)),
    "binomial": _log_ways,
}


def _is_steep(call: Node) -> bool:
    name = call.function.name
    return name in _STEEP and not (name == "^" and type(call.args[1]) is fmpq)


def gap_in_logarithms(gap: Term) -> Term | None:
    """For a difference. It has the same sign wherever it has a value. None if it is no simpler."""
    if type(gap) is not Node or gap.function is not FUNCTIONS["-"]:
        return None
    logs = node("-", *map(_log, gap.args))
    if not any(map(_is_steep, nodes_of(gap))) or any(map(_is_steep, nodes_of(logs))):
        return None
    return finite(logs, "the gap")  # or 1/0 would pass
