"""NumPy arrays in, and correctly rounded floats out."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import fmpq

from exactbeta.api.arguments import to_term
from exactbeta.api.symbols import Expression, as_text
from exactbeta.digits.notation import Notation
from exactbeta.expression import printer
from exactbeta.expression.terms import Term
from exactbeta.running.calculator import Calculator
from exactbeta.running.columns import Column
from exactbeta.running.evaluator import Evaluator, Failed
from exactbeta.running.rows import RowBlock
from exactbeta.support.errors import InputError, require

if TYPE_CHECKING:
    import numpy
    from numpy.typing import ArrayLike, NDArray

# The type of the elements is known only when an array comes.
Array: TypeAlias = "NDArray[Any]"
Dtype: TypeAlias = "numpy.dtype[Any]"

_BLOCK = 2000  # elements that are tried together, as in a table


class Unrounded(Evaluator):
    """Inputs keep their exact values, whatever the float type of the result."""

    def _input(self, name: str, value: Term) -> tuple[Term, str]:
        if type(value) is not fmpq or value.q == 1:
            return value, printer.text(value)
        return value, repr(int(value.p) / int(value.q))  # it came from a float


class _Unwritten(Evaluator):
    """Likewise, where nobody reads the inputs' text, which is slow to write."""

    def _input(self, name: str, value: Term) -> tuple[Term, str]:
        return value, "?"

    def where(self, place: str, texts: Sequence[str]) -> str:
        return place


def _is_pandas(given: object) -> bool:
    return type(given).__module__.startswith("pandas")


def _cells(given: Any) -> Any:
    """The elements as Python objects, with no common type forced on them. Missing ones are NaN."""
    numpy = require("numpy", "arrays")
    if not _is_pandas(given):
        return numpy.asarray(given, object)
    if given.ndim == 2:
        columns = [_cells(given.iloc[:, index]) for index in range(given.shape[1])]
        return numpy.array(columns, object).T.reshape(given.shape)
    values = zip(getattr(given, "array", given), given.isna(), strict=True)
    return numpy.array([math.nan if is_missing else x for x, is_missing in values], object)


def exact_array(given: "ArrayLike") -> Array:
    """As NumPy reads it, unless that would lose something.

    A range or a pandas object that no one NumPy type holds becomes an array of Python's numbers.
    """
    numpy = require("numpy", "arrays")
    if numpy.ma.is_masked(given):
        raise InputError("an array must have no masked elements; fill them with NaN")
    try:
        found: Array = numpy.asarray(given)
    except ValueError:
        raise InputError("an array's rows must all have the same length") from None
    dtype = getattr(given, "dtype", None)
    is_converted = not isinstance(dtype, numpy.dtype) or dtype.kind == "O"
    if is_converted and found.dtype.kind in "fO":
        cells = [x.item() if isinstance(x, numpy.generic) else x for x in _cells(given).flat]
        pairs = zip(cells, found.ravel().tolist(), strict=True)
        rounded = [x for x, y in pairs if isinstance(x, int) and x != y]
        has_own_types = isinstance(given, range) or _is_pandas(given)
        is_plain = all(isinstance(x, int | float) for x in cells)
        if has_own_types and is_plain and (rounded or found.dtype.kind == "O"):
            exact: Array = numpy.array(cells, object)
            return exact.reshape(found.shape)
        if rounded:
            raise InputError(f"{rounded[0]} would be rounded beside the other numbers of its list")
    if found.dtype.kind not in "biuf" or found.dtype.itemsize > 8:
        raise InputError("an array must hold floats or whole numbers, of at most 64 bits")
    return found


def check_labels(arrays: Mapping[str, Any]) -> None:
    """Elements pair by position, so pandas' labels must agree on the axes that broadcast."""
    labelled = [(name, x.axes) for name, x in arrays.items() if hasattr(x, "iloc")]
    for (name, axes), (other, other_axes) in combinations(labelled, 2):
        for labels, other_labels in zip(reversed(axes), reversed(other_axes), strict=False):
            if not labels.equals(other_labels):
                raise InputError(
                    f"{name} and {other} have different indexes or column labels; pair them by"
                    " label with .align(), or by position with .to_numpy()"
                )


class Elements:
    """Arrays that are broadcast together, and the float type of the expression's values there."""

    def __init__(
        self,
        expression: Expression,
        arrays: Mapping[str, "ArrayLike"],
        dtype: Dtype,
        kind: type[Evaluator],
    ) -> None:
        numpy, self.dtype = require("numpy", "arrays"), dtype
        check_labels(arrays)
        given = [*map(exact_array, arrays.values())]
        try:
            spread = numpy.broadcast_arrays(*given)
        except ValueError as error:
            raise InputError(str(error)) from None
        self.shape = spread[0].shape if spread else ()
        self.size, self.numpy = int(numpy.prod(self.shape)), numpy
        self.inputs = dict(zip(arrays, spread, strict=True))
        # Python reads a double's shortest digits quickest. Hex is exact for the other types too.
        style = "shortest" if self.dtype.itemsize == 8 else "hex"
        notation = Notation(float=f"binary{8 * self.dtype.itemsize}", style=style)
        column = Column(as_text(expression), [*arrays])
        self.evaluator = kind([column], [*arrays], notation, Calculator())
        self.evaluator.check_used(arrays)

    def place(self, index: int) -> str:
        return f"element {[*map(int, self.numpy.unravel_index(index, self.shape))]}"

    def blocks(self) -> Iterator[tuple[list[int], RowBlock]]:
        """The elements that have no NaN among their inputs, with their flat positions."""
        missing = sum((x != x for x in self.inputs.values()), self.numpy.zeros(self.shape))
        present = self.numpy.flatnonzero(missing == 0)
        for start in range(0, len(present), _BLOCK):
            places = present[start : start + _BLOCK]
            values = {
                name: [
                    fmpq(*x.as_integer_ratio()) if x - x == 0 else to_term(x)
                    for x in array.flat[places].tolist()
                ]
                for name, array in self.inputs.items()
            }
            yield places.tolist(), RowBlock([""] * len(places), values)


def array(expression: Expression, /, **arrays: "ArrayLike") -> Array:
    """The expression at each element, correctly rounded to the arrays' own float type.

    The arrays are broadcast together, and no input is rounded. A NaN among the inputs gives a NaN.

    >>> array("beta(a,b)", a=[1, 2, 4], b=2)
    array([0.5       , 0.16666667, 0.05      ])
    """
    typed = (exact_array(x) for x in arrays.values() if type(x) is not float)
    floats = [x.dtype for x in typed if x.dtype.kind == "f"]
    numpy = require("numpy", "arrays")
    dtype = numpy.result_type(*floats) if floats else numpy.dtype(float)
    elements = Elements(expression, arrays, dtype, _Unwritten)
    result: Array = elements.numpy.full(elements.size, float("nan"), elements.dtype)
    read = float if elements.dtype.itemsize == 8 else float.fromhex
    for places, block in elements.blocks():
        rows = elements.evaluator([block])
        if isinstance(rows[-1], Failed):
            error = rows[-1].errors[0]
            raise type(error)(f"{elements.place(places[len(rows) - 1])}{error}")
        result[places] = [read(row[-1]) for row in rows]
    return result.reshape(elements.shape)
