"""The catalogue's entries as Python functions that return a Real."""

import inspect
from collections.abc import Callable

from exactbeta.expression.parser import check_arity, parse, without_itself
from exactbeta.expression.terms import bind, call, variables
from exactbeta.expression.tokens import check_commas, check_name
from exactbeta.quantities import Function
from exactbeta.support.errors import InputError, clip

from .arguments import to_term
from .real import Argument, Real


def python_function(entry: Function) -> Callable[..., Real]:
    keyword, starred = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.VAR_POSITIONAL
    parameters = [
        inspect.Parameter(
            name,
            keyword if name in entry.parameters or len(entry.more) == 2 else starred,
            default=default_of(entry, name),
            annotation="Argument",
        )
        for name in entry.domains
    ]
    signature = inspect.Signature(parameters, return_annotation="Real")
    usual = len(entry.required) + entry.more[0]

    def function(*args: Argument, **keywords: Argument) -> Real:
        if keywords or len(args) != usual:
            try:
                given = signature.bind(*args, **keywords)
            except TypeError as error:
                raise TypeError(f"{entry.signature}: {error}") from None
            args = given.args
            if entry.has_prior and (given.kwargs or not entry.takes(len(args))):
                raise InputError(f"{entry.name}: a prior needs both a and b")
            check_arity(entry, len(args))
        return Real(call(entry, [*map(to_term, args)]))

    function.__name__ = function.__qualname__ = entry.name
    function.__module__ = "exactbeta"
    function.__doc__ = entry.formula.__doc__
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def default_of(entry: Function, name: str) -> object:
    if name in entry.required or len(entry.more) > 2:
        return inspect.Parameter.empty
    return "1/2" if entry.has_prior else ...


def evaluate(expression: str, /, **values: Argument) -> Real:
    """The value of an expression, with its variables given by name.

    >>> evaluate("redundancy(n,p)/n", n=10**18, p="1/3").digits(5)
    '2.0449e-17'
    """
    term = parse(check_commas(expression), without_itself(expression, [*map(check_name, values)]))
    used = variables(term)
    for name in values:
        if name not in used:
            raise InputError(f"the variable '{name}' is not used in '{clip(expression)}'")
    return Real(bind(term, {name: to_term(value) for name, value in values.items()}))
