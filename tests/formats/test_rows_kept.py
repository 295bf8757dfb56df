"""No row of a CSV or JSON file is lost, gained or paired wrongly."""

import csv
from pathlib import Path

import pytest
from conftest import ROOT

import exactbeta as xb


def read(text, column="x+0", **options):
    Path("in.txt").write_text(text)
    return [row[-1] for row in xb.table(column, source="in.txt", decimals=0, **options)]


@pytest.mark.parametrize(
    "name, column, values",
    [
        ("quoted-label.csv", "x+0", ["1", "2", "3"]),
        ("quoted-newline.csv", "x+0", ["1", "2"]),
        ("pandas-index.json", "x*y", ["20", "20"]),
    ],
)
def test_samples(name, column, values):
    assert read((ROOT / "tests" / "inputs" / name).read_text(), column) == values


@pytest.mark.parametrize(
    "text, header",
    [
        ('"# of tosses","x"\n"// a",1\n"! b",2\n', None),
        ('"site\nname",n,"the\nsize",x\na,7,8,1\nb,7,8,2\n', None),
        ('"# note: a",1\n"% b",2\n', "label,x"),
        ('label,x\n"one\n\n# two,7\n""three""",1\n"\n",2\n', None),
        ('x,note\n1,"see\n2 pages on"\n# 7,off\n2,\n', None),
        ("label,x\na\u2028b\x0cc\x85d,1\ne,2\n", None),
    ],
)
def test_a_label_is_data(text, header):
    assert read(text, header=header) == ["1", "2"]


def test_a_lone_value_in_json_is_in_every_row():
    assert read('{"k": [0, 1], "n": 1, "a": 1, "b": 1}', "30*predictive") == ["10", "20"]


def test_a_total_gets_a_note():
    Path("in.csv").write_text("site,x\nnorth,1\nsouth,2\nTotal,3\n")
    [note] = xb.table("x+0", source="in.csv").notes
    assert note.startswith("in.csv, line 4: 'Total' is read as a row")


def test_a_manifest_in_another_encoding_is_not_garbled():
    entry = '# caf\xe9\n[[table]]\nfile = "t.csv"\ngrids = "x=1"\ncolumns = "gamma as {}"\n'
    Path("tables.toml").write_text(entry.format("g"), "cp1252")
    assert len(xb.build(".")) == 1
    Path("tables.toml").write_text(entry.format("caf\xe9"), "cp1252")
    with pytest.raises(xb.InputError, match="columns has a character that is not UTF-8"):
        xb.build(".")


def test_a_spreadsheet_may_quote_every_line_of_the_provenance():
    text = xb.table("beta(a,b)+gamma(n)", ["a=1,2", "b=3", "n=1,2"], pivot="n").text("csv")
    with open("t.csv", "w", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(csv.reader(text.splitlines()))
    assert xb.verify("t.csv").ok


@pytest.mark.parametrize(
    "text, header, message",
    [
        ("label,x\n# of heads,1\nb,2\n", None, "line 2: it may be a comment or a row"),
        ("label,x,note\n% lost,1,\nb,2,\n", None, "line 2: it may be a comment or a row"),
        ("# of heads,1\nb,2\n", "label,x", "line 1: it may be a comment or a row"),
        ('x,note\n1,"5 inch\n2,6 inch"\n', None, "line 2: a quote is not closed"),
        ('label,x\n"a\nb,2\n"c",3\n', None, "line 2: a quote is not closed"),
        ('x\n"(1,250.5)"\n', None, "line 2: .* brackets may mark a negative number"),
        ('x,"note\n1,a\n2,"b"\n3,c\n', None, "line 1: a quote is not closed"),
        ("x,y\n1,2\n", "y,x", "--columns puts 'y' in column 1"),
        ('[{"x": 1, "y": 2}]', "y,x", "--columns has no effect"),
        ('[{"x": 1, "x": 2}]', None, "the key 'x' twice"),
        ('{"x": {"0": 1}, "y": {"1": 2}}', None, "row 2: x must be a number, got an empty"),
        ('{"x": {"1": 1, "0": 2}, "y": [3, 4]}', None, "cannot be paired"),
    ],
)
def test_two_readings_get_a_message(text, header, message):
    with pytest.raises(xb.InputError, match=message):
        read(text, header=header)
