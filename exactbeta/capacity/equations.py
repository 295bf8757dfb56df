"""The equations that the best prior meets, on balls. docs/proofs.md derives them.

The prior is symmetric, so only its atoms up to 1/2 are held, and only the counts up to n/2. Its
masses are scaled to add up to e^C. The redundancy of its mixture, less C, is then the `excess`.
At each atom that is 0, and at each inner one so is its slope.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, repeat
from math import comb
from operator import add, mul, sub
from typing import NamedTuple

from flint import arb, arb_mat, ctx, fmpq

from exactbeta.support.work import function_cost, product_cost, spend

HALF = arb(fmpq(1, 2))
_MATRIX_SHARE = 1 / 6  # of a product's cost, when it is one of many in a product of matrices


class Prior(NamedTuple):
    """The masses are of 0, of each rate, and of 1/2 if it is an atom; each with its mirror."""

    rates: Sequence[arb]  # strictly between 0 and 1/2, in order
    masses: Sequence[arb]

    @property
    def has_middle(self) -> bool:
        return len(self.masses) == len(self.rates) + 2

    @property
    def atoms(self) -> int:
        return 2 * (len(self.rates) + 1) + self.has_middle

    @property
    def places(self) -> list[arb]:
        return [arb(0), *self.rates, *[HALF] * self.has_middle]


def column(items: Sequence[arb]) -> arb_mat:
    return arb_mat([items]).transpose()


def entropy(x: arb) -> arb:
    return x if x.is_zero() else -(x * x.log() + (1 - x) * (-x).log1p())


class Channel:
    """The chances of the counts at some places. A count is taken together with its mirror."""

    def __init__(self, n: int, places: Sequence[arb], inner: int) -> None:
        """The first place is 0, and the next `inner` are those that may move."""
        self.n, self.places, self.inner = n, places, inner
        spend(8 * n * len(places) * product_cost(ctx.prec))
        counts = range(n // 2 + 1)
        self.ways = [arb(comb(n, k)) * (1 if 2 * k == n else 2) for k in counts]
        self.offsets = [arb(fmpq(2 * k - n, 2)) for k in counts]  # from the middle count
        self.sums = [[arb(int(k == 0)) for k in counts]]
        self.moments: list[list[arb]] = []  # of the offset
        halves = [x / 2 for x in self.ways]
        for x in places[1:]:
            chances = [*accumulate(repeat(x / (1 - x), n), mul, initial=(1 - x) ** n)]
            own, mirror = ([*map(mul, halves, side)] for side in (chances, chances[::-1]))
            self.sums.append([*map(add, own, mirror)])
            self.moments.append([*map(mul, self.offsets, map(sub, own, mirror))])
        self.matrix = arb_mat(self.sums)
        self.entropies = [n * entropy(x) for x in places]

    def mixture(self, masses: Sequence[arb]) -> list[arb]:
        spend(self.n * (len(masses) * product_cost(ctx.prec) / 2 + function_cost(ctx.prec)))
        return (arb_mat([masses]) * self.matrix).entries()

    def lengths(self, mixture: Sequence[arb]) -> list[arb]:
        """Of one message with each count."""
        return [(ways / chance).log() for ways, chance in zip(self.ways, mixture, strict=True)]

    def excesses(self, lengths: Sequence[arb]) -> list[arb]:
        return [*map(sub, (self.matrix * column(lengths)).entries(), self.entropies)]

    def derivatives(self, lengths: Sequence[arb]) -> tuple[list[arb], list[arb]]:
        """The first and the second of the excess, at each place but 0."""
        n, slopes, bends = self.n, [], []
        squared = [x * x * length for x, length in zip(self.offsets, lengths, strict=True)]
        plain, square = ((self.matrix * column(x)).entries()[1:] for x in (lengths, squared))
        linear = (arb_mat(self.moments) * column(lengths)).entries() if self.moments else []
        for x, mean, first, second in zip(self.places[1:], plain, linear, square, strict=True):
            shift, spread = n * (HALF - x), x * (1 - x)
            first, second = first + shift * mean, second + shift * (2 * first + shift * mean)
            slopes.append(first / spread + n * (x / (1 - x)).log())
            bends.append((second - (1 - 2 * x) * first + n * spread * (1 - mean)) / spread**2)
        return slopes, bends

    @cached_property
    def slope_rows(self) -> list[list[arb]]:
        rows = []
        for x, sums, moments in zip(self.places[1 : self.inner + 1], self.sums[1:], self.moments):  # noqa: B905
            scores = map(add, moments, map(mul, sums, repeat(self.n * (HALF - x))))
            rows.append([*map(mul, scores, repeat(1 / (x * (1 - x))))])
        return rows

    def gram(self, rows: list[list[arb]], mixture: Sequence[arb]) -> arb_mat:
        spend(len(rows) * self.n * (2 + len(rows) * _MATRIX_SHARE) * product_cost(ctx.prec))
        weights = [1 / chance for chance in mixture]
        weighted = arb_mat([[*map(mul, row, weights)] for row in rows])
        # Adding and taking away 1 rounds off the tiny entries, which would slow the product.
        ones = column([arb(1)] * len(rows)) * arb_mat([[1] * len(weights)])
        return (weighted + ones - ones) * (arb_mat(rows) + ones - ones).transpose()

    def residual(self, masses: Sequence[arb]) -> list[arb]:
        """The excess at each atom, and then its slope at each inner one."""
        lengths = self.lengths(self.mixture(masses))
        return self.excesses(lengths) + self.derivatives(lengths)[0][: self.inner]

    def jacobian(self, masses: Sequence[arb]) -> arb_mat:
        """Of the residual, in the masses and then the inner rates."""
        mixture, count = self.mixture(masses), len(masses)
        slopes, bends = self.derivatives(self.lengths(mixture))
        rows = (-self.gram(self.sums + self.slope_rows, mixture)).tolist()
        for j in range(self.inner):
            for row in rows:
                row[count + j] *= masses[j + 1]
            rows[j + 1][count + j] += slopes[j]
            rows[count + j][count + j] += bends[j]
        return arb_mat(rows)


def channel_of(n: int, prior: Prior) -> Channel:
    return Channel(n, prior.places, len(prior.rates))
