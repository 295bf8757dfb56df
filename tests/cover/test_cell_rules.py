"""A cut, or one rule on one cell, claims only what is true of that cell's members."""

from contextlib import suppress

import pytest
from flint import arb, arb_poly, ctx, fmpq
from hand_built import cover_of, curve_of, give_range

from exactbeta.arithmetic.model.numbers import Block, Model
from exactbeta.arithmetic.model.spans import EVERYTHING, INFINITY
from exactbeta.cover import ends, rules, totals
from exactbeta.cover.cells import LEFT, RIGHT, Cell
from exactbeta.cover.curve import Curve
from exactbeta.operators.body import body_of
from exactbeta.support.errors import Refused, Unresolved


def holds(cell, value):
    low, high = cell.fact.span
    return low <= value <= high


def give_model(cell, coefficients, error):
    model = Model(Block(20), arb_poly(coefficients), arb(error), EVERYTHING)
    cell.learn(rules.fact_of("given", model))


# Cuts


def test_a_part_inherits_no_limit_and_no_comparison_with_a_neighbour():
    _, block, _ = cover_of("x", 0, 1)
    give_range(block, 0, 1, limit=fmpq(1), approach=-1)
    block.exceeds = {LEFT: 1, RIGHT: -1}
    before, point, after = block.cut(fmpq(1, 2))
    assert before.fact.limit is None
    assert point.fact.limit is None
    assert RIGHT not in before.exceeds
    assert LEFT not in after.exceeds


@pytest.mark.parametrize("low", [fmpq(1, 2), arb(0.5, 0.01)], ids=["rational", "ball"])
def test_a_cut_that_may_be_at_an_end_is_refused(low):
    with pytest.raises(Unresolved):
        Cell(low, fmpq(1), is_whole=False).cut(fmpq(1, 2))


# Values


def test_the_range_of_a_run_holds_its_first_and_last_values():
    cover = cover_of("x^2", 1, 4, is_whole=True)
    (run,) = cover
    rules.by_values(cover, run, lambda values: [])
    assert run.fact.span == (1, 16)


def test_a_ball_that_is_not_finite_is_no_value():
    curve = Curve(body_of(lambda ar, k: arb("nan")))
    with pytest.raises(Unresolved, match="no finite enclosure"):
        curve.at(fmpq(1))


def test_balls_that_overlap_are_not_the_same_constant():
    curve, first, second = curve_of("x"), arb(1, 0.01), arb(1, 0.01)
    assert curve.form_of(first) == curve.form_of(first)
    assert curve.form_of(first) != curve.form_of(second)


# Models


def test_an_endless_run_includes_its_first_number():
    cover = cover_of("x", 0, INFINITY, is_whole=True)
    (run,) = cover
    rules.by_model(cover, run, 10)
    assert run.fact.side == 0


def test_a_polynomial_that_turns_twice_does_not_lie_between_its_ends():
    """t^3 - t rises at both ends of -1 < t < 9/10, and is 3/8 at -1/2."""
    (block,) = cover_of("x^3-x", -1, 1, is_closed=False)
    give_model(block, [0, -1, 0, 1], error=0)
    part, _, _ = block.cut(fmpq(9, 10))
    rules.by_convexity(part)
    assert holds(part, fmpq(3, 8))


def test_a_range_by_convexity_includes_the_error_of_the_model():
    (block,) = cover_of("x^2", -1, 1, is_closed=False)
    give_model(block, [0, 0, 1], error=0.125)
    _, _, part = block.cut(fmpq(1, 2))
    rules.by_convexity(part)
    assert holds(part, fmpq(1, 4) - fmpq(1, 9))
    assert holds(part, 1 + fmpq(1, 9))
    assert not holds(part, 0)


# Slopes


def test_a_slope_says_nothing_across_a_jump_at_an_end():
    cover = cover_of("x-floor(x)", 0, 1)
    _, block, _ = cover
    rules.by_slope(cover, block)
    assert RIGHT not in block.exceeds


def test_the_slope_of_a_run_must_keep_its_sign_out_to_the_neighbours():
    """The values at 0 to 4 are 1, 1, 9, 25 and 49, so the run does not lie above the first."""
    cover = cover_of("(2*x-1)^2", 0, 4, cuts=[0, 4], is_whole=True)
    _, run, _ = cover
    rules.by_slope(cover, run)
    assert LEFT not in run.exceeds


