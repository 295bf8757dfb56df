"""The elementary functions of a series, with their bounds."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from flint import arb, fmpq
from gmpy2 import mpq

from exactbeta.arithmetic.exact.elementary import PI_FORM
from exactbeta.arithmetic.exact.forms import ONE, UNIT, ZERO, Form, Value, terms_of
from exactbeta.arithmetic.exact.fractions import has_sum_inside, tidied
from exactbeta.arithmetic.exact.symbols import REAL, WithSymbols, symbols_in
from exactbeta.arithmetic.model import spans
from exactbeta.primitives.elementary import ATAN, EXP, LOG, POWER
from exactbeta.primitives.protocol import Arithmetic, sign
from exactbeta.support.errors import NoExpansion

from .numbers import NOTHING, Deeper, Early, Frame, Series, is_zero
from .powers import FLAT, LINEAR, LOGARITHM, Power, Rate, form_of, plus, rate_of
from .swings import swing

Number: TypeAlias = Series | Value  # what does not depend on n stays a closed form
_MULTIPLIED = 32  # whole powers up to this are multiplied out, and so stay exact
UNIT_RANGE = fmpq(-1), fmpq(1)
_SMALL_TERMS = 4  # of a series in what falls exponentially; each is a piece of its own
_SLOWEST = 1 / 4  # power of n, below which a count gets no more terms
_FINEST = 20  # terms for each power of n, which is what n^(-1/20) needs


def settled(x: Any) -> Any:
    return x.settled() if type(x) is Series else x


class Elementary(Frame, Arithmetic[Number]):
    """`has_whole_n` says that n runs over whole numbers only. Otherwise it is real."""

    def __init__(
        self, exact: WithSymbols, depth: int, start: int | None = None, has_whole_n: bool = False
    ) -> None:
        super().__init__(depth, start)
        self.exact, self.n, self.has_whole_n = exact, Series(self, {LINEAR: ONE}), has_whole_n
        self.is_centred = False  # whether a count's deviation, which may be large, is a symbol
        self.uses_whole_n = False  # whether anything has turned on that, and must be said
        self._swings: dict[object, Form] = {}
        self._floors: dict[Form, Series] = {}  # u - floor(u), and the u

    def rational(self, value: fmpq) -> mpq:
        return self.exact.rational(value)

    def varies(self, x: Number) -> bool:
        return type(x) is Series

    def shown(self, x: Number) -> str:
        x = settled(x)
        return str(x) if type(x) is Series else self.exact.shown(x)

    def _swing(self, name: str, x: Series, span: spans.Span) -> Form:
        """A bounded function of x. It is the same one each time only if x is known exactly."""
        if self.is_centred:
            raise NoExpansion("its terms do not settle near the mean count")
        if x.rest:
            return swing(span)
        return self._swings.setdefault(
            (name, *x.terms.items(), None, *x.scale.items()), swing(span)
        )

    def _require_fixed(self, *values: Value) -> None:
        """A remainder may hide powers of a count's deviation, but no other function of it."""
        if self.is_centred and any(x.kind == REAL for value in values for x in symbols_in(value)):
            raise NoExpansion("its terms do not settle near the mean count")

    def plain(self, x: Series) -> Series:
        return x.plain((mpq(-self.depth), ZERO))

    def near(self, x: Series) -> tuple[Value, Series]:
        """The limit of what does not grow, and the distance from it."""
        plain = self.plain(x)
        if plain.rest and plain.rest >= FLAT:
            raise Deeper
        if (plain.top() or FLAT) > FLAT:
            raise NoExpansion("it keeps swinging as its argument grows")
        limit = plain.terms.get(FLAT, ZERO)
        self._require_fixed(limit)
        return limit, x - limit

    def taylor(
        self, u: Series, coefficient: Callable[[int], Value], bound: Callable[[int, arb, arb], arb]
    ) -> Series:
        """A power series in u, which tends to 0.

        For u from low to high, the terms from the kth on total at most `bound(k, low, high)` |u|^k.
        """
        if u.top() is None:
            return self.lifted(coefficient(0))
        plain = self.plain(u)
        top, size = plain.height()
        if top >= FLAT:
            raise Deeper
        low, high = plain.span() if self.start else (NOTHING, NOTHING)

        def rest(count: int) -> arb:
            return bound(count, low.min(0), high.max(0)) if self.start else NOTHING

        if u.scale:
            total, power = self.lifted(coefficient(0)), u
            for k in range(1, _SMALL_TERMS):
                total, power = total + power * coefficient(k), power * u
            return total + self.roughly(power, rest(_SMALL_TERMS))
        if self.is_centred and not top[0]:
            raise NoExpansion("its terms fall only like powers of a logarithm")
        needed = (
            int(self.depth / -float(top[0])) if top[0] < -1 / mpq(_FINEST) else _FINEST * self.depth
        )
        count = 2 + (needed if top[0] else self.depth)
        floor, power, parts = plus(FLAT, top, count), u.shifted(FLAT), [self.lifted(coefficient(0))]
        for k in range(1, count):
            parts.append(power * coefficient(k))
            power = power.times(u, floor)
        return self.sum(parts, [(floor, rest(count) * size**count)])

    def _split(self, x: Series) -> tuple[Power, Value, Series]:
        """x is e^scale c power (1 + u)."""
        power, c = x.lead()
        x.direction()
        if x.pieces and (first := x - Series(self, {power: c}, [], x.scale)).scale != x.scale:
            u = first.scaled(plus(FLAT, power, -1), (-x.exponent()).terms)
        else:
            u = x.bracket()
            del u.terms[FLAT]
        u *= self.exact.power(c, -ONE)
        if self.start and not self.plain(u).span()[0] > -1:
            raise Early
        return power, c, u

    def log(self, x: Series) -> Series:
        (rate, logs), c, u = self._split(x)
        if logs:
            raise NoExpansion("it needs the logarithm of a logarithm")
        series = self.taylor(
            u,
            lambda k: mpq((-1) ** (k + 1), k) if k else ZERO,
            lambda k, low, high: 1 / (k * (1 + low)),
        )
        first = Series(self, {LOGARITHM: form_of(rate), FLAT: self.exact.log(c)})
        return series + self.sum([x.exponent(), first])

    def _rate(self, c: Value) -> Rate:
        """As much of a coefficient as can be a power of n."""
        return terms_of(c).get(UNIT, ZERO) if any(symbols_in(c)) else rate_of(c)

    def exp(self, x: Series) -> Series:
        terms = self.plain(x).terms
        scale = {power: c for power, c in terms.items() if power > FLAT and not is_zero(c)}
        limit, u = self.near(x - Series(self, {k: c for k, c in terms.items() if k > FLAT}))
        self._require_fixed(*scale.values())
        if self.start and has_sum_inside(limit):  # or parts that cancel become separate factors
            limit = tidied(limit)
            scale = {power: tidied(c) for power, c in scale.items()}
        rate = self._rate(scale.get(LOGARITHM, ZERO))
        scale[LOGARITHM] = scale.get(LOGARITHM, ZERO) - form_of(rate)
        if any(power < LOGARITHM for power in scale):
            raise NoExpansion("it lies between the powers of n and those of its logarithm")
        series = self.taylor(
            u,
            lambda k: mpq(1, math.factorial(k)),
            lambda k, low, high: high.exp() / math.factorial(k),
        )
        return (series * self.exact.exp(limit)).scaled((rate, ZERO), Series(self, scale).terms)

    def power(self, x: Number, y: Number) -> Any:
        if type(x) is not Series or type(y) is not mpq:
            return self[EXP](y * self[LOG](x))
        if y.denominator == 1 and 0 < y <= _MULTIPLIED:
            return math.prod([x] * int(y - 1), start=x)
        return self.raised(x, y)

    def raised(self, x: Series, y: mpq) -> Series:
        power, c, u = self._split(x)
        binomials = [ONE]

        def binomial(k: int) -> mpq:
            while len(binomials) <= k:
                binomials.append(binomials[-1] * (y + 1 - len(binomials)) / len(binomials))
            return binomials[k]

        def bound(k: int, low: arb, high: arb) -> arb:
            most = (1 + (low if y < k else high)) ** self.ball(y - k)
            if y < k:  # Cauchy's form of the remainder, which is better where u is far below 0
                most = most.min(k * ((1 + low) ** self.ball(y - 1)).max(1))
            return self.size(binomial(k)) * most

        series = self.taylor(u, binomial, bound) * self.exact.power(c, y)
        return series.scaled((power[0] * y, power[1] * y), (x.exponent() * y).terms)

    def sin(self, x: Series, quarters: int = 0) -> Series:
        """The sine, or with one quarter turn the cosine."""
        if x.grows():
            return self.lifted(self._swing("cos" if quarters else "sin", x, UNIT_RANGE))
        limit, u = self.near(x)
        sine, cosine = self.exact.sin(limit), self.exact.cos(limit)
        cycle = sine, cosine, -sine, -cosine
        return self.taylor(
            u,
            lambda k: cycle[(k + quarters) % 4] / mpq(math.factorial(k)),
            lambda k, low, high: 1 / arb(math.factorial(k)),
        )

    def atan(self, x: Series) -> Any:
        if x.grows():
            return PI_FORM * mpq(sign(x), 2) - self[ATAN](1 / x)
        limit, u = self.near(x)
        if limit:  # the addition theorem, which holds while this divisor is positive
            sign(divisor := x * limit + 1)
            u = u / divisor
        series = self.taylor(
            u, lambda k: mpq(k % 2 * (-1) ** (k // 2), k or 1), lambda k, low, high: 1 / arb(k)
        )
        return series + self.exact.atan(limit)

    def at(
        self, series: Series, x: Series, coefficient: Callable[[Value], Number] = lambda c: c
    ) -> Series:
        """A series at an x that grows."""
        if series.pieces:
            return sum((self.at(piece, x, coefficient) for piece in series.pieces), self.lifted(0))
        if series.scale:
            exponent = self.at(series.exponent(), x, coefficient)
            return self.at(series.shifted(FLAT), x, coefficient) * self.exp(exponent)
        logarithm = self.log(x)

        def power(j: Rate, logs: mpq) -> Series:
            return self.lifted(self[POWER](x, form_of(j)) if j else 1) * (
                self[POWER](logarithm, logs) if logs else 1
            )

        terms = (power(*k) * coefficient(c) for k, c in series.terms.items())
        total = sum(terms, self.lifted(0))
        return sum((self.roughly(power(*k), size) for k, size in series.rests), total)

    def depth_in(self, m: Series) -> int:
        """The depth in a growing m that gives the depth in n."""
        if not m.grows():
            raise NoExpansion("its count does not grow")
        return 1 if m.scale else math.ceil(self.depth / max(float(m.lead()[0][0]), _SLOWEST))

    def roughly(self, x: Series, size: arb) -> Series:
        """Something that is at most `size` times x."""
        top, height = x.height()
        return Series(self, {}, [(top, height * size)], x.scale)
