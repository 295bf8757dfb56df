"""NumPy, pandas, pytest, and tables for a paper."""

from fractions import Fraction

import numpy
import pandas
import pytest

import exactbeta as xb


@pytest.mark.parametrize("kind", [numpy.float16, numpy.float32, numpy.float64])
def test_an_array_has_its_inputs_type_and_shape(kind):
    """IEEE square roots and quotients are correctly rounded."""
    x = numpy.random.default_rng(1).uniform(0.1, 99, (30, 1)).astype(kind)
    y = numpy.array([3, 7, numpy.nan, numpy.inf], kind)
    for found, expected in (
        (xb.array("x/y", x=x, y=y), x / y),
        (xb.array("sqrt(x)", x=x), numpy.sqrt(x)),
    ):
        assert found.dtype == kind
        numpy.testing.assert_array_equal(found, expected, strict=True)


def test_an_element_without_a_value_is_named():
    with pytest.raises(xb.DomainError, match=r"element \[1, 0\]"):
        xb.array("log(x)", x=[[1, 2], [-3, 4]])
    with pytest.raises(xb.InputError, match="broadcast"):
        xb.array("x+y", x=[1, 2], y=[1, 2, 3])


def test_the_assertion_names_the_worst_element():
    x = numpy.array([1.0, 4.0, 9.0, 16.0])
    xb.assert_ulps(numpy.sqrt(x), "sqrt(x)", x=x)
    off = numpy.sqrt(x) + numpy.spacing(numpy.sqrt(x)) * [0, 2, 5, 0]
    with pytest.raises(AssertionError, match=r"2 of 4 .* element \[2\], at x=9:.* error of 5.000"):
        xb.assert_ulps(off, "sqrt(x)", x=x)
    xb.assert_ulps(off, "sqrt(x)", x=x, max_error=5)


def test_no_input_is_rounded():
    single = numpy.float32
    assert xb.array("x*y", x=single([2.0**100]), y=2.0**-200)[0] == single(2.0**-100)
    xb.assert_ulps(numpy.float16([1]), "x-2048", x=[2049], max_error=0)
    for actual, text, x in (
        ([0.0], "x-2^53", [2**53 + 1]),
        (single([0]), "log(x)", 1.00000001),
        (0.33333335, "1/x", single(3)),
    ):
        with pytest.raises(AssertionError):
            xb.assert_ulps(actual, text, x=x)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: xb.array("1/x", x=[2**53 + 1, 0.5]), "would be rounded"),
        (lambda: xb.array("1/x", x=numpy.ma.array([2.0, 4.0], mask=[0, 1])), "masked"),
        (lambda: xb.assert_ulps([16777217], "1*x", x=[16777216]), "float type"),
        (lambda: xb.assert_ulps([7.0], "1/x", x=[numpy.nan]), "no element"),
    ],
)
def test_what_would_be_lost_is_refused(call, words):
    with pytest.raises(xb.InputError, match=words):
        call()


def test_data_frames_go_in_and_come_out():
    frame = xb.table(
        "beta", source=pandas.DataFrame({"a": [1, 0.5], "b": [4, 1]}), digits=3
    ).frame()
    assert frame.to_dict("list") == {"a": ["1", "0.5"], "b": ["4", "1"], "beta": ["0.250", "2.00"]}
    assert xb.table("beta(a,2)", "a=1,1/3").frame(float).values.tolist() == [
        [1, 0.5],
        [1 / 3, 2.25],
    ]


def test_a_real_behaves_like_a_number():
    third = xb.beta(3, 1)
    assert third == pytest.approx(1 / 3) and third != pytest.approx(0.34)
    assert (third * 22 // 2, third * 22 % 2, -1 % third, 7 // third) == (3, Fraction(4, 3), 0, 21)


@pytest.mark.parametrize(
    "spec", ["f", "+.2f", "012.3f", "*<14.2E", ",.1f", " .0f", ".1%", "=+12.2e", "^20_.4f"]
)
@pytest.mark.parametrize("value", [1234567.8125, -0.6875])
def test_format_specs_are_those_of_floats(value, spec):
    assert format(xb.Real(value), spec) == format(value, spec)


def test_updates_do_not_pile_up():
    belief = xb.Beta("pi", 1)
    for _ in range(500):
        belief = belief.update(heads=1)
    assert belief.a.expression() == "pi+500"


def test_latex_headings():
    text = xb.table("beta(a,b)", ["a=1,2", "b=1/3,1/2,1"], pivot="b").text("latex")
    assert r"& \multicolumn{3}{c}{$\mathrm{B}(a, b)$} \\" in text
    assert r"$b = \frac{1}{3}$ & $b = \frac{1}{2}$ & $b = 1$" in text
    table = xb.table(r"beta(a,2) as $\alpha$", "a=1")
    assert r"& $\alpha$" in table.text("latex", latex_labels=True)
    assert r"$\alpha$" not in table.text("latex", comments=False)
