"""Bound variables in Python: a function is called once, on a symbol."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any, Protocol, TypeAlias

from exactbeta.expression.binders import CLAUSES, COUNTED, KINDS, OWN, TAKE_CONDITIONS, binding
from exactbeta.expression.conditions import choice
from exactbeta.expression.terms import Node, Term, call, operate, substitute, variables
from exactbeta.expression.tokens import check_name
from exactbeta.expression.written import Written
from exactbeta.support.errors import InputError, choose, clip

from .arguments import to_term
from .condition import Condition, truth_of
from .real import Argument, Real

Body: TypeAlias = Callable[[Real], Argument]
Test: TypeAlias = Callable[[Real], Condition | bool]
Expression: TypeAlias = str | Callable[..., Argument]  # text, or a function of its variables
_serial = count()
_LAWS = {re.split("[~(]", kind.clause)[1]: kind for kind in KINDS if kind.name == "expectation"}


def _fresh(name: str) -> str:
    """A variable that no other function has, whatever its parameters are called."""
    return f"{name}{OWN}{next(_serial)}"


def _symbol(name: str) -> Real:
    symbol = Real(0)
    symbol.term = name
    return symbol


def _parameters(function: Callable[..., object]) -> list[str]:
    """Those without a default."""
    if not callable(function):
        raise InputError(f"expected a function, as in lambda k: 1/k, got {clip(repr(function))}")
    parameters = inspect.signature(function).parameters.values()
    return [
        p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
    ]


def _gap(value: object) -> Term:
    """A == B as A - B."""
    if not isinstance(value, Condition | bool):
        return to_term(value)
    truth = truth_of(value)
    if not (type(truth) is Node and truth.function.name == "=="):
        raise InputError(f"root takes an equation, as in lambda x: x**2 == 2, got {value}")
    return operate("-", *truth.args)


def _bound(
    name: str, clause: str, function: Callable[[Real], object], own: Iterable[Argument]
) -> Real:
    read = truth_of if name in TAKE_CONDITIONS else _gap if name == "root" else to_term
    variable = _fresh(next(filter(str.isascii, _parameters(function)), "k"))
    body: Term = read(function(_symbol(variable)))
    node = binding(CLAUSES[name, clause], body, variable, [*map(to_term, own)])
    return Real(call(node.function, node.args))


def as_text(expression: str | Callable[..., object], read: Callable[[Any], Term] = to_term) -> str:
    """Text as it is. A function becomes a `Written` term, with its parameters as variables."""
    if isinstance(expression, str):
        return expression
    names = {_fresh(name): check_name(name) for name in _parameters(expression)}
    term = read(expression(*map(_symbol, names)))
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
    return _bound("sum", COUNTED, function, (first, last))


def product(function: Body, first: Argument, last: Argument) -> Real:
    """The product of function(k) over the whole numbers from `first` to `last`.

    >>> product(lambda k: 1 - 1 / k**2, 2, "inf").digits(5)
    '0.50000'
    """
    return _bound("product", COUNTED, function, (first, last))


def integral(function: Body, first: Argument, last: Argument) -> Real:
    """The integral of a function from `first` to `last`, either of which may be infinite.

    >>> integral(lambda x: 1 / (1 + x**2), "-inf", "inf").digits(10)
    '3.141592654'
    """
    return _bound("integral", COUNTED, function, (first, last))


def expectation(
    function: Body, *parameters: Argument, law: str | None = None, **named: Argument
) -> Real:
    """The mean of a function under a law. The names of the parameters say which law it is.

    They are n and p for a binomial count; n, a and b for a beta-binomial one; m for a Poisson one;
    r and p for a negative binomial one; and a and b for a Beta rate. Unless `law` names another,
    those given by position start with n.

    >>> expectation(lambda k: 1 / (k + 1), 10**18, "3/10").digits(5)
    '3.3333e-18'
    >>> expectation(lambda k: k**2, m=3).digits(3)
    '12.0'
    """
    return _under("expectation", function, parameters, law, named)


def probability(
    condition: Test, *parameters: Argument, law: str | None = None, **named: Argument
) -> Real:
    """The chance that a condition holds, under a law that is given as for `expectation`.

    >>> probability(lambda k: abs(k - 50) <= 10, n=100, p="1/2").digits(6)
    '0.964800'
    """
    return _under("probability", condition, parameters, law, named)


def _under(
    name: str,
    function: Callable[[Real], object],
    parameters: Sequence[Argument],
    law: str | None,
    named: Mapping[str, Argument],
) -> Real:
    laws = _LAWS if law is None else {law: _LAWS[choose("the law", law, _LAWS)]}
    for kind in laws.values():
        names = [*kind.domains]
        is_meant = law is not None or not parameters or names[0] == "n"
        if is_meant and len(parameters) <= len(names) and {*named} == {*names[len(parameters) :]}:
            rest = [named[key] for key in names[len(parameters) :]]
            return _bound(name, kind.clause, function, (*parameters, *rest))
    ways = "; or ".join(", ".join(kind.domains) for kind in laws.values())
    raise InputError(f"{name} takes {ways}")


def derivative(function: Body, point: Argument) -> Real:
    """The derivative of a function at a point.

    >>> import exactbeta as xb
    >>> derivative(lambda a: xb.cdf("0.3", a, "1/2"), "1/5").digits(10)
    '-1.300922942'
    """
    return _bound("derivative", "{x}={0}", function, [point])


def if_(condition: Condition | bool, holds: Argument, fails: Argument) -> Real:
    """One of two values. Only the one that the condition picks needs to have a value.

    >>> sum(lambda k: if_(k == 0, 1, 1 / k), 0, 2).digits(2)
    '2.5'
    """
    return Real(choice(truth_of(condition), to_term(holds), to_term(fails)))


def root(
    equation: Callable[[Real], Condition | Argument],
    first: Argument,
    last: Argument,
    open: bool = False,
) -> Real:
    """The only solution from `first` to `last`; or if the range is `open`, strictly between them.

    >>> root(lambda x: x**3 == 2, 0, "inf").digits(10)
    '1.259921050'
    """
    return _bound("root", "{0}<{x}<{1}" if open else COUNTED, equation, (first, last))


def least(condition: Test, first: Argument, last: Argument = "inf") -> Real:
    """The least whole number from `first` to `last` at which a condition holds.

    >>> least(lambda n: 2**n > n**10, 2).digits()
    '59'
    """
    return _bound("least", COUNTED, condition, (first, last))


class _Extreme(Protocol):
    def __call__(
        self, function: Body, first: Argument, last: Argument, whole: bool = False
    ) -> Real: ...


def _extreme(name: str, what: str) -> _Extreme:
    def extreme(function: Body, first: Argument, last: Argument, whole: bool = False) -> Real:
        return _bound(name, COUNTED if whole else "{0}<={x}<={1}", function, (first, last))

    extreme.__name__ = extreme.__qualname__ = name
    extreme.__doc__ = f"{what} from `first` to `last`: over the real numbers, or the `whole` ones."
    return extreme


max = _extreme("max", "The largest value of a function")
min = _extreme("min", "The least value of a function")
argmax = _extreme("argmax", "Where a function is largest")
argmin = _extreme("argmin", "Where a function is least")
