"""The search for the best prior. Nothing rests on it, so all of it works on midpoints.

In the middle, moving the atoms changes the capacity by as little as 1e-30, unless the masses fail
to follow. So the masses are solved for afresh at each step, and the steps are damped.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from operator import mul

from flint import arb, arb_mat, ctx

from exactbeta.kernels.balls import magnitude
from exactbeta.support.errors import Refused, Unresolved
from exactbeta.support.work import extra_bits

from .equations import HALF, Channel, Prior, channel_of, column

_BITS = 192
# The jth atom is seen to lie near (4.96 j - 0.55)^(3/4) standard deviations from 0, whatever n is.
_RISE, _OFFSET = 4.96, 0.55
_COUNT_OFFSET = 1.5  # so that the first count of atoms is right, or one too few
_REACH = 3  # atoms from the middle, over which the first guess makes room there
_FIRST_DAMPING, _MOST_DAMPING = 1e-4, 1e3
_LONGEST_STEP, _SHORT_STEP, _FREE_STEP, _LAST_STEP = 0.3, 0.05, 0.02, 1e-7  # as shares of a gap
_MOST_STEPS = 300
_MOST_CORRECTIONS, _STIFFENING = 4, 10  # of one step; and how much more each is damped
_SETTLED = 1e-28  # an excess at which the masses are as good as solved
_SPLIT = 1 / 4  # of the gap to the next: how far from 1/2 the two halves of an atom start


class _Lost(Unresolved):
    """There may be too many atoms."""

    def __init__(self) -> None:
        super().__init__("the search for the minimax prior lost its way")


def _solved(matrix: arb_mat, right: Sequence[arb]) -> list[arb]:
    try:
        return matrix.mid().solve(column(right), algorithm="approx").entries()
    except ZeroDivisionError:
        raise _Lost from None


def _moved(items: Sequence[arb], steps: Sequence[arb]) -> list[arb]:
    return [(x + step).mid() for x, step in zip(items, steps, strict=True)]


def _stepped(prior: Prior, step: Sequence[arb]) -> Prior:
    count = len(prior.masses)
    return Prior(_moved(prior.rates, step[count:]), _moved(prior.masses, step[:count]))


def _best_masses(channel: Channel, masses: Sequence[arb]) -> Sequence[arb] | None:
    """By Newton's method, whose matrix is kept while it serves."""
    gram, before = None, math.inf
    for _ in range(_MOST_STEPS // 8):
        mixture = channel.mixture(masses)
        excesses = channel.excesses(channel.lengths(mixture))
        if (size := max(abs(float(x)) for x in excesses)) < _SETTLED:
            return masses
        if gram is None or size > before / 10:
            gram = channel.gram(channel.sums, mixture)
        step, before = _solved(gram, excesses), size
        share = min(
            [1.0, *(0.8 * float(x / -y) for x, y in zip(masses, step, strict=True) if y < 0)]
        )
        if share < 0.01:  # a mass wants to be negative
            break
        masses = _moved(masses, [share * x for x in step])
    return None


def _merit(channel: Channel, masses: Sequence[arb]) -> arb:
    """It is largest at the best prior, where it is e^C."""
    excesses = channel.excesses(channel.lengths(channel.mixture(masses)))
    return sum(map(mul, masses, excesses), sum(masses, arb(0))).mid()


class _Climb:
    """Levenberg and Marquardt's method, with a fixed number of atoms."""

    def __init__(self, n: int, prior: Prior) -> None:
        self.n, self.channel, self.damping = n, channel_of(n, prior), _FIRST_DAMPING
        if (masses := _best_masses(self.channel, prior.masses)) is None:
            raise _Lost
        self.prior = Prior(prior.rates, masses)

    def _step(
        self, prior: Prior, jacobian: arb_mat, residual: list[arb], damping: float
    ) -> tuple[Prior, float]:
        """Where it leads, and its length."""
        damped, count = arb_mat(jacobian), len(prior.masses)
        for j, x in enumerate(prior.rates, count):
            damped[j, j] -= damping * self.n / (x * (1 - x))
        step = _solved(damped, [-x for x in residual])
        places = [*prior.places, *([] if prior.has_middle else [1 - prior.places[-1]])]
        gaps = map(min, pairwise(float(high - low) for low, high in pairwise(places)))
        shares = (abs(float(x)) / gap for x, gap in zip(step[count:], gaps, strict=True))
        return _stepped(prior, step), max(shares, default=0.0)

    def _takes(self, trial: Prior, length: float) -> bool:
        """The ridge is narrow and curved, so a step that leaves it is led back first."""
        merit, damping = _merit(self.channel, self.prior.masses), self.damping
        for _ in range(_MOST_CORRECTIONS):
            if not length < _LONGEST_STEP:
                return False
            channel = channel_of(self.n, trial)
            is_positive = all(x > 0 for x in trial.masses)
            if (
                masses := _best_masses(channel, (trial if is_positive else self.prior).masses)
            ) is None:
                return False
            trial = Prior(trial.rates, masses)
            if _merit(channel, masses) > merit:
                self.prior, self.channel = trial, channel
                self.damping /= 100 if length < _SHORT_STEP else 3
                return True
            damping *= _STIFFENING
            system = channel.jacobian(masses), channel.residual(masses)
            trial, length = self._step(trial, *system, damping)
        return False

    def run(self) -> Prior:
        for _ in range(_MOST_STEPS):
            masses = self.prior.masses
            system = self.prior, self.channel.jacobian(masses), self.channel.residual(masses)
            trial, length = self._step(*system, 0)
            if length < _LAST_STEP:
                return trial
            if length < _FREE_STEP and self._takes(trial, length):
                continue
            while not self._takes(*self._step(*system, self.damping)):
                self.damping *= 8
                if self.damping > _MOST_DAMPING:
                    raise _Lost
        raise _Lost


def _first_guess(n: int, atoms: int) -> Prior:
    def distance(j: float) -> float:
        return float((_RISE * j - _OFFSET) ** 0.75)

    middle, centre = math.pi / 2 * math.sqrt(n), (atoms - 1) / 2
    lack = (middle - distance(centre)) / centre
    inner = [distance(j) + lack * j * math.exp((j - centre) / _REACH) for j in range(1, atoms // 2)]
    places = [0, *inner, *[middle] * (atoms % 2)]
    ends = [-places[1], *places, 2 * middle - places[-1 - atoms % 2]]
    widths = [(high - low) / 4 for low, high in zip(ends, ends[2:], strict=False)]
    widths[-1] /= 1 + atoms % 2
    rates = [arb(math.sin(x / math.sqrt(4 * n)) ** 2) for x in inner]
    return Prior(rates, [*map(arb, widths)])


def _grown(n: int, prior: Prior) -> Prior | None:
    """With an atom born at 1/2, or the one there split, if the excess rises above 0 there."""
    channel, middle = channel_of(n, prior), Channel(n, [arb(0), HALF], 0)
    lengths = channel.lengths(channel.mixture(prior.masses))
    if not prior.has_middle:
        is_due = middle.excesses(lengths)[1].mid() > 0
        return Prior(prior.rates, [*prior.masses, prior.masses[-1] / 100]) if is_due else None
    if not middle.derivatives(lengths)[1][0].mid() > 0:
        return None
    return Prior([*prior.rates, (HALF - (HALF - prior.places[-2]) * _SPLIT).mid()], prior.masses)


def polished(n: int, prior: Prior, bits: int) -> Prior:
    """By Newton's method, until its steps are below 2^-bits or stop shrinking."""
    before = 0
    while True:
        channel = channel_of(n, prior)
        step = _solved(channel.jacobian(prior.masses), [-x for x in channel.residual(prior.masses)])
        prior, size = _stepped(prior, step), max(magnitude(x) if x != 0 else -bits for x in step)
        if size <= -bits or size >= before:
            return prior
        before = size


def _climbed(n: int, starts: Iterable[Prior]) -> Prior:
    for start in starts:
        with suppress(_Lost):
            return polished(n, _Climb(n, start).run(), _BITS // 3)
    raise Refused("not decided: the search for the minimax prior did not settle")


def best_prior(n: int) -> Prior:
    if n == 1:
        return Prior([], [arb(2)])
    index = ((math.pi / 2 * math.sqrt(n)) ** (4 / 3) + _OFFSET) / _RISE  # that of the middle
    atoms = max(int(2 * index + _COUNT_OFFSET), 3)
    with extra_bits(_BITS - ctx.prec):
        best = _climbed(n, (_first_guess(n, count) for count in (atoms, max(atoms - 1, 3))))
        while (grown := _grown(n, best)) is not None:
            starts = [grown, _first_guess(n, grown.atoms)]
            best = _climbed(n, starts if grown.has_middle else starts[::-1])  # halves part slowly
    return best
