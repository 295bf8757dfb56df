"""The precision to which a column of decimals was printed.

A cell cannot be its own yardstick: `0` would then pass for any probability.
"""

from collections import Counter

from exactbeta.digits.rounding import Lattice
from exactbeta.support.literals import significand

_FEWEST_CELLS = 5  # of one length, before that is taken to be the printer's and not chance
_FEWEST_DIGITS = 5  # a shorter cell may be a round number, written in full


class PrintedColumn:
    """Counts the lengths of a column's cells."""

    def __init__(self) -> None:
        self.digits: Counter[int] = Counter()
        self.places: Counter[int] = Counter()
        self.has_exponents = False
        self.is_padded = False  # whether it keeps trailing zeros

    def add(self, cell: str) -> None:
        if (parts := significand(cell)) is None:
            return
        _, digits, place = parts
        body, exponent, _ = cell.lower().partition("e")
        self.places[place if digits or not exponent else 0] += 1
        if digits:
            self.digits[len(digits)] += 1
            self.has_exponents |= bool(exponent)
            self.is_padded |= body.endswith("0") and len(body.partition(".")[2]) > 1

    def lattice(self) -> Lattice:
        """So many significant digits, or so many decimals: whichever more cells have in full."""
        most, finest = max(self.digits, default=1), min(self.places, default=0)
        if (self.digits[most], self.has_exponents) > (self.places[finest], False):
            return Lattice(10, most)
        return Lattice(10, None, finest)

    def is_mixed(self, shorter: int) -> bool:
        """Whether so many cells that are right at fewer digits show a second precision.

        Where trailing zeros are dropped, one in ten of the wrong cells is short by chance.
        """
        return shorter > (0 if self.is_padded else self.places.total() // 10)

    def cut_at(self, lattice: Lattice) -> int | None:
        """The digits at which the cells were cut off, if those cannot tell two floats apart."""
        most = max(self.digits, default=0)
        full = self.digits[most] + self.digits[most - 1]
        is_usual = full >= _FEWEST_CELLS and 2 * full > self.digits.total()
        is_short = most >= _FEWEST_DIGITS and 10**most < 2 ** lattice.bits()
        return most if is_usual and is_short else None
