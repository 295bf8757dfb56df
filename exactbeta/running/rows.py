"""Rows of inputs: one at a time, in blocks, held in memory, or recorded to be read again."""

import hashlib
import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Generic, NamedTuple, final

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
class Block(NamedTuple):
    """Consecutive rows, as a list of values for each variable."""

    places: range | list[str]  # the rows' numbers, or where they came from
    values: dict[str, list[Term]]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Block":
        values = {name: [row.values[name] for row in rows] for name in rows[0].values}
        return cls([row.place for row in rows], values)

    def part(self, start: int, stop: int | None) -> "Block":
        values = {name: column[start:stop] for name, column in self.values.items()}
        return Block(self.places[start:stop], values)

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


class InputDigest:
    """The count and the SHA-256 of rows' input cells, each row joined by tabs and ended by LF."""

    def __init__(self) -> None:
        self.rows = 0
        self._hash = hashlib.sha256()

    def add(self, cells: Sequence[str]) -> None:
        self.rows += 1
        self._hash.update("\t".join(cells).encode() + b"\n")

    def __str__(self) -> str:
        return self._hash.hexdigest()


class Recording(Generic[V]):
    """Rows kept in a temporary file, and the digest of their inputs for the provenance."""

    def __init__(self, rows: Iterable[V], inputs: Callable[[V], Sequence[str]]) -> None:
        self.digest = InputDigest()
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        rows = iter(rows)
        try:
            while batch := list(islice(rows, 1000)):
                for row in batch:
                    self.digest.add(inputs(row))
                if self.digest.rows > limits.ROWS:
                    raise InputError(f"a table must have at most {limits.ROWS} rows")
                pickle.dump(batch, self.file)
            self.file.flush()
        except OSError as error:
            raise InputError(f"cannot write a temporary file: {error.strerror}") from None
        self.end = self.file.tell()

    def __reduce__(self) -> tuple[type[list[V]], tuple[list[V]]]:
        return list, (list(self),)

    def __iter__(self) -> Iterator[V]:
        position = 0
        while position < self.end:
            self.file.seek(position)
            batch = pickle.load(self.file)  # our own nameless file
            position = self.file.tell()
            yield from batch
