"""Each fold concludes no more than the facts on the cells show."""

import pytest
from flint import fmpq
from hand_built import cover_of, give_range, give_value

from exactbeta.arithmetic.model.spans import INFINITY
from exactbeta.cover import ends, folds, rules
from exactbeta.cover.cells import LEFT, RIGHT
from exactbeta.kernels.truth import UNKNOWN, YES
from exactbeta.support.errors import Unresolved


def test_a_range_that_starts_at_0_proves_only_the_weak_claim():
    (block,) = cover_of("x^2", -1, 1, is_closed=False)
    give_range(block, 0, 1)
    assert folds.is_positive(block, is_strict=False) is YES
    assert folds.is_positive(block, is_strict=True) is UNKNOWN


def test_a_range_that_ends_at_0_does_not_refute_the_weak_claim():
    (block,) = cover_of("0", 0, 1, is_closed=False)
    give_range(block, -1, 0)
    assert folds.is_positive(block, is_strict=False) is UNKNOWN


@pytest.mark.parametrize(
    ("neighbour", "side", "verdict"),
    [((0, 1), 1, YES), ((0, 1), -1, UNKNOWN), ((-1, 1), 1, UNKNOWN)],
    ids=["above one that is not negative", "below it", "above one that may be negative"],
)
def test_the_sign_from_a_neighbour(neighbour, side, verdict):
    start, block, _ = cover_of("x", 0, 1)
    give_range(start, *neighbour)
    give_range(block, -2, 2)
    block.exceeds[LEFT] = side
    assert folds.is_positive(block, is_strict=True) is verdict


def test_a_cell_without_a_fact_leaves_the_extent_unbounded():
    cover = cover_of("x", 0, 1)
    start, _, end = cover
    give_value(start, 0)
    give_value(end, 1)
    assert folds.extent(cover) == (-INFINITY, INFINITY)


def test_a_cell_whose_bound_is_above_the_best_value_may_hold_the_supremum():
    cover = cover_of("1-x+9*x*(1-x)", 0, 1)
    start, block, end = cover
    give_value(start, 1)
    give_range(block, 0, 3)
    give_value(end, 0)
    assert folds.supremum(cover).contains(fmpq(25, 9))


def test_a_cell_whose_bound_equals_the_best_value_may_attain_it():
    cover = cover_of("cos(x)", 0, 7, cuts=[1])
    start, near, middle, far, end = cover
    give_value(start, 1)
    give_range(near, 0, 1)
    give_range(middle, 0, "3/4")
    give_range(far, -1, 1)
    give_range(end, 0, "4/5")
    assert far in folds.attainers(cover)


def test_a_flat_piece_may_hold_the_supremum():
    """It is 1 between 0 and 1, and 0 at both."""
    cover = cover_of("ceil(x)-floor(x)", 0, 1)
    start, block, end = cover
    give_value(start, 0)
    give_value(block, 1)
    give_value(end, 0)
    assert folds.attainers(cover) == [block]
    assert folds.supremum(cover) == 1


def test_an_infinite_value_is_still_attained_after_a_cut():
    """It is -ln(0) at each of 0 to 4."""
    cover = cover_of("-ln(floor(x/5))", 0, 4, is_whole=True)
    (run,) = cover
    rules.by_values(cover, run, lambda values: [])
    parts = run.cut(fmpq(2))
    assert folds.attainers(cover) == parts


def test_a_run_is_not_beaten_because_its_nearest_member_is():
    cover = cover_of("(x-4)^2", 0, 6, cuts=["9/2"], is_whole=True)
    falling, rising = cover
    give_range(falling, 0, 16)
    give_range(rising, 1, 4)
    rising.exceeds[LEFT] = 1
    assert folds.supremum(cover).contains(16)


def test_a_limit_that_is_approached_from_above_is_no_candidate():
    cover = cover_of("1/x", 4, INFINITY, is_closed=False)
    (block,) = cover
    ends.by_series(cover, block, RIGHT, 3, is_endless=True)
    assert block.fact.limit == 0
    assert folds.candidates(cover) is None


def test_a_supremum_that_one_cell_approaches_may_be_attained_in_another():
    cover = cover_of("x", 0, 1)
    start, block, end = cover
    give_value(start, 0)
    give_range(block, 0, 1, limit=fmpq(1), approach=-1)
    give_value(end, 1)
    assert end in folds.attainers(cover)


def test_a_tie_between_real_places_has_no_exact_place():
    cover = cover_of("x^2", -1, 1)
    start, _, end = cover
    give_value(start, 1)
    give_value(end, 1)
    assert folds.exact_place(cover, [start, end], takes_ties=True) is None


def test_a_constant_run_is_a_tie():
    cover = cover_of("7", 2, 5, is_whole=True)
    (run,) = cover
    give_value(run, 7)
    assert folds.exact_place(cover, [run], takes_ties=False) is None
    assert folds.exact_place(cover, [run], takes_ties=True) == 2


def test_a_supremum_at_an_open_end_has_no_place():
    cover = cover_of("x", 0, 1, is_closed=False)
    (block,) = cover
    give_range(block, 0, 1)
    with pytest.raises(Unresolved, match="only approached"):
        folds.place_among(cover, [block])


def test_a_supremum_beside_a_jump_has_no_place():
    cover = cover_of("x-floor(x)", 0, 1)
    start, block, end = cover
    give_value(start, 0)
    give_range(block, 0, 1)
    give_value(end, 0)
    with pytest.raises(Unresolved, match="only approached"):
        folds.place_among(cover, [start, block, end])
