"""Columns: expressions with their labels."""

import re
from collections.abc import Collection

from flint import fmpq

from exactbeta.digits.decide import decide
from exactbeta.digits.notation import FLOATS
from exactbeta.digits.rounding import Lattice
from exactbeta.expression import printer
from exactbeta.expression.binders import count_leaves
from exactbeta.expression.definitions import NO_DEFINITIONS, Definitions
from exactbeta.expression.parser import Parser, without_itself
from exactbeta.expression.terms import Term, variables
from exactbeta.expression.wholeness import is_always_count
from exactbeta.expression.written import Written, shown
from exactbeta.primitives.protocol import Infinity
from exactbeta.quantities import FUNCTIONS
from exactbeta.support.errors import InputError, clip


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
    """`EXPR` or `EXPR as LABEL`, where EXPR may be `exact(EXPR)`; or a `Written` term."""

    def __init__(
        self,
        text: str,
        bound: Collection[str],
        definitions: Definitions = NO_DEFINITIONS,
        exact: bool = False,
    ) -> None:
        self.definitions, self.exact = definitions, exact
        self.decimals: list[tuple[str, fmpq]] = []
        self.bare_names: list[str] = []
        self._names: list[str] | None = None  # those in use beside a term that was never text
        if isinstance(text, Written):
            self._take(text, bound)
        else:
            self._read(text, bound)
        self.is_count = is_always_count(self.term)

    def _take(self, written: Written, bound: Collection[str]) -> None:
        self.term, self._names = written.term, [*bound, *self.definitions]
        for name in self.definitions.keys() & variables(self.term):
            raise InputError(f"'{name}' is both a variable and a definition")
        self.expression = shown(self.term, self._names)
        self.label, self.is_labelled = written.label or self.expression, bool(written.label)

    def _read(self, text: str, bound: Collection[str]) -> None:
        body, self.label, self.is_labelled, is_exact = split_column(text)
        if self.is_labelled and not (self.label and self.label.isprintable()):
            raise InputError(f"a label must be printable text, got '{clip(self.label)}'")
        self.exact = self.exact or is_exact
        parser = Parser(body, without_itself(body, bound), self.definitions)
        self.term = parser.whole()
        self.expression = parser.spelled().strip()
        self.decimals = parser.decimals
        self.bare_names = [name for name, _, _ in parser.bare]

    def _in_full(self) -> str:
        """Raises `InputError` for a term that is past the limits of an expression's text."""
        if self._names is None:
            return self.expression
        text = printer.text(self.term, names=self._names, number=str)
        Parser(text, variables(self.term)).whole()
        is_like_function = isinstance(self.term, str) and text in FUNCTIONS
        return f"({text})" if is_like_function else text

    def __str__(self) -> str:
        """Text that gives this column again, whatever is bound."""
        text = f"exact({self._in_full()})" if self.exact else self._in_full()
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
