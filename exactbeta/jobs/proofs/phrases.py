"""Sentences with formulas in them, as text and as LaTeX."""

from collections.abc import Callable, Collection, Iterable
from itertools import count
from typing import NamedTuple, TypeAlias

from exactbeta.expression import printer
from exactbeta.expression.terms import Term
from exactbeta.formats.writing import escaping

_SIGNS = {"<=": r"\le", ">=": r"\ge", "..": r",\dots,"}
_LONGEST = 6000  # characters of one formula; a count of thousands of digits still shows whole


Names: TypeAlias = Collection[str]  # of the claim's variables; beside one called e, e is e()


class Spelled(NamedTuple):
    text: str
    latex: str


Phrase: TypeAlias = Callable[[Names], Spelled]  # it cannot be written without knowing them


def _spelled(part: Phrase | str, names: Names) -> Spelled:
    return Spelled(part, escaping.latex(part)) if isinstance(part, str) else part(names)


def phrase(*parts: Phrase | str) -> Phrase:
    """A string among the parts is plain words."""

    def write(names: Names) -> Spelled:
        found = [_spelled(part, names) for part in parts]
        return Spelled("".join(x.text for x in found), "".join(x.latex for x in found))

    return write


def joined(separator: str, parts: Iterable[Phrase]) -> Phrase:
    return phrase(*[x for part in parts for x in (separator, part)][1:])


def formula(first: Term, *rest: Term) -> Phrase:
    """Terms with a sign between each two, as in `formula("x", "<=", one)`."""

    def write(names: Names) -> Spelled:
        text, latex = printer.text(first, _LONGEST, names), printer.latex(first, names)
        for sign, term in zip(map(str, rest[::2]), rest[1::2], strict=True):
            gap = {"..": "{}", ",": "{} "}.get(sign, " {} ")
            text += gap.format(sign) + printer.text(term, _LONGEST, names)
            latex += f" {_SIGNS.get(sign, sign)} {printer.latex(term, names)}"
        return Spelled(text, f"${latex}$")

    return write


def unused(names: Names) -> str:
    """A name for a remainder."""
    choices = (letter + "_" * size for size in count() for letter in "rs")
    return next(name for name in choices if name not in names)
