"""`integral` and Beta means, against closed forms that mpmath evaluates."""

import random

import pytest
from flint import arb, fmpq
from numbers_for_tests import cases, close, log_uniform, mp, mpf

import exactbeta as xb
from exactbeta.cover import quadrature, totals
from exactbeta.cover.cells import Cover, Range
from exactbeta.cover.curve import Curve
from exactbeta.expression.binders import body_in
from exactbeta.expression.parser import parse
from exactbeta.support.work import WORK, scope

THIRD = mp.mpf(1) / 3


@pytest.mark.parametrize("case", cases("integrals"), ids=lambda case: case["expression"])
def test_known_values(case):
    assert xb.evaluate(case["expression"]).digits(int(case["digits"])) == case["value"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("integral(sin(x)/x, -1<=x<=1)", 2 * mp.si(1)),
        ("integral(abs(x-1/3)^(-1/2), 0<=x<=1)", 2 * mp.sqrt(THIRD) + 2 * mp.sqrt(2 * THIRD)),
        ("integral(log(abs(x)), -1<=x<=2)", 2 * mp.log(2) - 3),
        ("integral(floor(pi*x), 0<=x<=1)", 3 - 6 / mp.pi),
        ("integral(abs(sin(x)), 0<=x<=10)", 7 + mp.cos(10)),
        ("integral(log(sin(x)), 0<=x<=pi/2)", -mp.pi * mp.log(2) / 2),
        ("integral(1/sqrt(2-x^2), 0<=x<=sqrt(2))", mp.pi / 2),
        ("integral(exp(-x^2), x=-inf..inf)", mp.sqrt(mp.pi)),
        ("integral(sin(x)*exp(-x), x>0)", 0.5),
        ("integral(exp(x), x<0)", 1),
        ("integral(exp(x), x=1..0)", 1 - mp.e),
        ("integral(exp(-x), x=inf..0)", -1),
        ("integral(1/(x*log(x)^2), x>2)", 1 / mp.log(2)),
        ("integral(log(x)^3/x^(3/2), x>1)", 96),
        ("integral(x^pi*exp(-x), x>0)", mp.gamma(mp.pi + 1)),
        ("integral(x^1e12*exp(-x)/gamma(1e12+1), x>0)", 1),
        ("integral(exp(-x/1e12), x>0)", 10**12),
        ("integral(1/(1e-40+x^2), -1<=x<=1)", 2 * 10**20 * mp.atan(10**20)),
        ("integral(1+1e20*exp(-1e40*(x-1/e)^2), 0<=x<=1)", 1 + mp.sqrt(mp.pi)),
        ("integral(x*y, 0<=x<=1, 0<=y<=x)", 0.125),
        ("integral(exp(x*y), x=0..1, y=0..1)", mp.ei(1) - mp.euler),
        ("expectation(1/x, x~beta(pi,e))", (mp.pi + mp.e - 1) / (mp.pi - 1)),
        # Nearly all of it comes from far outside the window of the law.
        (
            "expectation((2*x)^1e6, x~beta(1e6,1e6))",
            2**10**6 * mp.beta(2e6, 1e6) / mp.beta(1e6, 1e6),
        ),
        ("integral(exp(-x^2), 0<x<1e200)", mp.sqrt(mp.pi) / 2),
        ("derivative(integral(x^(t-1)*exp(-x), x>0), t=1)", -mp.euler),
        ("derivative(integral(exp(-t*x), t=x..x^2), x=1)", 1 / mp.e),
        ("derivative(expectation(log(x), x~beta(a,2)), a=3)", mp.psi(1, 3) - mp.psi(1, 5)),
        ("max(integral(cos(t), t=0..x), 0<=x<=2)", 1),
        ("argmax(integral(t*exp(-x-t*x), x>0)*exp(-t), 1/4<=t<=2)", (mp.sqrt(5) - 1) / 2),
        ("min(expectation((x-t)^2, x~beta(5/2,7/2)), 0<=t<=1)", mp.mpf(5) / 144),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_value(text, value):
    assert close(xb.evaluate(text), mp.mpf(value), 20)


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("integral(x^2, x=1..4)", "21"),
        ("integral(log(x)/sqrt(x), 0<x<1)", "-4"),
        ("expectation(x*log(1-x), x~beta(1,1))", "-3/4"),
        ("expectation(x-2/5, x~beta(2,3))", "0"),
        ("integral(x*normal_pdf(x), x=-inf..inf)", "0"),
        ("integral(1/x, 0<=x<=1)", "inf"),
        ("integral(-1/(x*log(x)), x>2)", "-inf"),
        ("expectation(1/x, x~beta(1,2))", "inf"),
    ],
)
def test_closed_form(text, form):
    value = xb.evaluate(text)
    assert str(value.exact()) == form and value.digits(10) == xb.evaluate(form).digits(10)


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("integral(1/x, -1<=x<=1)", 2, "pole at x = 0"),
        ("integral(1/(x-1/3)^2, 0<=x<=1)", 2, "pole at x = 1/3"),
        ("integral(x, x=-inf..inf)", 2, "one part is inf"),
        ("integral(sqrt(x), -1<=x<=1)", 2, "x must be at least 0"),
        ("integral(x, 1<=x<=0)", 2, "is empty"),
        ("integral(x, x=0..1:2)", 2, "takes no step"),
        ("integral(1/x, 0<x<1) - integral(1/x, 0<x<1)", 2, "inf - inf"),
        ("derivative(integral(floor(t), t=0..x), x=1)", 2, "jump"),
        ("integral(tan(x), 0<=x<=2)", 3, "near x = about 1.570796"),
        ("integral(sin(x), x>0)", 3, "keeps swinging"),
        ("integral(sin(x), x=-inf..inf)", 3, "keeps swinging"),
    ],
)
def test_no_value(cli, text, status, message):
    result = cli("eval", text)
    assert result.status == status and message in result.err
    assert cli("eval", text, "--exact").status


