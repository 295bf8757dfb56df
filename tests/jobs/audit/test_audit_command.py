"""The audit command, on files and on functions."""

import json
import math
from fractions import Fraction
from pathlib import Path

import pytest

import exactbeta as xb


def audit(cli, expression, text, *options):
    Path("in.csv").write_text(text)
    result = cli(
        "audit", expression, "--from", "in.csv", "--against", "got", *options, "--format", "json"
    )
    return result.status, json.loads(result.out)


def test_ulps(cli):
    """1/3 lies a third of an ulp above its nearest double."""
    third = 1 / 3
    values = [third + k * math.ulp(third) for k in (0, 1, -2)]
    text = "regime,x,got\n" + "".join(f"r{i % 2},3,{v!r}\n" for i, v in enumerate(values))
    status, report = audit(cli, "1/x", text, "--float", "binary64")
    assert (status, report["rows"], report["failures"], report["correctly_rounded"]) == (1, 3, 1, 1)
    assert (report["max_error"], report["rms_error"]) == ("2.333", "1.414")
    assert report["regimes"]["r1"]["max_error"] == "0.667"
    assert (report["worst"][0]["expected"], report["worst"][0]["got"]) == (
        repr(third),
        repr(values[2]),
    )
    assert audit(cli, "1/x", text, "--float", "binary64", "--max-error", "7/3")[0] == 0


@pytest.mark.parametrize(
    "expression, x, got, failures, error",
    [
        ("exp(x)", 1000, "Infinity", 0, "0.000"),
        ("log(x)", 0, "-INF", 0, "0.000"),
        ("log(x)", 0, "inf", 1, "Infinity"),
        ("exp(x)", 1, "inf", 1, "Infinity"),
        ("exp(x)", -1e10, "0", 0, "0.000"),
        ("x-1", 1, "1.5e-323", 1, "3.000"),
        ("x-1", 1, "0x1p+0", 1, "2.024e323"),
        ("x", 1, "1.0000000000000002D0", 0, "1.000"),
        ("x-2^-200", 1.5, "1.5000000000000002", 1, "1.000"),
        ("x", 1, "NaN", 1, None),
    ],
)
def test_edges(cli, expression, x, got, failures, error):
    status, report = audit(cli, expression, f"x,got\n{x},{got}\n", "--float", "binary64")
    assert (status, report["failures"], report["max_error"]) == (failures, failures, error)


def test_printed_decimals(cli):
    text = "x;got\n1;3,1416\n1;3,14150\n0,1;0,31\n0,001;0,00\n"
    status, report = audit(cli, "pi*x", text, "--decimal", "--per-cell")
    assert (status, report["failures"], report["correctly_rounded"]) == (1, 1, 3)
    assert (report["worst"][0]["error"], report["worst"][0]["expected"]) == ("9.265", "3.14159")


def test_the_reading_must_be_stated(cli):
    Path("in.csv").write_text("x,got\n1,1\n")
    result = cli("audit", "gamma", "--from", "in.csv", "--against", "got")
    assert result.status == 2
    assert "--float binary64" in result.err and "--decimal" in result.err


def test_a_python_function(cli):
    Path("mine.py").write_text("def ratio(b, a):\n    return a / (a + b) if a < 30 else 1 / 0\n")
    result = cli(
        "audit", "mean", "--against", "mine:ratio(b,a)", "--regime", "whole", "--format", "json"
    )
    report = json.loads(result.out)
    assert result.status == 1
    assert report["exceptions"] == report["failures"] == 1000 - report["correctly_rounded"] > 0
    assert report["worst"][0]["got"].startswith("raised ZeroDivisionError")
    assert (
        xb.audit("mean", lambda a, b: Fraction(a) / (Fraction(a) + Fraction(b)), count=99).correct
        == 99
    )
    assert "cannot load" in cli("audit", "mean", "--against", "nowhere:f(a,b)").err


def test_an_unruly_function(cli):
    Path("unruly.py").write_text(
        "import time\ndef f(x):\n    print(x)\n    time.sleep(99*(x==2))\n    raise SystemExit\n"
    )
    Path("in.csv").write_text("x\n1\n2\nfoo\n")
    options = "--from in.csv --float binary64 --timeout 1 --keep-going --format json"
    report = json.loads(cli("audit", "gamma", "--against", "unruly:f", *options.split()).out)
    assert (report["exceptions"], report["unjudged"]) == (2, 1)
    assert "timeout" in report["worst"][1]["got"]
