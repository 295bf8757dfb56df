"""Reals, expressions, and errors from the Python API and `eval`."""

import inspect
import math
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from numbers_for_tests import cases

import exactbeta as xb
from exactbeta.quantities import catalogue, domains


@pytest.mark.parametrize(
    "text, value",
    [
        ("-2^2", -4),
        ("2^-1", Fraction(1, 2)),
        ("2**3**2", 512),
        ("2^-1*4", 2),
        ("1-2-3", -4),
        ("8/4/2", 1),
        ("2*-3", -6),
        ("(-2)^3", -8),
        ("0^0", 1),
        (".5e1+1_000", 1005),
        ("max(1,5,2)-min(3,inf)", 2),
        ("8^(2/3)+abs(-1)+ceil(1/2)", 6),
    ],
)
def test_grammar(text, value):
    real = xb.evaluate(text)
    assert real.exact().fraction() == value
    assert xb.Real(real.expression()) == value


def test_a_bare_name_is_a_call():
    assert xb.evaluate("redundancy", n=2, p="1/2") == xb.log("4/3") / 2
    assert xb.evaluate("predictive", k=1, n=1, a=1, b=1) == Fraction(2, 3)
    with pytest.raises(xb.InputError, match="needs both a and b"):
        xb.evaluate("redundancy", n=2, p="1/2", a=1)


def test_keywords_and_signatures():
    assert xb.predictive(n=1, k=1, b=2, a=1) == Fraction(1, 2)
    assert list(inspect.signature(xb.regret).parameters) == ["k", "n", "a", "b"]
    with pytest.raises(xb.InputError, match="both a and b"):
        xb.regret(1, 2, b=3)
    with pytest.raises(TypeError, match=r"beta\(a,b,\.\.\.\)"):
        xb.beta(1)


def test_a_real_is_a_number():
    pi = xb.beta(0.5, 0.5)
    assert (float(pi), int(-pi), math.ceil(pi), round(pi)) == (math.pi, -3, 4, 3)
    assert round(pi, 2) == Fraction(314, 100)
    assert pi.interval(3) == (Fraction("3.14"), Fraction("3.15"))
    assert f"{pi:.2f} {pi:.2e} {pi:4.2g}" == "3.14 3.14e+00  3.1"
    assert 3 < pi < Fraction(22, 7) and pi != math.pi and pi == xb.gamma(0.5) ** 2
    assert not pi - pi
    assert xb.surprisal(0) == math.inf > pi


def test_long_sums_and_shared_parts():
    total = sum((xb.log(k) for k in range(1, 3001)), xb.Real(0))
    assert pickle.loads(pickle.dumps(total)).digits(20) == xb.log_gamma(3001).digits(20)
    doubled = xb.sqrt(2)
    for _ in range(200):
        doubled += doubled
    assert doubled.digits(20) == xb.evaluate("2^200.5").digits(20)
    assert len(repr(doubled)) < 3000


def test_threads_at_different_precisions():
    jobs = [
        (case, digits) for case in cases("core") + cases("distribution") for digits in (40, 300)
    ]
    random.Random(0).shuffle(jobs)

    def is_right(job):
        case, digits = job
        text = xb.evaluate(case["expression"]).digits(digits).replace("e", "*10^")
        return xb.Real(text).digits(40) == case["value"]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(is_right, jobs))


