"""The asymptotic arithmetic: the elementary functions and Stirling's series, with their bounds."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from flint import arb, fmpq
from gmpy2 import mpq

from exactbeta.arithmetic.exact.arithmetic import exact_value
from exactbeta.arithmetic.exact.elementary import PI_FORM
from exactbeta.arithmetic.exact.forms import HALF, ONE, UNIT, ZERO, Value, terms_of, to_flint
from exactbeta.arithmetic.exact.symbols import REAL, WithSymbols, symbols_in
from exactbeta.kernels.gamma import polygamma
from exactbeta.primitives.elementary import ATAN, EXP, LOG, POWER
from exactbeta.primitives.gamma import DIGAMMA, LOG_GAMMA, POLYGAMMA
from exactbeta.primitives.protocol import Arithmetic, Primitive, Rule, sign
from exactbeta.support import limits
from exactbeta.support.errors import NoExpansion
from exactbeta.support.work import V, extra_bits

from .numbers import FLAT, LOGARITHM, NOTHING, Deeper, Early, Frame, Power, Series, is_zero, plus

Number: TypeAlias = Series | Value  # what does not depend on n stays a closed form
_MULTIPLIED = 32  # whole powers up to this are multiplied out, and so stay exact
_FINEST = 20  # terms for each power of n, which is what n^(-1/20) needs


def settled(x: Any) -> Any:
    return x.settled() if type(x) is Series else x


class Asymptotic(Frame, Arithmetic[Number]):
    """With a `start`, n is whole. Without one, it is any n at which the counts are whole."""

    def __init__(self, exact: WithSymbols, depth: int, start: int | None = None) -> None:
        super().__init__(depth, start)
        self.exact, self.n = exact, Series(self, {(ONE, ZERO): ONE})
        self.is_centred = False  # whether a count's deviation, which may be large, is a symbol
        self.memo: dict[object, Any] = {}

    def rational(self, value: fmpq) -> mpq:
        return self.exact.rational(value)

    def varies(self, x: Number) -> bool:
        return type(x) is Series

    def shown(self, x: Number) -> str:
        x = settled(x)
        return str(x) if type(x) is Series else self.exact.shown(x)

    def rule(self, primitive: Primitive) -> Rule[Number]:
        return partial(self._apply, primitive)

    def _apply(self, primitive: Primitive, *args: Any) -> Any:
        args = (*map(settled, args),)
        if Series not in map(type, args):
            if not (primitive is POWER and type(args[1]) is mpq and args[1].denominator == 1):
                self._require_fixed(*args)
            return self.exact.rule(primitive)(*args)
        if rule := primitive.asymptotic or primitive.composite:
            return settled(rule(self, *args))
        raise NoExpansion(f"{primitive.name} has no expansion in powers and logarithms")

    def call(self, formula: Callable[..., Any], args: Any, guard: int) -> Any:
        return settled(formula(self, *args))

    def is_whole(self, x: Number) -> bool:
        if type(x := settled(x)) is not Series:
            return self.exact.is_whole(x)
        if not self.start and self.grows(x) and sign(x) > 0:
            return True
        if not self.start and not self.grows(x) and sign(self.near(x)[1]):
            return False
        numbers = [*x.terms.values(), *(j if j >= 0 and not k else HALF for j, k in x.terms)]
        if x.rest or x.scale or any(getattr(c, "denominator", 0) != 1 for c in numbers):
            raise NoExpansion("it is not known to be whole for every n")
        return True

    def alternating(self, count: Number) -> Number:
        if type(count := settled(count)) is Series:
            raise NoExpansion("its sign keeps changing")
        return self.exact.alternating(count)

    def grows(self, x: Series) -> bool:
        if x.scale:
            return x.exponent().direction() > 0 and (
                x.exponent().lead()[0] > LOGARITHM or x.lead()[0] >= FLAT
            )
        return (x.top() or FLAT) > FLAT and bool(x.lead())

    def _require_fixed(self, *values: Value) -> None:
        """A remainder may hide powers of a count's deviation, but no other function of it."""
        if self.is_centred and any(x.kind == REAL for value in values for x in symbols_in(value)):
            raise NoExpansion("its terms do not settle near the mean count")

    def near(self, x: Series) -> tuple[Value, Series]:
        """The limit of what does not grow, and the distance from it."""
        x = x.plain((mpq(-self.depth), ZERO))
        if x.rest and x.rest >= FLAT:
            raise Deeper
        if (x.top() or FLAT) > FLAT:
            raise NoExpansion("it keeps swinging as its argument grows")
        limit = x.terms.get(FLAT, ZERO)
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
        top, size = u.height()
        if top >= FLAT:
            raise Deeper
        if self.is_centred and not top[0]:
            raise NoExpansion("its terms fall only like powers of a logarithm")
        count = 2 + (min(int(self.depth / -top[0]), _FINEST * self.depth) if top[0] else self.depth)
        floor, power, parts = plus(FLAT, top, count), u, [self.lifted(coefficient(0))]
        for k in range(1, count):
            parts.append(power * coefficient(k))
            power = power.times(u, floor)
        low, high = u.span() if self.start else (NOTHING, NOTHING)
        rest = bound(count, low.min(0), high.max(0)) * size**count if self.start else NOTHING
        return self.sum(parts, [(floor, rest)])

    def _split(self, x: Series) -> tuple[Power, Value, Series]:
        """x is e^scale c power (1 + u)."""
        power, c = x.lead()
        x.direction()
        u = x.bracket()
        del u.terms[FLAT]
        u *= self.exact.power(c, -ONE)
        if self.start and not u.span()[0] > -1:
            raise Early
        return power, c, u

    def log(self, x: Series) -> Series:
        (rate, logs), c, u = self._split(x)
        if logs:
            raise NoExpansion("it needs the logarithm of a logarithm")
        series = self.taylor(
            u,
            lambda k: mpq((-1) ** (k + 1), k) if k else ZERO,
            lambda k, low, high: 1 / (k * (1 + low) ** k),
        )
        return self.sum(
            [series, x.exponent(), Series(self, {LOGARITHM: rate, FLAT: self.exact.log(c)})]
        )

    def exp(self, x: Series) -> Series:
        x = x.plain((mpq(-self.depth), ZERO))
        scale = {power: c for power, c in x.terms.items() if power > FLAT and not is_zero(c)}
        limit, u = self.near(Series(self, {k: c for k, c in x.terms.items() if k <= FLAT}, x.rests))
        self._require_fixed(*scale.values())
        rate = terms_of(scale.get(LOGARITHM, ZERO)).get(UNIT, ZERO)
        scale[LOGARITHM] = scale.get(LOGARITHM, ZERO) - rate
        if any(power < LOGARITHM for power in scale):
            raise NoExpansion("it lies between the powers of n and those of its logarithm")
        series = self.taylor(
            u,
            lambda k: mpq(1, math.factorial(k)),
            lambda k, low, high: high.exp() / math.factorial(k),
        )
        return (series * self.exact.exp(limit)).shifted((rate, ZERO), Series(self, scale).terms)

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
            return self.size(binomial(k)) * (1 + (low if y < k else high)) ** self.ball(y - k)

        series = self.taylor(u, binomial, bound) * self.exact.power(c, y)
        return series.shifted((power[0] * y, power[1] * y), (x.exponent() * y).terms)

    def sin(self, x: Series, quarters: int = 0) -> Series:
        """The sine, or with one quarter turn the cosine."""
        if self.grows(x):
            raise NoExpansion("it keeps swinging")
        limit, u = self.near(x)
        sine, cosine = self.exact.sin(limit), self.exact.cos(limit)
        cycle = sine, cosine, -sine, -cosine
        return self.taylor(
            u,
            lambda k: cycle[(k + quarters) % 4] / mpq(math.factorial(k)),
            lambda k, low, high: 1 / arb(math.factorial(k)),
        )

    def atan(self, x: Series) -> Any:
        if self.grows(x):
            return PI_FORM * mpq(sign(x), 2) - self[ATAN](1 / x)
        limit, u = self.near(x)
        if limit:  # the addition theorem, which holds while this divisor is positive
            sign(divisor := x * limit + 1)
            u = u / divisor
        series = self.taylor(
            u, lambda k: mpq(k % 2 * (-1) ** (k // 2), k or 1), lambda k, low, high: 1 / arb(k)
        )
        return series + self.exact.atan(limit)

    def log_gamma(self, x: Number, order: int = 0) -> Any:
        """The derivative of this order of ln Gamma."""
        if type(x := settled(x)) is not Series:
            if order < 2:
                return self.exact[DIGAMMA if order else LOG_GAMMA](x)
            return self.exact[POLYGAMMA](mpq(order - 1), x)
        if self.grows(x):
            if sign(x) < 0:
                raise NoExpansion("it keeps passing poles")
            return self._stirling(x, order)
        limit, u = self.near(x)
        if limit and sign(limit) > 0:

            def bound(k: int, low: arb, high: arb) -> arb:
                if not (least := self.ball(limit) + low) > 0:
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

    def at(self, series: Series, x: Series) -> Series:
        """A series without an exponential factor, at an x that grows."""
        logarithm = self.log(x)

        def power(j: mpq, logs: mpq) -> Series:
            return self.lifted(self[POWER](x, j) if j else 1) * (
                self[POWER](logarithm, logs) if logs else 1
            )

        total = sum((power(*k) * c for k, c in series.terms.items()), self.lifted(0))
        return sum((self.roughly(power(*k), size) for k, size in series.rests), total)

    def roughly(self, x: Series, size: arb) -> Series:
        """Something that is at most `size` times x."""
        top, height = x.height()
        return Series(self, {}, [(top, height * size)], x.scale)


def with_series(compute: Callable[[Asymptotic], V], depth: int, start: int | None = None) -> V:
    """What `compute` gives in the asymptotic arithmetic."""

    def run(exact: Any) -> Any:
        with extra_bits(128):
            return compute(Asymptotic(exact, depth, start))

    # Long expansions have long coefficients, and take the time of a closed form of that size.
    found: Any = exact_value(run, limits.BUDGET * max(1, depth**3 // 8000), WithSymbols)
    return found  # type: ignore[no-any-return]
