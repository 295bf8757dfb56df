"""Cuts and rules chosen at random may leave an answer open, but can never make it wrong."""

import ast
import random
from contextlib import suppress
from pathlib import Path

import pytest
from flint import arb, ctx, fmpq

import exactbeta as xb
from exactbeta.arithmetic.asymptotic.numbers import Deeper, Early
from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Model
from exactbeta.cover import ends, folds, rules, totals
from exactbeta.cover.cells import LEFT, RIGHT, Cover, Range
from exactbeta.cover.curve import Curve
from exactbeta.expression.binders import body_in
from exactbeta.expression.evaluation import evaluate
from exactbeta.expression.parser import parse, parse_constant
from exactbeta.kernels.simplest import simplest
from exactbeta.kernels.truth import NO, UNKNOWN, YES
from exactbeta.steering import cuts, spot_checks

INF = spans.INFINITY
PACKAGE = Path(xb.__file__).parent


def cover_of(text, first, last, is_whole=False, is_closed=True):
    first, last = (x if type(x) is arb else fmpq(x) for x in (first, last))
    curve = Curve(body_in(parse(text, "x"), "x"))
    return Cover(curve, Range(first, last, is_whole, is_closed, is_closed))


def value_of(text):
    return rules.scalar(evaluate(parse_constant(text), BALL))


def random_place(draw, cell):
    if not cell.is_finite:
        return cuts.middle(cell)
    low, high = cuts.inside(cell)
    place = low + (high - low) * fmpq(draw.randrange(1, 64), 64)
    return draw.choice([place, simplest(low, high), cuts.middle(cell)])


def random_step(draw, cover):
    cell, way = draw.choice([*cover]), draw.choice([LEFT, RIGHT])
    bits = draw.choice([0, 3, 20, 60])
    if cell.point is not None:
        return rules.by_value(cover, cell, draw.random() < 0.3)
    steps = [
        lambda: cell.cut(random_place(draw, cell)),
        lambda: cell.cut(random_place(draw, cell)),
        lambda: rules.by_model(cover, cell, bits),
        lambda: rules.by_expanding(cell),
        lambda: ends.by_identity(cover, cell),
        lambda: ends.by_series(cover, cell, way, draw.choice([1, 2, 5]), cell.is_whole or not bits),
    ]
    if cell.is_finite:
        steps += [lambda: rules.by_slope(cover, cell, draw.choice([1, 1, 2, 3]), way)]
    if cell.source:
        steps += [lambda: rules.by_restriction(cell)]
        steps += [lambda: rules.by_convexity(cell)] * (type(cell.source[0]) is Model)
    if cell.tail:
        steps += [lambda: ends.by_tail(cover, cell), lambda: ends.by_tail_model(cell, bits)]
    if cell.is_whole and cell.is_finite:
        steps += [lambda: rules.by_values(cover, cell, lambda xs: [draw.randrange(len(xs))])] * (
            cuts.width(cell) < 50
        )
        if cell.fact and cell.fact.model:
            steps += [lambda: totals.by_polynomial(cell, bits)]
    draw.choice(steps)()


def steered(seed, *args):
    """After random steps, each cell that still lacks a fact gets a try at one."""
    draw, ctx.prec = random.Random(seed), 120
    cover = cover_of(*args)
    for _ in range(draw.choice([20, 60, 150])):
        with suppress(xb.Refused, Early, Deeper):
            random_step(draw, cover)
    for cell in cover:
        with suppress(xb.Refused):
            if cell.point is not None:
                rules.by_value(cover, cell)
            elif cell.fact is None:
                rules.by_model(cover, cell, 5)
    return cover


def assert_partition(cover):
    cells = [*cover]
    assert all(x.high == y.low for x, y in zip(cells, cells[1:], strict=False))  # noqa: RUF007
    assert (cells[0].span[0], cells[-1].span[1]) == cover.range[:2]
    if not cover.range.is_whole:
        kinds = [cell.point is None for cell in cells]
        assert all(x != y for x, y in zip(kinds, kinds[1:], strict=False))  # noqa: RUF007


