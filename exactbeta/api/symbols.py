"""Bound variables in Python: a function is called once, on a symbol."""

import inspect
from collections.abc import Callable, Iterable
from itertools import count
from typing import Protocol, TypeAlias

from exactbeta.expression import printer
from exactbeta.expression.binders import CLAUSES, binding
from exactbeta.expression.terms import Term, call
from exactbeta.support.errors import InputError, clip

from .arguments import to_term
from .real import Argument, Real

Body: TypeAlias = Callable[[Real], Argument]
Expression: TypeAlias = str | Callable[..., Argument]  # text, or a function of its variables
_serial = count()


def _symbol(name: str) -> Real:
    symbol = Real(0)
    symbol.term = name
    return symbol


def _parameters(function: Callable[..., Argument]) -> list[str]:
    """Those without a default."""
    if not callable(function):
        raise InputError(f"expected a function, as in lambda k: 1/k, got {clip(repr(function))}")
    parameters = inspect.signature(function).parameters.values()
    return [
        p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
    ]


def _bound(name: str, clause: str, function: Body, own: Iterable[Argument]) -> Real:
    variable = f"{[*_parameters(function), 'k'][0]}#{next(_serial)}"
    body: Term = to_term(function(_symbol(variable)))
    node = binding(CLAUSES[name, clause], body, variable, [*map(to_term, own)])
    return Real(call(node.function, node.args))


def as_text(expression: Expression) -> str:
    """An expression's text. A function's variables are named by its parameters."""
    if isinstance(expression, str):
        return expression
    return printer.text(to_term(expression(*map(_symbol, _parameters(expression)))))


def sum(function: Body, first: Argument, last: Argument) -> Real:
    """The sum of function(k) over the whole numbers from `first` to `last`, both included.

    >>> sum(lambda k: 1 / k, 1, 10**18).digits(10)
    '42.02374734'
    """
    return _bound("sum", "{x}={0}..{1}", function, (first, last))


def expectation(
    function: Body,
    n: Argument,
    p: Argument | None = None,
    b: Argument | None = None,
    *,
    a: Argument | None = None,
) -> Real:
    """The mean of function(K) for K ~ Binomial(n,p); or, given n, a and b, a beta-binomial K.

    >>> expectation(lambda k: 1 / (k + 1), 10**18, "3/10").digits(5)
    '3.3333e-18'
    """
    law = [x for x in (p, a, b) if x is not None]
    if len(law) != 1 + (b is not None):
        raise InputError("expectation takes n and p, or n, a and b")
    clause = "{x}~binomial({0},{1})" if b is None else "{x}~beta_binomial({0},{1},{2})"
    return _bound("expectation", clause, function, (n, *law))


def derivative(function: Body, point: Argument) -> Real:
    """The derivative of a function at a point.

    >>> import exactbeta as xb
    >>> derivative(lambda a: xb.cdf("0.3", a, "1/2"), "1/5").digits(10)
    '-1.300922942'
    """
    return _bound("derivative", "{x}={0}", function, [point])


class _Extreme(Protocol):
    def __call__(
        self, function: Body, first: Argument, last: Argument, whole: bool = False
    ) -> Real: ...


def _extreme(name: str, what: str) -> _Extreme:
    def extreme(function: Body, first: Argument, last: Argument, whole: bool = False) -> Real:
        return _bound(name, "{x}={0}..{1}" if whole else "{0}<={x}<={1}", function, (first, last))

    extreme.__name__ = extreme.__qualname__ = name
    extreme.__doc__ = f"{what} from `first` to `last`: over the real numbers, or the `whole` ones."
    return extreme


max = _extreme("max", "The largest value of a function")
min = _extreme("min", "The least value of a function")
argmax = _extreme("argmax", "Where a function is largest")
argmin = _extreme("argmin", "Where a function is least")
