"""Golden values."""

import math
from collections import Counter

import pytest
from numbers_for_tests import BARE, mp

import exactbeta as xb


@pytest.mark.parametrize("name", BARE)
def test_most_rows_of_each_regime_are_informative(name):
    rows = list(xb.golden(name, count=120, seed=2))
    counts = Counter(row[0] for row in rows)
    dull = Counter(row[0] for row in rows if abs(float(row[-1])) in (0, 1, math.inf))
    assert len(counts) >= 3
    assert all(2 * dull[regime] < count for regime, count in counts.items()), dull


def floats(column, regime, *grids):
    return [[*map(float, row[1:])] for row in xb.golden(column, grids, count=40, regimes=regime)]


def test_regimes_are_what_they_say():
    assert all((2 * a).is_integer() for a, _, _ in floats("beta", "whole"))
    assert min(min(a, b) for a, b, _ in floats("log_beta", "tiny")) < 1e-200
    assert max(max(a, b) for a, b, _ in floats("log_beta", "huge")) > 1e200
    assert all(abs(value) < 1e-3 for _, value in floats("digamma", "near-zero"))
    assert all(min(value, 1 - value) < 0.01 for *_, value in floats("cdf", "far-tails"))
    for x, a, b, _ in floats("cdf", "near-mean"):
        assert abs(x - a / (a + b)) <= 2 * float(xb.std(a, b)) + 1e-15


def test_values_are_those_of_the_float_inputs():
    for x, a, b, value in floats("cdf", "ordinary"):
        assert value == float(mp.betainc(a, b, 0, x, regularized=True))


def test_grids_pin_and_bound():
    rows = floats("cdf", "ordinary", "a=0.1,3", "b=a..5")
    assert {a for _, a, _, _ in rows} == {0.1, 3}
    assert all(a <= b <= 5 for _, a, b, _ in rows)
    assert len({b for _, _, b, _ in rows}) > 30


def test_a_regime_keeps_its_meaning_within_bounds():
    rows = list(xb.golden("log_beta", ["a=1000..2000", "b=2..9"], count=30))
    assert {row[0] for row in rows} <= {"ordinary", "whole", "huge", "lopsided"}
    assert all((2 * float(row[1])).is_integer() for row in rows if row[0] == "whole")
    with pytest.raises(xb.InputError, match="outside the grid"):
        xb.golden("beta", ["a=1..100", "b=1..100"], regimes="tiny")
    with pytest.raises(xb.InputError, match="beyond the largest float"):
        xb.golden("beta", "a=1e5..1e6", float="binary16")


def test_other_options_keep_the_inputs():
    plain, longer, parallel = (
        list(xb.golden("sf", count=60, seed=9, **options))
        for options in ({}, {"digits": 40, "round": "up"}, {"jobs": 2})
    )
    assert plain == parallel != list(xb.golden("sf", count=60, seed=8))
    assert [row[:-1] for row in plain] == [row[:-1] for row in longer]


@pytest.mark.parametrize("format", ["binary16", "binary32", "binary128"])
@pytest.mark.parametrize("style", ["shortest", "hex", "exact"])
def test_verify_accepts_the_file(format, style):
    xb.golden(["regret", "cdf(p,k+1,n+1)"], count=18, float=format, style=style).write("g.csv")
    assert xb.verify("g.csv").ok


def test_a_regime_that_does_not_apply(cli):
    result = cli("golden", "mean", "--regime", "near-zero")
    assert result.status == 2
    assert "those that do: ordinary, whole, tiny, huge, lopsided" in result.err


@pytest.mark.parametrize(
    "expression, grid",
    [
        ("log(x)", "x=-100..0.4"),
        ("log(3-x)", "x=1..1e9"),
        ("entropy", "p=0.5..1.001"),
        ("beta", "a=-1,1"),
        ("minimax_regret", "n=-1..9"),
    ],
)
def test_a_grid_is_not_clipped_to_the_domain(expression, grid):
    with pytest.raises(xb.InputError, match="reaches outside the domain"):
        xb.audit(expression, lambda *args: 0.0, grid, count=5)


def test_an_open_end_or_a_bound_between_counts_is_no_clipping():
    for column, grids in [
        ("beta", "a=0..9"),
        ("gamma", "x=-9..0"),
        ("regret", ["n=1..9", "k=0..9"]),
    ]:
        assert len(list(xb.golden(column, grids, count=5))) == 5


def test_golden_values_of_a_derivative():
    rows = list(xb.golden("derivative(t_cdf(x,v), v)", count=30, seed=1))
    assert len({row[0] for row in rows}) > 3 and sum(float(row[-1]) != 0 for row in rows) > 20
