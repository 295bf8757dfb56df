"""Users' text stays text, in every format."""

import re
import unicodedata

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
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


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
    if character > "\xff":  # pdflatex stops at most of these
        return f"{{[}}U+{ord(character):04X}{{]}}"
    return _LATEX.get(character, character)


def latex(text: str) -> str:
    return "".join(map(_latex_character, text))


def latex_comment(text: str) -> str:
    """TeX reads ^^M as the end of the line, even in a comment."""
    return text.replace("^^", "^ ^").replace("^^", "^ ^")
