"""What the ratios of residual to error term suggest about their limit.

The ratios are certified. What is read from them is evidence and never a proof, so this is the one
place where floats and thresholds decide something.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from flint import arb, ctx

from ..kernels.balls import dyadic
from ..kernels.work import LOCK, extra_bits

SHARP, NOT_SHARP = "consistent and sharp", "consistent but not sharp"
INCONSISTENT, INCONCLUSIVE = "inconsistent", "inconclusive"
RATIO_DIGITS = 50
_TAIL = 5  # points that the verdict is read from


class Reading(NamedTuple):
    verdict: str
    reason: str
    constant: str | None = None  # an extrapolation, to the digits that seem settled
    fraction: Fraction | None = None  # a simple fraction that matches it


Point = tuple[float, arb]  # ln n, and the ratio


def _thinned(points: Sequence[Point]) -> list[Point]:
    """The last points, spaced widely enough that each step in n means something."""
    gap = min(max((points[-1][0] - points[0][0]) / 8, 0.6), 2.2)
    kept = [points[-1]]
    for point in reversed(points):
        if kept[-1][0] - point[0] >= gap and point[0] > 0 and len(kept) < _TAIL:
            kept.append(point)
    return kept[::-1]


def _decays(slopes: Sequence[Point]) -> list[float]:
    """k between neighbours, as if |slope| were (ln n)^-k."""
    return [
        float(abs(before / after).log()) / math.log(second / first)
        for (first, before), (second, after) in pairwise(slopes)
    ]


def _slopes(points: Sequence[Point]) -> list[Point]:
    return [(math.sqrt(s * t), (y - x) / (t - s)) for (s, x), (t, y) in pairwise(points)]


def _aitken(points: Sequence[Point]) -> arb:
    (_, x), (_, y), (_, z) = points[-3:]
    return z - (z - y) ** 2 / (z - 2 * y + x)


def _in_inverse_log(points: Sequence[Point]) -> arb:
    """The value at 1/ln n = 0 of the polynomial in 1/ln n through the points."""
    weights = [math.prod(arb(s) / (arb(s) - t) for t, _ in points if t != s) for s, _ in points]
    return sum((w * ratio for w, (_, ratio) in zip(weights, points, strict=True)), arb(0))


def _sharp(limit: arb, doubt: arb) -> Reading:
    doubt = abs(doubt).max(abs(limit) / 10 ** (RATIO_DIGITS - 10))
    digits = max(min(int(float(abs(limit / doubt).log()) / math.log(10)) - 1, 15), 1)
    text = limit.mid().str(digits, radius=False).replace("e+", "e")
    fraction = None
    if 1e-30 < abs(limit) < 1e30 and (middle := dyadic(limit)) is not None:
        simple = Fraction(int(middle.p), int(middle.q))
        simple = simple.limit_denominator(max(int(float((doubt * 1e8).rsqrt())), 1))
        if digits > 7 and abs(limit - arb(simple.numerator) / simple.denominator) < 10 * doubt:
            fraction = simple
    guess = "" if fraction is None else f", apparently {fraction}"
    return Reading(SHARP, f"residual/error tends to about {text}{guess}", text, fraction)


def _by_envelope(points: Sequence[Point]) -> Reading | None:
    """For ratios that jump about: the largest in each third of the range of ln n."""
    start, width = points[0][0], (points[-1][0] - points[0][0]) / 3
    peaks = [arb(0)] * 3
    for place, ratio in points:
        third = min(int((place - start) / width), 2)
        peaks[third] = peaks[third].max(abs(ratio))
    last = abs(points[-1][1])
    if peaks[2] > 1000 * peaks[1] > 1e6 * peaks[0] > 0 and last > peaks[1]:
        return Reading(INCONSISTENT, "residual/error is irregular, and its peaks keep growing")
    if 1e6 * peaks[2] < 1000 * peaks[1] < peaks[0] and last < peaks[2] / 100:
        return Reading(NOT_SHARP, "residual/error is irregular, and its peaks keep falling")
    return None


def _read(points: Sequence[Point]) -> Reading:
    tail = _thinned(points) if points else []
    if len(tail) < 4 or points[-1][0] - points[0][0] < math.log(99):
        return Reading(INCONCLUSIVE, "it takes four values of n or more, over a factor of 100")
    ratios = [ratio for _, ratio in tail]
    if all(ratio == 0 for ratio in ratios):
        return Reading(NOT_SHARP, "the residual is exactly 0")
    last = ratios[-1]
    resolution = abs(last) / 10 ** (RATIO_DIGITS - 3)
    if abs(last - ratios[-2]) < resolution and abs(last - ratios[-3]) < abs(last) / 10**20:
        return _sharp(last, resolution)

    one_sign = all(ratio * last > 0 for ratio in ratios)
    trend = _slopes([(place, abs(ratio).log()) for place, ratio in tail]) if one_sign else []
    falling = bool(trend) and all(slope * place < -0.15 for place, slope in trend)
    # ln|ratio| falls at least as steadily as -ln ln n does, so the ratio tends to 0.
    if falling and max(_decays(trend)) < 1.4:
        return Reading(NOT_SHARP, "residual/error tends to 0")

    slopes = _slopes(tail)
    if all(slope != 0 for _, slope in slopes):
        decays = _decays(slopes)
        steady = all(slope * slopes[-1][1] > 0 for _, slope in slopes)
        rising = slopes[-1][1] * last > 0
        # Steps like those of ln ln n, or larger, add up without bound.
        # Steps that shrink ever faster, like those of ln n/(ln n + 100), may not.
        is_unbounded = rising and max(decays) < 1.1 and decays[-1] < max(decays[0], 0) + 0.01
        if steady and (is_unbounded or max(decays) < 0.02):
            return Reading(INCONSISTENT, "residual/error grows without bound")
        if min(decays) > 1.4:
            estimates = [(last, (last - ratios[-2]) * tail[-1][0] / (decays[-1] - 1))]
            for method in (_aitken, _in_inverse_log):
                estimates.append((method(tail), method(tail) - method(tail[:-1])))
            limit, doubt = min(
                (pair for pair in estimates if pair[1].is_finite()),
                key=lambda pair: abs(pair[1]).upper(),
            )
            if abs(doubt) * 20 < abs(limit):
                return _sharp(limit, doubt)
    unclear = Reading(INCONCLUSIVE, "residual/error has not settled; try a grid that runs further")
    return _by_envelope(points) or unclear


def read_ratios(points: Sequence[tuple[float, str]]) -> Reading:
    """The reading of (ln n, ratio) pairs, in rising order of n."""
    with LOCK, extra_bits(4 * RATIO_DIGITS + 56 - ctx.prec):
        return _read([(place, _ball(ratio)) for place, ratio in points])


def _ball(text: str) -> arb:
    with extra_bits(4 * len(text)):
        return arb(text).mid()
