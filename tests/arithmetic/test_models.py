"""Each model holds its function's values over its block, however short its series are cut."""

import random
from fractions import Fraction

import pytest
from flint import arb, arb_poly, ctx, fmpq
from numbers_for_tests import ball, q

import exactbeta as xb
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Block, Model
from exactbeta.cover.curve import Curve
from exactbeta.steering.shapes import concave_top

# Each has a series for 1 < x < 2, with x as it is and bent.
SMOOTH = [
    "{x}*{x}*{x}*({x}-3/2)^9",
    "1/{x}",
    "log({x})",
    "exp(3*{x})+1",
    "exp(40*{x})+exp(41*{x})-5",
    "sqrt({x})",
    "{x}^{x}",
    "sin(5*{x})",
    "cos(5*{x})",
    "atan({x})",
    "asin({x}/3)",
    "log_gamma({x})",
    "gamma({x})",
    "gamma(-{x}/9-5/4)",
    "digamma({x})",
    "digamma(-{x}/9-1/4)",
    "beta({x},2*{x})",
    "polygamma(3,{x})",
    "polygamma(2,-{x}/9-1/4)",
    "entropy({x}/3)",
    "redundancy(300,{x}/3,1/5,4)",
    "binomial_entropy(1e6,{x}/3)",
    "expected_regret(70,{x}/3)",
    "derivative(binomial_entropy(300,p)+99*p, p={x}/3)",
    "expectation(log(j+{x}), j~binomial(300,{x}/3))",
    "derivative(log_gamma(y)*sin(y), y={x})",
    "cdf({x}/3,5/2,7)",
    "sum({x}^(j/2)/j, j=1..4)",
    "expectation(log(j+{x}), j~binomial(6,{x}/3))",
    "expectation(j^2, j~beta_binomial(4,{x},2))",
]
ROUGH = ["floor(30*{x})", "abs({x}-3/2)", "min({x},3/2)", "cdf(1/3,{x},2)", "quantile(1/3,2,{x})"]


def model_and_points(text, low, high, bits):
    """The model, and the true values at some t."""
    ctx.prec, ar = 300, Models(bits)
    ar.block.order = ar.block.exponential_order = bits + 4
    centre, half = (low + high) / 2, (high - low) / 2
    terms = Curve(xb.Real(f"sum({text}, x=0..0)").term.function.as_body, [])
    model = ar.lifted(terms.function(ar, ar.variable(q(centre), q(half), (q(low), q(high)), False)))
    places = [Fraction(t, 1000) for t in (-999, -500, -3, 333, 700, 999)]
    return model, [(q(t), ball(xb.evaluate(text, x=centre + half * t), 400)) for t in places]


@pytest.mark.parametrize("x", ["x", "(1+(x-1)^2+log(x)/9)"])
@pytest.mark.parametrize("text", SMOOTH + ROUGH)
def test_a_model_holds_the_values(text, x):
    draw, narrow, off = random.Random(text), [], []
    for bits, width in ((1, 2), (2, 4), (3, 16), (8, 16), (20, 64)):
        low = 1 + Fraction(draw.randrange(1, 1000), 1001) * (1 - Fraction(1, width))
        model, points = model_and_points(text.format(x=x), low, low + Fraction(1, width), bits)
        for t, value in points:
            assert not (value < model.low or value > model.high)
            assert not abs(model.poly(t) - value) > model.error
        off.append(max(abs(model.poly(t) - value).mid() for t, value in points) > arb(2) ** -250)
        narrow.append(model.error < 1e-6 * max(abs(value).mid() for _, value in points))
    assert text in ROUGH or (any(off) and narrow[-1])


@pytest.mark.parametrize("seed", range(30))
def test_no_top_lies_outside_the_reach_of_a_concave_model(seed):
    """At worst the whole error is added just outside, and taken off at the place itself."""
    draw, ctx.prec = random.Random(seed), 100
    poly = arb_poly([5, draw.uniform(-1, 1), -1, draw.uniform(-0.02, 0.02) * (seed % 2)])
    error = arb(10) ** -draw.randrange(3, 20)
    place, reach = concave_top(Model(Block(50), poly, error, (fmpq(0), fmpq(9))))
    assert reach < 3 * error.sqrt()
    for side in (-1, 1):
        assert poly(place + side * reach) + error < poly(place) - error
    assert concave_top(Model(Block(50), -poly, error, (fmpq(-9), fmpq(0)))) is None
