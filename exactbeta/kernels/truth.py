"""Comparisons of balls, with their three outcomes.

Arb's own `x < y` is False both when it fails and when the balls overlap, so its `else` branch
proves nothing. A `Truth` cannot stand in an `if`: the code must name the outcome that it needs.
"""

from enum import Enum
from typing import NoReturn

from flint import arb, fmpq


class Truth(Enum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"

    def __bool__(self) -> NoReturn:
        raise TypeError("a comparison of balls has three outcomes; test for one with `is`")


YES, NO, UNKNOWN = Truth


def less(x: fmpq | arb | int, y: fmpq | arb | int) -> Truth:
    """Whether x < y."""
    if x < y:
        return YES
    return NO if x >= y else UNKNOWN


def at_most(x: fmpq | arb | int, y: fmpq | arb | int) -> Truth:
    """Whether x <= y."""
    if x <= y:
        return YES
    return NO if x > y else UNKNOWN
