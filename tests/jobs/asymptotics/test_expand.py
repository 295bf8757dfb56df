"""`expand`: known coefficients, and the order of what is left out."""

from fractions import Fraction

import pytest

import exactbeta as xb

LAWS = [
    "redundancy",
    "expected_regret",
    "regret",
    "mutual_information",
    "binomial_entropy",
    "minimax_regret",
]


PQ = "p*(1-p)"


KNOWN = [
    (
        "redundancy",
        {},
        2,
        {0: "log(pi*n/(2*e))/2", 1: f"-(1-2*p)^2/(24*{PQ})", 2: f"-(1-3*{PQ})/(24*({PQ})^2)"},
        3,
    ),
    ("redundancy", {"p": 0}, 4, {0: "log(pi*n)/2", 1: "1/8", 3: "-1/192"}, 5),
    ("redundancy", {"p": 1}, 3, {0: "log(pi*n)/2", 1: "1/8", 3: "-1/192"}, 5),
    ("redundancy", {"p": "1/2"}, 0, {0: "log(pi*n/(2*e))/2"}, 2),
    ("regret", {}, 2, {0: "log(pi*n/2)/2", 1: f"1/12+1/(24*{PQ})"}, 3),
    ("mutual_information", {}, 3, {0: "0", 1: "1/2", 2: f"-(1/({PQ})-1)/12"}, 4),
    ("binomial_entropy", {}, 1, {0: f"log(2*pi*e*n*{PQ})/2", 1: f"-(1-4*{PQ})/(12*{PQ})"}, 2),
    (
        "minimax_regret",
        {},
        1,
        {0: "log(pi*n/2)/2", 0.5: "2*sqrt(2)/(3*sqrt(pi))", 1: "1/12-4/(9*pi)"},
        1.5,
    ),
]


@pytest.mark.parametrize("law, values, order, coefficients, omitted", KNOWN)
def test_known_coefficients(law, values, order, coefficients, omitted):
    expansion = xb.expand(law, order, **values)
    assert (set(expansion.coefficients), expansion.omitted) == (set(coefficients), omitted)
    for power, expected in coefficients.items():
        for k in range(1, 7):  # more points than the rational functions have degree
            difference = f"{expansion.coefficients[power]}-({expected})+0*n*p"
            assert xb.evaluate(difference, n=5, p=Fraction(k, 7)) == 0


VARIANTS = [(law, {} if law == "minimax_regret" else {"p": "3/10"}) for law in LAWS] + [
    ("redundancy", {"p": "1/2"}),
    ("redundancy", {"p": "1/pi", "a": 2, "b": "1/3"}),
    ("redundancy", {"p": 0, "a": 2, "b": "1/3"}),
    ("expected_regret", {"p": "9/10", "a": 751, "b": 251}),
    ("expected_regret", {"p": 1}),
    ("regret", {"p": 1, "a": 1, "b": 3}),
    ("regret", {"p": "1/5", "a": 1, "b": 3}),
]


@pytest.mark.parametrize("law, values", VARIANTS, ids=str)
@pytest.mark.parametrize("order", range(9))
def test_the_residual_falls_at_the_order_stated(law, values, order):
    expansion = xb.expand(law, order, **values)
    residual = f"abs({expansion.quantity} - ({expansion}))"
    near, far = (xb.evaluate(residual, n=n) for n in (10**20, 10**21))
    assert expansion.omitted > order
    assert float(xb.log(near / far) / xb.log(10)) == pytest.approx(expansion.omitted, abs=1e-6)


VARIANCE = "expectation(pointwise_redundancy^2, k~binomial(n,p)) - redundancy^2"


