"""An audit passes only what it has measured."""

import json
import math
from pathlib import Path

import numpy
import pytest
from conftest import ROOT, process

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


@pytest.mark.parametrize("format, kind", [("binary32", numpy.float32), ("binary16", numpy.float16)])
def test_a_function_is_called_in_the_audited_format(format, kind):
    seen = set()

    def cube(x):
        seen.add(type(x))
        return x * x * x * x * x

    result = xb.audit("x^5", cube, "x=1..2", float=format, count=100, regimes="ordinary")
    assert seen == {kind}
    assert result.correct < 80  # in doubles, nearly all would be


def test_a_wider_result_is_noted():
    result = xb.audit("exp(x)", numpy.float64, "x=1..2", float="binary32", count=3)
    assert result.notes == ["the function returned float64, which was rounded to binary32"]


def test_a_result_is_true_only_if_it_passed():
    assert not xb.audit("gamma", math.exp, "x=3..9", count=9)
    assert xb.audit("gamma", math.gamma, "x=3..9", count=9, max_error=99)
    assert not xb.check("1/n", claim="0", error="1/n^2")
    assert xb.check("1/n", claim="0", error="1/n")


def test_parameters_with_the_variables_names_are_bound_by_name():
    for function in (lambda b, x, a: x * a / b, lambda u, v, w: u * v / w):
        assert xb.audit("x*a/b", function, ["x=9..10", "a=1..2", "b=1..2"], count=6, max_error=3)
    with pytest.raises(xb.InputError, match="give it all their names"):
        xb.audit("cdf", lambda a, b, t: 0)


@pytest.mark.parametrize(
    "expression, grid",
    [
        ("log(x)", "x=-100..0.4"),
        ("log(3-x)", "x=1..1e9"),
        ("entropy", "p=0.5..1.001"),
        ("beta", "a=-1,1"),
        ("minimax_regret", "n=-1..9"),
    ],
)
def test_a_grid_is_not_clipped_to_the_domain(expression, grid):
    with pytest.raises(xb.InputError, match="reaches outside the domain"):
        xb.audit(expression, lambda *args: 0.0, grid, count=5)


def test_an_open_end_or_a_bound_between_counts_is_no_clipping():
    for column, grids in [
        ("beta", "a=0..9"),
        ("gamma", "x=-9..0"),
        ("regret", ["n=1..9", "k=0..9"]),
    ]:
        assert len(list(xb.golden(column, grids, count=5))) == 5


@pytest.mark.parametrize(
    "expression, status",
    [("cdf(1/2+t/(2*sqrt(v+t^2)),v/2,v/2)", 0), ("(sin(t)^2+cos(t)^2)*v/4", 3)],
)
def test_an_error_of_exactly_the_limit_does_not_end_the_run(cli, expression, status):
    Path("in.csv").write_text("v,t,got\n1,-1,0.25000000000000006\n1,-1,0.25\n")
    result = cli("audit", expression, "--from", "in.csv", "--against", "got", "--float", "binary64")
    assert (result.status, "0 of 2 rows fail" in result.out) == (status, True)
    assert ("Undecided" in result.out) == bool(status)


@pytest.mark.parametrize("extra", [[], ["--timeout", 20]])
def test_a_function_that_prints_from_c(extra):
    Path("noisy.py").write_text(
        "import ctypes, os\nc = ctypes.CDLL(None)\nc.puts(b'loading')\n"
        "def f(x):\n    c.puts(b'hello')\n    os.write(1, b'raw')\n    return x + x\n"
    )
    args = ["2*x", "--against", "noisy:f", "--count", 5, "--format", "json", *extra]
    result = process("audit", *args, timeout=60)
    assert (result.status, json.loads(result.out)["correctly_rounded"]) == (0, 5)
    assert result.err.count("hello") == 5
