"""Each truncation's bound, where the truncation is all that matters.

The methods are cut short at high precision. A ball must then hold the true value, be narrow, and
have a midpoint that is off by more than rounding: so each test fails if its bound is removed.
"""

import random
from math import comb

import pytest
from flint import arb, ctx, fmpq
from numbers_for_tests import BARE, ball, log_uniform, q

import exactbeta as xb
from exactbeta.kernels import tail_taylor, tails
from exactbeta.kernels.beta_point import BetaPoint as Point
from exactbeta.kernels.binomial import binomial_mean
from exactbeta.kernels.binomial_factorial import mean_by_factorials
from exactbeta.kernels.binomial_moments import mean_by_moments
from exactbeta.kernels.binomial_sum import mean_by_sum
from exactbeta.kernels.gamma import _zeta
from exactbeta.kernels.quantile import enclose_root
from exactbeta.kernels.quantile_moderate import third_order_step
from exactbeta.kernels.shtarkov import shtarkov_by_sum, shtarkov_by_tail
from exactbeta.kernels.summands import LogGamma, XLogX
from exactbeta.kernels.tail_fraction import lower_tail
from exactbeta.kernels.tail_taylor import mass_across
from exactbeta.support.errors import Unresolved

SUMMANDS = {
    "log gamma": (LogGamma(fmpq(1, 3)), lambda k: arb(fmpq(1, 3) + k).lgamma()),
    "k log k": (XLogX(), lambda k: k * arb(k or 1).log()),
}


@pytest.fixture(autouse=True)
def high_precision():
    ctx.prec = 400


def assert_truncated(enclosure, true, width):
    assert enclosure.contains(true)
    assert enclosure.rad() < width * abs(true)
    assert abs(enclosure.mid() - true) > abs(true) * arb(2) ** -300


def full_mean(g, n, p):
    return sum(comb(n, k) * arb(p) ** k * arb(1 - p) ** (n - k) * g(k) for k in range(n + 1))


def arb_tail(x, a, b):
    with ctx.workprec(3000):
        return arb(x).beta_lower(arb(a), arb(b), regularized=True)


def point(x, a, b):
    return Point(q(x), 1 - q(x), q(a), q(b))


@pytest.mark.parametrize("name", SUMMANDS)
@pytest.mark.parametrize("p", ["1/100", "2/5", "99/100"])  # cut above, on both sides, and below
def test_binomial_sum(name, p):
    summand, g = SUMMANDS[name]
    mean = mean_by_sum(summand, 900, q(p), 1 - q(p), 20)
    assert_truncated(mean, full_mean(g, 900, q(p)), 1e-2)


@pytest.mark.parametrize("name", SUMMANDS)
@pytest.mark.parametrize("p", ["1/10", "1/2", "999/1000"])
@pytest.mark.parametrize("order", [2, 4, 12])
@pytest.mark.parametrize("method", [mean_by_moments, mean_by_factorials])
def test_binomial_series(name, p, order, method):
    summand, g = SUMMANDS[name]
    mean = method(summand, 900, q(p), 1 - q(p), order)
    assert_truncated(mean, full_mean(g, 900, q(p)), 1e-2)


@pytest.mark.parametrize("seed", range(4))
def test_binomial_factorials_where_small_counts_and_large_shapes_matter(seed):
    draw = random.Random(seed)
    for _ in range(60):
        n, p = draw.randrange(3, 70), fmpq(draw.randrange(1, 50), 50)
        a, order = fmpq(draw.randrange(1, 40), draw.choice([1, 7, 10**9])), draw.randrange(2, 80)
        summand = draw.choice([XLogX(), LogGamma(a), LogGamma(arb(a))])
        g = SUMMANDS["k log k"][1] if summand.power == 2 else lambda k, a=a: arb(a + k).lgamma()
        mean = mean_by_factorials(summand, n, p, 1 - p, order)
        assert mean.is_finite() == (order * (1 - p) < n * p)
        assert mean.contains(full_mean(g, n, p)) or not mean.is_finite()


def test_the_factorial_series_has_no_bound_below_order_2():
    assert not mean_by_factorials(LogGamma(fmpq(10**6)), 10**20, q("1/2"), q("1/2"), 1).is_finite()


