"""A closed form over one denominator. That shows zeros such as p/(1-p) + 1 - 1/(1-p)."""

import math
from collections import defaultdict
from functools import cache

from flint import fmpq_mpoly, fmpq_mpoly_ctx
from gmpy2 import mpq

from exactbeta.support.work import spend

from .forms import (
    BASE,
    ONE,
    Atom,
    Form,
    Monomial,
    Value,
    from_flint,
    from_terms,
    order,
    product,
    terms_of,
    to_flint,
    total,
)


def _is_sum(factor: Atom) -> bool:
    return factor.primitive is BASE and isinstance(factor.args[0], Form)


def has_sum_inside(value: Value) -> bool:
    return any(_is_sum(factor) for monomial in terms_of(value) for factor, _ in monomial)


class Fraction:
    """`above` over `below`: polynomials without a common factor, in powers of atoms."""

    def __init__(self, value: Value) -> None:
        self._degrees: dict[Atom, int] = defaultdict(lambda: 1)  # of each atom's deepest root
        roots: set[tuple[Atom, mpq]] = set()
        waiting = [value]
        for form in waiting:
            for factor, exponent in {item for monomial in terms_of(form) for item in monomial}:
                if factor.primitive is not BASE:
                    self._degrees[factor] = math.lcm(self._degrees[factor], exponent.denominator)
                    continue
                roots |= {(factor, mpq(exponent % 1))} if exponent % 1 else set()
                if _is_sum(factor):
                    waiting += [factor.args[0]] * (factor.args[0] not in waiting)
                elif exponent // 1:
                    roots.add((factor, ONE))
        roots |= {(factor, mpq(1, degree)) for factor, degree in self._degrees.items()}
        self.variables = sorted(roots, key=lambda item: (order(item[0]), item[1]))
        self.ring = fmpq_mpoly_ctx.get(("x", len(roots)))
        self._named = dict(zip(self.variables, self.ring.gens(), strict=True))
        self.above, self.below = self._of(value)

    def _pair(self, part: tuple[Atom, mpq]) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        if part in self._named:
            return self._named[part], self.ring.constant(1)
        return self._of(part[0].args[0])

    def _counts(self, factor: Atom, exponent: mpq) -> dict[tuple[Atom, mpq], int]:
        if factor.primitive is not BASE:
            degree = self._degrees[factor]
            return {(factor, mpq(1, degree)): int(exponent * degree)}
        counts = {(factor, ONE): int(exponent // 1), (factor, exponent % 1): bool(exponent % 1)}
        return {part: count for part, count in counts.items() if count}

    def _of(self, value: Value) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        terms = terms_of(value)
        rows = [
            {part: count for f, e in monomial for part, count in self._counts(f, mpq(e)).items()}
            for monomial in terms
        ]
        spend(len(rows) * (5 + len(rows) / 4))
        polys = [self.ring.constant(to_flint(c)) for c in terms.values()]
        below = self.ring.constant(1)
        for part in {part for row in rows for part in row}:
            counts, pair = [row.get(part, 0) for row in rows], self._pair(part)
            low, high = min(0, *counts), max(0, *counts)
            # A base is raised to its power, and a gcd is dense in the degrees that it spans.
            degree = (high - low) * (part[0].primitive is BASE) + (max(counts) - min(counts)) ** 2
            spend(min(degree, 10**100) / 100)
            power = cache(lambda k, x=pair, i=low, j=high: x[0] ** (k - i) * x[1] ** (j - k))
            polys, below = (
                [x * power(k) for x, k in zip(polys, counts, strict=True)],
                below * power(0),
            )
            spend(sum(map(len, polys)) / 2)
        above = sum(polys, self.ring.constant(0))
        common = above.gcd(below)
        return above / common, below / common

    def form(self, poly: fmpq_mpoly) -> Value:
        return total(
            product(
                from_flint(c),
                [(f, e * int(k)) for (f, e), k in zip(self.variables, counts, strict=True) if k],
            )
            for counts, c in poly.terms()
        )

    def factors(self, fully: bool = True) -> tuple[mpq, list[tuple[Value, int]]]:
        """A rational, and powers of single atoms and of sums. Unless `fully`, one sum is above."""
        if self.above.is_zero():
            return mpq(0), []
        if fully:
            content, above = self.above.factor()
        else:
            common = self.above.term_content()
            content, above = common.factor()
            above.append((self.above / common, 1))
        divisor, below = self.below.factor()
        found = [
            (self.form(x), int(k) * side) for side, xs in ((1, above), (-1, below)) for x, k in xs
        ]
        return from_flint(content / divisor), found


def tidied(value: Value) -> Value:
    """With the coefficient of each logarithm, or other function, in its lowest terms."""
    groups: dict[Monomial, dict[Monomial, mpq]] = defaultdict(dict)
    for monomial, c in terms_of(value).items():
        called = frozenset(x for x in monomial if x[0].args and x[0].primitive is not BASE)
        groups[called][monomial - called] = c
    parts = []
    for called, terms in groups.items():
        content, factors = Fraction(from_terms(terms)).factors(fully=False)
        part = from_terms({called: content})
        for factor, count in factors:
            part *= math.prod([factor if count > 0 else ONE / factor] * abs(count), start=ONE)
        parts.append(part)
    return total(parts)
