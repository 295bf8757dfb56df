"""The series of a Poisson mean as its mean count m grows. docs/proofs.md has the bound.

From m/2 on the body is its own series, whose Taylor polynomial at m has a mean in closed form.
The counts below m/2 have an exponentially small chance.
"""

import math
from collections.abc import Sequence

from flint import arb, fmpq_poly
from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.integrals import slope as derived
from exactbeta.arithmetic.asymptotic.numbers import (
    LEAST_START,
    NOTHING,
    Deeper,
    Early,
    Rest,
    Series,
)
from exactbeta.arithmetic.asymptotic.powers import FLAT, form_of, plus
from exactbeta.arithmetic.asymptotic.swings import swings_in
from exactbeta.arithmetic.exact.forms import HALF, ONE, ZERO, Value
from exactbeta.cover.curve import Curve
from exactbeta.primitives.body import Body
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import NoExpansion

from .binomial_window import height

_SPARE = 2  # powers of the body's series, beyond those that are wanted of its mean
_FALL = mpq(-1, 7)  # the counts below m/2 have a chance below e^(-m (1 - ln 2)/2)


def _moments(ar: Asymptotic, count: int) -> list[Series]:
    """Those about the mean."""
    polys = [fmpq_poly([1]), fmpq_poly([])]
    for j in range(1, count):
        polys.append((polys[j - 1] * j + polys[j].derivative()).left_shift(1))
    rows = (enumerate(poly.coeffs()) for poly in polys)
    return [Series(ar, {(mpq(i), ZERO): ar.rational(c) for i, c in row}) for row in rows]


def _below_a_power(series: Series) -> Rest:
    """A bound without a logarithm, so that it only rises or only falls."""
    top, size = series.height()
    power = top[0] + (HALF if top[1] > 0 else ZERO), ZERO
    return power, size * series.frame.top(plus(top, power, -1))


def _from_half(ar: Asymptotic, series: Series) -> Series:
    """A bound on a series from m/2 on."""
    if series.top() is None:
        return ar.lifted(0)
    power, size = _below_a_power(series)
    if power > FLAT:
        raise Deeper
    return Series(ar, {}, [(power, size / arb(2) ** ar.ball(form_of(power[0])))])


def _own_series(ar: Asymptotic, body: Body, captured: Sequence[Value]) -> Series:
    if ar.start and ar.start < 2 * LEAST_START:
        raise Early
    inner = Asymptotic(ar.exact, ar.depth + _SPARE, ar.start and ar.start // 2, has_whole_n=True)
    value = body.fix(inner, *captured)(inner, inner.n)
    if isinstance(value, Infinity):
        raise NoExpansion("its terms are infinite")
    series = inner.plain(inner.lifted(value))
    if any(map(swings_in, series.terms.values())):
        raise NoExpansion("its terms do not settle as the count grows")
    return series


def far_mean(body: Body, captured: Sequence[Value], ar: Asymptotic) -> Series:
    own = _own_series(ar, body, captured)
    (rate, _), size = _below_a_power(own)
    order = 2 * max(ar.depth + 1, math.ceil(float(rate)))
    slopes = [Series(own.frame, own.terms)]
    for j in range(order):
        slopes.append(derived(slopes[j]) / mpq(j + 1))
    moments, total = _moments(ar, order), _from_half(ar, Series(own.frame, {}, own.rests))
    total += _from_half(ar, slopes[order]) * moments[order]
    early = height(Curve(body, [*map(ar.ball, captured)]), ar.start // 2) if ar.start else NOTHING
    low = Series(ar, {}, [(FLAT, early), ((max(rate, ZERO), ZERO), size)])
    for j in range(order):
        slope = Series(ar, slopes[j].terms)
        total += slope * moments[j]
        low += ar.roughly(slope.shifted((mpq(j), ZERO)), arb(1))
    if not ar.start:  # it is below every power, which a mean that is a polynomial must still show
        return total + Series(ar, {}, [((mpq(-order), ZERO), NOTHING)])
    return total + low.scaled(FLAT, {(ONE, ZERO): _FALL}).plain((mpq(-ar.depth), ZERO))
