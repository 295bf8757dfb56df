"""The ranges that parameters take, each with its rule in words and its test."""

from collections.abc import Callable
from typing import Any, NamedTuple

from exactbeta.primitives.protocol import Arithmetic, Infinity, T, sign


class Domain(NamedTuple):
    rule: str
    holds: Callable[[Arithmetic[Any], Any], bool]
    whole: bool = False  # a count: never rounded to a float
    at_most: str | None = None  # another parameter that bounds this one
    sampled_bits: int | None = None  # where an extreme value is costly: how far to sample it
    usual_bits: int = 10  # of a count that is sampled as an ordinary one
    infinite: bool = False  # inf and -inf are put to `holds` too
    real_too: bool = False  # usually a count, but any other number is taken as a real one


def is_infinite(x: object) -> bool:
    return type(x) is Infinity


def _is_count(ar: Arithmetic[T], x: T) -> bool:
    return sign(x) >= 0 and ar.admits_whole(x)


EXTENDED = Domain("a real number", lambda ar, x: True, infinite=True)
FINITE = Domain("finite", lambda ar, x: True)
POSITIVE = Domain("positive", lambda ar, x: sign(x) > 0)
NON_NEGATIVE = Domain("at least 0", lambda ar, x: sign(x) >= 0, infinite=True)
FINITE_NON_NEGATIVE = NON_NEGATIVE._replace(infinite=False)
ABOVE_MINUS_ONE = Domain("at least -1", lambda ar, x: sign(1 + x) >= 0, infinite=True)
RATE = Domain("from 0 to 1", lambda ar, x: sign(x) >= 0 and sign(1 - x) >= 0)
INNER_RATE = Domain("strictly between 0 and 1", lambda ar, x: sign(x) > 0 and sign(1 - x) > 0)
SINE = Domain("from -1 to 1", lambda ar, x: sign(1 + x) >= 0 and sign(1 - x) >= 0)
OFF_POLES = Domain(
    "neither 0 nor a negative whole number", lambda ar, x: sign(x) > 0 or not ar.is_whole(x)
)
COUNT = Domain("a whole number, at least 0", _is_count, whole=True)
WHOLE = Domain("a whole number", lambda ar, x: ar.admits_whole(x), whole=True)
WHOLE_OR_ENDLESS = Domain(
    "a whole number or inf",
    lambda ar, x: is_infinite(x) or ar.admits_whole(x),
    whole=True,
    infinite=True,
)
SYMBOLS = Domain(
    "a whole number, at least 1", lambda ar, x: sign(x) > 0 and ar.admits_whole(x), whole=True
)
# Each value needs a search for a prior.
SEARCHED_COUNT = COUNT._replace(sampled_bits=6, usual_bits=5)
SEARCHED_TRIALS = SYMBOLS._replace(sampled_bits=6, usual_bits=5)
ATOM = SYMBOLS._replace(sampled_bits=2, usual_bits=2)
ORDER = COUNT._replace(sampled_bits=6)  # of a derivative; higher ones overflow any float
SUMMED_COUNT = COUNT._replace(sampled_bits=10)
# A far larger or smaller one makes a search long, or a quantile far beyond any float.
MODERATE_SHAPE = POSITIVE._replace(sampled_bits=20)
MEAN_COUNT = Domain("at least 0", lambda ar, x: sign(x) >= 0)
MODERATE_MEAN = MEAN_COUNT._replace(sampled_bits=20)
DEGREES = Domain("positive, or inf", POSITIVE.holds, infinite=True)  # of freedom
MODERATE_DEGREES = DEGREES._replace(sampled_bits=20)
HEADS = Domain("a whole number from 0 to n", _is_count, whole=True, at_most="n")
ANY_HEADS = Domain(
    "a whole number", lambda ar, x: ar.admits_whole(x), whole=True
)  # sampled as heads
POSITIVE_RATE = Domain("above 0 and at most 1", lambda ar, x: sign(x) > 0 and sign(1 - x) >= 0)
# These hold more than their usual values.
WIDE_SHAPE = OFF_POLES._replace(holds=lambda ar, x: OFF_POLES.holds(ar, x))
WIDE_COUNT = Domain("finite", lambda ar, x: True, whole=True, real_too=True)
WIDE_HEADS = Domain("finite", lambda ar, x: True, whole=True, real_too=True)
OUTCOME = Domain("0 or 1", lambda ar, x: sign(x) == 0 or sign(x - 1) == 0, whole=True)
# What is left of the test of a count, for one that is whole by its form.
BETWEEN_COUNTS = {
    COUNT.holds: MEAN_COUNT,
    WHOLE.holds: FINITE,
    ANY_HEADS.holds: FINITE,
    SYMBOLS.holds: POSITIVE,
}
