"""The asymptotic arithmetic: whole numbers, Stirling's series and the Beta tail."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from flint import arb, fmpq
from gmpy2 import mpq

from exactbeta.arithmetic.exact.arithmetic import exact_value
from exactbeta.arithmetic.exact.elementary import PI_FORM
from exactbeta.arithmetic.exact.forms import HALF, ONE, ZERO, Form, Value, atom, terms_of, to_flint
from exactbeta.arithmetic.exact.symbols import WithSymbols
from exactbeta.arithmetic.model import spans
from exactbeta.kernels.balls import Scalar
from exactbeta.kernels.gamma import polygamma
from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.elementary import (
    ASIN,
    ATAN,
    COS,
    EXP,
    FLOOR,
    LOG,
    POWER,
    SIN,
    STEP,
    asin_slope,
)
from exactbeta.primitives.gamma import DIGAMMA, GAMMA, LOG_GAMMA, POLYGAMMA, gamma_by_logarithm
from exactbeta.primitives.protocol import Formula, Primitive, Rule, sign
from exactbeta.support import limits
from exactbeta.support.errors import NoExpansion
from exactbeta.support.work import V, extra_bits

from .elementary import UNIT_RANGE, Elementary, settled
from .elementary import Number as Number
from .integrals import beyond
from .numbers import LEAST_START, NOTHING, Early, Series
from .powers import FLAT
from .swings import Sign, leader, range_of, swings_in

_HIGHEST_ORDER = 1000  # of polygamma, whose coefficients have that many factors
_SHORT_GAUSS = 4  # the largest denominator at which digamma has a form of two or three terms
_LATEST_BITS = 1000  # of an inner start; a later one gives no better bound


class Asymptotic(Elementary):
    def rule(self, primitive: Primitive) -> Rule[Number]:
        return partial(self._apply, primitive)

    def _apply(self, primitive: Primitive, *args: Any) -> Any:
        args = (*map(settled, args),)
        if Series not in map(type, args) and primitive is not STEP:
            if not (primitive is POWER and type(args[1]) is mpq and args[1].denominator == 1):
                self._require_fixed(*args)
            return self.exact.rule(primitive)(*args)
        if rule := _RULES.get(primitive) or primitive.asymptotic or primitive.composite:
            return settled(rule(self, *args))
        raise NoExpansion(f"{primitive.name} has no expansion in powers and logarithms")

    def call(self, formula: Callable[..., Any], args: Any, guard: int) -> Any:
        return settled(formula(self, *args))

    def _denominator(self, x: Series) -> int:
        """A whole number whose product with x is whole at every n; 0 if none is known."""
        for part, u in reversed(self._floors.items()):  # x + c floor(u) is as good, for a whole c
            times = terms_of(x.terms.get(FLAT, ZERO)).get(next(iter(part.terms)), ZERO)
            if times and times.denominator == 1:
                x += (u - part) * times
        if x.rest or x.scale or not (self.has_whole_n or x.terms.keys() <= {FLAT}):
            return 0
        if not all(type(j) is mpq and j >= 0 and j.denominator == 1 and not k for j, k in x.terms):
            return 0
        common = math.lcm(*(0 if isinstance(c, Form) else c.denominator for c in x.terms.values()))
        self.uses_whole_n |= bool(common)
        return common

    def is_whole(self, x: Number) -> bool:
        if type(x := settled(x)) is not Series:
            return self.exact.is_whole(x)
        if self._denominator(x) == 1:
            return True
        if x.grows():
            raise NoExpansion("it is not known to be whole for every n")
        return not sign(x - self.floor(x))

    def admits_whole(self, x: Number) -> bool:
        """Without bounds, an expansion is for those n at which the expression has a value."""
        if type(x := settled(x)) is not Series:
            return self.exact.is_whole(x) if self.start else self.exact.admits_whole(x)
        return (not self.start and x.grows() and sign(x) > 0) or self.is_whole(x)

    def alternating(self, count: Number) -> Number:
        if type(count := settled(count)) is not Series:
            return self.exact.alternating(count)
        for parity, value in enumerate((ONE, -ONE)):
            if self._denominator((count + parity) / 2) == 1:
                return value
        return self._swing("alternating", count, UNIT_RANGE)

    def absolute(self, x: Number) -> Number:
        if not isinstance(x, Series | Form):
            return super().absolute(x)
        series = self.lifted(x)
        if series.top() is None or not swings_in(series.lead()[1]):
            return super().absolute(x)
        with suppress(NoExpansion, Early):
            return super().absolute(x)
        if leader(series.lead()[1]).knowledge:  # its terms can be taken with each sign in turn
            return x * atom(Sign())
        first = series.bracket()
        if first.settled() is not first:
            size: Scalar = spans.largest(range_of(first.terms[FLAT]))
        elif self.start:
            size = first.height()[1].upper()
        else:
            return self.roughly(series, NOTHING)
        return Series(
            self, {series.lead()[0]: self._swing("abs", first, (fmpq(0), size))}, [], series.scale
        )

    def step(self, number: Number) -> Number:
        x = self.lifted(number)
        if type(number) is not Series:
            self._require_fixed(number)
        if x.top() is not None and swings_in(c := x.lead()[1]) and not leader(c).knowledge:
            with suppress(NoExpansion):
                return mpq(sign(x) >= 0)
            return self._swing("step", x, (fmpq(0), fmpq(1)))
        return mpq(sign(x) >= 0)

    def floor(self, x: Series) -> Number:
        if (denominator := self._denominator(x)) == 1:
            return x
        if not x.grows() and not swings_in(limit := self.near(x)[0]):
            below = self.exact.floor(limit)
            below -= sign(x - below) < 0
            if sign(x - below) >= 0 and sign(below + 1 - x) > 0:
                return below
        gap = fmpq(1, denominator) if denominator else fmpq(0)
        part = self._swing("floor", x, (fmpq(0), 1 - gap))
        self._floors[part] = x
        return x - part

    def log_gamma(self, x: Number, order: int = 0) -> Any:
        """The derivative of this order of ln Gamma."""
        if type(x := settled(x)) is not Series:
            if order < 2:
                return self.exact[DIGAMMA if order else LOG_GAMMA](x)
            return self.exact[POLYGAMMA](mpq(order - 1), x)
        if x.grows():
            if sign(x) < 0:
                raise NoExpansion("it keeps passing poles")
            return self._stirling(x, order)
        limit, u = self.near(x)
        if limit and sign(limit) > 0:

            def bound(k: int, low: arb, high: arb) -> arb:
                if not (least := (self.ends(limit)[0] + low).lower()) > 0:
                    raise Early
                return abs(polygamma(order + k - 1, least)) / math.factorial(k)

            return self.taylor(
                u, lambda k: self.log_gamma(limit, order + k) / math.factorial(k), bound
            )
        if not order:
            return self.log_gamma(x + 1) - self[LOG](x)
        step = self.raised(x, mpq(-order)) * ((-1) ** order * math.factorial(order - 1))
        return self.log_gamma(x + 1, order) + step

    def _stirling(self, x: Series, order: int) -> Any:
        """The error is less than the first term that is left out."""

        def coefficient(k: int) -> mpq:
            if not k:
                return ZERO
            ways = mpq(math.factorial(2 * k + order - 2), math.factorial(2 * k))
            return self.rational(fmpq.bernoulli(2 * k)) * ways

        square = self.raised(x, mpq(-2)).plain((mpq(-self.depth - 2), ZERO))
        tail = self.taylor(
            square, coefficient, lambda k, low, high: arb(abs(to_flint(coefficient(k))))
        )
        if order > 1:
            tail += math.factorial(order - 2) + mpq(math.factorial(order - 1), 2) / x
            return tail * self.raised(x, mpq(1 - order)) * (-1) ** order
        if order:
            return self.log(x) - HALF / x - tail
        return (x - HALF) * self.log(x) - x + self.exact.log(2 * PI_FORM) / 2 + tail * x

    def polygamma(self, order: Value, x: Number) -> Any:
        if type(order) is not mpq or order > _HIGHEST_ORDER:
            raise NoExpansion(f"its order must be a fixed number up to {_HIGHEST_ORDER}")
        return self.log_gamma(x, int(order) + 1)

    def in_terms_of(
        self,
        m: Series,
        depth: int,
        expand: Callable[["Asymptotic"], Series],
        coefficient: Callable[[Value], Number] = lambda c: c,
    ) -> Series:
        """A series in a variable of its own, which is m here. m must grow."""
        return self.at(self.in_own_terms(m, depth, expand), m, coefficient)

    def in_own_terms(
        self, m: Series, depth: int, expand: Callable[["Asymptotic"], Series]
    ) -> Series:
        """The same before m is put in. It holds wherever m can be."""
        start = None
        if self.start:
            largest = self.plain(1 / m).span()[1]
            if less(largest, fmpq(1, LEAST_START)) is not YES:
                raise Early
            start = max(int((1 / largest).min(2**_LATEST_BITS).lower().floor().fmpz()), LEAST_START)
        return expand(Asymptotic(self.exact, depth, start))

    def primitive_of(self, x: Series, at: Callable[[Value], Value], slope: Formula) -> Series:
        """A function from its value `at` the limit of x, and the series of its slope there."""
        if x.grows():
            raise NoExpansion("its argument grows")
        limit, u = self.near(x)
        way = sign(u)

        def expand(ar: Asymptotic) -> Series:
            step = 1 / ar.n
            return beyond(ar.lifted(slope(ar, step * way + limit)) * step * step)

        return self.in_terms_of(way / u, self.depth_in(way / u), expand) * way + at(limit)


_RULES: dict[Primitive, Formula] = {
    FLOOR: Asymptotic.floor,
    STEP: Asymptotic.step,
    LOG: Asymptotic.log,
    EXP: Asymptotic.exp,
    POWER: Asymptotic.power,
    SIN: Asymptotic.sin,
    COS: partial(Asymptotic.sin, quarters=1),
    ASIN: lambda ar, x: ar[ATAN](x * asin_slope(ar, x)),
    ATAN: Asymptotic.atan,
    GAMMA: gamma_by_logarithm,
    LOG_GAMMA: Asymptotic.log_gamma,
    DIGAMMA: partial(Asymptotic.log_gamma, order=1),
    POLYGAMMA: Asymptotic.polygamma,
}


def with_series(
    compute: Callable[[Asymptotic], V],
    depth: int,
    start: int | None = None,
    has_whole_n: bool = False,
    digits: int = limits.BUDGET,
) -> V:
    """What `compute` gives in the asymptotic arithmetic. `digits` is a closed form's budget."""

    def run(exact: Any) -> Any:
        exact.gauss_limit = _SHORT_GAUSS  # long forms would be multiplied out
        with extra_bits(128):
            return compute(Asymptotic(exact, depth, start, has_whole_n))

    # Long expansions have long coefficients, and take the time of a closed form of that size.
    found: Any = exact_value(run, digits * max(1, depth**3 // 8000), WithSymbols)
    return found  # type: ignore[no-any-return]
