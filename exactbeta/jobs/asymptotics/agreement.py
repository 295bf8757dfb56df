"""The rows of a check as evidence. What far probes suggest is always set against them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from flint import arb

from exactbeta.support.work import scope

from .verdict import ALWAYS_ZERO, INCONCLUSIVE, INCONSISTENT, Reading

_BITS = 128  # well past the 17 digits of a row's ratio
_ROUNDING = 1e-15  # a row's ratio may be this far, relatively, from a limit that it has reached
_PARTS = 3  # the last third of the rows is set against the third before it


class Shown(NamedTuple):
    place: str  # as in n=16
    ratio: str  # residual/error, to 17 digits

    @property
    def value(self) -> arb:
        return arb(self.ratio).mid()

    def __str__(self) -> str:
        return f"{self.ratio} at {self.place}"


def _last_parts(rows: Sequence[Shown]) -> tuple[Sequence[Shown], Sequence[Shown]]:
    count = max(len(rows) // _PARTS, 1)
    return rows[-2 * count : -count], rows[-count:]


def _farthest(rows: Sequence[Shown], low: arb, high: arb) -> arb:
    """The most by which a row lies outside a band."""
    slack = abs(low).max(abs(high)) * _ROUNDING
    gaps = ((low - row.value).mid().max((row.value - high).mid()) - slack for row in rows)
    return max(arb(0), *(gap.mid() for gap in gaps))


def _trend(rows: Sequence[Shown]) -> str:
    """What the last rows do."""
    earlier, later = _last_parts(rows)
    last = [*earlier, *later]
    steps = [(x.value, y.value) for x, y in pairwise(last)]
    if not steps:
        return f"is {last[0]}"
    if all(x == y for x, y in steps):
        return f"is {last[0]}, and the same up to {last[-1].place}"
    if all(x <= y for x, y in steps):
        return f"rises from {last[0]} to {last[-1]}"
    if all(x >= y for x, y in steps):
        return f"falls from {last[0]} to {last[-1]}"
    ordered = sorted(last, key=lambda row: row.value)
    return f"moves between {ordered[0]} and {ordered[-1]}"


def _objection(reading: Reading, rows: Sequence[Shown]) -> str | None:
    """What the rows do instead, if they are not on their way to where the probes are."""
    if reading is ALWAYS_ZERO:
        nonzero = [row for row in rows if not row.value.is_zero()]
        if 0 < len(nonzero) < len(rows):
            return f"is {nonzero[-1]}"
        return _trend(rows) if nonzero else None
    if len(rows) < 2:
        return None
    low, high = reading.band or (arb(0), arb(0))
    earlier, later = (_farthest(part, low, high) for part in _last_parts(rows))
    is_closing = later < earlier
    if reading.verdict == INCONSISTENT:
        return _trend(rows) if is_closing else None
    return None if is_closing or later.is_zero() else _trend(rows)


def with_rows(reading: Reading, rows: Sequence[Shown]) -> Reading:
    """The probes' reading, if the rows agree; otherwise what each of the two shows."""
    with scope(_BITS):
        if reading.lacks_probes:
            summary = f"{reading.summary}; in the rows, residual/error {_trend(rows)}"
            return reading._replace(summary=summary)
        objection = None if reading.verdict == INCONCLUSIVE else _objection(reading, rows)
    if objection is None:
        return reading
    if reading.verdict == INCONSISTENT:  # growth at some n is enough, whatever the others do
        return reading._replace(
            summary=f"{reading.summary} at the probes, though in the rows it {objection}"
        )
    finding = reading.summary.partition(": ")[2] or f"it is {reading.summary}"
    far = "find no residual" if reading is ALWAYS_ZERO else f"suggest that {finding}"
    reason = f"in the rows, residual/error {objection}; but far probes {far}"
    return Reading(INCONCLUSIVE, f"{INCONCLUSIVE}: {reason}")
