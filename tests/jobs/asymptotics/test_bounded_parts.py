"""Expansions with irrational powers, exponentials that cancel, and parts that swing."""

import pytest

import exactbeta as xb
from exactbeta.arithmetic.asymptotic import elementary


@pytest.mark.parametrize(
    ("text", "order", "terms", "error"),
    [
        ("n^2 + n^sqrt(2) + 1/(1+n^pi)", 4, "n^2 + n^sqrt(2) + 1/n^pi", "1/n^(2*pi)"),
        ("log(1+n^-sqrt(2))", 3, "1/n^sqrt(2) - 1/(2*n^(2*sqrt(2)))", "1/n^(3*sqrt(2))"),
        ("(2^n+1/(n+1))-2^n", 1, "1/n", "1/n^2"),
        ("(2^n+1)*(2^n-1)-4^n+1/n", 0, "-1", "1/n"),
        ("sqrt(n+1)+sin(n)/n", 2, "sqrt(n) + 1/(2*sqrt(n))", "1/n"),
        ("floor(n/2)", 2, "n/2", "1"),
        ("log(n+(-1)^n)", 2, "log(n)", "1/n"),
        ("1/(n+1)+floor(sqrt(n))-floor(sqrt(n))", 1, "1/n", "1/n^2"),
    ],
)
def test_expansions(text, order, terms, error):
    expansion = xb.expand(text, order)
    assert (str(expansion), expansion.error) == (terms, error)


@pytest.mark.parametrize(
    ("text", "limit"), [("binomial(3,1/x)", "x=0"), ("binomial(3,n/2)", "n=inf")]
)
def test_no_branch_takes_a_real_number_for_whole(text, limit):
    with pytest.raises(xb.Refused, match="whole"):
        xb.expand(text, limit=limit)


def test_an_expansion_says_when_it_needs_whole_numbers():
    assert "by whole numbers" in xb.expand("binomial(3,n)").domain
    assert "whole" not in xb.expand("redundancy").domain


def test_real_rows_are_not_checked_as_whole():
    assert xb.check("n-floor(n)", "n=1,2", claim="0", error="1/n").proved
    assert not xb.check("n-floor(n)", "n=1.5,2.5", claim="0", error="1/n")


@pytest.mark.parametrize(
    ("text", "little_o", "verdict"),
    [
        ("sin(n)", False, "consistent"),
        ("2+sin(n)", False, "consistent and sharp"),
        ("2+sin(n)", True, "inconsistent"),
        ("n*(2+sin(n))", False, "inconsistent"),
        ("sin(n)/n", True, "consistent"),
    ],
)
def test_proved_verdicts(text, little_o, verdict):
    result = xb.check(text, "n=10,100", claim="0", error="1", little_o=little_o)
    assert (result.verdict, result.proved) == (verdict, True)


def test_a_bounded_part_is_not_proved_to_tend_to_0_or_not_to():
    for text in "sin(n)", "sin(pi*n)+1/n":
        assert not xb.check(text, "n=10,100", claim="0", error="1", little_o=True).proved


def test_a_wrong_coefficient_is_caught_before_it_is_printed(monkeypatch):
    taylor = elementary.Elementary.taylor

    def faulty(self, u, coefficient, bound):
        return taylor(self, u, lambda k: coefficient(k) * (1 + (k == 2)), bound)

    assert str(xb.expand("exp(-n/1e300)+1/n", 2)) == "1/n"  # which takes over only far out
    monkeypatch.setattr(elementary.Elementary, "taylor", faulty)
    with pytest.raises(xb.Refused, match="please report"):
        xb.expand("log(1+1/n)", 2)
