"""One step on a model that is built by hand keeps every function that the model allows."""

import pytest
from flint import arb, arb_poly, ctx, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.continuous import Continuous
from exactbeta.arithmetic.model.numbers import Block, Model, span_of
from exactbeta.operators import bernstein
from exactbeta.operators.body import body_of

ZERO, ONE = fmpq(0), fmpq(1)


def model(coefficients, error=0):
    return Model(Block(40), arb_poly(coefficients), arb(error), spans.EVERYTHING)


def ranging(low, high, **flags):
    return Model.ranging(Block(40), (fmpq(low), fmpq(high)), **flags)


def allows(found, t, value):
    is_in_range = not (value < found.low or value > found.high)
    return is_in_range and not abs(found.poly(t) - value) > found.error


# The ends of ranges


def test_exact_ends_lie_outside_their_balls():
    ends = arb(1, 0.25), arb(3, 0.25)
    for low, high in spans.exact(ends), spans.outward(ends):
        assert low <= fmpq(3, 4)
        assert high >= fmpq(13, 4)


def test_either_of_two_balls_that_overlap_may_be_the_least_or_the_greatest():
    narrow, wide = arb(0, 1), arb(0, 2)
    for pair in (narrow, wide), (wide, narrow):
        assert spans.least(*pair).contains(-2)
        assert spans.greatest(*pair).contains(2)


def test_the_largest_size_may_be_at_the_low_end():
    assert spans.largest((fmpq(-5), ONE)) == 5


# Open ranges and whole values


def test_a_product_with_a_factor_that_may_be_0_may_be_0():
    positive, not_negative = ranging(0, 1, is_open=True), ranging(0, 1)
    assert (positive * not_negative).side() == 0
    assert (not_negative * positive).side() == 0


@pytest.mark.parametrize("constant", [ZERO, arb(1, 2)], ids=["0", "a ball that holds 0"])
def test_a_product_with_a_constant_that_may_be_0_is_not_open(constant):
    product = ranging(0, 1, is_open=True) * constant
    assert not product.is_open
    assert product.side() == 0


def test_a_whole_number_with_a_fraction_is_not_whole():
    count = ranging(1, 9, is_whole=True)
    for fraction in fmpq(1, 2), ranging(0, 1):
        assert not (count + fraction).is_whole
        assert not (count * fraction).is_whole


# Errors


def test_a_restriction_keeps_the_terms_that_it_drops_as_error():
    """The function may be 1 + t^7/8 + 1/4."""
    whole = model([1, 0, 0, 0, 0, 0, 0, 0.125], error=0.25)
    part = whole.restricted(whole.block, arb_poly([0, 1]))
    assert part.poly.degree() < 7
    assert allows(part, 1, fmpq(11, 8))


def test_the_error_of_an_exponential_grows_with_its_value():
    """The exponent may be t + 1/8."""
    assert allows(model([0, 1], error=0.125).exp(), 1, arb(1.125).exp())


def test_the_error_of_a_reciprocal_is_largest_where_the_divisor_is_least():
    """The divisor may be 1 - 1/4."""
    assert allows(model([1], error=0.25).reciprocal(), 0, fmpq(4, 3))


# Continuity on the edge of a box


def test_the_arguments_in_a_box_move_independently():
    ar = Continuous(12)
    x = ar.closed(ZERO, ONE)
    low, high = span_of(ar.by_continuity(lambda inside, args: args[0] - args[1], [x, x]))
    assert low <= -1
    assert high >= 1


def test_a_function_that_is_unbounded_in_a_box_is_not_continuous_on_its_edge():
    """It is 1/x, but 0 at 0, so it has a value at each corner."""

    def call(inside, args):
        (x,) = args
        return ZERO if x == ZERO else 1 / x

    ar = Continuous(12)
    x = ar.closed(ZERO, ONE)
    assert ar.by_continuity(call, [x]) is None


# Binomial means whose rate moves


def mean_of(term, n, low, high, bits=4):
    ar = Models(bits)
    return bernstein.binomial_mixed(ar, body_of(term), n, ar.closed(fmpq(low), fmpq(high)))


@pytest.mark.parametrize("keeps_polynomial", [True, False])
def test_the_counts_outside_the_window_add_to_a_mean(monkeypatch, keeps_polynomial):
    """The terms are 1, but 2 at the count n, which is outside and has the chance p^n."""
    ctx.prec, n = 1000, 400
    if not keeps_polynomial:
        monkeypatch.setattr(bernstein, "_LONGEST", 0)

    def term(ar, k):
        return fmpq(2) if type(k) is fmpq and k == n else ONE

    rate = fmpq(1, 2)
    mean = mean_of(term, n, rate, rate)
    assert allows(mean, 0, 1 + rate**n)


def test_the_terms_past_the_order_add_to_the_error_of_a_mean():
    """Only the count n has a term, so the mean is p^n."""
    ctx.prec, n = 100, 12

    def term(ar, k):
        return ONE if type(k) is fmpq and k == n else ZERO

    mean = mean_of(term, n, 0, 1)
    assert mean.poly.degree() < n
    assert allows(mean, 1, ONE)


def test_a_mean_has_the_error_of_its_worst_term():
    """The term at the count 1 may be 1, and the mean is then p."""

    def term(ar, k):
        return ar.ranging((-ONE, ONE)) if k == 1 else ZERO

    assert allows(mean_of(term, 1, "1/4", "3/4"), 1, fmpq(3, 4))


@pytest.mark.parametrize("n", [2, 3, 4])
def test_the_range_of_a_mean_takes_in_every_count(monkeypatch, n):
    """The mean of k (k-1) (n-k) is n (n-1) (n-2) p^2 (1-p)."""
    monkeypatch.setattr(bernstein, "_LONGEST", 0)
    mean = mean_of(lambda ar, k: k * (k - 1) * (n - k), n, "1/4", "3/4")
    assert allows(mean, 0, fmpq(n * (n - 1) * (n - 2), 8))
