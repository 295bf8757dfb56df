"""Terms to text that the parser reads back, and to LaTeX."""

from collections.abc import Callable, Mapping
from functools import partial

from flint import fmpq

from exactbeta.support.literals import spell

from .binders import OWN, Binder, bound_names
from .terms import Node, Term, fold, nodes_of, variables

# A printed piece, and how tightly it holds together.
Piece = tuple[str, int]
_Show = Callable[[Term, Mapping[str, Piece]], Piece]  # with the pieces of some variables
SUM, PRODUCT, UNARY, POWER, ATOM = range(5)


def _wrapped(piece: Piece, least: int, left: str = "(", right: str = ")") -> str:
    return piece[0] if piece[1] >= least else left + piece[0] + right


def _text_leaf(leaf: fmpq | str) -> Piece:
    text = leaf.partition(OWN)[0] if isinstance(leaf, str) else spell(leaf)
    return text, PRODUCT if "/" in text else UNARY if text[0] == "-" else ATOM


def _inside(node: Node, binder: Binder, args: list[Piece], show: _Show) -> tuple[Piece, Piece]:
    """A binder's variable and its body. The name is changed if it would clash with another."""
    taken = {name.partition(OWN)[0] for name in variables(node)} | bound_names(binder.body)
    taken = taken.union(
        *map(bound_names, node.args), (x.function.name for x in nodes_of(binder.body) if not x.args)
    )
    name = binder.variable
    while name in taken:
        name += "_"
    outer = args[len(binder.kind.domains) :]
    pieces = {OWN: show(name, {})} | {f"{OWN}{i}": piece for i, piece in enumerate(outer)}
    return pieces[OWN], show(binder.body, pieces)


def _text_node(node: Node, args: list[Piece], longest: int | None, gap: str) -> Piece:
    name = node.function.name
    if isinstance(binder := node.function, Binder):
        (x, _), (body, _) = _inside(node, binder, args, partial(_text, longest=longest))
        return f"{name}({body},{binder.kind.clause.format(*(text for text, _ in args), x=x)})", ATOM
    if name == "unary -":
        return "-" + _wrapped(args[0], POWER), UNARY
    if name == "^":
        return f"{_wrapped(args[0], ATOM)}^{_wrapped(args[1], UNARY)}", POWER
    if not name.isidentifier():
        level = SUM if name in "+-" else PRODUCT
        if level == SUM and Node in map(type, node.args):
            name = gap + name + gap
        return _wrapped(args[0], level) + name + _wrapped(args[1], level + 1), level
    return (f"{name}({','.join(text for text, _ in args)})" if args else name), ATOM


def _text(term: Term, given: Mapping[str, Piece], longest: int | None, gap: str = "") -> Piece:
    def abridged(node: Node, args: list[Piece]) -> Piece:
        whole, level = _text_node(node, args, longest, gap)
        return (
            whole if longest is None or len(whole) <= longest else whole[:longest] + "..."
        ), level

    return fold(
        term, lambda x: given.get(x) or _text_leaf(x) if type(x) is str else _text_leaf(x), abridged
    )


def text(term: Term, longest: int | None = None) -> str:
    """The term as an expression; with `longest`, only so much of each part."""
    return _text(term, {}, longest)[0]


def spaced(term: Term) -> str:
    """Likewise, with spaces around each + and - but those of the shortest sums, as in 1-p."""
    return _text(term, {}, None, " ")[0]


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
    if isinstance(binder := node.function, Binder):
        (x, _), body = _inside(node, binder, args, _latex)
        is_fenced = "[{body}" in binder.kind.latex
        inner = body[0] if is_fenced else _fenced(body, PRODUCT)
        whole = binder.kind.latex.format(*(piece for piece, _ in args), x=x, body=inner)
        return whole, ATOM if is_fenced else SUM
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


def _latex(term: Term, given: Mapping[str, Piece]) -> Piece:
    return fold(
        term,
        lambda x: given.get(x) or _latex_leaf(x) if type(x) is str else _latex_leaf(x),
        _latex_node,
    )


def latex(term: Term) -> str:
    """The term as LaTeX mathematics, without the dollar signs."""
    return _latex(term, {})[0]
