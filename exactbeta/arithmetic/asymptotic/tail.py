"""A series with an explicit remainder, read as a statement about all n from some point on."""

from functools import partial
from typing import NamedTuple

from flint import arb

from exactbeta.arithmetic.exact import forms
from exactbeta.arithmetic.exact.forms import ONE, ZERO, evaluate_form
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Model, Value
from exactbeta.arithmetic.model.spans import Span
from exactbeta.kernels.balls import Scalar
from exactbeta.primitives.elementary import EXP, LOG
from exactbeta.support.errors import NoExpansion

from .arithmetic import Asymptotic, Number, with_series
from .numbers import Series
from .powers import FLAT, LOGARITHM, form_of, plus, power_at
from .swings import range_of, swings_in


class Bounds(NamedTuple):
    span: Span
    side: int  # the sign, or 0 if it is not known
    trend: int  # 1 if the first power tends to infinity, -1 if it tends to 0, and 0 if it is 1


class Tail(NamedTuple):
    """A function is `base + rest` wherever n >= start.

    Its variable is `way * n` if `end` is infinite, and otherwise `end - way/n`.
    """

    end: Scalar
    way: int
    start: int
    base: forms.Value
    rest: Series

    def bounds(self, start: int) -> Bounds:
        """Of the rest, from a start that may be later than its own."""
        return with_series(partial(_bounds, self.rest), self.rest.frame.depth, start)

    def model(self, ar: Models, n: Value) -> Value:
        """The first power stays unexpanded, so that a block may be wide and still show a sign."""
        rest: Value = model_of(self.rest.bracket(), ar, n)
        rate, logs = self.rest.top() or FLAT
        exponent = self.rest.exponent() + Series(self.rest.frame, {LOGARITHM: form_of(rate)})
        if exponent.top() is not None:
            rest = rest * ar[EXP](model_of(exponent, ar, n))
        if logs:
            rest = rest * ar[EXP](ar[LOG](ar[LOG](n)) * evaluate_form(logs, ar))
        base: Value = evaluate_form(self.base, ar)
        return rest + base


def tail_of(ar: Asymptotic, value: Number, end: Scalar, way: int) -> Tail:
    """The base is the limit, if there is a finite one."""
    series = ar.lifted(value)
    base: forms.Value = ZERO
    if not series.grows():
        constant = ar.plain(series).terms.get(FLAT, ZERO)
        base = ZERO if swings_in(constant) else constant
    assert ar.start is not None
    return Tail(end, way, ar.start, base, series - base)


def _bounds(series: Series, ar: Asymptotic) -> Bounds:
    """The series is its bracket times its first power, which is positive."""
    bracket = series.bracket().span(ar)
    power = series.top() or FLAT
    first = Series(ar, {power: ONE}, [], series.scale)
    if power == FLAT and not series.scale:
        sizes, trend = (arb(1), arb(1)), 0
    elif first.grows():
        inverse = Series(ar, {plus(FLAT, power, -1): ONE}, [], (-series.exponent()).terms)
        sizes, trend = (1 / ar.plain(inverse).span()[1], spans.INFINITY), 1
    else:
        plain = ar.plain(first)
        if not (plain.top() or FLAT) < FLAT:
            raise NoExpansion("it is not known whether it grows or falls")
        sizes, trend = (arb(0), plain.span()[1]), -1
    return Bounds(spans.product(bracket, sizes), spans.side(bracket), trend)


def model_of(series: Series, ar: Models, n: Value) -> Model:
    """The terms and the remainder, over a block that lies past the series' start."""
    total: Value = ar.integer(0)
    for power, c in series.terms.items():
        coefficient = ar.ranging(range_of(c)) if swings_in(c) else evaluate_form(c, ar)
        total = total + power_at(ar, power, n) * coefficient
    terms, error = ar.lifted(total), arb(0)
    for power, size in series.rests:
        error = (spans.largest(ar.span(power_at(ar, power, n))) * size).upper()
    return Model(ar.block, terms.poly, terms.error + error, (terms.low - error, terms.high + error))
