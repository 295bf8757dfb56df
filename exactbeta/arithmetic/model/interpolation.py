"""The model of a function of several moving arguments, from its values and a complex bound."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from flint import arb, arb_poly, ctx, fmpq

from exactbeta.kernels.balls import magnitude
from exactbeta.kernels.tail_bounds import Disc
from exactbeta.kernels.truth import YES, at_most, less
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits, product_cost, spend

from .numbers import Model, Value, norm
from .spans import Span
from .tools import STEP_COST, Tools, varies

_LEAST_REACH = 2.5  # half-widths of the block; each node then gains about a bit and a half
_SHRINK = fmpq(4, 5)  # the power to which a reach is raised when it is too far
_NODE_GUARD = 3  # bits that the divided differences lose with each node
_SPARE_NODES = 3  # so that a narrow block still shows its slope and its bend
_NODES_PER_BIT = 2  # more would only make up for a poor bound, which a narrower block mends


class Smooth(NamedTuple):
    """A function that is analytic wherever `bound` is finite."""

    at: Callable[..., Enclosure]
    bound: Callable[..., arb]  # on its size, given a disc for each argument
    radii: Callable[..., list[arb]]  # that keep the bound small, given a score and the centres


class _Path(NamedTuple):
    """An argument is within `error` of the disc's centre plus `offset`, which is 0 at t = 0."""

    disc: Disc
    offset: arb_poly
    error: arb

    def stays_within(self, reach: arb) -> bool:
        """For all complex t up to this size."""
        sizes = arb_poly([*map(abs, self.offset.coeffs())])
        return at_most(sizes(reach), self.disc.radius) is YES


def _path(model: Model, radius: arb) -> _Path:
    exact = arb_poly([c.mid() for c in model.poly.coeffs()])
    error = model.error + sum((c.rad() for c in model.poly.coeffs()), arb(0))
    return _Path(Disc(exact[0], radius), exact.right_shift(1).left_shift(1), error)


def _reach(paths: Sequence[_Path]) -> arb | None:
    """A size of t up to which each argument stays in its disc."""
    shares = [(norm(x.offset) / x.disc.radius).upper() for x in paths]
    if not all(share.is_finite() for share in shares):
        return None
    reach = (1 / (max(shares) * 1.01 + arb(2) ** -ctx.prec)).lower()
    while reach > _LEAST_REACH:
        if all(x.stays_within(reach) for x in paths):
            return reach
        reach = (reach**_SHRINK).lower()
    return None


@lru_cache(maxsize=64)
def _nodes(count: int, bits: int) -> list[arb]:
    """Chebyshev's: the product of the distances from them is at most 2^(1 - count)."""
    with ctx.workprec(bits):
        return [arb.cos_pi_fmpq(fmpq(2 * k + 1, 2 * count)) for k in range(count)]


def _through(nodes: Sequence[arb], values: list[arb]) -> arb_poly:
    spend(len(nodes) ** 2 * 2 * product_cost(ctx.prec))
    for order in range(1, len(nodes)):
        for k in reversed(range(order, len(nodes))):
            values[k] = (values[k] - values[k - 1]) / (nodes[k] - nodes[k - order])
    poly = arb_poly([])
    for node, difference in zip(reversed(nodes), reversed(values), strict=True):
        poly = poly * arb_poly([-node, 1]) + difference
    return poly


def interpolated(ar: Tools, function: Smooth, args: Sequence[Value], span: Span) -> Model:
    """The arguments are inside its domain, and `span` holds its values."""
    try:
        return _by_nodes(ar, function, args, span)
    except Unresolved:
        return ar.ranging(span)


def _by_nodes(ar: Tools, function: Smooth, args: Sequence[Value], span: Span) -> Model:
    block, models = ar.block, [*map(ar.lifted, args)]
    if not (block.bits and block.is_line and all(x.error.is_finite() for x in models)):
        return ar.ranging(span)
    radii = function.radii(1 + math.sqrt(block.bits) / 4, *(x.poly[0] for x in models))
    paths = {i: _path(models[i], radii[i]) for i, x in enumerate(args) if varies(x)}
    slacks = {i: x.disc.radius - norm(x.offset) - x.error for i, x in paths.items()}
    is_inside = all(less(0, slack) is YES for slack in slacks.values())
    if not is_inside or (reach := _reach([*paths.values()])) is None:
        return ar.ranging(span)

    def at(t: arb) -> arb:
        spend(3 * STEP_COST)
        moved = {i: x.disc.centre + x.offset(t) for i, x in paths.items()}
        return arb(collapsed(function.at(*(moved.get(i, x) for i, x in enumerate(args)))))

    still = [Disc(x.poly[0], arb(0)) for x in models]
    size = function.bound(*(paths[i].disc if i in paths else x for i, x in enumerate(still)))
    typical = at(arb(0)).abs_upper()
    if not (size / typical).is_finite():
        return ar.ranging(span)
    gain = float((2 * (reach - 1)).log()) / math.log(2)
    count = int((block.bits + max(magnitude(size / typical), 0)) / gain) + _SPARE_NODES
    if count > _NODES_PER_BIT * block.order:
        return ar.ranging(span)
    with extra_bits(_NODE_GUARD * count):
        nodes = _nodes(count, ctx.prec)
        poly = _through(nodes, [*map(at, nodes)])
    error = 2 * size / (2 * (reach - 1)) ** count + norm(poly.right_shift(block.order))
    error += sum((size * x.error / slacks[i] for i, x in paths.items()), arb(0))
    return Model(block, poly.truncate(block.order), error.upper(), span)
