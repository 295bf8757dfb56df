"""The Beta distribution function, and its inverse."""

from functools import partial
from typing import TYPE_CHECKING, Any, cast

from flint import arb, ctx

from exactbeta.kernels.balls import ONE, ZERO
from exactbeta.kernels.beta_point import BetaPoint
from exactbeta.kernels.quantile import quantile
from exactbeta.kernels.tails import tails

from .elementary import EXP, LOG
from .gamma import LOG_BETA
from .offset import Enclosure, Offset, collapsed
from .protocol import Arithmetic, Formula, Primitive, T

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


LOWER_TAIL: Primitive = Primitive(  # I_x(a,b) for 0 < x < 1
    "cdf",
    _lower_tail,
    exact=lambda ar, x, a, b: ar.lower_tail(x, a, b),
    mpmath=lambda ar, x, a, b: ar.share(ar.methods.tails, x, a, b),
    direct=_by_series,
    model=_tail_model,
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
    monotone=(1, 1, -1),
    bounds=(ZERO, ONE),
    positive=True,
    rate=0,
)
