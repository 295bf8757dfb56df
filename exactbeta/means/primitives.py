"""The catalogue's means over a count K of n >= 1 trials at a rate 0 < p < 1; the Shtarkov sum."""

from functools import cache, partial
from math import factorial
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.kernels.binomial import binomial_mean
from exactbeta.kernels.shtarkov import shtarkov
from exactbeta.kernels.summands import LogGamma, XLogX
from exactbeta.operators.laws import BINOMIAL
from exactbeta.operators.ranges import whole
from exactbeta.operators.sums import expectation
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Primitive, T, sign

from .summands import differences

if TYPE_CHECKING:  # closed forms take long to load
    from gmpy2 import mpq

    from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
    from exactbeta.arithmetic.asymptotic.numbers import Series
    from exactbeta.arithmetic.exact.forms import Value

_FEW_TRIALS = 20  # whose mean is quicker to expand term by term


def _by_kernel(n: Enclosure, p: Enclosure, *a: Enclosure) -> arb:
    summand = LogGamma(collapsed(a[0])) if a else XLogX()
    return binomial_mean(summand, whole(n), collapsed(p), collapsed(1 - p))


def _as_expectation(in_rate: int, in_shape: int, ar: Arithmetic[T], n: T, p: T, *a: T) -> T:
    """Each derivative in p takes one trial apart, and a difference of the summand."""
    ways = ar.integer(1)
    for _ in range(in_rate):
        if not sign(n):
            return n
        ways, n = ways * n, n - 1
    return ways * expectation(ar, differences(in_rate, in_shape, len(a)), BINOMIAL, n, p, *a)


def _in_n(primitive: Primitive, ar: Any, n: Any, *rest: Any) -> Any:
    from .in_n import modelled

    return all(type(x) is fmpq for x in rest) and modelled(ar, primitive, ar.lifted(n), *rest)


def _model(in_rate: int, in_shape: int, ar: Any, n: Any, p: Any, *a: Any) -> Any:
    if not (in_rate or in_shape) and (
        model := _in_n(MEAN_LOG_GAMMA if a else MEAN_XLOGX, ar, n, p, *a)
    ):
        return model
    if in_shape or not all(isinstance(x, Enclosure) for x in (n, *a)):
        return _as_expectation(in_rate, in_shape, ar, n, p, *a)
    from .interpolation import interpolated

    return interpolated(ar, lambda rate: _by_kernel(n, rate, *a), whole(n), p, a, in_rate)


def _near_a_rate(ar: "Asymptotic", n: "mpq", p: "Series", *a: "Value") -> "Series":
    """Taylor's series in the rate, with the bound that the models use on its derivatives."""
    from .interpolation import derivative_bound

    limit, u = ar.near(p)
    is_inside = sign(limit) and sign(1 - limit)

    def coefficient(order: int) -> Any:
        slope: Value
        if ar.start and order and is_inside:  # its closed form would be long, and of no use
            slope = ar.exact.too_large(_derivative(order, 0, len(a)), n, limit, *a)
        elif is_inside and not order:
            slope = ar.exact[MEAN_LOG_GAMMA if a else MEAN_XLOGX](n, limit, *a)
        else:
            slope = _as_expectation(order, 0, ar.exact, n, limit, *a)  # type: ignore[type-var]
        return slope / factorial(order)

    def bound(order: int, low: arb, high: arb) -> arb:
        least = (ar.ends(limit)[0] + low).lower().max(0).fmpq()
        shape = ar.ends(a[0])[0] if a else arb(1)
        return derivative_bound(int(n), order, least, shape) / factorial(order)

    return ar.taylor(u, coefficient, bound)


def _series(ar: "Asymptotic", n: Any, p: Any, *a: Any) -> Any:
    from . import boundary_layer, large_n

    if ar.varies(n) and not any(map(ar.varies, a)):
        return (large_n.mean if (n * p).grows() else boundary_layer.mean)(ar, n, p, *a)
    is_long = getattr(n, "denominator", 0) == 1 and n > _FEW_TRIALS
    if is_long and not any(map(ar.varies, a)):
        return _near_a_rate(ar, n, p, *a)
    return _as_expectation(0, 0, ar, n, p, *a)  # type: ignore[type-var]


def _shtarkov_series(ar: Any, n: Any) -> Any:
    from .large_n import shtarkov

    return shtarkov(ar, n)


def _slopes(in_rate: int, in_shape: int, shapes: int) -> list[Any]:
    return [
        None,  # n is whole
        lambda ar, value, *args: ar[_derivative(in_rate + 1, in_shape, shapes)](*args),
        lambda ar, value, *args: ar[_derivative(in_rate, in_shape + 1, shapes)](*args),
    ][: 2 + shapes]


@cache
def _derivative(in_rate: int, in_shape: int, shapes: int) -> Primitive:
    formula: Any = partial(_as_expectation, in_rate, in_shape)
    return Primitive(
        f"derivative_{in_rate}_{in_shape}_of_a_binomial_mean",
        partial(formula, BALL),
        composite=formula,
        model=partial(_model, in_rate, in_shape),
        slopes=_slopes(in_rate, in_shape, shapes),
    )


MEAN_LOG_GAMMA: Primitive = Primitive(  # E ln Gamma(K + a)
    "binomial_mean_of_log_gamma",
    _by_kernel,
    exact=lambda ar, n, p, a: ar.mean_log_gamma(MEAN_LOG_GAMMA, n, p, a),
    mpmath=lambda ar, n, p, a: ar.mean(ar.methods.mean_log_gamma, n, p, a),
    model=partial(_model, 0, 0),
    asymptotic=_series,
    slopes=_slopes(0, 0, 1),
    rate=1,
)
MEAN_XLOGX: Primitive = Primitive(  # E K ln K
    "binomial_mean_of_k_log_k",
    _by_kernel,
    exact=lambda ar, n, p: ar.mean_xlogx(MEAN_XLOGX, n, p),
    mpmath=lambda ar, n, p: ar.mean(ar.methods.mean_xlogx, n, p),
    model=partial(_model, 0, 0),
    asymptotic=_series,
    slopes=_slopes(0, 0, 0),
    rate=1,
)
SHTARKOV: Primitive = Primitive(  # the sum over k of C(n,k) (k/n)^k (1 - k/n)^(n-k)
    "shtarkov_sum",
    lambda n: shtarkov(whole(n)),
    exact=lambda ar, n: ar.shtarkov(SHTARKOV, n),
    mpmath=lambda ar, n: ar.apply(lambda n: ar.methods.shtarkov(n, ar.bits()), ar.floor(n)),
    model=lambda ar, n: _in_n(SHTARKOV, ar, n) or ar.by_range(n, primitive=SHTARKOV),
    asymptotic=_shtarkov_series,
    positive=True,
    monotone=(1,),
)
