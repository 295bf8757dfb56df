"""A user's mean as a function of its rate, and the boundary layer."""

import random
from fractions import Fraction

import pytest
from flint import arb, fmpq
from mpmath import mp
from numbers_for_tests import close

import exactbeta as xb
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.expression.binders import body_in
from exactbeta.expression.parser import parse
from exactbeta.support.work import scope

BODIES = {
    "log(k+1)": lambda k, x: mp.log(k + 1),
    "sqrt(k+1+x)*exp(-x/1000)": lambda k, x: mp.sqrt(k + 1 + x) * mp.exp(-x / 1000),
    "(k-500)^5": lambda k, x: mp.mpf(k - 500) ** 5,
    "sin(k/40)": lambda k, x: mp.sin(mp.mpf(k) / 40),
    "1e9*max(0,k-900)": lambda k, x: 10**9 * max(0, k - 900),
}


def direct(term, mean, n=None):
    """By the recurrence of the chances."""
    chance = mp.exp(-mean) if n is None else (1 - mean / n) ** n
    total = 0
    for k in range(int(mean + 40 * mp.sqrt(mean) + 200)):
        total += chance * term(k)
        chance *= mean / (k + 1) if n is None else mean * (n - k) / ((k + 1) * (n - mean))
    return total


@pytest.mark.parametrize("seed", range(24))
def test_a_short_model_holds_the_mean(seed):
    draw = random.Random(seed)
    text, n = draw.choice([*BODIES]), draw.choice([None, 3000, 10**12])
    low, width = draw.choice([(0, 1), (2, 9), (60, 10), (700, 1), (800, 200), (1500, 300)])
    law = "poisson(x)" if n is None else f"binomial({n}, x/{n})"
    body = body_in(parse(f"expectation({text}, k~{law})", "x"), "x")
    with scope(200), mp.workdps(70):
        ar = Models(draw.choice([0, 4, 20]))
        span = fmpq(low), fmpq(low + width)
        model = ar.lifted(body.fix(ar)(ar, ar.variable(sum(span) / 2, fmpq(width, 2), span, False)))
        for tenths in -9, 2, 9:
            x = low + width * mp.mpf(10 + tenths) / 20
            true = arb(mp.nstr(direct(lambda k, x=x: BODIES[text](k, x), x, n), 60), 1e-40)
            assert (model.poly(arb(tenths) / 10) + model.error * arb(0, 1)).overlaps(true)
            assert not (true < model.low or true > model.high)


def test_the_worst_rate_of_a_long_mean():
    """The mean of 1/(K+1) is (1 - q^(n+1))/((n+1) p), so the first is the top of p q^(n+1)."""
    n = 10**12
    found = xb.evaluate(f"max(p-{n + 1}*p^2*expectation(1/(k+1), k~binomial({n},p)), 0<=p<=1e-11)")
    with mp.workdps(40):
        assert close(found, (1 - mp.mpf(1) / (n + 2)) ** (n + 1) / (n + 2), 10)
    text = "max(expectation((k/1e18-p)^2, k~binomial(1e18,p)), 0<=p<=1)"
    assert Fraction(xb.evaluate(text).digits(10)) == Fraction(1, 4 * 10**18)


def test_a_poisson_mean_for_every_rate():
    assert xb.prove("expectation(sqrt(k), k~poisson(c)) < sqrt(c)", "c>0")
    spike = "expectation(1e9*max(0,1-abs(k-5000)), k~poisson(c))"
    assert not xb.prove(f"{spike} < 1", "c>0")


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("expectation(log(k+1), k~binomial(n,c/n))", lambda k, n, p: mp.log(k + 1)),
        (
            "n*expectation(log((k+1/2)/(n+1))*k/n, k~binomial(n,c/n))",
            lambda k, n, p: k * mp.log((k + 0.5) / mp.mpf(n + 1)),
        ),
        (
            "expectation(sqrt(k*(n-k)/n)+1/(k+n), k~binomial(n,c/n))",
            lambda k, n, p: mp.sqrt(mp.mpf(k * (n - k)) / n) + mp.mpf(1) / (k + n),
        ),
        (
            "expectation(xlogy(k,k/n)+log(k+1/2)*(n+1)/n, k~binomial(n,c/n))",
            lambda k, n, p: k * mp.log(mp.mpf(k or 1) / n) + mp.log(k + 0.5) * (n + 1) / n,
        ),
        (
            "expected_code_length(n,c/n)",
            lambda k, n, p: mp.log(mp.pi / mp.beta(k + 0.5, n - k + 0.5)),
        ),
    ],
)
def test_the_boundary_layer(cli, text, term):
    """What is printed reads back, and is off by the order that it states."""
    formula = cli("expand", text, "--order", "2").out.strip()
    n, c = 10**6, mp.mpf(5) / 2
    with mp.workdps(50):
        true = direct(lambda k: term(k, n, c / n), c, n)
        found = mp.mpf(xb.evaluate(formula, n=n, c="5/2").digits(30))
        assert 1e-3 < abs(found - true) * n**3 < 1e4


def test_a_claim_may_hold_the_poisson_mean(cli):
    mean, claim = (f"expectation(log(k+1), k~{law})" for law in ("binomial(n,2/n)", "poisson(2)"))
    claim = claim.replace("k+1", "2/2+k")
    for error, status in ("1/n", 0), ("1/n^2", 1):
        assert cli("check", mean, "n=10,100", "--claim", claim, "--error", error).status == status


@pytest.mark.parametrize(
    "text",
    [
        "redundancy(n,2/n)",
        "expectation(sqrt(k+1/2), k~binomial(n,2/n))",
        "expectation(regret(k,n), k~binomial(n,2/n))",
    ],
)
@pytest.mark.slow
def test_a_printed_layer_is_proved_as_a_claim(cli, text):
    formula = cli("expand", text, "--order", "1").out.strip()
    assert cli("check", text, "n=10,100", f"--claim={formula}", "--error", "log(n)/n^2").status == 0


@pytest.mark.parametrize("law", ["binomial(n,(2+sin(n))/n)", "poisson(2+(-1)^n)"])
def test_a_mean_count_that_swings_leaves_a_bounded_part(cli, law):
    result = cli("expand", f"n+expectation(log(k+1), k~{law})", "--order", "0")
    assert (result.status, result.out) == (0, "n\n") and "O(1)" in result.err


def test_an_exponential_may_hide_the_scale_at_which_a_count_matters(cli):
    assert cli("expand", "expectation(exp(-n*exp(-exp(k))), k~binomial(n,1/n))").status == 3


def test_terms_that_outgrow_the_poisson_law_have_no_expansion(cli):
    result = cli("expand", "expectation(factorial(k)^2, k~binomial(n,c/n))")
    assert result.status == 3 and "below an exponential" in result.err
