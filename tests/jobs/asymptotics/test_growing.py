"""Expansions of sums that grow, tails and quantiles, against values from the kernels."""

import math
import random
import shlex

import pytest
from flint import arb, ctx, fmpq
from numbers_for_tests import ball, cases

import exactbeta as xb
from exactbeta.arithmetic.asymptotic.arithmetic import with_series
from exactbeta.arithmetic.asymptotic.numbers import Early
from exactbeta.arithmetic.asymptotic.powers import power_at
from exactbeta.arithmetic.ball import BALL
from exactbeta.expression.parser import parse
from exactbeta.jobs.asymptotics.limit import Limit, series_of

KINDS = [
    "sum(k^({s}-1)*log(k+{i}), k=1..{i}*n)",
    "sum((k+{s})/((k+{i})^2*(2*k+1)), k=0..n)",
    "sum(1/(k^2+{s}), k=n..inf)",
    "sum(sqrt(k+{s}), k=n..{i}*n+n)",
    "sum(binomial(n,k)^({i}+1)*(k+{s}), k=0..n)",
    "sum(binomial(n,k)*{s}^k*sqrt(k+{i}), k=0..n)",
    "sum(factorial(n)/(factorial(n-k)*n^k)*(k+{s})^{i}, k=0..n)",
    "sum(binomial(({i}+2)*n,k), k=0..n)",
    "sum((1+{s})^k/(k+{i}), k=0..n)",
    "minimax_regret(n,{i}+2)",
    "expectation(log(k+{s})*entropy(k/n), k~binomial(n,{p}))",
    "expectation(log(k+{i}), k~beta_binomial(n,{p},{s}))",
    "cumulative_information(n,{p},{i})",
    "sum(log(k+{s})/(n-k+{i}), k=0..n)",
    "expectation(entropy(x), x~beta({s}*n+1,{i}*n))",
    "binomial_cdf(n,({i}+2)*n,1/2+{p}/3)",
    "sf({p},{s},n)",
    "cdf(1/({i}+1)+{s}/sqrt(9*n),n,{i}*n+{p})",
    "quantile({p},n+{s},{i}*n)",
    "gamma_quantile({p},{s}*n)",
    "poisson_cdf(n,n+{s}*sqrt(n))",
]


def instance(kind, seed):
    draw = random.Random(f"{kind} {seed}")
    s, p = f"({draw.choice([1, 2, 4, 5])}/3)", f"({draw.randint(1, 6)}/7)"
    return kind.format(s=s, p=p, i=draw.randint(1, 3))


@pytest.mark.parametrize("seed", [0, *(pytest.param(x, marks=pytest.mark.slow) for x in (1, 2))])
@pytest.mark.parametrize("kind", KINDS)
def test_what_is_left_falls_at_the_stated_order(kind, seed):
    text = instance(kind, seed)
    expansion = xb.expand(text, 1)
    ratio = f"({text} - ({expansion}))/({expansion.error})"

    def size(n):
        return abs(float(xb.evaluate(ratio, n=n).digits(3)))

    near, far = size(10**8), size(10**16)
    assert far < 3 * near + 1e-6  # a logarithm may still be settling
    if expansion.is_sharp:  # a ratio such as 0.96/ln(n) - 1/36 passes through 0 on its way
        assert far > near / 3 or size(10**32) > near / 3


@pytest.mark.parametrize(
    "text, order, expected",
    [
        ("sum(1/k, k=1..n)", 1, "log(n) + euler + 1/(2*n)"),
        ("sum(1/k^2, k=1..n)", 1, "pi^2/6 - 1/n"),
        ("sum(1/(k^2+1), k=0..n)", 0, "sum(1/(k^2+1),k=0..inf)"),
        ("sum(1/(k*(k+1)), k=1..n)", 1, "1 - 1/n"),
        ("sum(factorial(n)/(factorial(n-k)*n^k), k=1..n)", 0, "sqrt(pi*n/2) - 1/3"),
        ("minimax_regret(n,3)", 1, "log(n) + sqrt(pi/(2*n)) + (8 - 3*pi)/(12*n)"),
        ("expectation(2^k, k~binomial(n,3/10))", 2, "(13/10)^n"),
        ("sum(1/(k*(n-k)), k=1..n-1)", 1, "2*log(n)/n + 2*euler/n"),
        ("gamma_quantile(1/2,n)", 1, "n - 1/3 + 8/(405*n)"),
        ("log(2)/2 + log(pi)/2 + 1/n", 0, "log(2*pi)/2"),
    ],
)
def test_known_expansions(text, order, expected):
    assert str(xb.expand(text, order)) == expected


