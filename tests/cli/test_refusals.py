"""Input that could never be finished is refused with its cause, in little memory and work."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import process

import exactbeta as xb

# The command, which leaves in a file the work that it was allowed to start.
METERED = """
import pathlib, sys
from exactbeta.support import work

started = 0.0
def spend(self, cost, unwatched=work.Work.spend):
    global started
    unwatched(self, cost)
    started += cost
work.Work.spend = spend
work.spend = work.WORK.spend

from exactbeta import cli
status = cli._status()
pathlib.Path("spent").write_text(str(started))
sys.exit(status)
"""
MOST_WORK = 1e7  # nominal microseconds: a refusal may take ten seconds


@pytest.mark.parametrize(
    "args, status, message",
    [
        (["eval", "9^9^9^9"], 3, "exponent"),
        (["eval", "1e99999999999999"], 2, "exponent must be at most 1000000"),
        (["eval", "pi", "--digits", 10**9], 2, "from 1 to 1000000"),
        (["eval", "gamma(1e30)", "--decimals", 5], 3, "1000000 digits"),
        (["eval", "exp(exp(exp(100)))"], 3, "exponent"),
        (["eval", "gamma(1e30)", "--exact"], 3, "budget"),
        (["eval", "sum(digamma(k/7), k=1..2000)", "--digits", 10**6], 3, "hour of work"),
        (["eval", "sum(sin(k), k=1..1e18)"], 3, "one by one"),
        pytest.param(
            ["eval", "expectation(ceil(k/3), k~binomial(1e30,1/2))"],
            3,
            "one by one",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            ["eval", "sum(sum(1/(j+k), j=1..k), k=1..1e12)"],
            3,
            "one by one",
            marks=pytest.mark.slow,
        ),
        (
            [
                "eval",
                "".join(f"sum(k{i}+" for i in range(20))
                + "1"
                + "".join(f",k{i}=1..9)" for i in range(19, -1, -1)),
            ],
            2,
            "nested at most",
        ),
        (["eval", "f(1)", "--define", "f(x)=g(x)", "--define", "g(x)=f(x)"], 2, "uses itself"),
        (
            [
                "eval",
                "f40",
                "--define",
                "f0=pi",
                *(f"--define=f{i + 1}=f{i}*f{i}" for i in range(40)),
            ],
            2,
            "tokens",
        ),
        (["eval", "f(" * 40 + "pi" + ")" * 40, "--define", "f(x)=x*x"], 2, "tokens"),
        (["eval", "abs(cumulative_information(2e6,1,1))", "--exact"], 3, "budget"),
        (["golden", "betas"], 2, "unknown quantity 'betas'; did you mean 'beta'?"),
        (["eval", "(" * 10000 + "1" + ")" * 10000], 2, "nested at most"),
        (["eval", "*".join(["1e1000000"] * 5000)], 2, "literals"),
        pytest.param(["eval", "floor(exp(1e30))"], 3, "not decided", marks=pytest.mark.slow),
        (["eval", "sin(exp(1e30))"], 3, "not decided"),
        (["table", "gamma(n)", "n=1..1e30"], 2, "rows"),
        (["table", "binomial", "n=1..1e9", "k=0..n"], 2, "rows"),
        (["table", "gamma", "--from", "/dev/zero"], 2, "UTF-8"),
        (["expand", "redundancy", "--order", 10**9], 2, "order"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_limits(args, status, message):
    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    command = [sys.executable, "-c", METERED, *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert message in done.stderr
    assert float(Path("spent").read_text()) < MOST_WORK


def test_an_endless_line(start):
    source = start(
        sys.executable, "-c", "while True: print('1' * 9999, end='')", stdout=subprocess.PIPE
    )
    result = process("verify", "-", stdin=source.stdout)
    assert result.status == 2
    assert "line 1: a line must have at most" in result.err


def test_what_the_limits_allow():
    assert xb.beta("1/2", "1/2").digits(100_000).endswith("549362465")  # pi is ...5493624646
    assert xb.log("1e1000000").digits(7) == "2302585"
    assert next(iter(xb.table("gamma", "x=1..1e9", digits=1))) == ["1", "1"]


@pytest.mark.slow
def test_a_high_order_fits_in_memory():
    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    result = process("expand", "redundancy", "p=1/2", "--order", 150, preexec_fn=capped)
    assert (result.status, result.err) == (0, "first omitted term: O(1/n^151)\n")
    assert result.out.startswith("log(pi*n/(2*e))/2 - 1/(6*n^2) - 5/(12*n^3)")
