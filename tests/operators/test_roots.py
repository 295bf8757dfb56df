"""`root` and `least`."""

import random
from fractions import Fraction

import pytest
from numbers_for_tests import cases, close, mp

import exactbeta as xb


@pytest.mark.parametrize("case", cases("equations"), ids=lambda case: case["expression"])
def test_known_values(case):
    found = xb.evaluate(case["expression"]).digits(int(case["digits"]))
    assert Fraction(found) == Fraction(case["value"])


def cubic(c):
    return mp.findroot(lambda x: x**3 + c * x - 1, 0.7)


CUBIC = "root(x^3+c*x=1, 0<=x<=2)"


@pytest.mark.parametrize(
    "text, expected",
    [
        ("root(cos(x)=x, x=0..1)", lambda: mp.findroot(lambda x: mp.cos(x) - x, 0.7)),
        ("root(sin(x), 1<=x<=pi)", lambda: mp.pi),
        ("root(exp(x)=1e-1000, x<0)", lambda: -1000 * mp.log(10)),
        ("root(log(x)=-1e4, x>0)", lambda: mp.exp(-10000)),
        ("root(cdf(0.1,1,b)=0.05, b>0)", lambda: mp.log(mp.mpf("0.95")) / mp.log(mp.mpf("0.9"))),
        ("root(if(x<1, x-3, x^2-3), x>0)", lambda: mp.sqrt(3)),
        (f"derivative({CUBIC}, c=1)", lambda: mp.diff(cubic, 1)),
        (f"derivative(derivative({CUBIC}, c), c=1)", lambda: mp.diff(cubic, 1, 2)),
        (f"integral({CUBIC}, 0<=c<=1)", lambda: mp.quad(cubic, [0, 1])),
        ("integral(root(x=floor(a), -1<=x<=5), a=2.25..2.75)", lambda: mp.mpf(1)),
        ("derivative(least(n>=c, n=1..10), c=3+1e-15)", lambda: mp.mpf(0)),
        ("max(root(x^2=c, 0<=x<=c+1)-c, 1/9<=c<=1)", lambda: mp.mpf(1) / 4),
        ("root(probability(p>x, p~beta(1,3))=1/2, 0<x<1)", lambda: 1 - mp.cbrt(0.5)),
        ("max(least(n^2>=c, n=1..inf)-c/10, 0<=c<=100)", lambda: mp.mpf(7) / 2),
    ],
)
def test_values(text, expected):
    assert close(xb.evaluate(text), expected(), 25)


def test_many_digits_and_the_second_engine():
    value = xb.evaluate("root(x*exp(x)=1, x>0)")
    with mp.workdps(1020):
        assert value.digits(1000) == mp.nstr(mp.lambertw(1), 1000, strip_zeros=False)
    assert value.digits(40, engine="mpmath") == mp.nstr(mp.lambertw(1), 40, strip_zeros=False)


@pytest.mark.parametrize(
    "text, form",
    [
        ("root(7*x=3, x>0)", "3/7"),
        ("root(x^2, -1<=x<=2)", "0"),
        ("root(x^3=1/1000000000, x>0)", "1/1000"),
        ("root(x-1, 0<=x<=1)", "1"),
        ("root(cdf(1/2,a,13/7)=1/2, a>0)", "13/7"),
        ("least(sin(n)>0.9999, n=1..inf)", "33"),
        ("least(n^2>1000, n=1..100:7)", "36"),
        ("least(n==1e12+1 or n>1e15, n=-5..inf)", "1000000000001"),
        ("least(sqrt(n)>=sqrt(8)*sqrt(2), n=1..inf)", "16"),
        ("least(sqrt(10-n)<2, n=1..100)", "7"),
        ("derivative(least(n>=c, n=1..10), c=5/2)", "0"),
    ],
)
def test_closed_forms(text, form):
    assert str(xb.evaluate(text).exact()) == form


