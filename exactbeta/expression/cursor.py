"""A place in the tokens of a text."""

from itertools import islice

from exactbeta.support import limits
from exactbeta.support.errors import InputError, clip

from .tokens import END, TOKEN

_TYPESET = str.maketrans({"\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": "*"})
_SPELLINGS = {
    "**": "^",
    "\N{NOT EQUAL TO}": "!=",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
}


class Cursor:
    def __init__(self, text: str) -> None:
        self.text = text
        if len(text) > limits.LINE:
            raise InputError(f"an expression must have at most {limits.LINE} characters")
        found = TOKEN.finditer(text.translate(_TYPESET).rstrip())
        self.tokens = [*islice(found, limits.TOKENS + 1)]
        self.index = -1
        self.advance()

    def advance(self) -> None:
        self.index += 1
        if self.index >= len(self.tokens):
            self.kind, self.token, self.place = END, "", len(self.text)
            return
        match = self.tokens[self.index]
        self.kind = match.lastindex or 0
        self.token, self.place = match[self.kind], match.start(self.kind)
        self.token = _SPELLINGS.get(self.token, self.token)

    def unexpected(self, wanted: str) -> InputError:
        got = f"'{clip(self.token)}' at character {self.place + 1}" if self.kind else "the end"
        return InputError(f"cannot read '{clip(self.text)}': expected {wanted}, got {got}")

    def take(self, symbol: str) -> bool:
        if self.token != symbol:
            return False
        self.advance()
        return True

    def close(self, wanted: str) -> None:
        if not self.take(")"):
            raise self.unexpected(wanted)

    def words(self, count: int) -> list[str]:
        return [match[0].strip() for match in self.tokens[self.index : self.index + count]]

    def parts_ahead(self) -> list[list[str]]:
        """The words of each argument of the call being read. Inner parentheses are left empty."""
        level, parts = 0, [list[str]()]
        for match in islice(self.tokens, self.index, None):
            word = _SPELLINGS.get(match[0].strip(), match[0].strip())
            if level == 0 and word == ")":
                break
            if level == 0 and word == ",":
                parts.append([])
            elif level == 0:
                parts[-1].append(word)
            level += (word == "(") - (word == ")")
        return parts
