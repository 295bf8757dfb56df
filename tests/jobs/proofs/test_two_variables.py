"""`prove`, `max` and `min` over two ranges."""

import random
import re
import shlex
from decimal import Decimal
from fractions import Fraction

import pytest
from mpmath import mp
from numbers_for_tests import cases, close

import exactbeta as xb

SLOW = pytest.mark.slow


def slow_if_a_mean(rows, column):
    is_slow = (re.search("redundancy|entropy|information", row[column]) is not None for row in rows)
    return [
        pytest.param(row, id=row[column], marks=[SLOW] * slow)
        for row, slow in zip(rows, is_slow, strict=True)
    ]


@pytest.mark.parametrize("case", slow_if_a_mean(cases("theorems"), "command"))
def test_known_theorems(cli, case):
    assert str(cli(*shlex.split(case["command"])).status) in case["exit"].split()


@pytest.mark.parametrize("case", slow_if_a_mean(cases("uniform"), "expression"))
def test_uniform_constants(case):
    found = xb.evaluate(case["expression"]).digits(int(case["digits"]))
    assert Decimal(found) == Decimal(case["value"])


@pytest.mark.parametrize(
    ("claim", "ranges", "verdict"),
    [
        ("k <= n", "n=1..inf k=0..n", "proved"),
        ("k < n", "n=1..inf k=0..n", "false"),
        ("k < n", "n=1..inf k=0..n-1", "proved"),
        ("y < x", "x>0 0<y<x", "proved"),
        ("y < x", "x>0 0<y<=x", "false"),
        ("x*y < 1", "0<=x<1 0<=y<=1", "proved"),
        ("x*y < 1", "0<=x<=1 0<=y<=1", "false"),
        ("log(x*y) < x+y-1.99", "x>0 y>0", "proved"),
        ("log(x*y) < x+y-2.01", "x>0 y>0", "false"),
        ("gamma(x+1)/gamma(x+s) < (x+1)^(1-s)", "x>0 0<s<1", "proved"),
        ("max(k*(n-k), k=0..n) <= n^2/3", "n=1..inf", "proved"),
        ("max(k*(n-k), k=0..n) <= n^2/5", "n=1..inf", "false"),
        ("exp(k-n) < 1/2", "n=1..inf:2 k=0..n-1", "proved"),
        ("y < x+2", "0<x<1 x<y<2*inf", "false"),
        ("k < n+2", "n=1..inf k=n..inf:2", "false"),
        ("n*y < 1e9+1", "n=0..1e9 0<=y<=1", "proved"),
        ("n*y < 1e9", "n=0..1e9 0<=y<=1", "false"),
        ("x+y < 2", "0<x<1 1<=y<=1", "proved"),
        ("self*y < 1", "0<self<2 0<y<1", "false"),
        ("y*exp(x) < exp(2*y)", "-2<=x<=-1 0<=y<=1", "proved"),  # a side comes down to 0
        ("y*gamma(x) > exp(x)/100", "-3/4<=x<=-1/4 1<=y<=2", "false"),  # a side is negative
        (
            "exp(x*y) >= 1+x*y+(x-y)^2-(x-y)^2*sin(x)^2-(x-y)^2*cos(x)^2",
            "1<=x<=2 1<=y<=2",
            "proved",
        ),
    ],
)
def test_verdicts(claim, ranges, verdict):
    assert xb.prove(claim, ranges.split()).verdict == verdict


@pytest.mark.parametrize(
    "command",
    [
        "min(1/(k*n),k=2..inf:2)>0 n=1..inf",  # it is only approached
        "max(-1/(k+n),k=1..m:1)<0 m=inf n=1..inf",
        "y<x+2 0<x<1 x<y<inf+x",
        "y<5 0<x<1 0<y<-log(floor(x))",
        "(k-1)^2+x>1/5 0<x<1 k=1/2..floor(x)+2",
        "n^2+k^2<1 n=1..inf k=n..-inf",
    ],
)
def test_an_end_is_not_taken_for_finite_or_whole(cli, command):
    result = cli("prove", *command.split())
    assert result.status and "bug" not in result.err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("max(x+y, 0<x<1, 2<y<1)", "empty"),
        ("max(-x^2-k^2, 0<=x<=1, k=0..-inf)", "empty"),
        ("max(-y^2-x, 0<=x<=1, inf<y<x)", "empty"),
        ("max(-(k-3/2)^2-x, 0<x<1, k=1/2..floor(x)+2)", "cannot start or end at 0.5"),
    ],
)
def test_an_inner_range_without_members(text, words):
    with pytest.raises(xb.DomainError, match=words):
        xb.evaluate(text).digits(5)


@pytest.mark.parametrize(
    "command", ["sqrt(y-x)>=0 0<x<2 x<=y<=1", "max(k,k=0..n*(n+1)/2)<=n^2 n=1..inf"]
)
def test_a_true_claim_is_not_an_error(cli, command):
    assert cli("prove", *command.split()).status in (0, 3)


def test_a_counterexample_is_one():
    point = xb.prove("x*y < x+y+1e6", ["x>0", "y>0"]).counterexample
    x, y = (Fraction(point[name]) for name in "xy")
    assert x > 0 and y > 0 and x * y >= x + y + 10**6


