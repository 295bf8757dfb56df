"""How a check's variables near its limit: from which side, and as functions of what grows."""

from collections.abc import Sequence
from contextlib import suppress

from flint import fmpq

from exactbeta.arithmetic.asymptotic.arithmetic import with_series
from exactbeta.arithmetic.asymptotic.numbers import Deeper
from exactbeta.digits.decide import sign_of
from exactbeta.expression.definitions import Definitions
from exactbeta.expression.terms import Term, operate, substitute
from exactbeta.running.calculator import Calculator
from exactbeta.running.grids import Listed, combinations, parse_grids, single_values
from exactbeta.support.errors import DomainError, InputError, Refused
from exactbeta.support.work import scope

from .limit import Limit, series_of
from .probes import Probes, constants_of

Pairs = Sequence[tuple[str, str]]  # variables, and their grids
_CLOSENESS = "inverse_distance"  # what grows as a variable nears a point
_DEPTH = 6  # of a series that is only asked whether it exists


def fixed_pairs(pairs: Pairs, along: str, definitions: Definitions) -> dict[str, str]:
    """The assignments of the variables that do not move with the limit's."""
    others = [pair for pair in pairs if pair[0] != along]
    names, moving = [name for name, _ in pairs], {along}
    before = names[: names.index(along)] if along in names else []
    for grid in parse_grids(others, [along], definitions):
        if along in grid.uses and grid.name in before:
            raise InputError(f"grid {grid} uses {along}, so it must come after that one's grid")
        if grid.uses & moving:
            moving.add(grid.name)
    return {name: text for name, text in others if name not in moving}


class Approach:
    """The variables on one side of a limit. `along` grows, and `others` follow from it."""

    def __init__(self, pairs: Pairs, where: Limit, definitions: Definitions) -> None:
        self.has_grid = where.name in dict(pairs)
        self.along = where.name if where == Limit(where.name) else _CLOSENESS
        self.values = single_values(fixed_pairs(pairs, where.name, definitions), definitions)
        far = [pair for pair in pairs if pair[0] != where.name]
        #: The grids of the rows; without `has_grid`, one for `along` must go before them.
        self.pairs = [*pairs]
        if self.along != where.name:
            far.insert(0, (where.name, Listed([where.value(self.along)])))
            distance = where.distance()
            closeness = distance if where.point is None else operate("/", fmpq(1), distance)
            self.pairs = [*pairs, (self.along, Listed([closeness]))] if self.has_grid else far
        self.others = parse_grids(far, [self.along], definitions)

    @property
    def given(self) -> list[Term]:
        """The terms that the other variables are made of."""
        return [*self.values.values(), *(term for grid in self.others for term in grid.terms)]

    def alone(self, term: Term) -> Term | None:
        """The term in the growing variable alone, if each other variable has one value."""
        for grid in reversed(self.others):
            if grid.has_range or len(grid.terms) != 1:
                return None
            term = substitute(term, {grid.name: grid.terms[0]})
        return term

    def lacks_values(self, term: Term) -> bool:
        """Whether the term has no values near the limit. What happens further off is no matter."""
        try:
            if (alone := self.alone(term)) is not None:
                with suppress(Refused, Deeper):
                    with_series(lambda ar: series_of(alone, ar, Limit(self.along)), _DEPTH)
                    return False
            constants = constants_of([*self.given, term], self.values)
            terms = term, fmpq(0), fmpq(1)
            probes = Probes(terms, self.others, constants, Calculator(), False, self.along)
            with suppress(Refused), scope(probes.bits):
                probes.offsets_with_values()
        except DomainError:
            return True
        return False


def side_of_rows(pairs: Pairs, where: Limit, definitions: Definitions) -> Limit:
    """A grid for the limit's variable chooses the side of a point."""
    if where.point is None or not where.is_open or where.name not in dict(pairs):
        return where
    first = next(combinations(parse_grids(pairs, (), definitions), {}), None)
    is_below = first is not None and sign_of(operate("-", first[where.name], where.point)) < 0
    return where.from_side(-1 if is_below else 1)


def side_with_values(term: Term, pairs: Pairs, where: Limit, definitions: Definitions) -> Limit:
    """From above, unless the term has values only below the point."""
    if not where.is_open:
        return where
    above, below = where.sides()
    if not Approach(pairs, above, definitions).lacks_values(term):
        return above
    return above if Approach(pairs, below, definitions).lacks_values(term) else below
