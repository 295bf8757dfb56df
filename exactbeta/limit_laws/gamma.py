"""The two tails of the Gamma distribution of unit scale, and its quantile."""

from functools import partial
from math import prod
from typing import TYPE_CHECKING, Any

from flint import arb

from exactbeta.kernels.balls import ONE, ZERO
from exactbeta.kernels.gamma_tails import gamma_quantile, gamma_tails
from exactbeta.kernels.tail_bounds import gamma_radii, gamma_tail_bound
from exactbeta.kernels.truth import YES, less
from exactbeta.operators.body import body_of
from exactbeta.operators.integrals import integral
from exactbeta.primitives.elementary import EXP, LOG
from exactbeta.primitives.gamma import DIGAMMA, LOG_GAMMA
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Primitive, T, sign
from exactbeta.primitives.tails import either
from exactbeta.support.errors import Unresolved

from . import normal
from .undoing import undone

if TYPE_CHECKING:
    from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
    from exactbeta.arithmetic.exact.arithmetic import Exact

_RISING, _FALLING = 1, -1  # the lower tail, and the upper


def density(ar: Arithmetic[T], x: T, a: T) -> T:
    """For x > 0."""
    return ar[EXP]((a - 1) * ar[LOG](x) - x - ar[LOG_GAMMA](a))


def _tail(way: int, x: Enclosure, a: Enclosure) -> Enclosure:
    return either(*gamma_tails(collapsed(x), collapsed(a))[::way])


def _scored(ar: Arithmetic[T], x: T, a: T) -> T:
    return (ar[LOG](x) - ar[DIGAMMA](a)) * density(ar, x, a)


def _shape_slope(ar: Arithmetic[T], x: T, a: T) -> T:
    """Of the lower tail. Either side of x is right; that away from the mean keeps its digits."""
    try:
        is_above = sign(ar.bare(x - a)) > 0
    except Unresolved:
        is_above = False
    start = ar.infinity() if is_above else ar.integer(0)
    return ar.with_sign(integral(True, ar, body_of(_scored, "t"), start, x, a), -1)


def _exact_upper(ar: "Exact", x: Any, a: Any) -> Any:
    if (level := undone(QUANTILE, x, a)) is not None:
        return 1 - level
    if 2 * a == 1:
        return 2 * ar[normal.TAIL](-ar.power(2 * x, a))
    if getattr(a, "denominator", 0) != 1:
        return ar.unknown(UPPER, x, a)
    terms = ar.short_series(lambda k: x / (k + 1), int(a), x)
    return ar.too_large(UPPER, x, a) if terms is None else ar.exp(-x) * terms


def _model(way: int, ar: Any, x: Any, a: Any) -> Any:
    from exactbeta.arithmetic.model.interpolation import Smooth, interpolated

    primitive = LOWER if way == _RISING else UPPER
    if not ar.span(x)[0] > 0:
        return ar.by_range(x, a, primitive=primitive)
    if ar.varies(a):
        function = Smooth(primitive.ball, partial(gamma_tail_bound, way == _FALLING), gamma_radii)
        return interpolated(ar, function, (x, a), ar.span_by_ends(primitive, x, a))
    return ar.by_integral(
        x,
        lambda centre: _tail(way, centre, a),
        lambda inner, point: density(inner, point, a) * way,
        ar.span_by_ends(primitive, x, a),
    )


def _far_out(ar: Any, x: Any, a: Any) -> Any:
    """The upper tail is the density times the integral of (1 + s/x)^(a-1) e^-s."""
    from exactbeta.arithmetic.asymptotic.numbers import Early

    def coefficient(k: int) -> Any:
        return prod((a - j for j in range(1, k + 1)), start=ar.integer(1))

    def bound(k: int, low: arb, high: arb) -> arb:
        fall = 1 - ar.ball(a - 1 - k).max(0) * high
        if less(0, fall) is not YES:
            raise Early
        size: arb = ar.size(coefficient(k))
        return size / arb(fall)

    return density(ar, x, a) * ar.taylor(ar.plain(1 / x), coefficient, bound)


def _series(way: int, ar: "Asymptotic", x: Any, a: Any) -> Any:
    if ar.varies(a):
        from .large_shapes import gamma_tail

        return gamma_tail(ar, x, a, way)
    if x.grows():
        return 1 - _far_out(ar, x, a) if way == _RISING else _far_out(ar, x, a)

    def at(point: Any) -> Any:
        return ar.exact[LOWER](point, a) if sign(point) else point

    lower = ar.primitive_of(x, at, lambda inner, point: density(inner, point, a))
    return lower if way == _RISING else 1 - lower


def _primitive(name: str, way: int) -> Primitive:
    def exactly(ar: "Exact", x: Any, a: Any) -> Any:
        return 1 - _exact_upper(ar, x, a) if way == _RISING else _exact_upper(ar, x, a)

    return Primitive(
        name,
        partial(_tail, way),
        exact=exactly,
        mpmath=lambda ar, x, a: ar.tail(ar.limit_laws.gamma_tails, int(way == _FALLING), x, a),
        model=partial(_model, way),
        asymptotic=partial(_series, way),
        slopes=[
            lambda ar, value, x, a: density(ar, x, a) * way,
            lambda ar, value, x, a: _shape_slope(ar, x, a) * way,
        ],
        monotone=(way, -way),
        bounds=(ZERO, ONE),
        positive=True,
    )


LOWER, UPPER = _primitive("gamma_cdf", _RISING), _primitive("gamma_sf", _FALLING)  # of x, a > 0


def _exact_quantile(ar: "Exact", q: Any, a: Any) -> Any:
    if (point := undone(UPPER, 1 - q, a)) is not None:
        return point
    return -ar.log(1 - q) if a == 1 else ar.unknown(QUANTILE, q, a)


def _quantile_model(ar: Any, q: Any, a: Any) -> Any:
    from exactbeta.arithmetic.model.rules import quantile_model

    return quantile_model(QUANTILE, LOWER, ar, q, a)


def _quantile_series(ar: Any, q: Any, a: Any) -> Any:
    from .large_shapes import gamma_law, quantile

    return quantile(ar, gamma_law(ar, a), q)


QUANTILE: Primitive = Primitive(  # of 0 < q < 1
    "gamma_quantile",
    lambda q, a: gamma_quantile(collapsed(q), collapsed(1 - q), collapsed(a)),
    exact=_exact_quantile,
    model=_quantile_model,
    asymptotic=_quantile_series,
    mpmath=lambda ar, q, a: ar.inverse(ar.limit_laws.gamma_quantile, q, a),
    slopes=[
        lambda ar, x, q, a: 1 / density(ar, x, a),
        lambda ar, x, q, a: -_shape_slope(ar, x, a) / density(ar, x, a),
    ],
    monotone=(1, 1),
    bounds=(ZERO, arb("inf")),
    positive=True,
    rate=0,
)
