"""A term as a closed form in its distances from the two ends, and how large that can be."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import arb
from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.jets import replaced
from exactbeta.arithmetic.asymptotic.numbers import Series
from exactbeta.arithmetic.asymptotic.powers import FLAT, LINEAR
from exactbeta.arithmetic.asymptotic.swings import swings_in
from exactbeta.arithmetic.exact.forms import (
    BASE,
    ONE,
    ZERO,
    Atom,
    Exponent,
    Monomial,
    Value,
    atom,
    from_terms,
    product,
    terms_of,
    total,
)
from exactbeta.arithmetic.exact.symbols import COUNT, POSITIVE, Symbol, symbols_in
from exactbeta.primitives.body import Body
from exactbeta.primitives.elementary import ASIN, ATAN, COS, EXP, LOG, SIN
from exactbeta.primitives.gamma import DIGAMMA, LOG_GAMMA, POLYGAMMA
from exactbeta.primitives.protocol import Infinity, sign
from exactbeta.support.errors import DomainError, NoExpansion, Refused
from exactbeta.support.work import spend

HEADS, TAILS = Symbol("#heads", POSITIVE), Symbol("#tails", POSITIVE)  # each at least 1
_WHOLE = Symbol("#heads", COUNT), Symbol("#tails", COUNT)  # of which nothing is presumed
_EXPONENTS = 1, 10**6  # tried as bounds on an exponent; the first keeps a remainder small
WILD = "its terms are not known to stay below a power of n at every count"


def has_counts(value: Value) -> bool:
    return any(found.name.startswith("#") for found in symbols_in(value))


def is_moving(factor: Atom) -> bool:
    return has_counts(product(ONE, [(factor, 1)]))


def check_outermost(ar: Asymptotic, *numbers: Any) -> None:
    """The symbols of a count are shared, so one that an outer sum is using must not come in."""
    for series in map(ar.lifted, numbers):
        if any(map(has_counts, (*series.terms.values(), *series.scale.values()))):
            raise NoExpansion("it depends on the count of another sum or mean that grows")


def exactly_at(ar: Asymptotic, x: Any, n: Value) -> Value:
    """A number that moves with n, as a closed form in it."""
    series = ar.lifted(x)
    check_outermost(ar, series)
    if series.rest or series.scale:
        raise NoExpansion("what its terms take from outside must be a plain formula in n")
    if any(map(swings_in, series.terms.values())):
        raise NoExpansion("its terms hold another variable that moves")
    form: Value = series.at(ar.exact, n)
    return form


def inner_form(ar: Asymptotic, body: Body, first: Any, last: Any, captured: Sequence[Any]) -> Value:
    """The term that is `HEADS` past the first count, and `TAILS` before the last."""
    length = ar.lifted(last - first)
    check_outermost(ar, length)
    if length.rest or length.scale or length.terms.keys() - {FLAT} != {LINEAR}:
        raise NoExpansion("its number of terms must be a multiple of n plus a constant")
    heads, tails = map(atom, _WHOLE if ar.start else (HEADS, TAILS))
    n = (heads + tails - length.terms.get(FLAT, ZERO)) / length.terms[LINEAR]
    start, *outer = (exactly_at(ar, x, n) for x in (first, *captured))
    try:
        form = body.fix(ar.exact, *outer)(ar.exact, start + heads)
    except (Refused, DomainError):
        spend(0)  # the caller's own allowance may be the one that was met
        raise NoExpansion("its terms have no one formula at all the inner counts") from None
    if isinstance(form, Infinity):
        raise NoExpansion(WILD)
    names = {Atom(x): atom(y) for x, y in zip(_WHOLE, (HEADS, TAILS), strict=True)}
    found: Value = replaced(form, ar.exact, names) if ar.start else form
    return _factored(ar, found)


def _factored(ar: Asymptotic, form: Value) -> Value:
    """With each sum that stands under a bar or a root taken apart into its factors."""

    def power(factor: Atom, exponent: Exponent) -> Value:
        if factor.primitive is BASE and has_counts(factor.args[0]):
            return ar.exact.exp(ar.exact.log(factor.args[0]) * exponent)
        return product(ONE, [(factor, exponent)])

    terms = terms_of(form).items()
    return total(math.prod((power(*item) for item in monomial), start=c) for monomial, c in terms)


class Growth(NamedTuple):
    """At most `size` times N^rate, where the two distances add up to N."""

    size: arb
    rate: mpq

    def plus(self, other: "Growth") -> "Growth":
        return Growth(self.size + other.size, max(self.rate, other.rate))

    def times(self, other: "Growth") -> "Growth":
        return Growth(self.size * other.size, self.rate + other.rate)

    def raised(self, power: Exponent) -> "Growth":
        return Growth(self.size.upper().max(1) ** -int(-power // 1), self.rate * power)


def _monomial(ar: Asymptotic, monomial: Monomial, c: mpq, way: int) -> Growth:
    moving = [item for item in monomial if is_moving(item[0])]
    fixed = from_terms({monomial - frozenset(moving): c})
    found = Growth(ar.size(fixed if way > 0 else ONE / fixed) if ar.start else arb(1), ZERO)
    for factor, exponent in moving:
        found = found.times(_power(ar, factor, exponent * way))
    return found


def growth(ar: Asymptotic, value: Value, way: int = 1) -> Growth:
    """A bound on its size; or with the way -1, on that of its reciprocal. Or `NoExpansion`."""
    terms = terms_of(value)
    if way > 0:
        found = Growth(arb(0), ZERO)
        for item in terms.items():
            found = found.plus(_monomial(ar, *item, way))
        return found
    if len({sign(from_terms(dict([item]))) for item in terms.items()}) != 1:
        raise NoExpansion(WILD)
    return min((_monomial(ar, *item, way) for item in terms.items()), key=lambda x: x.rate)


def _either_way(ar: Asymptotic, x: Value) -> Growth:
    """At least x + 1/x, for a positive x."""
    if sign(x) <= 0:
        raise NoExpansion(WILD)
    return growth(ar, x).plus(growth(ar, x, -1))


def _exponential(ar: Asymptotic, x: Value) -> Growth:
    [(monomial, c)] = terms_of(x).items()
    moving = [item for item in monomial if is_moving(item[0])]
    if len(moving) == 1 and moving[0][0].primitive is LOG and moving[0][1] == 1:
        power = ar.size(from_terms({monomial - frozenset(moving): c}))  # an irrational one
        return _either_way(ar, moving[0][0].args[0]).raised(int(power.upper().ceil().fmpz()))
    for most in _EXPONENTS:
        try:
            if sign(most - x) > 0:
                return Growth(arb(most).exp(), ZERO)
        except Refused:
            spend(0)
    raise NoExpansion(WILD)


def _power(ar: Asymptotic, factor: Atom, exponent: Exponent) -> Growth:
    primitive, way = factor.primitive, 1 if exponent > 0 else -1
    if isinstance(primitive, Symbol):
        return Growth(arb(1), max(mpq(exponent), ZERO))
    x = factor.args[-1]
    if primitive is EXP:
        return _exponential(ar, x * exponent)
    if primitive is BASE:
        found = growth(ar, x, way)
    elif way > 0 and primitive in (SIN, COS, ATAN, ASIN):
        found = Growth(arb(2), ZERO)
    elif way > 0 and primitive in (LOG, LOG_GAMMA, DIGAMMA):
        found = _either_way(ar, x).raised(1 if primitive is LOG else 2)
    elif way > 0 and primitive is POLYGAMMA and type(order := factor.args[0]) is mpq:
        found = _either_way(ar, x).raised(order + 1)
        found = found.times(Growth(arb(2 * math.factorial(int(order))), ZERO))
    else:
        raise NoExpansion(WILD)
    return found.raised(exponent * way)


def is_tame(ar: Asymptotic, value: Value) -> bool:
    try:
        growth(ar, value)
    except Refused:
        spend(0)
        return False
    return True


def along(ar: Asymptotic, form: Value, share: Value) -> Series:
    """The series of an inner form where N is the frame's variable, and `HEADS` a share of it."""
    known = {Atom(HEADS): ar.n * share, Atom(TAILS): ar.n * (1 - share)}
    return ar.lifted(replaced(form, ar, known))
