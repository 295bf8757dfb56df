"""Inputs by regime and role, from every part of each parameter's domain."""

from collections.abc import Mapping

from flint import fmpq

from exactbeta.digits.decide import sign_of
from exactbeta.expression.parser import parse_constant
from exactbeta.expression.terms import Term, bind, operate
from exactbeta.kernels.balls import HALF, ONE, ZERO
from exactbeta.primitives.protocol import Infinity
from exactbeta.quantities import QUANTITIES, domains
from exactbeta.running.columns import to_float
from exactbeta.running.grids import Grid
from exactbeta.support.errors import DomainError, InputError, clip

from .draws import TWO, Draws
from .roles import CENTRED, COUNTS, SIZED, TWINS, Role

ATTEMPTS = 24
# Often, since most such draws have a dull value, and are then made again.
_INFINITE_ONE_IN = 4
# The roles whose draw makes a regime what it is, so that a grid may not replace it.
_DEFINING = {
    "near-mean": CENTRED,
    "far-tails": CENTRED,
    "endpoints": ("point", "variate", "level", "heads", "rate", "real"),
}


class Sample(dict[str, Term]):
    """One attempt at a row. A variable is drawn when it is first looked up.

    Later attempts reach less far, so that a regime stays as extreme as an informative value allows.
    If `usual`, it keeps to where every library defines its function: inside a distribution's
    support, and with no negative shape or count.
    """

    def __init__(
        self,
        draws: Draws,
        regime: str,
        attempt: int,
        roles: Mapping[str, Role],
        grids: Mapping[str, Grid],
        usual: bool,
    ) -> None:
        self.draws, self.regime, self.attempt = draws, regime, attempt
        self.roles, self.grids, self.usual = roles, grids, usual
        self.drawing: set[str] = set()
        limits = (role.domain.sampled_bits for role in roles.values() if role.kind == "shape")
        self.most_bits = min(filter(None, limits), default=1 << 20)  # of any exponent in the row
        free = [name for name in roles if name not in grids or grids[name].has_range]
        sized = [name for name in free if roles[name].kind in SIZED] or free
        self.odd_one = draws.pick(sized) if sized else None  # the one that must be extreme

    def __missing__(self, name: str) -> Term:
        role, grid = self.roles[name], self.grids.get(name)
        if name in self.drawing:
            raise DomainError(f"{name} depends on itself through the grids")
        self.drawing.add(name)
        if grid is None and self._is_infinite(role):
            self[name] = parse_constant(self.draws.pick(("inf", "-inf")))
            return self[name]
        is_count = role.kind in COUNTS
        value: Term = getattr(self, "_" + role.kind)(name, role)
        if grid is not None:
            value = self._within(grid, value, role)
        if not is_count or type(value) is not fmpq or value.q != 1:
            value = self.draws.nearest(value)
        self[name] = value
        return value

    def _is_infinite(self, role: Role) -> bool:
        """Whether this draw is to be an infinity. A point of Beta has its ends at 0 and 1."""
        is_end = self.regime == "endpoints" and role.domain.infinite and role.kind != "point"
        return is_end and self._is_unusual(_INFINITE_ONE_IN)

    def _within(self, grid: Grid, drawn: Term, role: Role) -> Term:
        """The regime's draw if the grid allows it; otherwise one of the grid's own."""
        draws, kind = self.draws, role.kind
        item = grid.choice(self, draws.whole)
        ends = item if isinstance(item, tuple) else (item, item)
        if all(isinstance(to_float(end, draws.lattice), Infinity) for end in ends) and (
            kind not in COUNTS and sign_of(ends[0]) == sign_of(ends[1])
        ):
            raise InputError(f"grid {clip(str(grid))} lies beyond the largest float")
        if not isinstance(item, tuple):
            return item
        low, high = sorted(draws.nearest(end) for end in item)
        # Whole ends ask for whole numbers, even of a count that may be real.
        is_whole = kind in COUNTS and (not role.domain.real_too or low.q == high.q == 1)
        value = draws.nearest(drawn)
        if low >= 0 and self.regime != "endpoints":
            value = abs(value)  # it keeps the regime's size, which a draw from the grid would lose
        if is_whole:
            value = fmpq(value.floor())
        if low <= value <= high:
            return value
        extreme = grid.name == self.odd_one and self.regime in ("tiny", "huge", "lopsided")
        if extreme or kind in _DEFINING.get(self.regime, ()):
            raise DomainError(f"the regime lies outside the grid {clip(str(grid))}")
        value = draws.between(low, high)
        if is_whole or (self.regime == "whole" and kind in ("shape", "real", "variate")):
            parts = 1 if is_whole else 2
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
        is_summed = any(role.domain.sampled_bits for role in self.roles.values())  # terms cancel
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
                may_be_tiny = self.roles[name].kind not in COUNTS
                return "tiny" if draws.one_in(3) and may_be_tiny else "huge"
            return "tiny" if draws.one_in(4) else "ordinary"
        if regime in ("near-mean", "far-tails"):
            return "ordinary" if draws.one_in(3 if regime == "near-mean" else 2) else "huge"
        if regime in ("tiny", "huge"):
            relaxed = self.attempt > ATTEMPTS * 2 // 3 or draws.one_in(4)
            return "ordinary" if relaxed and name != self.odd_one else regime
        return "whole" if regime == "whole" else "ordinary"

    def _shape(self, name: str, role: Role) -> Term:
        draws, size = self.draws, self._size(name)
        if self.regime == "near-zero" and role.parameter in TWINS:
            return draws.beside(self._sibling(role, TWINS[role.parameter], ONE))
        is_mean = role.domain in (domains.MEAN_COUNT, domains.MODERATE_MEAN)
        if self.regime == "endpoints" and is_mean and draws.one_in(4):
            return ZERO
        if size == "tiny":
            return self._small()
        if size == "huge":
            return self._large(
                draws.highest if self.regime in ("huge", "lopsided") else draws.precision
            )
        if size == "whole":
            return fmpq(draws.log_whole(0, 8), 2)
        return draws.log_uniform(-3, 6)

    def _is_unusual(self, one_in: int) -> bool:
        """Whether this draw is to be negative, or outside the support."""
        return self.draws.one_in(one_in) and not self.usual

    def _real(self, name: str, role: Role) -> Term:
        draws = self.draws
        if self.regime == "endpoints":  # beside a pole of Gamma
            if self.usual:
                return self._small()
            return draws.beside(-fmpq(draws.log_whole(0, min(draws.precision // 3, 7))))
        size = self._shape(name, role)
        return operate("unary -", size) if self._is_unusual(4) else size

    def _count(self, name: str, role: Role) -> Term:
        draws, size = self.draws, self._size(name)
        is_least = len(self.roles) == 1 or draws.one_in(8)
        if size == "huge":
            count = fmpq(self._large(role.domain.sampled_bits or draws.precision).floor())
        elif is_least and self.regime in ("whole", "tiny", "endpoints"):
            count = fmpq(draws.whole(0, 4))
        else:
            bits = role.domain.usual_bits
            count = fmpq(draws.log_whole(1, min(5, bits) if size == "whole" else bits))
        return self._widened(count) if role.domain.real_too else count

    def _widened(self, count: fmpq) -> fmpq:
        """A count that may be any real number: as it is, beside that, or on the way to the next."""
        draws = self.draws
        if self.regime != "whole" and draws.one_in(2):
            is_close = self.regime in ("tiny", "endpoints")
            count += draws.pick((-1, 1)) * self._small() if is_close else draws.uniform()
        return -count if self._is_unusual(8) else abs(count)

    def _sibling(self, role: Role, parameter: str, default: fmpq) -> fmpq:
        term = role.siblings.get(parameter)
        return default if term is None else self.draws.nearest(bind(term, self))

    def _outcome(self, name: str, role: Role) -> Term:
        return fmpq(self.draws.bits(1))

    def _of_law(self, role: Role, function: str, first: Term) -> Term:
        """Another function of the same distribution, such as its cdf, at this row's parameters."""
        parameters = [*role.siblings][1:]
        others = (self._sibling(role, parameter, ONE) for parameter in parameters)
        return operate(role.law + function, first, *others)

    def _heads(self, name: str, role: Role) -> Term:
        draws = self.draws
        n = abs(int(self._sibling(role, "n", ONE).floor()))
        spread = 1 << n.bit_length() // 2  # about two standard deviations
        if self.regime == "near-mean":
            k = int((n * self._sibling(role, "p", HALF)).floor()) + draws.whole(-spread, spread)
        elif self.regime == "far-tails" and draws.one_in(2):
            # The mass beyond 40 standard deviations is about the smallest double.
            distance = draws.pick((-1, 1)) * draws.whole(2 * spread, 20 * spread)
            k = int((n * self._sibling(role, "p", HALF)).floor()) + distance
        elif self.regime in ("endpoints", "far-tails", "lopsided"):
            k = draws.whole(0, 1 if self.regime == "endpoints" else n.bit_length())
            k = draws.pick((k, n - k))
        else:
            k = draws.whole(0, n)
        if self.regime == "endpoints" and not role.domain.at_most and self._is_unusual(4):
            return fmpq(draws.pick((-1, n + 1)))
        heads = fmpq(max(min(k, n), 0))
        return self._widened(heads) if role.domain.real_too else heads

    def _moments(self, role: Role) -> tuple[fmpq, fmpq]:
        """The mean and the variance of a Poisson or a negative binomial count."""
        if "m" in role.siblings:
            return (mean := abs(self._sibling(role, "m", ONE))), mean
        r, p = abs(self._sibling(role, "r", ONE)), self._sibling(role, "p", HALF)
        if not 0 < p <= 1:
            raise DomainError("the rate must be above 0 and at most 1")
        return r * (1 - p) / p, r * (1 - p) / p**2

    def _tally(self, name: str, role: Role) -> Term:
        draws = self.draws
        if self.regime == "endpoints":
            return -ONE if self._is_unusual(4) else fmpq(draws.whole(0, 2))
        if self.regime not in ("near-mean", "far-tails"):
            return self._count(name, role)
        # A search for a quantile would be slow, so the mean stands in for the centre.
        mean, variance = self._moments(role)
        width = operate("sqrt", variance)
        score = draws.log_uniform(-8, 1) if self.regime == "near-mean" else draws.log_uniform(2, 9)
        k = operate("+", mean, operate("*", draws.pick((-1, 1)) * score, width))
        return fmpq(min(max(draws.nearest(k), ZERO), TWO**draws.precision).floor())

    def _rate(self, name: str, role: Role) -> Term:
        rate = self._share(role)
        return -rate if role.domain == domains.SINE and self.draws.one_in(2) else rate

    def _share(self, role: Role) -> fmpq:
        """From 0 to 1."""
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

    def _central_level(self) -> fmpq:
        return HALF + (self.draws.uniform() - HALF) * TWO ** -self._reach(1, 20)

    def _level(self, name: str, role: Role) -> Term:
        draws, regime = self.draws, self.regime
        if regime in ("tiny", "lopsided") and self.attempt % 2 and not role.law:
            # With a tiny shape, only a narrow range of levels has a quantile inside the floats.
            point = self._small() if draws.one_in(2) else draws.uniform()
            return self._of_law(role, "cdf", point)
        level = self._central_level() if regime == "near-mean" else self._share(role)
        has_steps = role.law + "pmf" in QUANTITIES and 0 < level < 1
        if has_steps and regime in ("whole", "near-mean", "endpoints") and draws.one_in(2):
            return self._step(role, level)
        return level

    def _step(self, role: Role, level: fmpq) -> fmpq:
        """A level at which a count's quantile steps, or the float on either side of that."""
        draws = self.draws
        is_upper = role.function.endswith("isf")
        k = draws.nearest(self._of_law(role, "isf" if is_upper else "quantile", level))
        step = draws.nearest(self._of_law(role, "sf" if is_upper else "cdf", k))
        return draws.neighbour(step, draws.whole(-1, 1))

    def _variate(self, name: str, role: Role) -> Term:
        draws, regime = self.draws, self.regime
        if regime == "near-mean":
            return self._of_law(role, "quantile", self._central_level())
        if regime == "far-tails":
            return self._of_law(role, draws.pick(("quantile", "isf")), self._small())
        if regime == "endpoints":
            size = draws.pick((ZERO, self._small(), self._large(draws.highest)))
            return -size if self._is_unusual(2) else size
        return self._real(name, role)

    def _point(self, name: str, role: Role) -> Term:
        draws, regime = self.draws, self.regime
        if regime == "endpoints" and role.domain == domains.EXTENDED and self._is_unusual(4):
            return draws.pick((-self._small(), draws.neighbour(ONE, 1)))
        if regime not in ("huge", "lopsided", "near-mean", "far-tails"):
            return self._share(role)
        a, b = (self._sibling(role, shape, ONE) for shape in "ab")
        if regime == "near-mean":
            width = operate("std", a, b)
            score = draws.pick((-1, 1)) * draws.log_uniform(-8, 1)
            x = draws.nearest(operate("+", a / (a + b), operate("*", score, width)))
            return x if 0 < x < 1 else a / (a + b)
        if regime == "lopsided" and min(a, b) < 1:
            x = draws.log_uniform(-10, 4) / max(a, b, fmpq(16))
            return x if a < b else 1 - x
        if regime == "far-tails" and role.function.startswith("log_") and draws.one_in(2):
            # A logarithm goes on where no float can name the tail's mass.
            is_upper = {"log_cdf": False, "log_sf": True}.get(role.function, draws.one_in(2))
            if is_upper:
                return 1 - draws.log_uniform(-draws.precision // 2, 0) * b / (a + b)
            return draws.pick((draws.uniform(), self._small())) * a / (a + b)
        level = draws.uniform()
        if regime == "far-tails":
            level = self._small()
        return operate("quantile", draws.pick((level, 1 - level)), a, b)
