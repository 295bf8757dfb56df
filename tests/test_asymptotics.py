"""Expansions and checks."""

import json
import shlex
from fractions import Fraction

import pytest
from numbers_for_tests import cases

import exactbeta as xb
from exactbeta.jobs.asymptotics import probes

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
        ("binomial(2*n,n)", "n=inf", 1, "4^n*(1 - 1/(8*n))/(sqrt(pi)*sqrt(n))", "4^n/n^(5/2)"),
    ],
)
def test_textbook_expansions(text, limit, order, terms, error):
    expansion = xb.expand(text, order, limit=limit)
    assert (str(expansion), expansion.error) == (terms, error)


@pytest.mark.parametrize(
    "text, part",
    [
        ("1+floor(n/2)", "floor(n/2)"),
        ("log(2+sin(n))", "sin(n)"),
        ("n*cdf(1/2,n,n+1)", "cdf(0.5,n,n+1)"),
        ("log(log(n))", "log(log(n))"),
        ("abs(a-1)*n", "sign of"),
        ("expectation(exp(n^2/(k+1)^5), k~binomial(n,1/3))", "below a power of n"),
        ("expectation(abs(k-n/3), k~binomial(n,1/3))", "expectation("),
        ("expectation(1/(k-n/3+1/7), k~binomial(n,1/2))", "below a power of n"),
        (
            "expectation(atan(exp(1000*(k-n/2)^2/n)/n^50)+1/(k+1), k~binomial(n,1/2))",
            "do not settle",
        ),
        ("2^n*expectation(0^k, k~binomial(n,1/2))", "cancel"),
        ("sum(1/(n+k), k=a..a+2)", "sum("),
        ("expectation(exp(-k), k~binomial(n,1/3))", "expectation("),
    ],
)
def test_what_has_no_expansion_is_named(cli, text, part):
    result = cli("expand", text)
    assert result.status == 3 and part in result.err


@pytest.mark.parametrize(
    "args, words, status",
    [
        ("beta(n,1/2) --claim 0 --error 1/sqrt(n)", "tends to sqrt(pi) = 1.77245385090552", 0),
        ("beta(n,1/2) --claim 0 --error 1/sqrt(n) --little-o", "inconsistent", 1),
        ("log(n) --claim 0 --error n^1e-9 --little-o", "consistent: residual/error tends to 0", 0),
        ("entropy(p) --claim p-p*log(p) --error p^2 --limit p=0", "tends to -1/2", 0),
        ("entropy(p) p=0.9,0.99 --order 2 --limit p=1", "tends to -1/6", 0),
        ("digamma(x) --claim log(x) --error 1/x^2 --limit x=inf", "inconsistent", 1),
    ],
)
def test_proved_verdicts(cli, args, words, status):
    result = cli("check", *args.split())
    assert result.status == status and words in result.out and "This is proved" in result.out


def test_several_rates_give_one_table_of_constants(cli):
    """The constant is -(1-2p)^2/(24p(1-p))."""
    args = "redundancy p=1/4,1/2 --claim log(pi*n/(2*e))/2 --error 1/n --format csv"
    assert cli("check", *args.split()).out.splitlines() == [
        "p,verdict,basis,exact,constant",
        "0.25,consistent and sharp,proved,-1/18,-0.0555555555555556",
        "0.5,consistent but not sharp,proved,,",
    ]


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


LAW = "log(pi*n/(2*e))/2"


@pytest.mark.parametrize(
    "expression, grids, claim, error, constant",
    [
        ("redundancy(n,3/10)", [], "clarke_barron(n,3/10)", "1/n", Fraction(-2, 63)),
        ("redundancy(2*n,p)-redundancy(n,p)", ["p=3/10"], "log(2)/2", "1/n", Fraction(1, 63)),
        ("mutual_information(3*n/10,7*n/10)", [], "1/(2*(n+1))", "1/n^2", Fraction(47, 252)),
        ("std(n+1,1)", [], "1/n", "1/n^2", -3),
        ("log_gamma(n)", [], "0", "n*log(n)", 1),
        ("1+2/n", [], "1", "1/n", 2),
    ],
)
def test_sharp(expression, grids, claim, error, constant):
    result = xb.check(expression, grids, claim=claim, error=error)
    assert (result.verdict, result.fraction) == ("consistent and sharp", constant)
    assert result.proved


