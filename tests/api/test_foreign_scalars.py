"""Array libraries' scalars as numbers."""

import math
from fractions import Fraction

import numpy
import pytest

import exactbeta as xb


class JaxScalar:
    """Its type is NumPy's, but indexing and arithmetic give one of its own kind again."""

    shape, dtype = (), numpy.dtype("float64")

    def __init__(self, value):
        self.value = value

    def __getitem__(self, index):
        return self

    def __add__(self, other):
        return type(self)(self.value + other)

    def __ne__(self, other):
        return self.value != other.value

    def item(self):
        return self.value


class TorchType:
    def __str__(self):
        return "torch.float32"


class TorchScalar(JaxScalar):
    dtype = TorchType()


@pytest.mark.parametrize("scalar", [JaxScalar, TorchScalar, numpy.array])
def test_scalars_of_array_libraries(scalar):
    assert xb.Real(scalar(0.1)) == Fraction(0.1)
    assert xb.Real(1) + scalar(2**60 + 1) == 2**60 + 2
    result = xb.audit("sqrt(x)", lambda x: scalar(math.sqrt(x)), "x=1..9", count=4)
    assert result.correct == 4
    assert xb.audit("sqrt(x)", lambda x: scalar(math.nan), "x=1..9", count=4).nans == 4


@pytest.mark.parametrize(
    "value", [numpy.ma.masked, numpy.array(1j), numpy.array("1"), numpy.array(1, "datetime64[ns]")]
)
def test_scalars_that_are_no_real_numbers(value):
    with pytest.raises(xb.InputError, match="must be a real number"):
        xb.Real(value)
