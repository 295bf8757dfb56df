"""The exact arithmetic: closed forms within a size budget, opaque atoms beyond it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import accumulate
from operator import sub
from typing import Any, cast

from flint import arb
from gmpy2 import mpq, mpz

from exactbeta.arithmetic.ball import BALL
from exactbeta.kernels.balls import dyadic
from exactbeta.primitives.elementary import ASIN, ATAN, COS, EULER, EXP, FLOOR, LOG, PI, POWER, SIN
from exactbeta.primitives.gamma import (
    BETA,
    DIGAMMA,
    DIGAMMA_DIFFERENCE,
    GAMMA,
    LOG_BETA,
    LOG_GAMMA,
    POLYGAMMA,
)
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Infinity, Primitive, Rule, sign
from exactbeta.primitives.tails import LOWER_TAIL, QUANTILE, LogMoment
from exactbeta.support import limits
from exactbeta.support.errors import NoClosedForm, Refused, clip
from exactbeta.support.work import WORK, scope, spend

from .coprime import Refined
from .elementary import PI_FORM
from .forms import (
    HALF,
    ONE,
    TOO_LARGE,
    UNKNOWN,
    Form,
    Monomial,
    Value,
    atom,
    budget_bits,
    cancelled,
    evaluate_form,
    from_terms,
    lone_atom,
    order,
    over_budget,
    settle,
    size,
    terms_of,
    to_flint,
    total,
    whole,
)
from .gamma import FORM_STEPS, ExactGamma, can_factor, can_multiply, denominator
from .splitting import series
from .text import atom_text, form_text, opaque_atoms

# Each has a method of its own name.
_NAMED = FLOOR, LOG, EXP, POWER, SIN, COS, ASIN, ATAN, QUANTILE
_GAMMAS = GAMMA, LOG_GAMMA, DIGAMMA, POLYGAMMA, LOG_BETA, BETA, DIGAMMA_DIFFERENCE
_METHODS = {primitive: primitive.name for primitive in _NAMED + _GAMMAS} | {
    LOWER_TAIL: "lower_tail"
}


def _opaque(primitive: Primitive, *args: Value, in_family: bool) -> Form:
    return atom(primitive, *args, opaque=TOO_LARGE if in_family else UNKNOWN)


def _has_closed_tails(a: Value, b: Value) -> bool:
    return 1 in (denominator(a), denominator(b)) or denominator(a) == denominator(b) == 2


def _undone(inverse: Primitive, x: Value, a: Value, b: Value) -> Value | None:
    """v, if x is inverse(v,a,b): tails and quantiles undo each other."""
    for value, shapes, flipped in ((x, (a, b), False), (1 - x, (b, a), True)):
        only = lone_atom(value)
        if only and only.primitive is inverse and only.args[1:] == shapes:
            return 1 - only.args[0] if flipped else only.args[0]
    return None


def _can_sum(count: int, *parts: Value) -> bool:
    """Whether a series of `count` terms with ratios made of `parts` is within the budget."""
    if any(isinstance(part, Form) for part in parts):
        return count <= FORM_STEPS
    return can_multiply(ONE, count) and count * sum(map(size, parts)) <= budget_bits() // 2


def _binomial_weights(n: int, p: Value) -> tuple[Iterator[Value], mpq]:
    """The chances of 0 to n heads, as multiples of a common scale."""
    if isinstance(p, Form):
        powers = [math.prod([p] * k + [1 - p] * (n - k), start=ONE) for k in range(n + 1)]
        return (math.comb(n, k) * power for k, power in enumerate(powers)), ONE
    heads, tails = p.numerator, p.denominator - p.numerator
    weights = accumulate(
        range(n), lambda w, k: w * (heads * (n - k)) // (tails * (k + 1)), initial=tails**n
    )
    return cast(Iterator[Value], weights), mpq(1, p.denominator**n)


class Exact(ExactGamma):
    def rule(self, primitive: Primitive) -> Rule[Value]:
        if isinstance(primitive, LogMoment):
            return partial(self.log_moment, primitive, *primitive.orders)
        if primitive in (PI, EULER):
            return partial(atom, primitive)
        if primitive in _METHODS:
            method: Rule[Value] = getattr(self, _METHODS[primitive])
            return method
        if rule := primitive.exact or primitive.composite:
            return partial(rule, self)
        return partial(atom, primitive, opaque=UNKNOWN)

    def shown(self, x: Value) -> str:
        if isinstance(x, Form | Infinity):
            return clip(form_text(x))
        return BALL.shown(to_flint(x))

    def call(self, formula: Callable[..., Value], args: Sequence[Value], guard: int) -> Value:
        value = cancelled(formula(self, *args))
        if isinstance(value, Form | mpq) and size(value) > 2 * budget_bits():
            raise over_budget()
        return value

    # For the operators' rules.

    whole = staticmethod(whole)

    def too_large(self, primitive: Primitive, *args: Value) -> Form:
        return _opaque(primitive, *args, in_family=True)

    def unknown(self, primitive: Primitive, *args: Value) -> Form:
        return _opaque(primitive, *args, in_family=False)

    def enclosure(self, x: Value) -> Enclosure:
        found: Enclosure = evaluate_form(x, BALL)
        return found

    def can_add(self, count: int, *parameters: Value) -> bool:
        """Whether a sum is short. Each weight of a law is a product of as many parameters."""
        return count * (500 + count * sum(map(size, parameters)) // 4) <= budget_bits()

    def short_series(
        self, ratio: Callable[[int], Value], count: int, *parts: Value
    ) -> Value | None:
        """From 1 on, with ratios that are made of `parts`. None if it would pass the budget."""
        return series(ratio, count) if _can_sum(count, *parts) else None

    def sum(self, terms: Iterable[Value]) -> Value:
        finite: dict[Monomial, mpq] = {}
        infinite: Any = 0
        for index, term in enumerate(terms):
            if isinstance(term, Infinity):
                infinite += term
                continue
            for monomial, c in terms_of(term).items():
                finite[monomial] = finite.get(monomial, 0) + c
            spend(size(term) / 300 + 2 * len(terms_of(term)))
            if index % 64 == 63 and sum(map(size, finite.values())) > budget_bits():
                raise over_budget()
        return infinite or from_terms(finite)

    def _step_mass(self, x: Value, a: Value, b: Value, steps: int) -> Value:
        """I_x(a,b) - I_x(a + steps, b)."""
        first = self.power(x, a) * self.power(1 - x, b) / (a * self.beta(a, b))
        return first * series(lambda k: x * (a + b + k) / (a + 1 + k), steps)

    def _closed_tail(self, x: Value, a: Value, b: Value) -> Value | None:
        if denominator(b) == 1 and _can_sum(whole(b), x, a):
            return self.power(x, a) + self._step_mass(1 - x, ONE, a, whole(b) - 1)
        if denominator(a) == denominator(b) == 2 and _can_sum(whole(a + b), x, a, b):
            arcsine = 2 * self.asin(self.power(x, HALF)) / PI_FORM
            lowered = arcsine - self._step_mass(x, HALF, HALF, whole(a))
            return lowered + self._step_mass(1 - x, HALF, a, whole(b))
        return None

    def lower_tail(self, x: Value, a: Value, b: Value) -> Value:
        if a == b and x == HALF:
            return HALF
        if (level := _undone(QUANTILE, x, a, b)) is not None:
            return level
        # One orientation stands for both tails: the one whose series is short, if any is.
        flip = order(b) > order(a) or (a == b and sign(x - HALF) > 0)
        if (denominator(a) == 1) != (denominator(b) == 1):
            flip = denominator(a) == 1
        if flip:
            x, a, b = 1 - x, b, a
        tail = self._closed_tail(x, a, b)
        if tail is None:
            tail = _opaque(LOWER_TAIL, x, a, b, in_family=_has_closed_tails(a, b))
        return 1 - tail if flip else tail

    def log_moment(
        self, primitive: Primitive, i: int, j: int, x: Value, a: Value, b: Value
    ) -> Value:
        """With one whole shape, the integrand in the other is a polynomial times t^a ln^i t."""

        def below(order: int, end: Value, a: Value, b: Value) -> Value:
            terms, logarithm = [], self.log(end)
            for k in range(whole(b)):
                inner: Value = ONE / (a + k)  # integrate by parts, once for each logarithm
                power: Value = ONE
                for step in range(1, order + 1):
                    power *= logarithm
                    inner = (power - step * inner) / (a + k)
                terms.append(
                    inner * self.power(end, mpq(k)) * ((-1) ** k * math.comb(whole(b) - 1, k))
                )
            return total(terms) * self.power(end, a) / self.beta(a, b)

        if (
            not j
            and denominator(b) == 1
            and whole(b) <= (FORM_STEPS if isinstance(a, Form) else 200)
        ):
            return below(i, x, a, b)
        if (
            not i
            and denominator(a) == 1
            and whole(a) <= (FORM_STEPS if isinstance(b, Form) else 200)
        ):
            return below(j, ONE, b, a) - below(j, 1 - x, b, a)
        return _opaque(primitive, x, a, b, in_family=False)

    def _rational_root(self, root: Form, q: Value, a: Value, b: Value) -> Value | None:
        """The simplest rational near a quantile, if the tail there is exactly q."""
        if not _has_closed_tails(a, b):
            return None
        try:
            middle = settle(root, lambda ball: dyadic(arb(collapsed(ball))))
        except Refused:
            return None
        if middle is None:
            return None
        guess = mpq(Fraction(int(middle.p), int(middle.q)).limit_denominator(1 << 56))
        if 0 < guess < 1 and guess.denominator < 1 << 50 and self.lower_tail(guess, a, b) == q:
            return guess
        return None

    def quantile(self, q: Value, a: Value, b: Value) -> Value:
        if a == b and q == HALF:
            return HALF
        if b == 1:
            return self.power(q, 1 / a)
        if a == 1:
            return 1 - self.power(1 - q, 1 / b)
        if a == b == HALF:
            sine = self.sin(PI_FORM * q / 2)
            return sine * sine
        if (point := _undone(LOWER_TAIL, q, a, b)) is not None:
            return point
        if order(b) > order(a) or (a == b and sign(q - HALF) > 0):
            return 1 - self.quantile(1 - q, b, a)
        root = _opaque(QUANTILE, q, a, b, in_family=False)
        return self._rational_root(root, q, a, b) or root

    def _can_average(self, n: int, a: Value, bits_per_trial: float, *rest: Value) -> bool:
        """Whether a combination of the logs of a, ..., a + n is within the budget."""
        if any(isinstance(part, Form) for part in (a, *rest)):
            return n <= FORM_STEPS
        if not can_factor(a, n):
            return False
        primes = n * min(1.0, (size(a) - 1) / math.log(n + 2))
        return primes * n * bits_per_trial <= budget_bits()

    def mean_log_gamma(self, primitive: Primitive, n: Value, p: Value, a: Value) -> Value:
        if not self._can_average(whole(n), a, 2 * math.log2(denominator(p) or 1), p):
            rational = bool(denominator(p) and denominator(a))
            return _opaque(primitive, n, p, a, in_family=rational)
        weights, scale = _binomial_weights(whole(n), p)
        # It is ln Gamma(a) plus the sum over k of P(K > k) ln(a + k).
        mass = ONE if scale == 1 else cast(mpq, mpz(1 / scale))  # whole weights subtract quicker
        beyond: Iterator[Value] = accumulate(weights, sub, initial=mass)
        next(beyond)
        return self.log_gamma(a) + self.weighted_logs(a, beyond, whole(n), scale)

    def mean_xlogx(self, primitive: Primitive, n: Value, p: Value) -> Value:
        if not self._can_average(whole(n), ONE, 2 * math.log2(denominator(p) or 1), p):
            return _opaque(primitive, n, p, in_family=bool(denominator(p)))
        weights, scale = _binomial_weights(whole(n), p)
        next(weights)
        return self.weighted_logs(ONE, (w * k for k, w in enumerate(weights, 1)), whole(n), scale)

    def shtarkov(self, primitive: Primitive, n: Value) -> Value:
        terms = self.short_series(lambda k: (n - k) / n, whole(n) + 1, n, n)
        return self.too_large(primitive, n) if terms is None else terms


def exact_value(
    compute: Callable[[Exact], Value], digits: int = limits.BUDGET, kind: type[Exact] = Exact
) -> Value:
    """What `compute` gives in the exact arithmetic. It may hold opaque atoms."""
    ar = kind()
    with scope(allowance=limits.PATIENCE * max(digits / 1e6, 1)):
        WORK.budget = digits
        with suppress(RecursionError):  # atoms inside atoms, hundreds deep
            for _ in range(50):
                try:
                    return compute(ar)
                except Refined:
                    ar.basis.restart()
                    ar.anchors.clear()
        raise over_budget()


def closed_form(compute: Callable[[Exact], Value], digits: int = limits.BUDGET) -> Value:
    """Likewise, but raises `NoClosedForm`, with the reason, if an opaque atom is left."""

    def checked(ar: Exact) -> Value:
        value = compute(ar)
        opaque = list(opaque_atoms(value))
        if unknown := [factor for factor in opaque if factor.opaque == UNKNOWN]:
            text = clip(atom_text(min(unknown, key=order)))
            raise NoClosedForm(f"no closed form is known: it depends on {text}")
        if opaque or size(value) > budget_bits():
            raise over_budget()
        return value

    return exact_value(checked, digits)