@pytest.mark.parametrize("seed", range(4))
def test_whichever_method_is_planned_holds_the_mean(seed):
    """Against Taylor's formula of the third order, whose error is far smaller at these n."""
    draw = random.Random(seed)
    for _ in range(150):
        n, p = 10 ** draw.randrange(25, 130), fmpq(draw.randrange(1, 100), 100)
        a, bits = fmpq(10) ** draw.randrange(-3, len(str(n)) + 3), draw.randrange(64, 150)
        ctx.prec = 1000
        x, variance = arb(n * p + a), n * p * (1 - p)
        true = x.lgamma() + variance * (arb(2).zeta(x) / 2 - (1 - 2 * p) * arb(3).zeta(x) / 3)
        ctx.prec = bits
        mean = binomial_mean(LogGamma(a), n, p, 1 - p)
        assert mean.contains(true)
        assert mean.rel_accuracy_bits() > bits - 16


def test_a_large_prior_at_a_huge_n():
    """The references are from the same formula, in mpmath."""
    assert xb.redundancy("1e20", "1/2", "1e9", "1e9").digits(5) == "11.818"
    assert xb.redundancy("1e60", "1/2", "1e58", "1e58").digits(20) == "1.4757167379307903368"


def test_the_factorial_series_allows_for_the_count_0():
    """ln Gamma(a) is huge, and the series alone does not see it."""
    a, p = arb(2) ** -(10**12), fmpq(1, 2)
    mean = mean_by_factorials(LogGamma(a), 40, p, p, 12)
    assert_truncated(mean, full_mean(lambda k: (a + k).lgamma(), 40, p), 0.1)


@pytest.mark.parametrize("name", SUMMANDS)
@pytest.mark.parametrize(
    "n, p", [(3000, "1/3"), (10**5, "1/50"), (10**30, "2e-27"), (5000, "0.999")]
)
def test_binomial_methods_overlap(name, n, p):
    args = SUMMANDS[name][0], n, q(p), 1 - q(p)
    by_sum, by_moments = mean_by_sum(*args, 300), mean_by_moments(*args, 100)
    for by_series in by_moments, mean_by_factorials(*args, 50):
        assert by_sum.overlaps(by_series)
        assert min(by_sum.rel_accuracy_bits(), by_series.rel_accuracy_bits()) > 150


@pytest.mark.parametrize(
    "x, a, b",
    [
        ("0.3", "5/2", "7/3"),
        ("0.9", "200", "1/3"),
        ("0.45", "900.5", "1000.1"),
        ("0.01", "1/2", "700.5"),
    ],
)
@pytest.mark.parametrize("exact", [True, False])
def test_continued_fraction(x, a, b, exact):
    at = point(x, a, b)
    if not exact:
        at = Point(arb(at.x), arb(at.y), arb(at.a), arb(at.b))
    assert_truncated(lower_tail(at, 2, 12), arb_tail(q(x), q(a), q(b)), 1e-3)


@pytest.mark.parametrize("x", ["0.3", "0.45", "0.6", "0.8"])
def test_the_fraction_waits_until_no_pole_lies_between_its_ends(x):
    """Above the mean, the early convergents close in on the wrong number."""
    enclosure = lower_tail(point(x, "21/2", "80.5"), 1, 2)
    assert_truncated(enclosure, arb_tail(q(x), q("21/2"), q("80.5")), 1)


@pytest.mark.parametrize("x, a, b, reach", [("0.3", 300, 700, -0.125), ("0.01", "1/2", 30, 0.25)])
@pytest.mark.parametrize("kind", [arb, q])
def test_taylor_step(x, a, b, reach, kind):
    at = point(x, a, b)
    end = at.x + q(reach) * at.x * at.y
    true = arb_tail(end, at.a, at.b) - arb_tail(at.x, at.a, at.b)
    assert_truncated(mass_across(at, kind(reach), 14), true, 1e-2)


def test_taylor_step_by_binary_splitting(monkeypatch):
    monkeypatch.setattr(tail_taylor, "_SPLIT_BITS", 0)
    monkeypatch.setattr(tail_taylor, "_LEAF", 3)
    at, reach = point("0.3", "901/3", 700), fmpq(-1, 4)
    true = arb_tail(at.x + reach * at.x * at.y, at.a, at.b) - arb_tail(at.x, at.a, at.b)
    assert_truncated(mass_across(at, reach, 100), true, 1e-25)


