"""A body at single points and over blocks, on balls. The kernels see it only through this."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.batch import Vector, each
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Model, Value
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, NoModel, Refused, Unresolved, located
from exactbeta.support.work import OutOfWork, product_cost, spend

from .body import Body, Fixed

_TERM_COST = 1.0  # nominal microseconds for a term of a batch, besides its functions


class Terms:
    def __init__(self, body: Body, captured: Sequence[Enclosure]) -> None:
        self.body, self.captured = body, captured
        self.function = body.fix(BALL, *captured)

    def place(self, x: Enclosure) -> str:
        return f"{self.body.variable} = {BALL.shown(x)}"

    def exactly(self, compute: Callable[[Fixed, Arithmetic[Any]], Any]) -> Enclosure | Infinity:
        """`compute(the body, ar)` by way of its closed form, in which zeros have cancelled."""
        from exactbeta.arithmetic.exact.arithmetic import Exact, exact_value
        from exactbeta.arithmetic.exact.forms import evaluate_form

        def form(ar: Exact) -> Any:
            return compute(self.body.fix(ar, *map(ar.rational, rationals)), ar)

        rationals = [value for value in self.captured if type(value) is fmpq]
        if len(rationals) == len(self.captured):
            with suppress(Refused):
                found: Enclosure = evaluate_form(exact_value(form, limits.BUDGET // 30), BALL)
                return found
        raise Unresolved("a sign or a comparison inside it stays undecided")

    def at(self, x: Enclosure) -> Enclosure | Infinity:
        """One value. If it has none, the error says where."""
        value: Enclosure | Infinity
        try:
            try:
                value = self.function(BALL, x)
            except Unresolved:  # as in ceil(log2(k)) at k = 8
                if type(x) is not fmpq:
                    raise
                value = self.exactly(lambda function, ar: function(ar, ar.rational(x)))
        except DomainError as error:
            raise located(error, f"at {self.place(x)}") from None
        if isinstance(value, arb) and not value.is_finite():
            raise Unresolved(f"it has no finite enclosure at {self.place(x)}")
        return value

    def run(self, first: int, last: int) -> list[Any]:
        """The values at these whole numbers and those between: rationals, balls or infinities."""
        spend((last - first + 1) * (_TERM_COST + product_cost(ctx.prec)))
        counts = Vector.counting(first, last)
        values: list[Any] = each(
            lambda ar, at: self.function(ar, at[""]), {"": counts}, len(counts.items)
        )
        kinds = {*map(type, values)}
        if kinds != {fmpq} and not (kinds == {arb} and all(map(arb.is_finite, values))):
            for index, value in enumerate(values):
                if type(value) is arb and not value.is_finite():
                    value = self.at(counts.items[index])
                values[index] = collapsed(value)
        return values

    def model(
        self, ar: Models, variable: Value, function: Fixed | None = None
    ) -> Value | Infinity | None:
        """None if the block is too wide to tell, or has points without a value."""
        try:
            value: Value | Infinity = (function or self.function)(ar, variable)
        except (Unresolved, DomainError):
            return None
        except Refused as error:  # such as a bound whose exponent is past the limit
            # The points of a real interval cannot be taken one by one. A slope can be done without.
            is_needed = function is None and type(variable) is Model and not variable.is_whole
            if isinstance(error, OutOfWork) or (type(error) is NoModel and is_needed):
                raise
            return None
        return value

    def over(self, ar: Models, first: int, last: int) -> Value | Infinity | None:
        """The model at the whole numbers first to last, each in the middle of its share of t."""
        span = fmpq(first), fmpq(last)
        return self.model(
            ar, ar.variable(fmpq(first + last, 2), fmpq(last - first + 1, 2), span, True)
        )
