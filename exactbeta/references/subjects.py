"""The Python function that an audit puts to the test."""

import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from functools import cache, partial, reduce
from importlib import import_module
from typing import Any, cast

from flint import fmpq

from ..arguments import to_term
from ..errors import InputError, Refused, clip
from ..expression.parser import parse
from ..expression.terms import Term, bind
from ..notation import Notation
from ..real import Real
from ..tables.columns import Evaluator, Row, compute, to_float
from ..tables.grids import split_items
from .judging import RAISED

CALL = re.compile(r"\s*([A-Za-z_][\w.]*):([A-Za-z_][\w.]*)\s*(?:\((.*)\))?\s*")


@cache
def _load(module: str, path: str) -> Callable[..., Any]:
    sys.path.append(os.getcwd())  # last, so that a file here cannot stand in for a library
    try:
        with redirect_stdout(sys.stderr):
            function: Any = reduce(getattr, path.split("."), import_module(module))
    except (Exception, SystemExit) as error:  # someone else's module may raise anything
        raise InputError(f"cannot load {module}:{path}: {clip(str(error), 200)}") from None
    finally:
        sys.path.pop()
    if not callable(function):
        raise InputError(f"{module}:{path} is not a function")
    return cast(Callable[..., Any], function)


def _call_named(module: str, path: str, *args: float) -> Any:
    return _load(module, path)(*args)


def named(call: str, names: Sequence[str]) -> tuple[Callable[..., Any], list[Term]]:
    """MODULE:FUNCTION(ARGS) as a function that pickles, and its parsed arguments."""
    match = CALL.fullmatch(call)
    assert match is not None
    module, path, arguments = match.groups()
    terms = list(names) if arguments is None else [parse(x, names) for x in split_items(arguments)]
    _load(module, path)
    return partial(_call_named, module, path), list(terms)


def _outcome(function: Callable[..., Any], args: Sequence[float], notation: Notation) -> str:
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(sys.stderr):
            result = function(*args)
        if result != result:
            return "nan"
        return notation.write_input(to_float(to_term(result), notation.lattice))
    except (Exception, SystemExit) as error:  # that is a finding, not a fault of ours
        return f"{RAISED}{type(error).__name__}: {clip(str(error))}"


def called(
    function: Callable[..., Any],
    arguments: Sequence[Term],
    rows: Iterable[Row],
    evaluator: Evaluator,
) -> Iterator[Row]:
    """The rows, each with what the function returned. It gets floats, and ints for counts."""
    if evaluator.notation.float == "binary128":
        raise InputError("a Python function takes floats, so it cannot be audited in binary128")
    # Under a timeout it runs in a child process, which can find a function only by its name.
    timeout = evaluator.timeout if getattr(function, "func", None) is _call_named else None
    for row in rows:
        if row.problem:
            yield row
            continue
        values = evaluator.inputs(row.values)[0]
        args: list[float] = []
        for argument in arguments:
            value = bind(argument, values)
            is_count = argument in evaluator.counts if isinstance(argument, str) else False
            args.append(int(value.p) if is_count and type(value) is fmpq else float(Real(value)))
        try:
            got = compute(timeout, _outcome, function, args, evaluator.notation)
        except Refused as error:
            got = RAISED + str(error).removeprefix("not decided: ")
        yield row._replace(texts=(row.texts[0], got))
