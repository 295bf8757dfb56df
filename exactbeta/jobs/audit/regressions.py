"""Whether a row, or a regime, is worse than it was in the baseline.

Reordering a computation draws its rounding errors afresh. So a row that was lucky may now be a
hundred times worse, and is measured against its regime as well as against itself.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flint import arb

from exactbeta.digits.notation import FLOATS
from exactbeta.running.rows import Row
from exactbeta.support.errors import InputError, clip
from exactbeta.support.literals import number, significand

from .judgement import RAISED, Judgement, error_ball, packed

# Cells are compared as doubles, so that a double never passes for the single nearest to it.
_FINEST = FLOATS["binary64"]
_OWN_NOISE = 2  # times a row's own error, and an ulp more: not worse at all
_REGIME_NOISE = 4  # times the largest error in its regime, and an ulp more
_GROSS = 10_000  # times its own error: so that one awful row cannot excuse all the others
_DRIFT = 3  # the geometric mean of a regime's ratios; ten times worse is well past it
_LUCK = 30  # allowed once in the product of those ratios, for the sake of small regimes


class Largest(NamedTuple):
    """The largest finite errors of a regime in the baseline, as they are written there."""

    error: str = "0"
    scaled: str = "0"


def _size(cell: str) -> arb:
    """0 for an error without a size."""
    parts = significand(cell)
    return arb(0) if parts is None or parts[0] else arb(cell)


def largest_by_regime(rows: Iterable[Row]) -> dict[str, Largest]:
    """Their texts are the regime, the value, the expected value, the error and the scaled one."""
    found: dict[str, Largest] = {}
    for regime, _, _, error, scaled in (row.texts for row in rows):
        pairs = zip(found.get(regime, Largest()), (error, scaled or error), strict=True)
        found[regime] = Largest(*(new if _size(new) > _size(old) else old for old, new in pairs))
    return found


def _outcome(cell: str) -> object:
    """What a cell says, whatever its spelling: a float, a NaN, or the type of an exception."""
    if cell.startswith(RAISED):
        return cell.partition(":")[0]
    value = number(cell)
    return (cell or "nan") if value is None else _FINEST.round_exact(value)


def _is_same(cell: str, other: str) -> bool:
    return _outcome(cell) == _outcome(other)


def against_baseline(
    judged: Judgement, earlier: Sequence[str], largest: Largest, is_count: bool
) -> Judgement:
    """The row, failing only if it is worse than its `earlier` value, expected value and error."""
    got, expected, error, _ = earlier
    judged = judged._replace(earlier=error)
    if not _is_same(expected, judged.expected):
        raise InputError(
            f"the baseline expects {clip(expected) or 'no value'}, but the value is"
            f" {judged.expected}: it was made for another expression or --float, or was altered"
        )
    if is_count or error == "inf" or (error in ("", "nan") and number(got) is None):
        # An error without a size is no yardstick, so only the very same fault is excused.
        is_excused = _is_same(got, judged.got)
        return judged._replace(failed=False) if is_excused else judged
    parts = significand(error)
    if parts is None or parts[0]:
        raise InputError(f"the baseline's error must be a number, at least 0, got '{clip(error)}'")
    if judged.failed is False or judged.error is None:
        return judged
    now, own = error_ball(judged.error), arb(error)
    if now <= _OWN_NOISE * own + 1:
        return judged._replace(failed=False)
    limits = (
        (now, _GROSS * (own + 1)),
        (now, _REGIME_NOISE * arb(largest.error) + 1),
        (judged.scaled(), _REGIME_NOISE * arb(largest.scaled) + 1),
    )
    if all(found <= most for found, most in limits):
        return judged._replace(failed=False, has_slipped=True)
    is_past = any(found > most for found, most in limits)
    return judged if is_past else judged._replace(failed=None)


class Drift:
    """How the errors of one regime have moved as a whole. Half an ulp is added to each."""

    def __init__(self) -> None:
        self.rows, self.has_slipped = 0, False
        self.ratios = packed(arb(1))  # their product

    def add(self, judged: Judgement) -> None:
        if judged.error is not None and significand(judged.earlier) is not None:
            ratio = (error_ball(judged.error) + 0.5) / (arb(judged.earlier) + 0.5)
            self.rows, self.ratios = self.rows + 1, packed(error_ball(self.ratios) * ratio)
            self.has_slipped |= judged.has_slipped

    @property
    def is_worse(self) -> bool:
        """A regime passes only if it is known to be within the limit."""
        return self.has_slipped and not error_ball(self.ratios) <= _LUCK * arb(_DRIFT) ** self.rows
