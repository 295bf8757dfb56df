"""E g(K) for K ~ Binomial(n,p), from the series of g in 1/((k+1)(k+2)...(k+j)).

With h(u) = (1-u)^(a-1) (u/-ln(1-u))^d, whose Taylor coefficients are h_j,

    g(k) = (k - h_1) psi(k+1) + line(k) + sum over j >= 2 of h_j (j-2)!/((k+1)...(k+j-1)).

Each term's mean is known to within about q^n. It takes half as many terms as the moments do, and
the h_j depend on neither n nor p. But its terms only fall while a is well below n p.
"""

from itertools import accumulate
from math import comb
from operator import mul
from typing import Any

from flint import arb, arb_poly, arb_series, ctx, fmpq, fmpq_series

from exactbeta.support.work import MEMO

from .balls import ONE, Scalar, log, plus_minus
from .binomial_moments import padded
from .gamma import digamma
from .summands import Summand


def exact_bits(g: Summand, order: int) -> int | None:
    """About the size of the h_j as fractions, if that is less than their size as balls."""
    if type(g.a) is not fmpq:
        return None
    bits = order * (order.bit_length() + 2 * g.a.height_bits())
    return bits if bits < ctx.prec else None


def _coefficients(g: Summand, order: int) -> tuple[list[Scalar], Scalar]:
    """The h_j times a common denominator, and that denominator."""
    key = ("values", g.key, "h", order, ctx.prec)
    found: tuple[list[Scalar], Scalar] | None = MEMO.get(key)
    if found is None:
        ctx.cap = max(ctx.cap, order)  # the scope puts it back
        series: Any = fmpq_series if exact_bits(g, order) else arb_series
        a = g.a if series is fmpq_series else arb(g.a)
        ratios = ((j - a) / j for j in range(1, order))
        h = series([*accumulate(ratios, mul, initial=1)], prec=order)
        divisor = series([fmpq(1, j + 1) for j in range(order)], prec=order)
        h /= divisor if g.power == 1 else divisor * divisor
        above, below = (h.numer(), h.denom()) if series is fmpq_series else (h, 1)
        found = MEMO.keep(key, (padded(above, order), fmpq(below)), order)
    return found


def _for_trials(g: Summand, n: int, order: int) -> tuple[arb_poly, arb, arb]:
    """The series' mean as a polynomial in 1/p, the next weight, and psi(n+1)."""
    key = ("factorial", g.key, n, order, ctx.prec)
    found: tuple[arb_poly, arb, arb] | None = MEMO.get(key)
    if found is None:
        above, below = _coefficients(g, order)
        weights = [arb(1 / below) / (n + 1)]
        for j in range(2, order):
            weights.append(weights[-1] * (j - 1) / (n + j))
        series = arb_poly([0, *map(mul, weights, above[2:])])
        found = MEMO.keep(key, (series, weights[-1] * below, digamma(fmpq(n + 1))), order)
    return found


def mean_by_factorials(g: Summand, n: int, p: Scalar, q: Scalar, order: int) -> arb:
    """E g(K) from the terms below `order`, with the bound on all that is left out."""
    mean, inverse = n * p, arb(ONE / p)
    if not (order >= 2 and order * q < mean):  # or the bound does not hold
        return arb("nan")
    series, weight, psi = _for_trials(g, n, order)
    first = fmpq(2 - g.power, 2) - g.a  # h_1
    total = (mean - first) * (psi + log(p)) + q + g.line(mean) + series(inverse)
    # h is an average of (1-u)^c over -1 < c <= top, whose coefficients so far are at most `most`.
    top = int(arb(g.a).upper().ceil().fmpz()) + g.power - 1
    most = comb(top, min(order, top // 2))
    cut = most * order * order * weight * inverse ** (order - 1)
    none = (n * (arb(-p).log1p() if arb(p) < 0.5 else log(q))).exp()  # q^n
    return total + plus_minus(cut + none * (abs(g.at(0)) + most * (2 * order + 4)))
