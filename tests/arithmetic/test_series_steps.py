"""Tails, integrals and bounded parts of series that are built by hand, against known values."""

import pytest
from flint import arb, fmpq
from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.arithmetic import with_series
from exactbeta.arithmetic.asymptotic.integrals import beyond
from exactbeta.arithmetic.asymptotic.numbers import Frame, Series
from exactbeta.arithmetic.asymptotic.powers import FLAT, Irrational
from exactbeta.arithmetic.asymptotic.swings import swing
from exactbeta.arithmetic.asymptotic.tail import Tail, model_of
from exactbeta.arithmetic.exact.elementary import PI_FORM
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.spans import INFINITY
from exactbeta.primitives.protocol import sign
from exactbeta.support.errors import NoExpansion

START, ONE = 4, mpq(1)


def power(rate, logs=0):
    return mpq(rate), mpq(logs)


def series(terms, rests=()):
    return Series(Frame(4, START), terms, rests)


def tail(rest):
    return Tail(INFINITY, 1, START, mpq(0), rest)


def near_ten():
    """The models over 9 <= n <= 11, and n itself. Their t is 0 at n = 10."""
    ar = Models(30)
    return ar, ar.closed(fmpq(9), fmpq(11))


def allows_at_ten(model, value):
    is_in_range = not (value < model.low or value > model.high)
    return is_in_range and not abs(model.poly(0) - value) > model.error


# Tails


def test_the_model_of_a_series_holds_its_remainder():
    """It is 1 to within 3/n."""
    model = model_of(series({FLAT: ONE}, [(power(-1), arb(3))]), *near_ten())
    assert allows_at_ten(model, fmpq(7, 10))
    assert allows_at_ten(model, fmpq(13, 10))


def test_the_model_of_a_series_holds_both_ends_of_a_bounded_part():
    model = model_of(series({FLAT: swing((fmpq(-1), fmpq(1)))}), *near_ten())
    assert allows_at_ten(model, fmpq(-1))
    assert allows_at_ten(model, fmpq(1))


def test_the_model_of_a_tail_keeps_the_logarithm_in_its_first_power():
    ar, n = near_ten()
    model = ar.lifted(tail(series({power(-1, 2): ONE})).model(ar, n))
    assert allows_at_ten(model, arb(10).log() ** 2 / 10)


def test_a_tail_that_grows_is_least_at_its_start():
    square = with_series(lambda ar: ar.n * ar.n, 4, START)
    low, high = tail(square).bounds(START).span
    assert low > 15
    assert not low > 16
    assert high == INFINITY


# Bounded parts


def test_a_bounded_part_that_may_be_0_has_no_sign():
    for span in (fmpq(0), fmpq(1)), (fmpq(-1), fmpq(0)):
        with pytest.raises(NoExpansion):
            sign(swing(span))


# Integrals from n on


def test_the_integral_of_a_remainder_that_falls_slowly():
    """That of t^(-5/4) is 4 n^(-1/4)."""
    found = beyond(series({}, [(power("-5/4"), arb(1))]))
    assert found.rest == power("-1/4")
    assert not found.bound < 4


def test_the_integral_of_a_remainder_with_a_logarithm():
    """That of ln(t)/t^2 is (ln(n) + 1)/n."""
    found = beyond(series({}, [(power(-2, 1), arb(1))]))
    assert found.rest == power(-1, 1)
    assert not found.bound < 1 + 1 / arb(START).log()


def test_the_integral_of_a_term_with_a_squared_logarithm():
    """That of ln(t)^2/t^2 is (ln(n)^2 + 2 ln(n) + 2)/n."""
    found = beyond(series({power(-2, 2): ONE}))
    assert found.terms == {power(-1, 2): 1, power(-1, 1): 2, power(-1, 0): 2}


def test_a_bounded_part_is_not_integrated_as_a_constant():
    found = beyond(series({power(-2): swing((fmpq(-1), fmpq(1)))}))
    assert not found.terms
    assert not found.bound < 1


# Irrational powers


def test_an_irrational_power_is_not_above_itself():
    pi = Irrational(PI_FORM)
    assert not pi > Irrational(PI_FORM)
    assert pi <= Irrational(PI_FORM)


def test_an_irrational_power_is_subtracted_the_right_way_round():
    pi = Irrational(PI_FORM)
    assert float(4 - pi) == pytest.approx(0.858407346)
    assert float(pi - 4) == pytest.approx(-0.858407346)
