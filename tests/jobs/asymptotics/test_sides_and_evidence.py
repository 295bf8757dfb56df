"""What a check's verdict is about, and what it rests on."""

import json
import shlex

import pytest

import exactbeta as xb


def test_a_pole_in_a_row_does_not_change_the_side(cli):
    result = cli("check", "exp(1/x)/(1-100*x)", "--limit", "x=0", "--claim", 0, "--error", "x")
    assert result.status == 1 and "passes over" in result.err
    assert "\ndisproved: exp(1/x)/(1-100*x) = 0 + O(x) as x -> 0 from above.\n" in result.out
    with pytest.raises(xb.DomainError, match=r"x=0\.01"):
        xb.check("exp(1/x)/(1-100*x)", "x=0.1,0.01", limit="x=0", claim="0", error="x")


@pytest.mark.parametrize(
    "expression, grids, limit, side, holds",
    [
        ("exp(1/x)", [], "x=0-", "below", True),
        ("exp(1/x)", ["x=-0.1,-0.01"], "x=0", "below", True),
        ("exp(1/x)", ["x=0.1,0.01"], "x=0", "above", False),
        ("sqrt(-x)", [], "x=0", "below", False),
        ("exp(1/x)/sqrt(1e-9-x)", [], "x=0", "above", False),
        ("floor(1/x)*x^2+sqrt(-x)^3", [], "x=0", "below", True),
    ],
)
def test_the_side_is_stated(expression, grids, limit, side, holds):
    result = xb.check(expression, grids, limit=limit, claim="0", error="x", accept_evidence=True)
    assert result.statement.endswith(f"as x -> 0 from {side}") and result.ok == holds


def test_a_side_that_was_chosen_is_kept():
    with pytest.raises(xb.DomainError):
        xb.check("sqrt(-x)", limit="x=0+", claim="0", error="1")
    with pytest.raises(xb.DomainError):
        xb.check("x", limit="x=0", claim="sqrt(-x)", error="1")
    with pytest.raises(xb.DomainError, match="near its limit"):
        xb.check("x", "x=0.1,0.01", limit="x=0-", claim="0", error="1")
    with pytest.raises(xb.DomainError):
        xb.expand("sqrt(-x)", limit="x=0+")
    with pytest.raises(xb.DomainError, match="-inf all the way"):
        xb.expand("log(max(0,-x))", limit="x=0")


def test_expand_states_its_side_and_its_signs(cli):
    result = cli("expand", "abs(a)*q*sqrt(1-x)", "--limit", "x=1")
    assert result.err.endswith("as x -> 1 from below, for fixed a > 0 and 0 < q < 1\n")
    assert str(xb.expand("abs(x)", limit="x=0-")) == "-x"


@pytest.mark.parametrize("error, accepted, way", [("1/n", 0, "for"), ("1/n^2", 1, "against")])
def test_evidence_does_not_exit_like_a_proof(cli, error, accepted, way):
    args = "check", "1/(n+0*log(log(n)))", "n=10,100", "--claim", 0, "--error", error
    result = cli(*args)
    assert (
        result.status == 3
        and f"\nundecided, with evidence {way}: 1/(n+0*log(log(n))) =" in result.out
    )
    assert cli(*args, "--accept-evidence") == result._replace(status=accepted)
    assert not xb.check("1/(n+0*log(log(n)))", "n=10", claim="0", error=error)
    lenient = xb.check("1/(n+0*log(log(n)))", "n=10", claim="0", error=error, accept_evidence=True)
    assert bool(lenient) == (accepted == 0)


def test_a_table_of_checks_exits_like_its_worst(cli):
    args = ["check", "a/(n+0*log(log(n)))", "a=1,2", "n=10,100", "--claim", 0, "--error", "1/n"]
    assert (cli(*args).status, cli(*args, "--accept-evidence").status) == (3, 0)
    assert cli("check", "n^a", "a=-1,1", "n=10", "--claim", 0, "--error", 1).status == 1


@pytest.mark.parametrize(
    "extra, grid, words",
    [
        ("0", "n=16..1e6:*16", "rises from"),
        ("0", "n=16", "is 16.0"),
        ("0", "n=15..18", "is 16.0"),
        ("1/n^2", "n=16..1e6:*16", "rises from"),
        ("1/n", "n=16..1e6:*16", "rises from"),
        ("sin(n)/n", "n=16..1e6:*16", "rises from"),
    ],
)
def test_evidence_never_contradicts_the_rows(extra, grid, words):
    """The two sides differ by 1 at the powers of two, which the probes miss."""
    value, claim = f"floor(log2(n))+1+{extra}", "ceil(log2(n))"
    result = xb.check(value, grid, claim=claim, error="1/n", accept_evidence=True)
    assert result.status == 3 and f"in the rows, residual/error {words}" in result.summary
    assert "exactly 0" not in result.summary and result.constant is None


def test_without_far_values_the_rows_trend_is_given():
    result = xb.check("exp(exp(n))", "n=1,2", claim="0", error="1")
    assert result.status == 3  # e^e = 15.154..., and e^(e^2) = 1618.17...
    assert "rises from 15.154" in result.summary and " to 1618.17" in result.summary


def test_a_file_states_the_claim(cli):
    args = shlex.split("check a/n a=2 n=10 --claim 0 --error 1 --little-o --format json")
    stated = json.loads(cli(*args).out)["provenance"]["claim"]
    assert stated == "proved: a/n = 0 + o(1) as n -> inf, with a=2"


@pytest.mark.parametrize(
    "args, message",
    [
        ("a/n a=1,2 --digits 5", "--digits is for the rows of one check"),
        ("a/n a=1,2 --decimals 5", "--decimals is for"),
        ("a/n a=1,2 --round nearest", "--round is for"),
        ("a/n a=1,2 --plot p.png", "--plot is for"),
        ("a/n a=1 a=2", "more than once"),
        ("1/x x=10", "nothing depends on n"),
        ("p*e p=e e=10,100 --limit e=inf", "must come after"),
    ],
)
def test_what_would_be_ignored_is_an_error(cli, args, message):
    result = cli("check", *args.split(), "--claim", 0, "--error", 1)
    assert result.status == 2 and message in result.err
