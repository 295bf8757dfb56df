"""Sums and expectations against plain Arb, and each bound where it is all that matters."""

import pickle
import random
from fractions import Fraction
from math import comb
from pathlib import Path

import pytest
from flint import arb, arb_poly, ctx, fmpq
from numbers_for_tests import ball, close, mp, mpf, q

import exactbeta as xb
from exactbeta.cover import totals
from exactbeta.cover.cells import Cover, Range
from exactbeta.cover.curve import Curve
from exactbeta.operators import binomial_window
from exactbeta.operators.laws import BINOMIAL
from exactbeta.operators.weighted import Weighted
from exactbeta.steering import sums

# Each piece as text and in Arb, for k from 0 to n and a seeded c between 0 and 1.
PIECES = [
    ("log(k+{c})", lambda k, n, c: (k + c).log()),
    ("sqrt(n-k+{c})", lambda k, n, c: (n - k + c).sqrt()),
    ("1/(k-n*{c}-1/997)", lambda k, n, c: 1 / (k - n * c - arb(1) / 997)),
    ("log_gamma(k+{c})", lambda k, n, c: (k + c).lgamma()),
    ("digamma(sqrt(k)+{c})", lambda k, n, c: (k.sqrt() + c).digamma()),
    ("gamma(k+{c})/gamma(k+2)", lambda k, n, c: (k + c).gamma() / (k + 2).gamma()),
    ("exp(-(k-n*{c})^2/n)", lambda k, n, c: (-(k - n * c) * (k - n * c) / n).exp()),
    ("{c}^k", lambda k, n, c: c**k),
    ("binomial(n,k)/2^n", lambda k, n, c: n.bin(int(k.fmpz())) / 2**n),
    ("sin(9*k/n)", lambda k, n, c: (9 * k / n).sin()),
    ("cos(k*{c})", lambda k, n, c: (k * c).cos()),
    ("atan(k/50-n*{c}/50)", lambda k, n, c: (k / 50 - n * c / 50).atan()),
    ("asin(k/(n+1))", lambda k, n, c: (k / (n + 1)).asin()),
    ("abs(k-n*{c})", lambda k, n, c: abs(k - n * c)),
    ("min(k,n*{c})^3", lambda k, n, c: k.min(n * c) * k.min(n * c) * k.min(n * c)),
    ("floor(k/512+{c})", lambda k, n, c: (k / 512 + c).floor()),
    ("(-1)^k", lambda k, n, c: arb(-1) ** k),
    ("cdf((k+1)/(n+2),3,1+{c})", lambda k, n, c: ((k + 1) / (n + 2)).beta_lower(3, 1 + c, 1)),
]


def summand(draw):
    """Three pieces: x*y + z, or x*(y + z)."""
    chosen = [(*draw.choice(PIECES), Fraction(draw.randrange(1, 89), 89)) for _ in range(3)]
    x, y, z = (f"({text.format(c=f'({c})')})" for text, _, c in chosen)
    is_factored = draw.random() < 0.5

    def value(k, n):
        x, y, z = (f(arb(k), arb(n), arb(q(c))) for _, f, c in chosen)
        return x * (y + z) if is_factored else x * y + z

    return f"{x}*({y}+{z})" if is_factored else f"{x}*{y}+{z}", value


@pytest.fixture
def forced(monkeypatch):
    """Blocks are halved down to a few terms, so that models do nearly all the work."""
    monkeypatch.setattr(sums, "SHORT", 6)
    monkeypatch.setattr(binomial_window, "_MODEL_TERMS", 0)


@pytest.mark.parametrize("seed", range(60))
def test_random_summands_against_every_term(forced, seed):
    draw = random.Random(seed)
    (text, f), n = summand(draw), draw.randrange(300, 3000)
    p, a, b = (Fraction(draw.randrange(1, 40), below) for below in (41, 7, 9))
    ctx.prec = 400
    x, y, z = map(arb, map(q, (p, a, b)))
    clause, weight = [
        ("sum({}, k=0..n)", lambda k: 1),
        (f"expectation({{}}, k~binomial(n,{p}))", lambda k: comb(n, k) * x**k * (1 - x) ** (n - k)),
        (
            f"expectation({{}}, k~beta_binomial(n,{a},{b}))",
            lambda k: comb(n, k) * y.rising(k) * z.rising(n - k) / (y + z).rising(n),
        ),
    ][seed % 3]
    terms = [f(k, n) * weight(k) for k in range(n + 1)]
    value = xb.evaluate(clause.format(text), n=n)
    for bits in (12, 70):
        found = ball(value, bits)
        assert found.overlaps(sum(terms)), text
    assert found.rad() < 1e-14 * sum(map(abs, terms)), text


