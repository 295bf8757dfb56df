"""One assertion for other projects' test suites."""

from typing import TYPE_CHECKING, cast

from exactbeta.api.real import Argument
from exactbeta.api.symbols import Expression
from exactbeta.jobs.tables.arrays import Elements, Unrounded, check_labels, exact_array
from exactbeta.support.errors import ExactBetaError, InputError, choose, require

from .audit import error_limit
from .findings import Audit
from .judging import Judge

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from exactbeta.jobs.tables.arrays import Array, Dtype

_FLOAT_TYPES = {"binary16": "float16", "binary32": "float32", "binary64": "float64"}


def _judged_type(actual: "Array", inputs: list["ArrayLike"], stated: str | None) -> "Dtype":
    """The NumPy type whose ulps are counted. A result cannot make it coarser by being coarse."""
    numpy = require("numpy", "arrays")
    if actual.dtype.kind != "f":
        raise InputError(f"the values must have a float type, but they are {actual.dtype}")
    if stated is not None:
        dtype = numpy.dtype(_FLOAT_TYPES[choose("the float format", stated, _FLOAT_TYPES)])
        if actual.dtype.itemsize > dtype.itemsize:
            raise InputError(f"the values are {actual.dtype}, which {stated} does not hold")
        return cast("Dtype", dtype)
    # As in NumPy, a Python float takes the type of the arrays beside it.
    types = [exact_array(x).dtype for x in inputs if type(x) is not float]
    floats = [dtype for dtype in types if dtype.kind == "f"] or [numpy.float64]
    return cast("Dtype", numpy.result_type(actual.dtype, *floats))


def assert_ulps(
    actual: "ArrayLike",
    expression: Expression,
    /,
    *,
    max_error: Argument = 1,
    max_scaled_error: Argument | None = None,
    float: str | None = None,
    **arrays: "ArrayLike",
) -> None:
    """Assert that each element of `actual` is within `max_error` ulps of the expression's value.

    The ulps are those of the inputs' float type, or of `actual`'s if that is finer, unless `float`
    names a format. `actual` must have the shape to which the inputs broadcast. The limits are those
    of `audit`. Elements with a NaN among their inputs are passed over.

    >>> assert_ulps([0.5, 0.25], "1/x", x=[2, 4])
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    check_labels({"the actual values": actual, **arrays})
    values = exact_array(actual)
    dtype = _judged_type(values, [*arrays.values()], float)
    elements = Elements(expression, arrays, dtype, Unrounded)
    if values.shape != elements.shape:
        raise AssertionError(
            f"the values have the shape {values.shape}, and the inputs {elements.shape}."
        )
    limits = (
        error_limit(max_error),
        None if max_scaled_error is None else error_limit(max_scaled_error),
    )
    judge = Judge(elements.evaluator, limits[0], None, limits[1])
    found = Audit(elements.evaluator, "actual", *limits, 1, None, [])
    for places, block in elements.blocks():
        for index, got in enumerate(values.flat[places].tolist()):
            place = elements.place(places[index])
            judged = judge(block.row(index)._replace(place=place, texts=("", repr(got))))
            if isinstance(judged, ExactBetaError):
                raise judged
            found.record(judged)
    if found.rows == found.skipped:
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
