"""`prove`, the explicit remainders that it rests on, and extremes over endless ranges."""

import random
import shlex
from decimal import Decimal

import pytest
from flint import arb, ctx, fmpq
from numbers_for_tests import ball, cases

import exactbeta as xb
from exactbeta.arithmetic.asymptotic.arithmetic import with_series
from exactbeta.arithmetic.asymptotic.numbers import Deeper, Early
from exactbeta.arithmetic.asymptotic.powers import power_at
from exactbeta.arithmetic.ball import BALL
from exactbeta.expression.parser import parse
from exactbeta.jobs.asymptotics.limit import Limit, series_of
from exactbeta.primitives.offset import collapsed


@pytest.mark.parametrize("case", cases("proofs"), ids=lambda case: case["command"])
def test_known_claims(cli, case):
    result = cli(*shlex.split(case["command"]))
    assert result.status == int(case["exit"])
    assert not (least := case["least counterexample"]) or f"n = {least}, the least" in result.out


@pytest.mark.parametrize("case", cases("ends"), ids=lambda case: case["command"])
def test_known_claims_at_ends(cli, case):
    assert cli(*shlex.split(case["command"])).status == int(case["exit"])


@pytest.mark.parametrize("case", cases("constants"), ids=lambda case: case["expression"])
def test_best_constants(case):
    found = xb.evaluate(case["expression"]).digits(int(case["digits"]))
    assert Decimal(found) == Decimal(case["value"])


def residual_over_bound(text, depth, start):
    """At the start and at later n: how much of its bound the true remainder takes up."""
    series = with_series(
        lambda ar: ar.lifted(series_of(parse(text, "n"), ar, Limit())), depth, start, True
    )
    shares = []
    for n in (start, start + 1, 2 * start + 1, 37 * start, start * 10**4 + 3, start * 10**9):
        ctx.prec, count = 1500, fmpq(n)
        scale = arb(
            collapsed(with_series(lambda ar, n=count: series.exponent(), 0).at(BALL, count))
        )
        rest = ball(xb.evaluate(f"{text}+0*n", n=n), 1500) / scale.exp() - collapsed(
            series.at(BALL, count)
        )
        bound = (
            series.bound * collapsed(power_at(BALL, series.rest, count)) if series.rest else arb(0)
        )
        assert not abs(rest) > bound, (text, depth, n)
        shares.append(abs(rest) / bound)
    return shares


ONE_BOUND_EACH = [
    *(
        f"{f}(n+{a})"
        for f in ("log", "sqrt", "log_gamma", "digamma", "trigamma")
        for a in (0.5, -9)
    ),
    *(
        f"{f}(2/3+{c}/n)"
        for f in ("exp", "sin", "cos", "atan", "log_gamma", "trigamma")
        for c in (3, -3)
    ),
    "1/(n-9)",
    "(1+5/n)^(81/2)",
    "log_gamma(n)",
    "polygamma(4,n)",
    "digamma(3/n)",
    "1+n^9*exp(-n)",
    "1/(n+n^(pi-3))",
    "log(n)/(log(n)-2)",
    "expected_code_length(n,1/3,1/50,3)",
    "expected_regret(n,1/2)",
    "exp(minimax_regret(n))",
    "(1-14/n)^(-7/2)",
    "log(1-14/n)",
]


@pytest.mark.parametrize("text", ONE_BOUND_EACH)
def test_each_remainder_holds_and_is_needed(text):
    shares = [
        x
        for depth in (1, 2, 5)
        for x in residual_over_bound(text, depth, 10**4 if "minimax" in text else 70)
    ]
    assert any(share > 1e-9 for share in shares)


@pytest.mark.parametrize(
    "text",
    [
        "expected_code_length(n,3/n,1/50,3)",
        "expected_regret(n,1/(2*n))",
        "expected_regret(n,1/sqrt(n))",
        "expectation(xlogy(k,k), k~poisson(n))",
        "expectation(sqrt(k+2)+1e40*max(0,3-k), k~poisson(n/4))",
        "expectation(log(k+1), k~poisson(2+9/n))",
    ],
)
@pytest.mark.slow
def test_the_remainder_of_a_mean_whose_rate_moves(text):
    assert any(share > 1e-40 for share in residual_over_bound(text, 2, 400))


def random_expression(draw, depth):
    c = f"{draw.randrange(1, 40)}/{draw.randrange(1, 9)}"
    if not depth:
        return draw.choice(
            [
                f"(n+{c})",
                f"(n-{c})",
                f"({c}+1/n)",
                f"({c}/sqrt(n))",
                "log(n)",
                f"redundancy(n,2/5,{c},1)",
            ]
        )
    x, y = (random_expression(draw, depth - 1) for _ in "xy")
    forms = (
        "({x}+{y}) abs({x}-{y}) ({x}*{y}) ({x}/{y}) {x}^({c}) log(1+{x}) exp(1/(1+{x})) atan({x})"
    )
    forms += " beta({x},{c}) trigamma({x}) log_gamma(2+{x}) cos(1/(1+{x})) min({x},{y})"
    return "(" + draw.choice(forms.split()).format(x=x, y=y, c=c) + ")"


