"""A baseline excuses only what it recorded, and only if it is whole and of the same audit."""

import math
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

import exactbeta as xb

STORED = ROOT / "tests" / "stored"


def root(x):
    """As it was when the stored baselines were written."""
    return math.nan if x > 8 else math.sqrt(x) * (1 + 2**-48 * (x < 3))


def raising(kind):
    def fault():
        raise kind("at 9, sadly")

    return fault


def at_nine(fault):
    return lambda x: fault() if x == 9 else math.sqrt(x)


def record(function=root, path="old.csv", **options):
    return xb.audit("sqrt(x)", function, "x=2,5,9", count=12, rows=path, **options)


FAULTS = {
    "nan": lambda: math.nan,
    "inf": lambda: math.inf,
    "-inf": lambda: -math.inf,
    "ValueError": raising(ValueError),
    "KeyError": raising(KeyError),
}


@pytest.mark.parametrize("before", FAULTS)
def test_a_fault_excuses_only_itself(before):
    assert not record(at_nine(FAULTS[before]))
    later = FAULTS | {"wrong": lambda: -1.0, "right": lambda: 3.0}
    passed = {x for x in later if xb.audit("sqrt(x)", at_nine(later[x]), baseline="old.csv")}
    assert passed == {before, "right"}


def test_a_nan_does_not_excuse_an_abort():
    record()
    Path("aborting.py").write_text("import os\nf = lambda x: os._exit(9) if x == 9 else x**0.5\n")
    result = xb.audit("sqrt(x)", "aborting:f", baseline="old.csv")
    assert result.failures == result.exceptions > 0


@pytest.mark.parametrize("extension", ["csv", "tsv", "json", "jsonl"])
def test_a_baseline_states_its_audit(extension):
    path = f"old.{extension}"
    record(path=path, float="binary32")
    result = xb.audit("sqrt( x )", root, baseline=path)
    assert result.ok and (result.rows, result.unit, result.notes[1:]) == (
        12,
        "ulps of binary32",
        [],
    )
    assert [*result.regimes][:2] == ["ordinary", "whole"]
    with pytest.raises(xb.InputError, match="in binary32, not in binary64"):
        xb.audit("sqrt(x)", root, baseline=path, float="binary64")
    with pytest.raises(xb.InputError, match=r"of sqrt\(x\), not of log\(x\)"):
        xb.audit("log(x)", root, baseline=path)


def test_a_baseline_states_its_definitions():
    xb.audit("f(x)", root, "x=4..8", define="f(t)=sqrt(t)", count=3, rows="old.csv")
    assert xb.audit("f(x)", root, define="f(t)=sqrt(t)", baseline="old.csv")
    with pytest.raises(xb.InputError, match="is a baseline of"):
        xb.audit("f(x)", root, define="f(t)=log(t)", baseline="old.csv")


def test_pinned_variables_keep_their_places():
    Path("in.csv").write_text("y\n3\n")
    options = {"source": "in.csv", "float": "binary64", "rows": "old.csv"}
    assert xb.audit("x-y", lambda u, v: u - v, "x=1", **options)
    assert xb.audit("x-y", lambda u, v: u - v, baseline="old.csv")


@pytest.mark.parametrize(
    "damage, words",
    [
        (lambda text: text[: text.rindex("\n", 0, -1) + 1], "11 rows, but was written with 12"),
        (lambda text: text.replace(",5.0,", ",4.0,", 1), "inputs were changed"),
        (lambda text: text[text.index("regime,") :], "lacks the lines"),
        (lambda text: text.replace("# rows: 12\n", ""), "unstated number"),
        (lambda text: text.replace(",3.0,", ",3.5,"), "expects 3.5"),
    ],
)
def test_a_damaged_baseline_is_refused(damage, words):
    record()
    Path("old.csv").write_text(damage(Path("old.csv").read_text()))
    with pytest.raises(xb.InputError, match=words):
        xb.audit("sqrt(x)", root, baseline="old.csv")


@pytest.mark.parametrize("fault", ["nan", "ValueError"])
def test_a_run_without_a_value_does_not_replace_the_baseline(fault):
    record()
    before = Path("old.csv").read_text()
    with pytest.raises(xb.InputError, match=r"nothing was measured, so old\.csv was not written"):
        record(lambda x: FAULTS[fault]())
    assert (Path("old.csv").read_text(), os.listdir()) == (before, ["old.csv"])


def test_an_audit_that_skips_every_row_is_an_error(cli):
    command = ["audit", "log(x)", "--from", "in.csv", "--against", "got", "--float", "binary64"]
    Path("in.csv").write_text("x,got\n-1,nan\n-2,nan\n")
    result = cli(*command)
    assert result.status == 2 and "log(x) has no value at any row" in result.err
    Path("in.csv").write_text("x,got\n-1,nan\n1,0\n")
    result = cli(*command)
    assert result.status == 0 and "0 of 1 rows fail" in result.out


def test_a_baseline_of_nans_alone_passes_nothing():
    Path("old.csv").write_text("x,got,expected,error\n9.0,nan,3.0,nan\n")
    with pytest.raises(xb.InputError, match="nothing was measured"):
        xb.audit("sqrt(x)", root, baseline="old.csv")


def test_stored_baselines_open_whole():
    """Release 0.2.0 wrote these files. They must never be regenerated."""
    double, single = STORED / "baseline.csv", STORED / "baseline-binary32.json"
    result = xb.audit("sqrt(x)", root, baseline=double)
    assert result.ok and result.rows == 30 and result.nans > 0
    assert "cannot be known to be whole" in result.notes[0]
    assert xb.audit("sqrt(x)", root, baseline=single, float="binary32").rows == 4
    assert not xb.audit("sqrt(x)", lambda x: -1.0 if x > 8 else root(x), baseline=double)
    for expression, path, format in [
        ("log(x)", double, None),
        ("sqrt(x)", double, "binary32"),
        ("sqrt(x)", single, None),
    ]:
        with pytest.raises(xb.InputError, match="another expression or --float"):
            xb.audit(expression, root, baseline=path, float=format)


def test_the_recipe_for_a_ci(cli):
    """The two commands of docs/audit.md, on a function as it was and with a planted regression."""
    page = (ROOT / "docs/audit.md").read_text()
    record, gate = (shlex.split(x) for x in re.findall(r"^exactbeta (audit .*mylib.*)", page, re.M))

    def run(command, source):
        Path("mylib.py").write_text(f"import math\ndef log_gamma(x):\n    return {source}\n")
        done = subprocess.run(
            [sys.executable, "-B", "-m", "exactbeta", *command], capture_output=True
        )
        return done.returncode

    assert run(record, "math.lgamma(x)") == 1  # it has large errors beside its zeros
    assert run(gate, "math.lgamma(x)") == 0
    assert run(gate, "math.lgamma(x) * (1 + 1e-14 * (50 < x < 60))") == 1
