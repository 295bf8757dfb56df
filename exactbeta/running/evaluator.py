"""Rows of inputs to rows of cells."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from flint import fmpq

from exactbeta.arithmetic.batch import Vector, each
from exactbeta.digits.decide import first_precision
from exactbeta.digits.notation import FLOATS, Notation, as_count
from exactbeta.expression import printer
from exactbeta.expression.binders import all_nodes, count_leaves
from exactbeta.expression.evaluation import Instance, Prepared
from exactbeta.expression.parser import check_bound, parse_constant
from exactbeta.expression.terms import Term, bind, variables
from exactbeta.primitives.protocol import Infinity
from exactbeta.support import limits
from exactbeta.support.errors import ExactBetaError, InputError, clip, located
from exactbeta.support.literals import spell
from exactbeta.support.work import scope

from .calculator import Calculator
from .columns import Column, to_float
from .rows import INVALID, REFUSED, Row, RowBlock

# Many cells are tried at once only where the cost of a cell's own loop would show.
_BATCH_BITS = 600


class Failed(list[str]):
    """A row's cells, some of which are marks."""

    def __init__(self, cells: Iterable[str], errors: list[ExactBetaError]) -> None:
        super().__init__(cells)
        self.errors = errors


def mark(error: ExactBetaError) -> str:
    return INVALID if isinstance(error, InputError) else REFUSED


def _strict_counts(term: Term) -> set[str]:
    """The variables that feed a parameter which takes whole numbers only."""
    found: set[str] = set()
    for node in all_nodes(term):
        places = node.function.places(len(node.args))
        for (_, domain), argument in zip(places, node.args, strict=True):
            if domain.whole and not domain.real_too:
                found.update(variables(argument))
    return found


def _joined(batch: Iterable[RowBlock | Row]) -> Iterator[RowBlock | Row]:
    """With consecutive rows joined in blocks. Only a row with a problem stays alone."""
    waiting: list[Row] = []
    for item in batch:
        if isinstance(item, Row) and not item.problem:
            waiting.append(item)
            continue
        if waiting:
            yield RowBlock.of(waiting)
            waiting = []
        yield item
    if waiting:
        yield RowBlock.of(waiting)


class _Inputs(NamedTuple):
    """One variable's values in a block."""

    given: list[Term]
    seen: list[Term]
    texts: list[str]
    number: Vector | fmpq | None  # all of them as one number, if they are short rationals


