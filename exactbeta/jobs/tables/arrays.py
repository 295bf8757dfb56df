"""NumPy arrays in, and correctly rounded floats out."""

from collections.abc import Iterator, Sequence
from typing import Any

from flint import fmpq

from exactbeta.api.arguments import to_term
from exactbeta.api.symbols import Expression, as_text
from exactbeta.digits.notation import Notation
from exactbeta.expression.terms import Term
from exactbeta.running.calculator import Calculator
from exactbeta.running.columns import Column
from exactbeta.running.evaluator import Evaluator, Failed
from exactbeta.running.rows import Block
from exactbeta.support.errors import InputError, require

_BLOCK = 2000  # elements that are tried together, as in a table


class _Unwritten(Evaluator):
    """The inputs are floats already, and nobody reads their text, which is slow to write."""

    def _input(self, name: str, value: Term) -> tuple[Term, str]:
        return value, "?"

    def where(self, place: str, texts: Sequence[str]) -> str:
        return place


class Elements:
    """Arrays that are broadcast together. Their float type is NumPy's choice, or else float64."""

    def __init__(
        self,
        expression: Expression,
        arrays: dict[str, Any],
        *also: Any,
        kind: type[Evaluator] = Evaluator,
    ) -> None:
        numpy = require("numpy", "arrays")
        given = [
            x if type(x) in (int, float) else numpy.asarray(x) for x in (*also, *arrays.values())
        ]
        if any(numpy.asarray(x).dtype.kind not in "biuf" for x in given):
            raise InputError("an array must hold floats, or whole numbers of at most 64 bits")
        floats = [x for x in given if hasattr(x, "dtype") and x.dtype.kind == "f"]
        self.dtype = numpy.result_type(*floats or [float])
        if self.dtype.itemsize > 8:
            raise InputError(f"an array must hold float16, float32 or float64, got {self.dtype}")
        given = [self.dtype.type(x) if type(x) is float else x for x in given]
        try:
            spread = numpy.broadcast_arrays(*given)
        except ValueError as error:
            raise InputError(str(error)) from None
        self.shape = spread[0].shape if spread else ()
        self.size, self.numpy = int(numpy.prod(self.shape)), numpy
        self.also, self.inputs = (
            spread[: len(also)],
            dict(zip(arrays, spread[len(also) :], strict=True)),
        )
        # Python reads a double's shortest digits quickest. Hex is exact for the other types too.
        style = "shortest" if self.dtype.itemsize == 8 else "hex"
        notation = Notation(float=f"binary{8 * self.dtype.itemsize}", style=style)
        column = Column(as_text(expression), [*arrays])
        self.evaluator = kind([column], [*arrays], notation, Calculator())
        self.evaluator.check_used(arrays)

    def place(self, index: int) -> str:
        return f"element {[*map(int, self.numpy.unravel_index(index, self.shape))]}"

    def blocks(self) -> Iterator[tuple[list[int], Block]]:
        """The elements that have no NaN among their inputs, with their flat positions."""
        missing = sum(map(self.numpy.isnan, self.inputs.values()), self.numpy.zeros(self.shape))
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
            yield places.tolist(), Block([""] * len(places), values)


def array(expression: Expression, /, **arrays: Any) -> Any:
    """The expression at each element, correctly rounded to the arrays' own float type.

    The arrays are broadcast together. A NaN among the inputs gives a NaN.

    >>> array("beta(a,b)", a=[1, 2, 4], b=2)
    array([0.5       , 0.16666667, 0.05      ])
    """
    elements = Elements(expression, arrays, kind=_Unwritten)
    result = elements.numpy.full(elements.size, float("nan"), elements.dtype)
    read = float if elements.dtype.itemsize == 8 else float.fromhex
    for places, block in elements.blocks():
        rows = elements.evaluator([block])
        if isinstance(rows[-1], Failed):
            error = rows[-1].errors[0]
            raise type(error)(f"{elements.place(places[len(rows) - 1])}{error}")
        result[places] = [read(row[-1]) for row in rows]
    return result.reshape(elements.shape)
