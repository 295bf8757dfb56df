"""One assertion for other projects' test suites."""

from typing import Any

from exactbeta.api.real import Argument
from exactbeta.api.symbols import Expression
from exactbeta.jobs.tables.arrays import Elements, Unrounded, exact_array
from exactbeta.support.errors import ExactBetaError, InputError

from .audit import error_limit
from .findings import Audit
from .judging import Judge


def assert_ulps(
    actual: Any,
    expression: Expression,
    /,
    *,
    max_error: Argument = 1,
    max_scaled_error: Argument | None = None,
    **arrays: Any,
) -> None:
    """Assert that each element of `actual` is within `max_error` ulps of the expression's value.

    The limits are those of `audit`. Elements with a NaN among their inputs are passed over.

    >>> assert_ulps([0.5, 0.25], "1/x", x=[2, 4])
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    if (values := exact_array(actual)).dtype.kind != "f":
        raise InputError(f"ulps are those of the values' float type, but they are {values.dtype}")
    elements = Elements(expression, arrays, values.dtype, Unrounded, values)
    limits = (
        error_limit(max_error),
        None if max_scaled_error is None else error_limit(max_scaled_error),
    )
    judge = Judge(elements.evaluator, limits[0], None, limits[1])
    found = Audit(elements.evaluator, "actual", *limits, 1, None, [])
    for places, block in elements.blocks():
        for index, (place, got) in enumerate(
            zip(places, elements.also[0].flat[places].tolist(), strict=True)
        ):
            judged = judge(
                block.row(index)._replace(place=elements.place(place), texts=("", repr(got)))
            )
            if isinstance(judged, ExactBetaError):
                raise judged
            found.record(judged)
    if not found.rows:
        raise InputError("there is no element to judge")
    if not found.ok:
        worst = found.worst()[-1 if found.nans else 0]
        inputs = ", ".join(f"{name}={x}" for name, x in worst["inputs"].items())
        raise AssertionError(
            f"{found.failures + len(found.borderline)} of {found.rows} elements are not within"
            f" {found.allowed} {found.unit} of {found.expression}."
            f" The worst is {worst['place']}, at {inputs}:"
            f" got {worst['got']} for {worst['expected']}, an error of {worst['error']}."
        )
