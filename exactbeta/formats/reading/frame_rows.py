"""Rows in a pandas DataFrame. Each is a row of data, whatever its cells hold."""

import numbers
from collections.abc import Iterator, Sequence
from typing import Any

from exactbeta.api.arguments import is_number, to_term
from exactbeta.expression import printer
from exactbeta.support.errors import InputError, require

from .row_file import Cells, RowFile


def _cell(value: object) -> str:
    """A float is its shortest decimal, as pandas would save it. Other numbers are exact."""
    numpy = require("numpy", "arrays")
    as_printed = str | float | numbers.Integral | numpy.floating | numpy.bool_  # True is not 1 here
    if isinstance(value, as_printed) or not is_number(value):
        return str(value).strip()
    is_decimal = hasattr(value, "is_snan")  # its text is exact, and keeps its trailing zeros
    return str(value) if is_decimal or value != value else printer.text(to_term(value))


class FrameRows(RowFile):
    def __init__(self, frame: Any) -> None:  # pandas is optional, and has no types
        super().__init__("the DataFrame")
        self.frame = frame.to_frame() if frame.ndim == 1 else frame
        if self.frame.columns.nlevels > 1:
            raise InputError("the DataFrame's columns must have one level of labels")
        self.labels = [*map(str, self.frame.columns)]
        # A level of the index that has a name of its own is a column too.
        self.levels = [
            name
            for name in self.frame.index.names
            if name is not None and self.index(str(name), self.labels) is None
        ]

    def find_header(self, required: Sequence[str], given: Sequence[str] | None = None) -> None:
        if given is not None:
            if len(given) != len(self.labels):
                raise InputError(
                    f"the header names {len(given)} columns, and the DataFrame has"
                    f" {len(self.labels)}"
                )
            self._check_renaming(self.labels, given)
        self.header = [*(given or self.labels), *map(str, self.levels)]
        self._require(required)

    def _column(self, index: int) -> Iterator[str]:
        """Column by column, since a row of mixed types would round its whole numbers."""
        if index < len(self.labels):
            column = self.frame.iloc[:, index]
        else:
            column = self.frame.index.get_level_values(self.levels[index - len(self.labels)])
        for value, is_missing in zip(column.array, column.isna(), strict=True):
            yield "nan" if is_missing else _cell(value)

    def _records(self, wanted: Sequence[int]) -> Iterator[Cells]:
        for number, cells in enumerate(zip(*map(self._column, wanted), strict=True), 1):
            yield f"row {number}", list(cells)
