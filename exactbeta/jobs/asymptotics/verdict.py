"""What far probes of residual/error suggest about a claim. It is evidence, never a proof."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import arb, fmpq

from exactbeta.digits.notation import Notation
from exactbeta.kernels.balls import dyadic, magnitude
from exactbeta.support.errors import ExactBetaError
from exactbeta.support.work import scope

from .probes import REACH, Probes
from .trend import ERRATIC, FEWEST, GROWS, SETTLES, UNCLEAR, VANISHES, WINDOW, Trend, read_trend

SHARP, NOT_SHARP = "consistent and sharp", "consistent but not sharp"
OSCILLATING, CONSISTENT = "bounded, oscillating", "consistent"
INCONSISTENT, INCONCLUSIVE = "inconsistent", "inconclusive"
_SCATTER = 96  # probes at one level: they miss a twentieth of a range less than one time in 100


class Reading(NamedTuple):
    verdict: str
    summary: str
    constant: str | None = None  # unless proved, an extrapolation to the digits that are confirmed
    fraction: Fraction | None = None  # a simple fraction that matches it
    is_proved: bool = False
    exact: str | None = None  # a proved constant, as an expression
    band: tuple[arb, arb] | None = None  # where evidence says that the ratio ends up, if not at 0
    lacks_probes: bool = False  # whether too few far values could be had


def _reading(verdict: str, reason: str) -> Reading:
    return Reading(verdict, f"{verdict}: {reason}")


_UNSETTLED = _reading(INCONCLUSIVE, "residual/error has not settled at the largest n in reach")
_GROWS = _reading(INCONSISTENT, "residual/error grows without bound")
_VANISHES = _reading(NOT_SHARP, "residual/error tends to 0")
ALWAYS_ZERO = _reading(NOT_SHARP, "the residual is exactly 0 at every probe")


def _simple_fraction(limit: arb) -> Fraction | None:
    """One that a number taken at random would match this closely once in 1e10 times."""
    if abs(magnitude(limit)) > 100 or (middle := dyadic(limit)) is None:
        return None
    largest = int(float((limit.rad() * 1e10 + 1e-36).rsqrt()))
    simple = Fraction(int(middle.p), int(middle.q)).limit_denominator(max(largest, 1))
    return simple if largest and limit.contains(fmpq(*simple.as_integer_ratio())) else None


def _sharp(limit: arb) -> Reading:
    for notation in map(Notation, range(15, 0, -1)):
        if rounded := notation.lattice.round(limit):
            text, fraction = notation.write(rounded), _simple_fraction(limit)
            guess = "" if fraction is None else f", apparently {fraction}"
            summary = f"{SHARP}: residual/error tends to about {text}{guess}"
            return Reading(SHARP, summary, text, fraction, band=(limit.lower(), limit.upper()))
    return _UNSETTLED


def _oscillating(low: arb, high: arb) -> Reading:
    """The ends are rounded outward, to a hundredth or so of their distance."""
    place = math.floor(float((high - low).log()) / math.log(10) - 1.5)
    ends = []
    for end, mode in ((low, "down"), (high, "up")):
        notation = (
            Notation(decimals=-place, round=mode) if -9 < place < 0 else Notation(9, round=mode)
        )
        ends.append(notation.write(notation.lattice.round(end.mid()) or (False, 0, 0)))
    summary = f"{OSCILLATING} between about {ends[0]} and {ends[1]}"
    slack = (high - low) / 16  # what the samples may have missed of the range
    return Reading(OSCILLATING, summary, band=(low - slack, high + slack))


def _by_scatter(probes: Probes, top: int, offsets: Sequence[fmpq]) -> Reading:
    """For a ratio that jumps about: its range over many n, at three levels."""
    levels = [top - 2 * min(top // 2, 3), top - min(top // 2, 3), top]
    samples = [
        sorted(x.mid() for x in probes.scatter(level, _SCATTER, offsets)) for level in levels
    ]
    # The sixth largest stands for the peak, since near a pole the largest is a matter of luck.
    first, second, third = (sorted(map(abs, sample))[-6] for sample in samples)
    if second > 1.5 * first and third * first > 0.8 * second * second:
        return _GROWS
    for sample in samples:  # does it crowd towards its ends, or straggle off as tan(n) does?
        if (sample[-6] - sample[5]) < 0.75 * (sample[-1] - sample[0]):
            return _UNSETTLED
    if first > 1.5 * second and 0.8 * third * first < second * second:
        return _VANISHES
    lows, highs = sorted(sample[0] for sample in samples), sorted(sample[-1] for sample in samples)
    slack = (highs[-1] - lows[0]) / 16
    if lows[-1] - lows[0] < slack and highs[-1] - highs[0] < slack:
        return _oscillating(lows[0], highs[-1])
    return _UNSETTLED


def _trend(probes: Probes, top: int, offset: fmpq) -> Trend:
    levels = range(max(top + 1 - WINDOW, 0), top + 1)
    return read_trend([probes.at(level, offset) for level in levels], probes.log_n(top))


def _climb(probes: Probes, offset: fmpq) -> int:
    """The last level to use: the first that is far enough and clear, or the last in reach."""
    for level, exponent in enumerate(probes.exponents):
        try:
            probes.at(level, offset)
        except ExactBetaError:
            if level < FEWEST:
                raise
            return level - 1
        if (
            level >= WINDOW - 1
            and exponent >= REACH
            and _trend(probes, level, offset).kind != UNCLEAR
        ):
            break
    return level


def _read(probes: Probes) -> Reading:
    offsets = probes.offsets_with_values()
    top = _climb(probes, offsets[0])
    # A smooth ratio has the same digits at all these neighbours, and one of them can stand for all.
    lead = probes.at(top, offsets[0])
    differing = [offset for offset in offsets[1:] if not probes.at(top, offset).overlaps(lead)]
    trends = [_trend(probes, top, offset) for offset in (offsets[0], *differing)]
    kinds = {trend.kind for trend in trends}
    if ERRATIC in kinds:  # among many erratic sequences, one may look like a trend
        return _by_scatter(probes, top, offsets)
    if GROWS in kinds:
        return _GROWS
    if UNCLEAR in kinds:
        return _UNSETTLED
    if kinds == {VANISHES}:
        is_zero = lead.is_zero() and not differing
        return ALWAYS_ZERO if is_zero else _VANISHES
    limits = [trend.limit for trend in trends if trend.limit is not None]
    if kinds == {SETTLES} and all(limit.overlaps(limits[0]) for limit in limits):
        return _sharp(limits[0])
    # It depends on n's residue. The other residues, and rare ones, widen the range.
    samples = [probes.scatter(level, _SCATTER, offsets) for level in (top - 3, top)]
    lower, upper = (sorted(x.mid() for x in (*sample, *limits)) for sample in samples)
    slack = (upper[-1] - upper[0]) / 16
    if abs(upper[0] - lower[0]) < slack and abs(upper[-1] - lower[-1]) < slack:
        return _oscillating(upper[0], upper[-1])
    return _UNSETTLED


def for_little_o(reading: Reading) -> Reading:
    """The verdict on the stronger claim that residual/error tends to 0."""
    verdicts = {SHARP: INCONSISTENT, OSCILLATING: INCONSISTENT, NOT_SHARP: CONSISTENT}
    verdict = verdicts.get(reading.verdict, reading.verdict)
    reason = reading.summary.partition(": ")[2] or reading.summary
    return reading._replace(verdict=verdict, summary=f"{verdict}: {reason}")


def read_probes(probes: Probes) -> Reading:
    with scope(probes.bits + 64):
        try:
            return _read(probes)
        except ExactBetaError as error:
            reading = _reading(INCONCLUSIVE, f"far enough values cannot be had ({error})")
            return reading._replace(lacks_probes=True)
