"""The tokens of an expression, and what can be told from them without parsing."""

import re
from itertools import pairwise

from exactbeta.support.errors import InputError, clip
from exactbeta.support.literals import LITERAL

NAME = r"[A-Za-z_][A-Za-z0-9_]*"
TOKEN = re.compile(rf"\s*(?:(\.\.|\*\*|[<>]=?|[=!]=|[-+*/^(),=~:])|({LITERAL})|({NAME})|(\S))")
END, SYMBOL, NUMBER, WORD = range(4)  # the groups of a token


def check_name(name: str) -> str:
    """`name`, if a variable may have it."""
    if not re.fullmatch(NAME, name):
        raise InputError(f"a variable's name must be letters, digits and _, got '{clip(name)}'")
    return name


def names_in(text: str) -> list[str]:
    """The names that an expression or a grid uses without calling them."""
    tokens = [(match[WORD], match[0].strip()) for match in TOKEN.finditer(text)] + [(None, "")]
    return [name for (name, _), (_, after) in pairwise(tokens) if name and after != "("]


def check_commas(text: str) -> str:
    """`text`, unless it has a number such as 1,000,000 that would be read as several."""
    for match in re.finditer(r"(?<![\w.])[1-9][0-9]{0,2}(,[0-9]{3})+(?![0-9])", text):
        if ",0" in match[0]:
            raise InputError(
                f"commas separate values, so {clip(match[0])} would be several;"
                f" write {clip(match[0].replace(',', ''))}"
            )
    return text
