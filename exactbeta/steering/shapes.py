"""What a model's polynomial suggests: where its top is, and whether it is monotonic."""

from typing import NamedTuple

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.model.numbers import Model, norm
from exactbeta.cover.cells import Cell
from exactbeta.kernels.balls import HALF, dyadic, magnitude, power_of_two
from exactbeta.kernels.simplest import simplest

from . import cuts

_ROUNDING_BITS = 8  # of the precision, that a polynomial's value loses
_PINNED = fmpq(1, 1 << 20)  # a fraction with q^2 times the reach below this may well be the top
_HIGHEST_CONTACT = 6  # derivatives that are tried at a level end; each doubles the cost
_SIDES = 2  # comparisons that may change at one place, as the two of an equality do
_SHORT_BITS = 20  # of a fraction that is simple in a cell of any width


class Top(NamedTuple):
    """The small part of a concave cell that can hold its largest value."""

    place: fmpq
    ends: list[fmpq]  # those that lie inside the cell
    simple: fmpq | None

    def is_in(self, cell: Cell) -> bool:
        return bool(cell.low < self.place and self.place < cell.high)


def _noise(model: Model) -> arb:
    """Rounding is error too: no narrower place could be told from it."""
    rounding = norm(model.poly) * power_of_two(_ROUNDING_BITS - ctx.prec)
    return model.error + model.poly[0].rad() + rounding


def concave_top(model: Model) -> tuple[fmpq, fmpq] | None:
    """A place c and a distance below 1/8, beyond which every value is less than the one at c."""
    slope = model.poly.derivative()
    curve = slope.derivative()
    bend = (-curve[0] - norm(curve.right_shift(1))).lower()  # -P'' is at least this
    if not bend > 0:
        return None
    error, place = _noise(model), arb(0)
    floor = 2 * (error / bend).sqrt()
    for _ in range(ctx.prec.bit_length()):  # Newton's method, on which nothing rests
        step = slope(place) / curve(place)
        place = (place - step).mid()
        if not abs(place) < 1:
            return None
        if step * step < floor:
            break
    # At a distance d, P has fallen by at least bend d^2/2 - |P'(c)| d, which must pass 2 error.
    reach = (2 * abs(slope(place)) / bend + floor) * 1.01
    found = dyadic(place), dyadic(reach.upper()) if reach < 0.125 else None
    return None if found[0] is None or found[1] is None else (found[0], found[1])


def _around(cell: Cell, place: fmpq, reach: fmpq) -> tuple[fmpq, tuple[fmpq, fmpq]]:
    """A place in t as one in the cell, and short ends a little beyond the reach."""
    low, high = cuts.inside(cell)
    centre, half = (low + high) / 2, (high - low) / 2
    place, reach = centre + place * half, reach * half * 3 / 2
    unit = fmpq(2) ** (magnitude(reach) - 4)
    return place, (((place - reach) / unit).floor() * unit, ((place + reach) / unit).ceil() * unit)


def around_top(cell: Cell, model: Model, pins: bool) -> Top | None:
    if cell.is_whole or (found := concave_top(model)) is None:
        return None
    (low, high), (place, ends) = cuts.inside(cell), _around(cell, *found)
    reach = (ends[1] - ends[0]) / 2
    simple = simplest(*ends) if pins else None
    if simple is not None and not (simple.q**2 * reach < _PINNED and low < simple < high):
        simple = None
    return Top(place, [end for end in ends if low < end < high], simple)


def _zero_of(model: Model) -> tuple[fmpq, fmpq] | None:
    """A place and a distance below 1/8, beyond which a monotonic model has a sign."""
    slope = model.poly.derivative()
    steepness = (abs(slope[0]) - norm(slope.right_shift(1))).lower()
    if not steepness > 0:
        return None
    error, place = _noise(model), arb(0)
    for _ in range(ctx.prec.bit_length()):  # Newton's method, on which nothing rests
        place = (place - model.poly(place) / slope(place)).mid().max(-1).min(1).mid()
        if abs(model.poly(place)) < error:
            break
    reach = (2 * (abs(model.poly(place)) + error) / steepness).upper()
    found = dyadic(place), dyadic(reach) if reach < 0.125 else None
    return None if found[0] is None or found[1] is None else (found[0], found[1])


def cut_at_jump(cell: Cell) -> bool:
    """Cut out the small part of a block in which its model has one jump. Whether it has."""
    model = cell.fact and cell.fact.model
    if model is None or not cell.is_finite or not 0 < len(model.block.jumps) <= _SIDES:
        return False
    if (found := _zero_of(model.block.jumps[0])) is None:
        return False
    _, ends = _around(cell, *found)
    simple = simplest(*ends)
    if cell.is_whole:
        ends = ends[0].ceil() - HALF, ends[1].floor() + HALF
    places = [simple] if not cell.is_whole and cuts.is_simple(simple, ends[1] - ends[0]) else ends
    rest = cell
    for place in [place for place in places if cell.low < place < cell.high] or ends:
        if rest.low < place < rest.high:
            rest = rest.cut(place)[-1]
    return rest is not cell


def may_be_monotonic(model: Model) -> bool:
    slope = model.poly.derivative()
    return not slope(-1) * slope(1) < -((_noise(model) * len(model.poly) ** 2) ** 2)


def contact(cell: Cell, model: Model, way: int) -> int | None:
    """The order of the first derivative that shows at a simple end, if it keeps its sign."""
    end = cell.end(way)
    is_simple = type(end) is not fmpq or end.height_bits() < _SHORT_BITS
    if cell.is_whole or not (is_simple or cuts.is_simple(end, cuts.width(cell))):
        return None
    poly, doubt = model.poly, _noise(model)
    for order in range(1, _HIGHEST_CONTACT + 1):
        poly, doubt = poly.derivative(), doubt * len(model.poly) ** 2  # Markov's inequality
        if abs(poly(way)) > doubt:
            return order if poly(-1) * poly(1) > 0 else None
    return None
