"""Two-way tables: one variable's values run across the top."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from exactbeta.running.evaluator import Evaluator
from exactbeta.running.rows import Row, held
from exactbeta.support import limits
from exactbeta.support.errors import InputError, choose


class Pivot:
    def __init__(self, name: str, evaluator: Evaluator) -> None:
        self.name = choose("the pivot", name, evaluator.names)
        if len(evaluator.names) < 2:
            raise InputError("a pivot needs a second variable to run down the side")
        self.evaluator = evaluator
        self.position = evaluator.names.index(name)
        self.side = [other for other in evaluator.names if other != name]
        self.across: dict[str, int] = {}

    def _split(self, inputs: Sequence[str]) -> tuple[tuple[str, ...], str]:
        count = len(self.evaluator.names)
        return (*inputs[: self.position], *inputs[self.position + 1 : count]), inputs[self.position]

    def arrange(self, rows: Iterable[Row]) -> list[Row]:
        """The rows in the order in which the two-way table is read. Learns the headings."""
        lines: dict[tuple[str, ...], dict[int, Row]] = {}
        for row in held(rows, "a pivoted table"):
            side, top = self._split(self.evaluator.inputs(row.values)[1])
            lines.setdefault(side, {})[self.across.setdefault(top, len(self.across))] = row
        if len(lines) * len(self.across) > 10 * limits.HELD_ROWS:
            raise InputError(f"a pivoted table must have at most {10 * limits.HELD_ROWS} cells")
        return [line[index] for line in lines.values() for index in sorted(line)]

    def headings(self, value: str) -> list[str]:
        """Those of the columns under one value of the pivot."""
        columns = self.evaluator.columns
        if len(columns) == 1:
            return [f"{self.name}={value}"]
        return [f"{column.label} at {self.name}={value}" for column in columns]

    def header(self) -> list[str]:
        return self.side + [heading for value in self.across for heading in self.headings(value)]

    def fold(self, rows: Iterable[list[str]]) -> Iterator[list[str]]:
        """Arranged rows, once computed, as the lines of the two-way table."""
        width = len(self.evaluator.columns)
        for side, group in groupby(rows, lambda cells: self._split(cells)[0]):
            line = [""] * (width * len(self.across))
            for cells in group:
                start = width * self.across[cells[self.position]]
                line[start : start + width] = cells[-width:]
            yield [*side, *line]

    def learn(self, header: Iterable[str]) -> None:
        """Take the headings from a written table."""
        prefix = self.headings("")[0].casefold()
        for heading in (heading.strip().removeprefix("'") for heading in header):
            if heading.casefold().startswith(prefix):
                self.across.setdefault(heading[len(prefix) :], len(self.across))

    def unfold(self, line: list[str]) -> Iterator[list[str]]:
        """A line of the two-way table as plain rows."""
        width, side = len(self.evaluator.columns), line[: len(self.side)]
        for value, index in self.across.items():
            cells = line[len(side) + index * width :][:width]
            if any(cells):
                yield [*side[: self.position], value, *side[self.position :], *cells]