@pytest.mark.parametrize("n", ["700", "1e5", "1e12", "1e30"])
def test_sums_written_out_against_their_own_kernels(n):
    weight = "binomial(n,k)*(3/10)^k*(7/10)^(n-k)"
    written = {
        "redundancy(n,3/10)": f"sum({weight}*pointwise_redundancy(k,n,3/10), k=0..n)",
        "redundancy(n,.2,2,3)": "expectation(pointwise_redundancy(k,n,.2,2,3), k~binomial(n,.2))",
        "minimax_regret(n)": "log(sum(binomial(n,k)*(k/n)^k*(1-k/n)^(n-k), k=0..n))",
    }
    for kernel, text in written.items():
        assert xb.evaluate(text, n=n).digits(25) == xb.evaluate(kernel, n=n).digits(25)


@pytest.mark.parametrize(
    "text, value",
    [
        # A spike on one count, far in a tail.
        ("expectation(1+max(0,1-abs(k-77777))*2^n/binomial(n,77777), k~binomial(n,1/2))", "2"),
        ("expectation(exp(n^2/(k+1)^5), k~binomial(n,1/2))/exp(n^2)*2^n", "1"),
        # Two peaks, with the weights in one bracket.
        ("sum(k*binomial(n,k)*(0.1^k*0.9^(n-k)+0.7^k*0.3^(n-k)), k=0..n)", "0.8*n"),
        ("sum(1/(k-n/3)^2, k=-1e60..1e60)", "pi^2*4/3"),
        ("sum(ceil(log2(k)), k=1..n)", "40*n-2^40+1"),
        ("sum(gamma(-k-1/2)*gamma(k+3/2)/(-1)^k, k=0..n/1e9)", "-pi*1001"),
        ("expectation(sum(2*j, j=1..k), k~binomial(n,1/n))", "3-1/n"),
        ("expectation(cdf(1/2,k+1,1), k~binomial(n,3/n))", "(1-3/(2*n))^n/2"),
        ("sum(log(k), k=0..n)", "-inf+0*n"),
        ("sum(1/k, k=n..1)+expectation(1/k, k~binomial(n,1))", "1/n"),
    ],
)
def test_sums_that_mislead(text, value):
    assert xb.evaluate(text, n=10**12).digits(25) == xb.evaluate(f"{value}+0*n", n=10**12).digits(
        25
    )


@pytest.mark.parametrize(
    "text, message",
    [
        (
            "expectation(log(k-3), k~binomial(1e9,1/2))",
            "at k = 0: log: x must be at least 0, got -3",
        ),
        ("expectation(1/(k-123456), k~binomial(1e9,1/2))", "at k = 123456: division by zero"),
        ("sum(sum(1/(j-k), j=1..3), k=3..9)", "at k = 3: at j = 3: division by zero"),
        ("sum(k, k=1..5/2)", "the last count must be a whole number"),
        ("sum(k+j, k=1..2)", "'j' has no value"),
        ("k+sum(k, k=1..2)", "'k' is used outside"),
        ("sum(sum(k, k=1..2), k=1..2)", "'k' already has a meaning"),
        ("sum(k, 1, 2)", r"write sum\(EXPR, k=LO..HI\)"),
        ("expectation(k, k~geometric(2))", r"k~binomial\(n,p\)\) or expectation"),
        ("multinomial_redundancy(5,1,1/2,1/3)", "must sum to 1, got 5/6"),
    ],
)
def test_errors_name_their_cause(text, message):
    with pytest.raises(xb.InputError, match=message):
        xb.Real(text).digits()