def test_the_bayes_redundancys_half_power():
    coefficients = xb.expand("cumulative_information(n,1/2,1/2)", 1).coefficients
    assert coefficients[0] == "log(pi*n/(2*e))/2"
    assert xb.evaluate(coefficients[0.5]).digits(6) == "0.516718"


def test_a_huge_term_at_an_end_is_the_answer():
    assert str(xb.expand("sum(if(k==0, 9^n, binomial(n,k)^3), k=0..n)", 1)) == "9^n"
    assert str(xb.expand("expectation(if(k==0, 4^n, 1), k~binomial(n,1/2))", 1)) == "2^n"


def test_two_peaks_both_count():
    text = "sum(binomial(n,k)*(2^k+2^(n-k)), k=0..n)"
    assert str(xb.expand(text, 1)) == "2*3^n"


@pytest.mark.parametrize(
    "text",
    [
        "sum(1/binomial(n,k), k=0..n)",
        "sum(binomial(n,k)*exp(abs(2*k-n)), k=0..n)",
        "sum(binomial(n,k)*exp((2*k-n)^2/n), k=0..n)",
        "sum(n/(k+1)/2^k, k=0..n)",
        "sum((-1)^k*binomial(n,k)/(k+1), k=0..n)",
        "sum(sin(k), k=1..n)",
        "sum(1/(k*log(k)), k=2..n)",
        "quantile(1/2,2,n)",
    ],
)
def test_what_is_not_covered_is_refused(text):
    with pytest.raises(xb.Refused):
        xb.expand(text, 1)


BOUNDED = [
    "sum(1/sqrt(k+2), k=-1..n)",
    "sum(log(k)/k, k=n..3*n)",
    "sum(sin(k)/k^3+k, k=n..2*n)",
    "expectation(entropy(k/n), k~binomial(n,1/2))",
    "expectation(digamma(k+1/9)*n, k~binomial(2*n+1,2/3))",
    "binomial_cdf(n,3*n,3/5)",
    "cdf(1/2,n,5/2)",
]


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("text", BOUNDED)
def test_an_explicit_remainder_holds_from_its_start(text, depth):
    def expand(ar):
        return ar.lifted(series_of(parse(text, "n"), ar, Limit()))

    for start in (2**k for k in range(4, 14)):
        try:
            series = with_series(expand, depth, start, has_whole_n=True)
        except Early:
            continue
        break
    for n in map(fmpq, (start, start + 1, 5 * start)):
        with ctx.workprec(200):
            true = ball(xb.evaluate(text, n=n), 200) / arb(series.exponent().at(BALL, n)).exp()
            [(power, size)] = series.rests
            assert abs(true - series.at(BALL, n)) < size * arb(power_at(BALL, power, n))
            assert math.isfinite(float(size))


NO_BOUND = "cumulative_information", "median"


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, marks=[pytest.mark.slow] * ("1.46035" in case["command"]))
        for case in cases("growing")
    ],
    ids=lambda case: case["command"],
)
def test_proofs(cli, case):
    status = cli(*shlex.split(case["command"])).status
    may_be_open = any(name in case["command"] for name in NO_BOUND)
    assert status == int(case["exit"]) or (may_be_open and status == 3)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("sum(sum(1/(j*(j+1)),j=k..inf),k=1..n)", "log(n) + euler + 1/(2*n)"),
        ("sum(sum(1/(j^2*k),j=1..inf),k=1..n)", "pi^2*log(n)/6 + pi^2*euler/6"),
        ("expectation(expectation(j,j~binomial(k,1/3)),k~binomial(n,1/2))", "n/6\n"),
        ("expectation(expectation(j^2,j~binomial(k,1/3)),k~binomial(n,1/2))", "n^2/36 + 5*n/36"),
        ("expectation(expectation(j^2,j~binomial(n,k/n)),k~binomial(n,1/2))", "n^2/4 + n/2 - 1/4"),
        ("sum(a*j/n,j=1..n)-a*n/2-a/2", "0\n"),
    ],
)
def test_each_variable_keeps_its_own_symbol(cli, text, start):
    assert cli("expand", text).out.startswith(start)


def test_an_endless_sum_inside_a_sum(cli):
    """It is ln n + euler + 1 but for O(1/n^2); and the second is 7 pi^4/360."""
    assert cli("eval", "sum(sum(1/j^2,j=k..inf)/k^2,k=1..inf)", "--exact").status == 3
    assert cli("expand", "sum(sum(1/j^2,j=k..inf),k=1..n)").out.startswith("log(n) + ")


def test_a_sum_that_has_a_value_at_no_n(cli):
    assert "whole numbers" in cli("expand", "sum(1/k,k=n..n+1/2)").err
