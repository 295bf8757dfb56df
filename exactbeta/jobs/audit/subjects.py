"""The Python function that an audit puts to the test."""

import ctypes
import inspect
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from functools import cache, partial, reduce
from importlib import import_module
from typing import Any, cast

from flint import fmpq

from exactbeta.api.arguments import to_term
from exactbeta.digits.notation import Notation
from exactbeta.expression.parser import parse
from exactbeta.expression.terms import Node, Term, bind, substitute
from exactbeta.jobs.golden.golden import written_variables
from exactbeta.primitives.protocol import Infinity
from exactbeta.quantities.foreign import Foreign
from exactbeta.running.columns import to_float
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.rows import Row
from exactbeta.support.errors import InputError, Stopped, clip
from exactbeta.support.work import V

from .calls import CALL, known_pairs, steps_of
from .judgement import RAISED
from .patience import Patience


@cache
def _flush_c() -> Callable[[None], object]:
    return ctypes.CDLL(None).fflush if os.name == "posix" else lambda every: None


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """Stdout is the report's, whether the subject prints from Python or from C."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _flush_c()(None)
        os.dup2(saved, 1)
        os.close(saved)


@cache
def _load(module: str, path: str) -> Callable[..., object]:
    sys.path.append(os.getcwd())  # last, so that a file here cannot stand in for a library
    try:
        with _printing_to_stderr():
            function: object = reduce(getattr, path.split("."), import_module(module))
    except (Exception, SystemExit) as error:  # someone else's module may raise anything
        raise InputError(f"cannot load {module}:{path}: {clip(str(error), 200)}") from None
    finally:
        sys.path.pop()
    if not callable(function):
        raise InputError(f"{module}:{path} is not a function")
    return cast(Callable[..., object], function)


def _preload(module: str, path: str) -> None:
    _load(module, path)


_Function = Callable[..., object] | tuple[str, str]  # itself, or its module and path
# An attribute, and the keyword and value of each argument of its call, if it is called.
_Call = tuple[str, Sequence[tuple[str | None, V]] | None]


def _run(function: _Function, calls: Sequence[_Call[object]]) -> object:
    """A function that is named by its module and path can be found by a child process."""
    value: Any = _load(*function) if isinstance(function, tuple) else function
    for index, (attribute, given) in enumerate(calls):
        value = getattr(value, attribute) if index else value
        if given is not None:
            value = value(
                *(x for key, x in given if not key), **{key: x for key, x in given if key}
            )
    return value


def _takes_by_name(function: Callable[..., object], names: Sequence[str]) -> bool:
    """Whether it has a parameter for each variable. One out of place among others is an error."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # written in C
        return False
    kinds = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
    own = [p.name if p.kind in kinds else "" for p in parameters]
    if {*names} <= {*own}:
        return True
    if any(name in own and own.index(name) != place for place, name in enumerate(names)):
        raise InputError(
            f"the function takes ({clip(', '.join(own))}), and the variables are"
            f" ({', '.join(names)}); give it all their names, or write the call's arguments out"
        )
    return False


def _float_type(format: str) -> Callable[[float], object]:
    """NumPy chooses its code by its arguments' type. Without it, no function can be NumPy's."""
    if format in ("binary16", "binary32"):
        with suppress(ImportError):
            return cast(type[float], getattr(import_module("numpy"), "float" + format[6:]))
    return float


def _outcome(call: Callable[[], object], notation: Notation) -> tuple[str, str]:
    """What the call gave, rounded to the format, and the name of its NumPy type."""
    try:
        with warnings.catch_warnings(action="ignore"), _printing_to_stderr():
            result = call()
        kind = str(getattr(result, "dtype", "")).removeprefix("torch.")
        if result != result:
            return "nan", kind
        return notation.write_input(to_float(to_term(result), notation.lattice)), kind
    except (Exception, SystemExit) as error:  # that is a finding, not a fault of ours
        return f"{RAISED}{type(error).__name__}: {clip(str(error))}", ""


