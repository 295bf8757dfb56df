"""Grids: the exact values that a variable takes, and the rows that several grids make."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from exactbeta.api.arguments import to_term
from exactbeta.digits.decide import as_rational, decide, sign_of
from exactbeta.digits.rounding import Lattice
from exactbeta.expression import printer
from exactbeta.expression.definitions import NO_DEFINITIONS, Definitions
from exactbeta.expression.parser import Parser, parse
from exactbeta.expression.terms import Term, bind, operate, variables
from exactbeta.expression.tokens import check_commas, check_name
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, ExactBetaError, InputError, UnboundVariable, clip
from exactbeta.support.literals import spell

from .rows import Block, Row

# {"n": "1..10", "p": [0.5, "1/3"]} or ["n=1..10", "p=0.5,1/3"]
Grids: TypeAlias = Mapping[str, Any] | Iterable[str] | str

_FLOOR = Lattice(10, None, 0, mode="down")
# Rows in a block: enough to repay a pass over the expression, and few enough to stay in the cache.
_SHORTEST_BLOCK, _LONGEST_BLOCK = 40, 2000
_LONGEST_COUNT = 100_000  # outer values visited to count the rows of dependent grids


class _Range(NamedTuple):
    first: Term
    last: Term
    step: Term
    geometric: bool
    stepped: bool  # whether the step was written

    def bound(self, values: Mapping[str, Term]) -> "_Range":
        first, last, step = (as_rational(bind(term, values)) for term in self[:3])
        return self._replace(first=first, last=last, step=step)

    def at(self, index: int) -> Term:
        if not index:
            return self.first
        join, repeat = ("*", "^") if self.geometric else ("+", "*")
        move = self.step if index == 1 else operate(repeat, self.step, fmpq(index))
        return as_rational(move if self.first == 0 else operate(join, self.first, move))


def split_items(text: str, separator: str = ",") -> list[str]:
    """At the separators that are outside parentheses."""
    parts, depth, start = [], 0, 0
    for match in re.finditer(rf"[()]|{re.escape(separator)}", text):
        depth += {"(": 1, ")": -1}.get(match[0], 0)
        if match[0] == separator and not depth:
            parts.append(text[start : match.start()])
            start = match.end()
    return [*parts, text[start:]]


def variables_of(text: str, bound: Collection[str], definitions: Definitions) -> list[str]:
    """Those that a grid's text uses, whether or not they have values."""
    pieces = (
        end
        for item in split_items(text)
        for part in item.split(":")
        for end in split_items(part, "..")
    )
    terms = (
        Parser(x.strip().lstrip("*"), bound, definitions).whole() for x in pieces if x.strip("* ")
    )
    return [name for term in terms for name in variables(term)]


def _item(text: str, bound: Collection[str], definitions: Definitions) -> Term | _Range:
    span, colon, step = (part.strip() for part in text.partition(":"))
    ends = split_items(span, "..")
    if len(ends) == 1 and span and not colon:
        return parse(span, bound, definitions)
    if len(ends) != 2 or "..." in span or not all(map(str.strip, ends)) or (colon and not step):
        raise InputError(
            f"expected a value, FIRST..LAST, FIRST..LAST:STEP or FIRST..LAST:*RATIO,"
            f" got '{clip(text.strip())}'"
        )
    size = parse(step.removeprefix("*") or "1", bound, definitions)
    if step == "*":
        raise InputError("expected a ratio after ':*'")
    return _Range(
        parse(ends[0], bound, definitions),
        parse(ends[1], bound, definitions),
        size,
        step.startswith("*"),
        bool(step),
    )


def _length(span: _Range) -> int:
    """How many values a bound range has. A step that misses the end stops before it."""
    first, last, step, geometric, _ = span
    if geometric:
        if sign_of(step) <= 0 or step == 1 or sign_of(first) * sign_of(last) <= 0:
            raise InputError(
                "a ratio must be positive and not 1, between ends of one sign, got "
                + clip(f"{printer.text(first)}..{printer.text(last)}:*{printer.text(step)}")
            )
        steps = operate("/", operate("log", operate("/", last, first)), operate("log", step))
    elif step == 0:
        raise InputError("a step must not be 0")
    else:
        steps = operate("/", operate("-", last, first), step)
    if type(steps) is not fmpq:
        if sign_of(operate("-", operate("abs", steps), fmpq(limits.ROWS))) > 0:
            steps = fmpq(limits.ROWS * sign_of(steps))
        else:
            steps = _FLOOR.value(decide(steps, _FLOOR))  # type: ignore[assignment]
    assert type(steps) is fmpq
    if steps >= limits.ROWS:
        raise InputError(f"a table must have at most {limits.ROWS} rows")
    length = max(int(steps.floor()) + 1, 0)
    if geometric and type(step) is fmpq and length * step.height_bits() > limits.RATIONAL_BITS:
        raise InputError(f"its exact values would pass the limit of {limits.RATIONAL_BITS} bits")
    return length


