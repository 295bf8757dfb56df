"""A written table, computed again from its own provenance."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Unpack

from exactbeta.digits.notation import FLOATS, Notation
from exactbeta.expression.definitions import definitions_of
from exactbeta.expression.parser import parse_constant
from exactbeta.expression.terms import Term, bind, operate
from exactbeta.expression.tokens import check_name
from exactbeta.formats import provenance
from exactbeta.formats.reading.opening import cell_values, open_rows
from exactbeta.formats.reading.row_file import Cells, Path
from exactbeta.running.batches import run
from exactbeta.running.calculator import Calculator
from exactbeta.running.columns import Column, to_float
from exactbeta.running.evaluator import Evaluator, mark
from exactbeta.running.grids import count_rows, grid_rows, parse_grids
from exactbeta.running.options import RunOptions, running_of
from exactbeta.running.recording import InputDigest
from exactbeta.running.rows import INVALID, REFUSED, Row
from exactbeta.support import limits
from exactbeta.support.errors import ExactBetaError, InputError, Refused, clip
from exactbeta.support.literals import number, significand

from .pivot import Pivot

_KEPT = 1000  # messages kept of each kind; all are counted
_SHOWN = 5  # messages at the prompt
_WINDOW = 50_000  # how far a row may have moved and still be recognised


class Verification:
    """What `verify` found. `faults` are wrong cells and rows; `undecided` could not be checked."""

    def __init__(self, name: str, on_message: Callable[[str], None] | None) -> None:
        self.name, self._on_message = name, on_message
        self.rows = self.fault_count = self.undecided_count = 0
        self.marked = 0  # cells that the table itself marks as failed
        self.unchecked: list[str] = []  # columns that neither the provenance nor `ignore` names
        self.faults: list[str] = []
        self.undecided: list[str] = []

    @property
    def ok(self) -> bool:
        return not (self.fault_count or self.undecided_count or self.unchecked)

    def __bool__(self) -> bool:
        return self.ok

    def add(self, message: str, is_fault: bool = True) -> None:
        self.fault_count += is_fault
        self.undecided_count += not is_fault
        kept = self.faults if is_fault else self.undecided
        if len(kept) < _KEPT:
            kept.append(message)
        if self._on_message:
            self._on_message(f"{self.name}: {message}")

    def __repr__(self) -> str:
        return "\n".join([str(self), *(self.faults + self.undecided)[:_SHOWN]])

    def __str__(self) -> str:
        counts = {"fault": self.fault_count, "undecided cell": self.undecided_count}
        counts |= {"row": self.rows, "marked cell": self.marked}
        parts = [f"{n} {what}{'s' * (n != 1)}" for what, n in counts.items() if n or what == "row"]
        extra = f"; not checked: {clip(', '.join(self.unchecked))} (--ignore passes over a column)"
        extra *= bool(self.unchecked)
        return f"{self.name}: {'ok, ' * self.ok}{', '.join(parts)}{extra}"


class _Checker:
    """Judges one row, given as its cells. It is what travels to worker processes."""

    def __init__(self, evaluator: Evaluator, words: int, marks_allowed: bool) -> None:
        self.evaluator, self.words, self.marks_allowed = evaluator, words, marks_allowed

    def _same_number(self, found: str, right: str) -> bool:
        """Whether a cell is the right value in another spelling, such as 1.5E-07."""
        notation, value = self.evaluator.notation, number(found)
        if notation.lattice.base == 10 and right != "0":  # an exact zero has no last place
            return _same_digits(found, right)
        if value is None or (expected := number(right)) is None:
            return False
        if notation.style != "shortest" or notation.lattice.base == 10:
            return bool(value == expected)
        lattice = FLOATS[notation.float or ""]
        return bool(to_float(value, lattice) == to_float(expected, lattice))

    def _closed_form_fault(self, term: Term, found: str) -> str | None:
        calculator, written = self.evaluator.calculator, parse_constant(found)
        if (digits := calculator.text(term, Notation(40))) != calculator.text(
            written, Notation(40)
        ):
            return f"an expression for {digits}"
        if calculator.engine == "ball":
            right = calculator.closed_form(term, limits.BUDGET + 2 * len(found))
            if found != right:
                gap = operate("-", written, parse_constant(right))
                return None if calculator.closed_form(gap, limits.MAX_BUDGET) == "0" else right
        return None

    def _fault(self, column: Column, values: Mapping[str, Term], found: str) -> str | None:
        """What the cell should be, if it is not that."""
        if column.exact and found not in ("inf", "-inf", INVALID, REFUSED):
            return self._closed_form_fault(bind(column.term, values), found)
        right = self.evaluator.in_full(column, values)
        if found == right or self._same_number(found, right):
            return None
        return self.evaluator.written(column, right)

    def __call__(self, record: Cells) -> tuple[str, list[str], list[tuple[str, bool]], int]:
        """The place, the inputs as they should be spelled, (message, is a fault)s, and marks."""
        place, cells = record
        evaluator, words = self.evaluator, cells[: self.words]
        if self.marks_allowed and evaluator.names and {*cells} == {INVALID}:
            return place, cells[: len(evaluator.names)], [], len(evaluator.columns)
        try:
            values, inputs = evaluator.inputs(cell_values(evaluator.names, cells[self.words :]))
        except ExactBetaError as error:
            return (
                place,
                cells[: self.words + len(evaluator.names)],
                [(f"{place}: {error}", True)],
                0,
            )
        messages, marked = [], 0
        for column, found in zip(evaluator.columns, cells[-len(evaluator.columns) :], strict=True):
            try:
                right = self._fault(column, values, found)
                if right is None:
                    continue
                problem = f"found {_shown(found, right)}, expected {_shown(right, found)}"
                # A timeout, or an older release, may rightly have refused what is decided now.
                is_fault = found != REFUSED or not self.marks_allowed
            except ExactBetaError as error:
                if found == mark(error) and self.marks_allowed:
                    marked += 1
                    continue
                problem, is_fault = (
                    f"found {clip(found)}, but {error}",
                    not isinstance(error, Refused),
                )
            where = evaluator.where(place, inputs)
            messages.append((f"{where}, column {clip(column.label)}: {problem}", is_fault))
        return place, words + inputs, messages, marked


def _same_digits(found: str, right: str) -> bool:
    """A spreadsheet drops trailing zeros. Added ones would claim digits, except in a whole part."""
    theirs, ours = significand(found), significand(right)
    if theirs is None or ours is None or (theirs[2] < ours[2] and "." in found):
        return False
    first, second = ((n, d.rstrip("0"), d and len(d) + place) for n, d, place in (theirs, ours))
    return first == second


def _shown(text: str, other: str) -> str:
    """A cell for a message; if it is long, the part where it first differs from `other`."""
    if max(len(text), len(other)) <= 120:
        return clip(text, 120) or "nothing"
    at = next(
        (i for i, pair in enumerate(zip(text, other, strict=False)) if len({*pair}) > 1), None
    )
    start = max((min(len(text), len(other)) if at is None else at) - 20, 0)
    return "..." * bool(start) + clip(text[start : start + 50]) + "..." * (len(text) > start + 50)


class _Order:
    """Matches the rows that were found against those of the grids, in bounded memory."""

    def __init__(self, expected: Iterable[Row], evaluator: Evaluator, result: Verification) -> None:
        self.expected = enumerate(tuple(evaluator.inputs(row.values)[1]) for row in expected)
        self.waiting: dict[tuple[str, ...], deque[int]] = {}
        self.evaluator, self.result, self.last, self.held = evaluator, result, -1, 0

    def _read_ahead(self, until: tuple[str, ...] | None) -> bool:
        """Whether the grids ran out."""
        while until not in self.waiting and self.held < _WINDOW:
            entry = next(self.expected, None)
            if entry is None:
                return True
            self.waiting.setdefault(entry[1], deque()).append(entry[0])
            self.held += 1
        return False

    def _report(self, place: str, inputs: Iterable[str], problem: str) -> None:
        self.result.add(f"{self.evaluator.where(place, [*inputs])}: {problem}")

    def found(self, place: str, inputs: tuple[str, ...]) -> None:
        self._read_ahead(inputs)
        if inputs not in self.waiting:
            return self._report(place, inputs, "extra row, not in the grids or repeated")
        index = self.waiting[inputs].popleft()
        self.held -= 1
        if not self.waiting[inputs]:
            del self.waiting[inputs]
        if index < self.last:
            self._report(place, inputs, f"row out of order; it is row {index + 1} of the grids")
        self.last = index

    def finish(self) -> None:
        is_all = self._read_ahead(None)
        missing = sorted((i, inputs) for inputs, places in self.waiting.items() for i in places)
        for index, inputs in missing[:_KEPT]:
            self._report(f"row {index + 1}", inputs, "missing row")
        if len(missing) > _KEPT:
            self.result.add(
                f"{'' if is_all else 'at least '}{len(missing) - _KEPT} more missing rows"
            )


def verify(
    path: Path,
    *,
    engine: str = "ball",
    ignore: str | Iterable[str] = (),
    on_message: Callable[[str], None] | None = None,
    **options: Unpack[RunOptions],
) -> Verification:
    """Recompute a CSV, JSON or JSON Lines table from its own header, without the cache.

    A column that the header does not describe keeps it from being `ok`, unless `ignore` names it.
    """
    if "cache" in options:
        raise InputError("cache has no effect on verify, which never uses the cache")
    running = running_of(options)
    calculator, file = Calculator.of(running._replace(cache=False), engine), open_rows(path)
    stated = provenance.read(file)
    is_listed = "sha256" in stated
    try:
        definitions = definitions_of(stated.get("define", ()), is_stored=True)
        pairs = [text.partition("=")[::2] for text in stated["grid"]]
        grids = [] if is_listed else parse_grids(pairs, (), definitions, running.timeout)
        names = [grid.name for grid in grids]
        if is_listed:
            names = [*map(check_name, stated.get("variables", "").split())]
        columns = [Column(text, names, definitions) for text in stated["column"]]
        notation, is_rounded = provenance.notation_of(stated), provenance.REAL_COUNTS in stated
        evaluator = Evaluator(columns, names, notation, calculator, round_real_counts=is_rounded)
        total = provenance.count(stated, "rows") if is_listed else count_rows(grids)
        pivot = Pivot(stated["pivot"], evaluator) if "pivot" in stated else None
    except InputError as error:
        raise InputError(f"{file.name}, in its provenance: {error}") from None
    words = stated.get("words", "").split()

    expected: Iterable[Row] = () if is_listed else grid_rows(grids)
    records: Iterator[Cells]
    if pivot is None:
        header = [*words, *names, *(column.label for column in columns)]
        file.find_header(header)
        records = file.rows(header, len(words))
    else:
        expected = Pivot(pivot.name, evaluator).arrange(expected)
        file.find_header(pivot.side)
        pivot.learn(file.header)
        lines = file.rows(pivot.header())
        records = ((place, row) for place, line in lines for row in pivot.unfold(line))

    result = Verification(file.name, on_message)
    known = {*map(file.index, pivot.header() if pivot else header)}
    for name in dict.fromkeys([ignore] if isinstance(ignore, str) else ignore):
        if (index := file.index(name)) is None or index in known:
            reason = "has no such column" if index is None else "is always checked there"
            raise InputError(f"--ignore '{clip(name)}' has no effect: {file.name} {reason}")
        known.add(index)
    result.unchecked = [name for i, name in enumerate(file.header) if i not in known and name]
    order, digest = _Order(expected, evaluator, result), InputDigest()
    checker = _Checker(evaluator, len(words), "failures" in stated)
    for place, inputs, messages, marked in run(checker, records, running, total):
        result.rows += 1
        result.marked += marked
        if is_listed:
            digest.add(inputs)
        else:
            order.found(place, tuple(inputs))
        for message, is_fault in messages:
            result.add(message, is_fault)
    if not is_listed:
        order.finish()
    elif digest.rows != total:
        kind = "missing" if digest.rows < (total or 0) else "extra"
        result.add(f"{kind} rows: it has {digest.rows}, and its provenance says {total}")
    elif str(digest) != stated["sha256"].lower():
        result.add("the inputs do not match their digest: rows were changed or are out of order")
    return result
