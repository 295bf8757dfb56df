"""What is printed reads back as the same value, whatever the variables are called."""

import math
import random
from fractions import Fraction

import pytest

import exactbeta as xb
from exactbeta.api.symbols import as_text
from exactbeta.expression import printer
from exactbeta.expression.form_terms import form_term
from exactbeta.expression.terms import bind, variables

NAMES = ["e", "pi", "euler", "inf", "gamma", "beta", "sum", "k", "k_", "x"]
CONSTANTS = {"e": math.e, "pi": math.pi, "euler": 0.5772156649015329}


def plan(draw, depth, variables):
    """A random expression as nested tuples. A variable is its position among those in scope."""
    kind = draw.choice(["+", "-", "*", "/", "^", "neg", "atan", "sum", "sum"]) if depth else "leaf"
    if kind == "leaf":
        leaves = [draw.choice([*CONSTANTS]), Fraction(draw.randint(-9, 9), draw.randint(1, 4))]
        return draw.choice([*leaves, *range(variables), *range(variables)])
    if kind == "sum":
        return kind, draw.choice(NAMES), plan(draw, depth - 1, variables + 1)
    return kind, plan(draw, depth - 1, variables), plan(draw, draw.randrange(depth), variables)


def function_of(name, body):
    return eval(f"lambda {name}: body({name})", {"body": body})


def run(step, scope, exact):
    """The plan's value: in floats, or as a Real that is built through Python's functions."""
    if isinstance(step, int):
        return scope[step]
    if not isinstance(step, tuple):
        return xb.Real(step) if exact else CONSTANTS.get(step) or float(step)
    if step[0] == "sum":
        body = function_of(step[1], lambda k: run(step[2], [*scope, k], exact))
        return xb.sum(body, 1, 2) if exact else body(1) + body(2)
    x, y = (run(part, scope, exact) for part in step[1:])
    atan = xb.atan if exact else math.atan
    return {
        "+": lambda: x + y,
        "-": lambda: x - y,
        "*": lambda: x * y,
        "/": lambda: x / (1 + y**2),
        "^": lambda: (1 + x**2) ** -atan(y),
        "neg": lambda: -x,
        "atan": lambda: atan(x),
    }[step[0]]()


@pytest.mark.parametrize("seed", range(6))
def test_terms(seed):
    draw = random.Random(seed)
    for _ in range(25):
        step, name = plan(draw, 4, 1), draw.choice(NAMES)
        expected = pytest.approx(run(step, [1.25], False), rel=1e-9, abs=1e-9)
        term = as_text(function_of(name, lambda x, step=step: run(step, [x], True) + 0 * x)).term
        assert variables(term) == [name]
        assert float(xb.Real(bind(term, {name: xb.Real("5/4").term})) + 1) - 1 == expected
        for text in (printer.text(term), printer.spaced(term)):
            assert float(xb.evaluate(text, **{name: "5/4"}) + 1) - 1 == expected, text


PIECES = {
    "pi": math.pi,
    "e": math.e,
    "sqrt(6)": math.sqrt(6),
    "2^(1/3)": 2 ** (1 / 3),
    "exp(-2/3)": math.exp(-2 / 3),
    "log(12)": math.log(12),
    "gamma(5/2)": math.gamma(2.5),
    "atan(2)": math.atan(2),
    "sqrt(1+pi)": math.sqrt(1 + math.pi),
    "(3/7)": 3 / 7,
}
OPAQUE = {
    "gamma(1/3)": math.gamma(1 / 3),
    "min(gamma(x),1<=x<=2)": 0.8856031944108887,  # at the root of digamma: OEIS A030171
    "max(x*exp(-x^2)*cos(x),0<=x<=1)": max(
        x * math.exp(-x * x) * math.cos(x) for x in (k / 1e5 for k in range(50_000, 65_000))
    ),
}


def combination(draw, pieces):
    (a, x), (b, y), (c, z), (d, w) = (draw.choice([*pieces.items()]) for _ in range(4))
    k = draw.choice([-2, -1, 1, 2])
    return f"({a}*({b})^({k}) - 11*{c}/(1+{d}))", x * y**k - 11 * z / (1 + w)


def test_closed_forms():
    draw = random.Random(1)
    for _ in range(40):
        text, expected = combination(draw, PIECES)
        form = xb.Real(text).exact()
        term = form_term(form._value)
        for value in (xb.Real(str(form)), xb.Real(term), xb.Real(printer.text(term))):
            assert float(value) == pytest.approx(expected, rel=1e-11), text


@pytest.mark.parametrize("name", ["e", "pi", "gamma", "x"])
def test_expansions(name):
    """These are their own expansions, with the variable beside the constant of its name."""
    draw = random.Random(name)
    for _ in range(3):
        (first, x), (second, y) = (combination(draw, PIECES | OPAQUE) for _ in range(2))
        constants = xb.Real(first), xb.Real(second)
        body = lambda n, v, c=constants: c[0] * v + c[1] / (n * v)  # noqa: E731
        expansion = xb.expand(eval(f"lambda n, {name}: body(n, {name})", {"body": body}))
        for text in (str(expansion), expansion.quantity):
            value = xb.evaluate(text, n=7, **{name: 3})
            assert float(value) == pytest.approx(3 * x + y / 21, rel=1e-8), text


def test_latex_tells_a_variable_e_from_the_constant():
    assert xb.expand(lambda n, e: e * xb.exp(1) / n).latex() == r"\frac{\mathrm{e}\,e}{n}"