@pytest.mark.slow
def test_a_slope_is_not_taken_under_the_sign_without_a_bound():
    """The integral is t, but the slope of its body is 0 at t = 0."""
    with pytest.raises(xb.Refused):
        xb.evaluate("derivative(integral(t^3*x^(t^2-1), 0<x<1), t=0)").digits(5)


DEFINITIONS = {
    "beta(a,b)": "integral(x^(a-1)*(1-x)^(b-1), 0<x<1)",
    "gamma(a)": "integral(x^(a-1)*exp(-x), x>0)",
    "cdf(a/(a+b),a,b)": "integral(pdf(x,a,b), 0<x<a/(a+b))",
    "sf(a/(a+b),a,b)": "integral(pdf(x,a,b), a/(a+b)<x<1)",
    "incomplete_beta(1/3,a,b)": "integral(x^(a-1)*(1-x)^(b-1), 0<x<1/3)",
    "mean(a,b)": "integral(x*pdf(x,a,b), 0<x<1)",
    "variance(a,b)": "expectation((x-mean(a,b))^2, x~beta(a,b))",
    "digamma_difference(a,a+b)": "expectation(log(x), x~beta(a,b))",
    "expected_entropy(a,b)": "expectation(entropy(x), x~beta(a,b))",
    "mutual_information(a,b)": "expectation(bernoulli_kl(x,mean(a,b)), x~beta(a,b))",
    "differential_entropy(a,b)": "-expectation(log_pdf(x,a,b), x~beta(a,b))",
    "information_gain(1,a,b)": "expectation(log(x/mean(a,b)), x~beta(a+1,b))",
    "kl(a,b,2*a,b+1)": "expectation(log_pdf(x,a,b)-log_pdf(x,2*a,b+1), x~beta(a,b))",
    "sequence_probability(2,7,a,b)": "expectation(x^2*(1-x)^5, x~beta(a,b))",
    "beta_binomial_pmf(2,7,a,b)": "expectation(binomial_pmf(2,7,x), x~beta(a,b))",
    "cumulative_information(3,a,b)": "expectation(redundancy(3,x,a,b), x~beta(a,b))",
    "fisher_length(a/(a+b))": "integral(sqrt(fisher_information(x)), 0<x<a/(a+b))",
    "gamma_cdf(a,a)": "integral(gamma_pdf(x,a), 0<x<a)",
    "gamma_sf(2*a,a)": "integral(gamma_pdf(x,a), x>2*a)",
    "t_sf(2,a)": "integral(t_pdf(x,a), x>2)",
    "f_cdf(1,a,b)": "integral(f_pdf(x,a,b), 0<x<1)",
    "normal_sf(log(a))": "integral(normal_pdf(x), x>log(a))",
    "erf(1/a)": "integral(2*exp(-x^2)/sqrt(pi), x=0..1/a)",
}
SHAPES = [("1e-3", "7/2"), ("1e12", "3e12"), ("1e-3", "1e12"), ("1e5/3", "1/2")]


