"""The second engine, and Reals among other libraries' numbers. CI runs this on mpmath 1.3 too."""

import decimal
from fractions import Fraction

import flint
import gmpy2
import mpmath
import numpy
import pytest
from numbers_for_tests import BARE

import exactbeta as xb

SEARCHED = "minimax_redundancy", "minimax_atoms", "minimax_rate", "minimax_mass"


@pytest.mark.parametrize("name", [name for name in BARE if name not in SEARCHED])
def test_the_engines_agree(name):
    options = {"count": 9, "seed": 4, "float": "binary32", "digits": 25}
    table = xb.golden(name, **options)
    for row in table:
        inputs = [x if x.isdigit() else numpy.float32(x) for x in row[1:-1]]
        assert getattr(xb, name)(*inputs).digits(25, engine="mpmath") == row[-1], row


@pytest.mark.parametrize(
    "expression",
    [
        "quantile(0.0777756,1.31959e-19,6.81975e-13)",
        "log(quantile(4.03946e-279,1.3606e72,6.8115e-283))",
        "redundancy(50,1/sqrt(7),pi,e)",
        "sin(1e40)+tan(1/3)*asin(-1/5)-atan(9)^3+2^pi+ceil(euler)",
        "(1+pi*1e-200)-1",
    ],
)
def test_the_engines_agree_on_hard_expressions(expression):
    value = xb.evaluate(expression)
    assert value.digits(30, engine="mpmath") == value.digits(30)


def test_the_second_engine_refuses_what_it_cannot_reach():
    with pytest.raises(xb.Refused, match="at most 100000 terms"):
        xb.cumulative_information(10**6, 1, 1).digits(engine="mpmath")


def test_the_provenance_says_unproven():
    assert "# engine: mpmath (unproven)" in xb.table("gamma", "x=1/3", engine="mpmath").text("csv")


@pytest.mark.parametrize(
    "value, exact",
    [
        (0.1, Fraction(0.1)),
        (Fraction(-1, 3), Fraction(-1, 3)),
        (decimal.Decimal("-0.10"), Fraction(-1, 10)),
        (gmpy2.mpz(7), 7),
        (gmpy2.mpq(2, 7), Fraction(2, 7)),
        (gmpy2.mpfr(-0.1), Fraction(-0.1)),
        (gmpy2.mpfr(0), 0),
        (mpmath.mpf(-0.1), Fraction(-0.1)),
        (flint.fmpq(1, 3), Fraction(1, 3)),
        (numpy.float32(0.1), Fraction(13421773, 2**27)),
        (numpy.uint8(200), 200),
        (numpy.array(2.5), Fraction(5, 2)),
        ("0x1.8p-3", Fraction(3, 16)),
    ],
)
def test_arguments_are_exact(value, exact):
    assert xb.Real(value).exact().fraction() == exact
    assert (xb.Real(1) + value).exact().fraction() == exact + 1


def test_arguments_with_huge_exponents():
    assert xb.log(mpmath.mpf(2) ** 10**20).digits(5) == "6.9315e19"
    assert xb.log(decimal.Decimal("1e-99999999999")).digits(5) == "-2.3026e11"


@pytest.mark.parametrize(
    "value",
    [
        float("nan"),
        decimal.Decimal("sNaN"),
        mpmath.nan,
        1j,
        None,
        [1],
        numpy.ones(2),
        flint.arb(1),
        mpmath.catalan,
        mpmath.fraction(1, 3),
    ],
    ids=repr,
)
def test_bad_arguments(value):
    with pytest.raises(xb.InputError):
        xb.Real(value)


@pytest.mark.parametrize("name", ["pi", "e", "euler", "ln2", "ln10", "phi", "degree"])
def test_mpmaths_constants_keep_all_their_digits(name):
    constant = getattr(mpmath, name)
    found = xb.Real(constant).digits(40)
    with mpmath.workdps(60):
        assert abs(mpmath.mpf(found) / constant - 1) < 1e-39


def test_reals_inside_mpmath():
    with mpmath.workdps(25):
        pi = xb.beta("1/2", "1/2")
        assert pi.mpf() == +mpmath.pi
        assert isinstance(pi.mpf(50), mpmath.mpf)
        assert mpmath.cos(pi) == -1
        assert mpmath.almosteq(mpmath.quad(lambda x: xb.pdf(x, 2, 3), [0, 0.5]), 11 / 16)
        assert mpmath.almosteq(mpmath.quad(mpmath.sin, [0, pi]), 2)
        root = mpmath.findroot(lambda x: xb.cdf(x, 2, 1) - 0.5, 0.7)
        assert mpmath.almosteq(root, mpmath.sqrt(0.5))
    with mpmath.workdps(50):
        assert pi.mpf(50) == +mpmath.pi


def test_callers_settings_are_left_alone():
    flint.ctx.prec = 71
    with mpmath.workprec(83), gmpy2.context(precision=20):
        before = flint.ctx.prec, flint.ctx.cap, mpmath.mp.prec, gmpy2.get_context().precision
        for engine in ("ball", "mpmath"):
            assert xb.redundancy("1e6", "0.1").digits(12, engine=engine) == "6.63354633533"
        with pytest.raises(xb.Refused):
            xb.gamma("1/3").exact()
        after = flint.ctx.prec, flint.ctx.cap, mpmath.mp.prec, gmpy2.get_context().precision
    assert after == before
