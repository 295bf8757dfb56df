"""A gate lets rounding noise pass, and stops what is really worse."""

import json
import math
import random
import re
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT
from numbers_for_tests import needs

import exactbeta as xb

INPUTS = [2 + k / 7 for k in range(300)]
RECORD = "--from", "new.csv", "--against", "got", "--float", "binary64", "--rows", "old.csv"
GATE = "--from", "new.csv", "--against", "got", "--baseline", "old.csv"


def write(seed, ulps=lambda index: 50, order=iter):
    """Square roots with random errors of about so many ulps, in three regimes."""
    draw, lines = random.Random(seed), []
    for index, x in enumerate(INPUTS):
        got = math.sqrt(x) + math.ulp(math.sqrt(x)) * round(draw.gauss(0, ulps(index)))
        lines.append(f"r{index % 3},{x!r},{got!r}\n")
    Path("new.csv").write_text("regime,x,got\n" + "".join(order(lines)))


@pytest.fixture
def gate(cli):
    write(0)
    assert cli("audit", "sqrt(x)", *RECORD).status == 1
    return lambda *more: cli("audit", "sqrt(x)", *GATE, *more)


@pytest.mark.parametrize("seed", range(1, 5))
def test_fresh_noise_passes_in_any_order(gate, seed):
    write(seed, order=reversed)
    assert gate().status == 0


def test_one_gross_row_fails_and_is_listed_first(gate):
    write(0, lambda index: 1e5 if index == 17 else 50)
    old_error = Path("old.csv").read_text().split(f",{INPUTS[17]!r},")[1].split(",")[2]
    result = gate()
    header, first = result.out.split("\n\n")[2].splitlines()[:2]
    assert result.status == 1 and "1 of 300 rows fail" in result.out and "old error" in header
    assert first.startswith("line 19") and old_error in first.split()


@pytest.mark.parametrize("has_outlier", [False, True])
def test_a_regime_that_is_ten_times_worse_fails(cli, has_outlier):
    """Even where one awful row of the baseline excuses each row by itself."""
    write(0, lambda index: 1e9 if index == 1 and has_outlier else 50)
    cli("audit", "sqrt(x)", *RECORD)
    write(1, lambda index: 500 if index % 3 == 1 else 50)
    result = cli("audit", "sqrt(x)", *GATE)
    assert result.status == 1 and "as a whole: r1." in result.out


def test_an_awful_row_does_not_excuse_a_new_one(cli):
    write(0, lambda index: 1e12 if index == 1 else 50)
    cli("audit", "sqrt(x)", *RECORD)
    write(0, lambda index: 1e12 if index in (1, 4) else 50)
    assert "1 of 300 rows fail" in cli("audit", "sqrt(x)", *GATE).out


def test_a_baseline_is_updated_in_place(gate):
    write(1, lambda index: 5000)
    assert gate("--rows", "old.csv").status == 1
    assert gate().status == 0


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (lambda lines: lines[1:], "lack 1 of the baseline's rows"),
        (lambda lines: [*lines, lines[0]], "no such row"),
        (lambda lines: [*lines, "r0,1.0,1.0\n"], "no such row"),
    ],
)
def test_the_results_must_have_the_baselines_rows(gate, order, words):
    before = Path("old.csv").read_text()
    write(0, order=order)
    result = gate("--rows", "old.csv")
    assert result.status == 2 and words in result.err and Path("old.csv").read_text() == before


def test_a_count_is_right_or_wrong():
    """The median of Binomial(100, 1/2) is 50."""
    options = {"source": "new.csv", "float": "binary64", "max_error": 1e20}

    def audit(got, **more):
        Path("new.csv").write_text(f"n,got\n100,{got}\n")
        return xb.audit("binomial_quantile(1/2,n,1/2)", "got", **options | more)

    wrong = audit(53, rows="old.csv")
    assert (wrong.failures, wrong.unit, wrong.data()["max_error"]) == (1, "counts", "3.000")
    assert [got for got in range(49, 55) if audit(got, baseline="old.csv")] == [50, 53]


