"""An expression that is a term already, where text would be taken too."""

from collections.abc import Collection

from . import printer
from .definitions import NO_DEFINITIONS, Definitions
from .parser import Parser
from .terms import Term

_LONGEST = 1000  # characters that are shown; shared parts can make the whole text astronomical


def shown(term: Term, names: Collection[str] = ()) -> str:
    """For labels and messages. It has fractions, since decimals are ambiguous beside floats."""
    return printer.text(term, _LONGEST, names, str)


class Written(str):
    """A term, and the text that shows it. The text may be cut short, and is never parsed."""

    term: Term
    label: str  # of its column, if it has a name

    def __new__(cls, term: Term, text: str = "", label: str = "") -> "Written":
        self = super().__new__(cls, text or shown(term))
        self.term, self.label = term, label
        return self

    def __reduce__(self) -> tuple[type["Written"], tuple[Term, str, str]]:
        return Written, (self.term, str(self), self.label)


def term_of(
    text: str, bound: Collection[str] = (), definitions: Definitions = NO_DEFINITIONS
) -> Term:
    """The term that was written, or else the one that the text spells. Names are not checked."""
    return text.term if isinstance(text, Written) else Parser(text, bound, definitions).whole()
