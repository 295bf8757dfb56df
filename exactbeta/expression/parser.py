"""Text to terms. Nothing is ever executed."""

import re
from collections.abc import Collection
from itertools import pairwise

from flint import fmpq

from exactbeta.quantities import FUNCTIONS, QUANTITIES, Function
from exactbeta.support import limits
from exactbeta.support.errors import InputError, UnboundVariable, clip, suggestion
from exactbeta.support.literals import LITERAL, literal, number

from .terms import Node, Term, bind, variables

NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_TOKEN = re.compile(rf"\s*(?:({LITERAL})|({NAME})|(\*\*|[-+*/^(),])|(\S))")
_TYPESET = str.maketrans({"\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": "*"})
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
_UNARY = 3
_CALLABLE = [name for name in FUNCTIONS if name.isidentifier()]


class Parser:
    """Reads one expression. `bound` names the variables that have values."""

    def __init__(self, text: str, bound: Collection[str] = ()) -> None:
        self.text, self.bound = text, bound
        self.decimals: list[tuple[str, fmpq]] = []  # literals with a point or an exponent
        self.bare: list[tuple[str, int, str]] = []  # a bare name, its end, its arguments
        self.literal_bits = 0
        if len(text) > limits.LINE:
            raise InputError(f"an expression must have at most {limits.LINE} characters")
        self.tokens = _TOKEN.finditer(text.translate(_TYPESET).rstrip())
        self.count = 0
        self.advance()

    def advance(self) -> None:
        match = next(self.tokens, None)
        if match is None:
            self.kind, self.token, self.place = 0, "", len(self.text)
            return
        self.kind = match.lastindex or 0
        self.token, self.place = match[self.kind], match.start(self.kind)
        if self.token == "**":
            self.token = "^"
        self.count += 1
        if self.count > limits.TOKENS:
            raise InputError(f"an expression must have at most {limits.TOKENS} tokens")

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

    def whole(self) -> Term:
        term = self.expression(0, 0)
        if self.kind:
            product = self.kind in (1, 2) or self.token == "("
            raise self.unexpected("an operator (a product needs *)" if product else "an operator")
        return term

    def expression(self, weakest: int, depth: int) -> Term:
        if depth > limits.NESTING:
            raise InputError(f"an expression must be nested at most {limits.NESTING} deep")
        left = self.operand(depth + 1)
        while (binding := _BINDING.get(self.token, 0)) > weakest:
            operator = self.token
            self.advance()
            right = self.expression(_UNARY if operator == "^" else binding, depth + 1)
            left = Node(FUNCTIONS[operator], (left, right))
        return left

    def operand(self, depth: int) -> Term:
        kind, token = self.kind, self.token
        if kind == 1:
            return self.literal()
        if kind == 2:
            end = self.place + len(token)
            self.advance()
            return self.call(token, depth) if self.take("(") else self.name(token, end)
        if self.take("-"):
            return Node(FUNCTIONS["unary -"], (self.expression(_UNARY, depth),))
        if self.take("+"):
            return self.expression(_UNARY, depth)
        if not self.take("("):
            raise self.unexpected("a number, a name or '('")
        inner = self.expression(0, depth)
        self.close("an operator or ')'")
        return inner

    def literal(self) -> fmpq:
        value = literal(self.token)
        self.literal_bits += value.height_bits()
        if self.literal_bits > limits.LITERAL_BITS:
            raise InputError(
                f"the literals of an expression must total at most {limits.LITERAL_BITS} bits"
            )
        if not self.token.replace("_", "").isdigit() and "x" not in self.token.lower():
            self.decimals.append((self.token, value))
        self.advance()
        return value

    def call(self, name: str, depth: int) -> Term:
        function = FUNCTIONS.get(name)
        if function is None:
            hint = "; a product needs *" if name in self.bound else suggestion(name, _CALLABLE)
            raise InputError(f"unknown function '{clip(name)}'{hint}")
        args: list[Term] = []
        if not self.take(")"):
            args.append(self.expression(0, depth))
            while self.take(","):
                args.append(self.expression(0, depth))
            self.close("an operator, ',' or ')'")
        while name in ("min", "max") and len(args) > 2:
            args[-2:] = [Node(function, args[-2:])]
        check_arity(function, len(args))
        return Node(function, args)

    def name(self, name: str, end: int) -> Term:
        function = FUNCTIONS.get(name)
        if function is None or name in self.bound:
            return name
        if not function.parameters:
            return Node(function, ())
        if name not in QUANTITIES:
            raise InputError(f"{name} needs its arguments, as in {function.signature}")
        given = [shape for shape in "ab" if shape in self.bound]
        if function.has_prior and len(given) == 1:
            raise InputError(f"{name}: a prior needs both a and b, got only {given[0]}")
        args = function.parameters if given else function.required
        self.bare.append((name, end, f"({','.join(args)})"))
        return Node(function, args)

    def spelled(self) -> str:
        """The text that was read, with each bare quantity name spelled out as a call."""
        parts, start = [], 0
        for _, end, args in self.bare:
            parts += [self.text[start:end], args]
            start = end
        return "".join(parts) + self.text[start:]


def check_arity(function: Function, count: int) -> None:
    counts = sorted({len(function.required), len(function.parameters)})
    if count not in counts:
        wanted = " or ".join(map(str, counts))
        plural = "" if counts == [1] else "s"
        raise InputError(f"{function.signature} takes {wanted} argument{plural}, got {count}")


def check_name(name: str) -> str:
    """`name`, if a variable may have it."""
    if not re.fullmatch(NAME, name):
        raise InputError(f"a variable's name must be letters, digits and _, got '{clip(name)}'")
    return name


def names_in(text: str) -> list[str]:
    """The names that an expression or a grid uses without calling them."""
    tokens = [(match[2], match[0].strip()) for match in _TOKEN.finditer(text)] + [(None, "")]
    return [name for (name, _), (_, after) in pairwise(tokens) if name and after != "("]


def without_itself(text: str, bound: Collection[str]) -> list[str]:
    """The variables that a column can see. A name that is all of it stays the function."""
    return [name for name in bound if name != text.strip() or name not in FUNCTIONS]


def check_commas(text: str) -> str:
    """`text`, unless it has a number such as 1,000,000 that would be read as several."""
    for match in re.finditer(r"(?<![\w.])[1-9][0-9]{0,2}(,[0-9]{3})+(?![0-9])", text):
        if ",0" in match[0]:
            raise InputError(
                f"commas separate values, so {clip(match[0])} would be several;"
                f" write {clip(match[0].replace(',', ''))}"
            )
    return text


def check_bound(term: Term, bound: Collection[str]) -> Term:
    for name in variables(term):
        if name not in bound:
            hint = suggestion(name, [*bound, *_CALLABLE] if len(name) > 1 else bound)
            hint = hint or f"; give it one, as in {clip(name)}=1"
            raise UnboundVariable(f"the variable '{clip(name)}' has no value{hint}")
    return term


def parse(text: str, bound: Collection[str] = ()) -> Term:
    """The term that `text` spells. Its variables must all be in `bound`."""
    return check_bound(Parser(text, bound).whole(), bound)


def parse_constant(text: str) -> Term:
    """The bound term of an expression without variables."""
    value = number(text) if len(text) < limits.LINE else None
    return bind(parse(text), {}) if value is None else value
