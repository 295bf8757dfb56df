"""`max`, `min`, `argmax` and `argmin`."""

import random
from contextlib import suppress
from fractions import Fraction
from math import comb

import pytest
from flint import arb, ctx, fmpq, fmpq_poly
from numbers_for_tests import close, mp, mpf

import exactbeta as xb
from exactbeta.kernels.simplest import simplest
from exactbeta.means.interpolation import derivative_bound

SHAPES = [
    "sin({c}*x) + x/{d}",
    "x*(1-x)^{c} - x^{d}/9",
    "abs(x-1/{c})*cos({d}*x)",
    "sqrt(x)*exp(-{c}*x) + floor({d}*x)/100",
    "entropy(x) - {c}*(x-1/{d})^2",
    "cdf(x,{c}/3,{d}) - x",
    "log_sf(x/2,{c},{d}/7) + {c}*x",
    "redundancy({c}0,x,1/{d},{c}/9)",
    "expected_regret({c}000,x,1/{d},1/3)",
    "binomial_entropy({c}e9,x) - {d}*x",
    "expectation(sqrt(k+x), k~binomial({c},x)) - {d}*x",
    "digamma(x+1/{c}) - gamma({d}*x+1)",
]


@pytest.mark.parametrize("way", ["max", "min"])
@pytest.mark.parametrize("shape", SHAPES)
def test_no_point_beats_an_extreme_and_some_come_near(shape, way):
    draw = random.Random(shape + way)
    text = shape.format(c=draw.randrange(2, 20), d=draw.randrange(2, 9))
    sign = 1 if way == "max" else -1
    top = sign * Fraction(xb.evaluate(f"{way}({text}, 0<=x<=1)").digits(20))
    places = [Fraction(k, 200) for k in range(201)]
    places += [Fraction(draw.random()) ** 9 for _ in range(30)]
    values = [sign * Fraction(xb.evaluate(text, x=x).digits(20)) for x in places]
    assert top - (max(values) - min(values)) / 10 < max(values) <= top


@pytest.mark.parametrize("seed", range(8))
def test_a_planted_spike_is_found(seed):
    draw = random.Random(seed)
    place, width = Fraction(draw.randrange(10**25), 10**25 + 7), draw.randrange(5, 25)
    spike = ["2*exp(-({t})^2)", "2/(1+({t})^2)", "max(0, 2-abs({t}))"][seed % 3]
    text = "cos(3*x)/9 + " + spike.format(t=f"1e{width}*(x-{place})")
    assert close(xb.evaluate(f"max({text}, 0<=x<=1)"), 2 + mp.cos(3 * mpf(place)) / 9, 9)
    assert close(xb.evaluate(f"argmax({text}, 0<=x<=1)"), mpf(place), 6)
    at = draw.randrange(10**18)
    text = "log(k+1)/99 + " + spike.format(t=f"k-{at}")
    assert xb.evaluate(f"argmax({text}, k=0..1e18)").digits(18) == str(at)


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("max(x*(1-x), 0<=x<=1)", "1/4"),
        ("argmax(x*(1-x)^2, 0<=x<=1)", "1/3"),
        ("max(entropy(p), 0<=p<=1)", "log(2)"),
        ("argmin(abs(x-2/7), 0<=x<=1)", "2/7"),
        ("min(abs(x-2/7), 0<=x<=1)", "0"),
        ("argmax(exp(x), 0<=x<=pi)", "pi"),
        ("argmax(redundancy(1e18,p), 0<=p<=1/2)", "0"),
        ("argmax(cdf(x,2,3), 1/10<=x<=7/10)", "7/10"),
        ("argmax(binomial(9,k), k=0..9)", "4"),  # ties with 5
        ("argmax(regret(k,1e9), k=0..1e9)", "0"),  # ties with n
        ("argmin(regret(k,1e12), k=0..1e12)", "500000000000"),
        ("max(min(x*y, -1<=y<=1), x=1..3:1)", "-1"),
        ("argmax(-log(abs((k-500)*(k-1000))), k=0..1000)", "500"),
        ("max(-log(x), 0<=x<=1)", "inf"),
        ("min(x-sin(x), 0<=x<=3)", "0"),
        ("max(x*sqrt(2-x^2), 0<=x<=sqrt(2))", "1"),
        ("min(x*sqrt(2-x^2), 0<=x<=sqrt(2))", "0"),
        ("max(x, 0<x<1)", "1"),
        ("max(1/x, 0<x<=1)", "inf"),
        ("min(x+1/x, x>0)", "2"),
        ("argmax(x*exp(-x), x>=0)", "1"),
        ("max(sin(x)/x, 0<x<inf)", "1"),
        ("max((1+1/x)^x, x>0)", "e"),
        ("min(atan(x), x<0)", "-pi/2"),
        ("argmin(x^(1/3), 0<=x<=1)", "0"),
        ("argmax(xlogy(x,x), 0<=x<=1/2)", "0"),
        ("max(sin(k)/k, k=1..inf)", "sin(1)"),
        ("max(2, 3)", "3"),
    ],
)
def test_exact_extremes(text, form):
    assert str(xb.evaluate(text).exact()) == form


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("max(1/(x-1/3), 0<=x<=1)", 2, "x = 1/3"),
        ("max(1/(x^2-2), 0<=x<=2)", 3, "about 1.41"),
        ("max(log(x-1/2), 0<=x<=1)", 2, "at x = 0"),
        ("argmax(redundancy(100,p), 0<=p<=1)", 3, "p = 0, p = 1"),
        ("argmax(sin(x), 0<=x<=9)", 3, "about 7.85"),
        ("argmax(-log(abs(x*(x-1/3))), 0<=x<=1)", 3, "x = 0, x = 1/3"),
        ("max(-log(k)+1/(k-500), k=0..1000)", 2, "k = 500"),
        ("max(-log(x)+sqrt((x-1/4)*(x-3/4)), 0<=x<=1)", 2, "at x = "),
        ("argmax(x-floor(x), 0<=x<=3/2)", 3, "jump"),
        ("max(x, 1<=x<=0)", 2, "empty"),
        ("max(x, 1<x<=1)", 2, "empty"),
        ("argmax(x, 0<x<1)", 2, "only approached"),
        ("max(k, k=3..2)", 2, "empty"),
    ],
)
def test_what_has_no_extreme_says_where(cli, text, status, words):
    result = cli("eval", text)
    assert result.status == status and words in result.err


