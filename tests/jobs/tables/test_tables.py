"""Grids and formats."""

import csv
import json
import subprocess
from pathlib import Path

import pytest
from numbers_for_tests import BARE, needs

import exactbeta as xb
from exactbeta.arithmetic.ball import BALL
from exactbeta.primitives.elementary import SIN
from exactbeta.quantities import QUANTITIES


def inputs(*grids):
    names = [grid.partition("=")[0] for grid in grids]
    return [" ".join(row[:-1]) for row in xb.table(f"0*({'+'.join(names)})", grids)]


@pytest.mark.parametrize(
    "grids, rows",
    [
        (["x=1,2,5"], ["1", "2", "5"]),
        (["x=0..0.3:0.1"], ["0", "0.1", "0.2", "0.3"]),
        (["x=0..1:0.4, 1/3"], ["0", "0.4", "0.8", "1/3"]),
        (["x=2^4..2^6:*2"], ["16", "32", "64"]),
        (["x=1..1e-2:*1/10"], ["1", "0.1", "0.01"]),
        (["x=3..1:-1"], ["3", "2", "1"]),
        (["x=1e30,1e-30,min(1,2),sqrt(4)"], ["1e30", "1e-30", "1", "2"]),
        (["x=0..pi:pi/2"], ["0", "pi/2", "pi/2*2"]),
        (["n=0..2", "k=1..n"], ["1 1", "2 1", "2 2"]),
        (["n=4,5", "p=1/sqrt(n)"], ["4 0.5", "5 1/sqrt(5)"]),
    ],
)
def test_grids(grids, rows):
    assert inputs(*grids) == rows


def test_grids_from_python():
    table = xb.table("n*p", {"n": range(2, 7, 4), "p": [0.5, "1/3"]}, digits=2)
    assert [row[2] for row in table] == ["1.0", "0.67", "3.0", "2.0"]


@pytest.mark.parametrize(
    "grid, message",
    [
        ("x=1..", "expected a value, FIRST..LAST"),
        ("x=1...5", "expected a value"),
        ("x=1,,2", "expected a value"),
        ("x=1:10", "expected a value"),
        ("x=5..1", "9..1:-1"),
        ("x=1..5:0", "step must not be 0"),
        ("x=0..8:*2", "ratio must be positive"),
        ("x=1..y", "'y' has no value"),
        ("x=1..inf", "at most 4000000000 rows"),
    ],
)
def test_malformed_grids(cli, grid, message):
    result = cli("table", "x+1", grid)
    assert (result.status, result.out) == (2, "")
    assert f"grid {grid}" in result.err and message in result.err


def test_a_bad_row_is_named_and_the_old_file_stays(cli):
    Path("out.csv").write_text("old")
    result = cli("table", "regret", "n=2", "k=0..3", "-o", "out.csv")
    assert result.status == 2
    assert "row 4 (n=2, k=3): regret: k must be" in result.err
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.csv", "old")]


def test_keep_going(cli):
    result = cli("table", "exact(gamma(x))", "x=0,1/3,3", "--keep-going", "-o", "t.csv")
    assert Path("t.csv").read_text().endswith("0,invalid\n1/3,refused\n3,2\n")
    assert (result.status, result.err.count("\n")) == (2, 2)
    assert cli("verify", "t.csv").out == "t.csv: ok, 3 rows, 2 marked cells\n"
    assert cli("table", "exact(gamma(x))", "x=1/3,3", "--keep-going").status == 3


TABLE = xb.table(["beta", "-a/b as r"], ["a=1/2,10", "b=1/3"], digits=5)
ROWS = [
    {"a": "0.5", "b": "1/3", "beta": "4.2065", "r": "-1.5000"},
    {"a": "10", "b": "1/3", "beta": "1.2574", "r": "-30.000"},
]


def test_csv():
    assert TABLE.text("csv") == (
        "# exactbeta table: 1\n# column: beta(a,b) as beta\n# column: -a/b as r\n"
        "# grid: a=1/2,10\n# grid: b=1/3\n# inputs: exact\n# digits: 5\n# round: nearest\n"
        "# engine: ball (proven)\na,b,beta,r\n0.5,1/3,4.2065,-1.5000\n10,1/3,1.2574,-30.000\n"
    )
    assert TABLE.text("tsv", header=False, comments=False).startswith("0.5\t1/3\t4.2065")


def test_json():
    assert json.loads(TABLE.text("json"))["rows"] == ROWS
    assert json.loads(TABLE.text("json-columns"))["columns"]["beta"] == ["4.2065", "1.2574"]
    first, *rows = map(json.loads, TABLE.text("jsonl").splitlines())
    assert (first["provenance"]["digits"], rows) == (5, ROWS)