def _known_arguments(
    known: Sequence[Foreign], term: Term
) -> tuple[Foreign, dict[str, Term]] | None:
    """The known function that the expression is a call of, and what its parameters stand for."""
    for pair in known:
        name, _, listed = pair.ours.removesuffix(")").partition("(")
        parameters = listed.split(",")
        if type(term) is Node and term.function.name == name and len(term.args) == len(parameters):
            return pair, dict(zip(parameters, term.args, strict=True))
    return None


class Subject:
    """A callable or MODULE:FUNCTION(ARGS). It gets floats of the format, and ints for counts."""

    def __init__(
        self, against: str | Callable[..., object], evaluator: Evaluator, notes: list[str]
    ) -> None:
        self.evaluator, self.notes, self.format = evaluator, notes, evaluator.notation.float or ""
        if self.format == "binary128":
            raise InputError("a Python function takes floats, so it cannot be audited in binary128")
        timeout, written = evaluator.calculator.timeout, None
        self.patience: Patience | None = None
        if isinstance(against, str):
            match = CALL.fullmatch(against)
            assert match is not None
            module, path, written = match.groups()
            loaded = _load(module, path)
            self.function: _Function = module, path
            self.patience = Patience(timeout, partial(_preload, module, path))
        elif timeout is None:
            loaded = self.function = against
        else:  # a child process can find a function only by its name
            raise InputError(
                "a timeout cannot stop a callable, which runs in this process;"
                " name it as 'module:function'"
            )
        known = known_pairs(loaded)
        self.is_narrower = any(pair.is_narrower for pair in known)
        self.calls: list[_Call[Term | int]]
        if written is not None:
            self.calls = self._calls(written, {name: name for name in evaluator.names})
        elif found := _known_arguments(known, evaluator.columns[0].term):
            pair, arguments = found
            self.calls = self._calls(pair.theirs.removeprefix(pair.name), arguments)
        else:
            names = written_variables(evaluator.columns[0])
            by_name = _takes_by_name(loaded, names)
            if known and len(names) > 1 and not by_name:
                raise InputError(
                    f"{known[0].theirs} is {known[0].ours} here, which is not the expression;"
                    " write the call's arguments out"
                )
            self.calls = [("", [(name if by_name else None, name) for name in names])]
        self.float = _float_type(self.format)

    def _calls(self, written: str, meanings: Mapping[str, Term]) -> list[_Call[Term | int]]:
        return [
            (attribute, given and [(key, self._parsed(text, meanings)) for key, text in given])
            for attribute, given in steps_of(written)
        ]

    def _parsed(self, text: str, meanings: Mapping[str, Term]) -> Term | int:
        """A whole literal, True and False are passed as Python would pass them."""
        if text in ("True", "False"):
            return text == "True"
        if re.fullmatch(r"-?[0-9]{1,18}", text):
            return int(text)
        term = parse(text, [*meanings], self.evaluator.columns[0].definitions)
        return substitute(term, meanings)

    def _argument(self, argument: Term | int, values: Mapping[str, Term]) -> object:
        if isinstance(argument, int):
            return argument
        value = bind(argument, values)
        is_count = isinstance(argument, str) and argument in self.evaluator.counts
        if is_count and type(value) is fmpq and value.q == 1:
            return int(value.p)
        nearest = to_float(value, self.evaluator.notation.lattice)
        if isinstance(nearest, Infinity):
            return self.float(float(str(nearest)))
        return self.float(int(nearest.p) / int(nearest.q))

    def called(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows, each with what the function returned."""
        evaluator = self.evaluator
        for row in rows:
            if row.problem:
                yield row
                continue
            values = evaluator.inputs(row.values)[0]
            calls: list[_Call[object]] = [
                (attribute, given and [(key, self._argument(x, values)) for key, x in given])
                for attribute, given in self.calls
            ]
            call = partial(_run, self.function, calls)
            try:
                if self.patience is None:
                    got, kind = _outcome(call, evaluator.notation)
                else:
                    got, kind = self.patience.within(_outcome, call, evaluator.notation)
            except Stopped as error:
                got, kind = f"{RAISED}Stopped: {error.reason}", ""
            note = f"the function returned {kind}, which was rounded to {self.format}"
            if (
                kind.startswith("float")
                and "binary" + kind[5:] != self.format
                and note not in self.notes
            ):
                self.notes.append(note)
            yield row._replace(texts=(row.texts[0], got, *row.texts[1:]))
