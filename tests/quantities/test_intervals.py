"""Highest-density and exact intervals, two arms, and a Beta from two quantiles."""

import random
from fractions import Fraction

import pytest
from numbers_for_tests import close, log_uniform, mp, mpf

import exactbeta as xb


def mass(a, b, low, high):
    return mp.betainc(a, b, low, high, regularized=True)


@pytest.mark.parametrize("seed", range(12))
def test_no_interval_of_that_mass_is_shorter(seed):
    draw = random.Random(seed)
    a, b, level = log_uniform(draw, -1, 2), log_uniform(draw, -1, 2), Fraction(seed + 1, 13)
    belief = xb.Beta(a, b)
    low, high = belief.hdi(level)
    assert abs(mass(mpf(a), mpf(b), low.mpf(55), high.mpf(55)) - mpf(level)) < 1e-15
    for step in range(11):
        below = (1 - level) * step / 10
        width = belief.quantile(below + level) - belief.quantile(below)
        assert float(high - low) <= float(width)


def test_the_densities_at_its_ends_are_equal():
    low, high = (mp.mpf(end.digits(50)) for end in xb.Beta("1.001", 3).hdi())
    assert abs(mp.log(low / high) / 1000 + 2 * mp.log((1 - low) / (1 - high))) < 1e-40


def test_edges():
    assert xb.Beta(3, 3).hdi() == xb.Beta(3, 3).interval()
    assert xb.Beta(1, 1).hdi(1) == (0, 1)
    assert (xb.clopper_pearson_low("0.95", 0, 9), xb.clopper_pearson_high("0.95", 9, 9)) == (0, 1)
    for shape in 1, "1/2":
        with pytest.raises(xb.DomainError, match="not unique"):
            xb.hdi_low("0.95", shape, shape).digits()


def test_a_beta_from_two_quantiles():
    belief = xb.Beta.from_quantiles(("0.9", "0.02"), ("0.25", "0.001"))
    a, b = belief.a.mpf(40), belief.b.mpf(40)
    assert abs(mass(a, b, 0, mp.mpf("0.02")) - mp.mpf("0.9")) < 1e-35
    assert abs(mass(a, b, 0, mp.mpf("0.001")) - 0.25) < 1e-35
    with pytest.raises(xb.DomainError, match="larger level"):
        xb.Beta.from_quantiles(("0.1", "0.5"), ("0.9", "0.4"))


def test_two_arms(cli):
    """The densities are 2x and 1, so both are double integrals of polynomials."""
    first, second = xb.Beta(2, 1), xb.Beta(1, 1)
    assert close(first.beats(second), mp.mpf(2) / 3, 25)
    assert close(first.expected_loss(second), mp.mpf(1) / 12, 25)
    report = xb.posterior(1, 1, versus=(0, 0))
    assert close(report["expected loss of choosing the other arm"], mp.mpf(1) / 4, 25)
    result = cli("posterior", 1, 1, "--versus", 0, 0, "--digits", 3, "--plot", "arms.png")
    assert result.out.splitlines()[-3].split()[-1] == "0.667"
    assert cli("posterior", 1, 1, "--versus", 3, 2).status == 2