def test_a_point_without_a_value_is_an_error():
    with pytest.raises(xb.DomainError, match="y = 0"):
        xb.prove("exp(x) < 1/y", ["-2<=x<=-1", "0<=y<=1"])


def test_a_further_variable_takes_a_grid():
    proof = xb.prove("x*y <= c", ["0<=x<=1", "0<=y<=1", "c=2,1,1/2"])
    assert proof.verdict == "false" and Fraction(proof.counterexample["c"]) == Fraction(1, 2)


def with_a_known_top(draw):
    """A function, its ranges, and its supremum, which comes from calculus."""
    a, b = (mp.mpf(draw.randrange(2, 12)) / 4 for _ in "ab")
    return draw.choice(
        [
            (f"x^{a}*y^{b}*exp(-x-y)", "x>0 y>0", a**a * b**b * mp.exp(-a - b)),
            (f"{a}*log(x)+{b}*log(y)-x-y", "x>0 y>0", a * mp.log(a) + b * mp.log(b) - a - b),
            (f"x*y*({a}-x-y)", f"0<=x<={a} 0<=y<={a}", a**3 / 27),
            (f"{a}*k/(n+{b})", "n=1..inf k=0..n", a),  # approached at a corner
            (f"{a}*n*p/({b}+(n*p)^2)-1/n", "n=1..inf 0<p<1", a / (2 * mp.sqrt(b))),  # in the layer
            (f"y*(x-y)/(x^2+{b})", "x>0 0<y<x", mp.mpf(1) / 4),
        ]
    )


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(i, marks=SLOW) for i in range(6, 60))])
def test_a_constant_either_side_of_the_best(seed):
    draw = random.Random(seed)
    with mp.workdps(30):
        text, ranges, top = with_a_known_top(draw)
        margin = mp.mpf(10) ** -draw.randrange(2, 7)
        above, below = (mp.nstr(top + way * margin, 20) for way in (1, -1))
    assert xb.prove(f"{text} < {above}", ranges.split()).verdict == "proved"
    assert xb.prove(f"{text} <= {below}", ranges.split()).verdict == "false"


COUNTS = [(n, k) for n in (64, 65, 66, 10**9) for k in (0, 1, 32, 33, n // 2, n - 33, n - 32, n)]
PLACES = ["1e-30", "1/8", "1/2", "1", "8", "22/7", "1e30"]  # edges, seams, and inside regions
RATES = [(n, p) for n in (3, 64, 65, 10**9) for p in ("0", "1/2", f"1/{n}", f"1-3/{n}", "1")]


def some(rows, every):
    return [pytest.param(*row, marks=[SLOW] * bool(i % every)) for i, row in enumerate(rows)]


@pytest.mark.parametrize(("n", "k"), some(COUNTS, 7))
def test_a_bump_at_one_pair_of_counts(n, k):
    bump = f"2*exp(-9*(n-{n})^2-9*(k-{k})^2)"
    assert not xb.prove(f"k/(n+1) + {bump} < 3/2", ["n=1..inf", "k=0..n"])


@pytest.mark.parametrize(("x", "y"), some([(x, y) for x in PLACES for y in PLACES], 12))
def test_a_bump_in_a_quadrant(x, y):
    bump = f"2/(1+1e20*((x/({x})-1)^2+(y/({y})-1)^2))"
    assert not xb.prove(f"x/(1+x+y) + {bump} < 3/2", ["x>0", "y>0"])


@pytest.mark.parametrize(("n", "p"), some(RATES, 10))
def test_a_bump_at_one_rate(n, p):
    bump = f"2*max(0, 1-abs(n-{n})-1e30*abs(p-({p})))"
    assert not xb.prove(f"n*p/(1+n*p) + {bump} < 3/2", ["n=1..inf", "0<=p<=1"])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("max(x*y*exp(-x-2*y), x>0, y>0)", mp.exp(-2) / 2),
        ("min(x+y+2/(x*y), x>0, y>0)", 3 * mp.cbrt(2)),
        ("min(max(x*y-y^2+(x-1)^2, 0<=y<=1), 0<=x<=2)", mp.mpf(1) / 5),
        ("max(min(exp(x)-x*t, -3<=x<=3), 1/2<=t<=2)", 1),
        ("min(max(y*(x-y)+1/x, 0<=y<=x), 1/2<=x<=3)", 3 / mp.cbrt(16)),
        ("max(1-(y-5)^2-(x-1/2)^2, 0<x<1, x<y<2*inf)", 1),
        ("max(n*(8000-n)+y*(1-y), n=0..3000, 0<=y<=1)", 15_000_000.25),
        ("max(y-(x-1/2)^2, 0<x<1, 1<=y<=1)", 1),
        ("derivative(max(t*n-(n-3)^2-k, n=0..1000, k=0..1), t=1/3)", 3),
        pytest.param("max(3*k/(n+1), n=1..inf, k=0..n)", 3, id="only approached"),
    ],
)
def test_extremes(text, value):
    assert close(xb.evaluate(text), mp.mpf(value), 10)
