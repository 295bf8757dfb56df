"""MODULE:CALL, where the call may have keywords and go on to methods: beta(a,b).cdf(x)."""

import re
import sys
from typing import NamedTuple

from exactbeta.quantities.foreign import FOREIGN, Foreign
from exactbeta.running.grids import split_items
from exactbeta.support.errors import InputError, clip

CALL = re.compile(r"\s*([A-Za-z_][\w.]*):([A-Za-z_][\w.]*)\s*(\(.*\))?\s*")
_STEP = re.compile(r"\s*([A-Za-z_]\w*)\s*(?:\((.*)\))?\s*")
_KEYWORD = re.compile(r"\s*(?:([A-Za-z_]\w*)\s*=)?(.*)")


class Step(NamedTuple):
    """An attribute, and the call that is made on it: each argument's keyword, if any, and text."""

    attribute: str
    arguments: list[tuple[str | None, str]] | None


def steps_of(written: str) -> list[Step]:
    """From what follows the function's name, with `__call__` standing for the function itself."""
    steps = []
    for part in split_items("__call__" + written, "."):
        if (match := _STEP.fullmatch(part)) is None:
            raise InputError(f"cannot read the call '{clip(written)}' at '{clip(part)}'")
        texts = [] if not (match[2] or "").strip() else split_items(match[2])
        found = [(x[1], x[2].strip()) for x in map(_KEYWORD.fullmatch, texts) if x]
        steps.append(Step(match[1], None if match[2] is None else found))
    return steps


def known_pairs(function: object) -> list[Foreign]:
    """What we know of a function, under whichever name it was reached."""
    return [x for x in FOREIGN if getattr(sys.modules.get(x.library), x.name, None) is function]


def known_call(against: str) -> tuple[str, str]:
    """Our expression and the whole call, for a function that is known by its name alone."""
    for pair in FOREIGN:
        if against.strip() == f"{pair.library}:{pair.name}":
            return pair.ours, f"{pair.library}:{pair.theirs}"
    raise InputError(f"give the expression that {clip(against)} should equal")
