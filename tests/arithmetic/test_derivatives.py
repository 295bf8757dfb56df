"""`derivative`, against difference quotients and closed forms."""

import random
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq
from numbers_for_tests import BARE, close, log_uniform, mp, mpf, q

import exactbeta as xb
from exactbeta.kernels.beta_point import BetaPoint
from exactbeta.kernels.tail_slopes import by_differences
from exactbeta.quantities import QUANTITIES

STEP = Fraction(1, 10**40)


def quotient(text, name, values):
    """Of values to 120 digits, so good to about 70."""
    above, below = (
        Fraction(xb.evaluate(text, **values | {name: values[name] + step}).digits(120))
        for step in (STEP, -STEP)
    )
    return mpf((above - below) / (2 * STEP))


@pytest.mark.parametrize("name", BARE)
def test_the_catalogue_in_each_real_argument(name):
    entry, draw = QUANTITIES[name], random.Random(name)
    values = {}
    for argument, domain in entry.domains.items():
        share = Fraction(draw.randrange(1, 997), 997)
        is_share = argument in ("p", "q", "level") or (argument == "x" and "a" in entry.domains)
        whole = {"n": 23, "k": 7, "m": 3}.get(argument, 1)
        values[argument] = whole if domain.whole else share if is_share else 1 + 3 * share
    text = f"{name}({','.join(values)})"
    for argument in (x for x in values if not entry.domains[x].whole):
        slope = xb.evaluate(f"derivative({text}, {argument})", **values)
        assert close(slope, quotient(text, argument, values), 25)
        assert slope.digits(12, engine="mpmath") == slope.digits(12)
    assert xb.evaluate(f"derivative({text}*t, t=2)", **values).binary("binary128") == (
        xb.evaluate(text, **values).binary("binary128")
    )


@pytest.mark.parametrize(
    "text",
    [
        "exp(x)*log(x)/sqrt(x) + x^x + 2^x",
        "sin(x)*cos(2*x) + tan(x) + atan(x) + asin(x/3)",
        "abs(x-2) + floor(5*x)*x + min(x, 2*x) + max(x^2, 1)",
        "gamma(-x) + digamma(-x) + polygamma(4,x) + log_gamma(x) + log_beta(x,3)",
        "cdf(1/3, x, 2*x) + log_sf(x/9, x, 1/x) + quantile(x/9, x, x^2)",
        "redundancy(1e12, x/9, x, 1/x)*1e6 + binomial_entropy(1e5, x/9)",
        "sum(x^k/gamma(k+x), k=0..1e9)",
        "expectation(log(k+x), k~binomial(1e9, x/9))",
        "expectation(sqrt(k+x), k~beta_binomial(50, x, 2*x))",
        "max(sin(y)*x - y^2, 0<=y<=2) + argmax(sin(y)*x - y^2, 0<=y<=2)",
        "max(k*x - k^2/1000, k=0..1e6)",
    ],
)
def test_first_and_second_derivatives(text):
    values = {"x": Fraction(1301, 997)}
    for _ in range(2):
        slope = f"derivative({text}, x)"
        assert close(xb.evaluate(slope, **values), quotient(text, "x", values), 20)
        text = slope


@pytest.mark.parametrize("seed", range(12))
def test_shape_derivatives_at_any_size(seed):
    """With b = 1 the tail is x^a, and with a = 1 it is 1 - (1-x)^b."""
    draw = random.Random(seed)
    a = log_uniform(draw, -20, 20)
    x = 1 - Fraction(draw.randrange(1, 999), 1000) / max(a, 1)
    slope = mp.exp(mpf(a) * mp.log1p(mpf(x - 1))) * mp.log1p(mpf(x - 1))
    assert close(xb.derivative(lambda t: xb.cdf(x, t, 1), a), slope, 30)
    assert close(xb.derivative(lambda t: xb.cdf(1 - x, 1, t), a), -slope, 30)


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("derivative(entropy(p), p=1/2)", "0"),
        ("derivative(redundancy(6,p), p=1/2)", "0"),
        ("derivative(derivative(entropy(p), p), p=1/3)", "-9/2"),
        ("derivative(digamma(x), x=1)", "pi^2/6"),
        ("derivative(cdf(x,2,3), x=1/2)", "3/2"),
        ("derivative(derivative(x*y^2*x, y=x), x=2)", "24"),
        ("derivative(expectation(k^2, k~binomial(5,p)), p=1/4)", "15"),
        ("derivative(x^2, x=0)", "0"),
    ],
)
def test_closed_forms(text, form):
    assert str(xb.evaluate(text).exact()) == form


