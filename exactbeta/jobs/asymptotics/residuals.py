"""The rows of a check, and the result that holds them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from exactbeta.api.real import Real
from exactbeta.digits.notation import Notation
from exactbeta.expression.terms import Term, bind, operate
from exactbeta.formats.provenance import ENGINE_NOTES, Provenance, describe
from exactbeta.formats.reading.row_file import Path
from exactbeta.formats.writing.layouts import Content, Layout, render
from exactbeta.jobs.display import html_table, html_text
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.grids import Grid
from exactbeta.running.rows import Row
from exactbeta.support.errors import DomainError, ExactBetaError, clip, located

from .agreement import Shown
from .limit import Limit
from .verdict import INCONCLUSIVE, INCONSISTENT, NOT_SHARP, Reading

HEADER = ("value", "claim", "residual", "residual/error", "order")
_ORDER, _PLOTTED = Notation(decimals=4), Notation(17)


class Residual(NamedTuple):
    cells: list[str]
    log_n: float
    ratio: str
    error: str

    def shown(self, name: str, names: Sequence[str]) -> Shown:
        place = clip(self.cells[names.index(name)], 40)
        return Shown(f"{name}={place}", self.ratio)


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
        cells = [*inputs, *cells, self._order(before, row)]
        return Residual(cells, log_n, long_ratio, size)

    def __call__(self, pair: tuple[Row | None, Row]) -> Residual | ExactBetaError:
        try:
            return self._row(*pair)
        except ExactBetaError as error:
            return located(
                error, self.evaluator.where("", self.evaluator.inputs(pair[1].values)[1])
            )


class Statement(NamedTuple):
    text: str  # the claim, with its limit and the other variables' values
    limit: Limit
    accepts_evidence: bool


def constants_table(
    checks: Sequence["Check"], cases: Sequence[Mapping[str, str]], format: str
) -> str:
    """One row for each check, with the variables whose values differ between them."""
    names = [name for name, first in cases[0].items() if any(x[name] != first for x in cases)]
    has_sides = checks[0].limit.point is not None
    header = [*names, *["limit"] * has_sides, "verdict", "basis", "exact", "constant"]
    rows = []
    for x, case in zip(checks, cases, strict=True):
        given = [str(case[name]) for name in names] + [str(x.limit)] * has_sides
        basis = "proved" if x.proved else "evidence"
        rows.append([*given, x.verdict, basis, x.exact or "", x.constant or ""])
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
        statement: Statement,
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
        #: The claim in full, and its limit with the side.
        self.statement, self.limit, self._accepts_evidence = statement
        self._described = evaluator.columns, [*map(str, grids)], evaluator.notation

    @property
    def provenance(self) -> Provenance:
        stated = describe(*self._described)
        return {
            "exactbeta check": stated.pop("exactbeta table"),
            **stated,
            "engine": ENGINE_NOTES["ball"],
            "claim": self._headline(),
            "verdict": self.summary,
        }

    @property
    def status(self) -> int:
        """The command's exit status: 0 if the claim holds, 1 if it fails, and 3 if that is open."""
        if self.verdict == INCONCLUSIVE or not (self.proved or self._accepts_evidence):
            return 3
        return 1 if self.verdict == INCONSISTENT else 0

    @property
    def ok(self) -> bool:
        """Whether the claim is proved; or, if evidence is accepted, whether that is for it."""
        return self.status == 0

    def __bool__(self) -> bool:
        return self.ok

    def _headline(self) -> str:
        is_against = self.verdict == INCONSISTENT
        if self.proved:
            return f"{'disproved' if is_against else 'proved'}: {self.statement}"
        if self.verdict == INCONCLUSIVE:
            return f"undecided: {self.statement}"
        return f"undecided, with evidence {'against' if is_against else 'for'}: {self.statement}"

    def conclusion(self) -> str:
        """The claim and what became of it; the finding; and what that rests on."""
        lines = [self._headline(), self.summary]
        if self.proved:
            lines.append("This is proved, by an exact expansion")
        elif self.reached:
            lines.append(
                f"This is evidence from certified values at {self.along} up to 1e{self.reached}"
            )
        return "".join(f"{line}.\n" for line in lines)

    def text(self, format: str = "text") -> str:
        """The rows in a table format; as plain text, followed by the verdict."""
        is_plain = format == "text"
        content = Content(self.header, self.rows, None if is_plain else self.provenance)
        table = "".join(render(content, Layout(format, comments=not is_plain)))
        return f"{table}\n{self.conclusion()}" if is_plain else table

    def plot(self, path: Path | None = None) -> Any:
        """Draw the residual beside the claimed error term, and their ratio.

        Without a path, it returns the matplotlib figure.
        """
        from .picture import Plotted, plot_check

        plotted = Plotted(
            self.summary, self.along, self.error, self.points, self.error_sizes, self.constant
        )
        return plot_check(plotted, path)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        """pytest shows only the two ends of this, so one that fails keeps to the reason."""
        return (self.text() if self.ok else self.conclusion()).rstrip()

    def _repr_html_(self) -> str:
        return html_table(self.header, self.rows) + html_text(self.conclusion())