@pytest.mark.parametrize(
    "p, claim, error, verdict, status",
    [
        (
            "1/2",
            LAW,
            "1/n",
            "consistent but not sharp: residual/error tends to 0; the order seen is 2.",
            0,
        ),
        ("3/10", LAW, "log(n)/n", "consistent but not sharp", 0),
        (
            "3/10",
            "redundancy+0*floor(n)",
            "1/n",
            "consistent but not sharp: the residual is exactly 0",
            0,
        ),
        ("0", LAW, "1/n", "inconsistent", 1),
        ("3/n", LAW, "1/n", "inconsistent", 1),
        ("3/10", "log(pi*n/2)/2", "1/n", "inconsistent", 1),
        ("3/10", f"{LAW}-0.03174603176/n", "1/n^2", "inconsistent", 1),
        ("3/10", "0.5000000001*log(n)", "1", "inconsistent", 1),
        ("3/10", LAW, "1/(n*log(n))", "inconsistent", 1),
        ("3/10", LAW, "1/(n*log(log(n)))", "inconsistent", 1),
        ("3/10", f"{LAW}+sin(n)/n", "1/n", "bounded, oscillating between about -1.04 and 0.97", 0),
    ],
)
def test_verdicts(cli, p, claim, error, verdict, status):
    args = "redundancy", f"p={p}", "--claim", claim, "--error", error
    result = cli("check", *args, "--accept-evidence")
    assert result.status == status
    assert f"\n{verdict}" in result.out


@pytest.mark.parametrize(
    "args", ["regret p=3/7", "redundancy p=1e-40", "redundancy p=0,1/3 a=2 b=5", "minimax_regret"]
)
def test_our_own_expansions_are_sharp(cli, args):
    result = cli("check", *args.split(), "--order", 2)
    assert result.status == 0
    assert result.out.count("consistent and sharp") == 1 + ("," in args)


@pytest.mark.parametrize(
    "expression, grids, claim, error, verdict",
    [
        ("cdf(1/2,floor(n/2),n-floor(n/2))", [], "1/2", "1/n", "inconsistent"),
        ("redundancy", ["p=1e-40"], LAW, "1/n", "consistent and sharp"),
        ("log(n)/(log(n)+100)", [], "0", "1", "consistent and sharp"),
        ("log(n)/(log(n)+1e9)", [], "0", "1", "consistent and sharp"),
        ("log(floor(n))/(log(n)+1e9)", [], "0", "1", "inconclusive"),
        ("n^-0.999", [], "0", "log(n)/n", "inconsistent"),
        ("n^-0.999999999", [], "0", "log(n)/n", "inconsistent"),
        ("floor(n)^-0.999999999", [], "0", "log(n)/n", "inconclusive"),
        ("log(floor(n))", [], "0", "n^1e-9", "inconclusive"),
        ("1/n+1e-5000", [], "0", "1/n", "inconsistent"),
        ("1+1e-80*log(log(n))", [], "0", "1", "inconsistent"),
        ("log(log(log(n)))", [], "0", "1", "inconclusive"),
        ("1/log(log(n))", [], "0", "1", "consistent but not sharp"),
        ("tan(n)", [], "0", "1", "inconclusive"),
        ("log(abs(sin(n)))", [], "0", "1", "inconclusive"),
        ("sin(n)*log(log(n))", [], "0", "1", "inconclusive"),
        ("sin(n)*log(n)", [], "0", "1", "inconsistent"),
        ("sin(n)/log(n)", [], "0", "1", "consistent but not sharp"),
        ("(-1)^n", [], "0", "1", "bounded, oscillating"),
        ("floor(log(log(n)))", [], "0", "1", "inconclusive"),
        ("n*(floor(sqrt(n))+1-ceil(sqrt(n)))", [], "0", "1", "inconsistent"),
        ("n*sin(pi*n)", ["n=0.5..9"], "0", "1", "inconsistent"),
        ("log(binomial(n,(n-1)/2))", ["n=3,5"], "n*log(2)", "log(n)", "consistent and sharp"),
        ("1/n", ["n=1,5"], "0", "sin(pi*n/2)/n", "inconclusive"),
        ("exp(exp(n))", ["n=1,2"], "0", "1", "inconclusive"),
    ],
)
def test_claims_that_mislead(expression, grids, claim, error, verdict):
    result = xb.check(expression, grids, claim=claim, error=error)
    assert result.verdict == verdict
    if result.proved:  # floor has no expansion, so the probes must decide
        result = xb.check(f"{expression}+0*floor(n)", grids, claim=claim, error=error)
        assert not result.proved and result.verdict in (verdict, "inconclusive")


