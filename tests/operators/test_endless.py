"""Endless sums, products, and the means of Poisson and negative binomial counts."""

import pytest
from flint import arb
from gmpy2 import mpq
from numbers_for_tests import close, mp

import exactbeta as xb
from exactbeta.arithmetic.asymptotic.arithmetic import with_series
from exactbeta.arithmetic.asymptotic.integrals import total_from
from exactbeta.arithmetic.asymptotic.numbers import Series
from exactbeta.support.work import scope


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("sum(1/k^1.001, k=1..inf)", mp.zeta(mp.mpf("1.001"))),
        ("sum(log(k)^2/k^pi, k=1..inf)", mp.zeta(mp.pi, derivative=2)),
        ("sum(1/(1+k^2), k=-inf..inf)", mp.pi * mp.coth(mp.pi)),
        ("sum(2^k, k=-inf..3)", 16),
        ("sum(1/k^2, k=1..inf:2)", mp.pi**2 / 8),
        ("sum(1/(k-1e6-1/2)^2, k=0..inf)", mp.pi**2 - mp.psi(1, 10**6 + 1.5)),
        ("sum(0.999999^k, k=0..inf)", 10**6),
        ("sum(floor(10/k), k=1..inf)", 27),
        ("sum((-1)^k/sqrt(k), k=1..inf)", -mp.altzeta(0.5)),
        ("sum((-1)^k/k, k=2..inf)", 1 - mp.log(2)),
        ("sum((-1)^k/factorial(k), k=0..inf)", 1 / mp.e),
        ("sum((-1)^k/(k+1e12), k=0..inf)", (mp.digamma(5e11 + 0.5) - mp.digamma(5e11)) / 2),
        ("sum(1/2^k + exp(-(k-1e9)^2)/1e3, k=1..inf)", 1 + mp.jtheta(3, 0, 1 / mp.e) / 1000),
        ("product(k-7/2, k=1..10)", mp.rf(-2.5, 10)),
        ("product(1+1/k^2, k=1..inf)", mp.sinh(mp.pi) / mp.pi),
        ("product(1-(3/2)^2/k^2, k=1..inf)", -2 / (3 * mp.pi)),
        ("product(1+(-1)^k/k, k=2..inf)", 1),
        ("product(1+1/k, k=1..1e18)", 10**18 + 1),
        ("expectation(2^k, k~poisson(3))", mp.e**3),
        ("expectation(1/(k+1), k~poisson(1e15))", mp.mpf(10) ** -15),
        ("expectation(k+7, k~poisson(0))", 7),
        ("expectation((3/2)^k, k~negative_binomial(5/2,1/2))", 2 ** mp.mpf(2.5)),
        ("expectation(k+7, k~negative_binomial(2,1))", 7),
        ("derivative(sum(1/k^s, k=1..inf), s=2)", mp.zeta(2, derivative=1)),
        ("derivative(expectation(3^k, k~poisson(m)), m=1)", 2 * mp.e**2),
        ("max(expectation(k/2^k, k~poisson(m)), 1<=m<=3)", 1 / mp.e),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_value(text, value):
    assert close(xb.evaluate(text), mp.mpf(value), 20)


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("sum(1/k, k=1..inf)", "inf"),
        ("sum(-1/(k*log(k)), k=2..inf)", "-inf"),
        ("sum(k, k=inf..3)", "0"),
        ("product(k, k=1..10)", "3628800"),
        ("product(k-3, k=1..10)", "0"),
        ("product(k, k=1..0)", "1"),
        ("product(1-1/k, k=2..inf)", "0"),
        ("product(1+1/k, k=1..inf)", "inf"),
        ("expectation(3^k, k~negative_binomial(2,1/2))", "inf"),
        ("expectation(k-1e18/3, k~binomial(1e18,1/3))", "0"),
        ("expectation((k-3)^4, k~poisson(3))", "30"),
        ("expectation(k^2, k~negative_binomial(2,1/4))", "60"),
        ("expectation(k*(1e9-k), k~beta_binomial(1e9,1,1))", str(10**9 * (10**9 - 1) // 6)),
    ],
)
def test_closed_form(text, form):
    value = xb.evaluate(text)
    assert str(value.exact()) == form and value.digits(10) == xb.evaluate(form).digits(10)


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("sum(1/(k-100)^2, k=0..inf)", 2, "at k = 100: division by zero"),
        ("sum((-1)^k, k=0..inf)", 2, "do not tend to 0"),
        ("sum((-1)^k*(1+1/k^2), k=1..inf)", 2, "do not tend to 0"),
        ("product(-1, k=1..inf)", 2, "sign keeps changing"),
        ("expectation(k/k, k~poisson(3))", 2, "at k = 0"),
        ("expectation(k, k~poisson(-1))", 2, "m must be at least 0"),
        ("expectation((-2)^k/(k+1), k~negative_binomial(1,1/2))", 2, "there is no mean"),
        ("sum(sin(k)/k^2, k=1..inf)", 3, "keeps swinging"),
        ("min(sum(1/k^s, k=1..inf)+s, 3/2<=s<=4)", 3, "converges so slowly"),
    ],
)
def test_no_value(cli, text, status, message):
    result = cli("eval", text)
    assert result.status == status and message in result.err
    assert cli("eval", text, "--exact").status


@pytest.mark.parametrize("is_sum", [False, True])
def test_the_total_of_a_series_holds_its_remainder(is_sum):
    """1/n^2 + r, where r may be anything from -3/n^3 to 3/n^3."""

    def add_up(ar):
        series = Series(ar, {(mpq(-2), mpq(0)): mpq(1)}, [((mpq(-3), mpq(0)), arb(3))])
        return total_from(series, arb(10), is_sum)

    terms, rest = (mp.zeta(2, 10), 3 * mp.zeta(3, 10)) if is_sum else (0.1, 0.015)
    with scope(100):
        found = with_series(add_up, 2, 10)
        assert all(found.contains(arb(str(terms + way * 0.999 * rest))) for way in (1, -1))
        assert found.rad() < 1.01 * float(rest)


def test_python_names_the_law():
    assert xb.expectation(lambda x: x, a=1, b=3).exact() == xb.evaluate("1/4").exact()
    assert str(xb.expectation(lambda k: k, r=2, p="1/4").exact()) == "6"
    assert str(xb.expectation(lambda k: k, 5, law="poisson").exact()) == "5"
    with pytest.raises(xb.InputError, match="expectation takes n, p; or"):
        xb.expectation(lambda k: k, 5)


@pytest.mark.parametrize("text", ["sum((-1)^k/(k+5/2), k=0..inf)", "sum(1/factorial(k), k=0..inf)"])
def test_the_second_opinion(text):
    value = xb.evaluate(text)
    assert value.digits(20, engine="mpmath") == value.digits(20)


def test_the_second_opinion_sees_what_comes_before_the_series():
    found = xb.evaluate("sum(max(1/k^2, 1000/k^3), k=1..inf)").digits(20, engine="mpmath")
    right = 1000 * (mp.zeta(3) - mp.zeta(3, 1000)) + mp.zeta(2, 1000)
    assert found == mp.nstr(right, 20)


def test_the_second_opinion_does_not_guess():
    with pytest.raises(xb.Refused, match="whole powers"):
        xb.evaluate("sum(log(k)/k^(5/2), k=1..inf)").digits(20, engine="mpmath")
