"""A digest of a formula as it is loaded, so that an edit changes the cache's keys.

Source files are never read: they may be missing, or have changed under a live process.
"""

import dis
import hashlib
import sys
from collections.abc import Callable, Iterator
from functools import cache
from numbers import Number
from types import CodeType, FunctionType, ModuleType

from flint import fmpq, fmpz


@cache
def _instructions(code: CodeType) -> tuple[str, tuple[str, ...]]:
    """What the code does, without docstring or line numbers, and the names that it looks up."""
    words, names = [], set(code.co_names)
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


def _words(used: object, names: tuple[str, ...], seen: list[object]) -> Iterator[str]:
    """The code and constants that can be reached from `used` by these names."""
    used = getattr(used, "__wrapped__", used)  # a memoized helper, or a static method
    if isinstance(used, Number | fmpq | fmpz | str):
        yield repr(used)
    elif isinstance(used, tuple | list | dict):
        for item in used.items() if isinstance(used, dict) else used:
            yield from _words(item, names, seen)
    elif isinstance(used, FunctionType) and _is_followed(used.__module__):
        if used in seen:
            yield f"again {seen.index(used)}"
            return
        seen.append(used)
        code, names = _instructions(used.__code__)
        yield code
        cells = [cell.cell_contents for cell in used.__closure__ or ()]
        reached = [(name, used.__globals__[name]) for name in names if name in used.__globals__]
        yield from _words([used.__defaults__, used.__kwdefaults__, cells, reached], names, seen)
    elif isinstance(used, ModuleType | type):
        if _is_followed(used.__module__ if isinstance(used, type) else used.__name__):
            for name in names:
                if name in vars(used):
                    others = tuple(other for other in names if other != name)
                    yield from _words([name, vars(used)[name]], others, seen)
    elif callable(used):
        yield getattr(used, "__name__", "")


def fingerprint(formula: Callable[..., object]) -> str:
    """A digest of a formula, and of the helpers and constants that it uses."""
    return hashlib.sha256(" ".join(_words(formula, (), [])).encode()).hexdigest()
