"""The options that have no effect on a set of columns."""

from collections.abc import Collection, Iterator

from exactbeta.digits.notation import whole_number
from exactbeta.running.evaluator import Evaluator
from exactbeta.support import limits

_ROUNDING = ("digits", "decimals", "round")


def checked_budget(budget: int | None) -> int:
    """None is the default, so that a budget that was asked for can be told from it."""
    if budget is None:
        return limits.BUDGET
    return whole_number("the budget", budget, 100, limits.MAX_BUDGET)


def without_effect(evaluator: Evaluator, given: Collection[str], has_inputs: bool) -> Iterator[str]:
    """A message for each such option among those `given`. `has_inputs`: they are printed too."""
    notation, exact = evaluator.notation, [column.exact for column in evaluator.columns]
    if "budget" in given and not any(exact):
        yield "--budget has no effect without --exact or exact(...)"
    if all(exact):
        for name in _ROUNDING:
            if name in given:
                yield f"--{name} has no effect on closed forms, which are not rounded"
        if evaluator.calculator.engine != "ball":
            yield "--engine has no effect on closed forms, which no engine computes"
    has_float_values = not all(exact) and notation.digits is None and notation.decimals is None
    if notation.float and not has_float_values:
        if not evaluator.names:
            yield "--float has no effect here: there is no variable, and the value is not a float"
        elif "style" in given and not has_inputs:
            yield "--style has no effect here, since no float is printed"
