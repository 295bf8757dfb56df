"""Terms times the chances of a law."""

from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import Any

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.batch import BALLS, Vector
from exactbeta.cover.curve import Curve
from exactbeta.kernels.balls import Scalar
from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity
from exactbeta.support.work import product_cost, spend

from .laws import Law

_RATIO_PRODUCTS = 6  # that one chance costs, given the last


class Weighted(Curve):
    """In a run, each chance follows from the last."""

    def __init__(self, terms: Curve, law: Law, parameters: Sequence[Enclosure]) -> None:
        def fix(outer: Arithmetic[Any], *own: Any) -> Fixed:
            function = terms.function if outer is BALL else terms.formula(outer)
            return lambda ar, k: function(ar, k) * law.weight(ar, k, *own)

        super().__init__(Body(fix, terms.body.variable, None), parameters)
        self.terms, self.law = terms, law

    def run(self, first: int, last: int) -> list[Scalar | Infinity]:
        weights = [arb(collapsed(self.law.weight(BALL, fmpq(first), *self.captured)))]  # type: ignore[type-var]
        if last > first:
            spend((last - first) * _RATIO_PRODUCTS * product_cost(ctx.prec))
            counts = Vector([*accumulate([arb(1)] * (last - first - 1), initial=arb(first))], BALLS)
            above, below = self.law.ratio(counts, *self.captured)
            weights = [*accumulate(map(collapsed, (above / below).items), mul, initial=weights[0])]
        values = self.terms.run(first, last)
        if Infinity in map(type, values):  # its chance is not 0, however small
            return [
                x if type(x) is Infinity else x * w for x, w in zip(values, weights, strict=True)
            ]
        return [*map(mul, weights, values)]
