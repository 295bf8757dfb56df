"""Closed forms: rational combinations of products of powers of atoms.

A value here is an `mpq` or a `Form`. Every rewriting is an identity, so a form is always the true
value, and an empty one is a proven zero. The converse is not claimed: a form that is not empty may
still be zero, and its sign is taken from a ball or left undecided.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias, final

from flint import ctx, fmpq
from gmpy2 import mpq, mpz

from exactbeta.arithmetic.ball import BALL
from exactbeta.primitives.elementary import EXP, PI, POWER
from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Arithmetic, Infinity, Primitive, sign
from exactbeta.support.errors import NoClosedForm, Refused, Unresolved
from exactbeta.support.work import WORK, V, extra_bits

Exponent: TypeAlias = mpq | int
UNKNOWN, TOO_LARGE = "unknown", "too large"
_SURD_POWERS = 64  # below which a surd under the bar is cleared from it
ZERO, HALF, ONE = mpq(0), mpq(1, 2), mpq(1)


def budget_bits() -> int:
    """The size allowed to the form being built."""
    return WORK.budget * 10 // 3


def over_budget() -> NoClosedForm:
    return NoClosedForm(f"the closed form would pass the size budget of {WORK.budget} digits")


BASE = Primitive("base", lambda x: x, composite=lambda ar, x: x, positive=True)  # x > 0 itself


class Symbolic(Refused):
    """A ball was asked of a symbol."""

    def __init__(self, name: str, sign_for_all: Callable[[Form], int]) -> None:
        super().__init__(f"it needs a value for {name}")
        self.sign_for_all = sign_for_all


class Atom(NamedTuple):
    """A call of a primitive."""

    primitive: Primitive
    args: tuple[Value, ...] = ()
    opaque: str = ""  # why it is not a closed form: UNKNOWN or TOO_LARGE


Monomial: TypeAlias = frozenset[tuple[Atom, Exponent]]
UNIT: Monomial = frozenset()


@final
class Form:
    """A sum of at least one monomial that is not the unit, with non-zero rational coefficients."""

    __slots__ = ("_hash", "key", "terms")

    def __init__(self, terms: dict[Monomial, mpq]) -> None:
        self.terms = terms
        self._hash: int | None = None
        self.key: Any = None  # `order` keeps its result here

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __neg__(self) -> Value:
        return Form({monomial: -c for monomial, c in self.terms.items()})

    def __add__(self, other: Value | int) -> Value:
        return total((self, other)) if isinstance(other, _OPERANDS) else NotImplemented

    def __sub__(self, other: Value | int) -> Value:
        return self + -other

    def __rsub__(self, other: Value | int) -> Value:
        return -self + other

    def __mul__(self, other: Value | int) -> Value:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        if not isinstance(other, Form):
            return Form({m: c * other for m, c in self.terms.items()}) if other else ZERO
        if len(self.terms) * len(other.terms) * 400 > budget_bits():
            raise over_budget()
        return total(
            product(c * d, (*left, *right))
            for left, c in self.terms.items()
            for right, d in other.terms.items()
        )

    def __truediv__(self, other: Value | int) -> Value:
        return self * reciprocal(other) if isinstance(other, _OPERANDS) else NotImplemented

    def __rtruediv__(self, other: Value | int) -> Value:
        return reciprocal(self) * other

    __radd__ = __add__
    __rmul__ = __mul__

    def sign(self) -> int:
        if len(self.terms) == 1:
            [(monomial, c)] = self.terms.items()
            if all(atom.primitive.positive for atom, _ in monomial):
                return sign(c)
        try:
            return settle(self, sign)
        except Symbolic as error:
            return error.sign_for_all(self)


# The numbers of the exact arithmetic. `Infinity` passes among them, as among any arithmetic's.
Value: TypeAlias = mpq | Form
_OPERANDS = Form, mpq, mpz, int


def settle(value: Value, question: Callable[[Enclosure], V]) -> V:
    """Put a question to ever narrower balls of a value until one answers it."""
    for bits in (128, 1024, 4096):
        try:
            with extra_bits(bits - ctx.prec):
                return question(evaluate_form(value, BALL))
        except Unresolved:
            continue
    raise Unresolved("a sign or a comparison inside it stays undecided")


def require_positive(value: Value | int) -> None:
    """The identities for logarithms and bases hold only of positive numbers."""
    if sign(value) <= 0:
        raise NoClosedForm("no closed form is known: an identity met a number that is not positive")


def whole(value: Value) -> int:
    """A value that is known to be whole. A form may be, by an identity that is not known."""
    if isinstance(value, Form):
        raise Unresolved("a value inside it cannot be told from a whole number")
    return int(value)


def terms_of(value: Value | int) -> dict[Monomial, mpq]:
    return value.terms if isinstance(value, Form) else {UNIT: mpq(value)} if value else {}


def from_terms(terms: dict[Monomial, mpq]) -> Value:
    terms = {monomial: c for monomial, c in terms.items() if c}
    if len(terms) > 1 or (terms and UNIT not in terms):
        return Form(terms)
    return terms.get(UNIT, ZERO)


def total(values: Iterable[Value | int]) -> Value:
    terms: dict[Monomial, mpq] = {}
    for value in values:
        for monomial, c in terms_of(value).items():
            terms[monomial] = terms[monomial] + c if monomial in terms else c
    return from_terms(terms)


def atom(primitive: Primitive, *args: Value, opaque: str = "") -> Form:
    return Form({frozenset([(Atom(primitive, args, opaque), 1)]): ONE})


def lone_atom(value: Value) -> Atom | None:
    """The atom that a value is, if it is just that."""
    if isinstance(value, Form) and len(value.terms) == 1:
        [(monomial, c)] = value.terms.items()
        if c == 1 and len(monomial) == 1:
            [(only, exponent)] = monomial
            return only if exponent == 1 else None
    return None


def can_expand(base: Form, exponent: int) -> bool:
    return 0 < exponent <= 12 and len(base.terms) ** exponent <= 4096


def _surd_inverse(base: Form) -> Value | None:
    """1/(a + b sqrt(d)) for rationals a, b and d, by its conjugate."""
    if len(base.terms) != 2 or UNIT not in base.terms:
        return None
    [root] = base.terms.keys() - {UNIT}
    if not all(x.primitive is BASE and k == HALF and type(x.args[0]) is mpq for x, k in root):
        return None
    conjugate = 2 * base.terms[UNIT] - base
    norm = base * conjugate
    return conjugate / norm if type(norm) is mpq and norm else None


def product(coefficient: mpq, factors: Iterable[tuple[Atom, Exponent]]) -> Value:
    """A coefficient times powers of atoms. Whole powers of bases are multiplied out."""
    powers: dict[Atom, Exponent] = {}
    for factor, exponent in factors:
        powers[factor] = powers.get(factor, 0) + exponent
    sums: list[Value] = []
    room = budget_bits()
    for factor, exponent in powers.items():
        if factor.primitive is BASE and not isinstance(factor.args[0], Form):
            require_positive(factor.args[0])  # `as_product` and `log` test the other bases
        if factor.primitive is not BASE or not (times := int(exponent // 1)):
            continue
        [base] = factor.args
        if isinstance(base, Form):
            if can_expand(base, times):
                sums += [base] * times
                powers[factor] -= times
            elif -_SURD_POWERS < times < 0 and (inverse := _surd_inverse(base)) is not None:
                sums += [inverse] * -times
                powers[factor] -= times
        elif (needed := abs(times) * (base.numerator - 1).bit_length()) <= room:
            room -= needed // 2
            coefficient *= base**times
            powers[factor] -= times
    result = from_terms({frozenset(item for item in powers.items() if item[1]): coefficient})
    for base in sums:
        result *= base
    return result


def is_positive(factor: Atom) -> bool:
    return factor.primitive.positive or Form({frozenset([(factor, 1)]): ONE}).sign() > 0


def order(value: Value | Atom | Monomial) -> Any:
    """A key that sorts values, monomials and atoms the same way in every process."""
    if isinstance(value, Atom):
        return value.primitive is not PI, value.primitive.name, [order(x) for x in value.args]
    if isinstance(value, frozenset):
        return len(value), sorted((order(factor), exponent) for factor, exponent in value)
    if isinstance(value, Form):
        if value.key is None:
            value.key = 1, sorted((order(monomial), c) for monomial, c in value.terms.items())
        return value.key
    return 0, value


def as_product(value: Form) -> tuple[mpq, Monomial]:
    """A non-zero form as a coefficient times powers of atoms; a sum becomes a base."""
    if len(value.terms) == 1:
        [(monomial, c)] = value.terms.items()
        return c, monomial
    scale = abs(value.terms[min(value.terms, key=order)]) * value.sign()
    if not scale:
        raise Unresolved("a divisor or a base inside it is zero")
    return scale, frozenset([(Atom(BASE, (value * (1 / scale),)), 1)])


def reciprocal(value: Value | int) -> Value:
    if not isinstance(value, Form):
        return ONE / value
    c, monomial = as_product(value)
    return product(1 / c, ((factor, -exponent) for factor, exponent in monomial))


def cancelled(value: Value) -> Value:
    """The value, with any sum divided out whose numerator is a multiple of it."""
    if not isinstance(value, Form):
        return value
    for item in {item for monomial in value.terms for item in monomial if item[1] <= -1}:
        divisor, exponent = item
        if divisor.primitive is not BASE or not isinstance(base := divisor.args[0], Form):
            continue
        above = {monomial - {item}: c for monomial, c in value.terms.items() if item in monomial}
        if not len(above) == len(base.terms) <= 50:
            continue
        first = from_terms(dict([next(iter(above.items()))]))
        for monomial, c in base.terms.items():
            multiple = first * reciprocal(from_terms({monomial: c}))
            if terms_of(base * multiple) == above:
                rest = from_terms({m: d for m, d in value.terms.items() if item not in m})
                return cancelled(rest + multiple * product(ONE, [(divisor, exponent + 1)]))
    return value


def decimal_parts(value: Value) -> tuple[fmpq, int] | None:
    """(c, e) if a value is c 10^e with a power of ten that was too large to multiply out."""
    if not isinstance(value, Form) or len(value.terms) != 1:
        return None
    [(monomial, c)] = value.terms.items()
    powers = dict(monomial)
    twos, fives = (mpq(powers.pop(Atom(BASE, (mpq(p),)), 0)) for p in (2, 5))
    if powers or twos.denominator * fives.denominator != 1 or abs(twos - fives) > 1 << 24:
        return None
    return to_flint(c * mpq(2) ** int(twos - fives)), int(fives)


def size(value: Value) -> int:
    """Bits in a value's coefficients."""
    if isinstance(value, Form):
        return sum(map(size, value.terms.values()))
    if isinstance(value, Infinity):
        return 0
    return int(value.numerator.bit_length() + value.denominator.bit_length())


