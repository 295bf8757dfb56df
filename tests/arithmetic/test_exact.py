"""Closed forms."""

import pickle
import random
from fractions import Fraction
from math import comb

import gmpy2
import pytest
from numbers_for_tests import ball

import exactbeta as xb


@pytest.mark.parametrize(
    "expression, text",
    [
        ("beta(1/2,1/2)", "pi"),
        ("beta(1/3,2/3)", "2*sqrt(3)*pi/3"),
        ("beta(1e20,2)", f"1/{10**40 + 10**20}"),
        ("gamma(-3/2)", "4*sqrt(pi)/3"),
        ("gamma(1e30+1)/gamma(1e30)", str(10**30)),
        ("digamma_difference(3/2,2)", "1 - 2*log(2)"),
        ("digamma(1/4)", "-pi/2 - euler - 3*log(2)"),
        ("mutual_information(1/2,1/2)", "1 - log(2)"),
        ("median(2,1)", "sqrt(2)/2"),
        ("quantile(5/32,2,2)", "1/4"),
        ("cdf(quantile(1/3,7/3,pi),7/3,pi)", "1/3"),
        ("cdf(1/4,1/2,1/2)", "1/3"),
        ("cdf(0.3,7/3,pi)+cdf(0.7,pi,7/3)", "1"),
        ("redundancy(2,1/2)", "log(2) - log(3)/2"),
        ("redundancy(1e9,1/3)-redundancy(1e9,2/3)", "0"),
        ("exp(minimax_regret(4))*4^4", "824"),
        ("log10(2)+log10(5)", "1"),
        ("quantile(cdf(0.3,5/2,7/2),5/2,7/2)", "3/10"),
        ("cos(2)^(10^12)-cos(2)^(10^12)", "0"),
        ("log((1e30+57)*(1e25+13))-log(1e30+57)-log(1e25+13)", "0"),
        ("surprisal(0)", "inf"),
    ],
)
def test_text(expression, text):
    assert str(xb.evaluate(expression).exact()) == text


def half(draw):
    return Fraction(draw.randrange(1, 80), 2)


def rational(draw):
    return Fraction(draw.randrange(1, 60), draw.randrange(1, 13))


def rate(draw):
    return Fraction(draw.randrange(1, 12), draw.choice([12, 13, 100]))


def whole(draw):
    return draw.randrange(1, 30)


def few(draw):
    return draw.randrange(0, 6)


def many(draw):
    return draw.randrange(6, 60)


def off_poles(draw):
    return Fraction(2 * draw.randrange(-20, 20) + 1, draw.choice([2, 4, 6, 10]))


FAMILIES = [
    ("beta(x,y)", half, half),
    ("log_beta(x,y)", half, half),
    ("beta(x,y)", rational, whole),
    ("log_beta(y,x)", rational, whole),
    ("gamma(x-41/2)*log_gamma(y)", whole, half),
    ("digamma(x)-digamma_difference(y,x)", off_poles, rational),
    ("digamma_difference(x+y,x)", off_poles, whole),
    ("cdf(x,y,z)", rate, rational, whole),
    ("sf(x,z,y)", rate, rational, whole),
    ("cdf(x,y+1/2,z+1/2)", rate, few, whole),
    ("pdf(x,y,z)", rate, half, half),
    ("quantile(x,y,1)+quantile(x,1,y)+quantile(x,1/2,1/2)", rate, rational),
    ("kl(x,y,y,1/2)+mutual_information(x,y)", half, half),
    ("regret(x,y)+pointwise_redundancy(x,y,z)", few, many, rate),
    ("redundancy(x,y,z,1/3)", many, rate, rational),
    ("bits(expected_regret(x,y))+binomial_entropy(x,y)", many, rate),
    ("redundancy(x,sqrt(y))", few, rate),
    ("cumulative_information(x,y,z)", whole, half, half),
    ("minimax_regret(x)*std(y,z)*fisher_length(1/4)", many, rational, rational),
]


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family[0])
def test_the_text_evaluates_into_the_ball(family):
    expression, *makers = family
    draw = random.Random(expression)
    for _ in range(12):
        value = xb.evaluate(
            expression, **{n: make(draw) for n, make in zip("xyz", makers, strict=False)}
        )
        enclosure, written = ball(value, 300), ball(xb.evaluate(str(value.exact())), 3000)
        assert enclosure.overlaps(written)
        assert enclosure.rad() + written.rad() < 1e-60 * (1 + abs(enclosure))


def test_rationals_convert():
    form = xb.cdf("7/10", 751, 251).exact()
    heads = sum(comb(1001, k) * 7**k * 3 ** (1001 - k) for k in range(751, 1002))
    expected = Fraction(heads, 10**1001)
    assert form.is_rational
    assert Fraction(form) == form.fraction() == gmpy2.mpq(form) == form.mpq() == expected
    assert pickle.loads(pickle.dumps(form)) == expected
    with pytest.raises(xb.InputError, match="not a fraction"):
        xb.median(2, 1).exact().fraction()


def test_latex():
    assert xb.median(2, 1).exact()._repr_latex_() == r"$\frac{\sqrt{2}}{2}$"
    assert xb.digamma("1/2").exact().latex() == r"-\gamma - 2\,\ln(2)"


@pytest.mark.parametrize(
    "args, reason",
    [
        (["beta(1/3,2/7)"], "no closed form is known"),
        (["median(751,251)"], "no closed form is known"),
        (["gamma(1e30)"], "budget"),
        (["redundancy(1e6,1/3)"], "budget"),
        (["9^9^9"], "budget"),
        (["beta(1000,1000)", "--budget", 200], "budget of 200 digits"),
    ],
)
def test_refusals_say_why(cli, args, reason):
    result = cli("eval", *args, "--exact")
    assert (result.status, result.out) == (3, "")
    assert reason in result.err


@pytest.mark.parametrize(
    "value", [xb.redundancy(2000, "1/3"), xb.digamma_difference(1000001, 1)], ids=repr
)
def test_large_forms_are_within_the_default_budget(value):
    assert xb.evaluate(str(value.exact())).digits(20) == value.digits(20)
