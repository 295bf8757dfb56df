"""The pieces that `--define` names."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from exactbeta.quantities import FUNCTIONS
from exactbeta.support.errors import InputError, clip

from .binders import KINDS
from .tokens import NAME, check_name

BINDERS = {kind.name for kind in KINDS}
CALLABLE = [*(name for name in FUNCTIONS if name.isidentifier()), *BINDERS, "if"]


class Definition(NamedTuple):
    """What `--define` names. It is read afresh wherever it is used, with the variables there."""

    name: str
    parameters: tuple[str, ...] | None  # None if it is used without parentheses
    text: str

    def __str__(self) -> str:
        head = "" if self.parameters is None else f"({','.join(self.parameters)})"
        return f"{self.name}{head}={self.text}"


class Definitions(dict[str, Definition]):
    """Definitions by name. Reading `definitions[name]` counts as a use, and nothing else does."""

    def __init__(self, is_stored: bool = False) -> None:
        self.is_stored = is_stored  # they serve a stored file, which must open as it always has
        self._used: set[str] = set()

    def __getitem__(self, name: str) -> Definition:
        self._used.add(name)
        return super().__getitem__(name)

    def unused(self) -> Iterator[str]:
        """A message for each definition that nothing has used so far."""
        for name in self:
            if name not in self._used:
                yield f"the definition of '{name}' is given but not used"

    def check_used(self) -> None:
        """To be called once every expression and grid is parsed."""
        if not self.is_stored:
            for message in self.unused():
                raise InputError(message)


NO_DEFINITIONS = Definitions()


def definitions_of(texts: str | Iterable[str], is_stored: bool = False) -> Definitions:
    """From `NAME=EXPR` and `NAME(ARGS)=EXPR`. `Definitions` are passed on, with their uses."""
    if isinstance(texts, Definitions):
        return texts
    found = Definitions(is_stored)
    for text in [texts] if isinstance(texts, str) else texts:
        match = re.fullmatch(rf"({NAME}) ?(?:\(([^()]+)\))? ?= ?(.+)", " ".join(text.split()))
        if match is None:
            raise InputError(
                f"a definition must be NAME=EXPR or NAME(ARGS)=EXPR, got '{clip(text)}'"
            )
        name, listed, body = match.groups()
        parameters = listed and tuple(check_name(x.strip()) for x in listed.split(","))
        if name in found or (name in CALLABLE and not is_stored):  # it may have been free then
            raise InputError(f"'{name}' already has a meaning, so a definition needs another name")
        if parameters and len({*parameters}) < len(parameters):
            raise InputError(f"the parameters of {name} must differ, got {clip(listed)}")
        found[name] = Definition(name, parameters or None, body)
    return found