@pytest.mark.parametrize("seed", range(12))
def test_random_remainders_hold(seed):
    draw, held = random.Random(seed), 0
    while held < 6:
        text = random_expression(draw, draw.choice([1, 2, 2]))
        for start in (12, 100, 10**4):
            try:
                held += bool(residual_over_bound(text, draw.randrange(1, 6), start))
                break
            except (Early, Deeper, xb.Refused):
                continue


TRUE_BOUNDS = [  # each gap is positive for all n >= 10
    "1/(12*n) - (log_gamma(n+1)-(n*log(n)-n+log(2*pi*n)/2))",
    "digamma_difference(n+1/2,n) - 1/(2*n)",
    "1 - binomial(2*n,n)*sqrt(pi*n)/4^n",
    "log(pi*n/(2*e))/2 - redundancy(n,3/10)",
]


@pytest.mark.parametrize("place", [17, 1234, 10**9 + 7, 10**20 + 39, 10**30 + 57])
@pytest.mark.parametrize("gap", TRUE_BOUNDS)
@pytest.mark.slow
def test_a_bound_that_fails_at_one_n_is_never_proved(gap, place):
    assert xb.prove(f"{gap} > 0", "n=10..inf")
    proof = xb.prove(f"({gap})*(1 - 1.5/(1+(n-{place})^2)) > 0", "n=10..inf")
    assert proof.counterexample == {"n": str(place)}


@pytest.mark.parametrize(
    ("claim", "ranges", "verdict", "counterexample"),
    [
        ("2^n >= n^2", "n=1..inf", "false", {"n": "3"}),
        ("2^n >= n^2", "n=4..inf", "proved", None),
        ("2^n > n^2", "n=4..inf", "false", {"n": "4"}),
        ("n <= 10^30+1", "n=-5..inf", "false", {"n": str(10**30 + 2)}),
        ("0 < 7-n < 4*n", "n=1..inf", "false", {"n": "1"}),
        ("n < 50 < 100-7*n", "n=1..inf", "false", {"n": "8"}),
        ("log(n) < n^(1/10)", "n=1e16..inf", "proved", None),
        ("log(n) < sqrt(n)", "n=1..1e30", "proved", None),
        ("n^2 <= n*n", "n=1..inf", "proved", None),
        ("sin(n) < 1", "n=1..inf", "undecided", None),
        ("floor(n/3) < 1000", "n=1..inf", "false", {"n": "3000"}),
        ("redundancy(n,p) <= redundancy(n,0)", ["p=0.3,0.5", "n=1..inf"], "proved", None),
        ("minimax_regret(n) > log(pi*n/2)/2", "n=1..inf", "proved", None),
        ("entropy(p) <= log(2)", "0<=p<=1", "proved", None),
        ("entropy(p) < log(2)", "0<=p<=1", "false", {"p": "0.5"}),
        ("sin(x) <= x", "0<=x<=pi", "proved", None),
        ("exp(-1e40*(x-1/3)^2) < 1/2", "0<=x<=1", "false", {"x": "1/3"}),
        ("a*b <= 6", ["a=1,2", "b=2,4"], "false", {"a": "2", "b": "4"}),
        ("n+sin(n) < 5", "n=-100000..0", "proved", None),
        ("n < 1 < 6-n-sin(n)", "n=-100000..inf", "false", {"n": "1"}),
        ("e < pi", [], "proved", None),
    ],
)
def test_verdicts(claim, ranges, verdict, counterexample):
    proof = xb.prove(claim, ranges)
    assert (proof.verdict, proof.counterexample) == (verdict, counterexample)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("n+1 n=1..inf", "must be like A <= B"),
        ("n<m+x n=1..inf m=1..inf x>0", "at most two"),
        ("x<1 0<x>1", "0<=x<=1"),
        ("n>0 n=1/2..inf", "cannot start or end at"),
        ("1/(n-1e20)^2>0 n=1..inf", "n = 1e20"),
        ("1/(k-6)<5 k=2..inf:2", "at (k-2)/2 = 2"),
        ("1/(k-6)<5+x 0<x<1 k=2..inf:2", "with k as its number of steps"),
        ("n>0 n=1..inf p=1", "does not use the variable 'p'"),
    ],
)
def test_bad_claims(cli, args, words):
    result = cli("prove", *args.split())
    assert result.status == 2 and words in result.err


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("max(n^2/2^n, n=0..inf)", "9/8"),
        ("argmax(n^50/2^n, n=1..inf)", "72"),
        ("max(1-1/n, n=1..inf)", "1"),
        ("min(1/n, n=1..inf)", "0"),
        ("max(log(n), n=1..inf)", "inf"),
        ("argmin((n-1e20)^2, n=1..inf)", "100000000000000000000"),
        ("argmax(1+n/(1e12+n^2), n=1..inf)", "1000000"),
        ("max((1+1/n)^n, n=1..inf)", "e"),
    ],
)
def test_endless_extremes(text, value):
    assert f"{xb.evaluate(text):.25g}" == f"{xb.evaluate(value):.25g}"


def test_a_limit_that_is_not_taken_has_no_place():
    with pytest.raises(xb.DomainError, match="approached"):
        xb.evaluate("argmax(1-1/n, n=1..inf)").digits()


def test_an_endless_extreme_needs_a_value_at_every_n():
    with pytest.raises(xb.DomainError, match="n = 1"):
        xb.evaluate("max(n+log(n-5), n=1..inf)").digits()
