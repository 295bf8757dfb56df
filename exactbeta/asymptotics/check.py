"""A claimed asymptotic formula and its error term, set against certified values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Unpack

from flint import fmpq

from .. import limits
from ..choices import LAWS
from ..decide import sign_of
from ..errors import DomainError, ExactBetaError, InputError, Refused, choose, clip
from ..expression import printer
from ..expression.terms import Term, bind, operate
from ..kernels.balls import magnitude
from ..kernels.work import Lengthy, in_a_hurry
from ..notation import Notation
from ..real import Real
from ..tables.columns import Column, Evaluator, Row, cell_text, compute
from ..tables.formats import Content, Layout, render
from ..tables.grids import Grid, Grids, assignments, count_rows, expand, parse_grids, single_values
from ..tables.pivot import held
from ..tables.provenance import ENGINE_NOTES, describe
from ..tables.running import run
from ..tables.sheet import Path
from ..tables.table import TableOptions, split_options
from .expansion import expand_given
from .verdict import INCONSISTENT, NOT_SHARP, RATIO_DIGITS, read_ratios

HEADER = ("value", "claim", "residual", "residual/error", "order")
_LONGEST_VALUE = 2e6  # nominal microseconds; the default grid stops at a costlier one
_ORDER, _ERROR, _RATIO = Notation(decimals=4), Notation(6), Notation(RATIO_DIGITS)


class _Result(NamedTuple):
    cells: list[str]
    log_n: float
    ratio: str
    error: str


@dataclass
class _Task:
    evaluator: Evaluator
    is_default_grid: bool

    def _text(self, term: Term, notation: Notation) -> str:
        return compute(
            self.evaluator.timeout, cell_text, term, notation, "ball", self.evaluator.cache, None
        )

    def _residual(self, values: Mapping[str, Term]) -> Term:
        return operate("-", *(bind(column.term, values) for column in self.evaluator.columns[:2]))

    def _order(self, before: Row | None, row: Row) -> str:
        """The power of 1/n at which the residual fell since the row before."""
        if before is None:
            return ""
        try:
            fall = operate("/", self._residual(before.values), self._residual(row.values))
            step = operate("log", operate("/", row.values["n"], before.values["n"]))
            order = self._text(operate("/", operate("log", operate("abs", fall)), step), _ORDER)
        except ExactBetaError:  # a residual of 0, or a row before that has no value
            return ""
        return "" if "inf" in order else order

    def _row(self, before: Row | None, row: Row) -> _Result:
        value, claim, error = (bind(column.term, row.values) for column in self.evaluator.columns)
        if (size := self._text(error, _ERROR)) == "0":
            raise DomainError("the error term must not be 0")
        residual = operate("-", value, claim)
        ratio = operate("/", residual, error)
        cells = [
            self._text(term, self.evaluator.notation) for term in (value, claim, residual, ratio)
        ]
        long_ratio = self._text(ratio, _RATIO)
        if "inf" in long_ratio:
            raise DomainError("the value and the claim must be finite")
        inputs = self.evaluator.inputs(row.values)[1]
        log_n = float(Real(operate("log", row.values["n"])))
        return _Result([*inputs, *cells, self._order(before, row)], log_n, long_ratio, size)

    def __call__(self, pair: tuple[Row | None, Row]) -> _Result | ExactBetaError:
        try:
            if not self.is_default_grid:
                return self._row(*pair)
            try:
                return in_a_hurry(_LONGEST_VALUE, self._row, *pair)
            except Lengthy:
                raise Refused("it would take more than a few seconds") from None
        except ExactBetaError as error:
            where = self.evaluator.where(pair[1], self.evaluator.inputs(pair[1].values)[1])
            return type(error)(f"{where}: {error}")


class Check:
    """The rows of a check, and what they suggest. It is evidence, never a proof."""

    def __init__(
        self, evaluator: Evaluator, grids: Sequence[Grid], results: list[_Result], notes: list[str]
    ) -> None:
        self.header = [*evaluator.names, *HEADER]
        self.rows = [result.cells for result in results]
        self.notes = notes
        self.error = evaluator.columns[2].expression
        self.points = [(result.log_n, result.ratio) for result in results]
        self.error_sizes = [result.error for result in results]
        reading = read_ratios(self.points)
        #: "consistent and sharp", "consistent but not sharp", "inconsistent" or "inconclusive"
        self.verdict = reading.verdict
        #: If sharp: the ratio's extrapolated limit, and a simple fraction that matches it.
        self.constant, self.fraction = reading.constant, reading.fraction
        #: The power of 1/n at which the residual fell between the last two rows.
        self.order = self.rows[-1][-1] or None
        self.summary = f"{self.verdict}: {reading.reason}"
        if self.verdict in (NOT_SHARP, INCONSISTENT) and self.order:
            self.summary += f"; the order seen is {clip(self.order.rstrip('0').rstrip('.'))}"
        stated = describe(evaluator.columns, grids, evaluator.notation)
        self.provenance = {"exactbeta check": stated.pop("exactbeta table"), **stated}
        self.provenance |= {"engine": ENGINE_NOTES["ball"], "verdict": self.summary}

    def conclusion(self) -> str:
        at = self.header.index("n")
        span = f"n = {clip(self.rows[0][at])} to {clip(self.rows[-1][at])}"
        return f"{self.summary}.\nThis is evidence from certified values at {span}.\n"

    def text(self, format: str = "text") -> str:
        """The rows in a table format; as plain text, followed by the verdict."""
        content = Content(self.header, self.rows, self.provenance)
        table = "".join(render(content, Layout(format, comments=format != "text")))
        return f"{table}\n{self.conclusion()}" if format == "text" else table

    def plot(self, path: Path) -> None:
        """Draw the residual beside the claimed error term, and their ratio."""
        from ..plots.check import plot_check

        plot_check(self, path)

    def __str__(self) -> str:
        return self.text()


def cases(grids: Grids) -> Iterator[list[str]]:
    """The grids, split so that every variable but n has one value, or one for each n."""
    options = []
    for name, text in assignments(grids):
        try:
            grid = Grid(name, text, ())
        except InputError:  # it uses other variables; `check` reports any fault in it
            grid = None
        if name == "n" or grid is None or grid.fixed_length() == 1:
            options.append([f"{name}={text}"])
        else:
            options.append([f"{name}={printer.text(x)}" for x in held(grid.values({}), "a check")])
    return map(list, product(*options))


def _own_claim(law: str, order: int, pairs: list[tuple[str, str]]) -> tuple[list[str], str]:
    """The three expressions for one of our laws, and a grid of n on which it applies."""
    given = dict(pairs)
    if law != "minimax_regret" and "p" not in given:
        raise InputError(f"give the rate at which to check {law}, as in p=3/10")
    fixed = [f"{name}={text}" for name, text in pairs if name != "n"]
    if "p" in given and Grid("p", given["p"], [*given.keys() - {"p"}, "n"]).uses:
        fixed.remove(f"p={given['p']}")
    values = single_values(fixed)
    found = expand_given(law, order, fixed)
    # The terms fall only once n is past 1/p, 1/q and the squares of the shapes.
    sizes = [2 * magnitude(x) for name, x in values.items() if name != "p" and type(x) is fmpq]
    step, p = 1, values.get("p")
    if type(p) is fmpq and 0 < p < 1:
        sizes.append(-magnitude(p * (1 - p)) + max([0, *sizes]) // 2)
        step = int(p.q) if law == "regret" else 1
    shift = max([0, *sizes]) * 3 // 10
    shift *= shift > 3
    return [
        found.quantity,
        str(found),
        found.error,
    ], f"{step}*10^{shift + 1}..{step}*10^{shift + 30}:*10"


def check(
    expression: str,
    grids: Grids = (),
    *,
    claim: str | None = None,
    error: str | None = None,
    order: int | None = None,
    **options: Unpack[TableOptions],
) -> Check:
    """Check that expression = claim + O(error) as n grows; or a law's own expansion to `order`.

    >>> check("redundancy(n,3/10)", claim="clarke_barron(n,3/10)", error="1/n").fraction
    Fraction(-2, 63)
    """
    notation, running = split_options(options)
    if notation.float:
        raise InputError("a check takes digits or decimals, not a float format")
    pairs, default, prior = assignments(grids), "10..1e30:*10", ""
    if order is not None and claim is None and error is None:
        texts, default = _own_claim(
            choose("with an order, the law", expression.strip(), LAWS), order, pairs
        )
        prior = "ab"
    elif order is None and claim is not None and error is not None:
        texts = [expression, claim, error]
    else:
        raise InputError("give either --order, or both --claim and --error")
    is_default = "n" not in dict(pairs)
    parsed = parse_grids([("n", default)] * is_default + pairs)
    names = [grid.name for grid in parsed]
    columns = [
        Column(f"{t} as {label}", names)
        for t, label in zip(texts, ("value", "claim", "error"), strict=True)
    ]
    evaluator = Evaluator(columns, names, notation, "ball", limits.BUDGET)
    evaluator.check_used(names, [*prior, *(name for grid in parsed for name in grid.uses)])
    evaluator.cache, evaluator.timeout = running.cache, running.timeout
    if (count_rows(parsed) or 0) > limits.HELD_ROWS:
        raise InputError(f"a check must have at most {limits.HELD_ROWS} rows")
    rows = held((Row("", values) for values in expand(parsed, {})), "a check")
    for before, row in zip([None, *rows], rows, strict=False):
        if sign_of(operate("-", row.values["n"], before.values["n"] if before else fmpq(0))) <= 0:
            raise InputError(
                "n must be positive and rise from row to row, with one value of each other"
                f" variable for each n, got n={clip(printer.text(row.values['n']))}"
            )

    results, skipped, notes = [], [], []
    running = running._replace(jobs=1) if is_default else running
    task = _Task(evaluator, is_default)
    for result in run(task, zip([None, *rows], rows, strict=False), running, len(rows)):
        if not isinstance(result, ExactBetaError):
            results.append(result)
        elif is_default and isinstance(result, DomainError) and not results:
            skipped.append(result)  # n is still too small for the formula to have a value
        elif is_default and isinstance(result, Refused) and results:
            notes.append(f"the default grid stops before {result}")
            break
        else:
            raise result
    if not results:
        raise skipped[0] if skipped else InputError("the grids have no rows")
    notes += [f"the default grid starts after {failure}" for failure in skipped[-1:]]
    return Check(evaluator, parsed, results, notes)
