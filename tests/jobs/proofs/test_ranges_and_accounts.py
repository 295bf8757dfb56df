"""What `prove` takes as a range, and that what it says is literally true."""

import re
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
from numbers_for_tests import needs

import exactbeta as xb


@pytest.mark.parametrize(
    ("claim", "ranges", "counterexample"),
    [
        ("p >= e", ["0<=e<=1", "p=e/2"], {"e": "1", "p": "0.5"}),
        ("n < 2*10^7", ["n=1..2*10^7"], {"n": "20000000"}),
        ("n < 100", ["n=1..inf:7"], {"n": "106"}),
        ("x < 3", ["x=0..5:1"], {"x": "3"}),
        ("k < 3", ["n=1..9", "k=0..n"], {"n": "3", "k": "3"}),
        ("x^2 > 0", ["-inf<x<inf"], {"x": "0"}),
        ("x < 1", ["1>=x>0"], {"x": "1"}),
        ("x < pi", ["0<x<=pi"], {"x": "pi"}),
        ("floor(x) > 0", ["x>1/2"], None),
        ("log(-x) > -100", ["x<0"], None),
    ],
)
def test_false_claims(claim, ranges, counterexample):
    proof = xb.prove(claim, ranges)
    assert proof.verdict == "false"
    assert counterexample in (None, proof.counterexample)
    left, relation, right = claim.split()
    gap = xb.evaluate(
        f"({left})-({right})" + "".join(f"+0*{name}" for name in proof.counterexample),
        **proof.counterexample,
    ).sign()
    assert not {"<": gap < 0, ">": gap > 0, ">=": gap >= 0}[relation]


@pytest.mark.parametrize(
    ("claim", "ranges", "domain"),
    [
        ("x < 1", ["0<x<1"], "all real 0 < x < 1"),
        ("exp(x) > x", ["-inf<x<inf"], "all real x"),
        ("exp(x) < 1", ["x<0"], "all real x < 0"),
        ("sin(x) > 0", ["0<x<pi"], "all real 0 < x < pi"),
        ("x^2 >= 2", ["x>=sqrt(2)"], "all real x >= sqrt(2)"),
        ("n*p < 2", ["n=1..inf", "p=1/n"], "all whole n >= 1 and p = 1/n"),
        ("k <= n", ["n=1..5", "k=1..n-1"], "all whole n = 1..5 and all whole k = 1..n-1"),
        ("floor(n/2) >= (n-1)/2", ["n=0..inf"], "all whole n >= 0"),
        ("abs(sin(n))/n <= 1/n", ["n=1..inf"], "all whole n >= 1"),
        ("1/(1+exp(-x)) < 1", ["x>0"], "all real x > 0"),
        ("log(2^n+1) > n*log(2)", ["n=0..inf"], "all whole n >= 0"),
        ("log(1+x^sqrt(2)) < x^sqrt(2)", ["x>0"], "all real x > 0"),
        ("cdf(x,5/2,3) <= 8*x^(5/2)", ["0<=x<=1"], "all real 0 <= x <= 1"),
        ("redundancy(500,p) <= redundancy(500,0)", ["0<=p<=1"], "all real 0 <= p <= 1"),
        ("quantile(q,2,2) >= 0", ["0<=q<=1"], "all real 0 <= q <= 1"),
    ],
)
def test_the_first_line_has_the_claim_and_its_domain(claim, ranges, domain):
    assert str(xb.prove(claim, ranges)).splitlines()[0] == f"proved: {claim} for {domain}."


@pytest.mark.parametrize(
    "command",
    [
        ["prove", "x*(1-x) <= 0", "x=0..1"],
        ["prove", "x*(1-x) <= n", "x=0..1,3", "n=0..inf"],
        ["eval", "max(x*(1-x), x=0..1)"],
    ],
)
def test_two_dots_between_reals_are_ambiguous(cli, command):
    result = cli(*command)
    assert result.status == 2 and "0<=x<=1" in result.err and "x=0..1:1" in result.err


def test_two_dots_mean_whole_numbers_for_a_count():
    for name in "k", "N", "j2", "m_1":
        assert xb.Real(f"max({name}*(3-{name}), {name}=0..3)") == 2
    assert xb.Real("max(binomial_pmf(s,4,1/2), s=0..4)") == Fraction(3, 8)
    assert xb.Real("argmax(x*(9-x), x=1..9:3)") == 4
    assert xb.Real("sum(k, k=10..1:-4)") == 18
    whole = xb.max(lambda x: x * (3 - x), 0, 3, whole=True)
    assert xb.Real(whole.expression()) == 2


