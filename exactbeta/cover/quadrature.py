"""The integral over a block by Gauss's rule, where the function is analytic around it."""

from collections.abc import Callable
from functools import lru_cache
from operator import mul

from flint import acb, arb, ctx, fmpq

from exactbeta.arithmetic.analytic import ANALYTIC, Box, plane_of
from exactbeta.arithmetic.batch import BALLS, Vector
from exactbeta.kernels.balls import plus_minus
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.work import product_cost, spend

from .cells import Cell, Cover
from .rules import modelled

_BITS_APART = 64  # nodes are kept for multiples of this precision


@lru_cache(maxsize=128)
def _nodes(pairs: int, bits: int) -> tuple[list[arb], list[arb]]:
    """The places and the weights of the rule for -1 <= t <= 1."""
    with ctx.workprec(bits):
        half = [arb.legendre_p_root(2 * pairs, k, weight=True) for k in range(pairs)]
        return [x * way for x, _ in half for way in (1, -1)], [w for _, w in half for _ in (1, -1)]


def by_nodes(cover: Cover, cell: Cell, rho: fmpq, pairs_for: Callable[[arb], int]) -> None:
    """It needs a bound M on the ellipse with foci at the cell's ends and axes rho +- 1/rho.

    With n nodes, the error is then at most 64 M/(15 (1 - rho^-2) rho^2n) half-widths.
    `pairs_for` is given that with n = 0, and says how many pairs of nodes to take, if any.
    """
    centre, half = arb((cell.low + cell.high) / 2), arb((cell.high - cell.low) / 2)
    across, up = (plus_minus(half * (rho + way / rho) / 2) for way in (1, -1))
    around = modelled(cover.curve.function, ANALYTIC, Box(acb(centre + across, up)))
    if around is None or isinstance(around, Infinity):
        return
    error = plane_of(around).abs_upper() * half * (fmpq(64, 15) / (1 - rho**-2))
    if not (pairs := pairs_for(error)):
        return
    spend(pairs * pairs * product_cost(ctx.prec) / 2)  # as if they were not kept
    places, weights = _nodes(pairs, ctx.prec + -ctx.prec % _BITS_APART)
    values = cover.curve.at_each(Vector(places, BALLS) * half + centre)
    cell.total = sum(map(mul, weights, values)) * half + plus_minus(error / arb(rho) ** (4 * pairs))
