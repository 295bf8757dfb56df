"""Values to thousands of digits, where the methods differ from those of short ones."""

from math import comb

import pytest
from flint import arb, ctx, fmpq

import exactbeta as xb
from exactbeta.digits.rounding import Lattice


def assert_digits(value, true, digits):
    assert abs(arb(value.digits(digits)) / true - 1) < arb(10) ** (1 - digits)


@pytest.mark.parametrize("digits", [5000, 10**4, 10**5])
def test_a_ball_with_bits_to_spare_decides_its_digits(digits):
    ctx.prec = int(digits * 3.322) + 30
    assert Lattice(10, digits).round(arb(1) / 3) == (False, 10**digits // 3, -digits)


@pytest.mark.parametrize("n, p, a, b", [(2500, "4/11", "1/2", "1/2"), (900, "1/13", "22/7", "3")])
def test_means_to_300_digits(n, p, a, b):
    ctx.prec = 1200
    rate, first, second = (arb(fmpq(x)) for x in (p, a, b))
    weights = [comb(n, k) * rate**k * (1 - rate) ** (n - k) for k in range(n + 1)]
    total = (n + first + second).lgamma() - (first + second).lgamma()
    total += first.lgamma() + second.lgamma()
    length = total - sum(
        w * ((k + first).lgamma() + (n - k + second).lgamma()) for k, w in enumerate(weights)
    )
    assert_digits(xb.expected_code_length(n, p, a, b), length, 300)
    best = [k * (arb(k or 1) / n).log() for k in range(n + 1)]
    gain = sum(w * (best[k] + best[n - k]) for k, w in enumerate(weights))
    assert_digits(xb.expected_regret(n, p, a, b), length + gain, 300)


def test_a_tail_near_the_mean_to_13000_digits():
    """Swapping equal shapes' tails gives I_x(a,a) = I_(4x(1-x))(a,1/2)/2, whose series is short."""
    ctx.prec = 44_000
    x, a = fmpq(499_999, 10**6), arb(10**9)
    true = (1 - arb((1 - 2 * x) ** 2).beta_lower(0.5, a, regularized=True)) / 2
    assert_digits(xb.cdf(x, 10**9, 10**9), true, 13_000)


def test_a_quantile_to_3000_digits():
    ctx.prec = 10_200
    root = arb(xb.quantile("0.025", "7.5", "3.5").digits(3000))
    below, above = (
        (root + side * arb(10) ** -3000 / 2).beta_lower(7.5, 3.5, regularized=True)
        for side in (-1, 1)
    )
    assert below < fmpq(1, 40) < above


def test_a_mean_of_ones_own_to_2500_digits_is_taken_term_by_term():
    """A model of that order would take minutes."""
    ctx.prec = 8400
    weight, true = arb(2) ** -10_000, arb(0)
    for k in range(10_001):
        true += weight / (k + 2)
        weight *= fmpq(10_000 - k, k + 1)
    assert_digits(xb.expectation(lambda k: 1 / (k + 2), 10_000, "1/2"), true, 2500)


def test_a_sum_that_falls_fast_leaves_out_its_far_terms_at_5000_digits():
    ctx.prec = 16_700
    true = sum(arb(-k * k).exp() for k in range(110))
    assert_digits(xb.Real("sum(exp(-k^2), k=0..1e5)"), true, 5000)


def test_beta_at_simple_fractions_to_300000_digits():
    ctx.prec = 10**6
    assert_digits(xb.log_beta("3/2", "1/2"), (arb.pi() / 2).log(), 300_000)
