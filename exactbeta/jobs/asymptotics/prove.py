"""`prove`: an inequality over grids, one real interval, or every whole n from some point on."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from exactbeta.digits.decide import as_rational, sign_of
from exactbeta.expression import printer
from exactbeta.expression.definitions import Definitions, definitions_of
from exactbeta.expression.parser import parse
from exactbeta.expression.terms import Term, bind, operate, variables
from exactbeta.expression.tokens import NAME
from exactbeta.running.grids import (
    Grids,
    assignments,
    combinations,
    count_rows,
    parse_grids,
    split_items,
)
from exactbeta.support.errors import DomainError, InputError, clip, located

from .links import FALSE, PROVED, UNDECIDED, Finding, Link, at_a_point, over_interval, over_whole

_MOST_ROWS = 10**6  # of the grids around a range; each is a proof of its own
_SHOWN = 12  # accounts; any further ones are only counted


class _Range(NamedTuple):
    name: str
    first: Term
    last: Term | None  # None if it has no end
    is_whole: bool


class Proof:
    """The outcome of `prove`. It is true only if the claim is proved."""

    def __init__(
        self,
        verdict: str,
        summary: str,
        account: list[str],
        counterexample: Mapping[str, Term] | None = None,
    ) -> None:
        self.verdict, self.summary = verdict, summary  #: "proved", "false" or "undecided"
        self.account = account
        #: The variables' values, as expressions.
        self.counterexample = counterexample and {
            k: printer.text(x) for k, x in counterexample.items()
        }

    @property
    def ok(self) -> bool:
        return self.verdict == PROVED

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return "\n".join([f"{self.verdict}: {self.summary}", *self.account])

    __repr__ = __str__


def _chain(claim: str) -> list[str]:
    """Sides and relations in turn. A relation inside parentheses belongs to a range."""
    parts, depth, start = [], 0, 0
    claim = claim.replace("\N{LESS-THAN OR EQUAL TO}", "<=").replace(
        "\N{GREATER-THAN OR EQUAL TO}", ">="
    )
    for match in re.finditer(r"[()]|[<>]=?", claim):
        depth += {"(": 1, ")": -1}.get(match[0], 0)
        if match[0][0] in "<>" and not depth:
            parts += [claim[start : match.start()].strip(), match[0]]
            start = match.end()
    return [*parts, claim[start:].strip()]


def _links(claim: str, names: list[str], definitions: Definitions) -> list[Link]:
    parts = _chain(claim)
    if len(parts) < 3:
        raise InputError(f"a claim must be like A <= B, with <, <=, > or >=; got '{clip(claim)}'")
    sides = [parse(text, names, definitions) for text in parts[::2]]
    links = []
    for index, pair in enumerate(pairwise(sides)):
        left, relation, right = parts[2 * index : 2 * index + 3]
        small, large = pair if relation[0] == "<" else pair[::-1]
        links.append(
            Link(f"{left} {relation} {right}", operate("-", large, small), len(relation) == 1)
        )
    return links


def _split(ranges: Grids, definitions: Definitions) -> tuple[list[tuple[str, str]], _Range | None]:
    """The grids, and the one range that is not walked value by value."""
    intervals: list[str] = []
    if not isinstance(ranges, Mapping):
        texts = [ranges] if isinstance(ranges, str) else [*ranges]
        intervals = [x for x in texts if re.search("[<>]", x.partition("=")[0])]
        ranges = [x for x in texts if x not in intervals]
    pairs = assignments(ranges)
    found = []
    for text in intervals:
        parts = _chain(text)
        if parts[1::2] != ["<=", "<="] or not re.fullmatch(NAME, parts[2]):
            raise InputError(f"an interval must be LO<=x<=HI, got '{clip(text)}'")
        if "inf" in (parts[0].lstrip("- "), parts[4]):
            raise InputError(f"an interval's ends must be finite, got '{clip(text)}'")
        found.append((parts[2], parts[0], parts[4], False))
    for name, text in pairs:
        ends = [x.strip() for x in split_items(text, "..")]
        is_plain = len(ends) == 2 and len(split_items(text)) == 1 and ":" not in text
        is_last = (
            not found
            and name == pairs[-1][0]
            and all(re.fullmatch(r"-?\d+(e\d+)?|\d+\^\d+", x) for x in ends)
        )
        if is_plain and (ends[1] == "inf" or is_last):
            found.append((name, ends[0], ends[1], True))
    if len(found) > 1:
        raise InputError(
            "give at most one real interval or endless range; the other variables take grids"
        )
    if not found:
        return pairs, None
    [(name, first, last, is_whole)] = found
    if [other for other, _ in pairs].count(name) > is_whole:
        raise InputError(f"the variable '{name}' is given more than once")
    pairs = [pair for pair in pairs if pair[0] != name]
    names = [other for other, _ in pairs]
    end = None if is_whole and last == "inf" else parse(last, names, definitions)
    return pairs, _Range(name, parse(first, names, definitions), end, is_whole)


def _whole(end: Term) -> int:
    if type(value := as_rational(end)) is not fmpq or value.q != 1:
        raise InputError(
            f"a range of whole numbers cannot start or end at {clip(printer.text(end))}"
        )
    return int(value.p)


def _findings(
    links: list[Link], over: _Range | None, values: Mapping[str, Term]
) -> Iterator[tuple[Link, Finding]]:
    """A link after a false one is searched only below its counterexample."""
    if over is not None:
        first, last = (
            bind(over.first, values),
            None if over.last is None else bind(over.last, values),
        )
        if last is not None and sign_of(operate("-", last, first)) < 0:
            raise InputError(f"the range of {over.name} is empty")
    for link in links:
        link = link._replace(
            gap=bind(link.gap, {**values, **({over.name: over.name} if over else {})})
        )
        if over is None:
            finding = at_a_point(link)
        elif over.is_whole:
            finding = over_whole(
                link, over.name, _whole(first), None if last is None else _whole(last)
            )
        else:
            assert last is not None
            finding = over_interval(link, over.name, first, last)
        yield link, finding
        if finding.verdict == FALSE:
            if over is None or not over.is_whole or finding.place == as_rational(first):
                return
            last = operate("-", finding.place or fmpq(0), fmpq(1))


def _named(values: Mapping[str, Term]) -> str:
    return ", ".join(f"{name} = {clip(printer.text(x), 200)}" for name, x in values.items())


def prove(claim: str, ranges: Grids = (), *, define: str | Iterable[str] = ()) -> Proof:
    """Prove or refute an inequality, or a chain of them, for all values of its variables.

    Each of `ranges` is a grid, `n=LO..inf`, or `LO<=x<=HI`.

    >>> prove("log(n) < n/3", "n=1..inf").counterexample
    {'n': '2'}
    """
    definitions = definitions_of(define)
    pairs, over = _split(ranges, definitions)
    grids = parse_grids(pairs, (), definitions)
    names = [grid.name for grid in grids] + ([over.name] if over else [])
    links = _links(claim, names, definitions)
    used = [
        *(link.gap for link in links),
        *(x for grid in grids for x in grid.terms),
        *(over[1:3] if over else ()),
    ]
    for name in {*names} - {name for term in used if term is not None for name in variables(term)}:
        raise InputError(f"the claim does not use the variable '{name}'")
    if (count_rows(grids) or 0) > _MOST_ROWS:
        raise InputError(f"the grids of a proof must have at most {_MOST_ROWS} rows")
    account: list[str] = []
    rows, open_at = 0, ""
    for rows, values in enumerate(combinations(grids, {}), 1):
        try:
            findings = [*_findings(links, over, values)]
        except DomainError as error:
            raise (located(error, f"at {_named(values)}") if values else error) from None
        lines = [f"For {_named(values)}:"] * bool(values and over)
        for link, finding in findings:
            lines += [f"{link.text}:"] * (len(links) > 1 and bool(finding.lines))
            lines += [f"  {line}" for line in finding.lines]
            if finding.verdict == UNDECIDED and not open_at:
                open_at = "; ".join(filter(None, [_named(values), finding.reason]))
        if failed := [(link, x) for link, x in findings if x.verdict == FALSE]:
            link, finding = failed[-1]
            values |= {over.name: finding.place} if over and finding.place is not None else {}
            summary = f"{link.text} fails" + f" at {_named(values)}" * bool(values)
            if over and over.is_whole:
                summary += (
                    ", and may fail before it"
                    if any(x.reason for _, x in findings)
                    else f", the least such {over.name}"
                )
            return Proof(FALSE, summary + ".", lines, values)
        if rows <= _SHOWN or (
            any(x.verdict == UNDECIDED for _, x in findings) and len(account) < 20 * _SHOWN
        ):
            account += lines
    if not rows:
        raise InputError("the grids have no rows")
    if over is None:
        account = [f"  Each of the {rows} cases was decided from certified values."] * bool(grids)
    elif rows > _SHOWN and not open_at:
        account.append(f"The other {rows - _SHOWN} cases were proved in the same way.")
    return (
        Proof(UNDECIDED, open_at + ".", account)
        if open_at
        else Proof(PROVED, " ".join(_chain(claim)) + ".", account)
    )
