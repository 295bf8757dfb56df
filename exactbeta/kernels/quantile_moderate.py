"""A quantile at moderate shapes: found in floats, then proven by one step of the third order.

As in the general search, nothing rests on the floats.
"""

import math

from flint import arb, ctx

from exactbeta.support.work import extra_bits

from .balls import Scalar, magnitude, plus_minus, rough
from .gamma import beta


def _float_tail(x: float, a: float, b: float) -> float:
    """I_x(a,b) over x^a (1-x)^b / B(a,b), by the continued fraction, for x below about the mean."""
    above, below, total = 1.0, 1 / (1 - (a + b) * x / (a + 1)), a + b
    value, e = below, a
    for m in range(1, 100):
        e += 2
        even, odd = m * (b - m) * x / ((e - 1) * e), -(a + m) * (total + m) * x / (e * (e + 1))
        first, second = 1 / (1 + even * below), 1 + even / above
        below, above = 1 / (1 + odd * first), 1 + odd / second
        value *= first * second * (change := below * above)
        if abs(change - 1) < 1e-15:
            break
    return value / a


def polished(logit: float, q: float, a: float, b: float) -> float:
    """The root's logit to about a float's precision, by Halley's method from a first guess."""
    scale = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    for _ in range(8):
        x, y = 1 / (1 + math.exp(-logit)), 1 / (1 + math.exp(logit))
        density = math.exp(a * math.log(x) + b * math.log(y) + scale)
        if x * (a + b + 2) < a + 1:
            step = q / density - _float_tail(x, a, b)
        else:
            step = (q - 1) / density + _float_tail(y, b, a)
        step /= max(1 + step * (a * y - b * x) / 2, 0.5)
        logit += max(min(step, 1), -1)
        if abs(step) < 3e-6:  # its cube is what is left
            break
    return logit


def third_order_step(x: arb, target: arb, a: arb, b: arb) -> arb | None:
    """A ball around the root of B_x(a,b) = target, from an exact x. None if x is too far."""
    newton = (target - x.beta_lower(a, b)) * ((1 - a) * x.log() + (1 - b) * (-x).log1p()).exp()
    reach = plus_minus(2 * newton)
    around = x + reach
    slope = (a - 1) / around - (b - 1) / (1 - around)  # of ln f, within reach
    if not (around > 0 and around < 1 and abs(reach * slope) < 0.5):
        return None
    drift = 1 + 2 * reach * slope  # holds f/f(x) within reach, and its reciprocal
    return x + newton / (1 + newton * drift * slope * drift / 2)


def moderate_quantile(guess: float, q: Scalar, a: Scalar, b: Scalar) -> tuple[arb, arb] | None:
    """x and 1 - x to nearly the working precision, from a guess at the logit; or None."""
    try:
        logit = polished(guess, rough(q), rough(a), rough(b))
        root: arb | None = arb(1 / (1 + math.exp(abs(logit))))
    except (ArithmeticError, ValueError):  # the floats ran out
        return None
    # Arb's series wants the smaller of x and 1 - x, though the upper tail cancels against 1 - q.
    is_mirrored, bits = logit > 0, ctx.prec - 12
    with extra_bits(8 - magnitude(q) * is_mirrored):
        level, first, second = (1 - arb(q), b, a) if is_mirrored else (arb(q), a, b)
        point = level * beta(arb(a), arb(b)), arb(first), arb(second)
        for _ in range(2):
            root = None if root is None else third_order_step(root.mid(), *point)
            if root is not None and root.rel_accuracy_bits() > bits:
                return (1 - root, root) if is_mirrored else (root, 1 - root)
    return None