def _walk(span: _Range, length: int) -> Iterator[Term]:
    first, _, step, geometric, _ = span
    if type(first) is fmpq and type(step) is fmpq:
        for _ in range(length):
            yield first
            first = first * step if geometric else first + step
    else:
        yield from map(span.at, range(length))


class Grid:
    """`NAME=GRID`. It may use the variables in `bound`."""

    def __init__(
        self, name: str, text: str, bound: Collection[str], definitions: Definitions
    ) -> None:
        self.name, self.text = check_name(name), " ".join(text.split())
        if name in bound:
            raise InputError(f"the variable '{name}' is given more than once")
        try:
            self.items = [_item(part, bound, definitions) for part in split_items(self.text)]
        except ExactBetaError as error:
            hint = " (a grid can use only the variables before it)" * isinstance(
                error, UnboundVariable
            )
            raise self._blamed(type(error)(f"{error}{hint}"), {}) from None
        self.has_range = any(isinstance(item, _Range) for item in self.items)
        self.terms: list[Term] = [
            term
            for item in self.items
            for term in (item[:3] if isinstance(item, _Range) else [item])
        ]
        self.uses = {name for term in self.terms for name in variables(term)}

    @cached_property
    def _fixed(self) -> list[tuple[Term | _Range, int]] | None:
        return None if self.uses else self._resolved({})

    def __str__(self) -> str:
        return f"{self.name}={self.text}"

    def _blamed(self, error: ExactBetaError, values: Mapping[str, Term]) -> ExactBetaError:
        given = ", ".join(f"{name}={printer.text(value)}" for name, value in values.items())
        return type(error)(
            f"grid {clip(str(self))}{f' at {clip(given)}' if given else ''}: {error}"
        )

    def _resolved(self, values: Mapping[str, Term]) -> list[tuple[Term | _Range, int]]:
        """Each item with its variables filled in, and its length."""
        resolved: list[tuple[Term | _Range, int]] = []
        try:
            for item in self.items:
                if not isinstance(item, _Range):
                    resolved.append((as_rational(bind(item, values)), 1))
                    continue
                span = item.bound(values)
                resolved.append((span, _length(span)))
                if not self.uses and not resolved[-1][1]:
                    raise InputError("the step leads away from the end; to go down, write 9..1:-1")
        except ExactBetaError as error:
            raise self._blamed(error, values) from None
        return resolved

    def values(self, earlier: Mapping[str, Term]) -> Iterator[Term]:
        for item, length in self._fixed or self._resolved(earlier):
            if isinstance(item, _Range):
                yield from _walk(item, length)
            else:
                yield item

    def choice(
        self, earlier: Mapping[str, Term], whole: Callable[[int, int], int]
    ) -> Term | tuple[Term, Term]:
        """One value, chosen by `whole(low, high)`; for a range without a step, its two ends."""
        item = self.items[whole(0, len(self.items) - 1)]
        if not isinstance(item, _Range):
            return as_rational(bind(item, earlier))
        span = item.bound(earlier)
        if not item.stepped:
            return span.first, span.last
        if not (length := _length(span)):
            raise DomainError(f"grid {clip(str(self))} has no values")
        return span.at(whole(0, length - 1))

    def extremes(self, closed: bool) -> Iterator[Term]:
        """The values and ranges' ends. Unless `closed`, an end without a step is approached."""
        for item in self.items:
            if not isinstance(item, _Range):
                yield as_rational(bind(item, {}))
                continue
            span = item.bound({})
            if span.stepped:
                yield from (span.first, span.at(max(_length(span) - 1, 0)))
                continue
            for end, other in ((span.first, span.last), (span.last, span.first)):
                # A step well inside any float's spacing, and not to a whole number, as poles are.
                room = operate("min", operate("abs", operate("-", other, end)), fmpq(1))
                step = operate("*", room, fmpq(sign_of(operate("-", other, end)), 3**100))
                yield end if closed else as_rational(operate("+", end, step))

    def length(self, earlier: Mapping[str, Term]) -> int:
        return sum(length for _, length in self._fixed or self._resolved(earlier))

    def fixed_length(self) -> int | None:
        """The length, if it does not depend on other variables."""
        if self._fixed:
            return self.length({})
        return None if self.has_range else len(self.items)


