"""The range of a largest value whose arguments move along a block.

It is at least the function at any one place, and at most the largest value for balls that hold
the arguments. The first bound is sharp, which is what a least of largest values needs.
"""

from collections.abc import Sequence
from typing import Any

from flint import arb, ctx

from exactbeta.arithmetic.dual import Chords
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.continuous import Continuous
from exactbeta.cover import folds
from exactbeta.cover.cells import Cover
from exactbeta.cover.curve import Curve
from exactbeta.cover.rules import scalar
from exactbeta.kernels.balls import ONE, ZERO
from exactbeta.primitives.body import Body
from exactbeta.steering import cuts
from exactbeta.steering.budgets import ROUGH_BITS
from exactbeta.steering.search import bound, search
from exactbeta.support.errors import NoModel, Unresolved

from .body import anchored, mapped, moving
from .ranges import End, Shape


def _searched(body: Body, shape: Shape, args: Sequence[Any], bits: int) -> Cover:
    cover = Cover(Curve(body, args[2:]), shape.between(*args[:2]))
    search(cover, bits, False)
    return cover


def _best_place(cover: Cover) -> Any:
    """Some member of the range. A better one only gives a better bound."""
    known = ((arb(cell.fact.span[0]).lower(), cell) for cell in cover if cell.fact is not None)
    return cuts.member(max(known, key=lambda pair: pair[0])[1])


def _hulls(ar: Models, args: Sequence[Any]) -> list[Any]:
    hulls = [ar.hull(x) if ar.varies(x) else x for x in args]
    if not all(x.is_finite() for x in hulls if type(x) is arb):
        raise Unresolved("its parameters have no bound")
    return hulls


def _ceiling(body: Body, shape: Shape, hulls: Sequence[Any]) -> Any:
    cover = Cover(Curve(body, hulls[2:]), shape.between(*hulls[:2]))
    bound(cover, ROUGH_BITS)
    top = scalar(folds.supremum(cover))
    if spans.is_infinite(top):
        raise Unresolved("it may be infinite")
    return spans.above(top)


def ranged(ar: Models, body: Body, shape: Shape, *args: Any) -> Any:
    if isinstance(ar, Continuous):
        raise NoModel("not decided: an extreme over a long range is not known to be continuous")
    if any(map(ar.varies, args[:2])):
        is_finite = End.ENDLESS not in shape[1:]
        return ranged(ar, anchored(body, shape), shape, ZERO, ONE if is_finite else ZERO, *args)
    hulls = _hulls(ar, args)
    top = _ceiling(body, shape, hulls)
    middles = [x.mid().fmpq() if ar.varies(y) else x for x, y in zip(hulls, args, strict=True)]
    place = _best_place(_searched(body, shape, middles, ctx.prec))
    at_place = body.fix(ar, *args[2:])(ar, place)
    return ar.ranging((ar.span(at_place)[0], top))


def chords(ar: Chords, body: Body, shape: Shape, *args: Any) -> Any:
    """A largest value moves no faster, and no slower, than the function does at some place."""
    models: Any = ar.base
    if any(map(models.varies, args[:2])):
        raise Unresolved("its range is not fixed")
    slope = moving(body, [*map(ar.moves, args[2:])])
    fall = mapped(slope, "negated", lambda inner, function, x: -function(inner, x))
    hulls = _hulls(models, [*map(ar.value, args), *(x.slope for x in args if ar.moves(x))])
    return models.ranging((-_ceiling(fall, shape, hulls), _ceiling(slope, shape, hulls)))
