"""The series of a sum of u(k) v(N - k), where each is a series in powers and logarithms.

It is a Beta integral for each pair of their terms, and an endless sum for each power at each end.
docs/proofs.md has the argument.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.integrals import antidifference, slope
from exactbeta.arithmetic.asymptotic.jets import Jets, replaced
from exactbeta.arithmetic.asymptotic.numbers import NOTHING, Series
from exactbeta.arithmetic.asymptotic.powers import FLAT, Power, form_of
from exactbeta.arithmetic.asymptotic.swings import swings_in
from exactbeta.arithmetic.exact.forms import (
    BASE,
    HALF,
    ONE,
    ZERO,
    Atom,
    Value,
    atom,
    from_terms,
    product,
    terms_of,
    total,
)
from exactbeta.arithmetic.exact.symbols import POSITIVE, Symbol, symbols_in
from exactbeta.primitives.body import Body
from exactbeta.primitives.gamma import GAMMA
from exactbeta.support.errors import NoClosedForm, NoExpansion

from .closed_sums import parts_of, polynomial_in
from .inner_counts import HEADS, TAILS, along
from .partial_sums import constant
from .separated import COUNT, Coefficient

_MOVE = atom(Symbol("#move", POSITIVE))
_MIXED = "its terms are spread out, and are not products of functions of k, of n - k and of n"


def _at(ar: Asymptotic, form: Value, heads: Value, tails: Value) -> Value:
    found: Value = replaced(form, ar.exact, {Atom(HEADS): heads, Atom(TAILS): tails})
    return found


def _separated(ar: Asymptotic, form: Value) -> dict[tuple[Value, Value], Value]:
    """For each u and v, as forms in `COUNT`, their factor, which depends only on N."""
    groups: dict[tuple[Value, Value], Value] = defaultdict(lambda: ZERO)
    heads, tails, count = atom(HEADS), atom(TAILS), atom(COUNT)
    for monomial, c in terms_of(form).items():
        sides: dict[frozenset[Symbol], Value] = defaultdict(lambda: ONE)
        for item in monomial:
            factor = product(ONE, [item])
            sides[frozenset({*symbols_in(factor)} & {HEADS, TAILS})] *= factor
        both = sides[frozenset({HEADS, TAILS})]
        if _at(ar, both, heads + _MOVE, tails) != _at(ar, both, heads, tails + _MOVE):
            raise NoExpansion(_MIXED)
        u, v = (_at(ar, sides[frozenset({x})], count, count) for x in (HEADS, TAILS))
        groups[u, v] += both * sides[frozenset()] * c
    return groups


def _rising_weight(ar: Asymptotic, u: Value) -> Value | None:
    """u at 0, if it is a polynomial times Gamma(k+a)/k! with an a that is not whole."""
    count = atom(COUNT)
    for monomial in [*terms_of(u)][:1]:
        for factor, exponent in monomial:
            shape = factor.args[0] - count if factor.primitive is GAMMA and exponent == 1 else ONE
            if type(shape) is mpq and shape.denominator > 1:
                rest = u * ar.exact.gamma(count + 1) / from_terms({frozenset([(factor, 1)]): ONE})
                try:
                    return polynomial_in(rest, COUNT).get(0, ZERO) * ar.exact.gamma(shape)
                except NoClosedForm:
                    return None
    return None


class _Factor:
    """A function of a count, and its series."""

    def __init__(self, ar: Asymptotic, form: Value) -> None:
        if {*symbols_in(form)} - {COUNT}:
            raise NoExpansion("its constants need a value for each variable")
        self.ar, self.form, self._jets = ar, form, Jets(ar.exact, COUNT, None)
        self.top = self._jets.down_to(form, 2).top() or FLAT

    def down_to(self, rate: float) -> Series:
        series = self._jets.down_to(self.form, math.ceil(-rate) + 1)
        for (_, logs), c in series.terms.items():
            if swings_in(c) or logs < 0 or logs.denominator > 1:
                raise NoExpansion(_MIXED)
        return Series(self.ar, series.terms)

    def sum(self, degree: int) -> Value:
        """That of k^degree times it from 1 on, less all that Euler and Maclaurin's terms give."""
        ar, form = self.ar, self.form * product(ONE, [(Atom(COUNT), degree)])
        if (first := _rising_weight(ar, form)) is not None:
            return -first  # its generating function has only a branch point at 1
        whole = antidifference(self.down_to(-degree - 2).shifted((mpq(degree), ZERO)), -ONE)
        parts = parts_of(ar.exact, lambda j: replaced(form, ar.exact, {Atom(COUNT): j}))
        if parts is not None:
            inner = Asymptotic(ar.exact, max(math.ceil(float(self.top[0])), 0) + degree + 3)
            closed = inner.lifted(parts.up_to(inner, inner.n - 1))
            return closed.terms.get(FLAT, ZERO) - whole.terms.get(FLAT, ZERO)
        source = Coefficient(form, (), 0)
        return constant(ar.exact, Body(source.fix, "k", source, source=source), whole, ONE)


