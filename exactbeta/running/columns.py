"""Columns, and the evaluation of one row of them."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from flint import fmpq

from exactbeta.digits.decide import decide
from exactbeta.digits.notation import FLOATS, Notation
from exactbeta.digits.rounding import Lattice
from exactbeta.expression import printer
from exactbeta.expression.parser import Parser, check_bound, parse_constant, without_itself
from exactbeta.expression.terms import Term, bind, count_leaves, variables
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import ExactBetaError, InputError, choose, clip
from exactbeta.support.literals import spell
from exactbeta.support.option_values import ENGINES

V = TypeVar("V")

INVALID, REFUSED = "invalid", "refused"  # the marks of a failed cell


class Row(NamedTuple):
    place: str  # where it came from, for messages; may be empty
    values: dict[str, Term]
    texts: tuple[str, ...] = ()  # cells that are carried along, such as a regime
    problem: str = ""  # why it has no values, if it was kept in spite of that


def split_column(text: str) -> tuple[str, str, bool, bool]:
    """A column's expression and label, whether that was given, and whether it is `exact`."""
    typed, *label = re.split(r" as(?: |$)", " ".join(text.split()), maxsplit=1)
    wrapped = re.fullmatch(r"exact ?\((.*)\)", typed)
    return (
        wrapped[1] if wrapped else typed,
        label[0] if label else typed,
        bool(label),
        bool(wrapped),
    )


class Column:
    """`EXPR` or `EXPR as LABEL`, where EXPR may be wrapped as `exact(EXPR)`."""

    def __init__(self, text: str, bound: Collection[str], exact: bool = False) -> None:
        body, self.label, self.is_labelled, is_exact = split_column(text)
        if self.is_labelled and not (self.label and self.label.isprintable()):
            raise InputError(f"a label must be printable text, got '{clip(self.label)}'")
        self.exact = exact or is_exact
        parser = Parser(body, without_itself(body, bound))
        self.term = parser.whole()
        self.expression = parser.spelled().strip()
        self.decimals = parser.decimals
        self.bare_names = [name for name, _, _ in parser.bare]

    def __str__(self) -> str:
        """Text that gives this column again, whatever is bound."""
        text = f"exact({self.expression})" if self.exact else self.expression
        return text if text == self.label else f"{text} as {self.label}"

    def check_literals(self, float_format: str) -> None:
        counts = {id(leaf) for leaf in count_leaves(self.term)}
        for text, value in self.decimals:
            if id(value) not in counts and to_float(value, FLOATS[float_format]) != value:
                exact = str(value) if value.height_bits() < 64 else "it as a fraction or a power"
                raise InputError(
                    f"the literal {clip(text)} is not a {float_format} number, so it is ambiguous:"
                    f" bind it (x={clip(text)}) for the nearest float, or write {exact} for the"
                    " exact number"
                )


def to_float(term: Term, lattice: Lattice) -> fmpq | Infinity:
    if type(term) is fmpq and lattice.holds(term):
        return term
    rounded = lattice.round_exact(term) if type(term) is fmpq else decide(term, lattice)
    return lattice.value(rounded)


def cell_text(term: Term, notation: Notation, engine: str, cache: bool, budget: int | None) -> str:
    """A bound term's digits, or, given a budget, its closed form."""
    if budget is None:
        return notation.write(decide(term, notation.lattice, engine, cache))
    from exactbeta.api.closed_form import closed_form_of

    return str(closed_form_of(term, budget))


def compute(timeout: float | None, function: Callable[..., V], *args: object) -> V:
    """function(*args), within the seconds allowed to one value."""
    if timeout is None:
        return function(*args)
    from .watchdog import call_within

    result: V = call_within(timeout, function, args)
    return result


class Evaluator:
    """Turns rows into cells. It is what travels to worker processes."""

    def __init__(
        self,
        columns: Sequence[Column],
        names: Sequence[str],
        notation: Notation,
        engine: str,
        budget: int,
    ) -> None:
        if not columns:
            raise InputError("give at least one column, as in: table 'beta(a,b)' a=1..3 b=1/2")
        self.columns, self.names, self.notation = columns, names, notation
        self.engine, self.budget = choose("the engine", engine, ENGINES), budget
        self.cache = True
        self.timeout: float | None = None
        self.keep_going = False
        self.counts = {
            leaf for column in columns for leaf in count_leaves(column.term) if type(leaf) is str
        }
        for column in columns:
            check_bound(column.term, names)
            if notation.float:
                column.check_literals(notation.float)

    def check_used(self, names: Iterable[str], elsewhere: Iterable[str] = ()) -> None:
        used = {*elsewhere, *(name for column in self.columns for name in variables(column.term))}
        for name in names:
            if name not in used:
                raise InputError(f"the variable '{name}' is given but not used")

    def inputs(self, values: Mapping[str, Term]) -> tuple[Mapping[str, Term], list[str]]:
        """The values as the columns see them, and as they are written."""
        if not values:
            return values, [INVALID] * len(self.names)
        if self.notation.float is None:
            return values, [
                spell(value) if type(value := values[name]) is fmpq else printer.text(value)
                for name in self.names
            ]
        seen, texts = {}, []
        for name in self.names:
            value = seen[name] = values[name]
            if name in self.counts and type(value) is fmpq:
                texts.append(spell(value))
                continue
            nearest = to_float(value, FLOATS[self.notation.float])
            seen[name] = parse_constant(str(nearest)) if isinstance(nearest, Infinity) else nearest
            texts.append(self.notation.write_input(nearest))
        return seen, texts

    def cell(self, column: Column, values: Mapping[str, Term]) -> str:
        budget = self.budget if column.exact else None
        term = bind(column.term, values)
        return compute(
            self.timeout, cell_text, term, self.notation, self.engine, self.cache, budget
        )

    def where(self, row: Row, texts: Sequence[str]) -> str:
        pairs = zip(self.names, texts, strict=False)
        given = ", ".join(f"{name}={clip(text, 40)}" for name, text in pairs)
        return f"{row.place} ({given})" if row.place and given else row.place or given

    def __call__(self, row: Row) -> tuple[list[str], list[ExactBetaError]]:
        """A row's cells, and the errors of those that failed."""
        values, cells = self.inputs(row.values)
        if row.problem:
            problem = InputError(f"{row.place}: {row.problem}")
            return cells + [INVALID] * len(self.columns), [problem]
        failures = []
        for column in self.columns:
            try:
                cells.append(self.cell(column, values))
            except ExactBetaError as error:
                label = f", column {clip(column.label, 40)}" if len(self.columns) > 1 else ""
                failures.append(type(error)(f"{self.where(row, cells)}{label}: {error}"))
                cells.append(mark(error))
                if not self.keep_going:
                    break
        return cells, failures


def mark(error: ExactBetaError) -> str:
    return INVALID if isinstance(error, InputError) else REFUSED
