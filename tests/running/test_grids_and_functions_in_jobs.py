"""Each job gives its timeout to its grids, and takes a function as a term."""

import math
from pathlib import Path

import mpmath
import pytest

import exactbeta as xb

SLOW = "sum(sin(k^2),k=1..1e8)"  # minutes of work, which the meter allows


@pytest.mark.parametrize(
    "command",
    [
        f"eval x x=0..{SLOW}",
        f"eval x x={SLOW} --float binary64",
        f"table x+1 x=0..{SLOW}",
        f"golden gamma(x) x=0..{SLOW}",
        f"golden gamma(x) x={SLOW}",
        f"audit gamma(x) x=0..{SLOW} --against math:gamma",
        f"audit x+y y=0..{SLOW} --against f --from in.csv --float binary64",
        "verify t.csv",
    ],
)
def test_a_grids_ends_are_timed(cli, command):
    Path("in.csv").write_text("x,f\n1,1\n")
    text = xb.table("x+1", "x=0..1").text("csv")
    Path("t.csv").write_text(text.replace("0..1", f"0..{SLOW}"))
    result = cli(*command.split(), "--timeout", 0.05)
    assert result.status == 3 and "timeout of 0.05 s" in result.err


def newton(a):
    x = a
    for _ in range(30):
        x = (x + a / x) / 2
    return x


def test_only_a_files_provenance_needs_a_functions_text():
    table = xb.table(newton, "a=pi", digits=5)
    assert list(table) == [["pi", "1.7725"]] and "1.7725" in table.text()
    for format in ("csv", "json", "jsonl", "json-columns", "markdown", "latex"):
        with pytest.raises(xb.InputError, match="too long to write out"):
            table.text(format)


def test_golden_and_audit_call_a_function_once():
    calls = []

    def scaled(e):
        calls.append(e)
        return e * mpmath.e

    assert next(iter(xb.golden(scaled, "e=2", count=1)))[-1] == repr(2 * math.e)
    Path("in.csv").write_text(f"e,f\n2,{2 * math.e}\n")
    assert xb.audit(scaled, "f", source="in.csv", float="binary64").ok
    assert len(calls) == 2
