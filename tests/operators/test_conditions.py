"""Conditions, `if` and `probability`."""

import pickle
import random
from fractions import Fraction
from math import comb

import pytest
from numbers_for_tests import close, mp

import exactbeta as xb
from exactbeta.support.work import WORK, scope


def random_condition(draw, depth):
    """It reads the same in Python."""
    if depth and draw.random() < 0.7:
        shape = draw.choice(["{} and {}", "{} or {}", "not {}", "({})", "({}) and ({})"])
        return shape.format(*(random_condition(draw, depth - 1) for _ in "ab"))
    sides = draw.sample(["k", "2*k-9", "(k-5)*(k-20)", "abs(k-12)", "7", "30-k"], 3)
    relations = draw.choices(["<", "<=", ">", ">=", "==", "!="], k=2)
    return sides[0] + relations[0] + sides[1] + (relations[1] + sides[2]) * (draw.random() < 0.3)


@pytest.mark.parametrize("seed", range(40))
def test_against_pythons_own_conditions(seed):
    draw = random.Random(seed)
    text, n, p = random_condition(draw, 3), draw.choice([25, 300]), Fraction(1, 20)
    counts = [k for k in range(n + 1) if eval(text, {"k": k})]
    expected = sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in counts)
    value = xb.evaluate(f"probability({text}, k~binomial({n},{p}))")
    assert value.binary() == xb.Real(expected).binary() == value.binary(engine="mpmath")
    assert xb.Real(value.expression()).exact() == expected
    assert pickle.loads(pickle.dumps(value)).binary() == value.binary()
    assert xb.evaluate(f"sum(if({text}, 1, 0), k=0..{n})") == len(counts)
    assert bool(xb.prove(text, f"k=0..{n}")) == (len(counts) == n + 1)


def tail(x):
    return mp.betainc(2, 3, 0, x, regularized=True)


def between_roots():
    low = mp.findroot(lambda p: p * mp.log(p) + (1 - p) * mp.log(1 - p) + 0.5, 0.2)
    return tail(1 - low) - tail(low)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("probability(entropy(p)>1/2, p~beta(2,3))", between_roots),
        ("probability(sin(p)<p and p!=1/2, p~beta(2,3))", lambda: 1),
        ("probability(k==2*floor(k/2), k~poisson(3))", lambda: (1 + mp.exp(-6)) / 2),
        ("probability(k<5/2, k~poisson(3))", lambda: 8.5 * mp.exp(-3)),
        ("probability(2>k, k~poisson(3))", lambda: 4 * mp.exp(-3)),
        ("probability(k<inf, k~poisson(3))", lambda: 1),
        ("probability(k!=0, k~negative_binomial(3,1/2))", lambda: 0.875),
        ("probability(3<=k<=7, k~beta_binomial(15,1,1))", lambda: 5 / 16),
        ("probability(1/(1-k)>0, k~binomial(9,0))", lambda: 1),
        ("probability(k>0 and 1/k<1, k~binomial(3,1/2))", lambda: 0.5),
        ("probability(k^2==1e6, k~binomial(1000,1/8))", lambda: mp.mpf(8) ** -1000),
        ("derivative(probability(1<=k<=1, k~binomial(3,p)), p=1/4)", lambda: 9 / 16),
        ("integral(if(x^2<2, x, 0), 0<=x<=2)", lambda: 1),
        ("max(if(x^2<2, x, 0), 0<=x<=2)", lambda: mp.sqrt(2)),
        ("sum(if(k<1e9, 1/k, 0), k=1..1e18)", lambda: mp.harmonic(10**9 - 1)),
        ("if(1>2, log(-1), 3)", lambda: 3),
        ("if(inf>=inf and -inf<0 or 1/0>1, 3, 4)", lambda: 3),
    ],
)
def test_values(text, expected):
    assert close(xb.evaluate(text), mp.mpf(expected()), 25)


def test_a_run_of_counts_costs_little_at_any_n():
    with scope():
        value = xb.evaluate("probability(abs(k-5e17) <= 5e8, k~binomial(1e18,1/2))").digits(8)
        assert value == mp.nstr(mp.erf(mp.sqrt(0.5)), 8) and WORK.spent < 5e5


@pytest.mark.parametrize("n", [7, 20])
def test_the_least_coverage_is_beside_a_jump(n):
    z, places = mp.mpf("1.96"), []
    for k in range(n + 1):
        reach = z * mp.sqrt(mp.mpf(k) * (n - k) / n + z * z / 4)
        places.append([(k + z * z / 2 + way * reach) / (n + z * z) for way in (-1, 1)])

    def coverage(p):
        covering = (k for k, (low, high) in enumerate(places) if low < p < high)
        return mp.fsum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in covering)

    least = min(coverage(p) for pair in places for p in pair if 0.1 < p < 0.5)
    chance = f"probability(abs(k/{n}-p) <= 1.96*sqrt(p*(1-p)/{n}), k~binomial({n},p))"
    assert close(xb.evaluate(f"min({chance}, 0.1<=p<=1/2)"), least, 25)


@pytest.mark.parametrize(
    "text, words",
    [
        ("1<2", "a condition is not a number"),
        ("(1<2)*3", "a condition is not a number"),
        ("sqrt((1<2))", "a condition is not a number"),
        ("if(1, 2, 3)", "expected a comparison"),
        ("if(1<2 and 3, 2, 3)", "expected a comparison"),
        ("if(1<2, 2)", "write if"),
        ("if(1<2, 1, " * 40 + "0" + ")" * 40, "conditions 32"),
        ("derivative(if(x<1, x, 2*x), x=1)", "no derivative"),
    ],
)
def test_errors(text, words):
    with pytest.raises(xb.InputError, match=words):
        xb.evaluate(text).digits()


def test_words_of_the_grammar_may_still_be_variables():
    assert (
        xb.evaluate("if(or>1 or not>1, and, root)", **{"or": 0, "not": 2, "and": 5, "root": 7}) == 5
    )


@pytest.mark.parametrize(
    "claim, over, verdict",
    [
        ("x<1 or log(x)>=0", "x>-5", "proved"),
        ("x<=1 or log(x)>1e-30", "x>0", "false"),
        ("n^2 != 2*n+1", "n=1..inf", "proved"),
        ("n^2 != 1e20", "n=1..inf", "false"),
        ("(n+1)^2 == n^2+2*n+1 and n>0", "n=1..inf", "proved"),
        ("x == x+1e-40", "x>0", "false"),
        ("if(x==1/3, 2, x) <= 1", "0<x<1", "false"),
        ("not (exp(x) < 1+x)", "x>-3", "proved"),
    ],
)
def test_a_claim_is_a_condition(claim, over, verdict):
    assert xb.prove(claim, over).verdict == verdict


def test_a_definition_may_be_a_condition(cli):
    result = cli("eval", "probability(near, k~binomial(4,1/2))", "--define", "near=abs(k-2)<1")
    assert result.out.startswith("0.375000")


def test_comparing_symbols_in_python():
    assert xb.probability(lambda k: (k < 1) | (k >= 4), 4, "1/2") == Fraction(1, 8)
    assert xb.sum(lambda k: xb.if_(k != 0, 1 / k, 0), 0, 2) == Fraction(3, 2)
    assert xb.prove(lambda n: xb.log(n) < n / 3, "n=1..inf").counterexample == {"n": "2"}
    for branching in lambda k: 1 if k > 2 else 0, lambda k: 0 < k < 3, lambda k: max(k, 1):
        with pytest.raises(xb.InputError, match="if_"):
            xb.sum(branching, 0, 5)
