"""The mean of g(K) over K ~ Binomial(n,p), by whichever method is estimated to cost least."""

import math
from collections.abc import Callable
from typing import NamedTuple

from flint import arb, ctx

from exactbeta.support.work import MEMO, extra_bits, function_cost, product_cost, series_cost, spend

from .balls import LN2, Scalar, identity, magnitude, rough
from .binomial_factorial import exact_bits, mean_by_factorials
from .binomial_moments import mean_by_moments, moments_cost
from .binomial_sum import BLOCK, mean_by_sum
from .summands import Summand


class Plan(NamedTuple):
    cost: float
    method: Callable[[Summand, int, Scalar, Scalar, int], arb]
    size: int  # the method's last argument
    guard: int  # the bits that it loses


def _by_sum(n: int, p: Scalar, q: Scalar, bits: int) -> Plan:
    nats, variance = bits * LN2, rough(n * p * q)
    spread = 2 * math.sqrt(2 * nats * variance) + nats / math.log(2 + nats / variance) + BLOCK
    cost = min(spread, n + 1) * (0.8 + function_cost(bits) / 4)
    guard = n.bit_length() + 4  # whole words cost no more, and let cells share
    return Plan(cost, mean_by_sum, bits, guard + -(bits + guard) % 64)


def _by_moments(n: int, p: Scalar, bits: int) -> Plan | None:
    """An even order M with (M/(e mean))^(M/2) near 2^-bits, if the mean is large enough for one."""
    order, log_mean = 2.0, (magnitude(n * p) - 1) * LN2
    for _ in range(6):
        gain = log_mean + 1 - math.log(order)
        if gain < 1.7:
            return None
        # The last term allows for the skew of the count, which the Gaussian estimate ignores.
        order = max(2.0, 2 * bits * LN2 / (gain - math.exp((1 - gain) / 2) / 2))
    even = 2 * math.ceil(order / 2 + 0.5)
    return Plan(40 + moments_cost(even, bits) + 6 * function_cost(bits), mean_by_moments, even, 0)


def _by_factorials(g: Summand, n: int, p: Scalar, q: Scalar, bits: int) -> Plan | None:
    """The least order, in steps of an eighth so that cells share, whose bound is near 2^-bits."""
    a, mean, rate, rest = rough(g.a), rough(n * p), rough(p), rough(q)
    if not 2 * a < mean or a == 1e100:  # the largest that `rough` gives
        return None
    order, nats = 1, bits * LN2 - math.log(mean)  # g is about as large as the mean
    spare = mean / rate * -math.log1p(-min(rate, 1 - 1e-16)) - nats - 8  # by which q^n is smaller
    if spare < 0:
        return None
    surplus = max(magnitude(n * p) * LN2 - 235, 0)  # what `rough` cut off
    log_size = math.log(max(a, 1))
    while order < 2 or log_size + 2 * math.log(order) > -nats:
        step = 2 + order // 8
        middle, order = order + step / 2, order + step
        if 1.2 * order * rest > mean:  # the terms have nearly stopped falling
            return None
        log_size += step * (math.log(max(middle, a - middle) / (mean + middle * rate)) - surplus)
    if spare < min(a, order * math.log(a + 2)):  # the h_j that q^n multiplies are that large
        return None
    cost = series_cost(order, exact_bits(g, order) or bits) + 3 * order * product_cost(bits)
    return Plan(10 + cost + 4 * function_cost(bits), mean_by_factorials, order, 0)


def plan(g: Summand, n: int, p: Scalar, q: Scalar, bits: int) -> Plan:
    best = _by_sum(n, p, q, bits)
    if best.cost < 300:  # up to there a table, which shares the sum's blocks, is quicker by them
        return best
    # The mean for n - K nearly always goes with this one, and can share the rarer count's series.
    if rough(p) > rough(q) and (shared := plan(g, n, q, p, bits)).method is mean_by_factorials:
        return shared
    plans = best, _by_factorials(g, n, p, q, bits), _by_moments(n, p, bits)
    return min(filter(None, plans), key=lambda plan: plan.cost)


def binomial_mean(g: Summand, n: int, p: Scalar, q: Scalar) -> arb:
    """E g(K) for 0 < p < 1 and q = 1 - p, to about the working precision times max |g|."""
    bits = ctx.prec
    key = ("mean", g.key, n, identity(p), type(q) is arb and identity(q), bits)
    found: tuple[float, arb] | None = MEMO.get(key)
    if found is not None:
        spend(found[0])  # what is stored or refused must not depend on what ran before
        return found[1]
    cost, method, size, guard = plan(g, n, p, q, bits)
    spend(cost)
    with extra_bits(guard):
        mean = method(g, n, p, q, size)
    MEMO.keep(key, (cost, mean))
    return mean