# The function and its range; its supremum and infimum; where the first is attained, if it is.
KNOWN = [
    (("x*(1-x)^2", 0, 1), "4/27", "0", "1/3"),
    (("x-floor(x)", 0, 2), "1", "0", None),
    (("ceil(x)-x", 0, 1), "1", "0", None),
    (("binomial_quantile(x,1,1/2)-x", 0, 1), "1/2", "-1/2", None),
    (("-x^x", 0, 1), "-exp(-1/e)", "-1", "1/e"),
    (("sin(x)-x", 0, 2), "0", "sin(2)-2", "0"),
    (("1-abs(x-1/2)", 0, 1), "1", "1/2", "1/2"),
    (("x*exp(-x)", 0, INF, False, False), "1/e", "0", "1"),
    (("-1/x", 0, INF, False, False), "0", "-inf", None),
    (("1-1/x", 1, INF, True), "1", "0", None),
    (("x^2/2^x", 0, INF, True), "9/8", "0", "3"),
    (("(-1)^x/x", 1, INF, True), "1/2", "-1", "2"),
    (("log(x+1)-x/100", 0, 700, True), "log(100)-99/100", "log(701)-7", "99"),
    (("atan(x)", -INF, INF), "pi/2", "-pi/2", None),
]


@pytest.mark.parametrize(("args", "top", "bottom", "place"), KNOWN, ids=[x[0][0] for x in KNOWN])
def test_no_steering_changes_an_extreme_or_a_sign(args, top, bottom, place):
    answered = 0
    for seed in range(8):
        cover = steered(seed, *args)
        assert_partition(cover)
        low, high = folds.extent(cover)
        assert not (low > value_of(bottom) or high < value_of(top))
        for cell in cover:  # each fact by itself
            assert cell.fact is None or not spot_checks._contradicts(cover, cell)
        with suppress(xb.Refused):
            found = arb(rules.scalar(folds.supremum(cover)))
            assert found.overlaps(value_of(top))
            answered += found.is_finite()
            cells = folds.attainers(cover)
            exact = folds.exact_place(cover, cells, True)
            if place is None:
                assert exact is None
                with pytest.raises((xb.Refused, IndexError)):
                    folds.place_among(cover, cells)
            else:
                assert exact is None or exact == value_of(place)
                assert folds.place_among(cover, cells).overlaps(value_of(place))
        holds = folds.sign_over(cover, is_strict=False)[0]
        assert holds in (UNKNOWN, NO if value_of(bottom) < 0 else YES)
    assert answered


@pytest.mark.parametrize("seed", range(10))
def test_no_steering_changes_a_sum(seed):
    cover = steered(seed, "x^2*exp(-x/100)+floor(x/300)", 1, 1000, True)
    true = sum(k * k * (arb(-k) / 100).exp() + k // 300 for k in range(1, 1001))
    assert totals.total(cover).contains(true.mid())


def test_a_fact_that_a_value_contradicts_is_a_refusal(monkeypatch):
    fact_of = rules.fact_of

    def faulty(rule, value):
        return fact_of(rule, value + 1 if rule == rules.MODEL else value)

    monkeypatch.setattr(rules, "fact_of", faulty)
    with pytest.raises(xb.Refused, match="please report"):
        xb.prove("x^2 > x/2 - 1/100", "0<x<1")
    with pytest.raises(xb.Refused, match="please report"):
        xb.Real("max(sin(x), 0<=x<=3)").digits(5)


def test_steering_sets_nothing_on_a_cell():
    """It stores only into itself, and never adds a fact."""
    for path in (PACKAGE / "steering").glob("*.py"):
        for node in ast.walk(ast.parse(Path(path).read_text())):
            if isinstance(node, ast.Attribute):
                assert node.attr != "learn"
                assert not isinstance(node.ctx, ast.Store) or ast.unparse(node.value) == "self"


def test_the_trusted_files_compare_balls_only_with_three_outcomes():
    for path in (PACKAGE / "cover").glob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text()))
        assert not any(isinstance(x, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for x in nodes), path
