"""Rounding and notation against decimal, MPFR and NumPy."""

import decimal
import random
from fractions import Fraction

import gmpy2
import numpy
import pytest
from flint import arb

import exactbeta as xb
from exactbeta.digits.rounding import Lattice

MODES = {
    "nearest": (decimal.ROUND_HALF_EVEN, gmpy2.RoundToNearest),
    "down": (decimal.ROUND_FLOOR, gmpy2.RoundDown),
    "up": (decimal.ROUND_CEILING, gmpy2.RoundUp),
    "zero": (decimal.ROUND_DOWN, gmpy2.RoundToZero),
    "away": (decimal.ROUND_UP, gmpy2.RoundAwayZero),
}


def hard_numbers(base, digits, exponents, seed):
    """Ties, exact values and the edges of a decade, and numbers a hair to either side of them."""
    draw = random.Random(seed)
    for _ in range(150):
        whole = draw.choice(
            [draw.randrange(1, base**digits), base**digits - 1, base ** (digits - 1)]
        )
        fraction = draw.choice([0, Fraction(1, 2), Fraction(draw.randrange(99), 99)])
        hair = draw.choice([0, 1, -1]) * Fraction(1, 7**40)
        yield (
            draw.choice([1, -1])
            * (whole + fraction + hair)
            * Fraction(base) ** draw.choice(exponents)
        )


def as_rational_and_as_ball(x):
    return xb.Real(x), xb.Real(x) * xb.sqrt(2) * xb.sqrt(2) / 2


@pytest.mark.parametrize("mode", MODES)
def test_decimal(mode):
    wide = decimal.Context(400, MODES[mode][0])
    for x in hard_numbers(10, 6, range(-14, 4), mode):
        digits = decimal.Context(6, MODES[mode][0]).divide(x.numerator, x.denominator)
        places = wide.divide(x.numerator, x.denominator).quantize(
            decimal.Decimal("1e-5"), context=wide
        )
        for value in as_rational_and_as_ball(x):
            assert decimal.Decimal(value.digits(6, mode)) == digits
            assert value.decimals(5, mode) == f"{places if places else abs(places):f}"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("width", [16, 32, 64, 128])
def test_binary(mode, width):
    context = gmpy2.ieee(width)
    context.round = MODES[mode][1]
    bits, low, high = context.precision, context.emin, context.emax
    exponents = [
        low - bits - 2,
        low - bits,
        low - 5,
        low - 1,
        -bits,
        0,
        high - bits,
        high - bits + 1,
    ]
    for x in hard_numbers(2, bits, exponents, f"{mode}{width}"):
        with context:
            expected = gmpy2.mpfr(gmpy2.mpq(x))
        for value in as_rational_and_as_ball(x):
            for style in ("hex", "exact"):
                text = value.binary(f"binary{width}", mode, style)
                assert xb.Real(text) == expected
                assert text.startswith("-") == gmpy2.is_signed(expected)


@pytest.mark.parametrize("kind", [numpy.float16, numpy.float32])
def test_shortest_style(kind):
    draw, info = random.Random(3), numpy.finfo(kind)
    powers = [kind(2.0**k) for k in range(info.minexp - info.nmant, info.maxexp)]
    others = [kind(draw.uniform(0.5, 1) * float(power)) for power in powers[2:] * 2]
    for x in powers + others:
        shortest = numpy.format_float_scientific(x, unique=True)
        assert Fraction(xb.Real(x).binary(f"binary{info.bits}")) == Fraction(shortest)


@pytest.mark.parametrize(
    "expression, digits, mode, text",
    [
        ("0.0001234", 3, "nearest", "0.000123"),
        ("0.00001234", 3, "nearest", "1.23e-5"),
        ("999.4", 3, "nearest", "999"),
        ("999.5", 3, "nearest", "1.00e3"),
        ("-25", 1, "nearest", "-2e1"),
        ("cdf(0.1,1e20,1)", 2, "down", "1.0e-100000000000000000000"),
        ("(2^(3*10^6)-2*2^(3*10^6-1))^13+sqrt(2)^2", 2, "down", "2.0"),
        ("(sin(1)^2+cos(1)^2-1)^2+pi", 3, "down", "3.14"),
        ("gamma(1e300*(1-cos(1e-150)))^2", 5, "nearest", "3.1416"),
        ("redundancy(128,exp(400)*(sin(1)^2+cos(1)^2-1)+1/2)", 5, "nearest", "2.1518"),
        ("1-exp(-1e30)", 3, "down", "0.999"),
        ("exp(1e-100000)", 3, "up", "1.01"),
        ("1/cdf(0.6,1e20,1e20)", 3, "up", "1.01"),
        ("floor(cdf(0.6,1e20,1e20))", 3, "up", "0"),
        ("quantile(0.9,1e-300,1e-300)", 3, "zero", "0.999"),
        ("exp(1e-3000)-1-1e-3000", 3, "nearest", "5.00e-6001"),
        ("log(1+1e-1000000)", 3, "nearest", "1.00e-1000000"),
        ("binomial(floor(log2(1024)),log10(1000))", 5, "down", "120.00"),
    ],
)
def test_text(expression, digits, mode, text):
    assert xb.evaluate(expression).digits(digits, mode) == text


def test_a_ball_that_reaches_into_the_finer_decade_below():
    assert Lattice(10, 3).round(arb("1.0001", "0.0002")) == (False, 100, -2)
    assert Lattice(10, 3).round(arb("1.0001", "0.0008")) is None  # 0.9993 rounds to 0.999


def test_a_huge_exponent_is_never_written_out():
    assert xb.beta("1e30", "1e30").decimals(5) == "0.00000"
    assert xb.beta("1e30", "1e30").decimals(2, "up") == "0.01"
    assert (-xb.beta("1e30", "1e30")).binary() == "-0.0"
    assert xb.gamma("1e30").binary(round="zero") == "1.7976931348623157e+308"


def test_an_unknown_identity_is_refused_with_its_enclosure(cli):
    result = cli("eval", "gamma(1/6)*2^(1/3)*sqrt(pi)/gamma(1/3)^2-sqrt(3)")
    assert (result.status, result.out) == (3, "")
    assert "lies in [" in result.err and "+/-" in result.err


def test_bfloat16():
    """pi is 0x4049 in it."""
    assert xb.Real("pi").binary("bfloat16", style="exact") == "3.140625"
    assert xb.Real("3.4e38").binary("bfloat16") == "inf"
