"""Files as people really save them."""

from pathlib import Path

import pytest
from conftest import ROOT, process

import exactbeta as xb

ROWS = [["0.5", "1250.25"], ["0.001", "3"]]
SAME = {
    "clean": "a,b\n0.5,1250.25\n0.001,3\n",
    "windows": "\ufeffa,b\r\n0.5,1250.25\r\n0.001,3",
    "old mac": "a,b\r0.5,1250.25\r0.001,3\r",
    "titles": "Shapes a and b\nrun 7\n\n# note\na,b\n,\n0.5,1250.25\n\n# more\n0.001,3\n,\n",
    "case and padding": ' "A" , B \n 0.5 , "1250.25"\n+.001,3.,\n',
    "extra columns": 'id,b,note,a\nr1,1250.25,"x, y\nz",0.5\nr2,3,caf\xe9,0.001\n',
    "semicolons": "sep=;\na;b\n0,5;1.250,25\n0,001;3\n",
    "quoted commas": 'a,b\n"0,5","1250,25"\n"0,001",3\n',
    "thousands": 'a,b\n0.5,"1,250.25"\n0.001,3\n',
    "tabs": "a\tb\n0.5\t1 250.25\n0.001\t3\n",
    "spaces": "  a       b\n-----  -----\n  0.5  1250.25  # first\n1.0D-3 \t 3\n",
    "numpy": "# a b\n5.0e-01 1.25025E+03\n1e-3 0x1.8p1\n",
    "markdown": "| a | b |\n|--|--|\n| 1/2 | 1250.25 |\n| 0.001 | 3 |\n",
    "cells of many lines": 'a,b,note\n0.5,1250.25,"one\n# two\n"\n#1,2,off\n0.001,3,x\n',
    "pandas": '{"a":{"0":0.5,"1":0.001},"b":{"0":1250.25,"1":3}}',
    "pandas split": '{"columns":["a","b"],"index":[0,1],"data":[[0.5,1250.25],[0.001,3]]}',
    "pasted": "```csv\na,b\n0.5,1250.25\n0.001,3\n```\n",
    "pasted json": '```json\n// shapes\n[{"a": 0.5, "b": 1250.25},\n{"a": 0.001, "b": 3}]\n```\n',
    "joined": "a,b\n0.5,1250.25\na,b\n0.001,3\n",
    "json": '[{"a": 0.5, "b": 1250.25}, {"b": "3", "a": 0.001}]',
    "json by columns": '{"A": [0.5, 1e-3], "B": [1250.25, 3]}',
    "grouped decimals": "a\tb\n0.500,0\t1250.250,0\n0.001\t3\n",
    "spaced decimals": "a;b\n0.50000 000;1\u202f250.250\u202f0\n1.000 0e\u20133;3\n",
    "mathematica": "a,b\n0.5`20.,1.25025`8*^3\n1*^-3,3.\n",
    "r": '"a" "b"\n"x" 0.5 1250.25\n"y" 1e-03 3\n',
    "r without quotes": "a b\n1 0.5 1250.25\n2 0.001 3\n",
    "all quoted, with a last separator": '"a","b"\n"0.5","1250.25",\n"0.001","3",\n',
    "json lines": '{"a": 0.5, "b": 1250.25}\n\n{"a": 0.001, "b": 3}\n',
}


def read(text, encoding="utf-8", **options):
    Path("in.txt").write_bytes(text.encode(encoding))
    return [row[:2] for row in xb.table("beta", source="in.txt", **options)]


@pytest.mark.parametrize("name", SAME)
def test_reads_like_the_clean_file(name):
    assert read(SAME[name]) == ROWS


def test_other_encodings_in_ignored_columns():
    assert read(SAME["extra columns"], "cp1252") == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "0.5,1250.25\n0.001,3",
        "My data\n0,5 1250,25\n0,001 3",
        "x;y\n0,5;1250,25\n0,001;3",
        "[[0.5,1250.25],[0.001,3]]",
        "double t[][2] = {\n{0.5L, T(1250.25)}, // x\n/*\n{9, 9},\n*/\n{1e-3, sqrt(9)}};",
    ],
)
def test_without_a_header(text):
    assert read(text, header="a,b") == ROWS