@pytest.mark.parametrize(
    ("a", "b"), [SHAPES[0], *(pytest.param(*x, marks=pytest.mark.slow) for x in SHAPES[1:])]
)
@pytest.mark.parametrize("quantity", DEFINITIONS)
def test_a_quantity_is_the_integral_that_defines_it(quantity, a, b):
    ours, defined = (xb.evaluate(f"{x}+0*b", a=a, b=b) for x in (quantity, DEFINITIONS[quantity]))
    assert ours.digits(20) == defined.digits(20)


def test_seeded_gamma_integrals():
    draw = random.Random(5)
    for _ in range(12):
        a, c = log_uniform(draw, -3, 4), log_uniform(draw, -6, 6)
        found = xb.integral(lambda x, a=a, c=c: x ** (a - 1) * xb.exp(-c * x) * xb.log(x), 0, "inf")
        a, c = mpf(a), mpf(c)
        assert close(found, mp.gamma(a) / c**a * (mp.digamma(a) - mp.log(c)), 25)


def work_for(text):
    with scope():
        xb.evaluate(text).digits(30)
        return WORK.spent


def test_the_cost_does_not_grow_with_the_shapes():
    small, large = (
        work_for(f"expectation(cdf(x,{n}+1/2,2*{n}), x~beta({n}+sqrt({n}),2*{n}))")
        for n in (10**6, 10**18)
    )
    assert large < 2 * small


@pytest.mark.parametrize("text", ["exp(3*x)", "1/(x+2)", "log(x+3/2)", "atan(x/2)"])
def test_few_nodes_leave_a_wide_ball_that_holds_the_integral(text):
    true = mp.quad(
        lambda x: eval(text, vars(mp) | {"x": x, "log": mp.log, "atan": mp.atan}), [-1, 1.0 / 2]
    )
    with scope(100):
        cover = Cover(
            Curve(body_in(parse(text, ["x"]), "x")),
            Range(fmpq(-1), fmpq(1, 2), False, False, False),
        )
        quadrature.by_nodes(cover, *cover, fmpq(2), lambda error: 1)
        found = totals.total(cover)
        assert found.contains(arb(str(true))) and not found.mid().overlaps(arb(str(true), 1e-9))


@pytest.mark.parametrize(
    "text", ["abs(x)", "1/(x^2+1/100)", "sqrt(x+1.1)", "atan(5*x)", "floor(x)"]
)
def test_no_nodes_where_the_ellipse_holds_a_singular_point(text):
    with scope(100):
        cover = Cover(
            Curve(body_in(parse(text, ["x"]), "x")), Range(fmpq(-1), fmpq(1), False, False, False)
        )
        [cell] = cover
        quadrature.by_nodes(cover, cell, fmpq(2), lambda error: 8)
        assert cell.total is None


@pytest.mark.parametrize(
    "text",
    [
        "integral(log_gamma(x), 0<x<5/2)",
        "integral(exp(-1e24*(x-1/pi)^2), 0<=x<=1)",
        "integral(1/(1+x^2), x=inf..1)",
    ],
)
def test_the_second_opinion(text):
    value = xb.evaluate(text)
    assert value.digits(15, engine="mpmath") == value.digits(15)


def test_in_a_table_a_definition_and_a_proof(cli):
    text = "integral(x^a*exp(-x), x>0)"
    assert not cli("table", "f as g", "a=1..4", "--define", f"f={text}", "-o", "t.csv").status
    assert cli("verify", "t.csv").out == "t.csv: ok, 4 rows\n"
    assert xb.prove("integral(exp(-t^2), t=0..x) < x", "x>0").ok
    assert xb.prove("integral(exp(-t^2), t=0..x) < 0.886", "x>0").verdict == "false"