@pytest.mark.parametrize(
    "text, error, words",
    [
        ("root(x^2=-2, x>0)", xb.DomainError, "no root in the range: the left side is larger"),
        ("root(x-1, 0<=x<1)", xb.DomainError, "no root"),
        (
            "root(x^2=2, -2<=x<=2)",
            xb.DomainError,
            "more than one root.*-1.4142.*, x = about 1.4142",
        ),
        ("root((x-1/3)*(x-1/3-1e-25), x=0..1)", xb.DomainError, "more than one root"),
        ("root(sin(x), x>0)", xb.DomainError, "x = about 3.14159.*, \\.\\.\\."),
        ("root(floor(x)=1, 0<=x<=3)", xb.DomainError, "more than one root: all from"),
        ("root(floor(x)=1/2, 0<=x<=2)", xb.DomainError, "no root: it jumps across 0 at x = 1$"),
        ("root(floor(x^2)=5/2, 0<=x<=2)", xb.Refused, "jumps across 0 near x = about 1.732"),
        ("root(x-1/3+if(x<1/3, -1e-50, 1e-50), x=0..1)", xb.DomainError, "jumps across"),
        ("root(1/x, -1<=x<=1)", xb.DomainError, "at x = 0: division by zero"),
        ("root((x^2-2)^2, 0<=x<=2)", xb.Refused, "a root may lie near x = about 1.414"),
        ("root(x<1, x>0)", xb.InputError, "one equation"),
        ("root(x=1, x=0..4:2)", xb.InputError, "takes no step"),
        ("derivative(root(x=c, 0<=x<=1), c=1)", xb.DomainError, "root at an end"),
        ("max(root(x^2=c, -1<=x<=2), 1/2<=c<=3)", xb.DomainError, "more than one root"),
        ("least(n^2<0, n=1..inf)", xb.DomainError, "holds at no n"),
        ("least(1/(n-3)>1/2, n=1..9)", xb.DomainError, "at n = 3: division by zero"),
        ("least(n>3, n=-inf..9)", xb.DomainError, "a first number"),
        ("least(n>3, n>0)", xb.InputError, "whole numbers"),
        ("least(n, n=1..3)", xb.InputError, "expected a comparison"),
        ("derivative(least(n>=c, n=1..10), c=3)", xb.Refused, "a jump"),
        ("derivative(derivative(least(n>=x*y,n=0..9),x=0),y=0)", xb.Refused, "a jump"),
        ("derivative(root((x-a)*(x-1+a^2), -1<x<1), a=0)", xb.Refused, "one root"),
        ("derivative(root(x*(a^2*x-1), x>-1), a=0)", xb.Refused, "one root"),
    ],
)
def test_errors_say_which(text, error, words):
    with pytest.raises(error, match=words):
        xb.evaluate(text).digits()


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_pair_of_roots_is_found(seed):
    draw = random.Random(seed)
    at, width = Fraction(draw.randrange(600, 990), 997), Fraction(1, 10 ** draw.randrange(3, 12))
    with pytest.raises(xb.DomainError, match="more than one root"):
        xb.evaluate(f"root(x-1/2-exp(-((x-{at})/({width}))^2), x=0..1)").digits()


@pytest.mark.parametrize("seed", range(10))
def test_least_assumes_nothing_to_be_monotonic(seed):
    at = random.Random(seed).randrange(10 ** (seed + 2))
    text = f"least(n/1e15 + 2*exp(-(n-{at})^2) > 1, n=0..inf)"
    assert xb.evaluate(text).digits() == str(at)


def test_python_twins():
    assert xb.root(lambda x: xb.digamma(x) == -1000, 0, "inf", open=True).digits(6) == "0.00100058"
    assert xb.root(lambda x: x * x - 4, 0, 5) == 2
    assert xb.least(lambda n: (n > 3) & ~(n == 4), 1) == 5
    assert xb.root(lambda x: x * x == "0.25", 0, 2) * 2 == 1
    assert xb.least(lambda n: n != "0", 0) == 1
    assert xb.least(lambda n: (n > 2) != (n > 5), 0) == 3
    for other in lambda x: x < 1, lambda x: True:
        with pytest.raises(xb.InputError, match="takes an equation"):
            xb.root(other, 0, 2)


def test_a_root_of_a_largest_value_with_a_kink():
    """The top moves from one end to the other at b = 0, and the value falls all the way."""
    assert close(xb.evaluate("root(max(b*x - 2*b, -1<=x<=1) = 1/7, -1<=b<=1)"), mp.mpf(-1) / 21)


def test_a_largest_value_that_falls_and_rises_has_two_roots():
    with pytest.raises((xb.Refused, xb.DomainError)):
        xb.evaluate("root(max(b*x, -1<=x<=1) = 1/7, -1<=b<=2)").digits()


def test_a_kink_in_a_largest_value_has_no_derivative():
    with pytest.raises((xb.Refused, xb.DomainError)):
        xb.evaluate("derivative(max(b*x - 2*b, -1<=x<=1), b=0)").digits()
