"""The wider domains, and the edges of the counts' and ratios' distributions."""

from fractions import Fraction
from itertools import accumulate
from math import comb

import pytest
from numbers_for_tests import close, mp, mpf

import exactbeta as xb


@pytest.mark.parametrize(("a", "b"), [("-3/10", 7), ("-5/2", "-1/3"), ("9/4", "-22/7")])
def test_negative_arguments(a, b):
    assert close(xb.beta(a, b), mp.beta(mpf(a), mpf(b)))
    assert close(xb.log_beta(a, b), mp.log(abs(mp.beta(mpf(a), mpf(b)))))
    assert close(xb.log_gamma(a), mp.log(abs(mp.gamma(mpf(a)))))
    assert close(xb.binomial(a, b), mp.binomial(mpf(a), mpf(b)))


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("binomial(3,5)", "0"),
        ("binomial(3,-1)", "0"),
        ("binomial(-2,3)", "-4"),
        ("binomial(1/2,2)", "-1/8"),
        ("log_beta(-3/2,1/2)", "-inf"),
        ("harmonic(4)", "25/12"),
        ("xlogy(0,0)", "0"),
        ("expm1(log1p(2))", "2"),
        ("binomial_pmf(0,5,0)", "1"),
        ("binomial_sf(-1,5,1/3)", "1"),
        ("binomial_quantile(1,5,0)", "0"),
        ("negative_binomial_quantile(1,2,1/2)", "inf"),
        ("negative_binomial_isf(1/8,1,1/2)", "2"),
        ("beta_binomial_quantile(1/2,9,1,1)", "4"),
        ("t_cdf(0,3)", "1/2"),
        ("t_cdf(1,1)", "3/4"),
        ("t_cdf(-inf,3)", "0"),
        ("t_quantile(1/2,3)", "0"),
        ("t_isf(1,3)", "-inf"),
        ("f_sf(inf,2,3)", "0"),
        ("f_pdf(0,2,3)", "1"),
        ("f_quantile(1,2,3)", "inf"),
    ],
)
def test_edges(text, form):
    assert str(xb.evaluate(text).exact()) == form
    assert f"{xb.evaluate(text):.30g}" == f"{xb.evaluate(form):.30g}"


def test_a_discrete_quantile_is_exact_at_and_beside_each_tie():
    p, tiny = Fraction(2, 7), Fraction(1, 10**60)
    for k, level in enumerate(accumulate(comb(9, j) * p**j * (1 - p) ** (9 - j) for j in range(9))):
        for shift, expected in ((-tiny, k), (0, k), (tiny, k + 1)):
            assert int(xb.binomial_quantile(level + shift, 9, p)) == expected
            assert int(xb.binomial_isf(1 - level - shift, 9, p)) == expected
