"""The bracket of a function's only zero, or in words why there is not just one."""

from flint import arb

from exactbeta.cover import rules, zeros
from exactbeta.cover.cells import LEFT, RIGHT, Cover
from exactbeta.cover.zeros import Bracket, Stretch, Zeros
from exactbeta.steering import cuts
from exactbeta.steering.search import undecided, where
from exactbeta.steering.secants import narrow
from exactbeta.steering.signs import Obstacle
from exactbeta.steering.zeros import MOST_NAMED, isolate
from exactbeta.support.errors import DomainError, ExactBetaError, Refused

_NAMING_BITS = 50  # of a root that is only named in a message


def _bracket(cover: Cover, stretch: Stretch, bits: int) -> Bracket:
    first, last = stretch.cells[0], stretch.cells[-1]
    if first.point is not None:
        return Bracket(cover.curve, (first.point, first.point), 0)
    ends = [first.beside[LEFT], last.beside[RIGHT]]
    given = [(x.point, x.fact.value) for x in ends if x.fact and x.point is not None]
    bracket = Bracket(cover.curve, stretch.ends, first.trend)
    narrow(bracket, bits, *((x, rules.scalar(y)) for x, y in given if y is not None))
    return bracket


def _several(cover: Cover, found: list[Stretch]) -> DomainError:
    roots = (_bracket(cover, x, _NAMING_BITS).enclosure() for x in found[:MOST_NAMED])
    listed = ", ".join(where(cover, x) for x in roots) + ", ..." * (len(found) > MOST_NAMED)
    return DomainError(f"there is more than one root in the range: {listed}")


def _none(cover: Cover) -> DomainError:
    for place in zeros.jumps(cover):
        return DomainError(f"there is no root: it jumps across 0 at {where(cover, place)}")
    larger = "left" if zeros.side(next(iter(cover))) > 0 else "right"
    return DomainError(f"there is no root in the range: the {larger} side is larger all over it")


def _in_doubt(cover: Cover, stretch: Stretch, obstacles: list[Obstacle]) -> Refused:
    for cell, reason in obstacles:
        near = where(cover, arb(cuts.member(cell)))
        before, after = (zeros.side(cell.beside.get(way)) for way in (LEFT, RIGHT))
        if before == -after != 0 and cuts.narrowness(cell) > _NAMING_BITS:
            return Refused(f"not decided: it jumps across 0 near {near}, or has no slope there")
        return Refused(f"not decided: a root may lie near {near}, where {reason}")
    near = where(cover, cuts.member(stretch.cells[0]))
    return undecided(f"a root may lie at {near}", cover.curve.bits)


def only_zero(cover: Cover, bits: int) -> Bracket:
    """Raises an error unless it is proven that there is exactly one."""
    obstacles = isolate(cover)
    kinds: dict[Zeros, list[Stretch]] = {kind: [] for kind in Zeros}
    found = []
    for stretch in zeros.stretches(iter(cover)):
        kinds[kind := zeros.zeros_in(stretch)].append(stretch)
        if kind in (Zeros.AT_POINT, Zeros.CROSSING):
            found.append(stretch)
    error: ExactBetaError
    if kinds[Zeros.MANY]:
        block = next(x for x in kinds[Zeros.MANY][0].cells if zeros.is_zero(x) and x.point is None)
        ends = (where(cover, end) for end in block.span)
        error = DomainError("there is more than one root: all from {} to {}".format(*ends))
    elif len(found) > 1:
        error = _several(cover, found)
    elif kinds[Zeros.UNKNOWN]:
        error = _in_doubt(cover, kinds[Zeros.UNKNOWN][0], obstacles)
    elif not found:
        error = _none(cover)
    else:
        return _bracket(cover, found[0], bits)
    raise error