class Evaluator:
    """It is what travels to worker processes."""

    def __init__(
        self,
        columns: Sequence[Column],
        names: Sequence[str],
        notation: Notation,
        calculator: Calculator,
        budget: int = limits.BUDGET,
        keep_going: bool = False,
        round_real_counts: bool = True,
    ) -> None:
        """A real count is an argument that is usually whole but need not be, as in `binomial`."""
        if not columns:
            raise InputError("give at least one column, as in: table 'beta(a,b)' a=1..3 b=1/2")
        self.columns, self.names, self.notation = columns, names, notation
        self.calculator, self.budget, self.keep_going = calculator, budget, keep_going
        self.counts = {
            leaf for column in columns for leaf in count_leaves(column.term) if type(leaf) is str
        }
        self.strict_counts = {name for column in columns for name in _strict_counts(column.term)}
        if not round_real_counts:
            self.strict_counts = self.counts
        for column in columns:
            check_bound(column.term, names)
            if notation.float:
                column.check_literals(notation.float)
        self.prepared = {c: Prepared(c.term, names[-1] if names else None) for c in columns}
        self._last: dict[str, _Inputs] = {}  # an inner grid comes round again and again

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_last": {}}

    def check_used(self, names: Iterable[str], elsewhere: Iterable[str] = ()) -> None:
        used = {*elsewhere, *(name for column in self.columns for name in variables(column.term))}
        for name in names:
            if name not in used:
                raise InputError(f"the variable '{name}' is given but not used")

    def is_count(self, name: str, value: Term) -> bool:
        """Whether this value is a count, which is never rounded to a float."""
        if name not in self.counts or type(value) is not fmpq:
            return False
        return name in self.strict_counts or value.q == 1

    @property
    def rounds_real_counts(self) -> bool:
        """Whether some variable is kept where it is whole, and rounded to a float elsewhere."""
        return bool(self.notation.float and self.counts - self.strict_counts)

    def _input(self, name: str, value: Term) -> tuple[Term, str]:
        """A value as the columns see it, and as it is written."""
        if self.notation.float is None or self.is_count(name, value):
            return value, spell(value) if type(value) is fmpq else printer.text(value)
        lattice = FLOATS[self.notation.float]
        if type(value) is fmpq:
            nearest = to_float(value, lattice)
        else:
            nearest = self.calculator.within(to_float, value, lattice)
        seen = parse_constant(str(nearest)) if isinstance(nearest, Infinity) else nearest
        return seen, self.notation.write_input(nearest)

    def inputs(self, values: Mapping[str, Term]) -> tuple[Mapping[str, Term], list[str]]:
        """Likewise, for a row's values."""
        if not values:
            return values, [INVALID] * len(self.names)
        seen, texts = {}, []
        for name in self.names:
            seen[name], text = self._input(name, values[name])
            texts.append(text)
        return seen, texts

    def subject(self, column: Column, values: Mapping[str, Term]) -> Instance:
        return Instance(self.prepared[column], values)

    def written(self, column: Column, text: str) -> str:
        return as_count(text) if column.is_count and self.notation.lattice.base == 10 else text

    def cell(self, column: Column, values: Mapping[str, Term]) -> str:
        return self.written(column, self.in_full(column, values))

    def in_full(self, column: Column, values: Mapping[str, Term]) -> str:
        """A cell with all the digits that were asked for, even if it is a count."""
        if column.exact:
            return self.calculator.closed_form(bind(column.term, values), self.budget)
        return self.calculator.text(self.subject(column, values), self.notation)

    def where(self, place: str, texts: Sequence[str]) -> str:
        pairs = zip(self.names, texts, strict=False)
        given = ", ".join(f"{name}={clip(text, 40)}" for name, text in pairs)
        return f"{place} ({given})" if place and given else place or given

    def _block_inputs(self, name: str, given: list[Term]) -> _Inputs:
        if (last := self._last.get(name)) and last.given == given:
            return last
        if given[0] is given[-1] and given.count(given[0]) == len(given):
            value, text = self._input(name, given[0])
            number = value if type(value) is fmpq else None
            return _Inputs(given, [value] * len(given), [text] * len(given), number)
        seen, texts = map(list, zip(*map(partial(self._input, name), given), strict=True))
        self._last[name] = found = _Inputs(given, seen, texts, Vector.of_rationals(seen))
        return found

    def _at_once(self, column: Column, inputs: Mapping[str, _Inputs], count: int) -> list[str]:
        """A first attempt at a column's cells, all together. Each that is left is empty."""
        prepared, lattice = self.prepared[column], self.notation.lattice
        numbers = {name: x.number for name, x in inputs.items() if x.number is not None}
        is_plain = self.calculator.engine == "ball" and not (
            self.calculator.timeout or column.exact
        )
        if not is_plain or len(numbers) < len(inputs) or lattice.bits() > _BATCH_BITS:
            return [""] * count
        with scope(first_precision(lattice)):
            values = each(prepared.whole, numbers, count, limits.WORTH_STORING)
            cells = [cell or "" for cell in self.notation.write_each(values)]
        return [self.written(column, cell) for cell in cells] if column.is_count else cells

    def _completed(self, place: str, values: Mapping[str, Term], cells: list[str]) -> list[str]:
        errors = []
        for index, column in enumerate(self.columns, len(self.names)):
            try:
                cells[index] = cells[index] or self.cell(column, values)
            except ExactBetaError as error:
                label = f", column {clip(column.label, 40)}" if len(self.columns) > 1 else ""
                errors.append(located(error, self.where(place, cells) + label))
                cells[index] = mark(error)
                if not self.keep_going:
                    break
        return Failed(cells, errors) if errors else cells

    def _block(self, block: RowBlock) -> list[list[str]]:
        inputs = {name: self._block_inputs(name, block.values[name]) for name in self.names}
        cells = [self._at_once(column, inputs, len(block.places)) for column in self.columns]
        rows = [*map(list, zip(*(x.texts for x in inputs.values()), *cells, strict=True))]
        if not all(map(all, cells)):
            for index, row in enumerate(rows):
                if "" in row:
                    values = {name: x.seen[index] for name, x in inputs.items()}
                    rows[index] = self._completed(block.place(index), values, row)
                    if type(rows[index]) is Failed and not self.keep_going:
                        return rows[: index + 1]
        return rows

    def __call__(self, batch: Sequence[RowBlock | Row]) -> list[list[str]]:
        """The rows' cells: the inputs, then the values."""
        rows: list[list[str]] = []
        for item in _joined(batch):
            if isinstance(item, RowBlock):
                rows += self._block(item)
            else:
                cells = [INVALID] * (len(self.names) + len(self.columns))
                rows.append(Failed(cells, [InputError(f"{item.place}: {item.problem}")]))
        return rows
