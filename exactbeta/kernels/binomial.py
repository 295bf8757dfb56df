"""The mean of g(K) over K ~ Binomial(n,p), by whichever method is estimated to cost less."""

import math

from flint import arb, ctx

from exactbeta.support.work import MEMO, extra_bits, function_cost, product_cost, spend

from .balls import LN2, Scalar, identity, magnitude, rough
from .binomial_moments import mean_by_moments
from .binomial_sum import BLOCK, mean_by_sum
from .summands import Summand


def _order(log_mean: float, nats: float) -> int | None:
    """An even M with (M/(e mean))^(M/2) near e^-nats, if the mean is large enough for one."""
    order = 2.0
    for _ in range(6):
        gain = log_mean + 1 - math.log(order)
        if gain < 1.7:
            return None
        # The last term allows for the skew of the count, which the Gaussian estimate ignores.
        order = max(2.0, 2 * nats / (gain - math.exp((1 - gain) / 2) / 2))
    return 2 * math.ceil(order / 2 + 0.5)


def _plan(n: int, p: Scalar, q: Scalar, bits: int) -> tuple[float, int | None]:
    """The cheaper method's cost, and the order of the moments or None for the sum."""
    nats = bits * LN2
    variance = rough(n * p * q)
    spread = 2 * math.sqrt(2 * nats * variance) + nats / math.log(2 + nats / variance) + BLOCK
    multiply = product_cost(bits)
    by_sum = min(spread, n + 1) * (2 * multiply + function_cost(bits) / (4 if bits < 1000 else 2))
    order = _order((magnitude(n * p) - 1) * LN2, nats) if by_sum > 100 else None
    if order is not None:
        by_moments = 40 + order * multiply * (12 + min(order, 400) / 2) + 6 * function_cost(bits)
        if by_moments < by_sum:
            return by_moments, order
    return by_sum, None


def binomial_mean(g: Summand, n: int, p: Scalar, q: Scalar) -> arb:
    """E g(K) for 0 < p < 1 and q = 1 - p, to about the working precision times max |g|."""
    bits = ctx.prec
    key = ("mean", g.key, n, identity(p), type(q) is arb and identity(q), bits)
    found: tuple[float, arb] | None = MEMO.get(key)
    if found is not None:
        spend(found[0])  # what is stored or refused must not depend on what ran before
        return found[1]
    cost, order = _plan(n, p, q, bits)
    spend(cost)
    if order is not None:
        mean = mean_by_moments(g, n, p, q, order)
    else:
        # The weights lose about log2(n) bits. Whole words cost no more, and let cells share.
        guard = n.bit_length() + 4
        with extra_bits(guard + -(bits + guard) % 64):
            mean = mean_by_sum(g, n, p, q, bits)
    MEMO.keep(key, (cost, mean))
    return mean
