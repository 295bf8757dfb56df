"""Proven enclosures on Arb, at the ambient precision. All default output comes from here."""

from collections.abc import Callable, Sequence

from flint import arb, fmpq

from exactbeta.primitives.elementary import floor
from exactbeta.primitives.offset import Enclosure, collapsed, offset
from exactbeta.primitives.protocol import Arithmetic, Primitive, Rule, sign
from exactbeta.support import limits
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits


class Ball(Arithmetic[Enclosure]):
    def rule(self, primitive: Primitive) -> Rule[Enclosure]:
        return primitive.ball

    def call(
        self, formula: Callable[..., Enclosure], args: Sequence[Enclosure], guard: int
    ) -> Enclosure:
        if guard:
            with extra_bits(guard):
                value = formula(self, *args)
        else:
            value = formula(self, *args)
        if type(value) is fmpq and value.height_bits() > limits.RATIONAL_BITS:
            return arb(value)
        return value

    def add(self, x: Enclosure, y: Enclosure) -> Enclosure:
        if type(x) is fmpq and type(y) is arb:
            return offset(x, y)
        if type(y) is fmpq and type(x) is arb:
            return offset(y, x)
        return x + y

    def absolute(self, x: Enclosure) -> Enclosure:
        return abs(x) if type(x) is arb else super().absolute(x)

    def minimum(self, x: Enclosure, y: Enclosure) -> Enclosure:
        try:
            return super().minimum(x, y)
        except Unresolved:
            return arb(collapsed(x)).min(arb(collapsed(y)))

    def is_whole(self, x: Enclosure) -> bool:
        return x.q == 1 if type(x) is fmpq else sign(x - floor(x)) == 0


BALL = Ball()
