"""The rows of a check, and the result that holds them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from exactbeta.api.real import Real
from exactbeta.digits.notation import Notation
from exactbeta.expression.terms import Term, bind, operate
from exactbeta.formats.provenance import ENGINE_NOTES, describe
from exactbeta.formats.reading.row_file import Path
from exactbeta.formats.writing.layouts import Content, Layout, render
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.grids import Grid
from exactbeta.running.rows import Row
from exactbeta.support.errors import DomainError, ExactBetaError, clip, located

from .verdict import INCONCLUSIVE, INCONSISTENT, NOT_SHARP, Reading

HEADER = ("value", "claim", "residual", "residual/error", "order")
_ORDER, _PLOTTED = Notation(decimals=4), Notation(17)


class Residual(NamedTuple):
    cells: list[str]
    log_n: float
    ratio: str
    error: str


@dataclass
class Residuals:
    evaluator: Evaluator
    along: str  # the variable that grows

    def _text(self, term: Term, notation: Notation) -> str:
        return self.evaluator.calculator.text(term, notation)

    def _residual(self, values: Mapping[str, Term]) -> Term:
        return operate("-", *(bind(column.term, values) for column in self.evaluator.columns[:2]))

    def _order(self, before: Row | None, row: Row) -> str:
        """The power of 1/n at which the residual fell since the row before."""
        if before is None:
            return ""
        try:
            fall = operate("/", self._residual(before.values), self._residual(row.values))
            step = operate("log", operate("/", row.values[self.along], before.values[self.along]))
            order = self._text(operate("/", operate("log", operate("abs", fall)), step), _ORDER)
        except ExactBetaError:  # a residual of 0, or a row before that has no value
            return ""
        return "" if "inf" in order else order

    def _row(self, before: Row | None, row: Row) -> Residual:
        value, claim, error = (bind(column.term, row.values) for column in self.evaluator.columns)
        if (size := self._text(error, _PLOTTED)) == "0":
            raise DomainError("the error term must not be 0")
        residual = operate("-", value, claim)
        ratio = operate("/", residual, error)
        cells = [
            self._text(term, self.evaluator.notation) for term in (value, claim, residual, ratio)
        ]
        long_ratio = self._text(ratio, _PLOTTED)
        if "inf" in long_ratio:
            raise DomainError("the value and the claim must be finite")
        inputs = self.evaluator.inputs(row.values)[1]
        log_n = float(Real(operate("log", row.values[self.along])))
        return Residual([*inputs, *cells, self._order(before, row)], log_n, long_ratio, size)

    def __call__(self, pair: tuple[Row | None, Row]) -> Residual | ExactBetaError:
        try:
            return self._row(*pair)
        except ExactBetaError as error:
            return located(
                error, self.evaluator.where("", self.evaluator.inputs(pair[1].values)[1])
            )


def constants_table(checks: Sequence["Check"], cases: Sequence[Sequence[str]], format: str) -> str:
    """One row for each check, with the variables whose values differ between them."""
    columns = [row for row in zip(*cases, strict=True) if len({*row}) > 1]
    header = [
        *(row[0].partition("=")[0] for row in columns),
        "verdict",
        "basis",
        "exact",
        "constant",
    ]
    rows = [
        [
            *(row[index].partition("=")[2] for row in columns),
            *(x.verdict, "proved" if x.proved else "evidence", x.exact or "", x.constant or ""),
        ]
        for index, x in enumerate(checks)
    ]
    return "".join(render(Content(header, rows, texts=len(header) - 1), Layout(format)))


class Check:
    """The rows of a check, and its verdict: a theorem if `proved`, and otherwise evidence."""

    def __init__(
        self,
        evaluator: Evaluator,
        grids: Sequence[Grid],
        results: list[Residual],
        notes: list[str],
        reading: Reading,
        reached: int,
        along: str,
    ) -> None:
        self.header = [*evaluator.names, *HEADER]
        self.rows = [result.cells for result in results]
        self.notes = notes
        self.error = evaluator.columns[2].expression
        self.points = [(result.log_n, result.ratio) for result in results]
        self.error_sizes = [result.error for result in results]
        self.proved, self.along = reading.is_proved, along
        self.exact = reading.exact  #: A proved constant, as an expression.
        self.reached = reached  #: The decimal exponent of the largest n that was probed.
        #: "consistent and sharp", "consistent but not sharp", "bounded, oscillating",
        #: "inconsistent" or "inconclusive"
        self.verdict = reading.verdict
        #: If sharp: the ratio's limit, and a fraction for it. They are guesses unless `proved`.
        self.constant, self.fraction = reading.constant, reading.fraction
        #: The power of 1/n at which the residual fell between the last two rows.
        self.order = self.rows[-1][-1] or None
        self.summary = reading.summary
        orders = [float(row[-1] or "nan") for row in self.rows[-3:]]
        is_steady = (
            len(orders) == 3 and max(orders) - min(orders) < 0.001 and not math.isnan(sum(orders))
        )
        if self.verdict in (NOT_SHARP, INCONSISTENT) and self.order and is_steady:
            self.summary += f"; the order seen is {clip(self.order.rstrip('0').rstrip('.'))}"
        stated = describe(evaluator.columns, grids, evaluator.notation)
        self.provenance = {"exactbeta check": stated.pop("exactbeta table"), **stated}
        self.provenance |= {"engine": ENGINE_NOTES["ball"], "verdict": self.summary}

    @property
    def ok(self) -> bool:
        """Whether the verdict is for the claim."""
        return self.verdict not in (INCONSISTENT, INCONCLUSIVE)

    def __bool__(self) -> bool:
        return self.ok

    def conclusion(self) -> str:
        basis = f"This is evidence from certified values at {self.along} up to 1e{self.reached}.\n"
        basis = (
            "This is proved, by an exact expansion.\n"
            if self.proved
            else basis * bool(self.reached)
        )
        return f"{self.summary}.\n{basis}"

    def text(self, format: str = "text") -> str:
        """The rows in a table format; as plain text, followed by the verdict."""
        content = Content(self.header, self.rows, self.provenance)
        table = "".join(render(content, Layout(format, comments=format != "text")))
        return f"{table}\n{self.conclusion()}" if format == "text" else table

    def plot(self, path: Path) -> None:
        """Draw the residual beside the claimed error term, and their ratio."""
        from .picture import plot_check

        plot_check(self, path)

    def __str__(self) -> str:
        return self.text()
