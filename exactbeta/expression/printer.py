"""Terms to text that the parser reads back, and to LaTeX."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from flint import fmpq

from exactbeta.support import limits
from exactbeta.support.errors import InputError
from exactbeta.support.literals import spell

from .binders import OWN, Binder, bound_names
from .conditions import COMPARISONS
from .terms import Node, Term, fold, nodes_of, variables
from .tokens import names_in

# A printed piece, and how tightly it holds together.
Piece = tuple[str, int]
OR, AND, NOT, COMPARISON, SUM, PRODUCT, UNARY, POWER, ATOM = range(9)


class _Style(NamedTuple):
    names: frozenset[str]  # the variables that a reader knows at this place
    longest: int | None = None  # characters of each part
    gap: str = ""  # around + and -
    number: Callable[[fmpq], str] = spell


_Show = Callable[[Term, Mapping[str, Piece], _Style], Piece]  # with the pieces of some variables


def _names(term: Term, others: Collection[str]) -> frozenset[str]:
    return frozenset(name.partition(OWN)[0] for name in variables(term)).union(others)


def _wrapped(piece: Piece, least: int, left: str = "(", right: str = ")") -> str:
    return piece[0] if piece[1] >= least else left + piece[0] + right


def _text_leaf(leaf: fmpq | str, style: _Style) -> Piece:
    text = leaf.partition(OWN)[0] if isinstance(leaf, str) else style.number(leaf)
    return text, PRODUCT if "/" in text else UNARY if text[0] == "-" else ATOM


def _inside(
    node: Node, binder: Binder, args: list[Piece], show: _Show, style: _Style
) -> tuple[Piece, Piece]:
    """A binder's variable and its body. The name is changed if it would clash with another."""
    outer = args[len(binder.kind.domains) :]
    taken = style.names.union(
        bound_names(binder.body),
        *map(bound_names, node.args),
        *(names_in(piece) for piece, _ in outer),
        (x.function.name for x in nodes_of(binder.body) if not x.args),
    )
    name = binder.variable
    while name in taken:
        name += "_"
    style = style._replace(names=style.names | {name}, gap="")
    pieces = {OWN: show(name, {}, style)} | {f"{OWN}{i}": x for i, x in enumerate(outer)}
    return pieces[OWN], show(binder.body, pieces, style)


def _condition(
    node: Node, args: list[Piece], show: _Show, style: _Style, words: Mapping[str, str]
) -> Piece | None:
    """A comparison, a choice or the like, with `words` as the pattern of each."""
    if (name := node.function.name) not in words:
        return None
    if isinstance(binder := node.function, Binder):
        assert type(binder.body) is Node
        outer = {f"{OWN}{i}": x for i, x in enumerate(args[1:])}
        names = style.names.union(*(names_in(piece) for piece, _ in args[1:]))
        fails, holds = (show(x, outer, style._replace(names=names)) for x in binder.body.args)
        args = [args[0], *{"if": [holds, fails], "and": [holds], "or": [fails]}[name]]
    level = {"if": ATOM, "or": OR, "and": AND, "unary not": NOT}.get(name, COMPARISON)
    parts = (piece[0] if level == ATOM else _wrapped(piece, level) for piece in args)
    return words[name].format(*parts), level


_TYPED = {name: f"{{}}{name}{{}}" for name in COMPARISONS} | {
    "if": "if({},{},{})",
    "and": "{} and {}",
    "or": "{} or {}",
    "unary not": "not {}",
}


def _text_node(node: Node, args: list[Piece], style: _Style) -> Piece:
    name = node.function.name
    if piece := _condition(node, args, _text, style, _TYPED):
        return piece
    if isinstance(binder := node.function, Binder):
        (x, _), (body, _) = _inside(node, binder, args, _text, style)
        return f"{name}({body},{binder.kind.clause.format(*(text for text, _ in args), x=x)})", ATOM
    if name == "unary -":
        return "-" + _wrapped(args[0], POWER), UNARY
    if name == "^":
        return f"{_wrapped(args[0], ATOM)}^{_wrapped(args[1], UNARY)}", POWER
    if not name.isidentifier():
        level = SUM if name in "+-" else PRODUCT
        if level == SUM and Node in map(type, node.args):
            name = style.gap + name + style.gap
        return _wrapped(args[0], level) + name + _wrapped(args[1], level + 1), level
    if args or name in style.names:  # beside a variable e, the constant is e()
        return f"{name}({','.join(text for text, _ in args)})", ATOM
    return name, ATOM


