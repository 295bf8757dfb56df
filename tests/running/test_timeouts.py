"""A timeout binds all that a command computes."""

import shlex
from pathlib import Path

import pytest
from conftest import process

import exactbeta as xb
from exactbeta.running.grids import parse_grids

SLOW = "sum(sin(k^2),k=1..1e8)"  # minutes of work, which the meter allows


@pytest.mark.parametrize(
    "command",
    [
        f"check 1/n n=1..abs({SLOW}) --claim 0 --error 1",
        f"check a/n a={SLOW} --claim 0 --error 1",
        f"check a/n a=1..{SLOW} --order 1",
        f"expand abs({SLOW})/n",
        f"expand 1/x --limit x=abs({SLOW})",
        f"prove {SLOW}>0",
    ],
)
def test_commands(cli, command):
    result = cli(*shlex.split(command), "--timeout", 0.05)
    assert result.status == 3 and "timeout of 0.05 s" in result.err


def test_python_twins():
    for slow in (
        lambda: xb.expand(f"abs({SLOW})/n", timeout=0.05),
        lambda: xb.check(f"abs({SLOW})/n", order=1, timeout=0.05),
        lambda: parse_grids([("x", f"0..{SLOW}")], timeout=0.05)[0].length({}),
        lambda: [*parse_grids([("x", f"0..{SLOW}")], timeout=0.05)[0].extremes(True)],
    ):
        with pytest.raises(xb.Refused, match="timeout"):
            slow()
    with pytest.raises(xb.InputError, match="timeout must be"):
        xb.expand("1/n", timeout=0)


def test_results_come_back_whole():
    expansion = xb.expand(lambda n: 1 / (n + 1), 1, timeout=60)
    assert (str(expansion), expansion.coefficients) == ("1/n", {0: "0", 1: "1"})
    assert expansion.latex() == r"\frac{1}{n} + O\left(n^{-2}\right)"
    result = xb.check(lambda n: 1 / (n + 1), {"n": [9, 99]}, order=1, timeout=60)
    assert result and result.fraction == -1 and "1/(n+1)" in result.text("csv")


def test_the_expansions_of_a_build():
    entry = '[[expansions]]\nfile = "e.csv"\nlaws = "{}"\norder = 1\n'
    Path("tables.toml").write_text(entry.format(f"abs({SLOW})/n"))
    with pytest.raises(xb.Refused, match="timeout"):
        xb.build(".", timeout=0.05)
    Path("tables.toml").write_text(entry.format("3/(n+1)"))
    xb.build(".", timeout=60)
    assert Path("e.csv").read_text().endswith("3/(n+1),1,3\n")


def test_timeout_ends_a_call_into_c():
    args = ["digamma(x)", "7*x", "x=1/7", "--digits", 200000, "--timeout", 2]
    result = process("table", *args, "--keep-going", "--format", "csv", timeout=60)
    assert result.status == 3
    assert result.out.endswith("1/7,refused,1." + "0" * 199999 + "\n")
    assert "timeout of 2 s" in result.err
