"""Under a float format, counts stay exact and other inputs are rounded."""

from fractions import Fraction
from pathlib import Path

import pytest
from conftest import ROOT
from numbers_for_tests import mp

import exactbeta as xb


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
