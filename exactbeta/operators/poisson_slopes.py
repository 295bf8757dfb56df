"""The Poisson mean of a body g as a function of the mean count m. docs/proofs.md has the bounds.

Its derivative of order j is the mean of the jth forward difference of g.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from math import comb, factorial
from typing import Any

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.numbers import Series
from exactbeta.arithmetic.asymptotic.powers import LINEAR
from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.dual import bare
from exactbeta.arithmetic.exact.forms import ONE, ZERO, Value
from exactbeta.arithmetic.exact.symbols import symbols_in
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.continuous import Continuous
from exactbeta.arithmetic.model.numbers import Model
from exactbeta.kernels.balls import identity, magnitude, power_of_two
from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.elementary import EXP
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity, sign
from exactbeta.support.errors import DomainError, NoExpansion, Refused
from exactbeta.support.work import MEMO, extra_bits, spend

from .bernstein import poisson_mixed
from .body import Operator, differences, mapped, moving, widened
from .closed_means import under_count
from .endless import ONWARDS, Endless, endless_mean
from .large_means import far_mean
from .laws import POISSON

_GROWTH_DEPTH = 4  # of the series that shows how fast a body grows
_BOUND_BITS = 40  # of a mean that is only a bound


def _sizes(order: int, ar: Arithmetic[Any], function: Fixed, k: Any) -> Any:
    """At least the size of the difference of this order."""
    terms = (ar.absolute(function(ar, k + step)) * comb(order, step) for step in range(order + 1))
    return sum(terms, ar.integer(0))


def _damped(body: Body, fall: fmpq, *captured: Enclosure) -> arb:
    """A number B such that no term is larger than B e^(fall k); or infinity."""
    key = "damped", body.key, fall, *(identity(collapsed(x)) for x in captured)
    if body.key is not None and (known := MEMO.get(key)) is not None:
        return arb(known)
    terms = mapped(
        body,
        ("damped", fall),
        lambda ar, f, k: ar.absolute(f(ar, k)) * ar[EXP](-k * ar.rational(fall)),
    )
    size = spans.INFINITY
    with suppress(Refused, DomainError), extra_bits(_BOUND_BITS - ctx.prec):
        total = Endless("sum", terms, ONWARDS).ball(fmpq(0), fmpq(0), *captured)
        size = size if isinstance(total, Infinity) else arb(collapsed(total)).upper()
    spend(0)  # the caller's own allowance may be the one that was met
    return MEMO.keep(key, size)


class PoissonSlope(Operator):
    """Of m and the body's arguments."""

    def __init__(self, body: Body, order: int) -> None:
        self.body, self.order = body, order
        super().__init__(
            "expectation",
            ("poisson slope", body.key, order),
            self._enclosure,
            exact=self._exactly,
            model=self._model,
            asymptotic=self._series,
            dual=self._with_slope,
            composite=self._by_sum,
            continuous=True,
        )

    def of_order(self, order: int) -> "PoissonSlope":
        return PoissonSlope(self.body, order)

    def _by_sum(self, ar: Any, *args: Any) -> Any:
        return endless_mean(POISSON, ar, differences(self.body, self.order), *args)

    def _enclosure(self, m: Enclosure, *captured: Enclosure) -> Any:
        return self._by_sum(BALL, m, *captured)

    def _model(self, ar: Any, m: Any, *captured: Any) -> Any:
        # The terms outside a window are only bounded, so a jump in them would go unseen.
        may_jump = isinstance(ar, Continuous) and any(map(ar.varies, captured))
        if ar.is_linear(m) and not may_jump:
            body, hulls = (
                differences(self.body, self.order),
                [ar.hull(x) if ar.varies(x) else x for x in captured],
            )
            fall = power_of_two(-max(magnitude(ar.hull(m).abs_upper()), 0) - 2).fmpq()
            if (size := _damped(body, fall, *hulls)).is_finite():
                return poisson_mixed(ar, body, m, (size, fall), *captured)
        return self._by_sum(ar, m, *captured)

    def _termwise(self, ar: Any, m: Any, *captured: Any) -> Any:
        """Only the terms move. If their slopes stay below an exponential, it has their mean."""
        values, slopes = [*map(ar.value, captured)], [x.slope for x in captured if ar.moves(x)]
        if all(isinstance(x, Enclosure) for x in (*values, *slopes)):
            slope = moving(self.body, [*map(ar.moves, captured)])
            room = (widened(x.value) if ar.moves(x) else x for x in captured)
            if _damped(slope, fmpq(1), *room, *slopes).is_finite():
                mean = ar.base.rule(PoissonSlope(slope, self.order))(m, *values, *slopes)
                return ar.pair(ar.base.rule(self)(m, *values), mean)
        return self._by_sum(ar, m, *captured)

    def _with_slope(self, ar: Any, m: Any, *captured: Any) -> Any:
        """Below an exponential, the mean is a power series in m that converges everywhere."""
        if type(m) is Model:
            return self._termwise(ar, m, *captured)
        is_plain = all(isinstance(x, Enclosure) for x in captured) and sign(bare(m)) > 0
        if not (is_plain and _damped(self.body, fmpq(1), *captured).is_finite()):
            return self._by_sum(ar, m, *captured)
        value, slope = (
            ar.base[self.of_order(self.order + step)](ar.value(m), *captured) for step in (0, 1)
        )
        return ar.pair(value, slope * ar.slope(m))

    def check_growth(self, exact: Any, captured: Sequence[Value]) -> None:
        """The body grows no faster than an exponential, so that every mean of it is finite."""
        ar = Asymptotic(exact, _GROWTH_DEPTH, None, has_whole_n=True)
        function = self.body.fix(ar, *captured)
        first, far = function(ar, ZERO), function(ar, ar.n)
        is_fast = type(far) is Series and max(far.scale, default=LINEAR) > LINEAR and far.grows()
        if is_fast or Infinity in (type(first), type(far)):
            raise NoExpansion("its terms are not known to stay below an exponential of the count")
        if any(any(symbols_in(x)) for x in captured):
            return
        # This fails at a count without a value.
        if isinstance(self.of_order(0)._by_sum(exact, ONE, *captured), Infinity):
            raise NoExpansion("one of its terms is infinite")

    def _exactly(self, ar: Any, m: Any, *captured: Any) -> Any:
        if not m:
            return self._by_sum(ar, m, *captured)
        function = differences(self.body, self.order).fix(ar, *captured)
        if (form := under_count(partial(function, ar), POISSON, m)) is not None:
            return form
        if any(any(symbols_in(x)) for x in (m, *captured)):
            self.check_growth(ar, captured)
        elif not self.order and isinstance(total := self._by_sum(ar, m, *captured), Infinity):
            return total  # a slope is taken only of a mean that is finite everywhere
        return ar.unknown(self, m, *captured)

    def largest(self, ar: Asymptotic, most: arb, *captured: Value) -> arb:
        """A bound on its size for 0 <= m <= most."""
        sizes = mapped(self.body, ("sizes", self.order), partial(_sizes, self.order))
        if not most.is_finite():
            raise NoExpansion("its mean count has no bound")
        top, balls = most.upper().ceil().max(1).fmpq(), [*map(ar.ball, captured)]
        with extra_bits(_BOUND_BITS - ctx.prec):
            mean = PoissonSlope(sizes, 0).ball(top, *balls)
        if isinstance(mean, Infinity):
            raise NoExpansion("its mean is infinite")
        return arb(collapsed(mean)) * arb(top).exp()

    def _series(self, ar: Asymptotic, m: Any, *captured: Any) -> Any:
        if any(map(ar.varies, captured)):
            raise NoExpansion("a Poisson mean has one only in its mean count")
        self.check_growth(ar.exact, captured)
        if m.grows():
            expand = partial(far_mean, differences(self.body, self.order), captured)
            return ar.in_terms_of(m, ar.depth_in(m), expand)
        limit, u = ar.near(m)

        def coefficient(k: int) -> Any:
            return ar.exact[self.of_order(self.order + k)](limit, *captured) / factorial(k)

        def bound(k: int, low: arb, high: arb) -> arb:
            most = ar.ends(limit)[1] + high
            return self.of_order(self.order + k).largest(ar, most, *captured) / factorial(k)

        return ar.taylor(u, coefficient, bound)