def test_a_second_derivative_gives_no_sign_to_a_slope_that_is_not_0_at_the_end():
    cover = cover_of("x^2", -1, 1)
    _, block, _ = cover
    rules.by_slope(cover, block, order=2, level=LEFT)
    assert block.exceeds == {}


def test_a_convex_function_falls_towards_a_level_right_end():
    cover = cover_of("x^2", -1, 0)
    _, block, _ = cover
    rules.by_slope(cover, block, order=2, level=RIGHT)
    assert block.exceeds == {LEFT: -1, RIGHT: 1}


# Continuity


@pytest.mark.parametrize("text", ["floor(x)", "ceil(x)", "binomial_quantile(x/2,1,1/2)"])
def test_a_jump_is_not_continuous(text):
    assert not rules.is_continuous(curve_of(text).function, fmpq(1, 2), fmpq(3, 2))


@pytest.mark.parametrize("text", ["ceil(x-1)", "binomial_quantile(x/2,1,1/2)"])
def test_a_jump_at_the_end_of_a_block_is_not_continuous(text):
    assert not rules.is_continuous(curve_of(text).function, fmpq(1), fmpq(3, 2))


# Series and identities


def test_a_series_starts_no_later_than_the_cell():
    cell = Cell(fmpq(7, 2), INFINITY, is_whole=False)
    assert ends.start_of(cell, INFINITY, RIGHT) == 3


def test_the_sign_of_a_series_past_its_limit_is_not_the_sign_of_the_function():
    cover = cover_of("1/x-1", 4, INFINITY, is_closed=False)
    (block,) = cover
    ends.by_series(cover, block, RIGHT, 3, is_endless=True)
    assert block.fact.side == -1


def test_only_the_cell_at_the_end_comes_near_the_limit():
    cover = cover_of("-1/x", 4, 8, is_closed=False)
    (block,) = cover
    ends.by_series(cover, block, RIGHT, 3, is_endless=True)
    assert block.fact.limit is None


def test_a_series_says_nothing_of_a_value_that_is_not_its_limit():
    """It rises to 1, and is 0 at the end itself."""
    cover = cover_of("x-floor(x)", "7/8", 1)
    _, block, _ = cover
    ends.by_series(cover, block, RIGHT, 3, is_endless=False)
    assert block.fact.limit == 1
    assert RIGHT not in block.exceeds


def test_a_series_says_nothing_of_a_value_that_is_undecided(monkeypatch):
    def undecided(compute):
        raise Unresolved("undecided")

    cover = cover_of("x-floor(x)", "7/8", 1)
    _, block, _ = cover
    monkeypatch.setattr(cover.curve, "exactly", undecided)
    ends.by_series(cover, block, RIGHT, 3, is_endless=False)
    assert RIGHT not in block.exceeds


def test_an_identity_of_whole_numbers_does_not_hold_between_them():
    """It is 1 at each whole number, and has no value elsewhere."""
    cover = cover_of("binomial_cdf(x,x,1/2)", 0, INFINITY, is_closed=False)
    (block,) = cover
    with suppress(Refused):
        ends.by_identity(cover, block)
    assert block.fact is None


@pytest.mark.parametrize("last", [0, INFINITY], ids=["up to 0", "the whole line"])
def test_an_identity_of_positive_numbers_does_not_hold_below_0(last):
    """It is 0 from 0 on, and 2 at -1."""
    cover = cover_of("abs(x)-x", -INFINITY, last, is_closed=False)
    (block,) = cover
    with suppress(Refused):
        ends.by_identity(cover, block)
    assert block.fact is None or holds(block, 2)


# Sums


def test_the_error_of_a_model_counts_once_for_each_term():
    (run,) = cover_of("1+1/8", 1, 80, is_whole=True)
    give_model(run, [1], error=0.125)
    totals.by_polynomial(run, 20)
    assert run.total.contains(90)


@pytest.mark.parametrize("bits", [0, 4, 12])
def test_the_sum_of_a_polynomial_holds_its_terms_when_it_is_cut_short(bits):
    ctx.prec, count = 100, 50
    middles = [fmpq(2 * k + 1, count) - 1 for k in range(count)]
    true = sum(t**6 for t in middles)
    assert totals.polynomial_sum(arb_poly([0, 0, 0, 0, 0, 0, 1]), count, bits).contains(true)
