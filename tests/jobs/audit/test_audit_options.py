"""An audit's options each have an effect, and its calls have a time limit."""

import math
from pathlib import Path

import pytest

import exactbeta as xb
from exactbeta.jobs.audit import patience


@pytest.mark.parametrize(
    "options",
    [
        "--baseline in.csv --count 1000",
        "--baseline in.csv --seed 0",
        "--baseline in.csv --regime tiny",
        "--baseline in.csv x=1..9",
        "--baseline in.csv --columns x,y",
        "--baseline in.csv --search 5",
        "--baseline in.csv --from in.csv",
        "--from in.csv --float binary64 --count 1000",
        "--from in.csv --float binary64 --seed 0",
        "--from in.csv --float binary64 --regime tiny",
        "--columns x,y",
        "x=2 --search 5",
    ],
)
def test_an_option_without_an_effect(cli, options):
    Path("in.csv").write_text("x\n2\n")
    result = cli("audit", "sqrt(x)", "--against", "math:sqrt", *options.split())
    assert result.status == 2 and "has no effect here" in result.err


def test_keywords_without_an_effect():
    with pytest.raises(xb.InputError, match="--seed has no effect"):
        xb.audit("sqrt(x)", math.sqrt, baseline="old.csv", seed=0)
    with pytest.raises(xb.InputError, match="cannot stop a callable"):
        xb.audit("sqrt(x)", math.sqrt, timeout=1)


def test_a_grid_does_not_replace_a_column():
    Path("in.csv").write_text("x,y,got\n2,3,2\n")
    with pytest.raises(xb.InputError, match="'y' has both a grid and a column"):
        xb.audit("x*y", "got", "y=1", source="in.csv", float="binary64")


def test_a_search_from_a_file_takes_a_seed_and_needs_no_listed_rows():
    Path("in.csv").write_text("x\n2\n")
    options = {"source": "in.csv", "float": "binary64", "search": 5, "seed": 1, "worst": 0}
    result = xb.audit("1*x", lambda x: 2 * x, **options)
    assert (result.rows, result.worst()) == (6, [])


def test_a_call_that_hangs_is_stopped_without_a_timeout(monkeypatch):
    monkeypatch.setattr(patience, "DEFAULT_SECONDS", 0.5)
    Path("hanging.py").write_text("def f(x):\n    while x == 2:\n        pass\n    return x\n")
    Path("in.csv").write_text("x\n1\n2\n3\n2\n")
    result = xb.audit("1*x", "hanging:f", source="in.csv", float="binary64")
    assert (result.correct, result.exceptions) == (2, 2)
    assert all("timeout" in row["got"] for row in result.worst())


def test_only_the_default_limit_falls_after_a_hang():
    default, stated = patience.Patience(None, print), patience.Patience(7, print)
    assert default.seconds() == 10
    default.has_hung = stated.has_hung = True
    assert (default.seconds(), stated.seconds()) == (0.2, 7)
    default.slowest = 0.25
    assert default.seconds() == 5


def test_grids_may_be_an_iterator():
    seen = []
    xb.audit("1*x", lambda x: seen.append(x) or x, iter(["x=3..4"]), count=9)
    assert len(seen) == 9 and all(3 <= x <= 4 for x in seen)
