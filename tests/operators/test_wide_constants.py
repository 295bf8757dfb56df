"""A ball that is too wide to compare must never choose the branch that a narrow one would not."""

import pytest
from flint import arb, fmpq
from numbers_for_tests import close, mp

import exactbeta as xb
from exactbeta.kernels.truth import NO, UNKNOWN, YES, at_most, less


@pytest.mark.parametrize("bits", [100, 130, 146, 149, 152, 155, 180])
def test_an_end_of_a_range_that_may_be_0(bits):
    """c is 1, but at some precision its ball is about as wide as that."""
    c = f"(pi*2^{bits}+1-pi*2^{bits})"
    inner = f"(x*(1-x)*{c}*{c}*{c}/10+1/10000)"
    top = mp.mpf(251) / 10000
    assert close(xb.Real(f"min(log_gamma({inner}), 0<=x<=1)"), mp.loggamma(top), 24)
    least = xb.min(lambda x: xb.entropy(x * (1 - x) * xb.Real(c) ** 3 / 10 + "1/10000") * -1, 0, 1)
    assert close(least, top * mp.log(top) + (1 - top) * mp.log(1 - top), 24)


def test_a_growth_rate_of_0_is_no_decay():
    rate = "max(-floor(x), 0<=x<=2)"
    assert xb.prove(f"exp(n*{rate}) < 1/2 + 99/n", "n=1..inf").counterexample == {"n": "198"}


def test_a_comparison_has_three_outcomes():
    wide = arb(1, 1)
    assert [less(wide, x) for x in (3, fmpq(1), -1)] == [YES, UNKNOWN, NO]
    assert (less(fmpq(1), 1), at_most(fmpq(1), 1), at_most(arb("nan"), 1)) == (NO, YES, UNKNOWN)
    with pytest.raises(TypeError):
        bool(less(wide, 3))
