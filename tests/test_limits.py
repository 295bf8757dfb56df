"""Input that could never be finished is refused, with its cause, in 2 GB and 10 s of processor."""

import resource
import subprocess
import sys

import pytest

import exactbeta as xb


def nested(depth, body, binder):
    """`binder` has a place for its body and one for its variable. The body gets their sum."""
    names = "ijklmrstu"[:depth]
    text = body.format("+".join(names))
    for name in names:
        text = binder.format(text, name)
    return text


def chain(count, first, link):
    texts = [first, *(link.format(i + 1, i, i) for i in range(count))]
    return [word for text in texts for word in ("--define", text)]


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


HOUR, VAST, ROUGH = "about an hour", "longer than 2^1024", "one by one"
CASES = [
    (["eval", nested(9, "{}", "sum({}, {}=1..2)")], 2, "at most 8 deep"),
    (["eval", "sum(" * 5000 + "1" + ",k=1..2)" * 5000], 2, "at most 150 deep"),
    (["eval", nested(8, "1/({})", "sum({}, {}=1..1000)")], 3, HOUR),
    (["eval", nested(8, "1/({})", "sum({}, {}=1..20)")], 3, HOUR),
    (["eval", nested(8, "log(1+{})", "expectation({}, {}~binomial(100,1/3))")], 3, HOUR),
    (["eval", nested(8, "sin({})", "max({}, {}=0..999)")], 3, HOUR),
    (["eval", nested(2, "sin({})", "max({}, 0<={}<=1)")], 3, "a fixed range"),
    (["eval", nested(2, "1/({})", "sum({}, {}=1..1e18)")], 3, ROUGH),
    (["eval", "sum(1/k, k=1..1e1000)"], 3, VAST),
    (["eval", "max(sin(x), 0<=x<=1e1000000)"], 3, VAST),
    (
        ["eval", "max(expectation(log(k+1)-9*p, k~binomial(1e5,p)), 0<=p<=1)"],
        3,
        "does not close in",
    ),
    (["eval", "expectation(k-3e8, k~binomial(1e9,0.3))"], 3, "too close to zero"),
    (["eval", "polygamma(1e300, 1e300)"], 3, HOUR),
    (["eval", "max(x, 0<x<1)"], 2, "LO<=x<=HI"),
    (["eval", "digamma(1/1001)", "--exact"], 3, "no closed form is known"),
    (["prove", "log(1+x) <= x", "0<=x<=inf"], 2, "an interval's ends"),
    (["prove", "sin(x) <= 1", "0<=x<=1e30000"], 3, VAST),
    (["expand", "n^(10^10^10)"], 3, "a few seconds"),
    (["eval", "f(1)", "--define", "f(x)=f(x-1)"], 2, "f -> f"),
    (["eval", "u", "--define", "u=v+1", "--define", "v=sum(u,k=1..3)"], 2, "u -> v -> u"),
    (["eval", "f60", *chain(60, "f0=pi", "f{}=f{}*f{}")], 2, "300000 tokens"),
    (["eval", "f60(1)", *chain(60, "f0(x)=x*x", "f{}(x)=f{}(f{}(x))")], 2, "150 deep"),
]


@pytest.mark.parametrize("args, status, cause", CASES, ids=range(len(CASES)))
def test_a_quick_refusal(args, status, cause):
    command = [sys.executable, "-m", "exactbeta", *args]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert done.returncode == status
    assert cause in done.stdout + done.stderr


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
    assert f"n >= 1{'0' * 5000}: " in str(xb.prove("n < n+1", "n=1e5000..inf"))
