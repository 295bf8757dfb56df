"""E g(K) for K ~ Binomial(n,p), from the Taylor series of g about the mean."""

from itertools import accumulate
from operator import mul
from typing import Any

from flint import arb, arb_poly, arb_series, ctx

from exactbeta.support.work import product_cost, series_cost

from .balls import Scalar, plus_minus
from .summands import Summand


def padded(series: Any, length: int) -> list[Any]:
    """The coefficients of a power series, with the zeros at its end."""
    if series.prec < length:  # flint truncates in silence if another thread lowers ctx.cap
        raise RuntimeError("flint.ctx.cap was changed during a computation")
    coefficients: list[Any] = series.coeffs()
    return coefficients + [arb(0)] * (length - len(coefficients))


def moments_cost(order: int, bits: int) -> float:
    """Their series are badly scaled, so they cost a good part of what they would term by term."""
    return 3 * series_cost(order, bits) + order * order * product_cost(bits) / 12


def central_moments(n: int, p: Scalar, q: Scalar, order: int) -> list[arb]:
    """mu_0 to mu_order, from the generating function exp(n ln(q + p e^t) - n p t)."""
    length = order + 1
    ctx.cap = max(ctx.cap, length)  # the scope puts it back
    # Counting the rarer outcome keeps the cumulants accurate; it flips the sign of t.
    rare, direction = (q, -1) if arb(q).mid() < 0.5 else (p, 1)
    step = arb_series([0, direction], prec=length).exp() - 1
    cumulants = padded((step * arb(rare) + 1).log() * n, length)
    generating = arb_series([0, 0, *cumulants[2:]], prec=length).exp()
    factorials = accumulate(range(1, length), mul, initial=arb(1))
    return list(map(mul, padded(generating, length), factorials))


def mean_by_moments(g: Summand, n: int, p: Scalar, q: Scalar, order: int) -> arb:
    """E g(K) from the terms below an even `order` >= 2, with the remainder's bound."""
    mean = arb(n * p)
    moments = central_moments(n, p, q, order)
    taylor = padded(g.series(mean, order), order)
    total = sum(map(mul, taylor, moments), arb(0))
    # The remainder r(k), over (k - mean)^order, is positive and decreasing in k,
    # so 0 <= E r(K) <= mu_order r(0) / mean^order.
    remainder_at_zero = g.at(0) - arb_poly(taylor)(-mean)
    return total + plus_minus(moments[order] * remainder_at_zero / mean**order)
