"""What integrals and endless sums have in common, as primitives made from their bodies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, Self

from flint import arb, ctx

from exactbeta.arithmetic.dual import Dual, no_derivative
from exactbeta.kernels.balls import magnitude
from exactbeta.primitives.body import Body
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import Refused, Unresolved
from exactbeta.support.work import extra_bits

from .body import Operator, anchored, moving, widened
from .ranges import End, Shape

if TYPE_CHECKING:
    from exactbeta.arithmetic.exact import forms
    from exactbeta.arithmetic.exact.arithmetic import Exact
    from exactbeta.arithmetic.model.arithmetic import Models
    from exactbeta.arithmetic.mp.arithmetic import Mpmath
    from exactbeta.cover.cells import Cover

    ClosedForm = Callable[..., forms.Value | None]  # of the exact arithmetic, and the arguments

_GUARD = 28  # bits that the rounding in a few thousand terms loses
_FEW_BITS = 8  # of a model that is only to give a bound
_CHECK_BITS = 200  # of a rough evaluation; the series need constants that are known this well


def _is_wide(x: Enclosure) -> bool:
    """Whether a ball stands for a range of numbers, rather than for one."""
    if type(x) is not arb or x.is_exact():
        return False
    return x.rel_accuracy_bits() < ctx.prec * 2 // 3 and magnitude(x.rad()) > -2 * ctx.prec


class Total(Operator, ABC):
    """Its arguments are the two ends, and then what the body takes from outside.

    `known` has their closed forms, if it has come from the exact arithmetic. If it is the slope of
    another total, `nearby` has the positions of the arguments that move. While its model is
    being made, `family` has the models of which its arguments are the ranges.
    """

    def __init__(
        self, name: str, body: Body, shape: Shape, closed_form: "ClosedForm | None" = None
    ) -> None:
        self.body, self.shape, self.closed_form = body, shape, closed_form
        self.known: Sequence[forms.Value] = ()
        self.nearby: tuple[int, ...] = ()
        self.family: tuple[Models, Sequence[Any]] | None = None
        self._register(name)

    def _register(self, name: str) -> None:
        Operator.__init__(
            self,
            name,
            (self.body.key, self.shape, self.nearby),
            self._enclosure,
            exact=self._exactly,
            mpmath=self._second_opinion,
            model=self._model,
            asymptotic=self._series,
            dual=self._with_slope,
            continuous=True,
        )

    def _changed(self, **changes: object) -> Self:
        other = copy(self)
        vars(other).update(changes)
        other._register(self.name)
        return other

    @abstractmethod
    def _added(self, args: Sequence[Enclosure], bits: int) -> Any:
        """A ball or an infinity; or with `family`, a model."""

    @abstractmethod
    def _second_opinion(self, ar: "Mpmath", *args: Any) -> Any: ...

    @abstractmethod
    def _series(self, ar: Any, *args: Any) -> Any: ...

    def _cover(self, body: Body, args: Sequence[Enclosure], shape: Shape) -> "Cover":
        from exactbeta.cover.cells import Cover
        from exactbeta.cover.curve import Curve
        from exactbeta.cover.family import Family

        over = shape.between(args[0], args[1])
        known = [*zip((*over[:2], *args[2:]), self.known, strict=False)]
        if wide := [x for x in args[2:] if _is_wide(x)]:
            from exactbeta.arithmetic.asymptotic.swings import swing

            known = [(x, swing((x.lower(), x.upper()))) for x in wide if type(x) is arb] + known
        if self.family:
            return Cover(Family(body, args[2:], known, *self.family), over)
        return Cover(Curve(body, args[2:], known), over)

    def _roughly(self, args: Sequence[Enclosure]) -> Enclosure | Infinity:
        from exactbeta.steering.budgets import ROUGH_BITS

        value: Enclosure | Infinity = self._added(args, ROUGH_BITS)
        return value

    def _check_dominated(self, args: Sequence[Enclosure]) -> None:
        """A slope may be taken under the sign if one bound serves for all nearby arguments."""
        with extra_bits(max(_CHECK_BITS - ctx.prec, 0)):
            nearby = [widened(x) if i in self.nearby else x for i, x in enumerate(args)]
            if isinstance(self._roughly(nearby), Infinity):
                raise Refused(f"not decided: the {self.name} of its slope diverges")

    def _enclosure(self, *args: Enclosure) -> Enclosure | Infinity:
        is_rough = any(map(_is_wide, args))
        if self.nearby and not (is_rough and all(_is_wide(args[i]) for i in self.nearby)):
            self._check_dominated(args)
        if is_rough:
            return self._roughly(args)
        bits = ctx.prec
        with extra_bits(_GUARD):
            value: Enclosure | Infinity = self._added(args, bits)
        return value

    def _exactly(self, ar: "Exact", *args: Any) -> Any:
        """An atom must be finite, or it would cancel where inf - inf has no value."""
        if self.closed_form and (form := self.closed_form(ar, *args)) is not None:
            return form
        informed = self._changed(known=args)
        with extra_bits(_CHECK_BITS - ctx.prec):
            balls = [*map(ar.enclosure, args)]
            if self.nearby:
                informed._check_dominated(balls)
            value = informed._roughly(balls)
        return value if isinstance(value, Infinity) else ar.unknown(informed, *args)

    def _with_slope(self, ar: Dual, *args: Any) -> Any:
        base, values = ar.base, [*map(ar.value, args)]
        total, slope = base.rule(self)(*values), base.integer(0)
        if isinstance(total, Infinity):  # it need not be so nearby
            raise no_derivative("an infinite value")
        if any(moves := [*map(ar.moves, args[2:])]):
            nearby = tuple(i for i, x in enumerate(args) if i >= 2 and ar.moves(x))
            inner = self._changed(
                body=moving(self.body, moves),
                nearby=tuple(sorted({*nearby, *self.nearby})),
                closed_form=None,
            )
            slope += base.rule(inner)(*values, *(args[i].slope for i in nearby))
        for end, way in (args[0], -1), (args[1], 1):
            if ar.moves(end):  # the body is taken with its slope, which shows that it has no jump
                height = self.body.fix(ar, *args[2:])(ar, end)
                slope += ar.value(height) * end.slope * way
        if isinstance(slope, Infinity):
            raise no_derivative("an infinite value")
        return ar.pair(total, slope)

    def _anchored(self, ar: "Models", args: Sequence[Any]) -> tuple[Self, list[Any]]:
        """The same total over a range that does not move. Its body takes the old ends first."""
        body = anchored(self.body, self.shape, is_density=True)
        nearby = tuple(index + 2 for index in self.nearby)
        ends = ar.integer(0), ar.integer(int(End.ENDLESS not in self.shape[1:]))
        return self._changed(body=body, nearby=nearby, known=()), [*ends, *args]

    def _model(self, ar: "Models", *args: Any) -> Any:
        if any(map(ar.varies, args[:2])):
            fixed, values = self._anchored(ar, args)
            return Total._model(fixed, ar, *values)
        with extra_bits(max(_CHECK_BITS - ctx.prec, 0)):
            balls = [widened(ar.hull(x)) if ar.varies(x) else x for x in args]
            if not all(arb(collapsed(x)).is_finite() for x in balls):
                raise Unresolved("its parameters have no bound")
            if self.nearby:
                self._check_dominated(balls)
            value = self._changed(family=(ar, args[2:]))._added(
                balls, max(ar.block.bits, _FEW_BITS)
            )
        if isinstance(value, Infinity):
            raise Unresolved("it is infinite")
        return ar.truncated(value)
