"""A function whose parameters run over a block of an outer variable.

Its bounds are taken with each parameter as one wide ball, so they hold all over that block. Its
values are models, and so is any total that is made from them.
"""

from collections.abc import Sequence
from typing import Any

from exactbeta.arithmetic.batch import Vector
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Value
from exactbeta.primitives.body import Body
from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Infinity

from .curve import Curve, Forms


class Family(Curve):
    def __init__(
        self,
        body: Body,
        balls: Sequence[Enclosure],
        known: Forms,
        ar: Models,
        models: Sequence[Value],
    ) -> None:
        super().__init__(body, balls, known)
        self._models, self._modelled = ar, body.fix(ar, *models)

    def at_each(self, places: Vector) -> list[Any]:
        values = (self._modelled(self._models, x) for x in places.items)
        return [x if isinstance(x, Infinity) else self._models.lifted(x) for x in values]
