"""Sentences with formulas in them, as text and as LaTeX."""

from collections.abc import Iterable
from typing import NamedTuple, final

from exactbeta.expression import printer
from exactbeta.expression.terms import Term
from exactbeta.formats.writing import escaping

_SIGNS = {"<=": r"\le", ">=": r"\ge", "..": r",\dots,"}
_LONGEST = 6000  # characters of one formula; a count of thousands of digits still shows whole


@final
class Phrase(NamedTuple):
    text: str
    latex: str


def phrase(*parts: Phrase | str) -> Phrase:
    """A string among the parts is plain words."""
    phrases = [x if isinstance(x, Phrase) else Phrase(x, escaping.latex(x)) for x in parts]
    return Phrase("".join(x.text for x in phrases), "".join(x.latex for x in phrases))


def joined(separator: str, parts: Iterable[Phrase]) -> Phrase:
    return phrase(*[x for part in parts for x in (separator, part)][1:])


def formula(first: Term, *rest: Term) -> Phrase:
    """Terms with a sign between each two, as in `formula("x", "<=", one)`."""
    text, latex = printer.text(first, _LONGEST), printer.latex(first)
    for sign, term in zip(map(str, rest[::2]), rest[1::2], strict=True):
        gap = {"..": "{}", ",": "{} "}.get(sign, " {} ")
        text += gap.format(sign) + printer.text(term, _LONGEST)
        latex += f" {_SIGNS.get(sign, sign)} {printer.latex(term)}"
    return Phrase(text, f"${latex}$")
