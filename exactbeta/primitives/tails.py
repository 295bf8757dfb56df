"""The Beta distribution function, and its inverse."""

from functools import cache, partial

from flint import arb, ctx, fmpq

from exactbeta.kernels.balls import ONE, ZERO
from exactbeta.kernels.beta_point import BetaPoint
from exactbeta.kernels.quantile import quantile
from exactbeta.kernels.tail_slopes import log_moment
from exactbeta.kernels.tails import tails
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import MEMO

from .elementary import EXP, LOG
from .gamma import DIGAMMA_DIFFERENCE, LOG_BETA
from .offset import Enclosure, Offset, collapsed
from .protocol import Arithmetic, Formula, Primitive, T, sign


def either(value: arb, complement: arb) -> Enclosure:
    """A number in (0,1), given with its complement."""
    return Offset(ONE, -complement) if complement < 2**-16 else value


def _lower_tail(x: Enclosure, a: Enclosure, b: Enclosure) -> Enclosure:
    return either(*tails(BetaPoint(collapsed(x), collapsed(ONE - x), collapsed(a), collapsed(b))))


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


class LogMoment(Primitive):
    """The integral from 0 to x of ln^i t ln^j (1-t) times the density, for i + j >= 1."""

    def __init__(self, i: int, j: int) -> None:
        self.orders = i, j
        slopes: list[Formula] = [
            self._integrand,
            partial(_shape_slope, i, j, 0),
            partial(_shape_slope, i, j, 1),
        ]
        super().__init__(f"tail_moment_{i}_{j}", self._ball, slopes=slopes, rate=0)

    def _ball(self, x: Enclosure, a: Enclosure, b: Enclosure) -> arb:
        return log_moment(
            *self.orders, collapsed(x), collapsed(ONE - x), collapsed(a), collapsed(b)
        )

    def _integrand(self, ar: Arithmetic[T], value: T, x: T, a: T, b: T) -> T:
        total = density(ar, x, a, b)
        for factor, times in zip((x, ar.complement(x)), self.orders, strict=True):
            for _ in range(times):
                total = total * ar[LOG](factor)
        return total


_log_moment = cache(LogMoment)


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
        slope = -_shape_slope(0, 0, 1 - which, ar, ar.complement(value), ar.complement(x), b, a)
    else:
        slope = _shape_slope(0, 0, which, ar, value, x, a, b)
    return ar.with_sign(slope, 1 if which else -1)  # it is a covariance of two monotonic functions


LOWER_TAIL: Primitive = Primitive(  # I_x(a,b) for 0 < x < 1
    "cdf",
    _lower_tail,
    direct=_by_series,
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
    """A search over the rate asks for the same confidence limits again and again."""
    key = ("quantile", ctx.prec, q, a, b) if type(q) is type(a) is type(b) is fmpq else None
    found: Enclosure | None = MEMO.get(key)
    if found is None:
        found = either(*quantile(collapsed(q), collapsed(1 - q), collapsed(a), collapsed(b)))
        return MEMO.keep(key, found) if key else found
    return found


QUANTILE = Primitive(  # the x with I_x(a,b) = q, for 0 < q < 1
    "quantile",
    _quantile,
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
