"""The search for the best prior. Nothing rests on it, so all of it works on midpoints.

In the middle, moving the atoms changes the capacity by as little as 1e-30, unless the masses fail
to follow. So the masses are solved for afresh at each step, and the steps are damped.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from flint import arb, arb_mat, ctx, fmpq_poly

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
_ON_RIDGE = 1e-9  # a damping below which only the flattest directions are left to move in
_BITS_PER_NODE = 12  # that a Hankel matrix loses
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


def _along_ridge(prior: Prior, step: Sequence[arb]) -> Prior | None:
    """The step is taken in the moments, where the ridge is straight. Atoms are Gauss's nodes."""
    count, inner = len(prior.masses), len(prior.rates)
    if not inner:
        return None
    with extra_bits(_BITS_PER_NODE * inner):
        moments = [arb(0)] * (2 * inner)  # of u = (1 - 2p)^2, weighted to vanish at the fixed atoms
        for x, mass, gain, move in zip(prior.rates, prior.masses[1:], step[1:], step[count:]):  # noqa: B905
            u, shift, power = (1 - 2 * x) ** 2, -4 * (1 - 2 * x) * move, int(prior.has_middle)
            term = (1 - u) * u**power
            for k in range(2 * inner):
                log_slope = (k + power) / u - 1 / (1 - u)
                moments[k] += term * (mass + gain + mass * shift * log_slope)
                term *= u
        hankel = arb_mat([moments[k : k + inner] for k in range(inner)])
        coefficients = [*_solved(hankel, [-x for x in moments[inner:]]), arb(1)]
        poly = fmpq_poly([x.mid().fmpq() for x in coefficients])
    nodes = [z.real for z, _ in poly.complex_roots() if z.imag == 0 and 0 < z.real < 1]
    if len(nodes) < inner:
        return None
    rates = [((1 - u.sqrt()) / 2).mid() for u in nodes[::-1]]
    return Prior(rates, _moved(prior.masses, step[:count]))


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


class _Step(NamedTuple):
    moves: list[arb]  # of the masses, and then of the rates
    length: float  # the longest move of a rate, as a share of its gap


class _Climb:
    """Levenberg and Marquardt's method, with a fixed number of atoms."""

    def __init__(self, n: int, prior: Prior) -> None:
        self.n, self.channel, self.damping = n, channel_of(n, prior), _FIRST_DAMPING
        if (masses := _best_masses(self.channel, prior.masses)) is None:
            raise _Lost
        self.prior = Prior(prior.rates, masses)

    def _step(self, jacobian: arb_mat, residual: list[arb], damping: float) -> _Step:
        prior, damped, count = self.prior, arb_mat(jacobian), len(self.prior.masses)
        for j, x in enumerate(prior.rates, count):
            damped[j, j] -= damping * self.n / (x * (1 - x))
        step = _solved(damped, [-x for x in residual])
        places = [*prior.places, *([] if prior.has_middle else [1 - prior.places[-1]])]
        gaps = map(min, pairwise(float(high - low) for low, high in pairwise(places)))
        shares = (abs(float(x)) / gap for x, gap in zip(step[count:], gaps, strict=True))
        return _Step(step, max(shares, default=0.0))

    def _takes(self, step: _Step) -> bool:
        """Straight on if that is a gain, or else along the ridge."""
        if not step.length < _LONGEST_STEP:
            return False
        is_taken = self._gains(_stepped(self.prior, step.moves))
        if not is_taken and self.damping < _ON_RIDGE:
            trial = _along_ridge(self.prior, step.moves)
            is_taken = trial is not None and self._gains(trial)
        if is_taken:
            self.damping /= 100 if step.length < _SHORT_STEP else 3
        return is_taken

    def _gains(self, trial: Prior) -> bool:
        channel = channel_of(self.n, trial)
        is_positive = all(x > 0 for x in trial.masses)
        masses = _best_masses(channel, (trial if is_positive else self.prior).masses)
        if masses is None or not _merit(channel, masses) > _merit(self.channel, self.prior.masses):
            return False
        self.prior, self.channel = Prior(trial.rates, masses), channel
        return True

    def run(self) -> Prior:
        for _ in range(_MOST_STEPS):
            masses = self.prior.masses
            system = self.channel.jacobian(masses), self.channel.residual(masses)
            newton = self._step(*system, 0)
            if newton.length < _LAST_STEP:
                return _stepped(self.prior, newton.moves)
            if newton.length < _FREE_STEP and self._takes(newton):
                continue
            while not self._takes(self._step(*system, self.damping)):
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