def _grid_text(value: Any, names: Collection[str]) -> str:
    if isinstance(value, str):
        return check_commas(value)
    if isinstance(value, range) and value:
        return f"{spell(fmpq(value[0]))}..{spell(fmpq(value[-1]))}:{value.step}".removesuffix(":1")
    if isinstance(value, Iterable) and getattr(value, "shape", None) != ():
        return ",".join(_grid_text(item, names) for item in value)
    # A constant's name may be a variable's too; as a call it is still the constant.
    text = printer.text(to_term(value))
    return re.sub(r"\b[a-z]+\b(?!\()", lambda name: name[0] + "()" * (name[0] in names), text)


def assignments(grids: Grids) -> list[tuple[str, str]]:
    """(name, grid text) pairs from any of the forms that the API takes."""
    if isinstance(grids, Mapping):
        return [(name, _grid_text(value, grids)) for name, value in grids.items()]
    pairs = []
    for text in [grids] if isinstance(grids, str) else grids:
        name, equals, rest = text.partition("=")
        if not equals:
            raise InputError(f"a grid must be NAME=VALUES, as in n=1..10, got '{clip(text)}'")
        pairs.append((name.strip(), check_commas(rest)))
    return pairs


def parse_grids(
    pairs: Iterable[tuple[str, str]],
    bound: Sequence[str] = (),
    definitions: Definitions = NO_DEFINITIONS,
) -> list[Grid]:
    grids: list[Grid] = []
    for name, text in pairs:
        if len(grids) >= limits.NESTING:
            raise InputError(f"a table must have at most {limits.NESTING} variables")
        grids.append(Grid(name, text, [*bound, *(grid.name for grid in grids)], definitions))
    return grids


def single_values(given: Grids, definitions: Definitions = NO_DEFINITIONS) -> dict[str, Term]:
    """Grids that must each have one value, which may use the values before it."""
    values: dict[str, Term] = {}
    for grid in parse_grids(assignments(given), (), definitions):
        if (length := grid.length(values)) != 1:
            raise InputError(
                f"{grid.name} must have one value here, got {length} in {clip(grid.text)};"
                " the table command takes grids"
            )
        [values[grid.name]] = grid.values(values)
    return values


def combinations(grids: Sequence[Grid], given: Mapping[str, Term]) -> Iterator[dict[str, Term]]:
    """The given values with each combination of the grids'. The last grid runs fastest."""
    if not grids:
        yield dict(given)
        return
    *outer, inner = grids
    for values in combinations(outer, given):
        for value in inner.values(values):
            yield {**values, inner.name: value}


def count_rows(grids: Sequence[Grid]) -> int | None:
    """How many rows the grids make, or None if counting would take long. Refuses too many."""
    count: int | None = 1
    seen, outer = 1, list(grids)
    while outer and (length := outer[-1].fixed_length()) is not None:
        seen *= length
        outer.pop()
    if outer:
        each, seen = seen, 0
        for visited, values in enumerate(combinations(outer[:-1], {})):
            seen += each * outer[-1].length(values)
            if visited > _LONGEST_COUNT or seen > limits.ROWS:
                count = None
                break
    if seen > limits.ROWS:
        raise InputError(f"a table must have at most {limits.ROWS} rows")
    return count and seen


def grid_blocks(grids: Sequence[Grid]) -> Iterator[Block]:
    """The grids' rows. A long run of the last grid is one block, in which the rest stay put."""
    if not grids:
        yield Block(range(1, 2), {})
        return
    *outer, inner = grids
    kept = [*inner.values({})] if not inner.uses and inner.length({}) <= _LONGEST_BLOCK else None
    first, columns = 1, defaultdict[str, list[Term]](list)
    for given in combinations(outer, {}):
        values = iter(kept or inner.values(given))
        while run := [*islice(values, _LONGEST_BLOCK)]:
            for name, value in given.items():
                columns[name] += [value] * len(run)
            columns[inner.name] += run
            if (after := first + len(columns[inner.name])) > limits.ROWS + 1:
                raise InputError(f"a table must have at most {limits.ROWS} rows")
            if after - first >= _SHORTEST_BLOCK:
                yield Block(range(first, after), dict(columns))
                first, columns = after, defaultdict(list)
    if columns:
        yield Block(range(first, first + len(columns[inner.name])), dict(columns))


def grid_rows(grids: Sequence[Grid]) -> Iterator[Row]:
    return (block.row(i) for block in grid_blocks(grids) for i in range(len(block.places)))
