"""An audit passes a function that is right."""

import math
from fractions import Fraction
from pathlib import Path

import numpy
import pytest
from conftest import ROOT
from numbers_for_tests import mp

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


def test_real_arguments_of_binomial_are_floats():
    [[*_, value]] = xb.table("binomial", ["n=100.1", "k=30.3"], float="binary64")
    assert float(value) == float(mp.binomial(100.1, 30.3))
    Path("in.csv").write_text(f"n,k,got\n100.1,30.3,{value}\n")
    assert xb.audit("binomial", "got", source="in.csv", float="binary64").correct == 1


def test_whole_arguments_of_binomial_are_counts():
    [[n, _, value]] = xb.table("binomial(n,k)-2^24", ["n=2^24+1", "k=1"], float="binary32")
    assert (n, value) == ("16777217", "1.0")


@pytest.mark.parametrize("name", ["real-arguments", "exact-reals", "rounded-reals"])
def test_a_stored_table_of_real_binomials_verifies(name):
    assert xb.verify(ROOT / f"tests/stored/binomial-{name}.csv").ok


def test_a_table_states_whether_it_rounded_real_counts():
    """At exactly 100.1, binomial(n,2) is 4959.955; at the double it is a float lower."""
    text = xb.table("binomial", ["n=100.1", "k=2"], float="binary64").text("csv")
    double = Fraction(100.1)
    assert text.endswith(f"100.1,2,{float(double * (double - 1) / 2)}\n")
    Path("rounded.csv").write_text(text)
    Path("exact.csv").write_text(text.replace("# real counts: rounded\n", ""))
    assert xb.verify("rounded.csv").ok
    assert "expected 4959.955" in xb.verify("exact.csv").faults[0]


def test_an_input_that_feeds_a_count_is_a_float_too():
    """The double 0.3 is below three tenths."""
    Path("in.csv").write_text("p,got\n0.3,2\n")
    assert xb.audit("factorial(floor(10*p))", "got", source="in.csv", float="binary64")


@pytest.mark.parametrize("expression", ["cdf", "cdf(t,b,a)", "cdf(x,2,c+1)"])
def test_a_known_function_gets_its_own_order(expression):
    special = pytest.importorskip("scipy.special")
    for against in ("scipy.special:betainc", special.betainc):
        options = {"count": 6, "regimes": "whole", "max_error": 1e6}
        grids = {"cdf(x,2,c+1)": "c=1..9"}.get(expression, ())
        assert xb.audit(expression, against, grids, **options)


def test_a_known_function_of_another_expression_needs_its_arguments():
    pytest.importorskip("scipy.special")
    with pytest.raises(xb.InputError, match="write the call's arguments out"):
        xb.audit("1-sf(x,a,b)", "scipy.special:betainc")


def test_a_known_function_is_not_sampled_where_its_convention_differs():
    """Below 0, mpmath's is complex."""
    assert not xb.audit("log_gamma", "mpmath:loggamma", count=30, regimes="ordinary").exceptions


def test_variables_are_passed_as_they_are_written():
    def slope(u, v, w):
        return float(mp.diff(lambda a: mp.betainc(a, w, 0, u, regularized=True), v))

    assert xb.audit("derivative(cdf(x,a,b),a)", slope, count=3, regimes="whole")
    assert xb.audit("x/abs(a)", lambda u, v: u / abs(v), count=9, regimes="ordinary")
