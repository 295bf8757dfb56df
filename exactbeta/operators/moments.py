"""The central moments of a binomial count, as polynomials."""

from collections.abc import Iterator
from itertools import count

from flint import fmpq_poly
from gmpy2 import mpq

from exactbeta.arithmetic.exact.forms import ONE, Value, from_flint, to_flint, total
from exactbeta.support.work import spend

_P, _NONE = fmpq_poly([0, 1]), fmpq_poly([])


def moments() -> Iterator[list[fmpq_poly]]:
    """The binomial central moments of order 0, 1, ...: each is the sum of (np)^r row[r](p)."""
    before, row = [_NONE], [fmpq_poly([1])]
    for j in count():
        yield row
        lower, same = [_NONE, *before], [*row, _NONE]
        before, row = (
            row,
            [
                (1 - _P) * (j * lower[r] + r * same[r] + _P * same[r].derivative())
                for r in range((j + 1) // 2 + 1)
            ],
        )


class AtRate:
    """Polynomials at p."""

    def __init__(self, p: Value) -> None:
        self.p, self.powers = p, [ONE]

    def power(self, degree: int) -> Value:
        while len(self.powers) <= degree:
            self.powers.append(self.powers[-1] * self.p)  # type: ignore[arg-type]
        return self.powers[degree]

    def __call__(self, poly: fmpq_poly) -> Value:
        if type(self.p) is mpq:
            return from_flint(poly(to_flint(self.p)))
        self.power(len(poly))
        spend(len(poly) ** 2)
        pairs = zip(poly.coeffs(), self.powers, strict=False)
        return total(power * from_flint(c) for c, power in pairs)
