"""Simple fractions, at which kinks, poles and extremes mostly lie."""

from flint import fmpq

from .balls import ZERO


def simplest(low: fmpq, high: fmpq) -> fmpq:
    """The fraction of the least denominator strictly between two others."""
    if low < 0 < high:
        return ZERO
    if high <= 0:
        return -simplest(-high, -low)
    before, last = (0, 1), (1, 0)  # the convergents of their common continued fraction
    while True:
        whole = int(low.floor())
        if whole + 1 < high or low == whole:
            rest = (
                fmpq(whole + 1)
                if whole + 1 < high
                else whole + fmpq(1, (1 / (high - whole)).floor() + 1)
            )
            return (rest * last[0] + before[0]) / (rest * last[1] + before[1])
        before, last = last, (whole * last[0] + before[0], whole * last[1] + before[1])
        low, high = 1 / (high - whole), 1 / (low - whole)
