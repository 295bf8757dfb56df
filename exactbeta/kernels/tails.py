"""Both tails of a Beta distribution, by whichever route is estimated to cost least.

One tail is computed and the other derived. The routes are the continued fraction on the side
away from the mean; the same fraction on the side of the mean, which cancels but is quicker when
x is small; the positive series, where it is short; and, for two large shapes near the mean, a
Taylor step out to where the fraction is quick.
"""

import math

from flint import arb, ctx, fmpq

from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits, spend

from .balls import LN2, magnitude, rough
from .beta_point import BetaPoint
from .tail_fraction import lower_tail, step_bits, step_cost
from .tail_series import lower_tail_by_series, series_terms
from .tail_taylor import mass_across, term_cost

_SHORT_SERIES = 130  # terms that cost about as much as the shortest fractions


def steps_for(point: BetaPoint, bits: int) -> int:
    """About how many steps the lower tail's fraction takes, from its rate at a few depths."""
    nats = bits * LN2
    x, _, a, b = point.sizes
    most = b if type(point.b) is fmpq and point.b.q == 1 else 1e12  # where it ends
    if a + b < 12 and x < 0.9:
        return int(min(nats / (2 * math.log((1 + math.sqrt(1 - x)) ** 2 / x)) + 2, most))
    bx, slope = b * x, rough(point.slope)
    odds = bx / a
    if a + b > 1e50:  # shrink into the range of floats, keeping the z-score
        exact = arb(point.b * point.x)
        bx, odds = min(rough(exact), 1e40), rough(exact / point.a)
        slope = rough(point.slope * (bx / exact).sqrt()) if bx == 1e40 else slope
    m, width, gained = 0.0, 2.0, 0.0
    while m < most:
        k = m + width / 2
        e = a + 2 * k
        share, rest = (a + k) / e, (odds * a - k * x) / e
        denominator = k + k * rest + share * (slope + 1 + k * (2 - x))
        coupling = share * (x + rest) * k * (bx - k * x)
        ratio = denominator / (2 * math.sqrt(abs(coupling)) + 1e-150)
        rate = 2 * (math.asinh(ratio) if coupling > 0 else math.acosh(max(ratio, 1.0)))
        if gained + rate * width >= nats:
            return int(min(m + (nats - gained) / rate + 2, most))
        m, gained, width = m + width, gained + rate * width, 1.5 * (m + width)
    return int(most)


def by_fraction(point: BetaPoint, bits: int, steps: int) -> arb:
    """The lower tail to about `bits` bits."""
    spend(steps * step_cost(point))
    guard = 12 + steps.bit_length()
    if step_bits(point) is None:  # past m = b the terms alternate and balls grow faster than errors
        guard += int(max(steps - rough(point.b), 0) * 1.3 * rough(point.x))
    with extra_bits(max(bits + guard - ctx.prec, 0)):
        return lower_tail(point, steps, bits)


def by_taylor(point: BetaPoint, bits: int, score: float) -> arb:
    """The lower tail at a point below the mean, by way of one `score` deviations below it."""
    x, y = point.x, point.y
    spread = point.spread()
    shift = x * y * (score * arb(spread).sqrt() - point.slope) / spread
    outer = point.near(-shift, magnitude(shift) - 6)
    spend(bits * 2 * term_cost(point))
    with extra_bits(int(score * score * 0.75) + 16):
        outer_bits = max(
            bits - int(score * score - rough(point.slope * point.slope / spread)) * 2 // 3, 20
        )
        beyond = by_fraction(outer, outer_bits, steps_for(outer, outer_bits))
        reach = (outer.x - x if x < y else y - outer.y) / (x * y)
        return beyond - mass_across(point, reach, bits + 8)


def _from_lower(point: BetaPoint, lost: int) -> tuple[arb, arb]:
    """Both tails from the lower one, when the upper may cancel `lost` bits."""
    # A tiny first shape puts nearly all the mass below x, wherever the mean is.
    _, _, a, b = point.sizes
    if a < 2**-6:
        lost += max(min(magnitude(point.b), 0) - magnitude(point.a), 0)
    bits = ctx.prec + lost
    if series_terms(point, bits) < _SHORT_SERIES:
        with extra_bits(lost + 8 + int(b).bit_length()):
            lower = lower_tail_by_series(point)
            if lower.rel_accuracy_bits() > bits - 8:
                return lower, 1 - lower
    with extra_bits(2 * lost if lost and point.slope < -1 else lost):
        lower = by_fraction(point, bits, steps_for(point, bits))
        return lower, 1 - lower


def _tails(point: BetaPoint) -> tuple[arb, arb]:
    """For x at most about 1/2."""
    bits = ctx.prec
    nats = bits * LN2
    slope, (_, y, a, _) = rough(point.slope), point.sizes
    if (
        a > 30 * nats
        and rough(spread := point.spread()) > 40 * nats
        and rough(point.slope * point.slope / spread) < 0.16 * nats
    ):
        near = by_taylor(point if slope > 0 else point.mirrored(), bits, math.sqrt(0.3 * nats))
        return (near, 1 - near) if slope > 0 else (1 - near, near)
    if slope > 0:
        return _from_lower(point, 0)
    # The upper tail is about e^-depth; that much cancels if it comes from the lower one.
    excess = -slope / y
    depth = excess - a * math.log1p(excess / a)
    if 0 <= depth < nats:
        lost = int(depth / LN2) + 4
        if series_terms(point, bits + lost) < _SHORT_SERIES or (
            steps_for(point, bits + lost) * (1 + lost / bits) < steps_for(point.mirrored(), bits)
        ):
            return _from_lower(point, lost)
    return _from_lower(point.mirrored(), 0)[::-1]


def tails(point: BetaPoint) -> tuple[arb, arb]:
    """The mass below x and the mass above it, each to about the working precision."""
    if type(point.slope) is arb and not (
        point.slope.rel_accuracy_bits() > 8 or point.slope.rad() ** 2 * 256 < point.spread() + 1
    ):
        raise Unresolved("the distance from the mean is not known well enough")
    if point.sizes[0] > 0.5:
        return _tails(point.mirrored())[::-1]
    return _tails(point)
