"""Rules whose facts hold at every point of a block of an outer variable.

The cell's own variable is only a range in the outer arithmetic, so the rest keeps its model.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Model, Value
from exactbeta.arithmetic.model.spans import Span
from exactbeta.kernels.balls import Scalar
from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.body import Body

from . import rules
from .cells import LEFT, RIGHT, Cell


class Sweep:
    def __init__(self, ar: Models, body: Body, captured: Sequence[Value]) -> None:
        self.ar, self.body, self.function = ar, body, body.fix(ar, *captured)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """What a range of the inner variable meets says nothing of the outer block."""
        block = self.ar.block
        was_coarse, jumps = block.is_coarse, block.jumps
        try:
            yield
        finally:
            block.is_coarse, block.jumps = was_coarse, jumps

    def by_range(self, cell: Cell) -> None:
        x: Value | None = cell.point
        if x is None:
            x = Model.ranging(self.ar.block, cell.span, not cell.is_whole, cell.is_whole)
        if (value := rules.modelled(self.function, self.ar, x)) is not None:
            cell.learn(rules.fact_of(rules.MODEL, value)._replace(model=None))

    def by_monotony(self, cell: Cell) -> None:
        rules.by_slope_over(self.function, self.ar, self.ar.ranging(cell.span), cell)

    def narrowed(self, span: Span, trend: int, places: Callable[[int], Iterable[Scalar]]) -> Span:
        """A span holds the only zero, and `trend` is the sign after it."""
        ends = dict(zip((LEFT, RIGHT), span, strict=True))
        with self.aside():
            for way in LEFT, RIGHT:
                for x in places(way):
                    if less(ends[LEFT], x) is YES and less(x, ends[RIGHT]) is YES:
                        self.by_range(point := Cell(x, x, False))
                        if point.fact is not None and point.fact.side == way * trend:
                            ends[way] = x
                            break
        return ends[LEFT], ends[RIGHT]