@pytest.mark.parametrize("seed", range(6))
def test_whole_ranges_against_every_value(seed):
    draw = random.Random(seed)
    c, d, last = draw.randrange(2, 50), draw.randrange(100, 999), draw.randrange(500, 3000)
    values = [mp.sin(mp.mpf(k) / c) * mp.log(k + d) for k in range(last + 1)]
    text = f"sin(k/{c})*log(k+{d}), k=0..{last}"
    assert close(xb.evaluate(f"max({text})"), max(values))
    assert int(xb.evaluate(f"argmin({text})")) == values.index(min(values))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("argmax(atan(exp(k)), k=150..160)", 160),
        ("argmax(sin(1+k*1e-100), k=0..1)", 1),
        ("argmin(log_gamma(3-k*1e-100), k=0..5)", 5),
        ("max((p-1/4)^2-exp(expectation(log(k), k~binomial(5,p^2))), 0<=p<=1)*16", 9),
    ],
)
def test_what_is_not_yet_told_apart_is_no_tie(text, value):
    assert float(xb.evaluate(text)) == value
    with suppress(xb.NoClosedForm):
        assert str(xb.evaluate(text).exact()) == str(value)


@pytest.mark.parametrize(
    "text",
    [
        "max(x, -t<=x<=t)",
        "max(min((k-1)*(100-k),1)*k^t, k=1..100)",
        "max(-x+2*sqrt(abs(x*t)), 0<=x<=1)",
        "max(t-k+10*ceil(k*t), k=0..1)",
        "max(t-k+sqrt(k*t), k=0..1)",
        "argmax(-x+ceil(x*t)*2, 0<=x<=1)",
    ],
)
def test_an_extreme_that_has_no_slope(text):
    with pytest.raises(xb.ExactBetaError):
        xb.evaluate(f"derivative({text}, t=0)").digits()


def test_an_expectation_of_a_thousand_terms():
    """E K(n-K) is n(n-1)p(1-p), though the search cannot know it."""
    found = xb.evaluate("max(expectation(k*(1000-k), k~binomial(1000,p))*sqrt(p), 0<=p<=1)")
    assert close(found, 999000 * mpf("3/5") ** 1.5 * mpf("2/5"), 20)


def test_python_functions():
    assert close(xb.max(lambda x: x * xb.exp(-x), 0, 5), 1 / mp.e)
    assert xb.argmin(lambda k: (k - xb.sqrt(10)) ** 2, 0, 10**9, whole=True).exact() == 3


@pytest.mark.parametrize("shape", [None, fmpq(1, 50), fmpq(1), fmpq(7, 2)])
def test_the_bound_on_a_means_derivatives(shape):
    ctx.prec, n, tight = 400, 40, arb(0)
    g = [arb(shape + k).lgamma() if shape else k * arb(k or 1).log() for k in range(n + 1)]
    p = fmpq_poly([0, 1])
    weights = [comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]
    for order in range(1, 16):
        weights = [weight.derivative() for weight in weights]
        for rate in map(fmpq, (0, 1, 10, 60, 99), [100] * 5) if order > 1 else ():
            size = abs(sum(weight(rate) * value for weight, value in zip(weights, g, strict=True)))
            bound = derivative_bound(n, order, rate, arb(shape or 1))
            assert size < bound
            tight = tight.max(size / bound)
    assert tight > 0.01


def test_the_simplest_fraction_between_two():
    draw = random.Random(1)
    for _ in range(300):
        low = fmpq(draw.randrange(-99, 99), draw.randrange(1, 30))
        high = low + fmpq(1, draw.randrange(1, 200))
        least = next(q for q in range(1, 999) if (low * q).floor() + 1 < high * q)
        assert low < simplest(low, high) < high and simplest(low, high).q == least


def test_a_listed_extreme_inside_a_search_over_an_interval():
    """The inner one has a model, but its slope has none. For k = 1 the top is 1, at x = 1."""
    assert xb.Real("argmax(max(k*x-k^2*x^2+x, k=1..3), 0<=x<=1.5)").digits(5) == "1.0000"
    assert xb.Real("min(max(abs(x-k/3), k=1..3), 0<=x<=1)").digits(5) == "0.33333"
    assert xb.Real("max(max(j, j=1..floor(x)) - x/9, 1<=x<=3.5)").digits(5) == "2.6667"


def test_extremes_beside_an_edge_or_among_poles():
    assert close(xb.Real("min(x^x, 0<=x<=1)"), mp.exp(-1 / mp.e))
    place = mp.findroot(lambda x: mp.psi(2, x), -0.5)
    assert close(xb.Real("min(trigamma(x), -0.9<=x<=-0.1)"), mp.psi(1, place))
