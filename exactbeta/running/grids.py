"""Grids: the exact values that a variable takes, and the rows that several grids make."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from flint import fmpq

from exactbeta.api.arguments import to_term
from exactbeta.digits.decide import as_rational, decide
from exactbeta.digits.notation import FLOATS
from exactbeta.expression import printer
from exactbeta.expression.definitions import NO_DEFINITIONS, Definitions
from exactbeta.expression.parser import Parser, check_bound, parse
from exactbeta.expression.terms import Term, bind, variables
from exactbeta.expression.tokens import check_commas, check_name
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, ExactBetaError, InputError, UnboundVariable, clip
from exactbeta.support.literals import spell

from .calculator import within
from .progressions import Progression, just_inside, length_of
from .rows import Row, RowBlock

# {"n": "1..10", "p": [0.5, "1/3"]} or ["n=1..10", "p=0.5,1/3"]
Grids: TypeAlias = Mapping[str, object] | Iterable[str] | str

# Rows in a block: enough to repay a pass over the expression, and few enough to stay in the cache.
_SHORTEST_BLOCK, _LONGEST_BLOCK = 40, 2000
_LONGEST_COUNT = 100_000  # outer values visited to count the rows of dependent grids


class Listed(str):
    """A grid's text, with its items as they were given: texts, and terms that are never parsed."""

    parts: Sequence[Term]  # a string among them is the text of some items
    _names: list[str]

    def __new__(cls, parts: Sequence[Term], names: Collection[str] = ()) -> "Listed":
        texts = (x if isinstance(x, str) else printer.text(x, names=names) for x in parts)
        self = super().__new__(cls, ",".join(texts))
        self.parts, self._names = parts, [*names]
        return self

    def __reduce__(self) -> tuple[type["Listed"], tuple[Sequence[Term], list[str]]]:
        return Listed, (self.parts, self._names)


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


def _item(text: str, bound: Collection[str], definitions: Definitions) -> Term | Progression:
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
    return Progression(
        parse(ends[0], bound, definitions),
        parse(ends[1], bound, definitions),
        size,
        step.startswith("*"),
        bool(step),
    )


def _items(text: str, bound: Collection[str], definitions: Definitions) -> list[Term | Progression]:
    items: list[Term | Progression] = []
    for part in text.parts if isinstance(text, Listed) and text else [text]:
        if isinstance(part, str):
            items += [_item(x, bound, definitions) for x in split_items(" ".join(part.split()))]
        else:
            items.append(check_bound(part, bound))
    return items


def _try_rounding(end: Term) -> None:
    with suppress(ExactBetaError):  # whoever needs the value will report it
        decide(end, FLOATS["binary128"])