def test_zero_may_stand_for_a_subnormal_value_only():
    """The least normal double is e^-708.396..."""
    Path("new.csv").write_text("x,got\n-708.3,0\n-708.5,0\n-740,-0.0\n-741,1e-310\n")
    options = {"source": "new.csv", "float": "binary64"}
    assert xb.audit("exp(x)", "got", **options).failures == 4
    result = xb.audit("exp(x)", "got", flush_to_zero=True, **options)
    assert {row["inputs"]["x"] for row in result.worst()[: result.failures]} == {"-708.3", "-741.0"}


@pytest.mark.parametrize(("digits", "status"), [(6, 2), (15, 2), (17, 0)])
def test_floats_that_were_cut_short_get_a_message(cli, digits, status):
    Path("new.csv").write_text("x,got\n" + "".join(f"{k},{k**0.5:.{digits}g}\n" for k in range(99)))
    result = cli("audit", "sqrt(x)", *RECORD)
    assert result.status == status and Path("old.csv").exists() == (status == 0)
    assert (f"only {digits} digits" in result.err) == (status == 2)


@needs("cc")
def test_a_sum_in_another_order_passes(cli):
    """The series of e^x cancels at a negative x, so its errors are large."""
    Path("series.c").write_text(
        """#include <stdio.h>
        int main(void) {
            puts("x,got");
            for (int i = 1; i <= 300; i++) {
                double x = -i / 37.0, term = 1, sum = 1;
                for (int k = 1; k < 60; k++) sum += term = STEP;
                printf("%a,%a\\n", x, sum);
            }
        }"""
    )
    for step, options, status in ("term*x/k", RECORD, 1), ("term*(x/k)", GATE, 0):
        subprocess.run(f"cc '-DSTEP={step}' series.c && ./a.out > new.csv", shell=True, check=True)
        assert cli("audit", "exp(x)", *options).status == status


def test_the_results_must_have_the_baselines_variables(cli):
    Path("new.csv").write_text("n,p,got\n1,0,0.6931471805599453\n")
    assert cli("audit", "redundancy", *RECORD).status == 0
    Path("new.csv").write_text("n,p,a,b,got\n1,0,1,1,0.6931471805599453\n")
    result = cli("audit", "redundancy", *GATE)
    assert result.status == 2 and "the baseline has" in result.err


@needs("Rscript")
def test_the_recipe_for_r(cli):
    [script] = re.findall(r"```r\n(.*?)```", (ROOT / "docs/audit.md").read_text(), re.DOTALL)
    column = "log_gamma(x)"
    cli("golden", column, "x=0.5..100", "--count", 100, "--template", "$x", "-o", "inputs.txt")

    def run(script, options):
        Path("results.R").write_text(script.replace("results.csv", "new.csv"))
        subprocess.run(["Rscript", "results.R"], check=True)
        return cli("audit", column, *options)

    assert run(script, RECORD).status in (0, 1)
    assert run(script, GATE).status == 0
    assert run(script.replace("lgamma(x)", "lgamma(x) * (1 + 1e-13)"), GATE).status == 1
    cut = 'x <- 1:100 / 7; write.csv(data.frame(x, got = lgamma(x)), "new.csv")'
    assert "only 15 digits" in run(cut, RECORD).err


@pytest.mark.parametrize("format", ["json", "jsonl", "json-columns"])
def test_infinity_in_json_is_spelled_as_in_javascript(cli, format):
    assert '"-Infinity"' in cli("table", "log(x)", "x=0,1", "--format", format).out


def test_an_infinite_error_in_the_report(cli):
    Path("new.csv").write_text("regime,x,got\ninf,4,inf\n")
    report = json.loads(cli("audit", "sqrt(x)", *RECORD, "--format", "json").out)
    [row] = report["worst"]
    assert (report["max_error"], row["got"], row["regime"]) == ("Infinity", "Infinity", "inf")
