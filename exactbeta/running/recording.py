"""Rows that are made once and read again, with the digest of their inputs."""

import hashlib
import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Generic

from exactbeta.support import limits
from exactbeta.support.errors import InputError
from exactbeta.support.work import V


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
