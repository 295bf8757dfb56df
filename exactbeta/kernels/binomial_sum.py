"""E g(K) for K ~ Binomial(n,p), summed over the counts that matter.

The counts are cut into blocks. Within a block the sum is a polynomial in the odds p/q whose
coefficients do not depend on p, so Arb evaluates it in C and a table shares it between rates.
"""

from itertools import accumulate
from operator import mul

from flint import arb, arb_poly, ctx, fmpq, fmpz

from exactbeta.support.errors import Unresolved
from exactbeta.support.work import MEMO

from .balls import Scalar, exp, plus_minus, power_of_two
from .gamma import log_gamma
from .summands import Summand

BLOCK = 32


def _scaled_values(g: Summand, start: int) -> tuple[list[arb], arb]:
    """g(k) (start+BLOCK)!/k! over a block, and (start+BLOCK)!/start!. Neither depends on n."""
    key = ("values", g.key, start, ctx.prec)
    found: tuple[list[arb], arb] | None = MEMO.get(key)
    if found is None:
        factors = [*accumulate(range(start + BLOCK, start, -1), mul, initial=arb(1))][::-1]
        values = list(map(mul, g.run(start, BLOCK), factors))
        found = MEMO.keep(key, (values, factors[0]), BLOCK)
    return found


class _Blocks(dict[int, tuple[arb_poly, arb, arb]]):
    """By first count: the block's polynomial, its factor, and C(n, start+BLOCK) / C(n, start)."""

    def __init__(self, g: Summand, n: int) -> None:
        self.g, self.n = g, n
        # |g| is at most this on [0, n], since g is convex and above -1.
        self.height = abs(g.at(0)) + abs(g.at(n)) + 1

    def ways(self, k: int) -> arb:
        """C(n,k)."""
        n = self.n
        if n < 3000:
            return arb(fmpz.bin_uiui(n, k))
        logs = [log_gamma(fmpq(x + 1)) for x in (n, k, n - k)]
        return exp(logs[0] - logs[1] - logs[2])

    def __missing__(self, start: int) -> tuple[arb_poly, arb, arb]:
        values, rising = _scaled_values(self.g, start)
        left = self.n - start
        falling = list(accumulate(range(left, max(left - BLOCK, 0), -1), mul, initial=arb(1)))
        inverse = 1 / rising
        polynomial = arb_poly(list(map(mul, values, falling)))
        block = self[start] = polynomial, inverse, falling[-1] * inverse
        MEMO.bits += BLOCK * (ctx.prec + 400)
        return block


def mean_by_sum(g: Summand, n: int, p: Scalar, q: Scalar, bits: int) -> arb:
    """E g(K), leaving out counts that weigh less than about 2^-bits together."""
    key = ("blocks", g.key, n, ctx.prec)
    blocks: _Blocks | None = MEMO.get(key)
    if blocks is None:
        blocks = MEMO.keep(key, _Blocks(g, n))
    peak = (n + 1) * p  # the weights rise while k <= peak and fall from there
    if type(peak) is fmpq:
        below = int(peak.floor())
    elif peak.rad() < 0.25:
        below = max(int(peak.mid().floor().fmpz()) - 1, 0) if peak > 1 else 0
    else:
        raise Unresolved("the rate is not known well enough")
    above = below + (1 if type(peak) is fmpq else 3)

    odds = arb(p / q)
    stride = odds**BLOCK
    middle = min(below, n) // BLOCK * BLOCK
    first = blocks.ways(middle) * odds**middle * arb(q) ** n
    if first.rel_accuracy_bits() < 8:
        raise Unresolved("the weights are not known well enough")
    negligible = power_of_two(-bits - n.bit_length())

    total = omitted = arb(0)
    k, weight = middle, first
    while k <= n:
        if k >= above and weight < negligible:
            omitted = weight
            break
        polynomial, factor, ratio = blocks[k]
        total += weight * factor * polynomial(odds)
        weight *= ratio * stride
        k += BLOCK
    k, weight = middle, first
    while k:
        if weight < negligible:
            omitted += weight
            break
        k -= BLOCK
        polynomial, factor, ratio = blocks[k]
        weight /= ratio * stride
        total += weight * factor * polynomial(odds)
    # Each side leaves out at most n counts, none heavier than the one at its edge.
    return total + plus_minus(omitted * n * blocks.height)
