"""Users' text stays text, in every format."""

import re
import unicodedata
from itertools import accumulate

from exactbeta.support.errors import InputError, clip

_NUMERIC = re.compile(r"-?(inf|[0-9.]+(e[-+]?[0-9]+|/[0-9]+)?|0x[0-9a-f.]+p[-+][0-9]+)")
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
_OTHER_MATH = r"\\\(|\\(ensuremath|ref|eqref|cite)\b"  # where _ needs no dollar signs
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
# The rest of Latin-1 is in LaTeX's default font encoding. These need T1, which a paper may lack.
_NEEDS_T1 = "«»ÐÞðþ"


def is_numeric(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(cell))


def spreadsheet_text(text: str) -> str:
    """A label that a spreadsheet will not take for a formula."""
    # Where the separator is a semicolon, each part of a label may become a cell of its own.
    return re.sub(r"""(^|;)(?=[\s"]*[-=+@'#%!/])""", r"\1'", text)


def spreadsheet_value(cell: str) -> str:
    """A number or an expression that a spreadsheet will not evaluate."""
    return f"({cell})" if cell[:1] == "-" and not is_numeric(cell) else cell


def markdown(text: str) -> str:
    # An underscore between letters or digits is plain text already.
    escaped = re.sub(r"[\\`*|\[\]$~#!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def html_comment(text: str) -> str:
    return text.replace("<", "&lt;").replace(">", "&gt;")


def _latex_character(character: str) -> str:
    if character in _GREEK:
        name = unicodedata.name(character).rpartition(" ")[2].lower().replace("lamda", "lambda")
        return f"$\\{name.title() if character.isupper() else name}$"
    if character > "\xff" or character in _NEEDS_T1 or not character.isprintable():
        # pdflatex stops at most of these, so the code point stands for them.
        return f"{{[}}U+{ord(character):04X}{{]}}"
    return _LATEX.get(character, character)


def latex(text: str) -> str:
    return "".join(map(_latex_character, text))


def own_latex(label: str) -> str:
    """A label that is the user's own LaTeX, if it stays within its cell of the table."""
    bare = re.sub(r"\\.", "", label)  # without what a backslash escapes
    depths = [0, *accumulate((mark == "{") - (mark == "}") for mark in bare)]
    if min(depths) < 0 or depths[-1] or bare.count("$") % 2:
        problem = "its braces or dollar signs are not in pairs"
    elif mark := re.search(r"[&%#\\]", bare):
        problem = f"it has a bare {mark[0]}"
    elif re.search(r"[_^]", re.sub(r"\$[^$]*\$", "", bare)) and not re.search(_OTHER_MATH, label):
        problem = "it has _ or ^ outside dollar signs"
    else:
        return label
    raise InputError(f"the label '{clip(label)}' would not compile as LaTeX: {problem}")


def latex_comment(text: str) -> str:
    """TeX reads ^^M as the end of the line, even in a comment."""
    return text.replace("^^", "^ ^").replace("^^", "^ ^")
