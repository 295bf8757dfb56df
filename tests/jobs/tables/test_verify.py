"""`verify`."""

import shutil
from pathlib import Path

import pytest
from conftest import ROOT

import exactbeta as xb

SHIPPED = ROOT / "tables"
COLUMNS, GRIDS = ["regret(k,n)", "exact(code_length(k,n)) as form"], ["n=1..3", "k=0..n"]


def faults(edit, table=None, name="t.csv", **options):
    (table or xb.table(COLUMNS, GRIDS, digits=8)).write(name)
    Path(name).write_text(edit(Path(name).read_text()), newline="")
    return xb.verify(name, **options).faults


def on_lines(edit):
    return lambda text: "".join(edit(text.splitlines(keepends=True)))


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.json", "t.jsonl"])
@pytest.mark.parametrize("pivot", [None, "k"])
def test_a_wrong_digit_is_named(name, pivot):
    table = xb.table(COLUMNS, GRIDS, digits=8, pivot=pivot)
    assert faults(str, table, name) == []
    [fault] = faults(lambda text: text.replace("0.98082925", "0.98082926", 1), table, name)
    assert fault.endswith("(n=2, k=0), column regret(k,n): found 0.98082926, expected 0.98082925")


@pytest.mark.parametrize(
    "edit, message",
    [
        (lambda rows: rows[:-3] + rows[-2:], "row 7 (n=3, k=1): missing row"),
        (lambda rows: rows[:-1], "row 9 (n=3, k=3): missing row"),
        (lambda rows: rows + rows[-1:], "line 20 (n=3, k=3): extra row"),
        (lambda rows: [*rows[:-2], rows[-1], rows[-2]], "line 19 (n=3, k=2): row out of order"),
        (lambda rows: [*rows[:-1], rows[-1].replace("log(5)", "log(7)")], "column form"),
        (lambda rows: [*rows[:-1], rows[-1].replace("\n", "+1e-60\n")], "column form"),
        (lambda rows: [*rows[:-1], rows[-1].replace("1.1631508", "refused")], "found refused"),
        (
            lambda rows: [*rows[:-1], rows[-1].replace("1.1631508", "1.16315080")],
            "found 1.16315080",
        ),
    ],
)
def test_faults(edit, message):
    [fault] = faults(on_lines(edit))
    assert message in fault


def test_the_second_engine_checks_closed_forms_too():
    assert len(faults(lambda text: text.replace("log(5)", "log(7)"), engine="mpmath")) == 2


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n",
        lambda text: text.replace("\n", ",,  \n"),
        lambda text: "My table\n" + text.replace("n,k,", "N, K ,"),
        lambda text: text.replace(",", ";").replace("0.9", "0,9").replace("0.6", "0,6"),
        lambda text: text.replace("0.98082925", "9.8082925E-01"),
        lambda text: text.replace("4*log(2) - log(5)", "log(16/5)"),
    ],
)
def test_a_trip_through_an_editor_is_harmless(edit):
    assert faults(edit) == []


@pytest.mark.parametrize(
    "edit, message",
    [
        (lambda rows: rows[:-1], "missing rows"),
        (lambda rows: rows + rows[-1:], "extra rows"),
        (lambda rows: [*rows[:-2], rows[-1], rows[-2]], "digest"),
    ],
)
def test_rows_from_a_file(edit, message):
    Path("in.csv").write_text("x\n0.1\n2\npi\n")
    table = xb.table("gamma", source="in.csv", float="binary32")
    assert faults(str, table) == []
    [fault] = faults(on_lines(edit), table)
    assert message in fault


def test_what_was_not_checked_is_said(cli):
    text = xb.table("gamma", "x=3", digits=1, keep_going=True).text("csv")
    Path("t.csv").write_text(text.replace("x,gamma\n3,2", "x,gamma,bits\n3,refused,9"))
    result = cli("verify", "t.csv")
    assert result.status == 3
    assert result.out.endswith("1 row; not checked: bits (--ignore passes over a column)\n")
    assert "1 undecided cell" in result.out


def test_a_column_that_is_not_described_is_not_ok(cli):
    path = ROOT / "tests/inputs/verify-lost-column-line.csv"
    result = cli("verify", path)
    assert (result.status, "ok," in result.out, bool(xb.verify(path))) == (3, False, False)
    assert cli("verify", path, "--ignore", "log_beta").status == 0


def test_a_spreadsheet_may_drop_trailing_zeros():
    assert xb.verify(ROOT / "tests/inputs/spreadsheet-resaved.csv").ok
    table = xb.table("gamma", "x=10", digits=3)
    assert faults(lambda text: text.replace("3.63e5", "363000"), table) == []
    assert len(faults(lambda text: text.replace("3.63e5", "3.6e5"), table)) == 1


def test_exit_codes(cli):
    text = (SHIPPED / "regret.csv").read_text()
    Path("wrong.csv").write_text(text.replace("1,0,0.6931471805", "1,0,0.6931471806"))
    Path("newer.csv").write_text(text.replace("table: 1", "table: 2"))
    Path("plain.csv").write_text("x,y\n1,2\n")
    statuses = [
        cli("verify", name).status for name in ("wrong.csv", "newer.csv", "plain.csv", "no")
    ]
    assert statuses == [1, 2, 2, 2]


@pytest.mark.parametrize("name", ["grid.csv", "pivot.csv", "listed.jsonl", "golden.json"])
def test_format_version_1_stays_readable(name):
    """These files are as format version 1 wrote them. They must never be regenerated."""
    shutil.copy(ROOT / "tests/stored" / name, name)
    result = xb.verify(name)
    assert result.ok and result.rows >= 4
