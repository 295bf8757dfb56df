"""Closed forms as terms with the same value. An atom that no term stands for is refused."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import reduce

from flint import fmpq
from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.swings import Swing
from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.exact.forms import (
    BASE,
    HALF,
    UNKNOWN,
    Atom,
    Form,
    Value,
    atom,
    terms_of,
)
from exactbeta.arithmetic.exact.symbols import Symbol, symbol, symbols_in
from exactbeta.arithmetic.exact.text import Quoted, above_and_below, in_order
from exactbeta.limit_laws import gamma as gamma_law
from exactbeta.limit_laws import normal
from exactbeta.primitives import elementary, gamma, tails
from exactbeta.primitives.protocol import Infinity
from exactbeta.quantities import FUNCTIONS, Function
from exactbeta.support.errors import NoClosedForm

from . import printer
from .binders import Binder
from .evaluation import evaluate
from .terms import Node, Term, bind, fold, variables

Factors = list[tuple[Term, mpq]]  # bases and their exponents
Product = tuple[mpq, Factors]

# Each is the function of its own name, wherever it has a value. A name alone proves nothing:
# the operator `max` takes the ends of its range, and the function `max` two numbers.
_FUNCTIONS = {
    *(elementary.PI, elementary.EULER, elementary.FLOOR, elementary.LOG, elementary.EXP),
    *(elementary.SIN, elementary.COS, elementary.ASIN, elementary.ATAN),
    *(gamma.GAMMA, gamma.LOG_GAMMA, gamma.DIGAMMA, gamma.POLYGAMMA, gamma.DIGAMMA_DIFFERENCE),
    *(gamma.BETA, gamma.LOG_BETA, tails.LOWER_TAIL, tails.QUANTILE),
    *(normal.TAIL, normal.QUANTILE, gamma_law.UPPER, gamma_law.QUANTILE),
}


class Kept(Quoted):
    """A call without a closed form, which remembers its term. Its arguments are its symbols."""

    def __init__(self, term: Term, key: Hashable) -> None:
        super().__init__(printer.text(term, 200), lambda: evaluate(term, BALL))
        self.term, self.key = term, key

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kept) and self.key == other.key


def _spelling(binder: Binder) -> Hashable:
    """The same for bodies such as k+1/2 and 0.5+k. Constants are folded, and put second."""

    def combine(call: Node, args: list[Term]) -> Term:
        is_free = call.function in (FUNCTIONS["+"], FUNCTIONS["*"])
        swaps = is_free and type(args[0]) is fmpq
        return Node(call.function, args[::-1] if swaps else args)

    folded = bind(binder.body, {name: name for name in variables(binder.body)})
    body = fold(folded, lambda leaf: leaf, combine)
    same = Binder(binder.name, binder.kind.clause, binder.variable, body, binder.outer)
    return binder.kind.clause, same.as_body.key


def kept(function: Function, args: Sequence[Value | Infinity]) -> Form:
    """function(*args) as one atom, which cancels against an equal call."""
    what = _spelling(function) if isinstance(function, Binder) else None
    values = [str(x) if isinstance(x, Infinity) else x for x in args]
    forms = [x for x in args if isinstance(x, Form)]
    used = {(x.name, x.kind) for form in forms for x in symbols_in(form)}
    primitive = Kept(Node(function, [*map(form_term, args)]), (function.name, what, *values))
    return atom(primitive, *(symbol(*x) for x in sorted(used)), opaque=UNKNOWN)


def atoms_in(value: Value) -> Iterator[Atom]:
    """Each once, those inside others too."""
    seen: set[Atom] = set()
    waiting = [value]
    while waiting:
        found = {factor for monomial in terms_of(waiting.pop()) for factor, _ in monomial} - seen
        seen |= found
        waiting += [x for factor in found for x in factor.args if isinstance(x, Form)]
        yield from found


def _has_term(factor: Atom) -> bool:
    if isinstance(primitive := factor.primitive, Swing):  # a symbol, but not a variable
        return False
    return primitive is BASE or primitive in _FUNCTIONS or isinstance(primitive, Symbol | Kept)


def can_write(value: Value) -> bool:
    return all(map(_has_term, atoms_in(value)))


def node(name: str, *args: Term) -> Node:
    """A call as it is written, with nothing folded."""
    return Node(FUNCTIONS[name], args)


def _raised(base: Term, exponent: mpq) -> Term:
    if exponent == 1:
        return base
    return node("sqrt", base) if exponent == HALF else node("^", base, product_term(exponent, []))


def product_term(c: mpq, factors: Factors) -> Term:
    lines: list[list[Term]] = []
    for side, number in ((1, abs(c.numerator)), (-1, c.denominator)):
        line = [_raised(base, k * side) for base, k in factors if k * side > 0]
        if number != 1 or (side > 0 and not line):
            line.insert(0, fmpq(int(number)))
        lines.append(line)
    if c < 0:
        lines[0][0] = node("unary -", lines[0][0])
    above, *below = (reduce(lambda x, y: node("*", x, y), line) for line in lines if line)
    return node("/", above, below[0]) if below else above


def summed(products: Iterable[Product]) -> Term:
    term: Term | None = None
    for c, factors in products:
        if term is None:
            term = product_term(c, factors)
        else:
            term = node("-" if c < 0 else "+", term, product_term(abs(c), factors))
    return fmpq(0) if term is None else term


def power_factor(factor: Atom, exponent: mpq) -> tuple[Term, mpq]:
    """A power of an atom, as a base and an exponent."""
    primitive = factor.primitive
    if not _has_term(factor):
        raise NoClosedForm(
            f"a coefficient holds a value of '{primitive.name}' that no expression stands for"
        )
    if isinstance(primitive, Symbol):
        return primitive.name, exponent
    if isinstance(primitive, Kept):
        return primitive.term, exponent
    if primitive is BASE:
        return form_term(factor.args[0]), exponent
    if primitive is elementary.EXP:
        argument = factor.args[0] * abs(exponent)
        base = node("e") if argument == 1 else node("exp", form_term(argument))
        return base, exponent / abs(exponent)
    return node(primitive.name, *map(form_term, factor.args)), exponent


def form_term(value: Value | Infinity) -> Term:
    """A value as a term, laid out as its text is. Its symbols become variables."""
    if isinstance(value, Infinity):
        return node("inf") if value.direction > 0 else node("unary -", node("inf"))
    if not isinstance(value, Form):
        return product_term(mpq(value), [])
    products = []
    for monomial, c in in_order(value):
        above, below = above_and_below(monomial)
        factors = [power_factor(factor, mpq(k)) for factor, k in above]
        products.append((c, factors + [power_factor(factor, -mpq(k)) for factor, k in below]))
    return summed(products)
