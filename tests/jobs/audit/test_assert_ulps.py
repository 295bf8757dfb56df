"""What `assert_ulps` is given cannot loosen it."""

import numpy
import pytest

import exactbeta as xb

X = numpy.array([2.0, 3.0, 5.0])


@pytest.mark.parametrize("x", [X, X.astype("float32"), X.astype(int), X.tolist(), 2.0])
def test_a_coarse_result_is_judged_in_the_inputs_type(x):
    coarse = numpy.sqrt(x).astype("float16")
    with pytest.raises(AssertionError, match=r"ulps of binary(32|64)"):
        xb.assert_ulps(coarse, "sqrt(x)", x=x)
    xb.assert_ulps(coarse, "sqrt(x)", x=x, float="binary16")


def test_a_python_float_takes_the_type_of_the_arrays():
    x = X.astype("float32")
    xb.assert_ulps(x / 7, "x/y", x=x, y=7.0, max_error=0.5)


def test_a_stated_format_does_not_round_the_result():
    with pytest.raises(xb.InputError, match="binary32 does not hold"):
        xb.assert_ulps(numpy.sqrt(X), "sqrt(x)", x=X, float="binary32")


@pytest.mark.parametrize("shape", [(), (1,), (3, 1), (1, 3), (2, 3), (2,)])
def test_a_result_of_another_shape_fails(shape):
    with pytest.raises(AssertionError, match="shape"):
        xb.assert_ulps(numpy.full(shape, 2.0), "sqrt(x)", x=[4.0] * 3)


def test_the_inputs_are_broadcast():
    xb.assert_ulps(X[:, None] * X, "x*y", x=X[:, None], y=X)


def test_nans_outside_the_domain_are_no_evidence():
    with pytest.raises(xb.InputError, match="no element"):
        xb.assert_ulps([numpy.nan] * 3, "log(x)", x=-X)


def test_the_values_labels_must_be_the_inputs():
    pandas = pytest.importorskip("pandas")
    x = pandas.Series([2.0, 4.0], index=["u", "v"])
    xb.assert_ulps(1 / x, "1/x", x=x)
    with pytest.raises(xb.InputError, match="the actual values and x have different indexes"):
        xb.assert_ulps(pandas.Series([0.5, 0.25], index=["v", "u"]), "1/x", x=x)
