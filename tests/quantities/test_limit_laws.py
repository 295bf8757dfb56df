"""The normal, Gamma and Poisson distributions, at every size."""

import random

import pytest
from flint import arb, fmpq
from numbers_for_tests import close, log_uniform, mp, mpf

import exactbeta as xb
from exactbeta.kernels.gamma_tails import by_beta
from exactbeta.support.work import scope


def test_gamma_tails_against_mpmath():
    draw = random.Random(3)
    for _ in range(40):
        a = log_uniform(draw, -8, 3)
        x = draw.choice([a, 1]) * log_uniform(draw, -2, 1)
        assert close(xb.gamma_cdf(x, a), mp.gammainc(mpf(a), 0, mpf(x), regularized=True), 30)
        assert close(xb.gamma_sf(x, a), mp.gammainc(mpf(a), mpf(x), regularized=True), 30)


@pytest.mark.parametrize("a", ["1e-300", "1e-3", "7/2", "1e5", "1e40", "pi*1e20"])
@pytest.mark.parametrize("level", ["1e-200", "0.3", "1-1e-40"])
def test_a_gamma_quantile_has_its_mass_below_it(a, level):
    """The second engine shares no method with the first."""
    value = xb.gamma_quantile(level, a)
    assert value.digits(25) == value.digits(25, engine="mpmath")


@pytest.mark.parametrize("z", ["-30", "-1", "0", "2", "1e4"])
def test_a_huge_shape_is_normal(z):
    assert close(xb.evaluate(f"gamma_sf(1e100+{z}*1e50, 1e100)"), mp.ncdf(-mp.mpf(z)), 30)


@pytest.mark.parametrize(("x", "a"), [(1, 3), (30, 3), (40, 50)])
def test_the_beta_tail_that_stands_in_has_its_bound(x, a):
    lower = mp.gammainc(a, 0, x, regularized=True)
    with scope(100):
        for found, true in zip(by_beta(fmpq(x), fmpq(a), 6), (lower, 1 - lower), strict=True):
            true = arb(str(true))
            assert found.contains(true) and abs(found.mid() / true - 1) > 1e-16


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("erf(1e-100)", 2 / mp.sqrt(mp.pi) * mp.mpf("1e-100")),
        ("erfc(1e10)", mp.erfc(10**10)),
        ("log(normal_cdf(40))", -mp.ncdf(-40)),
        ("normal_isf(normal_sf(1e6+1/3))", 10**6 + mp.mpf(1) / 3),
        ("normal_quantile(1/2+1e-50)", mp.sqrt(2 * mp.pi) * mp.mpf("1e-50")),
        ("poisson_quantile(1/2, 1e12)", 10**12),
        ("t_quantile(0.975, inf)", mp.sqrt(2) * mp.erfinv(mp.mpf("0.95"))),
        ("t_pdf(1, inf)", mp.npdf(1)),
        ("f_sf(3, 2, inf)", mp.exp(-3)),
        ("f_cdf(3, inf, 2)", mp.exp(-mp.mpf(1) / 3)),
        ("f_pdf(3, inf, 2)", mp.exp(-mp.mpf(1) / 3) / 9),
        ("f_pdf(3, 2, inf)", mp.exp(-3)),
        ("f_isf(1/5, 2, inf)", mp.log(5)),
        ("f_quantile(1/5, inf, 2)", 1 / mp.log(5)),
        (
            "derivative(gamma_cdf(2,a), a=3)",
            mp.diff(lambda a: mp.gammainc(a, 0, 2, regularized=True), 3),
        ),
        (
            "derivative(gamma_sf(90,a), a=3)",
            mp.diff(lambda a: mp.gammainc(a, 90, regularized=True), 3),
        ),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_value(text, value):
    assert close(xb.evaluate(text), mp.mpf(value), 25)


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("normal_cdf(3)+normal_cdf(-3)", "1"),
        ("erf(0)", "0"),
        ("normal_quantile(1)", "inf"),
        ("poisson_cdf(2,1)", "5/(2*e)"),
        ("poisson_pmf(0,0)", "1"),
        ("gamma_cdf(gamma_quantile(1/3,pi),pi)", "1/3"),
        ("bernoulli_kl(1/3,1/3)", "0"),
        ("bernoulli_kl(1/3,0)", "inf"),
        ("bernoulli_kl(0,0)", "0"),
    ],
)
def test_closed_form(text, form):
    assert xb.evaluate(text).exact() == xb.evaluate(form).exact()


def test_mills_ratio():
    assert xb.prove("x/(1+x^2) < normal_sf(x)/normal_pdf(x) < 1/x", "x>0").ok
    assert not xb.prove("normal_sf(x)/normal_pdf(x) < 1/x-1/x^3+2.99/x^5", "x>1").ok
    assert xb.prove("gamma_sf(x,5/2) > gamma_pdf(x,5/2)", "x>0").ok


def test_both_degrees_of_freedom_cannot_be_infinite():
    with pytest.raises(xb.DomainError, match="both be inf"):
        xb.f_cdf(2, "inf", "inf").digits(5)