@pytest.mark.parametrize(
    "args, message",
    [
        (["mean(1,-1/2)"], "mean: b must be positive, got -0.5"),
        (["regret(5,3)"], "k must be a whole number from 0 to n, got 5 with n = 3"),
        (["redundancy(2.5,1/2)"], "n must be a whole number, at least 0, got 2.5"),
        (["entropy(sqrt(2))"], "p must be from 0 to 1, got about 1.414"),
        (["gamma(-2)"], "x must be neither 0 nor a negative whole number, got -2"),
        (["mode(1,1)"], "not unique"),
        (["redundncy(1,1)"], "did you mean 'redundancy'?"),
        (["beta"], "the variable 'a' has no value"),
        (["rate+1", "rat=1"], "did you mean 'rat'?"),
        (["pi", "x=1"], "'x' is given but not used"),
        (["x", "x=1..3"], "x must have one value"),
        (["e", "e=1"], "'e' is given but not used"),
        (["beta(1)"], "beta(a,b,...) takes 2 or more arguments, got 1"),
        (["2n"], "a product needs *"),
        (["1/(pi-pi)"], "division by zero"),
        (["tan(pi/2)"], "pole"),
        (["(-8)^(1/3)"], "whole exponent"),
        (["inf-inf"], "no value"),
        (["__import__('os').system('true')"], "unknown function"),
        (
            ["cdf(0.7,2,3)", "--float", "binary64"],
            "bind it (x=0.7) for the nearest float, or write 7/10",
        ),
        (["pi", "--digits", 0], "digits must be a whole number from 1"),
        (["pi", "--digits", 5, "--decimals", 5], "not both"),
        (["pi", "--digts", 5], "--digits"),
    ],
)
def test_bad_input_gets_one_line(cli, args, message):
    result = cli("eval", *args)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_negative_arguments_are_not_options(cli):
    assert cli("eval", "-log(2)", "--digits", 3).out == "-0.693\n"


def test_float_inputs_are_rounded_but_counts_are_not(cli):
    assert cli("eval", "x-7/10", "x=0.7", "--float", "binary64").out == "-4.4408920985006264e-17\n"
    assert (
        cli("eval", "binomial(n,1)", "n=2049", "--float", "binary16", "--digits", 4).out == "2049\n"
    )


def test_list(cli):
    assert "redundancy(n,p,[a,b])" in cli("list").out
    assert "q: from 0 to 1" in cli("list", "quantile").out
    assert "did you mean 'entropy'" in cli("list", "entrpy").err


@pytest.mark.parametrize(
    "text, mode, expected",
    [
        ("2^10000000", "up", "inf"),
        ("2^10000000", "down", "1.7976931348623157e+308"),
        ("-4^(10^12)", "down", "-inf"),
        ("2^-10000000", "up", "5e-324"),
        ("exp(1024*log(2))-exp(-9)", "down", "1.7976931348623157e+308"),
    ],
)
def test_powers_of_two_beyond_the_floats(text, mode, expected):
    assert xb.Real(text).binary("binary64", mode) == expected


def test_huge_irrational_shapes():
    """The median is within 1/(a+b) of the mean."""
    assert xb.median("pi*1e200", "1e2000").digits(12) == "3.14159265359e-1800"
    assert (1 - xb.median("1e2000", "pi*1e200")).digits(12) == "3.14159265359e-1800"
    assert xb.median("1e2000", "pi*1e200").digits(5) == "1.0000"


def test_a_format_with_a_long_exponent():
    digits, _, exponent = format(xb.Real("exp(1e5000)"), ".3e").partition("e+")
    assert (len(digits), len(exponent), exponent[:10]) == (5, 5000, "4342944819")


def test_what_has_no_value_does_not_equal_itself():
    value = xb.Real("1/(pi-pi)")
    with pytest.raises(xb.DomainError, match="division by zero"):
        assert value != value


def test_results_pickle():
    results = [
        xb.expand("redundancy", 2),
        xb.posterior(1, 2),
        xb.golden("beta", count=3),
        xb.table("gamma", "x=1..3"),
        xb.check("1/n", claim="0", error="1/n"),
        xb.audit("gamma", lambda x: x, count=20),
    ]
    for result in results:
        assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_a_quantity_takes_its_order_from_its_signature(monkeypatch):
    for name in ("FUNCTIONS", "QUANTITIES"):
        monkeypatch.setattr(catalogue, name, {})

    def gap(ar, x, y):
        return x - y

    catalogue.quantity(y=domains.POSITIVE, x=domains.FINITE)(gap)
    assert catalogue.QUANTITIES["gap"].signature == "gap(x,y)"
    assert [*catalogue.QUANTITIES["gap"].domains.values()] == [domains.FINITE, domains.POSITIVE]
    with pytest.raises(TypeError, match="has domains for"):
        catalogue.quantity(x=domains.FINITE, z=domains.FINITE)(gap)
    with pytest.raises(TypeError, match="must be a and b"):
        catalogue.quantity(x=domains.FINITE, y=domains.FINITE, prior=True)(gap)