@pytest.mark.parametrize(
    "text",
    [
        "derivative(abs(x), x=0)",
        "derivative(sqrt(x), x=0)",
        "derivative(floor(x), x=2)",
        "derivative(min(x,1), x=1)",
        "derivative(quantile(q,2,3), q=0)",
        "derivative(cdf(x,1,3), x=0)",
        "derivative(entropy(p), p=1)",
        "derivative(redundancy(9,p), p=0)",
        "derivative(redundancy(n,1/3), n=9)",
        "derivative(expectation(k, k~binomial(5,p)), p=0)",
    ],
)
def test_a_kink_or_an_edge_has_no_derivative(cli, text):
    result = cli("eval", text)
    assert result.status == 2 and "no derivative" in result.err


@pytest.mark.parametrize(("i", "j"), [(1, 0), (0, 1), (1, 1), (2, 0)])
@pytest.mark.parametrize(
    ("x", "a", "b"), [("1/3", 3, 2), ("1/1000", "3/2", "1/7"), ("9/10", 40, 5)]
)
def test_the_bound_on_a_central_difference(i, j, x, a, b):
    ctx.prec = 300
    true = mp.quad(
        lambda t: mp.log(t) ** i * mp.log1p(-t) ** j * t ** (mpf(a) - 1) * (1 - t) ** (mpf(b) - 1),
        mp.linspace(0, mpf(x), 5),
    ) / mp.beta(mpf(a), mpf(b))
    true, point = arb(mp.nstr(true, 50)), BetaPoint(q(x), 1 - q(x), q(a), q(b))
    for shift, small in ((0, 16), (fmpq(1, 10**9), 50)):
        near = BetaPoint(point.x, point.y, point.a + shift, point.b - shift)
        found = by_differences(i, j, near, (point.a, point.b), small)
        assert found.contains(true.mid()) and found.rad() < 1
        assert abs(found.mid() - true) > abs(true) * 1e-25


def test_closed_forms_of_a_tails_slopes_in_a_shape():
    """I_x(a,2) is x^a (1 + a - a x), and I_x(2,b) is 1 less that at 1 - x."""
    ln2 = xb.log(2)
    for text, true in [
        ("derivative(cdf(1/2,a,2), a=1)", (1 - 3 * ln2) / 4),
        ("derivative(cdf(1/2,2,b), b=1)", (3 * ln2 - 1) / 4),
        ("derivative(derivative(cdf(1/2,a,2), a), a=1)", (3 * ln2 - 2) * ln2 / 4),
    ]:
        assert str(xb.Real(text).exact()) == str(true.exact())


@pytest.mark.parametrize(
    "text",
    [
        "derivative(derivative(exp(sum(log(x^2),k=1..1)),x),x=0)",
        "derivative(max(ceil(x)-(x-1/2)^2, 0<=x<=a), a=1)",
        "derivative(argmax(x*k-k^2/2, k=0..1e30), x=1e25+1/2)",
        "derivative(max(x*k-k^2/2, k=0..1e30), x=1e25+1/2)",
        "derivative(max(a*x-(x^2-1e-80)^2, -1<=x<=2), a=0) + 1",
        "derivative(derivative(max(-x^2, -1<=x<=a), a), a=0)",
    ],
)
def test_no_slope_comes_from_an_infinity_a_jump_or_a_tie(text):
    with pytest.raises(xb.ExactBetaError):
        xb.Real(text).digits(5)


@pytest.mark.parametrize(
    ("text", "point", "function"),
    [
        ("sum(x^k, k=0..3)", "0", lambda x: 1 + x + x**2 + x**3),
        ("binomial(x,2)", "-1", lambda x: x * (x - 1) / 2),
        ("binomial(x,3)", "1", lambda x: x * (x - 1) * (x - 2) / 6),
        ("binomial(2,x)", "-2", lambda x: 2 * mp.rgamma(x + 1) * mp.rgamma(3 - x)),
        ("beta(x,-1/2)", "1/2", lambda x: mp.gamma(x) * mp.gamma(-0.5) * mp.rgamma(x - 0.5)),
        ("t_cdf(x+x^2,1)", "0", lambda x: mp.atan(x + x**2) / mp.pi),
        ("t_sf(x+x^2,2)", "0", lambda x: -(x + x**2) / (2 * mp.sqrt(2 + (x + x**2) ** 2))),
        ("t_quantile(x,1)+x^2", "1/2", lambda x: mp.tan(mp.pi * (x - 0.5)) + x**2),
    ],
)
def test_slopes_where_a_formula_branches_but_its_value_is_smooth(text, point, function):
    for order in (1, 2, 3):
        text = f"derivative({text}, x)"
        found = xb.evaluate(f"{text} + 100", x=point)
        assert close(found, mp.diff(function, mpf(point), order) + 100, 25)
