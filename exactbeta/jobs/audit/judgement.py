"""What is found of one row."""

from typing import NamedTuple, TypeAlias

from flint import arb, fmpz

RAISED = "raised "  # begins the value of a row on which the function under test raised

# A ball as it travels between processes: its midpoint and radius, as mantissas and exponents.
Packed: TypeAlias = tuple[tuple[fmpz, fmpz], tuple[fmpz, fmpz]]


class Judgement(NamedTuple):
    kind: str  # "value", "nan", "exception", or "skipped" where neither side has a value
    regime: str
    place: str
    inputs: list[str]
    got: str
    expected: str = ""
    correct: bool = False
    failed: bool | None = True  # None if the error is too close to the limit to tell
    error: Packed | None = None  # None if the error is infinite or has no meaning
    condition: Packed | None = None  # likewise; it is found only for a row whose error is too large
    shorter: bool = False  # it fails, but would be right in a column of fewer digits
    earlier: str = ""  # its error in the baseline
    has_slipped: bool = False  # it is clearly worse than it was, and only its regime excuses it

    def scaled(self) -> arb:
        """The error over the condition, if that is known and above 1."""
        error = error_ball(self.error)
        is_scaled = self.condition is not None and self.error is not None
        return error / error_ball(self.condition).max(1) if is_scaled else error

    def infinite(self, same: bool) -> "Judgement":
        """Where either side is infinite, the error is nothing or everything."""
        return self._replace(correct=same, failed=not same, error=packed(arb(0)) if same else None)


def packed(ball: arb) -> Packed:
    return ball.mid().man_exp(), ball.rad().man_exp()


def error_ball(error: Packed | None) -> arb:
    return arb("inf") if error is None else arb(*error)
