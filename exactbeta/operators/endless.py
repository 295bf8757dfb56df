"""Endless sums, and the means of counts that have no largest value."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from exactbeta.kernels.balls import Scalar
from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Arithmetic, Infinity, T, sign
from exactbeta.support.errors import DomainError, NoExpansion, Swings

from .body import mapped
from .laws import Law
from .ranges import End, Shape, whole
from .total import Total

if TYPE_CHECKING:
    from exactbeta.arithmetic.mp.arithmetic import Mpmath
    from exactbeta.cover.cells import Cover

ONWARDS = Shape(True, last=End.ENDLESS)


def endless_mean(law: Law, ar: Arithmetic[T], body: Body, *args: T) -> T:
    """`args` are the law's parameters, and then the body's."""
    own, zero = law.parameters, ar.integer(0)
    if not sign(law.next_moment(zero, *args[:own])):  # the mean count
        value: T = body.fix(ar, *args[own:])(ar, zero)
        return value

    def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
        function = body.fix(outer, *captured[own:])
        return lambda inner, k: function(inner, k) * law.weight(inner, k, *captured[:own])

    def closed_form(ar: Any, first: Any, last: Any, *args: Any) -> Any:
        from .closed_means import under_count

        return under_count(lambda k: body.fix(ar, *args[own:])(ar, k), law, *args[:own])

    weighted = Body(fix, body.variable, (law.name, body.key))
    return ar.rule(Endless("expectation", weighted, ONWARDS, closed_form))(zero, zero, *args)


def _every_other(body: Body, first: int, *offsets: int) -> Body:
    """From 0 on, the sum of the terms that are these steps past every other count."""

    def term(ar: Arithmetic[Any], function: Fixed, j: Any) -> Any:
        return sum((function(ar, 2 * j + (first + step)) for step in offsets), ar.integer(0))

    return mapped(body, ("every other", first, offsets), term)


class Endless(Total):
    def _limit(self, body: Body, args: Sequence[Enclosure]) -> Scalar | None:
        from exactbeta.cover.cells import RIGHT
        from exactbeta.cover.rules import scalar
        from exactbeta.steering.series import expand

        cover = self._cover(body, args, self.shape)
        expand(cover, [*cover][-1], RIGHT)
        if (fact := [*cover][-1].fact) is None:
            return None
        return fact.limit if fact.value is None else scalar(fact.value)

    def _check_absolute(self, first: int, from_zero: Sequence[Enclosure]) -> None:
        """A mean may not depend on the order of its terms."""
        from exactbeta.cover import totals
        from exactbeta.steering.budgets import ROUGH_BITS
        from exactbeta.steering.sums import add_up_endless

        ways = set()
        for step in 0, 1:
            cover = self._cover(_every_other(self.body, first, step), from_zero, self.shape)
            add_up_endless(cover, ROUGH_BITS)
            if isinstance(half := totals.total(cover), Infinity):
                ways.add(sign(half))
        if len(ways) == 2:
            raise DomainError("there is no mean: its positive and negative parts are infinite")

    def _covered(self, args: Sequence[Enclosure], bits: int) -> "Cover":
        """If the terms tend to 0, their sum is that of their pairs, in which signs may cancel."""
        from exactbeta.steering.sums import add_up_endless

        try:
            add_up_endless(cover := self._cover(self.body, args, self.shape), bits)
            return cover
        except Swings:
            first, from_zero = whole(args[0]), [args[1], *args[1:]]
        if (limit := self._limit(self.body, args)) is None or sign(limit):
            for step in 0, 1:
                limit = self._limit(_every_other(self.body, first, step), from_zero)
                if limit is not None and sign(limit):
                    raise DomainError("the sum does not converge: its terms do not tend to 0")
            raise Swings
        if self.name == "expectation":
            self._check_absolute(first, from_zero)
        pairs = self._cover(_every_other(self.body, first, 0, 1), from_zero, self.shape)
        add_up_endless(pairs, bits)
        return pairs

    def _added(self, args: Sequence[Enclosure], bits: int) -> Any:
        from exactbeta.cover import totals

        return totals.total(self._covered(args, bits))

    def _second_opinion(self, ar: "Mpmath", *args: Any) -> Any:
        from .second_opinions import summed

        cover = self._covered([*map(ar.enclosure, args)], ar.bits())
        return summed(ar, cover, args[2:])

    def _series(self, ar: Any, first: Any, last: Any, *captured: Any) -> Any:
        from .growing_sums import sum_onwards

        if any(map(ar.varies, captured)) or self.nearby:
            raise NoExpansion("it is an endless sum whose terms move")
        return sum_onwards(ar, self.body, first, *captured)
