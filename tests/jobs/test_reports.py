"""The posterior and coding reports, and the pictures."""

import csv
import json
import re
import sys

import pytest
from matplotlib.image import imread


def lines(result):
    assert result.status == 0
    return {
        label: values for label, *values in (re.split("  +", x) for x in result.out.splitlines())
    }


@pytest.mark.parametrize("args", [("posterior", 750, 1000), ("coding", 128, "1/2", "--heads", 3)])
def test_a_report_in_csv_has_the_cells_that_it_has_in_json(cli, args):
    rows = [*csv.DictReader(cli(*args, "--format", "csv").out.splitlines())]
    expected = json.loads(cli(*args, "--format", "json").out)["rows"]
    assert [{**row, "expression": ""} for row in rows] == [
        {**x, "expression": ""} for x in expected
    ]


def test_one_head(cli):
    report = lines(cli("posterior", 1, 1, "--digits", 4, "--level", "1/2"))
    assert report["prior"] == ["Beta(1, 1) (uniform)"]
    assert report["mean"] == report["chance of a head next"] == ["0.6667"]
    assert report["lower quartile"] == report["50% interval, lower end"] == ["0.5000"]
    assert report["chance that the rate exceeds 1/2"] == ["0.7500"]
    assert report["unlearnable part (expected entropy)"] == ["0.7213 bits", "0.5000 nats"]
    assert report["surprisal of a tail"] == ["1.585 bits", "1.099 nats"]


def test_a_line_without_a_value_is_undefined(cli):
    assert lines(cli("posterior", 0, 0, "--prior", "jeffreys"))["mode"] == ["undefined"]
    assert lines(cli("coding", 0, "1/2"))["extra cost per trial"] == ["undefined"] * 2


def test_coding(cli):
    report = lines(cli("coding", 128, "1/2", "--heads", 64, "--decimals", 3))
    assert report["expected length, rate known"][0] == "128.000 bits"
    assert report["extra cost (redundancy)"][0] == "3.104 bits"
    assert report["message's regret"][0] == "3.829 bits"
    impossible = lines(cli("coding", 10, 0, "--heads", 1))
    assert impossible["message length, rate known"] == ["inf bits", "inf nats"]


@pytest.mark.parametrize("p", [0, 1])
def test_the_endpoint_law_holds_for_any_prior(cli, p):
    report = lines(cli("coding", "1e20", p, "--prior", "2,1/3", "--digits", 15))
    assert report["large-n approximation (endpoint law)"] == report["extra cost (redundancy)"]


def test_reports_as_data(cli):
    rows = json.loads(cli("posterior", 1, 1, "--format", "json", "--digits", 3).out)["rows"]
    assert {"quantity": "mean", "value": "0.667", "unit": "", "expression": "mean(2,1)"} in rows


@pytest.mark.parametrize(
    "args, message",
    [
        (["posterior", 3, 2], "heads must be at most the number of trials, 2, got 3"),
        (["posterior", -1, 2], "heads must be a whole number, at least 0, got -1"),
        (["posterior", 1, 2, "--prior", "jefreys"], "did you mean 'jeffreys'?"),
        (["posterior", 1, 2, "--prior", "0,1"], "a must be positive"),
        (["posterior", 1, 2, "--level", 95], "as in 0.95"),
        (["posterior", 1, 2, "--plot", "x.doc"], ".png"),
        (["coding", 10, 2], "p must be from 0 to 1, got 2"),
    ],
)
def test_bad_input(cli, args, message):
    result = cli(*args)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize(
    "command",
    [
        "posterior 1 1",
        "posterior 0 3 --prior jeffreys",
        "posterior 3e39 1e40",
        "posterior 1e30 1e30",
        "table redundancy n=1..1e6:*10 p=0,1/3",
        "table beta(n,n) n=1..1e30:*10",
        "check redundancy p=0.3 --order 1",
        "audit log_gamma(x) x=3..9 --against math:lgamma(x) --count 20 --max-error 99",
    ],
)
def test_pictures_show_curves(cli, command):
    assert cli(*command.split(), "--plot", "picture.png").status == 0
    pixels = imread("picture.png")[..., :3]
    coloured = pixels.max(axis=2) - pixels.min(axis=2) > 0.3
    assert coloured.any(axis=0).mean() > 0.5
    assert coloured.any(axis=1).mean() > 0.5


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = cli("posterior", 1, 1, "--plot", "x.png")
    assert result.status == 2
    assert "-m pip install matplotlib" in result.err
