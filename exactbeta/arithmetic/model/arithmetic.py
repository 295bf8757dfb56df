"""The model arithmetic. What does not depend on the block's variable stays a ball."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from flint import ctx

from exactbeta.arithmetic.ball import BALL
from exactbeta.primitives.protocol import Primitive, Rule
from exactbeta.primitives.tails import LogMoment
from exactbeta.support.work import extra_bits, function_cost, spend

from .numbers import Value
from .rules import RULES, log_moment_model
from .tools import STEP_COST, Tools, varies


class Models(Tools):
    def rule(self, primitive: Primitive) -> Rule[Value]:
        return partial(self.apply, primitive)

    def apply(self, primitive: Primitive, *args: Any) -> Value:
        if not any(map(varies, args)):
            return primitive.ball(*args)
        spend(STEP_COST + 3 * function_cost(ctx.prec))
        if isinstance(primitive, LogMoment):
            return log_moment_model(primitive, self, *args)
        if not (rule := RULES.get(primitive) or primitive.model or primitive.composite):
            return self.by_range(*args, primitive=primitive)
        value: Value = rule(self, *args)
        return value

    def call(self, formula: Callable[..., Value], args: Sequence[Value], guard: int) -> Value:
        if not any(map(varies, args)):
            return BALL.call(formula, args, guard)  # type: ignore[arg-type]
        spend(STEP_COST)
        self.block.deepen(guard)
        try:
            with extra_bits(guard):
                return formula(self, *args)
        finally:
            self.block.deepen(-guard)