class Grid:
    """`NAME=GRID`. It may use the variables in `bound`. Each value has `timeout` seconds."""

    def __init__(
        self,
        name: str,
        text: str,
        bound: Collection[str],
        definitions: Definitions,
        timeout: float | None = None,
    ) -> None:
        self.name, self.text = check_name(name), " ".join(text.split())
        self.timeout = timeout
        if name in bound:
            raise InputError(f"the variable '{name}' is given more than once")
        try:
            self.items = _items(text, bound, definitions)
        except ExactBetaError as error:
            hint = " (a grid can use only the variables before it)" * isinstance(
                error, UnboundVariable
            )
            raise self._blamed(type(error)(f"{error}{hint}"), {}) from None
        self.has_range = any(isinstance(item, Progression) for item in self.items)
        self.terms: list[Term] = [
            term
            for item in self.items
            for term in (item[:3] if isinstance(item, Progression) else [item])
        ]
        self.uses = {name for term in self.terms for name in variables(term)}

    @cached_property
    def _fixed(self) -> list[tuple[Term | Progression, int]] | None:
        return None if self.uses else self._resolved({})

    def __str__(self) -> str:
        return f"{self.name}={self.text}"

    def _blamed(self, error: ExactBetaError, values: Mapping[str, Term]) -> ExactBetaError:
        given = ", ".join(f"{name}={printer.text(value, 60)}" for name, value in values.items())
        return type(error)(
            f"grid {clip(str(self))}{f' at {clip(given)}' if given else ''}: {error}"
        )

    def _value(self, item: Term, values: Mapping[str, Term]) -> Term:
        value = bind(item, values)
        return value if type(value) is fmpq else within(self.timeout, as_rational, value)

    def _timed(self, end: Term) -> Term:
        """An end for a sampler, which rounds it many times. One that is too slow is refused now."""
        if self.timeout is not None and type(end) is not fmpq:
            within(self.timeout, _try_rounding, end)
        return end

    def _walk(self, span: Progression, length: int) -> Iterator[Term]:
        value, step = span.first, span.step
        if type(value) is fmpq and type(step) is fmpq:
            for _ in range(length):
                yield value
                value = value * step if span.geometric else value + step
        else:
            yield from (within(self.timeout, span.at, index) for index in range(length))

    def _resolved(self, values: Mapping[str, Term]) -> list[tuple[Term | Progression, int]]:
        """Each item with its variables filled in, and its length."""
        resolved: list[tuple[Term | Progression, int]] = []
        try:
            for item in self.items:
                if not isinstance(item, Progression):
                    resolved.append((self._value(item, values), 1))
                    continue
                span = within(self.timeout, item.bound, values)
                resolved.append((span, within(self.timeout, length_of, span)))
                if not self.uses and not resolved[-1][1]:
                    raise InputError("the step leads away from the end; to go down, write 9..1:-1")
        except ExactBetaError as error:
            raise self._blamed(error, values) from None
        return resolved

    def values(self, earlier: Mapping[str, Term]) -> Iterator[Term]:
        for item, length in self._fixed or self._resolved(earlier):
            if isinstance(item, Progression):
                yield from self._walk(item, length)
            else:
                yield item

    def choice(
        self, earlier: Mapping[str, Term], whole: Callable[[int, int], int]
    ) -> Term | tuple[Term, Term]:
        """One value, chosen by `whole(low, high)`; for a range without a step, its two ends."""
        item = self.items[whole(0, len(self.items) - 1)]
        if not isinstance(item, Progression):
            return self._value(item, earlier)
        span = within(self.timeout, item.bound, earlier)
        if not item.stepped:
            return span.first, span.last
        if not (length := within(self.timeout, length_of, span)):
            raise DomainError(f"grid {clip(str(self))} has no values")
        return within(self.timeout, span.at, whole(0, length - 1))

    def extremes(self, closed: bool) -> Iterator[Term]:
        """The values and ranges' ends. Unless `closed`, an end without a step is approached."""
        for item in self.items:
            if not isinstance(item, Progression):
                yield self._timed(self._value(item, {}))
                continue
            span = within(self.timeout, item.bound, {})
            self._timed(span.first)
            self._timed(span.last)
            if span.stepped:
                last = max(within(self.timeout, length_of, span) - 1, 0)
                yield from (span.first, within(self.timeout, span.at, last))
                continue
            for end, other in ((span.first, span.last), (span.last, span.first)):
                yield end if closed else within(self.timeout, just_inside, end, other)

    def length(self, earlier: Mapping[str, Term]) -> int:
        return sum(length for _, length in self._fixed or self._resolved(earlier))

    def fixed_length(self) -> int | None:
        """The length, if it does not depend on other variables."""
        if self._fixed:
            return self.length({})
        return None if self.has_range else len(self.items)


def _parts(value: object) -> Iterator[Term]:
    if isinstance(value, str):
        yield check_commas(value)
    elif isinstance(value, range) and value:
        yield f"{spell(fmpq(value[0]))}..{spell(fmpq(value[-1]))}:{value.step}".removesuffix(":1")
    elif isinstance(value, Iterable) and getattr(value, "shape", None) != ():
        for item in value:
            yield from _parts(item)
    else:
        yield to_term(value)


def assignments(grids: Grids) -> list[tuple[str, str]]:
    """(name, grid text) pairs from any of the forms that the API takes."""
    if isinstance(grids, Mapping):
        return [
            (name, value if isinstance(value, Listed) else Listed([*_parts(value)], grids))
            for name, value in grids.items()
        ]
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
    timeout: float | None = None,
) -> list[Grid]:
    grids: list[Grid] = []
    for name, text in pairs:
        if len(grids) >= limits.NESTING:
            raise InputError(f"a table must have at most {limits.NESTING} variables")
        earlier = [*bound, *(grid.name for grid in grids)]
        grids.append(Grid(name, text, earlier, definitions, timeout))
    return grids


def single_values(
    given: Grids, definitions: Definitions = NO_DEFINITIONS, timeout: float | None = None
) -> dict[str, Term]:
    """Grids that must each have one value, which may use the values before it."""
    values: dict[str, Term] = {}
    for grid in parse_grids(assignments(given), (), definitions, timeout):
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


def grid_blocks(grids: Sequence[Grid]) -> Iterator[RowBlock]:
    """The grids' rows. A long run of the last grid is one block, in which the rest stay put."""
    if not grids:
        yield RowBlock(range(1, 2), {})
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
                yield RowBlock(range(first, after), dict(columns))
                first, columns = after, defaultdict(list)
    if columns:
        yield RowBlock(range(first, first + len(columns[inner.name])), dict(columns))


def grid_rows(grids: Sequence[Grid]) -> Iterator[Row]:
    return (block.row(i) for block in grid_blocks(grids) for i in range(len(block.places)))
