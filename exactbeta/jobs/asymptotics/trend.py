"""Where a sequence of ratios is heading, when each is taken at 1.5 times the ln n of the last.

The ratios are certified. What is read from them is evidence and never a proof, so this is one of
the two places, with `verdict.py`, where thresholds decide something. On this spacing a power of
ln n is a geometric sequence, and a power of n has a logarithm that is one.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq

from exactbeta.kernels.balls import plus_minus

STRIDE = fmpq(3, 2)
WINDOW = 7  # the ratios that are read: enough for third differences of their steps' slopes
FEWEST = 5
_STEP = math.log(1.5)
GROWS, VANISHES, SETTLES, UNCLEAR, ERRATIC = "grows", "vanishes", "settles", "unclear", "erratic"


class Trend(NamedTuple):
    kind: str
    limit: arb | None = None  # if it settles or vanishes; the radius is the doubt


def _differences(values: Sequence[arb]) -> list[arb]:
    return [after - before for before, after in pairwise(values)]


def _powers(values: Sequence[arb]) -> list[arb]:
    """k between neighbours, as if |value| were (ln n)^k."""
    return [step / _STEP for step in _differences([abs(value).log() for value in values])]


def _is_turning(powers: Sequence[arb], direction: int) -> bool:
    """Whether something that works against `direction` is gathering pace, however small yet."""
    while len(powers := _differences(powers)) >= 2:
        before, last = (-direction * value for value in powers[-2:])
        if last > 0 and last > 1.2 * before:  # a power of n gains a factor of 1.5 a step
            return True
    return False


def _aitken(values: Sequence[arb]) -> list[arb]:
    triples = zip(values, values[1:], values[2:], strict=False)
    return [z - (z - y) ** 2 / (z - 2 * y + x) for x, y, z in triples]


def _limit(ratios: Sequence[arb]) -> arb:
    """The steadiest of several extrapolations. Two further probes must each confirm it."""
    candidates = [list(ratios), _aitken(ratios), _aitken(_aitken(ratios))]
    values = list(ratios)
    for power in range(1, len(ratios) - 2):  # Richardson's, in 1/ln n
        gain = STRIDE**power
        candidates.append(values := [(gain * y - x) / (gain - 1) for x, y in pairwise(values)])
    # What is left of a slow approach is many steps long: 8 at the slowest that counts as settling.
    limits = [
        z + plus_minus(10 * (abs(z - y) + abs(y - x)))
        for x, y, z in (values[-3:] for values in candidates if len(values) >= 3)
    ]
    return min((limit for limit in limits if limit.is_finite()), key=lambda limit: limit.rad())


def read_trend(ratios: Sequence[arb], log_n: float) -> Trend:
    """`log_n` is that of the last ratio."""
    ratios = ratios[-WINDOW:]
    if len(ratios) < FEWEST:
        return Trend(UNCLEAR)
    last, steps = ratios[-1], _differences(ratios)
    if steps[-1].contains(0):  # to all the digits of a probe
        # The steps before must have been closing in: a staircase is flat for a while too.
        is_closing = all(y.contains(0) or abs(y) * 100 < abs(x) for x, y in pairwise(steps[-4:]))
        if not is_closing:
            return Trend(ERRATIC)
        return Trend(VANISHES if last.is_zero() else SETTLES, last + steps[-1])
    if all(ratio * last > 0 for ratio in ratios):
        powers = _powers(ratios)
        # 1/ln ln n falls at a power that fades like itself. One that fades faster may level off.
        fading = (1 - _STEP / math.log(log_n)) ** 1.4
        is_falling = all(y < fading * x < 0 for x, y in pairwise(powers[-3:]))
        if is_falling and all(power < 0 for power in powers) and not _is_turning(powers, -1):
            return Trend(VANISHES, arb(0))
    if not all(step * steps[-1] > 0 for step in steps):
        turns = sum(not x * y > 0 for x, y in pairwise(steps))
        return Trend(ERRATIC if turns > 1 else UNCLEAR)
    powers = _powers(steps)
    # Even steps are those of ln ln n. Uneven ones that happen to rise five times are not a trend.
    is_even = all(y > x - 0.05 for x, y in pairwise(powers))
    if powers[-1] > -1e-3 and is_even and not _is_turning(powers, 1):
        return Trend(GROWS)
    # Steps that fall more slowly are those of 1/ln ln n, which cannot be told from ln ln ln n.
    is_steady = not _is_turning(powers, -1) and all(power < -0.3 for power in powers[-3:])
    # Steps that fall ever faster are a power of n, or else on their way to changing sign.
    if is_steady and (powers[-2] < -6 or not _is_turning(powers, 1)):
        limit = _limit(ratios)
        if not limit.contains(0):
            return Trend(SETTLES, limit)
    return Trend(UNCLEAR)
