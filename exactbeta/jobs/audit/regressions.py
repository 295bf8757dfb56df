"""Whether a row is worse than it was in the baseline."""

from collections.abc import Sequence

from flint import arb

from exactbeta.digits.notation import FLOATS
from exactbeta.support.errors import InputError, clip
from exactbeta.support.literals import number, significand

from .judgement import RAISED, Judgement, error_ball

# Cells are compared as doubles, so that a double never passes for the single nearest to it.
_FINEST = FLOATS["binary64"]


def _outcome(cell: str) -> object:
    """What a cell says, whatever its spelling: a float, a NaN, or the type of an exception."""
    if cell.startswith(RAISED):
        return cell.partition(":")[0]
    value = number(cell)
    return (cell or "nan") if value is None else _FINEST.round_exact(value)


def _is_same(cell: str, other: str) -> bool:
    return _outcome(cell) == _outcome(other)


def against_baseline(judged: Judgement, earlier: Sequence[str]) -> Judgement:
    """The row, failing only if it is worse than its `earlier` value, expected value and error."""
    got, expected, error = earlier
    if not _is_same(expected, judged.expected):
        raise InputError(
            f"the baseline expects {clip(expected) or 'no value'}, but the value is"
            f" {judged.expected}: it was made for another expression or --float, or was altered"
        )
    if error in ("", "nan", "inf") and (error == "inf" or number(got) is None):
        # An error without a size is no yardstick, so only the very same fault is excused.
        is_excused = _is_same(got, judged.got)
        return judged._replace(failed=False) if is_excused else judged
    parts = significand(error)
    if parts is None or parts[0]:
        raise InputError(f"the baseline's error must be a number, at least 0, got '{clip(error)}'")
    if judged.failed is False or judged.error is None:
        return judged
    # Clearly worse is more than twice the error, and an ulp more.
    now, most = error_ball(judged.error), 2 * arb(error) + 1
    if now <= most:
        return judged._replace(failed=False)
    return judged if now > most else judged._replace(failed=None)
