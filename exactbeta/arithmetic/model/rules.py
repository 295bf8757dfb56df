"""The models of the primitives. docs/proofs.md has the bounds."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import Any, cast

from flint import arb, arb_series, ctx, fmpq

from exactbeta.kernels import gamma
from exactbeta.kernels.balls import ONE, Scalar, magnitude
from exactbeta.kernels.tail_bounds import beta_radii, beta_tail_bound, log_moment_bound
from exactbeta.kernels.truth import YES, at_most, less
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
    XLOGX,
    asin_slope,
    atan_slope,
)
from exactbeta.primitives.gamma import (
    DIGAMMA,
    GAMMA,
    LOG_GAMMA,
    POLYGAMMA,
    gamma_by_logarithm,
    polygamma_by_reflection,
)
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Formula, Primitive, sign
from exactbeta.primitives.tails import LOWER_TAIL, QUANTILE, LogMoment, density
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits, spend

from .implicit import Equation, solution
from .interpolation import Smooth, interpolated
from .numbers import Value
from .spans import EVERYTHING
from .tools import STEP_COST, Tools

_HIGHEST_ORDER = 1000  # of polygamma; its series is that much longer
_BELOW_1_OVER_E, _ABOVE_1_OVER_E = fmpq(367, 1000), fmpq(368, 1000)


def _xlogx_model(ar: Tools, x: Value) -> Value:
    """It falls from 0 to -1/e, at 1/e, and then rises."""
    low, high = ar.exact_span(x)
    if at_most(0, low) is not YES or not arb(high).is_finite():
        raise Unresolved("x ln x has no bound there")
    first, last = (arb(collapsed(XLOGX.ball(end)) if sign(end) else 0) for end in (low, high))
    is_monotonic = less(high, _BELOW_1_OVER_E) is YES or less(_ABOVE_1_OVER_E, low) is YES
    span = (first.min(last) if is_monotonic else -_ABOVE_1_OVER_E), first.max(last)
    return ar.within(x * ar[LOG](x), span)


def _wave_model(name: str, ar: Tools, x: Value) -> Value:
    """Each derivative of a sine or a cosine is at most 1."""
    values = getattr(ar.hull(x), name)()
    span = values.lower().max(-1), values.upper().min(1)
    return ar.by_series(
        x,
        methodcaller(name),
        lambda centre: arb(ar.block.order / 8),
        lambda centre, reach, n: reach**n / arb(n + 1).gamma(),
        span if values.is_finite() else (-ONE, ONE),
    )


def _asin_end(x: Scalar) -> Scalar:
    return (
        collapsed(ASIN.ball(x)) if -1 < x < 1 else arb.pi() / 2 * (x if x in (-1, 1) else arb(0, 1))
    )


_LEAST_LOG_GAMMA = fmpq(-1215, 10000)  # it is -0.121486..., at 1.4616...


_BEFORE_TURN, _AFTER_TURN = fmpq(146, 100), fmpq(147, 100)


def _series_model(ar: Tools, x: Value, order: int, span: tuple[Scalar, Scalar]) -> Value:
    """The derivative of this order of ln Gamma, for x > 0."""

    def series(point: arb_series) -> arb_series:
        ctx.cap = max(ctx.cap, point.prec + order)
        # Each of Arb's coefficients has fewer good bits than the last, above all near the poles.
        size = max(magnitude(point.coeffs()[0]), 0)
        with extra_bits(point.prec * (size + 2 if size < 12 else 3 if size < 32 else 0)):
            result = arb_series(point.coeffs(), prec=point.prec + order).lgamma()
        for _ in range(order):
            result = result.derivative()
        return result

    def tail(c: arb, h: arb, n: int) -> arb:
        """The nth coefficient is zeta(s,c) (s-1)!/n!, and zeta(s,c) c^s <= 1 + c/(s-1)."""
        s = n + order
        ratio = h / c * max(fmpq(s, n + 1), fmpq(1))
        first = (1 + c / (s - 1)) * (h / c) ** n / c**order * arb(s).gamma() / arb(n + 1).gamma()
        return first / (1 - ratio) if ratio < 1 else arb("inf")

    return ar.by_series(x, series, lambda centre: centre, tail, span)


def _log_gamma_model(ar: Tools, x: Value) -> Value:
    """It falls from infinity, and then rises again."""
    low, high = ar.exact_span(x)
    first, last = (_at_end(gamma.log_gamma, end) for end in (low, high))
    span: tuple[Scalar, Scalar]
    if less(_AFTER_TURN, low) is YES:
        span = first, last
    elif less(high, _BEFORE_TURN) is YES:
        span = last, first
    else:
        span = _LEAST_LOG_GAMMA, first.max(last) if (first + last).is_finite() else arb("inf")
    return _series_model(ar, x, 0, span)


def _at_end(function: Callable[[Scalar], Scalar], end: Scalar) -> arb:
    """At an exact end of a range of positive numbers, where the function is infinite at 0."""
    return arb(function(end)) if sign(end) > 0 and arb(end).is_finite() else arb("inf")


def _digamma_model(ar: Tools, x: Value) -> Value:
    if sign(x) > 0:
        return _series_model(ar, x, 1, ar.span_by_ends(DIGAMMA, x))
    return polygamma_by_reflection(ar, 0, x)  # type: ignore[type-var]


def _polygamma_model(ar: Tools, m: Value, x: Value) -> Value:
    if type(m) is not fmpq or m > _HIGHEST_ORDER:
        raise Unresolved("polygamma has no bound there")
    if sign(x) < 0:
        return polygamma_by_reflection(ar, int(m.p), x)  # type: ignore[type-var]
    order, (low, high) = int(m.p), ar.exact_span(x)
    near = abs(_at_end(partial(gamma.polygamma, order), low))
    far = abs(gamma.polygamma(order, high)) if arb(high).is_finite() else arb(0)
    return _series_model(ar, x, order + 1, (far, near) if order % 2 else (-near, -far))


_TAIL = Smooth(LOWER_TAIL.ball, beta_tail_bound, beta_radii, has_two_shapes=True)


def _tail_model(ar: Tools, x: Value, a: Value, b: Value) -> Value:
    span, (low, high) = ar.span_by_ends(LOWER_TAIL, x, a, b), ar.span(x)
    if not (low > 0 and high < 1):
        return ar.ranging(span)
    if not (isinstance(a, Enclosure) and isinstance(b, Enclosure)):
        spend(10 * STEP_COST)  # for the two ends
        return interpolated(ar, _TAIL, (x, a, b), span)
    slope = partial(cast(Formula, density), a=a, b=b)
    return ar.by_integral(x, lambda x: LOWER_TAIL.ball(x, a, b), slope, span)


def log_moment_model(moment: LogMoment, ar: Tools, x: Value, a: Value, b: Value) -> Value:
    if not (sign(x) > 0 and sign(1 - x) > 0):
        raise Unresolved("a tail has no slope there")
    function = Smooth(moment.ball, partial(log_moment_bound, *moment.orders), beta_radii, True)
    return interpolated(ar, function, (x, a, b), EVERYTHING)


def quantile_model(quantile: Primitive, tail: Primitive, ar: Tools, *args: Value) -> Value:
    """The tail takes x and then the shapes, and its inverse takes a level in place of x."""
    least, most = quantile.bounds
    span, slope = ar.span_by_ends(quantile, *args), tail.slopes[0]
    assert slope is not None

    def solve(*point: Enclosure) -> Enclosure:
        if not quantile.is_defined(*map(collapsed, point)):
            raise Unresolved("a guess has left the range")
        return quantile.ball(*point)

    def excess(inner: Any, x: Any) -> Any:
        low, high = ar.span(inner.bare(x))
        if not (less(least, low) is YES and less(high, most) is YES):
            raise Unresolved("a guess has left the range")
        return inner[tail](x, *args[1:]) - args[0]

    spend(10 * STEP_COST)  # for the two ends
    if not (ar.block.bits and all(ar.lifted(x).error.is_finite() for x in args)):
        return ar.ranging(span)
    equation = Equation(
        excess, (least, most), solve, args, lambda _, x: slope(ar, None, x, *args[1:])
    )
    return solution(ar, equation, span)


def _asin_model(ar: Tools, x: Value) -> Value:
    return ar.by_integral(x, ASIN.ball, asin_slope, ar.span_by(_asin_end, x))


def _atan_model(ar: Tools, x: Value) -> Value:
    return ar.by_integral(x, ATAN.ball, atan_slope, ar.span_by(lambda end: arb(end).atan(), x))


RULES: dict[Primitive, Formula] = {
    FLOOR: Tools.floor,
    STEP: Tools.step,
    LOG: Tools.log,
    EXP: Tools.exp,
    POWER: Tools.power,
    XLOGX: _xlogx_model,
    SIN: partial(_wave_model, "sin"),
    COS: partial(_wave_model, "cos"),
    ASIN: _asin_model,
    ATAN: _atan_model,
    GAMMA: gamma_by_logarithm,
    LOG_GAMMA: _log_gamma_model,
    DIGAMMA: _digamma_model,
    POLYGAMMA: _polygamma_model,
    LOWER_TAIL: _tail_model,
    QUANTILE: partial(quantile_model, QUANTILE, LOWER_TAIL),
}
