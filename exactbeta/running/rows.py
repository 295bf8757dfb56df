"""Rows of inputs: one at a time, in blocks, or held in memory."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple, final

from exactbeta.expression.terms import Term
from exactbeta.support import limits
from exactbeta.support.errors import InputError
from exactbeta.support.work import V

INVALID, REFUSED = "invalid", "refused"  # the marks of a failed cell


@final
class Row(NamedTuple):
    place: str  # where it came from, for messages; may be empty
    values: dict[str, Term]
    texts: tuple[str, ...] = ()  # cells that are carried along, such as a regime
    problem: str = ""  # why it has no values, if it was kept in spite of that


@final
class RowBlock(NamedTuple):
    """Consecutive rows, as a list of values for each variable."""

    places: range | list[str]  # the rows' numbers, or where they came from
    values: dict[str, list[Term]]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "RowBlock":
        values = {name: [row.values[name] for row in rows] for name in rows[0].values}
        return cls([row.place for row in rows], values)

    def part(self, start: int, stop: int | None) -> "RowBlock":
        values = {name: column[start:stop] for name, column in self.values.items()}
        return RowBlock(self.places[start:stop], values)

    def place(self, index: int) -> str:
        place = self.places[index]
        return place if isinstance(place, str) else f"row {place}"

    def row(self, index: int) -> Row:
        return Row(self.place(index), {name: column[index] for name, column in self.values.items()})


def held(rows: Iterable[V], what: str) -> list[V]:
    """All the rows in memory, for a layout that cannot stream."""
    kept = list(islice(rows, limits.HELD_ROWS + 1))
    if len(kept) > limits.HELD_ROWS:
        raise InputError(f"{what} must have at most {limits.HELD_ROWS} rows")
    return kept
