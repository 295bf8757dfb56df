"""Inputs by regime. A variable's role comes from the domain of the parameter that it feeds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flint import fmpq

from exactbeta.digits.decide import sign_of
from exactbeta.expression.binders import all_nodes
from exactbeta.expression.terms import Term, bind, operate
from exactbeta.kernels.balls import HALF, ONE, ZERO
from exactbeta.primitives.protocol import Infinity
from exactbeta.quantities import domains
from exactbeta.running.columns import Column, to_float
from exactbeta.running.grids import Grid
from exactbeta.support.errors import DomainError, InputError, clip
from exactbeta.support.option_values import REGIMES

from .draws import TWO, Draws

ATTEMPTS = 24
# Where a variable feeds several parameters, the first of these wins.
_ROLES = ("outcome", "heads", "count", "point", "level", "rate", "shape", "real")
_BY_DOMAIN = {
    domains.OUTCOME: "outcome",
    domains.HEADS: "heads",
    domains.ANY_HEADS: "heads",
    domains.WIDE_HEADS: "heads",
    domains.WIDE_COUNT: "count",
    domains.WIDE_SHAPE: "shape",
    domains.MODERATE_SHAPE: "shape",
    domains.POSITIVE_RATE: "rate",
    domains.COUNT: "count",
    domains.WHOLE: "count",
    domains.ORDER: "count",
    domains.SYMBOLS: "count",
    domains.SUMMED_COUNT: "count",
    domains.RATE: "rate",
    domains.INNER_RATE: "rate",
    domains.SINE: "rate",
    domains.POSITIVE: "shape",
    domains.NON_NEGATIVE: "shape",
}
COUNTS = ("count", "heads", "outcome")
# The roles whose draw makes a regime what it is, so that a grid may not replace it.
_DEFINING = {
    "near-mean": ("point", "level", "heads"),
    "far-tails": ("point", "level", "heads"),
    "endpoints": ("point", "level", "heads", "rate", "real"),
}
_TWINS = {"c": "a", "d": "b"}  # a divergence vanishes where these agree


class Role(NamedTuple):
    kind: str
    siblings: Mapping[str, Term]  # the arguments of its call, by parameter
    parameter: str = ""
    sampled_bits: int | None = None


def roles_of(columns: Sequence[Column], names: Sequence[str], counts: set[str]) -> dict[str, Role]:
    found = {name: [Role("count" if name in counts else "real", {})] for name in names}
    for column in columns:
        term = column.term
        for node in all_nodes(term):
            siblings = dict(zip(node.function.parameters, node.args, strict=False))
            places = node.function.places(len(node.args))
            for (parameter, domain), argument in zip(places, node.args, strict=True):
                kind = _BY_DOMAIN.get(domain, "real")
                if node.function.family == "distribution":
                    kind = {"x": "point", "q": "level"}.get(parameter, kind)
                if isinstance(argument, str):
                    found[argument].insert(0, Role(kind, siblings, parameter, domain.sampled_bits))
    return {
        name: min(roles, key=lambda role: (_ROLES.index(role.kind), not role.sampled_bits))
        for name, roles in found.items()
    }


def possible_regimes(roles: Mapping[str, Role]) -> list[str]:
    """Those that mean something for these free variables."""
    kinds = [role.kind for role in roles.values()]
    sized = sum(kind in ("shape", "real", "count") for kind in kinds)
    has_centre = bool({"point", "level", "heads"} & {*kinds})
    applies = {
        "tiny": bool({*kinds} - {"outcome", "heads"}),
        "huge": sized > 0,
        "lopsided": sized > 1 or (sized > 0 and bool({"rate", "heads"} & {*kinds})),
        "near-mean": has_centre,
        "far-tails": has_centre,
        "endpoints": bool({*kinds} - {"shape", "outcome"}),
    }
    return [regime for regime in REGIMES if applies.get(regime, True)]


def has_twins(roles: Mapping[str, Role]) -> bool:
    return any(role.parameter in _TWINS for role in roles.values())


class Sample(dict[str, Term]):
    """One attempt at a row. A variable is drawn when it is first looked up.

    Later attempts reach less far, so that a regime stays as extreme as an informative value allows.
    """

    def __init__(
        self,
        draws: Draws,
        regime: str,
        attempt: int,
        roles: Mapping[str, Role],
        grids: Mapping[str, Grid],
    ) -> None:
        self.draws, self.regime, self.attempt = draws, regime, attempt
        self.roles, self.grids = roles, grids
        self.drawing: set[str] = set()
        limits = (role.sampled_bits for role in roles.values() if role.kind == "shape")
        self.most_bits = min(filter(None, limits), default=1 << 20)  # of any exponent in the row
        free = [name for name in roles if name not in grids or grids[name].has_range]
        sized = [name for name in free if roles[name].kind in ("shape", "real", "count")] or free
        self.odd_one = draws.pick(sized) if sized else None  # the one that must be extreme

    def __missing__(self, name: str) -> Term:
        role, grid = self.roles[name], self.grids.get(name)
        if name in self.drawing:
            raise DomainError(f"{name} depends on itself through the grids")
        self.drawing.add(name)
        is_count = role.kind in COUNTS
        value: Term = getattr(self, "_" + role.kind)(name, role)
        if grid is not None:
            value = self._within(grid, value, role.kind)
        if not is_count or type(value) is not fmpq or value.q != 1:
            value = self.draws.nearest(value)
        self[name] = value
        return value

    def _within(self, grid: Grid, drawn: Term, kind: str) -> Term:
        """The regime's draw if the grid allows it; otherwise one of the grid's own."""
        draws = self.draws
        item = grid.choice(self, draws.whole)
        ends = item if isinstance(item, tuple) else (item, item)
        if all(isinstance(to_float(end, draws.lattice), Infinity) for end in ends) and (
            kind not in COUNTS and sign_of(ends[0]) == sign_of(ends[1])
        ):
            raise InputError(f"grid {clip(str(grid))} lies beyond the largest float")
        if not isinstance(item, tuple):
            return item
        low, high = sorted(draws.nearest(end) for end in item)
        if low <= (value := draws.nearest(drawn)) <= high:
            return value
        extreme = grid.name == self.odd_one and self.regime in ("tiny", "huge", "lopsided")
        if extreme or kind in _DEFINING.get(self.regime, ()):
            raise DomainError(f"the regime lies outside the grid {clip(str(grid))}")
        value = draws.between(low, high)
        if kind in COUNTS or (self.regime == "whole" and kind in ("shape", "real")):
            parts = 1 if kind in COUNTS else 2
            value = fmpq(max((value * parts).floor(), (low * parts).ceil()), parts)
        if value > high:
            raise DomainError(f"the grid {clip(str(grid))} holds no value of this regime")
        return value

    def _reach(self, least: int, most: int) -> int:
        """An exponent from least to most, with small ones about as likely as large ones."""
        most = least + (max(most - least, 0) >> self.attempt * 2 // 3)
        if self.draws.one_in(2):
            most = least + ((most - least) >> self.draws.whole(0, 5))
        return self.draws.whole(least, most)

    def _small(self) -> fmpq:
        draws = self.draws
        is_summed = any(role.sampled_bits for role in self.roles.values())  # each term cancels
        exponent = self._reach(
            draws.precision // 7,
            min(-draws.lowest - 1, 1100 if is_summed else 1 << 20, self.most_bits),
        )
        return draws.log_uniform(-exponent - 1, -exponent)

    def _large(self, most: int) -> fmpq:
        most = min(most, self.most_bits)
        least = self.draws.highest.bit_length() - 4 - (self.attempt > ATTEMPTS // 2)
        exponent = self._reach(min(least, most - 1), most - 1)
        return self.draws.log_uniform(exponent, exponent + 1)

    def _size(self, name: str) -> str:
        """How a shape, a count or a real number is drawn: tiny, huge, whole or ordinary."""
        regime, draws = self.regime, self.draws
        if regime == "lopsided":
            if name == self.odd_one:
                return "tiny" if draws.one_in(3) and self.roles[name].kind != "count" else "huge"
            return "tiny" if draws.one_in(4) else "ordinary"
        if regime in ("near-mean", "far-tails"):
            return "ordinary" if draws.one_in(3 if regime == "near-mean" else 2) else "huge"
        if regime in ("tiny", "huge"):
            relaxed = self.attempt > ATTEMPTS * 2 // 3 or draws.one_in(4)
            return "ordinary" if relaxed and name != self.odd_one else regime
        return "whole" if regime == "whole" else "ordinary"

    def _shape(self, name: str, role: Role) -> Term:
        draws, size = self.draws, self._size(name)
        if self.regime == "near-zero" and role.parameter in _TWINS:
            return draws.beside(self._sibling(role, _TWINS[role.parameter], ONE))
        if size == "tiny":
            return self._small()
        if size == "huge":
            return self._large(
                draws.highest if self.regime in ("huge", "lopsided") else draws.precision
            )
        if size == "whole":
            return fmpq(draws.log_whole(0, 8), 2)
        return draws.log_uniform(-3, 6)

    def _real(self, name: str, role: Role) -> Term:
        draws = self.draws
        if self.regime == "endpoints":  # beside a pole of Gamma
            return draws.beside(-fmpq(draws.log_whole(0, min(draws.precision // 3, 7))))
        size = self._shape(name, role)
        return operate("unary -", size) if draws.one_in(4) else size

    def _count(self, name: str, role: Role) -> Term:
        draws, size = self.draws, self._size(name)
        if size == "huge":
            return fmpq(self._large(role.sampled_bits or draws.precision).floor())
        is_alone = len(self.roles) == 1
        if is_alone and self.regime in ("tiny", "endpoints"):
            return fmpq(draws.whole(0, 4))
        return fmpq(draws.log_whole(1, 5 if size == "whole" else 10))

    def _sibling(self, role: Role, parameter: str, default: fmpq) -> fmpq:
        term = role.siblings.get(parameter)
        return default if term is None else self.draws.nearest(bind(term, self))

    def _outcome(self, name: str, role: Role) -> Term:
        return fmpq(self.draws.bits(1))

    def _heads(self, name: str, role: Role) -> Term:
        draws = self.draws
        n = int(self._sibling(role, "n", ONE).floor())
        if self.regime == "near-mean":
            spread = 1 << n.bit_length() // 2
            k = int((n * self._sibling(role, "p", HALF)).floor()) + draws.whole(-spread, spread)
        elif self.regime in ("endpoints", "far-tails", "lopsided"):
            k = draws.whole(0, 1 if self.regime == "endpoints" else n.bit_length())
            k = draws.pick((k, n - k))
        else:
            k = draws.whole(0, n)
        return fmpq(max(min(k, n), 0))

    def _rate(self, name: str, role: Role) -> Term:
        draws, regime = self.draws, self.regime
        near_one = 1 - draws.log_uniform(-draws.precision, -draws.precision // 4)
        if regime == "endpoints":
            edge = draws.whole(1, 8) * TWO**-draws.precision
            return draws.pick((ZERO, ONE, 1 - edge, 1 - edge, near_one, edge, self._small()))
        if regime == "whole":
            return fmpq(draws.whole(1, 15), 16)
        if regime in ("lopsided", "far-tails") and (role.kind != "level" or regime == "far-tails"):
            return near_one if draws.one_in(3) else self._small()
        if regime == "tiny" and (role.kind == "rate" or draws.one_in(2)):
            return self._small()
        return draws.uniform()

    def _level(self, name: str, role: Role) -> Term:
        if self.regime == "near-mean":
            return HALF + (self.draws.uniform() - HALF) * TWO ** -self._reach(1, 20)
        if self.regime in ("tiny", "lopsided") and self.attempt % 2:
            # With a tiny shape, only a narrow range of levels has a quantile inside the floats.
            point = self._small() if self.draws.one_in(2) else self.draws.uniform()
            return operate("cdf", point, *(self._sibling(role, shape, ONE) for shape in "ab"))
        return self._rate(name, role)

    def _point(self, name: str, role: Role) -> Term:
        draws, regime = self.draws, self.regime
        if regime not in ("huge", "lopsided", "near-mean", "far-tails"):
            return self._rate(name, role)
        a, b = (self._sibling(role, shape, ONE) for shape in "ab")
        if regime == "near-mean":
            width = operate("std", a, b)
            score = draws.pick((-1, 1)) * draws.log_uniform(-8, 1)
            x = draws.nearest(operate("+", a / (a + b), operate("*", score, width)))
            return x if 0 < x < 1 else a / (a + b)
        if regime == "lopsided" and min(a, b) < 1:
            x = draws.log_uniform(-10, 4) / max(a, b, fmpq(16))
            return x if a < b else 1 - x
        level = draws.uniform()
        if regime == "far-tails":
            level = self._small()
        return operate("quantile", draws.pick((level, 1 - level)), a, b)

    def move_to_zero(self, term: Term, free: Sequence[str]) -> bool:
        """Move one variable beside a sign change of `term`, if a few probes find one."""
        draws = self.draws
        name = draws.pick(free)

        def side(x: fmpq) -> int:
            return sign_of(bind(term, {**self, name: x}))

        low = self[name]
        assert type(low) is fmpq
        low_side = side(low)
        for _ in range(3):
            high = Sample(draws, "ordinary", 0, self.roles, self.grids)[name]
            assert type(high) is fmpq
            if side(high) * low_side < 0:
                break
        else:
            return False
        least = abs(high - low) * TWO ** (-2 * draws.precision)
        while (middle := draws.nearest((low + high) / 2)) not in (low, high):
            if low * high <= 0 and abs(middle) < least:  # it is 0 itself, a thousand steps away
                return False
            low, high = (middle, high) if side(middle) == low_side else (low, middle)
        # A sign also changes across a pole, where the value is large.
        if sign_of(operate("-", operate("abs", bind(term, {**self, name: low})), HALF / 4)) > 0:
            return False
        moved = draws.pick((low, high)) if draws.one_in(4) else draws.nearest(draws.beside(low))
        self[name] = moved
        return True