def _text(term: Term, given: Mapping[str, Piece], style: _Style) -> Piece:
    def leaf(x: fmpq | str) -> Piece:
        return given[x] if isinstance(x, str) and x in given else _text_leaf(x, style)

    def abridged(node: Node, args: list[Piece]) -> Piece:
        whole, level = _text_node(node, args, style)
        if style.longest is not None and len(whole) > style.longest:
            whole = whole[: style.longest] + "..."
        return whole, level

    return fold(term, leaf, abridged)


def _size(term: Term, given: Mapping[str, int]) -> int:
    """The calls and leaves in a term's text, where a shared part stands each time it is used."""

    def combine(node: Node, sizes: list[int]) -> int:
        if not isinstance(binder := node.function, Binder):
            return 1 + sum(sizes)
        own = len(binder.kind.domains)
        outer = {f"{OWN}{i}": size for i, size in enumerate(sizes[own:])}
        return 1 + sum(sizes[:own]) + _size(binder.body, outer)

    return fold(term, lambda x: given.get(x, 1) if type(x) is str else 1, combine)


def text(
    term: Term,
    longest: int | None = None,
    names: Collection[str] = (),
    number: Callable[[fmpq], str] = spell,
) -> str:
    """The term as an expression; with `longest`, only so much of each part.

    It has the same value when it is read with its own variables and the other `names`.
    """
    if longest is None and _size(term, {}) > limits.TOKENS:
        raise InputError(
            f"{text(term, 40)} is too long to write out: with its shared parts repeated,"
            f" it would pass the limit of {limits.TOKENS} tokens"
        )
    return _text(term, {}, _Style(_names(term, names), longest, "", number))[0]


def spaced(term: Term, names: Collection[str] = ()) -> str:
    """Likewise, with spaces around each + and - but those of the shortest sums, as in 1-p."""
    return _text(term, {}, _Style(_names(term, names), gap=" "))[0]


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
        leaf = leaf.partition(OWN)[0]
        return (leaf if len(leaf) == 1 and leaf != "_" else _upright(leaf)), ATOM
    spelled = spell(leaf)
    return latex_number(spelled), SUM if leaf < 0 else PRODUCT if {*"e/"} & {*spelled} else ATOM


_TYPESET = {
    "<": "{} < {}",
    ">": "{} > {}",
    "<=": r"{} \le {}",
    ">=": r"{} \ge {}",
    "==": "{} = {}",
    "!=": r"{} \ne {}",
    "if": r"\left\{{\begin{{array}}{{ll}} {1} & \mbox{{if }} {0} \\"
    r" {2} & \mbox{{otherwise}} \end{{array}}\right.",
    "and": r"{} \mbox{{ and }} {}",
    "or": r"{} \mbox{{ or }} {}",
    "unary not": r"\mbox{{not }} {}",
}


def _latex_node(node: Node, args: list[Piece], style: _Style) -> Piece:
    name = node.function.name
    if piece := _condition(node, args, _latex, style, _TYPESET):
        return piece
    if isinstance(binder := node.function, Binder):
        (x, _), body = _inside(node, binder, args, _latex, style)
        is_fenced = r"{body}\right" in binder.kind.latex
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
    if name == "e" and name in style.names:
        return _upright(name), ATOM
    if name in _SYMBOLS:
        return _SYMBOLS[name], ATOM
    if name in _FENCES:
        return args[0][0].join(_FENCES[name]), ATOM
    inside = _fenced((", ".join(piece for piece, _ in args), SUM), ATOM)
    return _OPERATORS.get(name, _upright(name)) + inside, ATOM


def _latex(term: Term, given: Mapping[str, Piece], style: _Style) -> Piece:
    def leaf(x: fmpq | str) -> Piece:
        return given[x] if isinstance(x, str) and x in given else _latex_leaf(x)

    return fold(term, leaf, lambda node, args: _latex_node(node, args, style))


def latex(term: Term, names: Collection[str] = ()) -> str:
    """The term as LaTeX mathematics, without the dollar signs."""
    return _latex(term, {}, _Style(_names(term, names)))[0]
