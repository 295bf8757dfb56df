"""The Python function that an audit puts to the test."""

import importlib
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import Any

from flint import fmpq

from ..arguments import to_term
from ..errors import InputError, clip
from ..expression.parser import parse
from ..expression.terms import Term, bind
from ..real import Real
from ..tables.columns import Evaluator, Row, to_float
from ..tables.grids import split_items
from .judging import RAISED

CALL = re.compile(r"\s*([A-Za-z_][\w.]*):([A-Za-z_][\w.]*)\s*(?:\((.*)\))?\s*")


def load(call: str, names: Sequence[str]) -> tuple[Callable[..., Any], list[Term]]:
    """MODULE:FUNCTION(ARGS) as the function and its arguments. Only the module is executed."""
    match = CALL.fullmatch(call)
    assert match is not None
    module, path, arguments = match.groups()
    terms = list(names) if arguments is None else [parse(x, names) for x in split_items(arguments)]
    sys.path.append(os.getcwd())  # last, so that a file here cannot stand in for a library
    try:
        function = reduce(getattr, path.split("."), importlib.import_module(module))
    except Exception as error:  # someone else's module may raise anything
        raise InputError(f"cannot load {module}:{path}: {clip(str(error), 200)}") from None
    finally:
        sys.path.pop()
    if not callable(function):
        raise InputError(f"{module}:{path} is not a function")
    return function, list(terms)


def called(
    function: Callable[..., Any],
    arguments: Sequence[Term],
    rows: Iterable[Row],
    evaluator: Evaluator,
) -> Iterator[Row]:
    """The rows, each with what the function returned. It gets floats, and ints for counts."""
    notation = evaluator.notation
    if notation.float == "binary128":
        raise InputError("a Python function takes floats, so it cannot be audited in binary128")
    for row in rows:
        values = evaluator.inputs(row.values)[0]
        args: list[float] = []
        for argument in arguments:
            value = bind(argument, values)
            is_count = argument in evaluator.counts if isinstance(argument, str) else False
            args.append(int(value.p) if is_count and type(value) is fmpq else float(Real(value)))
        try:
            with warnings.catch_warnings(action="ignore"):
                result = function(*args)
            got = "nan" if result != result else None
            got = got or notation.write_input(to_float(to_term(result), notation.lattice))
        except Exception as error:  # that is a finding, not a fault of ours
            got = f"{RAISED}{type(error).__name__}: {clip(str(error))}"
        yield row._replace(texts=(row.texts[0], got))
