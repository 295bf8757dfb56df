"""Logarithms, powers and circular functions of closed forms."""

from collections import defaultdict
from collections.abc import Iterable

from flint import fmpq
from gmpy2 import mpq

from exactbeta.primitives.elementary import ASIN, ATAN, COS, EXP, LOG, PI, SIN, floor
from exactbeta.primitives.gamma import GAMMA, LOG_GAMMA
from exactbeta.primitives.protocol import Arithmetic, sign

from .coprime import Basis
from .forms import (
    BASE,
    HALF,
    ONE,
    ZERO,
    Atom,
    Exponent,
    Form,
    Value,
    as_product,
    atom,
    budget_bits,
    can_expand,
    from_flint,
    from_terms,
    is_positive,
    lone_atom,
    product,
    require_positive,
    settle,
    size,
    terms_of,
    total,
)

PI_FORM = atom(PI)
[_PI_MONOMIAL] = PI_FORM.terms
# sin(pi r)^2 where it is rational.
_SQUARED_SINES = {
    ZERO: ZERO,
    mpq(1, 6): mpq(1, 4),
    mpq(1, 4): HALF,
    mpq(1, 3): mpq(3, 4),
    HALF: ONE,
}
_ANGLES: dict[Value, mpq] = {square: turn for turn, square in _SQUARED_SINES.items()}


def _turns(x: Value) -> mpq | None:
    """x/pi, if it is plainly rational."""
    terms = terms_of(x)
    return terms.get(_PI_MONOMIAL, ZERO) if terms.keys() <= {_PI_MONOMIAL} else None


class ExactElementary(Arithmetic[Value]):
    def __init__(self) -> None:
        self.basis = Basis()

    def rational(self, value: fmpq) -> mpq:
        return from_flint(value)

    def is_whole(self, x: Value) -> bool:
        return sign(x - self.floor(x)) == 0

    def floor(self, x: Value) -> mpq:
        return self.rational(settle(x, floor)) if isinstance(x, Form) else mpq(x // 1)

    def log_sum(self, weighted: Iterable[tuple[int, Exponent]], scale: mpq = ONE) -> Value:
        """scale times the sum of weight * ln n over pairs (n, weight) with whole n >= 1."""
        weights: dict[int, Exponent] = defaultdict(int)
        for n, weight in weighted:
            require_positive(n)
            for factor, count in self.basis.factors(n):
                weights[factor] += weight * count
        return from_terms(
            {frozenset([(Atom(LOG, (mpq(n),)), 1)]): c * scale for n, c in weights.items()}
        )

    def _positive_product(self, x: Form) -> tuple[Value, Iterable[tuple[Atom, Exponent]]]:
        """A positive form as a product whose factors are all positive."""
        c, monomial = as_product(x)
        if all(is_positive(factor) for factor, _ in monomial):
            return c, monomial
        require_positive(x)
        return abs(c), [(Atom(BASE, (x * (1 / abs(c)),)), 1)]

    def _log_atom(self, factor: Atom) -> Value:
        if factor.primitive is EXP:
            return factor.args[0]
        if factor.primitive is GAMMA and sign(factor.args[0]) > 0:
            return atom(LOG_GAMMA, *factor.args, opaque=factor.opaque)
        if factor.primitive is BASE:
            return atom(LOG, *factor.args)
        return atom(LOG, product(ONE, [(factor, 1)]))

    def log(self, x: Value) -> Value:
        if not isinstance(x, Form):
            return self.log_sum([(int(x.numerator), 1), (int(x.denominator), -1)])
        c, factors = self._positive_product(x)
        return total([self.log(c), *(self._log_atom(f) * exponent for f, exponent in factors)])

    def exp(self, x: Value) -> Value:
        factors = []
        for monomial, c in terms_of(x).items():
            unit = from_terms({monomial: ONE})
            only = lone_atom(unit)
            if only and only.primitive is LOG:
                [inside] = only.args
                factors.append((lone_atom(inside) or Atom(BASE, (inside,)), c))
            elif only and only.primitive is LOG_GAMMA:
                factors.append((only._replace(primitive=GAMMA), c))
            else:
                factors.append((Atom(EXP, (unit,)), c))
        return product(ONE, factors)

    def power(self, x: Value, y: Value) -> Value:
        if isinstance(y, Form):
            return self.exp(y * self.log(x))
        if y.denominator == 1:
            if not isinstance(x, Form):
                if x in (0, 1, -1):
                    return x if y % 2 else x * x
                if abs(y) * (size(x) - 2) <= budget_bits():
                    return x ** int(y)
            elif can_expand(x, int(y)):
                return x if y == 1 else x * self.power(x, y - 1)
            if (side := sign(x)) <= 0:
                return ZERO if not side else self.power(-x, y) * (-1 if y % 2 else 1)
        return self.exp(y * self.log(x))

    def sin_pi(self, turns: mpq) -> Value:
        """sin(pi turns) for rational turns."""
        side = -1 if turns % 2 > 1 else 1
        turns = min(turns % 1, 1 - turns % 1)
        if not turns:
            return ZERO
        if turns in _SQUARED_SINES:
            return side * self.power(_SQUARED_SINES[turns], HALF)
        return side * atom(SIN, PI_FORM * turns)

    def sin(self, x: Value) -> Value:
        if (turns := _turns(x)) is not None:
            return self.sin_pi(turns)
        only = lone_atom(x)
        if only and only.primitive is ASIN:
            return only.args[0]
        return atom(SIN, x) if sign(x) > 0 else -atom(SIN, -x)

    def cos(self, x: Value) -> Value:
        turns = _turns(x)
        return atom(COS, x * sign(x)) if turns is None else self.sin_pi(HALF - turns)

    def asin(self, x: Value) -> Value:
        if sign(x) < 0:
            return -self.asin(-x)
        only = lone_atom(x)
        if only and only.primitive is SIN and _turns(only.args[0]) is not None:
            return only.args[0]
        if (square := x * x) in _ANGLES:
            return PI_FORM * _ANGLES[square]
        cosine = 1 - 2 * square  # of twice the angle
        if isinstance(cosine, Form) and len(cosine.terms) == 1 and cosine * cosine in _ANGLES:
            return PI_FORM * (HALF - sign(cosine) * _ANGLES[cosine * cosine]) / 2
        return atom(ASIN, x)

    def atan(self, x: Value) -> Value:
        if sign(x) < 0:
            return -self.atan(-x)
        square = x * x
        if not isinstance(square, Form) and square / (1 + square) in _ANGLES:
            return PI_FORM * _ANGLES[square / (1 + square)]
        return atom(ATAN, x)
