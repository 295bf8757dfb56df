"""The values that a claim is made for: grids, and one or two ranges that are covered."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from flint import fmpq

from exactbeta.digits.decide import sign_of
from exactbeta.expression.clauses import RELATIONS, Clause
from exactbeta.expression.definitions import Definitions
from exactbeta.expression.parser import Parser, check_bound
from exactbeta.expression.terms import Term, bind, is_endless, operate, substitute, variables
from exactbeta.expression.tokens import check_name
from exactbeta.operators.ranges import End, Shape
from exactbeta.running.grids import (
    Grid,
    Grids,
    Listed,
    assignments,
    combinations,
    count_rows,
    split_items,
)
from exactbeta.running.progressions import Progression
from exactbeta.support.errors import InputError, clip

from .phrases import Phrase, formula, joined, phrase

_LONGEST = fmpq(20_000)  # of a range that is taken value by value, beside one that is covered
_TWO = "give at most two real or endless ranges; the other variables take grids"
_MOST_ROWS = 10**6  # of the grids around a range; each is a proof of its own


def _clause(text: str, name: str | None, names: list[str], definitions: Definitions) -> Clause:
    parser = Parser(text, names, definitions)
    variable = name or parser.variable_of(parser.parts_ahead()[0])
    if not variable:
        raise InputError(f"a range must be like 0<=x<=1, 0<x<1 or x>0, got '{clip(text)}'")
    if variable in names:
        raise InputError(f"the variable '{variable}' is given more than once")
    clause = parser.range(check_name(variable))
    parser.finish()
    for end in clause.first, clause.last, clause.step or fmpq(1):
        check_bound(end, names)
    return clause


def _read(ranges: Grids, definitions: Definitions) -> Iterator[tuple[Clause | None, Grid | None]]:
    """Each variable's values as a range, as a grid, or as both."""
    names: list[str] = []
    items = [ranges] if isinstance(ranges, str | Mapping) else ranges
    for item in items:
        if isinstance(item, str) and RELATIONS & {*Parser(item).parts_ahead()[0]}:
            yield (clause := _clause(item, None, names, definitions)), None
            names.append(clause.variable)
            continue
        for name, text in assignments(item):
            is_one = len(text.parts if isinstance(text, Listed) else split_items(text)) == 1
            is_range = is_one and len(split_items(text, "..")) == 2 and ":*" not in text
            found = _clause(f"{name}={text}", name, names, definitions) if is_range else None
            if found is not None and _is_infinite(found):
                yield found, None
            else:
                is_plain = found is not None and found.step in (None, 1)
                yield found if is_plain else None, Grid(name, text, names, definitions)
            names.append(name)


def _is_infinite(clause: Clause) -> bool:
    return is_endless(clause.first) or is_endless(clause.last)


def _is_vast(clause: Clause) -> bool:
    return sign_of(bind(operate("-", operate("-", clause.last, clause.first), _LONGEST), {})) > 0


def stated(clause: Clause) -> Phrase:
    """As in `n >= 1`, `k = 0..n` and `0 < p <= 1`."""
    name, first, last = clause[:3]
    if clause.step not in (None, 1):
        assert clause.step is not None
        return phrase(formula(name, "=", first, "..", last), " in steps of ", formula(clause.step))
    below, above = ("<=" if end is End.CLOSED else "<" for end in clause.shape[1:])
    if is_endless(first):
        return formula(name) if is_endless(last) else formula(name, above, last)
    if is_endless(last):
        return formula(name, below.replace("<", ">"), first)
    if clause.shape.is_whole:
        return formula(name, "=", first, "..", last)
    return formula(first, below, name, above, last)


class Domain:
    def __init__(self, ranges: Grids, definitions: Definitions) -> None:
        self._given = [*_read(ranges, definitions)]
        self.names = [clause.variable if clause else grid.name for clause, grid in self._given]  # type: ignore[union-attr]
        self.covered = self._covered()
        self.grids: list[Grid] = []
        self._following: list[Grid] = []  # whose values depend on a covered variable
        moving = {clause.variable for clause in self.covered}
        for _, grid in self._given:
            if grid is None or grid.name in moving:
                continue
            if not grid.uses & moving:
                self.grids.append(grid)
                continue
            if grid.has_range:
                raise InputError(
                    f"the ends of {clip(str(grid))} cannot use an unbounded variable: {_TWO}"
                )
            self._following.append(grid)
            moving.add(grid.name)
        if (count_rows(self.grids) or 0) > _MOST_ROWS:
            raise InputError(f"the grids of a proof must have at most {_MOST_ROWS} rows")

    def _covered(self) -> list[Clause]:
        """Those that cannot be grids, in order. Failing that, one that need not be."""
        names = [clause.variable for clause, grid in self._given if clause and grid is None]
        if len(names) > 2:
            raise InputError(_TWO)
        plain = [clause for clause, grid in self._given if clause and grid]
        for clause in plain:
            uses = {*variables(clause.first), *variables(clause.last)}
            if len(names) < 2 and (uses & {*names} or (not uses and _is_vast(clause))):
                names.append(clause.variable)
        names = names or [clause.variable for clause in plain if self._is_free(clause)][-1:]
        return [clause for clause, _ in self._given if clause and clause.variable in names]

    def _is_free(self, clause: Clause) -> bool:
        """Whether no other range has ends that depend on this one."""
        moving = {clause.variable}
        for other, grid in self._given:
            ends = grid.terms if grid else other[1:3] if other else ()
            if any(name in moving for end in ends for name in variables(end)):
                if grid is None or grid.has_range:
                    return False
                moving.add(grid.name)
        return True

    def check(self, claims: Sequence[Term]) -> None:
        """Each variable must be used, and each range must have one plain meaning."""
        terms = [*claims, *(x for _, grid in self._given if grid for x in grid.terms)]
        for covered in self.covered:
            terms += [covered.first, covered.last, covered.step or fmpq(1)]
        for name in {*self.names} - {name for term in terms for name in variables(term)}:
            raise InputError(f"the claim does not use the variable '{name}'")
        for clause, grid in self._given:
            for item in grid.items if grid else ():
                if grid and isinstance(item, Progression) and not item.stepped:
                    Clause(grid.name, item.first, item.last, Shape(True)).check_meaning(*claims)
            if clause is not None:
                clause.check_meaning(*claims)

    def cases(self) -> Iterator[dict[str, Term]]:
        """Values for all but the covered variables, which some of them may use."""
        for values in combinations(self.grids, {}):
            for terms in product(*(grid.terms for grid in self._following)):
                case = dict(values)
                for grid, term in zip(self._following, terms, strict=True):
                    case[grid.name] = substitute(term, case)
                yield case

    def _kind(self, clause: Clause) -> str:
        """The ends of a covered range are tested for being whole. A grid's may be anything."""
        if not clause.shape.is_whole:
            return "real "
        starts_whole = type(clause.first) is fmpq and clause.first.q == 1
        is_whole = clause.step in (None, 1) and (starts_whole or clause in self.covered)
        return "whole " if is_whole else ""

    def stated(self) -> Phrase:
        """As in ` for all whole n >= 1 and p = 0.3, 0.5`; or nothing."""
        parts = []
        for clause, grid in self._given:
            if clause is not None:
                parts.append(phrase("all ", self._kind(clause), stated(clause)))
            elif grid is not None:
                values = (
                    clip(grid.text, 200).replace(",", ", ") if "(" not in grid.text else grid.text
                )
                parts.append(phrase(formula(grid.name), f" = {values}"))
        return phrase(" for ", joined(" and ", parts)) if parts else phrase()
