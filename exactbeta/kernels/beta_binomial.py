"""E ln Gamma(K + a) for K ~ BetaBinomial(n,a,b): every term, so nothing is truncated."""

from flint import arb, ctx

from exactbeta.support.work import extra_bits, function_cost, product_cost, spend

from .balls import Scalar, exp
from .gamma import log_beta, log_gamma


def mixture_log_gamma(n: int, a: Scalar, b: Scalar) -> arb:
    with extra_bits(n.bit_length() + 4):
        spend(min(n, 10**30) * (function_cost(ctx.prec) + 9 * product_cost(ctx.prec)))
        weight = exp(log_beta(a, b + n) - log_beta(a, b))
        value = log_gamma(a)
        total = weight * value
        first, second = arb(a), arb(b)
        for k in range(n):
            shape = first + k
            weight = weight * shape * (n - k) / ((second + (n - k - 1)) * (k + 1))
            value += shape.log()
            total += weight * value
        return total
