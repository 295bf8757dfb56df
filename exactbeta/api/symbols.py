"""Bound variables in Python: a function is called once, on a symbol."""

import inspect
from collections.abc import Callable, Iterable
from itertools import count
from typing import Protocol, TypeAlias

from exactbeta.expression.binders import CLAUSES, OWN, binding
from exactbeta.expression.terms import Term, call, substitute, variables
from exactbeta.expression.tokens import check_name
from exactbeta.expression.written import Written
from exactbeta.support.errors import InputError, clip

from .arguments import to_term
from .real import Argument, Real

Body: TypeAlias = Callable[[Real], Argument]
Expression: TypeAlias = str | Callable[..., Argument]  # text, or a function of its variables
_serial = count()


def _fresh(name: str) -> str:
    """A variable that no other function has, whatever its parameters are called."""
    return f"{name}{OWN}{next(_serial)}"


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
    variable = _fresh(next(filter(str.isascii, _parameters(function)), "k"))
    body: Term = to_term(function(_symbol(variable)))
    node = binding(CLAUSES[name, clause], body, variable, [*map(to_term, own)])
    return Real(call(node.function, node.args))


def as_text(expression: Expression) -> str:
    """Text as it is. A function becomes a `Written` term, with its parameters as variables."""
    if isinstance(expression, str):
        return expression
    names = {_fresh(name): check_name(name) for name in _parameters(expression)}
    term = to_term(expression(*map(_symbol, names)))
    for variable in variables(term):
        if variable not in names:
            raise InputError(
                f"the function uses '{variable.partition(OWN)[0]}', which is a symbol of another"
                " function and has no value here"
            )
    label = getattr(expression, "__name__", "")
    return Written(substitute(term, names), label=label if label.isidentifier() else "")


def sum(function: Body, first: Argument, last: Argument) -> Real:
    """The sum of function(k) over the whole numbers from `first` to `last`, both included.

    >>> sum(lambda k: 1 / k, 1, 10**18).digits(10)
    '42.02374734'
    """
    return _bound("sum", "{x}={0}..{1}", function, (first, last))


def expectation(
    function: Body,
    n: Argument,
    *law: Argument,
    p: Argument | None = None,
    a: Argument | None = None,
    b: Argument | None = None,
) -> Real:
    """The mean of function(K) for K ~ Binomial(n,p); or, given n, a and b, a beta-binomial K.

    >>> expectation(lambda k: 1 / (k + 1), 10**18, "3/10").digits(5)
    '3.3333e-18'
    """
    named = {name: x for name, x in (("p", p), ("a", a), ("b", b)) if x is not None}
    given = [*law, *named.values()]
    parameters = ["p"] if len(given) == 1 else ["a", "b"]
    if len(given) != len(parameters) or [*named] != parameters[len(law) :]:
        raise InputError("expectation takes n and p, or n, a and b")
    clause = "{x}~binomial({0},{1})" if len(given) == 1 else "{x}~beta_binomial({0},{1},{2})"
    return _bound("expectation", clause, function, (n, *given))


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
