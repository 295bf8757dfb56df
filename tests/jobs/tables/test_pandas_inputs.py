"""DataFrames as sources of rows, and pandas objects and ranges as arrays."""

from collections import deque
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest
from pandas import DataFrame, Index, Series

import exactbeta as xb

ODD = 2**53 + 1  # no double holds it


def inputs(frame, column="x+0", **options):
    return [row[0] for row in xb.table(column, source=frame, **options)]


def test_each_row_of_a_frame_is_one_row():
    frame = DataFrame({"label": ["# a", "b\u2028c,7", "label", '"'], "x": [1, 2, 3, 4]})
    assert inputs(frame) == ["1", "2", "3", "4"]
    assert inputs(DataFrame([[5, 6]]), header="x,y") == ["5"]
    with pytest.raises(xb.InputError, match="row 2: x must be a number, got nan"):
        inputs(DataFrame({"x": [1, None, 3]}))


def test_a_frames_cells_keep_their_values():
    assert inputs(DataFrame({"x": [ODD], "y": [0.5]})) == [str(ODD)]
    assert inputs(Series([ODD, None], dtype="Int64", name="x"), keep_going=True)[0] == str(ODD)
    assert inputs(DataFrame({"x": numpy.float32([0.1])})) == ["0.1"]
    mixed = [Fraction(1, 3), Decimal("0.10"), 0.1, "pi", xb.sqrt(2)]
    assert inputs(DataFrame({"x": mixed})) == ["1/3", "0.1", "0.1", "pi", "sqrt(2)"]
    assert inputs(DataFrame({"y": [7]}, index=Index([3], name="x"))) == ["3"]


@pytest.mark.parametrize(
    "source, header, message",
    [
        (DataFrame({"x": [1], "y": [2]}), "y,x", "puts 'y' in column 1"),
        (DataFrame({"x": [1], "y": [2]}), "x", "names 1 columns"),
        (DataFrame({("x", "a"): [1]}), None, "one level"),
        (DataFrame({"x": [True]}), None, "got 'True'"),
        ({"x": [1]}, None, "a path or a pandas DataFrame, got dict"),
    ],
)
def test_what_is_no_table_gets_a_message(source, header, message):
    with pytest.raises(xb.InputError, match=message):
        inputs(source, header=header)


@pytest.mark.parametrize(
    "x, expected",
    [
        (Series([ODD, None], dtype="Int64"), [1, numpy.nan]),
        (Index([ODD, None], dtype="Int64"), [1, numpy.nan]),
        (Series([ODD, None], dtype="Int64").astype("category"), [1, numpy.nan]),
        (Series([ODD, 0.0], dtype=object), [1, -(2**53)]),
        (DataFrame({"a": [ODD], "b": [2.0**53 + 2]}), [[1, 2]]),
        (DataFrame({"a": Series([ODD, None], dtype="Int64")}), [[1], [numpy.nan]]),
    ],
)
def test_no_whole_number_is_rounded(x, expected):
    numpy.testing.assert_array_equal(xb.array("x-2^53", x=x), expected)


def test_a_range_is_exact_across_the_integer_types():
    assert xb.array("x-2^63", x=range(2**63 - 1, 2**63 + 2)).tolist() == [-1, 0, 1]
    assert xb.array("x-10^30", x=range(10**30, 10**30 + 2)).tolist() == [0, 1]


@pytest.mark.parametrize(
    "x, message",
    [
        (deque([ODD, 0.5]), "would be rounded"),
        ([numpy.array([ODD]), numpy.array([0.5])], "would be rounded"),
        ([[1, 2], [3]], "same length"),
        (Series(["1"]), "must hold floats or whole numbers"),
    ],
)
def test_what_one_array_cannot_hold_is_refused(x, message):
    with pytest.raises(xb.InputError, match=message):
        xb.array("x+0", x=x)


def test_labels_must_agree():
    x, y = Series([1, 2], index=["p", "q"]), Series([10, 20], index=["q", "p"])
    frame = DataFrame({"p": [1], "q": [2]})
    for first in (x, frame):
        with pytest.raises(xb.InputError, match="x and y have different indexes"):
            xb.array("x*y", x=first, y=y)
    assert xb.array("x*y", x=x, y=y.reindex(x.index)).tolist() == [20, 20]
    assert xb.array("x*y", x=frame, y=x).tolist() == [[1, 4]]
