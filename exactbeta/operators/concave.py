"""Where a model with a concave polynomial can take its largest value."""

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.model.numbers import Model, norm
from exactbeta.kernels.balls import dyadic, power_of_two


def concave_top(model: Model) -> tuple[fmpq, fmpq] | None:
    """A place c and a distance below 1/8, beyond which every value is less than the one at c."""
    slope = model.poly.derivative()
    curve = slope.derivative()
    bend = (-curve[0] - norm(curve.right_shift(1))).lower()  # -P'' is at least this
    if not bend > 0:
        return None
    # Rounding in the constant term is error too: no narrower place could be told from it.
    error, place = model.error + model.poly[0].rad(), arb(0)
    floor = (2 * (error / bend).sqrt()).max(power_of_two(-ctx.prec))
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
