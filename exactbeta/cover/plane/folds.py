"""What the facts on the tiles and the covers of the lines prove together."""

from collections.abc import Iterator
from functools import reduce

from exactbeta.arithmetic.model import spans
from exactbeta.cover import folds
from exactbeta.cover.cells import Cover, Fact
from exactbeta.cover.rules import scalar
from exactbeta.kernels.balls import Scalar
from exactbeta.kernels.truth import YES, at_most
from exactbeta.support.errors import Unresolved

from .plane import Plane


def is_positive(fact: Fact | None, is_strict: bool) -> bool:
    """Unless strict, 0 counts. False proves nothing."""
    if fact is None:
        return False
    return fact.side == 1 or (not is_strict and at_most(0, fact.span[0]) is YES)


def _facts(plane: Plane) -> Iterator[Fact | None]:
    return (tile.fact for tile in plane.tiles() if not tile.is_on_lines)


def _lines(plane: Plane) -> list[Cover] | None:
    """None if one is missing."""
    if not all(key in plane.lines for key in plane.needed()):
        return None
    return [cover for key in plane.needed() if (cover := plane.lines[key]) is not None]


def is_positive_over(plane: Plane, is_strict: bool) -> bool:
    if (lines := _lines(plane)) is None:
        return False
    on_lines = all(folds.sign_over(cover, is_strict)[0] is YES for cover in lines)
    return on_lines and all(is_positive(fact, is_strict) for fact in _facts(plane))


def _top(line: Cover) -> Scalar:
    """A wide ball's radius is rounded up, so the highest bound of a cell may be lower."""
    return spans.least(spans.above(scalar(folds.supremum(line))), folds.extent(line)[1])


def ceiling(plane: Plane) -> Scalar:
    """A number that no value passes."""
    lines, facts = _lines(plane), [*_facts(plane)]
    if lines is None or None in facts:
        raise Unresolved("it is not known to have a value all over its range")
    tops = [fact.span[1] for fact in facts if fact is not None]
    tops += map(_top, lines)
    return reduce(spans.greatest, map(spans.above, tops))
