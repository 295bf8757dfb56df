"""The pieces that `--define` names."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from exactbeta.quantities import FUNCTIONS
from exactbeta.support.errors import InputError, clip

from .binders import KINDS
from .tokens import NAME, check_name

BINDERS = {kind.name for kind in KINDS}
CALLABLE = [*(name for name in FUNCTIONS if name.isidentifier()), *BINDERS]


class Definition(NamedTuple):
    """What `--define` names. It is read afresh wherever it is used, with the variables there."""

    name: str
    parameters: tuple[str, ...] | None  # None if it is used without parentheses
    text: str

    def __str__(self) -> str:
        head = "" if self.parameters is None else f"({','.join(self.parameters)})"
        return f"{self.name}{head}={self.text}"


Definitions: TypeAlias = Mapping[str, Definition]
NO_DEFINITIONS: Definitions = {}


def definitions_of(texts: str | Iterable[str]) -> Definitions:
    """From `NAME=EXPR` and `NAME(ARGS)=EXPR`."""
    found: dict[str, Definition] = {}
    for text in [texts] if isinstance(texts, str) else texts:
        match = re.fullmatch(rf"({NAME}) ?(?:\(([^()]+)\))? ?= ?(.+)", " ".join(text.split()))
        if match is None:
            raise InputError(
                f"a definition must be NAME=EXPR or NAME(ARGS)=EXPR, got '{clip(text)}'"
            )
        name, listed, body = match.groups()
        parameters = listed and tuple(check_name(x.strip()) for x in listed.split(","))
        if name in found or name in CALLABLE:
            raise InputError(f"'{name}' already has a meaning, so a definition needs another name")
        if parameters and len({*parameters}) < len(parameters):
            raise InputError(f"the parameters of {name} must differ, got {clip(listed)}")
        found[name] = Definition(name, parameters or None, body)
    return found
