"""Models in two variables, s and t, each from -1 to 1.

The monomial s^i t^j is kept as z^(D (i+j) + j), where D is above twice the highest degree. No two
monomials of a product then share a power of z, and cutting at a power of z cuts at a degree. Each
bound in `numbers` uses only the sizes of coefficients, along a path from z = 0 to 1. So it holds
here too, along the path (s z^D, t z^(D+1)).
"""

from flint import arb, arb_poly

from .arithmetic import Models
from .numbers import Block, Model
from .spans import Span


class _PlaneBlock(Block):
    is_line = False

    def __init__(self, bits: int, degree: int) -> None:
        super().__init__(bits)
        self.degree, self.stride = degree, 2 * degree + 1
        self.order = self.exponential_order = (degree + 1) * self.stride

    def deepen(self, depth: int) -> None:
        """The order must stay as it is."""

    def terms(self, ratio: arb) -> int:
        return min(super().terms(ratio), self.degree + 1)


class PlaneModels(Models):
    block: _PlaneBlock

    def __init__(self, bits: int, degree: int) -> None:
        self.block = _PlaneBlock(bits, degree)

    def along(self, axis: int, span: Span, is_open: bool) -> Model:
        """The first variable for the axis 0, and the second for 1."""
        low, high = span
        line = arb_poly([(high - low) / 2]).left_shift(self.block.stride + axis) + (low + high) / 2
        return Model(self.block, line, arb(0), span, is_open)

    def sway_along(self, axis: int, model: Model) -> arb:
        """How much of a model's change comes from one variable."""
        total = arb(0)
        for index, c in enumerate(model.poly.coeffs()):
            degree, second = divmod(index, self.block.stride)
            total += abs(c) * (second if axis else degree - second) / max(degree, 1)
        return total
