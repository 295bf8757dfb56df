"""Where to probe a bracket next: by secants, or by halving where they do not help."""

from collections.abc import Callable
from contextlib import suppress

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.cover.cells import Cell
from exactbeta.cover.zeros import Bracket
from exactbeta.kernels.balls import ZERO, Scalar, dyadic, magnitude, power_of_two
from exactbeta.support.errors import Refused, Unresolved
from exactbeta.support.work import extra_bits, spend

from . import cuts

_STEP_COST = 20  # nominal microseconds of Python for one probe
_WIDENING = 16  # by which a probe beside the root moves out, while its sign is lost in rounding
_ROUGH_BITS = 200  # of the precision of a probe, beyond thrice the bits that are already known
_RATIOS = 1.25, 2, 16, 2**32  # to a root, of the places tried as bounds on where it moves

Probe = tuple[arb, arb]  # a place, and the value there


def _secant(before: Probe, last: Probe) -> tuple[arb, arb]:
    """The next place, and the slope that gave it."""
    slope = (last[1].mid() - before[1].mid()) / (last[0] - before[0])
    return (last[0] - last[1].mid() / slope).mid(), slope


def _halfway(bracket: Bracket) -> fmpq:
    if bracket.holds(ZERO):
        return ZERO
    cell = Cell(bracket.low, bracket.high, False)
    if cuts.size(cell) > cuts.FARTHEST_BITS * 100:
        raise Refused("not decided: its root lies too far out")
    return cuts.middle(cell)


def _close_in(bracket: Bracket, root: arb, distance: arb) -> None:
    """Probe on each side, as near as still shows a sign."""
    for way in -1, 1:
        step = distance
        while (x := dyadic(root + step * way)) is not None and bracket.holds(x):
            bracket.probe(x)
            step *= _WIDENING


def _probe(bracket: Bracket, x: fmpq, known: int) -> Probe:
    """Early probes need few digits."""
    spend(_STEP_COST)
    if (bits := _ROUGH_BITS + 3 * known + abs(magnitude(x))) < ctx.prec // 2:
        with suppress(Unresolved), extra_bits(bits - ctx.prec):
            if not (value := arb(bracket.probe(x))).contains(0) or not bracket.holds(x):
                return arb(x), value
    return arb(x), arb(bracket.probe(x))


def narrow(bracket: Bracket, bits: int, *given: tuple[Scalar, Scalar]) -> None:
    """Until it has about so many bits, or as many as the values allow. Some may be `given`."""
    probes = [(arb(x), arb(value)) for x, value in given]
    steps, tolerance = [spans.INFINITY] * 2, power_of_two(-bits)
    while bracket.low is not bracket.high:
        x, known = None, 0
        if len(probes) > 1:
            root, slope = _secant(*probes[-2:])
            step, noise = abs(root - probes[-1][0]), 2 * probes[-1][1].rad() / abs(slope)
            if step < (distance := abs(root) * tolerance + noise):
                return _close_in(bracket, root, distance.upper())
            if 2 * step < steps[-2] and bracket.holds(root) and not bracket.holds(ZERO):
                x, known = dyadic(root), max(-magnitude(step / root), 0)
        if x is None and arb(bracket.high - bracket.low) < abs(arb(bracket.low)) * tolerance:
            return
        place = _halfway(bracket) if x is None else x
        probe = _probe(bracket, place, known)
        if probe[1].contains(0) and (x is None or not probe[1].is_finite()):
            return _close_in(bracket, probe[0], arb(abs(place) or 1) * tolerance)
        steps.append(abs(probe[0] - probes[-1][0]) if probes else spans.INFINITY)
        probes.append(probe)


def outwards(start: arb) -> Callable[[int], list[arb]]:
    """Places ever further from a root, on the side that is asked for."""

    def places(way: int) -> list[arb]:
        by_ratio = [start * arb(ratio) ** (way if start > 0 else -way) for ratio in _RATIOS]
        return [x.mid() for x in (*by_ratio, start + way * (1 + abs(start)))]

    return places
