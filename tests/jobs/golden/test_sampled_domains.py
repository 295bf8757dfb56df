"""The sampler reaches every part of each quantity's domain."""

import math
from fractions import Fraction

import pytest
from flint import fmpq
from numbers_for_tests import BARE, mp

import exactbeta as xb
from exactbeta.arithmetic.ball import BALL
from exactbeta.digits.notation import FLOATS
from exactbeta.jobs.golden.draws import Draws
from exactbeta.jobs.golden.roles import roles_of
from exactbeta.jobs.golden.sampling import Sample
from exactbeta.quantities import QUANTITIES
from exactbeta.running.columns import Column
from exactbeta.support.errors import DomainError

# Each part of the real line, with a number that the domain holds if it holds any of that part.
PARTS = {
    "negative": (fmpq(-1), fmpq(-3, 2), lambda x: x < 0),
    "zero": (fmpq(0), lambda x: x == 0),
    "tiny": (fmpq(1, 2**40), lambda x: 0 < x < fmpq(1, 2**10)),
    "a fraction below 1": (fmpq(1, 2), lambda x: 0 < x < 1),
    "above 1": (fmpq(2), lambda x: x > 1),
    "above 1 and not whole": (fmpq(3, 2), lambda x: x > 1 and x.q > 1),
}


def parts_held(domain):
    return {part for part, (*some, _) in PARTS.items() if any(domain.holds(BALL, x) for x in some)}


@pytest.mark.parametrize("name", BARE)
def test_each_part_of_each_domain_is_drawn(name):
    entry = QUANTITIES[name]
    names = entry.required
    column = Column(name, names)
    counts = {x for x in names if entry.domains[x].whole}
    roles = roles_of([column], names, counts)
    missing = {(x, part) for x in names for part in parts_held(entry.domains[x])}
    for seed in range(1500):
        regime = ("endpoints", "tiny", "ordinary")[seed % 3]
        sample = Sample(Draws(seed, FLOATS["binary64"]), regime, 0, roles, {}, usual=False)
        try:
            finite = {(x, part) for x, part in missing if type(sample[x]) is fmpq}
            missing -= {(x, part) for x, part in finite if PARTS[part][-1](sample[x])}
        except DomainError:
            continue
        if not missing:
            break
    assert not missing


def rows(name, regime, *grids, count=60):
    table = xb.golden(name, grids, count=count, regimes=regime)
    return [[*map(float, row[1:])] for row in table]


def test_log_gamma_and_beta_of_negative_numbers():
    negative = [row for row in rows("log_gamma", "ordinary") if row[0] < 0]
    assert len(negative) > 2
    assert all(value == float(mp.log(abs(mp.gamma(x)))) for x, value in negative)
    assert any(a < 0 for a, _, _ in rows("beta", "ordinary"))


def test_a_grid_of_positive_numbers_keeps_the_regimes_sizes():
    assert all(0 < x <= 64 for x, _ in rows("log_gamma", "ordinary", "x=0..1e308"))


def test_binomial_of_real_numbers():
    real = [row for row in rows("binomial", "ordinary") if row[0] % 1 and row[1] % 1]
    assert real and all(value == float(mp.binomial(n, k)) for n, k, value in real)


def test_whole_bounds_ask_binomial_for_whole_numbers():
    for n, k, value in rows("binomial", "ordinary", "n=0..50", "k=0..n"):
        assert (n % 1, k % 1, value) == (0, 0, math.comb(int(n), int(k)))
    assert all(n % 1 for n, _, _ in rows("binomial", "ordinary", "n=1.25..1.75"))


@pytest.mark.parametrize("name", ["log_cdf", "log_sf", "log_pdf"])
def test_log_tails_go_beyond_underflow(name):
    underflow = math.log(5e-324)
    assert sum(-math.inf < row[-1] < 2 * underflow for row in rows(name, "far-tails")) > 2


@pytest.mark.parametrize("name", ["t_cdf", "t_sf", "f_sf", "negative_binomial_sf", "binomial_sf"])
def test_far_tails_of_the_other_laws(name):
    assert sum(0 < row[-1] < 1e-15 for row in rows(name, "far-tails")) > 2


def test_outside_the_support():
    assert any(not 0 <= x <= 1 for x, *_ in rows("cdf", "endpoints"))


@pytest.mark.parametrize("name", ["binomial_quantile", "binomial_isf"])
def test_the_steps_of_a_quantile(name):
    sides = set()
    for q, n, p, _ in rows(name, "whole"):
        n, p, below = int(n), Fraction(p), 0
        for k in range(n):
            below += math.comb(n, k) * p**k * (1 - p) ** (n - k)
            step = float(1 - below if name.endswith("isf") else below)
            if abs(q - step) <= math.ulp(step):
                sides.add((q > step) - (q < step))
    assert sides == {-1, 0, 1}


@pytest.mark.parametrize(
    "expression, order", [("derivative(cdf(x,a,b),a)", "x a b"), ("x*exp(a)", "x a")]
)
def test_variables_are_in_their_written_order(expression, order):
    assert xb.golden(expression, count=1, regimes="ordinary").header[1:-1] == order.split()


def test_infinities_are_drawn_where_they_have_values():
    rows = xb.golden("t_cdf", regimes="endpoints", count=80)
    assert {(x, value) for _, x, _, value in rows if "inf" in x} == {
        ("-inf", "0.0"),
        ("inf", "1.0"),
    }
    bounded = xb.golden("t_cdf", "x=-9..9", regimes="endpoints", count=40)
    assert not any("inf" in x for _, x, _, _ in bounded)


@pytest.mark.parametrize("at_infinity", [0.5, float("nan")])
def test_an_audit_finds_a_wrong_value_at_infinity(at_infinity):
    def exp(x):
        return at_infinity if x == -float("inf") else float(mp.exp(x))

    options = {"regimes": "endpoints", "count": 80, "search": 5, "max_scaled_error": 4}
    result = xb.audit("exp(x)", exp, **options)
    assert result.failures and {"x": "-inf"} in [row["inputs"] for row in result.worst()]
