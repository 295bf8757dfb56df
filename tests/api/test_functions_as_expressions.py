"""A Python function, or a Python value in a grid, stays a term."""

import math

import mpmath
import pytest

import exactbeta as xb


def newton(a):
    """Each step uses the last one twice, so its text would have a billion parts."""
    x = a
    for _ in range(30):
        x = (x + a / x) / 2
    return x


def test_a_parameter_beside_the_constant_of_its_name(cli):
    assert xb.array(lambda e: e * mpmath.e, e=[2.0])[0] == 2 * math.e
    assert xb.array(lambda e: e, e=[2.0])[0] == 2
    columns = [lambda e: e * mpmath.e, lambda x: x * mpmath.e, lambda x: x * "1/10"]
    table = xb.table(columns, {"e": [2], "x": [mpmath.e]}, digits=4)
    assert [row[2:] for row in table] == [["5.437", "7.389", "0.2718"]]
    table.write("t.csv")
    assert cli("verify", "t.csv").status == 0


def test_a_fraction_in_a_function_is_exact_beside_floats(cli):
    table = xb.table(lambda x: x * "1/10", "x=3", float="binary64")
    assert list(table) == [["3.0", "0.3"]]  # and not 3 * 0.1 = 0.30000000000000004
    table.write("t.csv")
    assert cli("verify", "t.csv").status == 0


def test_nested_functions_keep_their_own_variables(cli):
    def scaled(outer):
        return xb.sum(lambda j: xb.sum(lambda k: k * j * outer, 1, 2), 1, 3)

    assert xb.array(lambda k: scaled(k), k=[5.0])[0] == 90
    xb.table(lambda k: scaled(k), "k=5").write("t.csv")
    assert cli("verify", "t.csv").status == 0
    with pytest.raises(xb.InputError, match="symbol of another function"):
        xb.sum(lambda x: xb.array(lambda x, outer=x: x * outer, x=[2.0])[0], 1, 3)


def test_a_function_is_called_once():
    calls = []

    def double(x):
        calls.append(x)
        return 2 * x

    assert list(xb.table(double, "x=1..2", digits=1)) == [["1", "2"], ["2", "4"]]
    assert len(calls) == 1


def test_shared_parts_are_not_written_out():
    root = 1.7724538509055160273  # of pi: OEIS A002161
    assert xb.array(lambda a: newton(a * mpmath.pi), a=[1.0])[0] == root
    xb.assert_ulps([math.sqrt(math.e)], lambda a: newton(a * mpmath.e), a=[1.0])
    with pytest.raises(xb.InputError, match="too long to write out"):
        xb.table(newton, "a=pi").write("t.csv")
    with pytest.raises(xb.InputError, match="too long to write out"):
        xb.table("x", {"x": newton(xb.Real("pi"))})


def test_a_file_is_not_given_a_column_that_cannot_be_read():
    def deep(x):
        for _ in range(200):
            x = xb.sin(x)
        return x

    with pytest.raises(xb.InputError, match="nested at most"):
        xb.table(deep, "x=1").write("t.csv")


@pytest.mark.parametrize(
    "law, named, mean",
    [
        (["1/5"], {}, 2),
        ([], {"p": "1/5"}, 2),
        ([3, 2], {}, 6),
        ([3], {"b": 2}, 6),
        ([], {"b": 2, "a": 3}, 6),
    ],
)
def test_the_laws_of_an_expectation(law, named, mean):
    assert xb.expectation(lambda k: k, 10, *law, **named) == mean


@pytest.mark.parametrize(
    "law, names", [(0, ""), (0, "a"), (0, "b"), (0, "pb"), (0, "pa"), (1, "a"), (1, "p"), (3, "")]
)
def test_no_parameter_of_a_law_is_taken_for_another(law, names):
    with pytest.raises(xb.InputError, match="takes n, p; or n, a, b"):
        xb.expectation(lambda k: k, 10, *["1/2"] * law, **dict.fromkeys(names, "1/2"))
