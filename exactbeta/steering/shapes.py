"""What a model's polynomial suggests: where its top is, and whether it is monotonic."""

from typing import NamedTuple

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.model.numbers import Model, norm
from exactbeta.cover.cells import Cell
from exactbeta.kernels.balls import dyadic, magnitude, power_of_two
from exactbeta.kernels.simplest import simplest

from . import cuts

_ROUNDING_BITS = 8  # of the precision, that a polynomial's value loses
_PINNED = fmpq(1, 1 << 20)  # a fraction with q^2 times the reach below this may well be the top
_HIGHEST_CONTACT = 6  # derivatives that are tried at a level end; each doubles the cost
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


def around_top(cell: Cell, model: Model, pins: bool) -> Top | None:
    if cell.is_whole or (found := concave_top(model)) is None:
        return None
    low, high = cuts.inside(cell)
    centre, half = (low + high) / 2, (high - low) / 2
    place, reach = centre + found[0] * half, found[1] * half * 3 / 2
    unit = fmpq(2) ** (magnitude(reach) - 4)  # which keeps the ends short
    ends = ((place - reach) / unit).floor() * unit, ((place + reach) / unit).ceil() * unit
    simple = simplest(*ends) if pins else None
    if simple is not None and not (simple.q**2 * reach < _PINNED and low < simple < high):
        simple = None
    return Top(place, [end for end in ends if low < end < high], simple)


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
