"""A C array is read as C would read it, or refused."""

from pathlib import Path

import pytest
from conftest import ROOT

import exactbeta as xb

INPUTS = ROOT / "tests" / "inputs"


def read(text):
    Path("in.c").write_text(text)
    return [" ".join(row[:2]) for row in xb.table("x+y", source="in.c", header="x,y")]


def test_every_row_of_a_line_is_judged():
    source = INPUTS / "two-rows-a-line.c"
    result = xb.audit("sqrt(x)", "y", source=source, header="x,y", float="binary64")
    assert (result.failures, result.rows) == (4, 5)


def test_a_macro_that_may_compute_is_named():
    with pytest.raises(xb.InputError, match="line 2: cannot read 'NEG' as C would"):
        xb.table("x+y", source=INPUTS / "c-macros.c", header="x,y")


@pytest.mark.parametrize(
    "text",
    [
        "double t[][2] = {{1.5, -2}, {31, 4}};",
        "double t[][2] =\n{\n  {\n    1.5f,\n    -2,\n  },\n  {0x1f, 4L}\n};",
        "{1.5, -2},\n{31, 4},\n",
        "{\n{1.5, -2},\n{31, 4}\n}",
        "{F(1.5), -F(2)}, /* {7, 7},\n{8, 8}, */ {F(31), F(4)} // {9, 9}\n",
        "// gone \\\n{9, 9},\n{3.0/2, SC_(-2)},\n{(double)31, static_cast<T>(4)},",
        "#ifndef T_H\n#define T_H\n#include <math.h>\nnamespace n {\nstruct P { double x, y; };\n"
        "#ifndef SC_\n#define SC_(x) static_cast<T>(JOIN(x, L))\n#endif\n"
        "const P t[] = {\n{SC_(1.5), SC_(-2)},\n{SC_(31), std::sqrt(16)}};\n}\n#endif\n",
    ],
)
def test_spellings_of_one_array(text):
    assert read(text) == ["1.5 -2", "31 4"]


def test_a_float_literal_is_the_float():
    assert read("{0.1f, 0.1},") == ["0.100000001490116119384765625 0.1"]  # 13421773/2^27


def test_other_fields_may_hold_anything():
    Path("in.c").write_text('{"a, {b} // c", 2, ID(1, 2)},\n')
    assert [*xb.table("x+1", source="in.c", header="name,x,id", digits=1)] == [["2", "3"]]


@pytest.mark.parametrize(
    "text, message",
    [
        ("{1, 2},\n#if 0\n{3, 4},\n#endif\n", "line 3: .* under '#if 0'"),
        ("#ifdef A\ndouble t[][2] = {{1, 2}};\n#endif\n", "under '#ifdef A'"),
        ('double t[][2] = {\n{1, 2},\n#include "more.inc"\n};', "got '#include'"),
        ("{010, 2},", "010 as octal"),
        ("{1/2, 2},", "quotient in 1/2"),
        ("{2^3, 2},", r"cannot read '\^'"),
        ("{-1u, 2},", "the number 1u"),
        ("{e, 2},", "cannot read 'e'"),
        ("{gamma(3), 2},", "cannot read 'gamma'"),
        ("{static_cast<int>(2.5), 2},", "cannot read 'static_cast'"),
        ("{.y = 1, .x = 2},", "cannot read '.'"),
        ("{NEG(1), 2},", "cannot read 'NEG'"),
        ("{SQRT(4), SQRT(9)},", "cannot read 'SQRT'"),
        ("{NEG(1), NEG(2)},\n{3, 4},", "line 2: the macro NEG does not wrap every number"),
        ("#define SQR(x) ((x)*(x))\n{SQR(1), SQR(2)},", "SQR computes"),
        ("#define F(x) exp(x)\n{F(1), F(2)},", "F computes"),
        ("{1, 2},\nROW(3, 4),\n{5, 6},", "line 2: expected a row in braces, got 'ROW'"),
        ("double t[][2] = {\n3, 4,\n{1, 2}};", "expected a row in braces, got '3,4,'"),
        ("double t[][2] = {\n{1, 2},\n{3}};", "line 3: --columns names 2 fields, got 1"),
        ("double t[][2] = {{1, 2}};\ndouble u[][2] = {{3, 4}};", "line 2: a second array"),
        ("double t[][2] = {\n{1, 2},\n", "ends before"),
        ("{1, 2},\n/* {3, 4},\n", "ends inside a comment"),
    ],
)
def test_what_c_may_read_otherwise_is_refused(text, message):
    with pytest.raises(xb.InputError, match=message):
        read(text)
