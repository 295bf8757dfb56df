"""A series as a tidy term: each coefficient over one denominator, and logarithms gathered."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from flint import fmpq, fmpq_poly
from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.numbers import Series, Terms
from exactbeta.arithmetic.asymptotic.powers import FLAT, LOGARITHM, Irrational, Power
from exactbeta.arithmetic.exact.forms import (
    BASE,
    HALF,
    ONE,
    UNIT,
    ZERO,
    Atom,
    Form,
    Monomial,
    Value,
    from_flint,
    from_terms,
    lone_atom,
    order,
    product,
    terms_of,
    to_flint,
    total,
)
from exactbeta.arithmetic.exact.fractions import Fraction, has_sum_inside
from exactbeta.arithmetic.exact.symbols import RATE, Symbol, symbols_in
from exactbeta.expression.form_terms import (
    Factors,
    Product,
    form_term,
    node,
    power_factor,
    product_term,
    summed,
)
from exactbeta.expression.terms import Term
from exactbeta.primitives.elementary import EXP, LOG
from exactbeta.support.errors import NoExpansion

_GATHERED = 6  # the largest power with which a constant goes inside a logarithm
_P, _Q = fmpq_poly([0, 1]), fmpq_poly([1, -1])


def _in_products(
    terms: Mapping[Monomial, mpq], rate: Atom
) -> list[tuple[int, Monomial, mpq]] | None:
    """A polynomial that is the same for p and 1 - p, by powers of their product."""
    polys: dict[Monomial, fmpq_poly] = defaultdict(lambda: fmpq_poly([]))
    for monomial, c in terms.items():
        factors = dict(monomial)
        if (times := mpq(factors.pop(rate, 0))).denominator != 1:
            return None
        polys[frozenset(factors.items())] += _P ** int(times) * to_flint(c)
    if any(poly != poly(_Q) for poly in polys.values()):
        return None
    found = []
    for monomial, poly in polys.items():
        for degree in range(poly.degree() // 2 + 1):
            poly, rest = divmod(poly, _P * _Q)
            found += [(degree, monomial, from_flint(rest[0]))] if rest else []
    return found


def _parts(value: Value) -> Iterator[Value]:
    """Terms with different functions in them, such as logarithms, are not run together."""
    groups: dict[Monomial, dict[Monomial, mpq]] = defaultdict(dict)
    for monomial, c in terms_of(value).items():
        calls = (item for item in monomial if item[0].args and item[0].primitive not in (BASE, EXP))
        groups[frozenset(calls)][monomial] = c
    for key in sorted(groups, key=order):
        part = from_terms(groups[key])
        if has_sum_inside(part) and (fraction := Fraction(part)).below.is_constant():
            part = fraction.form(fraction.above / fraction.below)
        yield from [part] * bool(part)


def _under_one_root(c: mpq, factors: Factors) -> Product:
    """sqrt(pi*n/2), and not sqrt(2)*sqrt(pi)*sqrt(n)/2."""
    roots = [(base, 2 * k) for base, k in factors if abs(k) == HALF]
    if len(roots) < 2:
        return c, factors
    number, inside = ONE, []
    for base, way in roots:
        if type(base) is not fmpq:
            inside.append((base, way))
        elif way > 0 and base.q == 1 and c.denominator % int(base.p) == 0:
            c, number = c * int(base.p), number / int(base.p)
        else:
            number *= from_flint(base) ** int(way)
    way = ONE if number.numerator > 1 or any(k > 0 for _, k in inside) else -ONE
    root = product_term(number ** int(way), [(base, k * way) for base, k in inside])
    return c, [(root, way / 2), *(factor for factor in factors if abs(factor[1]) != HALF)]


def _like_logs(value: Value) -> tuple[list[Product], Value]:
    """The logarithms of constants as one, if that keeps its argument short; and the rest."""
    logs = {}
    for monomial, c in terms_of(value).items():
        only = lone_atom(from_terms({monomial: ONE}))
        if only and only.primitive is LOG and not any(symbols_in(x := only.args[0])):
            logs[monomial] = x, c
    if len(logs) < 2:
        return [], value
    weights = [c for _, c in logs.values()]
    unit = mpq(
        math.gcd(*(c.numerator for c in weights)), math.lcm(*(c.denominator for c in weights))
    )
    if max(map(abs, weights)) > _GATHERED * unit:
        return [], value
    unit *= 1 if max(weights) > 0 else -1
    number, factors = ONE, []
    for x, c in (logs[monomial] for monomial in sorted(logs, key=order)):
        if isinstance(x, Form):
            factors.append((form_term(x), c / unit))
        else:
            number *= x ** int(c / unit)
    rest = from_terms(
        {monomial: c for monomial, c in terms_of(value).items() if monomial not in logs}
    )
    return [(unit, [(node("log", product_term(number, factors)), ONE)])], rest


class Writer:
    """`n` is `variable` to the power `way`. `complement` is written for 1 minus a rate."""

    def __init__(
        self, names: Sequence[str], variable: Term = "n", way: int = 1, complement: str = ""
    ) -> None:
        self.names, self.variable, self.way, self.complement = names, variable, way, complement

    def _other(self, rate: Atom) -> Term:
        return self.complement or node("-", fmpq(1), rate.primitive.name)

    def _atom(self, factor: Atom, exponent: mpq) -> tuple[Term, mpq]:
        if isinstance(factor.primitive, Symbol) and factor.primitive.name not in self.names:
            raise NoExpansion(f"a coefficient depends on {factor.primitive.name}")
        return power_factor(factor, exponent)

    def _monomial(self, monomial: Monomial) -> Factors:
        return [self._atom(f, mpq(k)) for f, k in sorted(monomial, key=lambda item: _rank(item[0]))]

    def _sum(self, value: Form) -> tuple[mpq, Term]:
        """With whole coefficients, the first of them positive."""
        rows = [(0, monomial, c) for monomial, c in value.terms.items()]
        rates = {f for m in value.terms for f, _ in m if getattr(f.primitive, "kind", "") == RATE}
        pair: list[Term] = []
        if len(rates) == 1:
            [rate] = rates
            rows, pair = (
                _in_products(value.terms, rate) or rows,
                [rate.primitive.name, self._other(rate)],
            )
            for side in (1, -1):
                if value == (1 - product(ONE, [(rate, 1)])) * side:
                    return mpq(side), pair[1]
        rows.sort(key=lambda row: (row[0], sum(k for _, k in row[1]), order(row[1])))
        content = mpq(
            math.gcd(*(c.numerator for *_, c in rows)), math.lcm(*(c.denominator for *_, c in rows))
        )
        content *= 1 if rows[0][2] > 0 else -1
        return content, summed(
            (c / content, self._monomial(monomial) + [(x, mpq(degree)) for x in pair])
            for degree, monomial, c in rows
        )

    def coefficient(self, value: Value) -> Product:
        if not isinstance(value, Form):
            return value, []
        c, factors = Fraction(value).factors(fully=False)
        atoms: dict[Atom, mpq] = defaultdict(mpq)
        sums: dict[Value, mpq] = defaultdict(mpq)
        for factor, times in factors:
            if len(terms := terms_of(factor)) > 1:
                sums[factor] += times
                continue
            [(monomial, scale)] = terms.items() or [(UNIT, ZERO)]
            c *= scale**times
            for base, exponent in monomial:
                atoms[base] += exponent * times
        written: Factors = []
        for factor, count in sums.items():
            for side in (1, -1):  # a root of the same sum joins it
                if (root := Atom(BASE, (factor * side,))) in atoms:
                    atoms[root], c, count = atoms[root] + count, c * mpq(side) ** int(count), ZERO
            content, term = self._sum(factor)  # type: ignore[arg-type]
            c, written = c * content ** int(count), [*written, (term, count)]
        return c, self._monomial(frozenset(item for item in atoms.items() if item[1])) + written

    def power(self, power: Power) -> Product:
        """A logarithm whose argument tends to 0 is negative."""
        logarithm, c = node("log", self.variable), ONE
        if self.way < 0 and power[1].denominator == 1:
            c = mpq(-1) ** int(power[1])
        elif self.way < 0:
            logarithm = node("unary -", logarithm)
        rate, logs = power[0] * self.way, (logarithm, power[1])
        if not isinstance(rate, Irrational):
            return c, [(self.variable, rate), logs]
        side = ONE if rate > 0 else -ONE
        return c, [(node("^", self.variable, form_term(rate.form * side)), side), logs]

    def term(self, power: Power, value: Value) -> Product:
        (c, factors), (side, more) = self.coefficient(value), self.power(power)
        return _under_one_root(c * side, factors + more)

    def _gathered(self, weight: mpq, constant: Value) -> list[Product]:
        """weight ln n + constant, with the constant's logarithms inside the first."""
        inside, scale, outside = [], ONE, {}
        for monomial, c in terms_of(total(_parts(constant))).items():
            only, count = lone_atom(from_terms({monomial: ONE})), c / weight
            if (
                count.denominator != 1
                or abs(count) > _GATHERED
                or not (not monomial or (only and only.primitive is LOG))
            ):
                outside[monomial] = c
            elif only is None:
                inside.append((Atom(EXP, (ONE,)), count))
            elif isinstance(x := only.args[0], Form):
                inside.append((lone_atom(x) or Atom(BASE, (x,)), count))
            else:
                scale *= x ** int(count)
        argument = product_term(scale, [*self._monomial(frozenset(inside)), (self.variable, ONE)])
        return [(weight, [(node("log", argument), ONE)]), *self._apart(FLAT, from_terms(outside))]

    def _apart(self, power: Power, value: Value) -> list[Product]:
        (logs, rest), (side, more) = _like_logs(total(_parts(value))), self.power(power)
        gathered = [(c * side, factors + more) for c, factors in logs]
        return gathered + [self.term(power, part) for part in _parts(rest)]

    def terms(self, terms: Terms) -> list[Product]:
        terms, weight = dict(terms), terms.get(LOGARITHM)
        if is_gathered := type(weight) is mpq and self.way > 0:
            constant = terms.pop(FLAT, ZERO)
        return [
            part
            for power, c in terms.items()
            for part in (
                self._gathered(c, constant)  # type: ignore[arg-type]
                if is_gathered and power == LOGARITHM
                else self._apart(power, c)
            )
        ]

    def exponential(self, series: Series) -> Factors:
        """e^scale, as powers where it has a logarithm in it: 4^n, n^n."""
        factors: Factors = []
        of_n, plain = {}, {}
        for (rate, logs), c in series.scale.items():
            whole = [(lone_atom(from_terms({m: ONE})), k) for m, k in terms_of(c).items()]
            if logs == 1:
                of_n[rate, ZERO] = c * self.way
            elif all(
                x
                and x.primitive is LOG
                and type(x.args[0]) is mpq
                and k.denominator == 1
                and abs(k) < 99
                for x, k in whole
            ):
                base = math.prod((cast(Any, x).args[0] ** int(k) for x, k in whole), start=ONE)
                way = ONE if base > 1 else -ONE
                exponent = product_term(*self.power((rate, logs)))
                factors.append((node("^", product_term(base ** int(way), []), exponent), way))
            else:
                plain[rate, logs] = c
        factors += [(node("^", self.variable, summed(self.terms(of_n))), ONE)] if of_n else []
        return factors + ([(node("exp", summed(self.terms(plain))), ONE)] if plain else [])


def _rank(factor: Atom) -> tuple[int, object]:
    """Roots of numbers, then pi and e, then symbols, then the rest."""
    is_number = not any(isinstance(x, Form) for x in factor.args)
    rank = (
        3
        if not is_number
        else 2
        if hasattr(factor.primitive, "kind")
        else factor.primitive is not BASE
    )
    return rank, order(factor)
