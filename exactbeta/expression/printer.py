"""Terms to text that the parser reads back, and to LaTeX."""

from flint import fmpq

from exactbeta.support.literals import spell

from .terms import Node, Term, fold

# A printed piece, and how tightly it holds together.
Piece = tuple[str, int]
SUM, PRODUCT, UNARY, POWER, ATOM = range(5)


def _wrapped(piece: Piece, least: int, left: str = "(", right: str = ")") -> str:
    return piece[0] if piece[1] >= least else left + piece[0] + right


def _text_leaf(leaf: fmpq | str) -> Piece:
    text = leaf if isinstance(leaf, str) else spell(leaf)
    return text, PRODUCT if "/" in text else UNARY if text[0] == "-" else ATOM


def _text_node(node: Node, args: list[Piece]) -> Piece:
    name = node.function.name
    if name == "unary -":
        return "-" + _wrapped(args[0], POWER), UNARY
    if name == "^":
        return f"{_wrapped(args[0], ATOM)}^{_wrapped(args[1], UNARY)}", POWER
    if not name.isidentifier():
        level = SUM if name in "+-" else PRODUCT
        return _wrapped(args[0], level) + name + _wrapped(args[1], level + 1), level
    return (f"{name}({','.join(text for text, _ in args)})" if args else name), ATOM


def text(term: Term, longest: int | None = None) -> str:
    """The term as an expression; with `longest`, only so much of each part."""
    if longest is None:
        return fold(term, _text_leaf, _text_node)[0]

    def abridged(node: Node, args: list[Piece]) -> Piece:
        whole, level = _text_node(node, args)
        return (whole if len(whole) <= longest else whole[:longest] + "..."), level

    return fold(term, _text_leaf, abridged)[0]


_SYMBOLS = {"pi": r"\pi", "e": "e", "euler": r"\gamma", "inf": r"\infty"}
_OPERATORS = {
    "log": r"\ln",
    "ln": r"\ln",
    "log2": r"\log_2",
    "log10": r"\log_{10}",
    "asin": r"\arcsin",
    "atan": r"\arctan",
    "gamma": r"\Gamma",
    "digamma": r"\psi",
    "beta": r"\mathrm{B}",
} | {name: "\\" + name for name in ("exp", "sin", "cos", "tan", "cot", "min", "max")}
_FENCES = {
    "sqrt": (r"\sqrt{", "}"),
    "abs": (r"\left|", r"\right|"),
    "floor": (r"\left\lfloor ", r"\right\rfloor "),
    "ceil": (r"\left\lceil ", r"\right\rceil "),
}


def _upright(name: str) -> str:
    return r"\mathrm{" + name.replace("_", r"\_") + "}"


def _fenced(piece: Piece, least: int) -> str:
    if r"\frac" in piece[0] or "^" in piece[0]:
        return _wrapped(piece, least, r"\left(", r"\right)")
    return _wrapped(piece, least)


def latex_number(spelled: str) -> str:
    """A printed number, such as -1.5e-7, 1/3 or inf, as LaTeX mathematics."""
    minus, body = ("-", spelled[1:]) if spelled.startswith("-") else ("", spelled)
    if "/" in body:
        return minus + r"\frac{" + body.replace("/", "}{") + "}"
    digits, _, exponent = body.partition("e")
    if not exponent:
        return minus + body.replace("inf", r"\infty")
    power = "10^{" + exponent.lstrip("+") + "}"
    return minus + (power if digits == "1" else rf"{digits}\times {power}")


def _latex_leaf(leaf: fmpq | str) -> Piece:
    if isinstance(leaf, str):
        return (leaf if len(leaf) == 1 and leaf != "_" else _upright(leaf)), ATOM
    spelled = spell(leaf)
    return latex_number(spelled), SUM if leaf < 0 else PRODUCT if {*"e/"} & {*spelled} else ATOM


def _latex_node(node: Node, args: list[Piece]) -> Piece:
    name = node.function.name
    if name == "unary -":
        return "-" + _fenced(args[0], PRODUCT), UNARY
    if name in ("+", "-"):
        right = _fenced(args[1], ATOM if args[1][0].startswith("-") else PRODUCT)
        return f"{args[0][0]} {name} {right}", SUM
    if name == "*":
        right = _fenced(args[1], ATOM if args[1][0].startswith("-") else PRODUCT)
        gap = r" \cdot " if right[0].isdigit() or right.startswith(r"\frac") else r"\,"
        return _fenced(args[0], PRODUCT) + gap + right, PRODUCT
    if name == "/":
        minus = "-" if args[0][0].startswith("-") and args[0][1] > SUM else ""
        return rf"{minus}\frac{{{args[0][0][len(minus) :]}}}{{{args[1][0]}}}", PRODUCT
    if name == "^":
        return f"{_fenced(args[0], ATOM)}^{{{args[1][0]}}}", POWER
    if name in _SYMBOLS:
        return _SYMBOLS[name], ATOM
    if name in _FENCES:
        return args[0][0].join(_FENCES[name]), ATOM
    inside = _fenced((", ".join(piece for piece, _ in args), SUM), ATOM)
    return _OPERATORS.get(name, _upright(name)) + inside, ATOM


def latex(term: Term) -> str:
    """The term as LaTeX mathematics, without the dollar signs."""
    return fold(term, _latex_leaf, _latex_node)[0]