def to_flint(value: mpq) -> fmpq:
    return fmpq(int(value.numerator), int(value.denominator))


def from_flint(value: fmpq) -> mpq:
    return mpq(int(value.p), int(value.q))


def evaluate_form(
    value: Value | Infinity, ar: Arithmetic[Any], known: dict[Any, Any] | None = None
) -> Any:
    """A value in another arithmetic. Some atoms may be `known`; all that are used are added."""
    known = {} if known is None else known

    def raised(factor: Atom, exponent: Exponent) -> Any:
        if factor.primitive is EXP:
            return ar[EXP](walk(factor.args[0] * exponent))
        if factor not in known:
            args = [walk(x) for x in factor.args]
            if factor.opaque:  # the primitives count on their arguments' ranges being settled
                rate = factor.primitive.rate
                for x in args if rate is None else (*args, 1 - args[rate]):
                    sign(x)
            known[factor] = ar.rule(factor.primitive)(*args)
        power = known[factor]
        if abs(exponent) != 1:
            power = ar[POWER](power, walk(abs(mpq(exponent))))
        return power if exponent > 0 else 1 / power

    def walk(value: Value | Infinity) -> Any:
        if not isinstance(value, Form):
            return value if isinstance(value, Infinity) else ar.rational(to_flint(value))
        result = ar.integer(0)
        for monomial, c in value.terms.items():
            if monomial:
                term = walk(c)
                for factor, exponent in monomial:
                    if (factor, exponent) not in known:
                        known[factor, exponent] = raised(factor, exponent)
                    term = term * known[factor, exponent]
                result = result + term
        return ar.add(walk(value.terms.get(UNIT, ZERO)), result)

    return walk(value)