@pytest.mark.parametrize(
    "text, message",
    [
        ("a;b\n1,234;2\n", "line 2: '1,234' is ambiguous"),
        ("a;b\n1.234,567;2\n", "line 2: '1.234,567' is ambiguous"),
        ("a\tb\tc\n1\t2\t3\t\n2\t4\t5\t\n", "may be a row's number"),
        ("a;b\n0,5;1.234\n", "line 2: '1.234' is ambiguous"),
        ("a,b\n0,5,2\n", "line 2: expected 2 fields, got 3; decimal commas need quotes"),
        ("a,b\n1,2\n3,\n", "line 3: b must be a number, got an empty cell"),
        ("a,b\n1,2\n#N/A,3\n", "line 3: a must be a number"),
        ("a,b\n1,2\nTotal,3\n", "line 3: a must be a number, got 'Total'"),
        ("a,b\n1/2/2026,2\n", "looks like a date"),
        ("id,a,b\n#1,1,2\n", "line 2: it may be a comment or a row"),
        ("a,b\n1,2\n#ZAHL!,3\n", "line 3: a must be a number"),
        ("id,a,b\n!1,1,2\n", "line 2: it may be a comment or a row"),
        ('a,b,c\n1,2,"5 inch\n3,4,"x\n', "line 2: a quote is not closed"),
        ('a,b,c\n1,2,"5 inch\n', "line 2: a quote is not closed"),
        ("a,b\n1.234-05,2\n", "exponent without its letter"),
        ("1,2\n3,4\n", "--columns"),
        ("1,2\na,b\n3,4\n", "line 1: a row stands above the header"),
        ("a,a,b\n1,2,3\n", "2 columns named 'a'"),
        ("a,b\n1,-2\n", r"line 2 \(a=1, b=-2\): beta: b must be neither 0 nor"),
        ("a,b\n", "has no rows"),
        ("", "has no rows"),
        ('[{"a": 1,}]', "line 1: not valid JSON"),
    ],
)
def test_what_is_ambiguous_or_wrong_gets_a_message(text, message):
    with pytest.raises(xb.InputError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16(encoding):
    assert read("\ufeff" + SAME["clean"], encoding) == ROWS


INPUTS = ROOT / "tests" / "inputs"


@pytest.mark.parametrize(
    "name, column, inputs",
    [
        ("comma-grouped-decimals.tsv", "x+1", [["0.577216"]]),
        ("r-write-table-empty-last-column.tsv", "beta", [["0.5", "2"], ["7", "3"]]),
        ("r-write-table.txt", "beta", [["0.5", "2"], ["100000", "3"]]),
        ("excel-unicode-text.txt", "beta", [["0.5", "2"]]),
        ("mathematica.csv", "x+1", [["0.00000015"]]),
        ("en-dash.tsv", "x+1", [["-0.5"]]),
        ("spaced-decimals.tsv", "x+1", [["0.5772156649"]]),
    ],
)
def test_other_programs_files(name, column, inputs):
    assert [row[:-1] for row in xb.table(column, source=INPUTS / name)] == inputs


def test_rows_of_a_c_array():
    result = xb.audit("beta", "v", source=INPUTS / "c-rows.ipp", header="a,b,v", decimal=True)
    assert (result.rows, result.correct) == (2, 2)


@pytest.mark.parametrize(
    "name, column, clash",
    [
        ("column-named-beta.csv", "quantile(p,alpha,beta)", "beta"),
        ("column-named-e.csv", "x*e", "e"),
    ],
)
def test_a_name_with_two_readings_gets_a_message(name, column, clash):
    with pytest.raises(xb.InputError, match=f"'{clash}' may be the function or the column"):
        xb.table(column, source=INPUTS / name)


@pytest.mark.parametrize(
    "text, column, value",
    [
        ("p,alpha,beta\n0.3,2,3", "quantile(p,alpha,beta)", "0.27238"),
        ("p,alpha,a,b\n0.3,2,1,5", "quantile(p,alpha,beta)", "0.92827"),
        ("mean,gamma,max\n2,3,4", "mean*gamma(gamma)*max", "16.000"),
        ("x,e\n1,5", "x*e()", "2.7183"),
        ('[["mean"],[2]]', "1/mean", "0.50000"),
        ("a,b,mean\n1,3,9", "mean as m", "0.25000"),
    ],
)
def test_a_name_takes_its_only_reading(text, column, value):
    Path("in.txt").write_text(text)
    table = xb.table(column, source="in.txt", digits=5)
    assert [row[-1] for row in table] == [value]
    table.write("out.csv")
    assert xb.verify("out.csv").ok


def test_a_variable_may_have_a_functions_name(cli):
    assert cli("eval", "x*e", "e=5", "x=e", "--digits", 2).out == "25\n"
    assert next(iter(xb.table("x*e", {"e": 1, "x": xb.Real("e")}, digits=2)))[2] == "2.7"
    assert xb.evaluate("beta(beta,1)", beta=4).digits(2) == "0.25"
    assert r"\mathrm{B}" not in xb.table("1/beta", "beta=2").text("latex")


@pytest.mark.parametrize("args", [["gamma(n)", "n=1,000,000"], ["min(n,1,000)", "n=5"]])
def test_thousands_in_a_grid_get_a_message(cli, args):
    result = cli("table", *args)
    assert (result.status, "write 1000" in result.err) == (2, True)
    assert len(list(xb.table("gamma(n)", "n=1,100,250"))) == 3


def test_a_prior_from_the_file_is_announced(cli):
    Path("in.csv").write_text("k,n,a,b\n1,1,1,1\n")
    result = cli("table", "predictive", "--from", "in.csv", "--format", "csv", "--digits", 3)
    assert "predictive is predictive(k,n,a,b)" in result.err
    assert "# column: predictive(k,n,a,b) as predictive" in result.out
    assert result.out.endswith("1,1,1,1,0.667\n")


def test_standard_input_with_a_grid():
    result = process("table", "binomial", "k=0..n", "--from", "-", "--decimals", 0, input="n\n2\n")
    assert result.out.split()[3:] == list("201212221")


def test_a_bad_first_row_is_not_taken_for_a_title():
    for text in ("3,ERR\n4,6\n", "3,\n4,6\n"):
        with pytest.raises(xb.InputError, match="line 1"):
            read(text, header="a,b")
    assert read("1,2,ok,fine\n", header="a,b,s,t") == [["1", "2"]]


def test_a_prior_in_only_some_rows():
    Path("in.jsonl").write_text('{"k":1,"n":1}\n{"k":1,"n":1,"a":1,"b":1}\n')
    with pytest.raises(xb.InputError, match="line 2: it has 'a'"):
        xb.table("predictive", source="in.jsonl")


def test_keep_going_past_a_bad_cell(cli):
    Path("in.csv").write_text("x\nfoo\n3\n")
    result = cli("table", "gamma", "--from", "in.csv", "--keep-going", "--digits", 1, "-o", "t.csv")
    assert (result.status, result.err) == (2, "in.csv, line 2: x must be a number, got 'foo'\n")
    assert Path("t.csv").read_text().endswith("invalid,invalid\n3,2\n")
    assert xb.verify("t.csv").ok
