"""The verdict of a check as a theorem, where residual/error has an expansion."""

from collections.abc import Collection
from fractions import Fraction
from functools import partial

from gmpy2 import mpq

from exactbeta.api.real import Real
from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic, with_series
from exactbeta.arithmetic.asymptotic.numbers import Deeper
from exactbeta.arithmetic.exact.forms import ZERO
from exactbeta.expression import printer
from exactbeta.expression.form_terms import summed
from exactbeta.expression.terms import Term
from exactbeta.primitives.protocol import Infinity, sign
from exactbeta.support.errors import ExactBetaError, clip

from .limit import Limit, series_of
from .verdict import INCONSISTENT, NOT_SHARP, SHARP, Reading
from .writing import Writer

_DEPTHS = 3, 6, 12, 24  # the last takes about a second


def _derive(ratio: Term, name: str, names: Collection[str], ar: Asymptotic) -> Reading | None:
    value = series_of(ratio, ar, Limit(name))
    if isinstance(value, Infinity):
        return None
    series = ar.lifted(value)
    if series.top() is None:
        return Reading(
            NOT_SHARP, f"{NOT_SHARP}: the residual is exactly 0 near the limit", is_proved=True
        )
    if ar.grows(series) and sign(series):
        return Reading(
            INCONSISTENT, f"{INCONSISTENT}: residual/error grows without bound", is_proved=True
        )
    limit = ar.near(series)[0]
    if limit == ZERO or not sign(limit):
        return Reading(NOT_SHARP, f"{NOT_SHARP}: residual/error tends to 0", is_proved=True)
    term = summed(Writer([]).terms(ar.lifted(limit).terms))
    exact, digits = printer.spaced(term, names), Real(term).digits(15)
    shown = (
        exact if type(limit) is mpq and limit.denominator == 1 else f"{clip(exact, 200)} = {digits}"
    )
    fraction = Fraction(str(limit)) if type(limit) is mpq else None
    return Reading(
        SHARP, f"{SHARP}: residual/error tends to {shown}", digits, fraction, True, exact
    )


def derived(ratio: Term, name: str, least_depth: int, names: Collection[str]) -> Reading | None:
    """None if there is no expansion, or its terms all cancel. `names` are the variables in use."""
    for depth in _DEPTHS:
        try:
            return with_series(partial(_derive, ratio, name, names), least_depth + depth)
        except Deeper:
            continue
        except ExactBetaError:
            break
    return None
