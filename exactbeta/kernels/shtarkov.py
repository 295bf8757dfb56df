"""The Shtarkov sum S(n), the sum over k of n!/((n-k)! n^k), for n >= 1."""

import math

from flint import arb, ctx, fmpq

from exactbeta.support.work import extra_bits, product_cost, spend

from .balls import LN2, ONE, plus_minus, rough
from .beta_point import BetaPoint
from .gamma import log_gamma
from .tails import tails


def shtarkov_by_sum(n: int, terms: int) -> arb:
    """Horner's rule over the first `terms` terms, 1 <= terms <= n."""
    # Later ratios are at most 1 - terms/n, so the rest is 1 to n/terms times its first term.
    total = arb(1).union(arb(n) / terms)
    for k in range(terms - 1, -1, -1):
        total = total * (n - k) / n + 1
    return total


def shtarkov_by_tail(n: int, trials: int) -> arb:
    """S(n) = n! (e/n)^n P(Poisson(n) <= n), with a binomial count in place of the Poisson one."""
    rate = fmpq(n, trials)
    at_most_n = tails(BetaPoint(rate, ONE - rate, fmpq(n + 1), fmpq(trials - n)))[1]
    # Le Cam: the two laws differ by at most trials * rate^2 on any event.
    at_most_n += plus_minus(arb(n * rate))
    with extra_bits(n.bit_length() + n.bit_length().bit_length()):
        return (log_gamma(fmpq(n + 1)) + n - n * arb(n).log()).exp() * at_most_n


def shtarkov(n: int) -> arb:
    if 50 < n < 20_000 and ctx.prec < 500:  # where Arb's incomplete Gamma function is the quickest
        with extra_bits(32):
            total = arb(n).gamma_upper(n + 1) * (n - n * arb(n).log()).exp()
        if total.rel_accuracy_bits() > ctx.prec:
            return total
    nats = (ctx.prec + 16) * LN2
    terms = math.sqrt(2 * nats * rough(n))
    if terms > 20 * nats:
        return shtarkov_by_tail(n, n * n << ctx.prec)
    spend(min(terms, n) * (0.3 + product_cost(ctx.prec) / 4))
    with extra_bits(16):
        return shtarkov_by_sum(n, min(n, math.ceil(terms)))
