"""Where an expansion is taken, and an expression's series there."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from flint import fmpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.numbers import Series
from exactbeta.arithmetic.asymptotic.swings import swings_in
from exactbeta.arithmetic.exact.forms import Form
from exactbeta.arithmetic.exact.symbols import POSITIVE, RATE, symbol
from exactbeta.digits.decide import as_rational
from exactbeta.expression import printer
from exactbeta.expression.binders import is_count
from exactbeta.expression.evaluation import applied
from exactbeta.expression.form_terms import can_write, kept
from exactbeta.expression.parser import parse_constant
from exactbeta.expression.poisson_terms import with_means_quoted
from exactbeta.expression.terms import Node, Term, bind, fold, operate, variables
from exactbeta.expression.tokens import check_name
from exactbeta.quantities import FUNCTIONS
from exactbeta.support.errors import InputError, NoExpansion, Refused, clip, reason_of

LAWS = {  # their names alone stand for these calls, and not for the usual ones
    "regret": "regret(p*n,n{prior})",
    "mutual_information": "mutual_information(p*n,(1-p)*n)",
}
RATES = "p", "q"
_SIDES = {"+": 1, "-": -1}  # after a point, as in x=0-


class Limit(NamedTuple):
    """The variable is side * n, if there is no point; or else point + side/n."""

    name: str = "n"
    point: Term | None = None
    side: int = 1
    is_open: bool = False  # whether the side of the point is still to be chosen

    @classmethod
    def of(cls, text: str) -> "Limit":
        name, equals, point = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f"a limit must be NAME=POINT, as in p=0, got '{clip(text)}'")
        if point in ("inf", "+inf", "-inf"):
            return cls(check_name(name), None, -1 if point[0] == "-" else 1)
        side = _SIDES.get(point[-1:])
        value = as_rational(parse_constant(point[:-1] if side else point))
        return cls(check_name(name), value, side or 1, is_open=not side)

    @property
    def is_whole(self) -> bool:
        """A variable that has a count's name, such as n or k, goes to infinity by whole numbers."""
        return self.point is None and is_count(self.name)

    def from_side(self, side: int) -> "Limit":
        return self._replace(side=side, is_open=False)

    def __str__(self) -> str:
        if self.point is None:
            return f"{self.name} -> {'inf' if self.side > 0 else '-inf'}"
        point = printer.text(self.point, 200, [self.name])
        return f"{self.name} -> {point} from {'above' if self.side > 0 else 'below'}"

    def sides(self) -> list["Limit"]:
        """A point is approached from above, or from below if there are no values above it."""
        return [self.from_side(1), self.from_side(-1)] if self.is_open else [self]

    def value(self, n: Term) -> Term:
        if self.point is None:
            return n if self.side > 0 else operate("unary -", n)
        return operate("+" if self.side > 0 else "-", self.point, operate("/", fmpq(1), n))

    def distance(self) -> Term:
        """n, or 1/n if there is a point."""
        if self.point is None or self.point == 0:
            return self.name if self.side > 0 else operate("unary -", self.name)
        return Node(FUNCTIONS["-"], (self.name, self.point)[:: self.side])


def kind_of(name: str) -> str:
    return RATE if name in RATES else POSITIVE


def assumption(name: str) -> str:
    return f"0 < {name} < 1" if kind_of(name) == RATE else f"{name} > 0"


def _writable(value: Any, node: Node, args: list[Any]) -> Any:
    """A call's value; or the call itself, if it is a constant that no other term stands for."""
    if not isinstance(value, Form) or Series in map(type, args) or can_write(value):
        return value
    can_keep = all(can_write(x) for x in args if isinstance(x, Form))
    return kept(node.function, args) if can_keep and not swings_in(value) else value


def _quoting(ar: Asymptotic, value: Any) -> Any:
    if isinstance(value, Form):
        return with_means_quoted(ar.exact, value)
    if type(value) is not Series or value.pieces:
        return value
    terms = {power: with_means_quoted(ar.exact, c) for power, c in value.terms.items()}
    return value if terms == value.terms else Series(ar, terms, value.rests, value.scale)


def series_of(term: Term, ar: Asymptotic, limit: Limit) -> Any:
    """Other variables are symbols. A refusal names the part that is at fault."""

    def combine(node: Node, args: list[Any]) -> Any:
        try:
            return _writable(_quoting(ar, applied(node, ar, args)), node, args)
        except Refused as error:
            part = clip(printer.text(node, 200))
            raise NoExpansion(f"cannot expand {part}: {reason_of(error)}") from None

    def value(term: Term, known: Mapping[str, Any]) -> Any:
        return fold(term, lambda x: known[x] if type(x) is str else ar.rational(x), combine)

    symbols = {name: symbol(name, kind_of(name)) for name in variables(term)}
    term = bind(term, {name: name for name in symbols})
    return value(term, symbols | {limit.name: value(limit.value("n"), {"n": ar.n})})
