"""The summands of the catalogue's means, and their differences."""

from math import comb
from typing import Any

from exactbeta.primitives.body import Body
from exactbeta.primitives.elementary import LOG, XLOGX
from exactbeta.primitives.gamma import DIGAMMA, LOG_GAMMA, POLYGAMMA
from exactbeta.primitives.protocol import Arithmetic, T, sign


def _summand(in_rate: int, in_shape: int, ar: Arithmetic[T], k: T, *a: T) -> T:
    """The difference of order `in_rate` of k ln k, or of a derivative of ln Gamma(k + a)."""

    def g(x: T) -> T:
        if not a:
            return ar[XLOGX](x) if sign(x) else x
        if in_shape > 1:
            return ar[POLYGAMMA](ar.integer(in_shape - 1), x + a[0])
        return ar[DIGAMMA if in_shape else LOG if in_rate else LOG_GAMMA](x + a[0])

    order = in_rate - bool(a and in_rate and not in_shape)  # ln is a difference already
    total = g(k + order)
    for step in range(order):
        total += g(k + step) * (comb(order, step) * (-1) ** (order - step))
    return total


def differences(in_rate: int, in_shape: int, shapes: int) -> Body:
    """The same as a body, which takes a if it has that many `shapes`."""

    def fix(outer: Arithmetic[Any], *a: Any) -> Any:
        return lambda inner, k: _summand(in_rate, in_shape, inner, k, *a)

    return Body(fix, "k", (in_rate, in_shape, shapes))
