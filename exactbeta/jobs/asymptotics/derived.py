"""The verdict of a check as a theorem, where residual/error has an expansion."""

from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from gmpy2 import mpq

from exactbeta.api.real import Real
from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic, Number, with_series
from exactbeta.arithmetic.asymptotic.numbers import Deeper, Series
from exactbeta.arithmetic.asymptotic.swings import swings_in
from exactbeta.arithmetic.exact.forms import ZERO
from exactbeta.expression import printer
from exactbeta.expression.form_terms import summed
from exactbeta.expression.terms import Term
from exactbeta.primitives.protocol import Infinity, sign
from exactbeta.support.errors import ExactBetaError, NoExpansion, clip

from .limit import Limit, series_of
from .verdict import CONSISTENT, INCONSISTENT, NOT_SHARP, SHARP, Reading
from .writing import Writer

_DEPTHS = 3, 6, 12, 24  # the last takes about a second


def _proved(verdict: str, reason: str) -> Reading:
    return Reading(verdict, f"{verdict}: {reason}", is_proved=True)


def _swinging(series: Series, little_o: bool) -> Reading | None:
    """A bounded part need not come near the ends of its range, and may even tend to 0."""
    with suppress(NoExpansion):
        series.direction()
        return _proved(SHARP, "residual/error is bounded, and stays away from 0")
    return None if little_o else _proved(CONSISTENT, "residual/error is bounded")


class Ratio(NamedTuple):
    """residual/error, as a function of the one variable that grows."""

    term: Term
    name: str
    is_whole: bool  # whether that takes whole values only
    names: Collection[str]  # of all the variables in use
    little_o: bool  # whether it is claimed to tend to 0


def _derive(ratio: Ratio, ar: Asymptotic) -> Reading | None:
    reading = _read(series_of(ratio.term, ar, Limit(ratio.name)), ratio, ar)
    if reading is not None and ar.uses_whole_n:
        return reading._replace(summary=f"{reading.summary}, for whole {ratio.name}")
    return reading


def _read(value: Number, ratio: Ratio, ar: Asymptotic) -> Reading | None:
    if isinstance(value, Infinity):
        return None
    series = ar.lifted(value)
    if series.top() is None:
        return _proved(NOT_SHARP, "the residual is exactly 0 near the limit")
    if series.grows() and sign(series):
        return _proved(INCONSISTENT, "residual/error grows without bound")
    if swings_in(limit := ar.near(series)[0]):
        return _swinging(ar.lifted(limit), ratio.little_o)
    if limit == ZERO or not sign(limit):
        return _proved(NOT_SHARP, "residual/error tends to 0")
    term = summed(Writer([]).terms(ar.lifted(limit).terms))
    exact, digits = printer.spaced(term, ratio.names), Real(term).digits(15)
    shown = (
        exact if type(limit) is mpq and limit.denominator == 1 else f"{clip(exact, 200)} = {digits}"
    )
    fraction = Fraction(str(limit)) if type(limit) is mpq else None
    return Reading(
        SHARP, f"{SHARP}: residual/error tends to {shown}", digits, fraction, True, exact
    )


def derived(ratio: Ratio, least_depth: int) -> Reading | None:
    """None if there is no expansion, or its terms all cancel."""
    for depth in _DEPTHS:
        try:
            return with_series(partial(_derive, ratio), least_depth + depth, None, ratio.is_whole)
        except Deeper:
            continue
        except ExactBetaError:
            break
    return None
