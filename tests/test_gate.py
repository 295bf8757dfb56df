"""Other libraries' names, and `audit` with scaled errors."""

import math
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from numbers_for_tests import mp

import exactbeta as xb
from exactbeta.quantities.foreign import FOREIGN

AT = {"a": 2.5, "b": 1.25, "x": 0.375, "q": 0.25, "m": 2, "n": 7, "k": 3, "p": 0.5, "u": 3, "v": 5}


@pytest.mark.parametrize("pair", [x for x in FOREIGN if x.library == "mpmath"], ids=str)
def test_mpmaths_names(pair):
    theirs = eval("mp." + pair.theirs, {"mp": mp}, AT)
    ours = eval("xb." + pair.ours, {"xb": xb}, AT)
    assert float(ours) == float(theirs)


@pytest.mark.parametrize("pair", [x for x in FOREIGN if x.library == "scipy.special"], ids=str)
def test_scipys_names(pair):
    special = pytest.importorskip("scipy.special")
    theirs = eval("special." + pair.theirs, {"special": special}, AT)
    assert float(eval("xb." + pair.ours, {"xb": xb}, AT)) == pytest.approx(theirs, rel=1e-9)


def test_a_foreign_name_is_translated(cli):
    result = cli("eval", "ibeta(2,3,0.5)")
    assert result.status == 2 and "ibeta(a,b,x) in Boost.Math is cdf(x,a,b) here" in result.err


def test_a_known_function_stands_alone(cli):
    result = cli("audit", "--against", "mpmath:loggamma", "x=3..90", "--count", 9)
    assert result.status == 0 and "log_gamma(x) against mpmath:loggamma(x)" in result.out


def test_keywords_whole_literals_and_methods():
    Path("shapes.py").write_text(
        "class Law:\n"
        "    def __init__(self, count, exact=False):\n"
        "        assert type(count) is int and exact is True\n"
        "        self.count = count\n"
        "    def times(self, *, by):\n"
        "        return self.count * by\n"
    )
    result = xb.audit("2*x", "shapes:Law(2, exact=True).times(by=x)", "x=1..9", count=9)
    assert result.correct == result.rows == 9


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


def test_the_recipe_for_a_ci(cli):
    """The two commands of docs/audit.md, on a function as it was and with a planted regression."""
    page = (Path(__file__).parent.parent / "docs/audit.md").read_text()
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


def test_a_function_that_aborts_is_reported_with_its_row(cli):
    Path("fragile.py").write_text("import os\ndef f(x):\n    return os._exit(9) if x == 2 else x\n")
    result = xb.audit("1*x", "fragile:f", "x=3,2", count=12)
    assert 0 < result.exceptions < 12 and result.worst()[0]["inputs"] == {"x": "2.0"}
