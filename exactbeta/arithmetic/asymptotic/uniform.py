"""The range of a series over a stretch of n, for all values of its parameter at once."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from flint import arb

from exactbeta.arithmetic.exact.forms import ONE, Value
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.spans import Span
from exactbeta.kernels.truth import YES, at_most, less
from exactbeta.support.errors import NoExpansion

from .arithmetic import Asymptotic, with_series
from .elementary import settled
from .numbers import NOTHING, Early, Series
from .parameters import AtEnd, OnBlock, substituted
from .powers import FLAT, Power, plus, power_at
from .swings import Sign, swings_in

_MOST_SIGNS = 2  # that are tried both ways; any other is only known to lie between


class Bounds(NamedTuple):
    span: Span
    is_positive: bool  # False proves nothing
    bracket: Span  # without its first power and its exponential factor


def _power_over(ar: Asymptotic, power: Power, stretch: Span) -> Span:
    """The frame starts at or before the stretch."""
    if power > FLAT:
        low, high = _power_over(ar, plus(FLAT, power, -1), stretch)
        return 1 / high, 1 / low if less(0, low) is YES else spans.INFINITY
    if power == FLAT:
        return arb(1), arb(1)
    models = Models(0)
    low, high = models.span(power_at(models, power, models.ranging(stretch)))
    return spans.greatest(spans.below(low), NOTHING), spans.least(spans.above(high), ar.top(power))


def _nested(ar: Asymptotic, parts: list[tuple[Power, Span]], stretch: Span) -> Span:
    """The sum of falling powers, over the first. By Horner's rule, a term can outweigh the next."""
    power, total = parts[-1]
    for before, (low, high) in reversed(parts[:-1]):
        least, most = spans.product(total, _power_over(ar, plus(power, before, -1), stretch))
        power, total = before, (low + least, high + most)
    return total


def _parts(series: Series, parameter: OnBlock | AtEnd) -> list[tuple[Power, Span]]:
    parts = [(power, spans.exact(parameter.range_of(c))) for power, c in series.terms.items()]
    return parts + [(power, (-size.upper(), size.upper())) for power, size in series.rests]


def _is_led_by(
    ar: Asymptotic, series: Series, stretch: Span, parameter: AtEnd, first: Power
) -> bool:
    """Whether a positive term outweighs all that follow, though it may vanish at the end."""
    unit, against = parameter.size_of(ONE / series.terms[first]), NOTHING
    for power, size in series.rests:
        against += (size * unit).upper() * _power_over(ar, plus(power, first, -1), stretch)[1]
    for power, c in series.terms.items():
        if power < first and at_most(0, parameter.range_of(c)[0]) is not YES:
            size = (parameter.size_of(c) * unit).upper()
            against += size * _power_over(ar, plus(power, first, -1), stretch)[1]
    return less(against, 1) is YES


def _is_positive(ar: Asymptotic, series: Series, stretch: Span, parameter: OnBlock | AtEnd) -> bool:
    """Leading terms that are not negative may be left out."""
    parts = _parts(series, parameter)
    for index, (power, (low, _)) in enumerate(parts[: len(series.terms)]):
        if less(0, _nested(ar, parts[index:], stretch)[0]) is YES:
            return True
        if at_most(0, low) is not YES:
            break
        with suppress(NoExpansion):
            is_vanishing = (
                isinstance(parameter, AtEnd) and parameter.sign_of(series.terms[power]) == 1
            )
            if is_vanishing and _is_led_by(ar, series, stretch, parameter, power):  # type: ignore[arg-type]
                return True
    return False


def _bounds(series: Series, stretch: Span, parameter: Any, ar: Asymptotic) -> Bounds:
    if (top := series.top()) is None:
        return Bounds((NOTHING, NOTHING), False, (NOTHING, NOTHING))
    bracket, first = _nested(ar, _parts(series, parameter), stretch), (NOTHING, spans.INFINITY)
    if not series.scale:
        first = spans.exact(_power_over(ar, top, stretch))  # type: ignore[assignment]
    else:
        with suppress(NoExpansion, Early):
            plain = ar.plain(Series(ar, {top: ONE}, [], series.scale))
            [(power, size)] = plain.rests
            first = NOTHING, arb(size.upper() * _power_over(ar, power, stretch)[1])
    is_positive = _is_positive(ar, series, stretch, parameter)
    return Bounds(spans.product(spans.exact(bracket), first), is_positive, bracket)


def by_signs(ar: Asymptotic, series: Series) -> list[Series]:
    """At each point, the series is one of these."""
    signs = {x for c in series.terms.values() for x in swings_in(c) if isinstance(x, Sign)}
    cases = [series]
    for sign in [*signs][:_MOST_SIGNS]:
        cases = [_with_sign(ar, case, sign, way) for case in cases for way in (ONE, -ONE)]
    return cases


def _with_sign(ar: Asymptotic, series: Series, sign: Sign, way: Value) -> Series:
    terms = {power: settled(substituted(c, ar, sign, way)) for power, c in series.terms.items()}
    return Series(ar, terms, series.rests, series.scale)


def bounds_over(cases: Sequence[Series], stretch: Span, parameter: OnBlock | AtEnd) -> Bounds:
    """The stretch lies past the series' start, and the parameter within the series' own."""
    start, depth = spans.outward(stretch)[0], cases[0].frame.depth
    assert start is not None
    found = [
        with_series(partial(_bounds, x, stretch, parameter), depth, int(start.floor()))
        for x in cases
    ]
    return Bounds(
        spans.holding([end for x in found for end in x.span]),
        all(x.is_positive for x in found),
        spans.holding([end for x in found for end in x.bracket]),
    )