@pytest.mark.parametrize("case", cases("verdicts"), ids=lambda case: case["command"])
def test_known_verdicts(cli, case, monkeypatch):
    """The file's statuses are those of the truth, which evidence has only when it is accepted."""
    if "3" in case["exit"]:  # an unclear trend is followed for half a minute, to no other end
        monkeypatch.setattr(probes, "_FARTHEST", 1000)
    result = cli(*shlex.split(case["command"]), "--accept-evidence")
    assert str(result.status) in case["exit"].split()
    assert not case["must not say"] or case["must not say"] not in result.out.split("\n\n")[-1]


@pytest.mark.parametrize(
    "expression, limit, fraction",
    [
        ("pi+1/sqrt(log(n))+1/log(n)^1.3", "pi", None),
        ("1/3+log(log(n))/log(n)", "1/3", None),
        ("1/3+exp(-200)+1/n", "1/3", None),
        ("1/3+n^-0.01", "1/3", Fraction(1, 3)),
    ],
)
def test_only_confirmed_digits_are_printed(expression, limit, fraction):
    result = xb.check(expression.replace("n)", "floor(n))") + "+0*floor(n)", claim="0", error="1")
    digits = len(result.constant.replace(".", "").lstrip("0"))
    assert (result.constant, result.fraction) == (xb.Real(limit).digits(digits), fraction)


def test_rows(cli):
    result = cli(
        "check",
        "1/n+3/n^2",
        "n=10,20",
        "--claim",
        "1/n",
        "--error",
        "1/n",
        "--digits",
        3,
        "--format",
        "json",
    )
    assert result.status == 0
    assert json.loads(result.out)["rows"][1] == {
        "n": "20",
        "value": "0.0575",
        "claim": "0.0500",
        "residual": "0.00750",
        "residual/error": "0.150",
        "order": "2.0000",
    }


def test_the_default_grid_keeps_to_where_there_are_values():
    result = xb.check("entropy", "p=300/n", claim="0", error="log(n)/n")
    assert result.rows[0][0] == "1000"
    assert "starts after n=100" in result.notes[0]


@pytest.mark.parametrize(
    "args, message",
    [
        ("expand redundncy", "did you mean 'redundancy'?"),
        ("expand redundancy p=2", "p must be from 0 to 1, got 2"),
        ("expand redundancy a=1", "both a and b"),
        ("expand minimax_regret p=1/2", "takes no variable"),
        ("expand regret --order -1", "order must be a whole number from 0"),
        ("check redundancy --order 1", "give the rate"),
        ("check 1/n --claim 0", "both --claim and --error"),
        ("check 1/n n=5,3 --claim 0 --error 1", "rise from row to row"),
        ("check 1/n --claim 0 --error 0", "must not be 0"),
    ],
)
def test_bad_input(cli, args, message):
    result = cli(*args.split())
    assert result.status == 2
    assert message in result.err


def test_a_root_of_a_sum_joins_that_sum_in_a_denominator():
    expansion = xb.expand("t_pdf(1/2,log(7)) + 1/n", 1)
    constant = xb.evaluate(str(expansion), n=4) - "1/4"
    assert constant.digits(25) == xb.t_pdf("1/2", "log(7)").digits(25)