def test_a_function_must_give_a_condition():
    with pytest.raises(xb.InputError, match="expected a condition"):
        xb.prove(lambda n: n, "n=1..inf")


def test_an_open_case_is_not_counted_as_decided():
    text = str(xb.prove("sin(x)^2+cos(x)^2 >= 1", "x=0,1"))
    assert text.startswith("undecided") and "For x = 1:" in text and "1 case was proved" in text


@pytest.mark.parametrize("name", ["rho", "r", "n"])
def test_the_stated_remainder_shows_the_sign(name):
    """At the start, the first term is only just above the second."""
    proof = xb.prove(f"1/{name} > 15.999/{name}^2", f"{name}=16..inf:1")
    found = re.search(rf"gap is 1/{name} \+ ([rs]), with \|\1\| <= (\S+)/{name}\^2\.", str(proof))
    assert found[1] != name and Fraction("15.999") <= Fraction(found[2]) < 16


def test_a_bounded_function_is_not_called_a_pole(cli):
    result = cli("eval", "max(binomial_quantile(q,1,1/pi)-q, 0<=q<=1)", "--digits", 3)
    assert "pole" not in result.err


@needs("pdflatex")
def test_the_lemma_compiles(cli):
    result = cli("prove", "0 < a_1*entropy(p) <= 2*sqrt(p*(1-p))", "a_1=1/2,1", "0<p<1", "--latex")
    assert result.status == 0 and r"\textbf{Lemma.}" in result.out and r"$0 < p < 1$" in result.out
    Path("t.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{result.out}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "t.tex"]
    assert subprocess.run(command, capture_output=True).returncode == 0


def test_definitions_are_used_or_refused(cli):
    uniform = cli("eval", "redundancy(100,0.3,1,1)").out
    defined = "--define", "a=1", "--define", "b=1"
    assert cli("eval", "redundancy", "n=100", "p=0.3", *defined).out == uniform
    for command in ["prove", "n > 0", "n=1..inf"], ["expand", "1/n"]:
        result = cli(*command, "--define", "a=1")
        assert result.status == 2 and "'a'" in result.err
    assert (
        cli("check", "a/n", "a=c,2*c", "--define", "c=2", "--claim", 0, "--error", "1/n").status
        == 0
    )


def test_a_stored_table_keeps_the_meaning_of_its_range():
    assert xb.verify(Path(__file__).parents[2] / "stored" / "whole-range.csv").ok
    Path("tables.toml").write_text(
        '[[table]]\nfile="u.csv"\ncolumns="max(x*(t-x), x=0..t)"\ngrids="t=3"\ndigits=1'
    )
    assert xb.build(".")[0].read_text().endswith("\n3,2\n")


def test_constants_stay_constants_beside_variables_of_their_names():
    proof = xb.prove("x > e", ["e=2", "e()<=x<=3"])
    assert "all real e() <= x <= 3" in proof.summary
    assert xb.prove("x < pi+1/100", ["pi=3", "0<x<=pi()"]).counterexample["x"] == "pi()"
    assert "the gap is e() + r" in str(xb.prove("log(e) < e*exp(1)", "e>1"))
    assert "|s| <=" in str(xb.prove("log(n+r) < n+r", ["r=2", "n=1..inf"]))


def test_steps_are_stated():
    falling = xb.prove("n > -20", "n=0..-inf:-1")
    assert falling.summary.endswith("n = -20, the first such n.")
    assert "n = 0..-inf in steps of -1" in xb.prove("n < 3", "n=0..-inf:-1").account[0]
    odd = xb.prove("(n-2)^2 > 0", "n=1..inf:2")
    assert odd.ok and all("in steps of 2" in line for line in odd.account)
    assert xb.prove("k > 0", ["n=1..3", "k=1..inf:n"]).ok
    assert (
        "n = 7, the least such n for this k" in xb.prove("n*k < 7", ["k=1,5", "n=1..inf"]).summary
    )


@pytest.mark.parametrize("steps", ["n=1/2..5/2", "n=1/2..inf:3/4", "n=pi..inf:pi"])
def test_only_whole_numbers_are_called_whole(steps):
    proof = xb.prove("abs(n-1)*x > 0", [steps, "x=1,2" if "inf" in steps else "0<x<1"])
    assert proof.ok and "whole" not in proof.summary


def test_a_bounded_part_inside_a_function():
    assert xb.prove("exp(x-floor(x)) < 3", "x>0").ok
    assert xb.prove("exp(n/2-floor(n/2)) < 3", "n=1..inf").ok


def test_a_gap_that_is_zero_up_to_a_kink():
    assert xb.prove("abs(x) <= x", "x>-1e-10").verdict == "false"
    assert xb.prove("abs(x) >= x", "x>-1e-10").ok
