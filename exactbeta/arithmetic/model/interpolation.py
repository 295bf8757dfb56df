"""The model of a function of several moving arguments, from its values and a complex bound."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from flint import arb, arb_poly, ctx, fmpq

from exactbeta.kernels.balls import magnitude
from exactbeta.kernels.tail_bounds import Disc
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits, product_cost, spend

from .numbers import Model, Value, norm
from .spans import Span, largest
from .tools import STEP_COST, Tools, varies

_LEAST_REACH = 2  # half-widths of the block; each node then gains a bit
_SHRINK = fmpq(4, 5)  # the power to which a reach is raised when it is too far
_SCORE = 0.8  # standard deviations that a disc spans for a model of few bits
_SLACK = fmpq(1, 8)  # of a radius: the room that is left around an argument's own error
_IN_STEP = fmpq(1, 3)  # of a shape: its radius, where the other grows in step with it
_NODE_GUARD = 3  # bits that the divided differences lose with each node
_SPARE_NODES = 2  # so that a narrow block still shows its slope and its bend
_NODES_PER_BIT = 2  # more would only make up for a poor bound, which a narrower block mends


class Smooth(NamedTuple):
    """A function that is analytic wherever `bound` is finite."""

    at: Callable[..., Enclosure]
    bound: Callable[..., arb]  # on its size, given a disc for each argument
    radii: Callable[..., list[arb]]  # that keep the bound small, given a score and the centres
    has_two_shapes: bool = False  # as its last arguments; `bound` then takes their skew too


class _Path(NamedTuple):
    """Something that is within `error` of its centre plus `offset`, which is 0 at t = 0."""

    centre: arb
    offset: arb_poly
    error: arb

    def distance(self, reach: arb | int) -> arb:
        """Of its polynomial from the centre, for all complex t up to this size."""
        return arb_poly([*map(abs, self.offset.coeffs())])(arb(reach)).upper()


def _path(x: Value, model: Model) -> _Path:
    if not varies(x):
        return _Path(model.poly[0], arb_poly([]), arb(0))
    exact = arb_poly([c.mid() for c in model.poly.coeffs()])
    error = model.error + sum((c.rad() for c in model.poly.coeffs()), arb(0))
    return _Path(exact[0], exact.right_shift(1).left_shift(1), error)


def _skew(a: _Path, b: _Path) -> _Path:
    """How far b strays from a times the ratio of their centres."""
    ratio = b.centre / a.centre
    return _Path(arb(0), b.offset - a.offset * ratio, b.error + a.error * ratio)


def _reach(paths: Sequence[_Path], radii: Sequence[arb]) -> arb | None:
    """A size of t up to which each path stays within its radius."""
    shares = [(x.distance(1) / radius).upper() for x, radius in zip(paths, radii, strict=True)]
    if not all(share.is_finite() for share in shares):
        return None
    reach = (1 / (max(shares) * 1.01 + arb(2) ** -ctx.prec)).lower()
    while reach > _LEAST_REACH:
        if all(x.distance(reach) <= radius for x, radius in zip(paths, radii, strict=True)):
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


def through_nodes(at: Callable[[arb], arb], count: int) -> arb_poly:
    with extra_bits(_NODE_GUARD * count):
        nodes = _nodes(count, ctx.prec)
        return _through(nodes, [*map(at, nodes)])


def interpolated(ar: Tools, function: Smooth, args: Sequence[Value], span: Span) -> Model:
    """The arguments are inside its domain, and `span` holds its values."""
    try:
        return _by_nodes(ar, function, args, span)
    except Unresolved:
        return ar.ranging(span)


def _bound(function: Smooth, paths: Sequence[_Path], radii: Sequence[arb]) -> arb:
    discs = [Disc(x.centre, radius.upper()) for x, radius in zip(paths, radii, strict=True)]
    if function.has_two_shapes:
        return function.bound(*discs[:-1], discs[-1].radius)
    return function.bound(*discs)


def _carried(function: Smooth, paths: Sequence[_Path], radii: Sequence[arb]) -> arb:
    """What the arguments' own errors add, by Cauchy's estimate in discs that just hold them."""
    own = paths[: len(paths) - function.has_two_shapes]
    slacks = [arb(0) if x.error.is_zero() else r * _SLACK for x, r in zip(own, radii, strict=False)]
    shares = [x.error / s for x, s in zip(own, slacks, strict=True) if not x.error.is_zero()]
    if not shares:
        return arb(0)
    if function.has_two_shapes:
        slacks.append(slacks[-1] + slacks[-2] * own[-1].centre / own[-2].centre)
    close = [x.distance(1) + x.error + slack for x, slack in zip(paths, slacks, strict=True)]
    return sum(shares, arb(0)) * _bound(function, paths, close)


def _by_nodes(ar: Tools, function: Smooth, args: Sequence[Value], span: Span) -> Model:
    block, models = ar.block, [*map(ar.lifted, args)]
    if not (block.bits and block.is_line and all(x.error.is_finite() for x in models)):
        return ar.ranging(span)
    paths = [*map(_path, args, models)]
    radii = function.radii(_SCORE + math.sqrt(block.bits) / 6, *(x.centre for x in paths))
    sway = sum((x.distance(1) / r for x, r in zip(paths, radii, strict=True)), arb(0))
    blur = max((x.error / r).upper() for x, r in zip(paths, radii, strict=True))
    if not blur < _SLACK or (blur > sway * _SLACK**2 and largest(span).is_finite()):
        return ar.ranging(span)  # which is then as good
    reach = _reach(paths, radii)
    if function.has_two_shapes:
        paths.append(_skew(*paths[-2:]))
        if reach is None:  # shapes that grow in step can go much further
            wide = [*radii[:-2], *(x.centre * _IN_STEP for x in paths[-3:-1]), radii[-1] / 2]
            reach = _reach(paths, wide)
    if reach is None:
        return ar.ranging(span)

    def at(t: arb) -> arb:
        spend(3 * STEP_COST)
        point = (
            y.centre + y.offset(t) if varies(x) else x for x, y in zip(args, paths, strict=False)
        )
        return arb(collapsed(function.at(*point)))

    size = _bound(function, paths, [x.distance(reach) for x in paths])
    if not (excess := size / at(arb(0)).abs_upper()).is_finite():
        return ar.ranging(span)
    gain = float((2 * (reach - 1)).log()) / math.log(2)
    count = int((block.bits + max(magnitude(excess), 0)) / gain) + _SPARE_NODES
    if count > _NODES_PER_BIT * block.order:
        return ar.ranging(span)
    poly = through_nodes(at, count)
    error = 2 * size / (2 * (reach - 1)) ** count + norm(poly.right_shift(block.order))
    error += _carried(function, paths, radii)
    return Model(block, poly.truncate(block.order), error.upper(), span)
