"""A digest of a formula as it is loaded, so that an edit changes the cache's keys.

Source files are never read: they may be missing, or have changed under a live process.
"""

import dis
import hashlib
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from inspect import getargs
from numbers import Number
from types import CodeType, FunctionType, MethodType, ModuleType

from flint import fmpq, fmpz


@cache
def _instructions(code: CodeType) -> tuple[str, tuple[str, ...]]:
    """What the code does, without docstring or line numbers, and the names that it looks up."""
    # Instructions name their variables, so only the parameters' order says which gets what.
    words, names = [repr(getargs(code)), str(code.co_argcount)], set(code.co_names)
    for step in dis.get_instructions(code):
        argument = step.argval
        if isinstance(argument, CodeType):
            argument, inner = _instructions(argument)
            names.update(inner)
        elif isinstance(argument, frozenset):
            argument = sorted(map(repr, argument))
        words.append(f"{step.opname} {argument!r}")
    return hashlib.sha256("\n".join(words).encode()).hexdigest(), tuple(sorted(names))


def _is_followed(module: str) -> bool:
    """Whether formulas may live there. Below them, any code gives true enclosures."""
    package, _, rest = module.partition(".")
    if package == "exactbeta":
        return rest.startswith("quantities") and not rest.endswith("catalogue")
    return package not in sys.stdlib_module_names


def _function_words(function: FunctionType, seen: list[object]) -> Iterator[str]:
    if function in seen:
        yield f"again {seen.index(function)}"
        return
    seen.append(function)
    code, names = _instructions(function.__code__)
    yield code
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    reached = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    yield from _words([function.__defaults__, function.__kwdefaults__, cells, reached], names, seen)


def _words(used: object, names: tuple[str, ...], seen: list[object]) -> Iterator[str]:
    """The code and constants that can be reached from `used` by these names."""
    if used is None or isinstance(used, Number | fmpq | fmpz | str):
        yield repr(used)
    elif isinstance(used, tuple | list | dict):
        yield "("
        for item in used.items() if isinstance(used, dict) else used:
            yield from _words(item, names, seen)
        yield ")"
    elif isinstance(used, partial):
        yield from _words([used.func, used.args, used.keywords], names, seen)
    elif isinstance(used, MethodType):
        yield from _words([used.__func__, used.__self__], names, seen)
    # A wrapper takes the `__module__` of what it wraps. Its globals say where it was written.
    elif isinstance(used, FunctionType) and _is_followed(used.__globals__.get("__name__", "")):
        yield from _function_words(used, seen)
    elif isinstance(used, ModuleType | type):
        if _is_followed(used.__module__ if isinstance(used, type) else used.__name__):
            for name in names:
                if name in vars(used):
                    others = tuple(other for other in names if other != name)
                    yield from _words([name, vars(used)[name]], others, seen)
    else:  # a primitive, a function that is not followed, or a wrapper such as `cache`
        yield getattr(used, "__name__", "")
        if hasattr(used, "__wrapped__"):
            yield from _words(used.__wrapped__, names, seen)


def fingerprint(formula: Callable[..., object]) -> str:
    """A digest of a formula, and of the helpers and constants that it uses."""
    return hashlib.sha256(" ".join(_words(formula, (), [])).encode()).hexdigest()