def test_short_sums_have_closed_forms():
    assert (
        str(xb.Real("expectation(log(k+1), k~binomial(3,1/2))").exact())
        == "5*log(2)/8 + 3*log(3)/8"
    )
    assert xb.Real("expectation(k, k~beta_binomial(40,1/2,3))").exact().fraction() == Fraction(
        40, 7
    )
    assert xb.Real("sum((-1)^k*binomial(50,k), k=0..50)").digits() == "0"
    assert xb.Real("sum(k/40, k=1..4)").digits(1) == "0.2"
    assert xb.Real("sum(1/k, k=1..1e9)-sum(1/j, j=1..1e9)").digits() == "0"
    with pytest.raises(xb.NoClosedForm, match="budget"):
        xb.Real("sum(1/k, k=1..1e9)").exact()


@pytest.mark.parametrize(
    "clause",
    [
        "sum({}, k=0..70)",
        "expectation({}, k~binomial(70,1/pi))",
        "expectation({}, k~beta_binomial(70,1/3,2))",
    ],
)
def test_the_second_engine_agrees(clause):
    value = xb.Real(clause.format("log(k+1)*sum(1/j, j=1..k)"))
    assert value.digits(30, engine="mpmath") == value.digits(30)


def test_alphabets_against_every_message():
    counts = [(i, j, 5 - i - j) for i in range(6) for j in range(6 - i)]
    ways = [comb(5, i) * comb(5 - i, j) for i, j, _ in counts]
    best = sum(
        w * mp.fprod((mpf(c) / 5) ** c for c in each) for w, each in zip(ways, counts, strict=True)
    )
    assert close(xb.minimax_regret(5, 3), mp.log(best))
    rates, redundancy = [mpf("1/6"), mpf("1/3"), mpf("1/2")], 0
    for w, each in zip(ways, counts, strict=True):
        chance = mp.fprod(p**c for p, c in zip(rates, each, strict=True))
        redundancy += (
            w * chance * mp.log(chance * mp.rf(6, 5) / mp.fprod(mp.rf(2, c) for c in each))
        )
    assert close(xb.multinomial_redundancy(5, 2, "1/6", "1/3", "1/2"), redundancy)
    assert close(xb.beta(2, 3, 4), mpf(2 * 6) / 40320)
    gain = xb.Real("(log(3)-(digamma(4)-digamma(2)))")
    assert xb.mutual_information(1, 1, 1) == gain


@pytest.mark.parametrize("n, m", [("1e9", "1e6"), ("1e3", "1e20"), ("1e20", "3")])
def test_the_shtarkov_recurrence_in_the_alphabet(n, m):
    first, second, third = (xb.exp(xb.minimax_regret(n, f"{m}+{step}")) for step in range(3))
    assert ((second + first * n / m) / third).digits(25) == "1." + "0" * 24


def test_python_functions_become_expressions(cli):
    inner = xb.sum(lambda k: xb.sum(lambda j: j / (j + k), 1, k), 1, 9)
    assert inner.exact() == sum(Fraction(j, j + k) for k in range(1, 10) for j in range(1, k + 1))
    same_name = xb.sum(lambda k: xb.sum(lambda k, outer=k: k * outer, 1, k), 1, 3)
    assert (
        same_name == xb.Real(same_name.expression()) == pickle.loads(pickle.dumps(same_name)) == 25
    )
    assert xb.expectation(lambda k: k, 10, a=1, b=4) == xb.expectation(lambda k: k, 10, "1/5") == 2

    def harmonic(n):
        return xb.sum(lambda k: 1 / k, 1, n)

    table = xb.table(harmonic, "n=2", digits=2)
    assert (table.header, list(table)) == (["n", "harmonic"], [["2", "1.5"]])
    mean = lambda n: xb.expectation(xb.sqrt, n, "1/4")  # noqa: E731
    assert xb.check(mean, claim=lambda n: xb.sqrt(n) / 2, error="n^-0.5").fraction == -3 / 16
    with pytest.raises(xb.InputError, match="a symbol"):
        xb.sum(lambda k: k if k > 2 else 0, 1, 5)


