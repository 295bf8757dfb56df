"""A function may jump at the end of a piece on which it is smooth. No proof may miss that."""

import pytest

import exactbeta as xb


@pytest.mark.parametrize(
    ("text", "value"),
    [
        # The quantile of one fair toss is 0 up to q = 1/2, and 1 after it.
        ("max(binomial_quantile(q,1,1/2) - q, 0<=q<=1)", "1/2"),
        ("max(q - binomial_isf(1-q,1,1/2) + 1/4, 0<=q<=1)", "3/4"),
        ("max(negative_binomial_quantile(q,1,1/2) - q, 0<=q<=3/4)", "1/2"),
        # The best of k = 0 and 1 changes at x = 1/2.
        ("max(argmax(k*(x-1/2), k=0..1) - x, 0<=x<=1)", "1/2"),
        ("max(1 - 0^x - x, 0<=x<=1)", "1"),
        ("max(1 - pdf(x,1,2)/2 + x, -1<=x<=1/4)", "1"),
        ("max(ceil(x) - x, 0<=x<=1)", "1"),
    ],
)
def test_the_extreme_beside_a_jump(text, value):
    assert xb.Real(text).digits(10) == xb.Real(value).digits(10)


def test_a_mean_that_jumps_where_a_chance_comes_down_to_0():
    """At p = 0 only the term k = 0 counts. Beside it, the term k = 1 adds 1."""
    mean = "expectation(k/(p+1-k), k~binomial(1,p))"
    assert xb.prove(f"{mean} <= p + 9/10", "0<=p<=1/2").verdict == "false"


def test_a_claim_that_fails_just_after_a_jump():
    assert xb.prove("binomial_quantile(q,1,1/2) <= q", "0<=q<=1").verdict == "false"


@pytest.mark.parametrize(
    "text",
    [
        "argmin(sqrt(x), 0<=x<=1)",
        "argmin(expectation(sqrt(k+x), k~binomial(9,x)), 0<=x<=1)",
        "argmin(cdf(x,2,3), 0<=x<=1)",
        "argmin(quantile(x,2,3), 0<=x<=1)",
        "argmin(1+entropy(x), 0<=x<=1/2)",
    ],
)
def test_a_continuous_function_is_followed_up_to_a_branch(text):
    assert xb.Real(text).digits() == "0"
