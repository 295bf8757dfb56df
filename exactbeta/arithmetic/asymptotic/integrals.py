"""The integral of a series from n to infinity."""

from flint import arb

from exactbeta.arithmetic.exact.forms import ONE, Value
from exactbeta.kernels.truth import YES, less
from exactbeta.support.errors import NoExpansion

from .numbers import NOTHING, Deeper, Early, Frame, Rest, Series
from .powers import LINEAR, Power, form_of, plus
from .swings import swings_in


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
