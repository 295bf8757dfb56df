"""How an audit calls the function under test."""

import json
from pathlib import Path

import numpy
import pytest
from conftest import process
from numbers_for_tests import mp

import exactbeta as xb


@pytest.mark.parametrize("expression", ["cdf", "cdf(t,b,a)", "cdf(x,2,c+1)"])
def test_a_known_function_gets_its_own_order(expression):
    special = pytest.importorskip("scipy.special")
    for against in ("scipy.special:betainc", special.betainc):
        options = {"count": 6, "regimes": "whole", "max_error": 1e6}
        grids = {"cdf(x,2,c+1)": "c=1..9"}.get(expression, ())
        assert xb.audit(expression, against, grids, **options)


def test_a_known_function_of_another_expression_needs_its_arguments():
    pytest.importorskip("scipy.special")
    with pytest.raises(xb.InputError, match="write the call's arguments out"):
        xb.audit("1-sf(x,a,b)", "scipy.special:betainc")


def test_a_known_function_is_not_sampled_where_its_convention_differs():
    """Below 0, mpmath's is complex."""
    assert not xb.audit("log_gamma", "mpmath:loggamma", count=30, regimes="ordinary").exceptions


def test_variables_are_passed_as_they_are_written():
    def slope(u, v, w):
        return float(mp.diff(lambda a: mp.betainc(a, w, 0, u, regularized=True), v))

    assert xb.audit("derivative(cdf(x,a,b),a)", slope, count=3, regimes="whole")
    assert xb.audit("x/abs(a)", lambda u, v: u / abs(v), count=9, regimes="ordinary")


@pytest.mark.parametrize("format, kind", [("binary32", numpy.float32), ("binary16", numpy.float16)])
def test_a_function_is_called_in_the_audited_format(format, kind):
    seen = set()

    def cube(x):
        seen.add(type(x))
        return x * x * x * x * x

    result = xb.audit("x^5", cube, "x=1..2", float=format, count=100, regimes="ordinary")
    assert seen == {kind}
    assert result.correct < 80  # in doubles, nearly all would be


def test_a_wider_result_is_noted():
    result = xb.audit("exp(x)", numpy.float64, "x=1..2", float="binary32", count=3)
    assert result.notes == ["the function returned float64, which was rounded to binary32"]


def test_parameters_with_the_variables_names_are_bound_by_name():
    for function in (lambda b, x, a: x * a / b, lambda u, v, w: u * v / w):
        assert xb.audit("x*a/b", function, ["x=9..10", "a=1..2", "b=1..2"], count=6, max_error=3)
    with pytest.raises(xb.InputError, match="give it all their names"):
        xb.audit("cdf", lambda a, b, t: 0)


@pytest.mark.parametrize("extra", [[], ["--timeout", 20]])
def test_a_function_that_prints_from_c(extra):
    Path("noisy.py").write_text(
        "import ctypes, os\nc = ctypes.CDLL(None)\nc.puts(b'loading')\n"
        "def f(x):\n    c.puts(b'hello')\n    os.write(1, b'raw')\n    return x + x\n"
    )
    args = ["2*x", "--against", "noisy:f", "--count", 5, "--format", "json", *extra]
    result = process("audit", *args, timeout=60)
    assert (result.status, json.loads(result.out)["correctly_rounded"]) == (0, 5)
    assert result.err.count("hello") == 5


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


def test_a_function_that_aborts_is_reported_with_its_row(cli):
    Path("fragile.py").write_text("import os\ndef f(x):\n    return os._exit(9) if x == 2 else x\n")
    result = xb.audit("1*x", "fragile:f", "x=3,2", count=12)
    assert 0 < result.exceptions < 12 and result.worst()[0]["inputs"] == {"x": "2.0"}
