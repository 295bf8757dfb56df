"""The Gamma family."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from flint import arb, arb_series, ctx, fmpq

from exactbeta.kernels import gamma
from exactbeta.kernels.balls import Scalar, magnitude
from exactbeta.kernels.truth import YES, less
from exactbeta.support.errors import NoExpansion, Unresolved
from exactbeta.support.work import extra_bits

from .elementary import COS, EXP, LOG, PI, SIN, floor
from .offset import collapsed
from .protocol import Primitive, sign

if TYPE_CHECKING:
    from exactbeta.arithmetic.model.arithmetic import Models
    from exactbeta.arithmetic.model.numbers import Value

_LEAST_LOG_GAMMA = fmpq(-1215, 10000)  # it is -0.121486..., at 1.4616...
_BEFORE_TURN, _AFTER_TURN = fmpq(146, 100), fmpq(147, 100)


def _series_model(ar: "Models", x: "Value", order: int, span: tuple[Scalar, Scalar]) -> "Value":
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
        s = (
            n + order
        )  # the nth coefficient is zeta(s,c) (s-1)!/n!, and zeta(s,c) c^s <= 1 + c/(s-1)
        ratio = h / c * max(fmpq(s, n + 1), fmpq(1))
        first = (1 + c / (s - 1)) * (h / c) ** n / c**order * arb(s).gamma() / arb(n + 1).gamma()
        return first / (1 - ratio) if ratio < 1 else arb("inf")

    return ar.by_series(x, series, lambda centre: centre, tail, span)


def _gamma_by_logarithm(ar: Any, x: Any) -> Any:
    if sign(x) > 0:
        return ar[EXP](ar[LOG_GAMMA](x))
    return ar[PI]() / (ar[SIN](ar[PI]() * x) * ar[GAMMA](1 - x))


def _log_gamma_model(ar: "Models", x: "Value") -> "Value":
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


def _digamma_model(ar: "Models", x: Any) -> Any:
    if sign(x) > 0:
        return _series_model(ar, x, 1, ar.span_by_ends(DIGAMMA, x))
    return ar[DIGAMMA](1 - x) - ar[PI]() * ar[COS](ar[PI]() * x) / ar[SIN](ar[PI]() * x)


def _polygamma_model(ar: "Models", m: "Value", x: "Value") -> "Value":
    if type(m) is not fmpq or m > 1000 or sign(x) < 0:
        raise Unresolved("polygamma has no bound there")
    order, (low, high) = int(m.p), ar.exact_span(x)
    near = abs(_at_end(partial(gamma.polygamma, order), low))
    far = abs(gamma.polygamma(order, high)) if arb(high).is_finite() else arb(0)
    return _series_model(ar, x, order + 1, (far, near) if order % 2 else (-near, -far))


def _polygamma_series(ar: Any, m: Any, x: Any) -> Any:
    if getattr(m, "denominator", 0) != 1 or m > 1000:
        raise NoExpansion("its order must be a fixed number up to 1000")
    return ar.log_gamma(x, int(m) + 1)


GAMMA: Primitive = Primitive(  # off its poles
    "gamma",
    lambda x: gamma.gamma(collapsed(x)),
    exact=lambda ar, x: ar.gamma(x),
    mpmath=lambda ar, x: ar.apply(ar.methods.gamma, x),
    direct=arb.gamma,
    model=_gamma_by_logarithm,
    asymptotic=_gamma_by_logarithm,
    slopes=[lambda ar, value, x: value * ar[DIGAMMA](x)],
    ratio=lambda ar, x: x,
)
LOG_GAMMA: Primitive = Primitive(  # of x > 0
    "log_gamma",
    lambda x: gamma.log_gamma(collapsed(x)),
    exact=lambda ar, x: ar.log_gamma(x),
    mpmath=lambda ar, x: ar.apply(ar.methods.charged(ar.mp.loggamma), x, floor=1),
    direct=arb.lgamma,
    model=_log_gamma_model,
    asymptotic=lambda ar, x: ar.log_gamma(x),
    slopes=[lambda ar, value, x: ar[DIGAMMA](x)],
    difference=lambda ar, x: ar[LOG](x),
)
DIGAMMA: Primitive = Primitive(  # off its poles
    "digamma",
    lambda x: gamma.digamma(collapsed(x)),
    exact=lambda ar, x: ar.digamma(x),
    mpmath=lambda ar, x: ar.apply(ar.methods.charged(ar.mp.digamma), x, floor=1),
    direct=arb.digamma,
    model=_digamma_model,
    asymptotic=lambda ar, x: ar.log_gamma(x, 1),
    slopes=[lambda ar, value, x: ar[POLYGAMMA](ar.integer(1), x)],
    difference=lambda ar, x: 1 / x,
    monotone=(1,),  # where x > 0
)
POLYGAMMA: Primitive = Primitive(  # of a whole order m >= 1, off the poles
    "polygamma",
    lambda m, x: gamma.polygamma(int(floor(m).p), collapsed(x)),
    exact=lambda ar, m, x: ar.polygamma(m, x),
    mpmath=lambda ar, m, x: ar.apply(ar.methods.polygamma, ar.floor(m), x),
    model=_polygamma_model,
    asymptotic=_polygamma_series,
    slopes=[None, lambda ar, value, m, x: ar[POLYGAMMA](m + 1, x)],
)
# These three are primitives for the guard bits and the short closed forms that differences need.
LOG_BETA: Primitive = Primitive(  # of a, b > 0
    "log_beta",
    lambda a, b: gamma.log_beta(collapsed(a), collapsed(b)),
    exact=lambda ar, a, b: ar.log_beta(a, b),
    mpmath=lambda ar, a, b: ar.apply(ar.methods.log_beta, a, b, floor=1),
    composite=lambda ar, a, b: ar[LOG_GAMMA](a) + ar[LOG_GAMMA](b) - ar[LOG_GAMMA](a + b),
    slopes=[
        lambda ar, value, a, b: ar[DIGAMMA_DIFFERENCE](a, a + b),
        lambda ar, value, a, b: ar[DIGAMMA_DIFFERENCE](b, a + b),
    ],
)
BETA: Primitive = Primitive(  # of a, b > 0
    "beta",
    lambda a, b: gamma.beta(collapsed(a), collapsed(b)),
    exact=lambda ar, a, b: ar.beta(a, b),
    mpmath=lambda ar, a, b: ar.apply(lambda a, b: ar.methods.exp(ar.methods.log_beta(a, b)), a, b),
    composite=lambda ar, a, b: ar[GAMMA](a) * ar[GAMMA](b) / ar[GAMMA](a + b),
    slopes=[
        lambda ar, value, a, b: value * ar[DIGAMMA_DIFFERENCE](a, a + b),
        lambda ar, value, a, b: value * ar[DIGAMMA_DIFFERENCE](b, a + b),
    ],
    positive=True,
)
DIGAMMA_DIFFERENCE: Primitive = Primitive(  # off the poles
    "digamma_difference",
    lambda x, y: gamma.digamma_difference(collapsed(x), collapsed(y)),
    exact=lambda ar, x, y: ar.digamma_difference(x, y),
    composite=lambda ar, x, y: ar[DIGAMMA](x) - ar[DIGAMMA](y),
)
