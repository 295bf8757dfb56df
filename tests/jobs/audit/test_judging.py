"""How an audit measures errors, and which rows it fails."""

import json
import math
from pathlib import Path

import pytest
from conftest import ROOT

import exactbeta as xb

INPUTS = ROOT / "tests" / "inputs"


def printed(text, expression="x", **options):
    Path("in.csv").write_text("x,got\n" + text.replace(" ", "\n"))
    return xb.audit(expression, "got", source="in.csv", decimal=True, **options)


def test_zeros_fail_in_a_column_of_significant_digits():
    result = xb.audit("sf", "sf", source=INPUTS / "audit-underflow-zeros.csv", decimal=True)
    assert (result.failures, result.correct) == (4, 3)
    assert {row["got"] for row in result.worst()} == {"0"}
    assert "6 significant digits" in result.unit


def test_bare_digits_fail_in_a_column_of_decimals():
    result = xb.audit("cdf", "cdf", source=INPUTS / "audit-bare-0-and-1.csv", decimal=True)
    assert [(row["got"], row["expected"]) for row in result.worst()] == [
        ("0", "0.5248"),
        ("0", "0.3483"),
        ("1", "0.9163"),
    ]


@pytest.mark.parametrize(
    "text, failures",
    [
        ("1/3,0.3333 1/2,0.5 1/30,0.0333 1e-9,0 1,1", 0),
        ("1/3,0.3333 1/2,0.5 1/30,0.03333 1e-9,1e-09 0,0", 0),
        ("1/3,0.3333 1/30,0.03333 0.9996,1", 1),
        ("1/3,0.3333 1/30,0.03333 0,1e-30", 1),
        ("1e9/3,3.333e8 1e5/3,3.333e4 1e5/7,1e4", 1),
    ],
)
def test_dropped_zeros_are_not_a_lower_precision(text, failures):
    result = printed(text)
    assert (result.failures, result.correct) == (failures, result.rows - failures)


def test_mixed_precisions_are_asked_about():
    text = "1/3,0.333333 2/3,0.667 1/7,0.142857"
    with pytest.raises(xb.InputError, match=r"line 3: 0\.667 is right only at fewer digits"):
        printed(text)
    assert [printed(text, **how).failures for how in ({"per_cell": True}, {"digits": 3})] == [0, 0]
    assert printed(text, decimals=6).failures == 1


def test_an_empty_value_is_a_nan(cli):
    options = ["--from", INPUTS / "pandas-nan.csv", "--float", "binary64", "--format", "json"]
    result = cli("audit", "log_gamma", "--against", "got", *options)
    assert (result.status, json.loads(result.out)["nans"]) == (1, 1)


def test_a_result_is_true_only_if_it_passed():
    assert not xb.audit("gamma", math.exp, "x=3..9", count=9)
    assert xb.audit("gamma", math.gamma, "x=3..9", count=9, max_error=99)
    assert not xb.check("1/n", claim="0", error="1/n^2")
    assert xb.check("1/n", claim="0", error="1/n")


@pytest.mark.parametrize(
    "expression, status",
    [("cdf(1/2+t/(2*sqrt(v+t^2)),v/2,v/2)", 0), ("(sin(t)^2+cos(t)^2)*v/4", 3)],
)
def test_an_error_of_exactly_the_limit_does_not_end_the_run(cli, expression, status):
    Path("in.csv").write_text("v,t,got\n1,-1,0.25000000000000006\n1,-1,0.25\n")
    result = cli("audit", expression, "--from", "in.csv", "--against", "got", "--float", "binary64")
    assert (result.status, "0 of 2 rows fail" in result.out) == (status, True)
    assert ("Undecided" in result.out) == bool(status)


def sloppy_exp(x):
    """Its argument is off by an ulp or so, and past 600 it has a bug."""
    return math.exp(x * (1 + 2**-52)) * (1 + 1e-9 * (x > 600))


def test_scaled_errors_tell_a_bug_from_conditioning():
    """The condition of exp is |x|."""
    assert not xb.audit("exp(x)", sloppy_exp, "x=100..600", count=40)
    assert xb.audit("exp(x)", sloppy_exp, "x=100..600", count=40, max_scaled_error=4)
    result = xb.audit("exp(x)", sloppy_exp, "x=100..700", count=60, max_scaled_error=4, worst=60)
    rows = result.worst()
    bugs = [row for row in rows if float(row["inputs"]["x"]) > 600]
    assert 0 < len(bugs) == result.failures and rows[: len(bugs)] == bugs
    for row in rows:
        assert float(row["condition"]) == pytest.approx(float(row["inputs"]["x"]), abs=1e-3)


def test_nans_do_not_crowd_out_the_worst_finite_rows():
    result = xb.audit("3*x", lambda x: math.nan if x > 2 else x, "x=1..9", count=90, worst=3)
    assert [row["error"] == "nan" for row in result.worst()] == [False] * 3 + [True] * 3


def test_a_search_climbs_within_the_grid():
    def worsening(x):
        return x * (1 + 1e-12 * x * x)

    before, after = (
        xb.audit("1*x", worsening, "x=1..1000", count=3, regimes="ordinary", search=n)
        for n in (0, 150)
    )
    assert after.rows == before.rows + 150
    assert (
        float(before.worst()[0]["inputs"]["x"])
        < 500
        < float(after.worst()[0]["inputs"]["x"])
        <= 1000
    )
