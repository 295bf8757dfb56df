"""The Poisson mean of ln Gamma(k+a) or of k ln k, as a function of the mean count m.

It is the sum over i of D^i g(0) m^i/i!, with D the forward difference. From the second on, those
differences fall in size.
"""

from itertools import accumulate
from operator import truediv

from flint import arb, arb_poly, ctx

from exactbeta.support.work import MEMO, product_cost, spend

from .balls import ONE, Scalar, identity, log, rough
from .gamma import log_gamma

_ROUND = 64  # lengths and precisions are multiples of this, so that few polynomials are made


def second_difference(*a: Scalar) -> arb:
    """At k = 0. No later or higher difference is larger."""
    return log(1 + 1 / a[0]) if a else 2 * log(2 * ONE)


def guard_bits(largest: Scalar) -> int:
    """The terms are about e^m, and each difference has cancelled as much again."""
    return 3 * int(rough(largest)) + _ROUND


def _polynomial(length: int, *a: Scalar) -> arb_poly:
    key = "poisson", length, ctx.prec, *map(identity, a)
    known: arb_poly | None = MEMO.get(key)
    if known is not None:
        return known
    if a:
        values = [*accumulate((log(a[0] + k) for k in range(length - 1)), initial=log_gamma(a[0]))]
    else:
        values = [k * arb(k or 1).log() for k in range(length)]
    weights = [*accumulate(range(1, length), truediv, initial=arb(1))]
    decay = arb_poly([-w if k % 2 else w for k, w in enumerate(weights)])
    poly = arb_poly([x * w for x, w in zip(values, weights, strict=True)]) * decay
    return MEMO.keep(key, poly.truncate(length), length)


def slope_polynomial(order: int, largest: Scalar, bits: int, *a: Scalar) -> tuple[arb_poly, arb]:
    """The derivative of this order, and its error for 0 <= m <= largest. Give it guard bits."""
    terms = 4 * int(rough(largest)) + bits + 4
    length = terms + order + -(terms + order) % _ROUND
    spend(length * (4 + order) * product_cost(ctx.prec))
    poly = _polynomial(length, *a)
    for _ in range(order):
        poly = poly.derivative()
    terms = length - order  # each later term is at most half the last
    rest = arb(largest).abs_upper() ** terms / arb.fac_ui(terms)
    return poly, 2 * second_difference(*a) * rest if 2 * largest < terms else arb("inf")
