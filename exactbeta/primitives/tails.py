"""The Beta distribution function, and its inverse."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any, cast

from flint import arb, ctx

from exactbeta.kernels.balls import ONE, ZERO
from exactbeta.kernels.beta_point import BetaPoint
from exactbeta.kernels.quantile import quantile
from exactbeta.kernels.tail_slopes import log_moment
from exactbeta.kernels.tails import tails
from exactbeta.support.errors import Unresolved

from .elementary import EXP, LOG
from .gamma import DIGAMMA_DIFFERENCE, LOG_BETA
from .offset import Enclosure, Offset, collapsed
from .protocol import Arithmetic, Formula, Primitive, T, sign

if TYPE_CHECKING:
    from exactbeta.arithmetic.model.arithmetic import Models
    from exactbeta.arithmetic.model.numbers import Value


def _either(value: arb, complement: arb) -> Enclosure:
    """A number in (0,1), given with its complement."""
    return Offset(ONE, -complement) if complement < 2**-16 else value


def _lower_tail(x: Enclosure, a: Enclosure, b: Enclosure) -> Enclosure:
    return _either(*tails(BetaPoint(collapsed(x), collapsed(ONE - x), collapsed(a), collapsed(b))))


def _by_series(x: arb, a: arb, b: arb) -> arb:
    """Arb's own tail where it is quick, and keeps the complement's digits too; otherwise NaN."""
    if float(x) < 0.6 and float(a) + float(b) < 200 and ctx.prec < 500:
        tail = x.beta_lower(a, b, regularized=True)
        if float(tail) < 0.9999 and tail.rel_accuracy_bits() > ctx.prec - 16:
            return tail
    return arb("nan")


def density(ar: Arithmetic[T], x: T, a: T, b: T) -> T:
    """For 0 < x < 1."""
    return ar[EXP]((a - 1) * ar[LOG](x) + (b - 1) * ar[LOG](ar.complement(x)) - ar[LOG_BETA](a, b))


def _tail_model(ar: "Models", x: "Value", a: Any, b: Any) -> "Value":
    if not (isinstance(a, Enclosure) and isinstance(b, Enclosure)):
        return ar.by_range(x, a, b, primitive=LOWER_TAIL)
    span, (low, high) = ar.span_by_ends(LOWER_TAIL, x, a, b), ar.span(x)
    if not (low > 0 and high < 1):
        return ar.ranging(span)
    slope = partial(cast(Formula, density), a=a, b=b)
    return ar.by_integral(x, lambda x: _lower_tail(x, a, b), slope, span)


@cache
def _log_moment(i: int, j: int) -> Primitive:
    """The integral from 0 to x of ln^i t ln^j (1-t) times the density, for i + j >= 1."""

    def ball(x: Enclosure, a: Enclosure, b: Enclosure) -> arb:
        return log_moment(i, j, collapsed(x), collapsed(ONE - x), collapsed(a), collapsed(b))

    def integrand(ar: Arithmetic[T], value: T, x: T, a: T, b: T) -> T:
        total = density(ar, x, a, b)
        for factor in [x] * i + [ar.complement(x)] * j:
            total = total * ar[LOG](factor)
        return total

    primitive: Primitive = Primitive(
        f"tail_moment_{i}_{j}",
        ball,
        exact=lambda ar, x, a, b: ar.log_moment(primitive, i, j, x, a, b),
        mpmath=lambda ar, *args: ar.paired(partial(ar.methods.log_moment, i, j), *args)[0],
        slopes=[integrand, partial(_shape_slope, i, j, 0), partial(_shape_slope, i, j, 1)],
        rate=0,
    )
    return primitive


def _shape_slope(i: int, j: int, which: int, ar: Arithmetic[T], value: T, x: T, a: T, b: T) -> T:
    further = ar[_log_moment(i + 1 - which, j + which)](x, a, b)
    return further - value * ar[DIGAMMA_DIFFERENCE]((a, b)[which], a + b)


def _tail_slope(which: int, ar: Arithmetic[T], value: T, x: T, a: T, b: T) -> T:
    """From the tail on the far side of x from the mean, which keeps its digits. Either is right."""
    try:
        is_above = sign(ar.bare(x * (a + b) - a)) > 0
    except Unresolved:
        is_above = False
    if is_above:
        return -_shape_slope(0, 0, 1 - which, ar, ar.complement(value), ar.complement(x), b, a)
    return _shape_slope(0, 0, which, ar, value, x, a, b)


LOWER_TAIL: Primitive = Primitive(  # I_x(a,b) for 0 < x < 1
    "cdf",
    _lower_tail,
    exact=lambda ar, x, a, b: ar.lower_tail(x, a, b),
    mpmath=lambda ar, x, a, b: ar.share(ar.methods.tails, x, a, b),
    direct=_by_series,
    model=_tail_model,
    slopes=[
        lambda ar, value, x, a, b: density(ar, x, a, b),
        partial(_tail_slope, 0),
        partial(_tail_slope, 1),
    ],
    monotone=(1, -1, 1),
    bounds=(ZERO, ONE),
    positive=True,
    rate=0,
)


def _quantile(q: Enclosure, a: Enclosure, b: Enclosure) -> Enclosure:
    return _either(*quantile(collapsed(q), collapsed(1 - q), collapsed(a), collapsed(b)))


QUANTILE = Primitive(  # the x with I_x(a,b) = q, for 0 < q < 1
    "quantile",
    _quantile,
    exact=lambda ar, q, a, b: ar.quantile(q, a, b),
    mpmath=lambda ar, q, a, b: ar.share(ar.methods.quantile, q, a, b),
    slopes=[  # of I_x(a,b) = q
        lambda ar, x, q, a, b: 1 / density(ar, x, a, b),
        lambda ar, x, q, a, b: -_tail_slope(0, ar, q, x, a, b) / density(ar, x, a, b),
        lambda ar, x, q, a, b: -_tail_slope(1, ar, q, x, a, b) / density(ar, x, a, b),
    ],
    monotone=(1, 1, -1),
    bounds=(ZERO, ONE),
    positive=True,
    rate=0,
)
