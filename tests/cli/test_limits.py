"""Input that could never be finished is refused, with its cause, in 2 GB and little work."""

import resource
import subprocess
import sys

import pytest

import exactbeta as xb


def nested(depth, body, binder):
    """`binder` has a place for its body and one for its variable. The body gets their sum."""
    names = "ijklmnIJK"[:depth]
    text = body.format("+".join(names))
    for name in names:
        text = binder.format(text, name)
    return text


def chain(count, first, link):
    texts = [first, *(link.format(i + 1, i, i) for i in range(count))]
    return [word for text in texts for word in ("--define", text)]


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


# The command, and then the work of all the steps that it was allowed to take.
METERED = """
import sys
from exactbeta.support import work
done, charge = 0.0, work.spend

def spend(cost):
    global done
    charge(cost)
    done += cost

work.spend = spend
from exactbeta import cli
status = cli._status()
print(done)
sys.exit(status)
"""
MOST_WORK = 2e7  # nominal microseconds; a slower machine does the same work


HOUR, VAST, ROUGH = "about an hour", "longer than 2^1024", "one by one"
CASES = [
    (["eval", nested(9, "{}", "sum({}, {}=1..2)")], 2, "at most 8 deep"),
    (["eval", "sum(" * 5000 + "1" + ",k=1..2)" * 5000], 2, "at most 150 deep"),
    (["eval", nested(8, "1/({})", "sum({}, {}=1..1000)")], 3, HOUR),
    (["eval", nested(8, "1/({})", "sum({}, {}=1..20)")], 3, HOUR),
    (["eval", nested(8, "log(1+{})", "expectation({}, {}~binomial(100,1/3))")], 3, HOUR),
    (["eval", nested(8, "sin({})", "max({}, {}=0..999)")], 3, HOUR),
    (["eval", nested(2, "sin({})", "max({}, 0<={}<=1)")], 3, "along a curve"),
    (["eval", nested(2, "1/({})", "sum({}, {}=1..1e18)")], 3, ROUGH),
    (["eval", "sum(1/k, k=1..1e1000)"], 3, VAST),
    (["eval", "max(sin(x), 0<=x<=1e1000000)"], 3, VAST),
    (["eval", "expectation(atan(k-5e8), k~binomial(1e9,0.5))"], 3, "too close to zero"),
    (["eval", "polygamma(1e300, 1e300)"], 3, HOUR),
    (["eval", "max(x, 0<x>1)"], 2, "0<=x<=1"),
    (["eval", "max(sin(n), n=1..inf)"], 3, "keeps swinging"),
    (["prove", "sin(n) < 1", "n=1..inf"], 3, "keeps swinging"),
    (["prove", "median(n,2*n) < 1/3", "n=1..inf"], 3, "no explicit bound"),
    (["prove", "sin(x)^2 + cos(x)^2 >= 1", "0<x<1"], 3, "no identity"),
    (["eval", "digamma(1/1001)", "--exact"], 3, "no closed form is known"),
    (["prove", "sin(x) + sin(2*x) < 1.9", "0<=x<=1e30000"], 3, VAST),
    (["expand", "(n+1)^(10^10^10)"], 3, "expand"),
    (["eval", "f(1)", "--define", "f(x)=f(x-1)"], 2, "f -> f"),
    (["eval", "u", "--define", "u=v+1", "--define", "v=sum(u,k=1..3)"], 2, "u -> v -> u"),
    (["eval", "f60", *chain(60, "f0=pi", "f{}=f{}*f{}")], 2, "300000 tokens"),
    (["eval", "f60(1)", *chain(60, "f0(x)=x*x", "f{}(x)=f{}(f{}(x))")], 2, "150 deep"),
]


@pytest.mark.parametrize("args, status, cause", CASES, ids=range(len(CASES)))
def test_a_quick_refusal(args, status, cause):
    command = [sys.executable, "-c", METERED, *args]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert done.returncode == status
    assert cause in done.stdout + done.stderr
    # The estimates for a vast sum are about 15 times too high, and so is its allowance.
    assert float(done.stdout.split()[-1]) < MOST_WORK * (4 if cause == VAST else 1)


@pytest.mark.slow
def test_what_lies_just_inside_the_limits():
    assert xb.Real(nested(8, "{}", "sum({}, {}=1..2)")).digits(5) == "3072.0"
    assert xb.Real("sum(3^-k, k=1..1e1000)").digits(5) == "0.50000"
    assert xb.Real("sum(1/k^2, k=1..1e310)").digits(10) == "1.644934067"
    assert xb.Real("max(x*exp(-x), 0<=x<=1e1000)").digits(10) == "0.3678794412"
    assert xb.Real("argmax(x*exp(-x/1e350), 0<=x<=1e400)").digits(5) == "1.0000e350"
    assert xb.Real("sum(floor(k/1e9), k=1..6e11)").digits(15) == f"{10**9 * 600 * 599 // 2 + 600}"
    assert xb.Real("argmin(k^k, k=1e9..inf)").digits(10) == "1000000000"
    assert xb.Real("max(3*sin(x), 0<=x<=1e30)").digits(30) == "3." + "0" * 29


def test_counts_of_thousands_of_digits_are_printed():
    assert f"n >= 1{'0' * 4999}1: " in str(xb.prove("n < n+1", "n=1e5000+1..inf"))