class _Convolutions:
    def __init__(self, ar: Asymptotic) -> None:
        self.ar = ar
        self.factor = cache(lambda form: _Factor(ar, form))
        self.sum = cache(lambda form, degree: self.factor(form).sum(degree))
        self.gamma = cache(self._gamma)

    def _gamma(self, x: Value, way: int, count: int) -> dict[int, Value]:
        """The Laurent series about x of Gamma, or with the way -1 of its reciprocal."""
        steps = max(int(self.ar.exact.floor(-x)) + 1, 0)  # to where it is positive
        factors = [(Atom(BASE, (atom(COUNT) + step,)), -way) for step in range(steps)]
        form = product(ONE, [(Atom(GAMMA, (atom(COUNT) + steps,)), way), *factors])
        return Jets(self.ar.exact, COUNT, x).laurent(form, count)

    def _integral(self, first: Power, second: Power) -> Iterator[tuple[Power, Value]]:
        """A logarithm is a derivative in an exponent. At a pole, the finite part is taken."""
        (i, j), (a, b) = (int(first[1]), int(second[1])), (form_of(first[0]), form_of(second[0]))
        if not (i or j or any(type(x) is mpq and x < 0 and x.denominator == 1 for x in (a, b))):
            length = 1
        else:
            length = i + j + 3
        below = self.gamma(a + b + 2, -1, length)
        for p, left in self.gamma(a + 1, 1, i + 1).items():
            for q, right in self.gamma(b + 1, 1, j + 1).items():
                order = i - p + j - q
                ways = math.factorial(i) * math.factorial(j) * math.comb(order, i - p)
                for r, c in below.items():
                    if r <= order:
                        power = first[0] + second[0] + 1, mpq(order - r)
                        yield power, left * right * c * mpq(ways, math.factorial(order - r))

    def of(self, first: Value, second: Value) -> Series:
        ar, u, v = self.ar, self.factor(first), self.factor(second)
        floor = max(u.top[0] + v.top[0] + 1, u.top[0], v.top[0]) - ar.depth
        left, right = (
            x.down_to(float(min(floor - y.top[0] - 1, floor))) for x, y in ((u, v), (v, u))
        )
        terms: dict[Power, list[Value]] = defaultdict(list)
        for x, c in left.terms.items():
            for y, d in right.terms.items():
                if x[0] + y[0] + 1 >= floor:
                    for power, value in self._integral(x, y):
                        terms[power].append(c * d * value)
        for near, far in (first, right), (second, left):
            degree = 0
            while (far.top() or (floor - 1,))[0] >= floor:
                for power, c in far.terms.items():
                    terms[power].append(c * self.sum(near, degree))
                degree += 1
                far = slope(far) / mpq(-degree)
        logs = sum((max((k for _, k in x.terms), default=ZERO) for x in (left, right)), ZERO)
        rest = (floor, logs + 2), NOTHING
        return Series(ar, {power: total(row) for power, row in terms.items()}, [rest])


def spread_sum(ar: Asymptotic, form: Value) -> Series:
    """Over the inner counts, where N is the frame's variable."""
    convolutions = _Convolutions(ar)
    parts = (
        convolutions.of(*pair) * along(ar, c, HALF) for pair, c in _separated(ar, form).items()
    )
    return sum(parts, ar.lifted(0))
