"""A function of one variable: at a point, over a run of whole numbers, or in any arithmetic."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.batch import Vector, each
from exactbeta.kernels.balls import Scalar
from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity, Primitive
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, Refused, Unresolved, located
from exactbeta.support.work import product_cost, spend

if TYPE_CHECKING:
    from exactbeta.arithmetic.exact import forms

Forms: TypeAlias = Sequence[tuple[Enclosure, "forms.Value"]]  # balls, and what they enclose

_TERM_COST = 1.0  # nominal microseconds for a term of a batch, besides its functions
_EXACT_DIGITS = limits.BUDGET // 30  # of a closed form that only has to show a zero


class Curve:
    """A body with the values that it takes from outside."""

    def __init__(self, body: Body, captured: Sequence[Enclosure] = (), known: Forms = ()) -> None:
        self.body, self.captured, self._known = body, captured, [*known]
        self.bits, self._function = ctx.prec, body.fix(BALL, *captured)

    @property
    def function(self) -> Fixed:
        """For balls, and the arithmetics that are built on them."""
        if less(self.bits, ctx.prec) is YES:
            self.bits, self._function = ctx.prec, self.body.fix(BALL, *self.captured)
        return self._function

    def form_of(self, x: Enclosure) -> "forms.Value":
        """A ball whose closed form is not known becomes an atom."""
        from exactbeta.arithmetic.exact.forms import atom, from_flint

        if type(x) is fmpq:
            return from_flint(x)
        if not any(ball is x for ball, _ in self._known):
            self._known.append((x, atom(Primitive("constant", lambda: x))))
        return next(form for ball, form in self._known if ball is x)

    def formula(self, ar: Arithmetic[Any]) -> Fixed:
        """For closed forms, and the arithmetics that are built on them."""
        return self.body.fix(ar, *map(self.form_of, self.captured))

    def place(self, x: Enclosure) -> str:
        return f"{self.body.variable} = {BALL.shown(x)}"

    def exactly(self, compute: Callable[[Fixed, Arithmetic[Any]], Any]) -> Enclosure | Infinity:
        """`compute(the function, ar)` by way of its closed form, in which zeros have cancelled."""
        from exactbeta.arithmetic.exact.arithmetic import exact_value
        from exactbeta.arithmetic.exact.forms import evaluate_form

        with suppress(Refused):
            form = exact_value(lambda ar: compute(self.formula(ar), ar), _EXACT_DIGITS)
            found: Enclosure = evaluate_form(form, BALL)
            return found
        raise Unresolved("a sign or a comparison inside it stays undecided")

    def at(self, x: Enclosure, exactly: bool = False) -> Enclosure | Infinity:
        """One value. If it has none, the error says where."""
        value: Enclosure | Infinity | None = None
        try:
            with suppress(Unresolved):  # as in ceil(log2(k)) at k = 8
                value = None if exactly else self.function(BALL, x)
            if value is None:
                value = self.exactly(lambda function, ar: function(ar, self.form_of(x)))
        except DomainError as error:
            raise located(error, f"at {self.place(x)}") from None
        if isinstance(value, arb) and not value.is_finite():
            raise Unresolved(f"it has no finite enclosure at {self.place(x)}")
        return value

    def at_each(self, places: Vector) -> list[Scalar | Infinity]:
        spend(len(places.items) * (_TERM_COST + product_cost(ctx.prec)))
        function = self.function
        values: list[Any] = each(
            lambda ar, at: function(ar, at[""]), {"": places}, len(places.items)
        )
        kinds = {*map(type, values)}
        if kinds != {fmpq} and not (kinds == {arb} and all(map(arb.is_finite, values))):
            for index, value in enumerate(values):
                if type(value) is arb and not value.is_finite():
                    value = self.at(places.items[index])
                values[index] = collapsed(value)
        return values

    def run(self, first: int, last: int) -> list[Scalar | Infinity]:
        """The values at these whole numbers and those between."""
        return self.at_each(Vector.counting(first, last))