@pytest.mark.parametrize(
    "x, root, a, b",
    [
        ("0.3", "0.301", 30, 70),
        ("0.1", "0.1001", 30, 70),
        ("0.5", "0.49", "1/9", 2),
        ("0.5", "0.505", 50, 50),
    ],
)
def test_interval_newton_step(x, root, a, b):
    at = point(x, a, b)
    newton = (arb_tail(q(root), at.a, at.b) - arb_tail(at.x, at.a, at.b)) / at.density()
    true = arb(q(root) / (1 - q(root)) * at.y / at.x).log()
    assert_truncated(enclose_root(at.slope, at.spread(), newton), true, 0.5)


@pytest.mark.parametrize(
    "x, root, a, b", [(0.25, "0.251", 30, 70), (0.5, "0.48", "1/3", 2), (0.5, "0.505", 50, 50)]
)
def test_third_order_step(x, root, a, b):
    shapes = arb(q(a)), arb(q(b))
    level = arb(q(root)).beta_lower(*shapes)
    assert_truncated(third_order_step(arb(x), level, *shapes), arb(q(root)), 1e-2)
    assert third_order_step(arb(x / 9), level, *shapes) is None


def test_a_long_newton_step_proves_nothing():
    far = point("0.1", 30, 70)
    assert enclose_root(far.slope, far.spread(), arb(0.1)) is None


@pytest.mark.parametrize("x", ["1/1000", "1", "5/4"])
def test_hurwitz_zeta_from_its_first_term(x):
    found = _zeta(arb(700), q(x))
    with ctx.workprec(2000):
        assert found.contains(arb(700).zeta(q(x)))
    assert found.rel_accuracy_bits() > 380


def test_polygamma_of_a_huge_order():
    """At x = 1 it is m! (1 + 2^-(m+1) + ...), with a minus sign for an even m."""
    assert xb.polygamma("1e300", 1).digits(20) == "-" + xb.factorial("1e300").digits(20)


def test_shtarkov_sum():
    true = arb(sum(comb(300, k) * k**k * (300 - k) ** (300 - k) for k in range(301))) / 300**300
    assert_truncated(shtarkov_by_sum(300, 70), true, 1e-3)
    assert_truncated(shtarkov_by_tail(300, 10**9), true, 1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_tail_routes_overlap(seed):
    """At the border between the Taylor step and the fraction, and between the fraction's sides."""
    draw = random.Random(seed)
    ctx.prec = 300
    a = log_uniform(draw, 4, 60)
    b = a * log_uniform(draw, 0, 60)
    mean, width = a / (a + b), (xb.std(a, b) * draw.uniform(2, 5)).interval(8)[0]
    at = point(mean - width, a, b)
    direct = tails.by_fraction(at, 120, tails.steps_for(at, 120))
    stepped = tails.by_taylor(at, 120, 7.0)
    assert direct.overlaps(stepped)
    assert min(direct.rel_accuracy_bits(), stepped.rel_accuracy_bits()) > 100

    a, b = log_uniform(draw, -3, 1), log_uniform(draw, 3, 60)
    at = point((a + draw.randrange(8, 40)) / b, a, b)
    total = tails.by_fraction(at, 150, 9) + tails.by_fraction(at.mirrored(), 150, 9)
    assert total.contains(1)
    assert total.rel_accuracy_bits() > 140


@pytest.mark.parametrize("name", BARE)
def test_low_precision_balls_hold_high_precision_ones(name):
    """With irrational arguments too, whose balls are wide at low precision."""
    compared = 0
    table = xb.golden(name, count=16, seed=11, float="binary32", style="exact")
    for index, row in enumerate(table):
        counts = table.evaluator.counts
        shrink = "*cos(1/9999)" * (index % 2)
        args = [
            x + shrink * (v not in counts)
            for v, x in zip(table.header[1:-1], row[1:], strict=False)
        ]
        try:
            value = getattr(xb, name)(*args)
            value.digits(5)
        except xb.DomainError:
            continue
        if "inf" in row[-1]:
            continue
        fine = ball(value, 900)
        for prec in (20, 45, 150):
            try:
                coarse = ball(value, prec)
            except Unresolved:
                continue
            assert coarse.contains(fine) or (
                coarse.overlaps(fine) and coarse.rad() < 1e9 * fine.rad()
            )
            compared += coarse.rel_accuracy_bits() > 10
    assert compared >= 12