def test_definitions_travel_with_a_table(cli):
    define = ["w=binomial(n,k)/2^n", "f(x)=sum(x*k, k=1..2)", "top=3"]
    table = xb.table("sum(w*f(k), k=0..n)", "n=1..top", define=define, digits=3)
    assert list(table) == [["1", "1.50"], ["2", "3.00"], ["3", "4.50"]]
    for name in ("t.csv", "t.json"):
        table.write(name)
        assert xb.verify(name).ok
    Path("t.csv").write_text(Path("t.csv").read_text().replace("k=1..2", "k=1..3"))
    assert len(xb.verify("t.csv").faults) == 3
    Path("tables.toml").write_text(
        '[[table]]\nfile="u.csv"\ndefine="f(x)=x^2"\ncolumns="f(y)"\ngrids="y=3"\ndigits=1'
    )
    assert xb.build(".")[0].read_text().endswith("\n3,9\n")
    assert cli("check", "r", "--define", "r=1/n", "--claim", 0, "--error", "r").status == 0
    assert cli("golden", "f(x)", "--define", "f(t)=sum(t^k, k=1..2)", "--count", 3).status == 0
    assert "both a variable and a definition" in cli("eval", "x", "x=1", "--define", "x=2").err


def test_latex():
    header = xb.table("2*sum(1/k+1, k=1..n)+expectation(k, k~binomial(n,1))", "n=1").text("latex")
    assert r"2\,\left(\sum_{k=1}^{n} \left(\frac{1}{k} + 1\right)\right)" in header
    assert r"\mathrm{E}_{k \sim \mathrm{Binomial}(n, 1)}\left[k\right]" in header


# The bounds, with the methods cut short at high precision.


def terms_of(text):
    return Curve(xb.Real(f"sum({text}, k=0..0)").term.function.as_body, [])


def assert_truncated(enclosure, true, width):
    assert enclosure.contains(true)
    assert (
        abs(true) * arb(2) ** -300
        < abs(enclosure.mid() - true)
        < enclosure.rad()
        < width * abs(true)
    )


def block_sum(text, first, last, bits):
    cover = Cover(terms_of(text), Range(fmpq(first), fmpq(last), is_whole=True))
    sums._Summing(cover, bits, 2).run(*cover)
    return totals.total(cover)


def test_the_blocks_that_are_left_out():
    ctx.prec = 400
    true = sum(arb(2) ** -k for k in range(1, 301))
    assert_truncated(block_sum("floor(k/k)/2^k", 1, 300, 10), true, 1e-2)


def test_a_models_error_counts_for_each_term():
    ctx.prec = 400
    true = sum(1 / arb(k) for k in range(2000, 4001))
    assert_truncated(block_sum("1/k", 2000, 4000, 1), true, 1e-3)


def test_euler_maclaurin_cut_short():
    ctx.prec = 400
    poly = arb_poly([1, 2, 3, 4, 5, 6, 7])
    true = sum(poly(fmpq(2 * k - 99, 100)) for k in range(100))
    assert_truncated(totals.polynomial_sum(poly, 100, 8), true, 1e-2)
    assert totals.polynomial_sum(poly, 100, 400).overlaps(true)


def test_the_moments_of_a_model_and_the_counts_outside():
    ctx.prec, reach, half = 400, 45, fmpq(1, 2)
    chances = [arb(comb(900, k)) / 2**900 for k in range(901)]
    inside = range(450 - reach, 450 + reach + 1)
    beyond = 1 - sum(chances[k] for k in inside)
    assert beyond < binomial_window.outside(arb(225), arb(reach)) < 20 * beyond
    for text, f, bits in (("k^2", lambda k: k * k, 99), ("log(k)", lambda k: arb(k).log(), 1)):
        found, _ = binomial_window.by_moments(terms_of(text), 900, half, half, arb(reach), bits)
        assert_truncated(found, sum(chances[k] * f(k) for k in inside), 0.1)


def test_the_terms_outside_the_window():
    ctx.prec = 400
    terms = Weighted(terms_of("1+floor(k/7)"), BINOMIAL, [fmpq(900), fmpq(1, 2)])
    true = arb(sum(comb(900, k) * (1 + k // 7) for k in range(901))) / 2**900
    assert_truncated(binomial_window.windowed_mean(terms, 900, 4), true, 1e-2)


def test_an_infinite_sum_among_finite_ones():
    table = xb.table("sum(log(k*j), j=1..2)", "k=0..60", digits=5)
    assert list(table)[:2] == [["0", "-inf"], ["1", "0.69315"]]
    assert xb.Real("sum(min(log(k), j=1..2), k=0..9)").digits() == "-inf"
