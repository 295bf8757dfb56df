"""Tails and quantiles over the whole range of shapes."""

import dataclasses
import random
from fractions import Fraction

import pytest
from flint import arb, ctx
from numbers_for_tests import ball, log_uniform

import exactbeta as xb

SEEDS = range(150)


def sample(seed):
    """Shapes from 1e-300 to 1e300, and a point that is extreme, ordinary or near the mean."""
    draw = random.Random(seed)
    a, b = (log_uniform(draw, -span, span) for span in draw.choices([300, 20, 3], k=2))
    x = log_uniform(draw, draw.choice([-300, -2]), 0)
    x = draw.choice([x, 1 - x])
    if seed % 2:
        near = Fraction((xb.mean(a, b) + draw.gauss(0, 3) * xb.std(a, b)).digits(700))
        x = near if 0 < near < 1 else x
    return x, a, b


@pytest.mark.parametrize("seed", SEEDS)
def test_tails(seed):
    x, a, b = sample(seed)
    lower, upper = ball(xb.cdf(x, a, b), 130), ball(xb.sf(x, a, b), 200)
    assert min(lower.rel_accuracy_bits(), upper.rel_accuracy_bits()) > 100
    ctx.prec = 300
    assert (lower + upper).contains(1)
    assert lower.overlaps(ball(xb.sf(1 - x, b, a), 260))

    # I_x(a,b) = I_x(a+1,b) + x^a (1-x)^b / (a B(a,b))
    step = ball(xb.pdf(x, a, b) * x * (1 - x) / a, 200)
    raised = ball(xb.cdf(x, a + 1, b), 130) + step
    assert raised.rel_accuracy_bits() > 100
    assert lower.overlaps(raised)
    assert upper.overlaps(ball(xb.sf(x, a + 1, b), 1400) - step)


@pytest.mark.parametrize("seed", SEEDS)
def test_monotonicity(seed):
    x, a, b = sample(seed)

    def log_odds(*args):
        return xb.log_cdf(*args) - xb.log_sf(*args)

    assert log_odds(x * Fraction(999, 1000), a, b) < log_odds(x, a, b)
    assert log_odds(x, a * 2, b) < log_odds(x, a, b) < log_odds(x, a, b * 2)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_quantile_brackets_its_level(seed):
    _, a, b = sample(seed)
    draw = random.Random(-seed)
    level = log_uniform(draw, draw.choice([-300, -2]), 0)
    level = draw.choice([level, 1 - level])
    root = xb.quantile(level, a, b)
    if float(root) > 0.5:  # the digits are in 1 - x
        root, level, a, b = 1 - root, 1 - level, b, a
    low, high = (root.digits(30, mode).replace("e", "*10^") for mode in ("down", "up"))
    assert xb.cdf(low, a, b) < level < xb.cdf(high, a, b)


@pytest.mark.parametrize(
    "expression, value",
    [
        ("cdf(-1,2,3)", "0"),
        ("cdf(inf,2,3)", "1.0000"),
        ("sf(0,1e-300,1e300)", "1.0000"),
        ("pdf(2,2,3)", "0"),
        ("log_sf(1,2,3)", "-inf"),
        ("quantile(0,1e300,2)", "0"),
        ("quantile(1,2,1e-300)", "1.0000"),
        ("mode(1/2,2)", "0"),
        ("mode(1,1/2)", "1.0000"),
        ("1-quantile(1/2,1,1e-3)", "9.3326e-302"),  # 2^-1000
        ("cdf(1/2,1e4*pi,1e4*pi)", "0.50000"),
        ("median(pi*1e100,1e100)*(1+pi)", "3.1416"),
        ("(1-quantile(1e-6,pi*1e300,1e60))*pi", "1.0000e-240"),
        ("median(5e2944,5e2944+1)", "0.50000"),
        ("cdf(exp(-1e10),2,1)/exp(-2e10)", "1.0000"),
    ],
)
def test_edges(expression, value):
    assert xb.evaluate(expression).digits(5) == value


def test_a_tail_beside_one_agrees_with_arb():
    ctx.prec = 300
    assert ball(xb.log_cdf("0.99", 3, 50), 100).overlaps(
        (-arb("0.01").beta_lower(50, 3, regularized=True)).log1p()
    )


def test_beta_objects():
    prior = xb.Beta("1/2", 0.5)
    posterior = prior.update(heads=3).update(tails=1)
    assert posterior == xb.Beta("7/2", "3/2") != prior
    assert len({posterior, xb.Beta(3.5, 1.5)}) == 1
    assert posterior.predictive() == posterior.mean() == Fraction(7, 10)
    assert xb.Beta(2, 1).interval("1/2")[0] == Fraction(1, 2)
    assert xb.Beta(2, 1).kl(xb.Beta(1, 1)) == xb.log(2) - Fraction(1, 2)
    with pytest.raises(dataclasses.FrozenInstanceError):
        prior.a = 3
    for bad in (lambda: xb.Beta(0, 1), lambda: prior.update(1.5), lambda: prior.interval(95)):
        with pytest.raises(xb.DomainError):
            bad()
