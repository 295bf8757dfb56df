"""The exact arithmetic's identities, set against balls that use none of them."""

import random
from fractions import Fraction

import pytest
from flint import arb, ctx
from gmpy2 import mpq
from numbers_for_tests import ball

import exactbeta as xb
from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.exact.arithmetic import Exact, exact_value
from exactbeta.arithmetic.exact.forms import evaluate_form
from exactbeta.expression.evaluation import evaluate
from exactbeta.primitives.elementary import PI
from exactbeta.primitives.offset import collapsed as plain


def test_log_gamma_does_not_climb_from_a_negative_anchor():
    value = "0*gamma(-39001+1/100003) + exp(log_gamma(1/100003))/gamma(1/100003) - 1"
    assert xb.Real(value).digits() == "0"
    assert xb.Real(value + "+ 1e-40").digits(3, "down") == "1.00e-40"


def gamma_family(draw):
    """Arguments a whole number apart share anchors, so one fraction serves the expression."""
    part = draw.choice(
        [f"1/{draw.choice([2, 3, 4, 7, 100003, 8388617])}", "pi/4", "5/6", "sqrt(2)"]
    )

    def argument(least):
        reach = draw.choice([4, 40, 400])
        return f"{draw.randrange(least * reach, reach)}+{part}"

    def call():
        return draw.choice(
            [
                f"gamma({argument(-1)})",
                f"log(abs(gamma({argument(-1)})))",
                f"log_gamma({argument(0)})",
                f"exp(log_gamma({argument(0)}))",
                f"digamma({argument(-1)})",
                f"digamma_difference({argument(-1)},{argument(-1)})",
                f"beta({argument(0)},{draw.randrange(1, 9)})",
                f"log_beta({argument(0)},{argument(0)})",
            ]
        )

    return call() + "".join(draw.choice("*/") + call() for _ in range(3))


@pytest.mark.parametrize("seed", range(8))
def test_random_gamma_family_forms_lie_in_their_balls(seed):
    draw, compared = random.Random(seed), 0
    for _ in range(40):
        value = xb.Real(text := gamma_family(draw))
        budget = draw.choice([1000, 3000, 6000, 30000])  # a small one makes anchors far from (0,1]
        try:
            form = exact_value(lambda ar, value=value: evaluate(value.term, ar), budget)
        except xb.ExactBetaError:  # too large, or ln Gamma(1) as a divisor
            continue
        with ctx.workprec(600):
            found = arb(plain(evaluate_form(form, BALL)))
        expected = ball(value, 600)
        assert found.overlaps(expected), text
        compared += min(found.rel_accuracy_bits(), expected.rel_accuracy_bits()) > 100
    assert compared > 15


@pytest.mark.parametrize("x", [mpq(-2), mpq(0), Fraction(-1, 3)])
def test_the_logarithm_checks_its_argument(x):
    for factor in (
        lambda ar: 1,
        lambda ar: ar[PI](),
        lambda ar: ar.sin(mpq(1)),
        lambda ar: ar[PI]() - 1,
    ):
        with pytest.raises(xb.Refused, match="not positive"):
            exact_value(lambda ar, factor=factor: ar.log(factor(ar) * mpq(x)))


@pytest.mark.parametrize("wrong", ["2", "10^(10^9)"])
def test_a_form_that_misses_the_enclosure_is_refused(monkeypatch, wrong):
    monkeypatch.setattr(Exact, "sin", lambda ar, x: evaluate(xb.Real(wrong).term, ar))
    with pytest.raises(xb.Refused, match="misses its enclosure"):
        xb.Real("sin(pi)").digits()