@pytest.mark.parametrize("order", [0, 1, 3])
@pytest.mark.parametrize(
    "text",
    [
        "beta(n,1/2)",
        "binomial(2*n,n)",
        "gamma(n+a)/gamma(n)",
        "bits(redundancy)",
        "redundancy(2*n,p)-redundancy(n,p)",
        "redundancy(n,p,a,b)",
        "exp(minimax_regret(n))",
        VARIANCE,
        "digamma_difference(n+1/2,n)",
        "log_beta(n,a)",
        "gamma(n)",
        "(1+a/n)^n*atan(n)+asin(1-1/n)*cos(1/sqrt(n))",
        "polygamma(3,n^(1/3)+b)*log(n)^2",
        "expectation(sqrt(k+a)*log(n-k+1), k~binomial(n,p))",
        "expectation(exp(k/n)*(k+1)^a, k~binomial(2*n,p))",
        "derivative(redundancy(n,p), p)",
        "sum(j/(n+j), j=1..4)",
    ],
)
def test_any_expression_errs_by_its_first_omitted_term(text, order):
    """The residual over that term is the same, and not 0, at two n far apart."""
    expansion = xb.expand(text, order)
    ratio = f"({expansion.quantity} - ({expansion}))/({expansion.error}) + 0*(a+b+p)"
    near, far = (
        float(xb.evaluate(ratio, n=n, p="2/7", a="4/3", b="1/5")) for n in (10**24, 10**27)
    )
    assert expansion.is_sharp and expansion.omitted > order
    assert near and far == pytest.approx(near, rel=0.05 if "log(n" in text else 1e-6)


@pytest.mark.parametrize(
    "text, limit, order, terms, error",
    [
        ("entropy(p)", "p=0", 2, "-p*log(p) + p - p^2/2", "p^3"),
        ("entropy(p)", "p=1", 1, "-(1-p)*log(1-p) + (1-p)", "(1-p)^2"),
        ("gamma(x)", "x=0", 0, "1/x - euler", "x"),
        ("log(x)", "x=1", 2, "x-1 - (x-1)^2/2", "(x-1)^3"),
        ("atan(x)", "x=inf", 1, "pi/2 - 1/x", "1/x^3"),
        ("binomial(2*n,n)", "n=inf", 1, "4^n*(1 - 1/(8*n))/sqrt(pi*n)", "4^n/n^(5/2)"),
    ],
)
def test_textbook_expansions(text, limit, order, terms, error):
    expansion = xb.expand(text, order, limit=limit)
    assert (str(expansion), expansion.error) == (terms, error)


@pytest.mark.parametrize(
    "text, part",
    [
        ("log(1+sin(n))", "log(1+sin(n))"),
        ("n*cdf(1/n,2,n)", "cdf(1/n,2,n)"),
        ("log(log(n))", "log(log(n))"),
        ("abs(a-1)*n", "sign of"),
        ("expectation(exp(n^2/(k+1)^5), k~binomial(n,1/3))", "one peak"),
        ("expectation(abs(k-n/3), k~binomial(n,1/3))", "expectation("),
        ("expectation(1/(k-n/3+1/7), k~binomial(n,1/2))", "no one formula"),
        (
            "expectation(atan(exp(1000*(k-n/2)^2/n)/n^50)+1/(k+1), k~binomial(n,1/2))",
            "a sign that may change",
        ),
        ("2^n*expectation(0^k, k~binomial(n,1/2))", "cancel"),
        ("sum(1/(n+k), k=a..a+2)", "sum("),
    ],
)
def test_what_has_no_expansion_is_named(cli, text, part):
    result = cli("expand", text)
    assert result.status == 3 and part in result.err


@pytest.mark.parametrize("prior", [{}, {"a": 2, "b": "1/3"}])
def test_a_formula_in_p_matches_the_numbers(prior):
    formula = xb.evaluate(str(xb.expand("redundancy", 6, **prior)), n=7, p="2/9")
    assert formula == xb.evaluate(str(xb.expand("redundancy", 6, p="2/9", **prior)), n=7)


def test_expand_prints_one_expression(cli):
    result = cli("expand", "redundancy", "p=3/10", "--order", 1)
    assert result == (0, "log(pi*n/(2*e))/2 - 2/(63*n)\n", "first omitted term: O(1/n^2)\n")
    typeset = cli("expand", "mutual_information", "--order", 1, "--latex").out
    assert typeset == "\\frac{1}{2\\,n} + O\\left(n^{-2}\\right)\n"
    assert cli("expand", "binomial_entropy", "p=0").out == "0\n"


def test_a_root_of_a_sum_joins_that_sum_in_a_denominator():
    expansion = xb.expand("t_pdf(1/2,log(7)) + 1/n", 1)
    constant = xb.evaluate(str(expansion), n=4) - "1/4"
    assert constant.digits(25) == xb.t_pdf("1/2", "log(7)").digits(25)
