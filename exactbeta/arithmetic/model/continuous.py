"""The arithmetic in which only a continuous function has a value.

Its variable runs over a closed block. A branch that is settled there goes the same way at every
point, the ends included, so a formula is one chain of primitives. Each of those must either have
said that it is continuous, or turn out constant.
"""

from collections.abc import Sequence
from itertools import product

from exactbeta.primitives.protocol import Call, Primitive
from exactbeta.support.errors import Unresolved

from . import spans
from .arithmetic import Models
from .numbers import Model, Value, span_of
from .tools import varies


class Continuous(Models):
    def apply(self, primitive: Primitive, *args: Value) -> Value:
        value = super().apply(primitive, *args)
        if varies(value) and not primitive.is_continuous:
            raise Unresolved(f"{primitive.name} may jump")
        return value

    def one_of(self, x: Value, y: Value) -> Value:
        raise Unresolved("a condition may change")

    def interior(self, x: Value) -> Value:
        if not varies(x) or (model := self.lifted(x)).is_whole:
            return x
        return Model(self.block, model.poly, model.error, model.span, model.low < model.high)

    def by_continuity(self, call: Call[Value], args: Sequence[Value]) -> Value | None:
        """On the edge of a box, a continuous function stays within its range on the inside."""
        inside = Models(self.block.bits)
        for corner in product(*(span_of(x) if varies(x) else [x] for x in args)):
            call(inside, [*corner])  # raises an error if the edge is outside the domain
        value = call(inside, [*map(self._free, args)])
        if not varies(value):
            return value
        span = span_of(value)
        return self.ranging(span) if spans.largest(span).is_finite() else None

    def _free(self, x: Value) -> Value:
        """Any number inside the range of x."""
        if not varies(x) or self.lifted(x).is_whole:
            return x
        return self.interior(self.ranging(span_of(x)))
