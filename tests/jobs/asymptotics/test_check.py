"""`check`: its verdicts, constants and rows."""

import json
import shlex
from fractions import Fraction

import pytest
from numbers_for_tests import cases

import exactbeta as xb
from exactbeta.jobs.asymptotics import probes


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
            "redundancy+0*log(log(n))",
            "1/n",
            "consistent but not sharp: the residual is exactly 0",
            0,
        ),
        ("0", LAW, "1/n", "inconsistent", 1),
        pytest.param("3/n", LAW, "1/n", "inconsistent", 1, marks=pytest.mark.slow),
        ("3/10", "log(pi*n/2)/2", "1/n", "inconsistent", 1),
        ("3/10", f"{LAW}-0.03174603176/n", "1/n^2", "inconsistent", 1),
        ("3/10", "0.5000000001*log(n)", "1", "inconsistent", 1),
        ("3/10", LAW, "1/(n*log(n))", "inconsistent", 1),
        ("3/10", LAW, "1/(n*log(log(n)))", "inconsistent", 1),
        ("3/10", f"{LAW}+sin(n)/n", "1/n", "consistent: residual/error is bounded", 0),
        (
            "3/10",
            f"{LAW}+sin(n)/n+0*log(log(n))",
            "1/n",
            "bounded, oscillating between about -1.04 and 0.97",
            0,
        ),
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
        ("log(n)/(log(n)+1e9)+0*log(log(n))", [], "0", "1", "inconclusive"),
        ("n^-0.999", [], "0", "log(n)/n", "inconsistent"),
        ("n^-0.999999999", [], "0", "log(n)/n", "inconsistent"),
        ("n^-0.999999999+0*log(log(n))", [], "0", "log(n)/n", "inconclusive"),
        ("log(n)+0*log(log(n))", [], "0", "n^1e-9", "inconclusive"),
        ("1/n+1e-5000", [], "0", "1/n", "inconsistent"),
        ("1+1e-80*log(log(n))", [], "0", "1", "inconsistent"),
        ("log(log(log(n)))", [], "0", "1", "inconclusive"),
        ("1/log(log(n))", [], "0", "1", "consistent but not sharp"),
        ("tan(n)", [], "0", "1", "inconclusive"),
        ("log(abs(sin(n)))", [], "0", "1", "inconclusive"),
        ("sin(n)*log(log(n))", [], "0", "1", "inconclusive"),
        ("sin(n)*log(n)", [], "0", "1", "inconsistent"),
        ("sin(n)/log(n)", [], "0", "1", "consistent but not sharp"),
        ("(-1)^n+0*log(log(n))", [], "0", "1", "bounded, oscillating"),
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
    if result.proved:  # ln ln n has no expansion, so the probes must decide
        result = xb.check(f"{expression}+0*log(log(n+2))", grids, claim=claim, error=error)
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