def test_text_and_markdown():
    assert TABLE.text(group=2) == (
        "a     b    beta     r\n 0.5  1/3  4.20 65   -1.50 00\n10    1/3  1.25 74  -30.00 0\n"
    )
    assert TABLE.text("markdown").endswith(
        "-->\n\n| a | b | beta | r |\n|--:|--:|--:|--:|\n"
        "| 0.5 | 1/3 | 4.2065 | -1.5000 |\n| 10 | 1/3 | 1.2574 | -30.000 |\n"
    )


def test_pivot():
    table = xb.table("binomial", ["n=1..2", "k=0..n"], pivot="n", decimals=0)
    assert table.header == ["k", "n=1", "n=2"]
    assert list(table) == [["0", "1", "1"], ["1", "1", "2"], ["2", "", "1"]]


def test_template():
    table = xb.table("log(x) as y", "x=0,1,inf", float="binary64")
    assert table.text(template="{$x, ${y}}, $$", inf="INF") == (
        "{0.0, -INF}, $\n{1.0, 0.0}, $\n{INF, INF}, $\n"
    )
    with pytest.raises(xb.InputError, match="'z' is not one of x, y"):
        table.text(template="$z")


HOSTILE = [
    r"\input{/etc/passwd} 50% & $x_1^^M#~ [ψ] ≤",
    "a|b <script> *c* `d` -->",
    "=1+1",
    "@SUM(1);=2",
    "+x,-y",
]


def hostile_table():
    columns = [f"x+{i} as {label}" for i, label in enumerate(HOSTILE)]
    return xb.table([*columns, "-x", "exact(-sqrt(2)*x)"], "x=-pi,1e-30", digits=12)


@pytest.mark.parametrize("delimiter", ",;")
def test_labels_cannot_become_formulas(delimiter):
    table = hostile_table()
    for row in csv.reader(table.text("csv").splitlines(), delimiter=delimiter):
        for cell in row:
            assert not cell.startswith(tuple("=+-@")) or float(cell.partition(",")[0]) < 0
    table.write("t.csv")
    assert xb.verify("t.csv").ok


def test_labels_stay_text_in_markdown():
    comment, body = hostile_table().text("markdown").split("-->")
    assert "<script>" not in comment + body
    assert r"a\|b &lt;script&gt; \*c\* \`d\`" in body


@pytest.mark.parametrize("label", ["$x", "a}{", "50%", "a & b", "x_1", "a\\"])
def test_own_latex_that_cannot_compile_is_refused(label):
    with pytest.raises(xb.InputError, match="would not compile"):
        xb.table(f"x+1 as {label}", "x=1").text("latex", latex_labels=True)


@needs("pdflatex")
def test_latex_compiles():
    every = "".join(filter(str.isprintable, map(chr, range(0x21, 0x400))))
    parts = [
        hostile_table().text("latex", group=5),
        xb.table(f"_+x_1_ as {every}", ["_=1", "x_1_=2"]).text("latex"),
        xb.table(r"x+1 as $x_{1}$ \& 5\%", "x=1").text("latex", latex_labels=True),
        xb.table("log_pdf", ["x=0,1/3", "a=2", "b=1e30"], pivot="x").text("latex"),
        xb.golden("cdf", count=3, style="hex").text("latex"),
        f"${xb.digamma('2/5').exact().latex()}$ ${xb.expand('minimax_regret', 2).latex()}$",
        f"${xb.expand('redundancy', 2, a=2, b=3).latex()}$",
    ]
    body = "\n\n".join(parts)
    Path("t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-draftmode", "t.tex"]  # a draft makes no fonts
    done = subprocess.run(command, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
    assert b"(/etc/passwd" not in done.stdout


def test_the_output_may_not_replace_the_input(cli):
    Path("in.csv").write_text("x,note\n1,kept\n")
    assert cli("table", "gamma", "--from", "in.csv", "-o", "in.csv").status == 2
    assert "kept" in Path("in.csv").read_text()


@pytest.mark.parametrize("name", BARE)
def test_cells_computed_together_equal_those_computed_alone(name):
    """The grids cross the formulas' branches and the domains' edges."""
    entry, grids = QUANTITIES[name], {}
    for parameter in sorted(entry.required, key=lambda parameter: parameter != "n"):
        is_count = entry.domains[parameter].whole
        grids[parameter] = "0,1,2,7" if is_count else "-1/2,0,1e-30,1/3,1/2,1,2.5,1e9"
    for outer in [*grids][:-2]:
        grids[outer] = ",".join(grids[outer].split(",")[3::3])
    for *inputs, cell in xb.table(name, grids, digits=20, keep_going=True):
        try:
            expected = getattr(xb, name)(**dict(zip(grids, inputs, strict=True))).digits(20)
        except xb.DomainError:
            expected = "invalid"
        assert cell == expected, inputs


def test_a_part_that_uses_only_outer_variables_is_computed_once(monkeypatch):
    calls = []
    monkeypatch.setitem(BALL, SIN, lambda x: calls.append(x) or SIN.ball(x))
    rows = list(xb.table("sin(a)*b", ["a=1..2", "b=1..5"], digits=300))
    assert (len(rows), calls) == (10, [1, 2])
