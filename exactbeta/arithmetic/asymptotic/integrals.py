"""The integral or the sum of a series from n to infinity."""

import math
from collections import defaultdict

from flint import arb, arb_series, ctx, fmpq
from gmpy2 import mpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.exact.forms import ONE, ZERO, Value, evaluate_form, from_flint
from exactbeta.kernels.balls import plus_minus
from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.offset import collapsed
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import NoExpansion, Swings
from exactbeta.support.work import function_cost, spend

from .numbers import NOTHING, Deeper, Early, Frame, Rest, Series
from .powers import LINEAR, LOGARITHM, Power, Rate, form_of, plus
from .swings import swings_in

_DIVERGENT: Power = -ONE, -ONE  # the least power whose integral is infinite
_CONVERGENT: Power = mpq(-2), ZERO  # any that converges would do


def _bound(frame: Frame, power: Power, size: arb) -> Rest:
    """Past n, ln^l t grows no faster than t^(l/ln n)."""
    if frame.start is None:
        return plus(power, LINEAR), NOTHING
    rate, logs = (frame.ball(form_of(x)) for x in power)
    fall = -rate - 1 - logs.max(0) / arb(frame.start).log()
    if less(0, fall) is not YES:
        raise Early
    return plus(power, LINEAR), size / fall


def _by_parts(power: Power, c: Value) -> dict[Power, Value]:
    """Each integration by parts lowers a whole power of the logarithm."""
    (rate, logs), terms = plus(power, LINEAR), {}
    while True:
        c = -c / form_of(rate)
        terms[rate, logs] = c
        if not logs:
            return terms
        c, logs = c * logs, logs - 1


def beyond(series: Series) -> Series:
    """For a series without an exponential factor whose powers all lie below 1/n."""
    frame, top = series.frame, series.top()
    if top is None:
        return series
    if series.scale:
        raise NoExpansion("the integral of its exponential factor is not known")
    if not top[0] < -ONE:
        raise Deeper if top not in series.terms else NoExpansion("its integral diverges")
    parts, rests = [], [_bound(frame, *rest) for rest in series.rests]
    for power, c in series.terms.items():
        if power[1] >= 0 and power[1].denominator == 1 and not swings_in(c):
            parts.append(Series(frame, _by_parts(power, c)))
        else:
            rests.append(_bound(frame, power, frame.size(c)))
    return frame.sum(parts, rests)


def slope(series: Series) -> Series:
    """That of its terms."""
    terms: dict[Power, Value] = defaultdict(lambda: ZERO)
    for (rate, logs), c in series.terms.items():
        terms[rate - 1, logs] += c * form_of(rate)
        terms[rate - 1, logs - 1] += c * logs
    return Series(series.frame, terms)


def antidifference(series: Series, floor: Rate) -> Series:
    """The terms of Euler and Maclaurin's formula for the sum before n, above the power `floor`."""
    frame, parts = series.frame, [series * mpq(-1, 2)]
    for (rate, logs), c in series.terms.items():
        if logs < 0 or logs.denominator > 1:
            raise NoExpansion("its terms have a logarithm that has no sum in powers")
        if rate == -1:
            parts.append(Series(frame, {(ZERO, logs + 1): c / (logs + 1)}))
        else:
            parts.append(Series(frame, _by_parts((rate, logs), -c)))
    order, derived = 2, slope(series)
    while (top := derived.top()) is not None and top[0] > floor:
        parts.append(derived * (from_flint(fmpq.bernoulli(order)) / math.factorial(order)))
        order, derived = order + 2, slope(slope(derived))
    return Series(frame, {k: c for k, c in frame.sum(parts).terms.items() if k[0] > floor})


def _ball(value: Value) -> arb:
    return arb(collapsed(evaluate_form(value, BALL)))


def _integral_from(power: Power, n: arb) -> arb:
    fall, logs = _ball(-form_of(power[0]) - 1), _ball(power[1])
    if power[0] == -1:
        return n.log() ** (logs + 1) / (-logs - 1)
    if not power[1]:
        return n**-fall / fall
    return (fall * n.log()).gamma_upper(logs + 1) / fall ** (logs + 1)


def _sum_from(power: Power, n: arb) -> arb:
    """A derivative of Hurwitz's zeta function. Failing that, it is between two integrals."""
    rate, logs = _ball(-form_of(power[0])), power[1]
    spend(30 * function_cost(ctx.prec))
    if logs >= 0 and logs.denominator == 1:
        ctx.cap = max(ctx.cap, int(logs) + 1)  # the scope puts it back
        return arb_series([rate, -1], prec=int(logs) + 1).zeta(n)[int(logs)] * arb.fac_ui(int(logs))
    if less(_ball(logs), rate * (n - 1).log()) is not YES:
        raise Early
    return _integral_from(power, n).union(_integral_from(power, n - 1))


def total_from(series: Series, n: arb, is_sum: bool) -> arb | Infinity:
    """Its integral from an n past its start, or its sum over that whole number and the later ones.

    Each power is positive, so a coefficient that swings is as good as one number of its range.
    """
    if (top := series.top()) is None:
        return NOTHING
    is_steep = bool(series.scale) and series.exponent().lead()[0] > LOGARITHM
    if not (is_steep and series.grows()):
        series = series.plain(_CONVERGENT)
        top = series.top() or _CONVERGENT
    if series.scale or top >= _DIVERGENT:
        if swings_in(c := series.lead()[1]) and series.frame.ball(c).contains(0):
            raise Swings
        return Infinity(series.direction())
    of_power = _sum_from if is_sum else _integral_from
    total = sum((plus_minus(size * of_power(power, n)) for power, size in series.rests), NOTHING)
    for power, c in series.terms.items():
        total += (series.frame.ball(c) if swings_in(c) else _ball(c)) * of_power(power, n)
    return total
