"""The Laurent series of a closed form in one of its symbols."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from flint import fmpq_poly
from gmpy2 import mpq

from exactbeta.arithmetic.dual import Dual
from exactbeta.arithmetic.exact.forms import (
    BASE,
    ONE,
    UNIT,
    ZERO,
    Atom,
    Form,
    Monomial,
    Value,
    atom,
    evaluate_form,
    from_flint,
    from_terms,
    product,
    terms_of,
    to_flint,
    total,
)
from exactbeta.arithmetic.exact.fractions import tidied
from exactbeta.arithmetic.exact.symbols import Symbol, WithSymbols, symbols_in
from exactbeta.support.errors import NoExpansion
from exactbeta.support.work import spend

from .arithmetic import Asymptotic
from .numbers import NOTHING, Deeper, Series, Terms

_FACTOR_COST = 3  # nominal microseconds for one factor of a derivative
_MOST_LOST = 40  # powers that may cancel before a series is given up


def replaced(form: Value, ar: Any, known: dict[Any, Any]) -> Any:
    """A form in an arithmetic, with the `known` symbols replaced and the others left."""
    for found in symbols_in(form):
        known.setdefault(Atom(found), atom(found))
    return evaluate_form(form, ar, known)


def _alone(factor: Atom) -> Monomial:
    return frozenset([(factor, 1)])


class Jets:
    """Series in the distance of a symbol above a centre; or without one, in its reciprocal."""

    def __init__(self, exact: WithSymbols, symbol: Symbol, centre: Value | None) -> None:
        self.exact, self.symbol, self.centre = exact, symbol, centre
        self._frames: dict[int, tuple[Asymptotic, dict[Any, Any]]] = {}
        self._slope_of = cache(self._atom_slope)

    def series(self, form: Value, depth: int) -> Series:
        if depth not in self._frames:
            ar = Asymptotic(self.exact, depth)
            place = ar.n if self.centre is None else 1 / ar.n + self.centre
            self._frames[depth] = ar, {Atom(self.symbol): place}
        ar, known = self._frames[depth]
        if type(self.centre) is not mpq or not self.centre:
            return ar.lifted(replaced(form, ar, known))
        whole = ar.lifted(0)
        for others, poly in self._grouped(form, depth).items():
            rest = [((mpq(-depth), ZERO), NOTHING)]
            terms: Terms = {(mpq(-j), ZERO): from_flint(c) for j, c in enumerate(poly.coeffs())}
            whole += Series(ar, terms, rest) * replaced(from_terms({others: ONE}), ar, known)
        return whole

    def _rational(self, factor: Atom, exponent: int, depth: int) -> fmpq_poly | None:
        """The series of a whole power of the symbol, or of a linear function of it."""
        base = factor.args[0] if factor.primitive is BASE else from_terms({_alone(factor): ONE})
        line = dict(terms_of(base))
        rise, first = line.pop(_alone(Atom(self.symbol)), ZERO), line.pop(UNIT, ZERO)
        if line or not rise or not (first := first + rise * self.centre):  # type: ignore[operator,assignment]
            return None
        terms = [to_flint(first) ** exponent]
        for j in range(1, depth):
            terms.append(terms[-1] * to_flint(rise / first) * (exponent + 1 - j) / j)
        return fmpq_poly(terms)

    def _grouped(self, form: Value, depth: int) -> dict[Monomial, fmpq_poly]:
        """About a rational centre, rational functions are far quicker in FLINT's polynomials."""
        groups: dict[Monomial, fmpq_poly] = defaultdict(lambda: fmpq_poly([]))
        rational = cache(partial(self._rational, depth=depth))
        for monomial, c in terms_of(form).items():
            poly, others = fmpq_poly([to_flint(c)]), []
            spend(len(monomial) * depth)
            for factor, exponent in monomial:
                if (whole := int(exponent // 1)) and (power := rational(factor, whole)) is not None:
                    poly, exponent = (poly * power).truncate(depth), exponent - whole
                others += [(factor, exponent)] * bool(exponent)
            groups[frozenset(others)] += poly
        return groups

    def down_to(self, form: Value, count: int) -> Series:
        """With all its terms above the power -count."""
        depth = max(count, 1, *self._frames)
        while depth < count + _MOST_LOST:
            try:
                series = self.series(form, depth)
            except Deeper:
                depth *= 2
                continue
            if series.scale or series.pieces:
                raise NoExpansion("its terms hold an exponential of the count")
            if series.rest is None or series.rest[0] <= -count:
                return series
            depth += int(float(series.rest[0] + count)) + 1
        raise NoExpansion("its terms cancel")

    def laurent(self, form: Value, count: int) -> dict[int, Value]:
        """The coefficients by power of the distance, below `count`."""
        found: dict[int, Value] = {}
        for (rate, logs), c in self.down_to(form, count).terms.items():
            if logs or getattr(rate, "denominator", 0) != 1:
                raise NoExpansion("its terms are not smooth where they matter")
            if rate > -count:
                found[-round(float(rate))] = c
        return found

    def _by_slopes(self, form: Value, count: int) -> Iterator[Value]:
        """Each is put in its lowest terms, so that forms in a symbol stay short."""
        known = {Atom(self.symbol): self.centre}
        for order in range(1, count + 1):
            yield tidied(replaced(form, self.exact, known))
            form = self.slope(form) / order

    def _atom_slope(self, factor: Atom) -> Value:
        dual = Dual(self.exact)
        known = {Atom(self.symbol): dual.pair(atom(self.symbol), ONE)}
        slope: Value = dual.slope(replaced(from_terms({_alone(factor): ONE}), dual, known))
        return slope

    def slope(self, form: Value) -> Value:
        """The derivative of a form in the symbol."""
        parts = []
        for monomial, c in terms_of(form).items():
            spend(_FACTOR_COST * len(monomial))
            for factor, exponent in monomial:
                if inner := self._slope_of(factor):
                    parts.append(product(c * exponent, [*monomial, (factor, -1)]) * inner)
        return total(parts)

    def taylor(self, form: Value, count: int) -> Sequence[Value]:
        """A centre that is not rational must be one at which the form is analytic."""
        if isinstance(self.centre, Form):
            return [*self._by_slopes(form, count)]
        found = self.laurent(form, count)
        if min(found, default=0) < 0:
            raise NoExpansion("its terms are not smooth where they matter")
        return [found.get(j, ZERO) for j in range(count)]
