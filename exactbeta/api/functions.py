"""The catalogue's entries as Python functions that return a Real."""

import inspect
from collections.abc import Callable

from exactbeta.expression.parser import check_commas, check_name, parse, without_itself
from exactbeta.expression.terms import bind, call, variables
from exactbeta.quantities import Function
from exactbeta.support.errors import InputError, clip

from .arguments import to_term
from .real import Argument, Real


def python_function(entry: Function) -> Callable[..., Real]:
    signature = inspect.Signature(
        [
            inspect.Parameter(
                name,
                inspect.Parameter.POSITIONAL_OR_KEYWORD,
                default=inspect.Parameter.empty if name in entry.required else "1/2",
                annotation="Argument",
            )
            for name in entry.parameters
        ],
        return_annotation="Real",
    )
    counts = {len(entry.required), len(entry.parameters)}

    def function(*args: Argument, **keywords: Argument) -> Real:
        if keywords or len(args) not in counts:
            try:
                args = tuple(signature.bind(*args, **keywords).arguments.values())
            except TypeError as error:
                raise TypeError(f"{entry.signature}: {error}") from None
            if len(args) not in counts:
                raise InputError(f"{entry.name}: a prior needs both a and b")
        return Real(call(entry, [*map(to_term, args)]))

    function.__name__ = function.__qualname__ = entry.name
    function.__module__ = "exactbeta"
    function.__doc__ = entry.formula.__doc__
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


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
