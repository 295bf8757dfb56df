"""Closed forms of Gamma, Beta and digamma."""

from collections.abc import Callable, Iterable
from itertools import islice, repeat

import gmpy2
from flint import fmpq
from gmpy2 import mpq

from exactbeta.primitives.elementary import EULER, PI
from exactbeta.primitives.gamma import DIGAMMA, GAMMA, POLYGAMMA
from exactbeta.primitives.protocol import sign

from .elementary import PI_FORM, ExactElementary
from .forms import (
    HALF,
    ONE,
    TOO_LARGE,
    UNIT,
    UNKNOWN,
    ZERO,
    Atom,
    Form,
    Value,
    atom,
    budget_bits,
    product,
    size,
    terms_of,
    total,
    whole,
)
from .splitting import numerators, reciprocal_sum, rising

FORM_STEPS = 8  # recurrence steps taken at an irrational argument
_GAUSS_LIMIT = 1000  # the largest denominator given to Gauss's digamma theorem


def denominator(x: Value) -> int:
    """That of a rational; 0 for any other value."""
    return 0 if isinstance(x, Form) else int(x.denominator)


def can_multiply(x: Value, count: int, slack: int = 1) -> bool:
    """Whether a product of `count` numbers like x is within the budget."""
    if isinstance(x, Form):
        return count <= FORM_STEPS
    return count * (size(x) + count.bit_length() // 4) <= budget_bits() * slack


def can_factor(x: Value, count: int) -> bool:
    """Whether `count` numbers from x on can be factored in about a second."""
    if isinstance(x, Form):
        return count <= FORM_STEPS
    bits = (x + count).numerator.bit_length()
    return count * (50 if bits <= 32 else 2000 if bits <= 64 else 200 * bits) <= budget_bits()


class ExactGamma(ExactElementary):
    gauss_limit = _GAUSS_LIMIT

    def __init__(self) -> None:
        super().__init__()
        self.anchors: dict[Value, list[Value]] = {}

    def _anchor(
        self, x: Value, affordable: Callable[[Value, int], bool], positive: bool = False
    ) -> tuple[Value, int]:
        """An anchor and a whole number of steps from it to x.

        It is the nearest that is affordable, of the one in (0,1] and earlier arguments. Failing
        that it is x itself, so that Gamma(1e30+1)/Gamma(1e30) still cancels. A logarithm can
        climb only from a `positive` one.
        """
        constant = terms_of(x).get(UNIT, ZERO)
        home = x + int((-constant) // 1) + 1
        known = self.anchors.setdefault(home, [home])
        for anchor in sorted(known, key=lambda anchor: abs(whole(x - anchor))):
            steps = whole(x - anchor)
            if not steps or (affordable(x, abs(steps)) and (not positive or sign(anchor) > 0)):
                return anchor, steps
        known.append(x)
        return x, 0

    def _gamma_at_anchor(self, x: Value) -> Value:
        if x == 1:
            return ONE
        if x == HALF:
            return product(ONE, [(Atom(PI), HALF)])
        if not isinstance(x, Form) and HALF < x < 1:
            return PI_FORM / (self.sin_pi(x) * self._gamma_at_anchor(1 - x))
        return atom(GAMMA, x, opaque=TOO_LARGE if denominator(x) in (1, 2) else UNKNOWN)

    def gamma(self, x: Value) -> Value:
        anchor, steps = self._anchor(x, can_multiply)
        if anchor == 1:
            return mpq(gmpy2.fac(steps))
        value = self._gamma_at_anchor(anchor)
        return value * rising(anchor, steps) if steps >= 0 else value / rising(x, -steps)

    def weighted_logs(
        self, x: Value, weights: Iterable[Value | int], count: int, scale: mpq
    ) -> Value:
        """scale times the sum of weights[k] ln(x + k) over k < count."""
        weights = [*islice(weights, count)]
        plain = [weight for weight in weights if not isinstance(weight, Form)]
        if isinstance(x, Form) or len(plain) < count:
            return total(weight * self.log(x + k) for k, weight in enumerate(weights)) * scale
        pairs = [*zip(numerators(x, count), plain, strict=True), (denominator(x), -sum(plain))]
        return self.log_sum(pairs, scale)

    def log_gamma(self, x: Value) -> Value:
        anchor, steps = self._anchor(x, can_factor, positive=True)
        start, weight = (anchor, 1) if steps >= 0 else (x, -1)
        climb = self.weighted_logs(start, repeat(weight), abs(steps), ONE)
        return self.log(self._gamma_at_anchor(anchor)) + climb

    def _half_whole_beta(self, a: mpq, b: mpq) -> Value:
        """From Gamma(k + 1/2) = k! C(2k,k) sqrt(pi) / 4^k, which avoids long factorials."""
        i, j, m = (int(-(-x // 1)) - 1 for x in (a, b, a + b))
        value = mpq(1, gmpy2.comb(i + j, i) * (m if m > i + j else 1))
        for x, k, side in ((a, i, 1), (b, j, 1), (a + b, m, -1)):
            if x.denominator == 2:
                value *= mpq(gmpy2.comb(2 * k, k), gmpy2.mpz(1) << 2 * k) ** side
        return value if m > i + j else PI_FORM * value

    def _short_beta(
        self, a: Value, b: Value, affordable: Callable[[Value, int], bool]
    ) -> tuple[Value, int] | None:
        """(x, n) if B(a,b) is (n-1)!/rising(x, n) for an affordable n."""
        for x, n in ((a, b), (b, a)):
            is_shorter = denominator(n) == 1 and (denominator(x) != 1 or whole(n) <= whole(x))
            if is_shorter and affordable(x, whole(n)):
                return x, whole(n)
        return None

    def beta(self, a: Value, b: Value) -> Value:
        if type(a) is mpq and type(b) is mpq and max(a.denominator, b.denominator) <= 2:
            small, large = sorted((a, b))
            if large < 20 * small and 4 * (a + b) <= budget_bits():
                return self._half_whole_beta(a, b)
        if short := self._short_beta(a, b, can_multiply):
            return mpq(gmpy2.fac(short[1] - 1)) / rising(*short)
        return self.gamma(a) * self.gamma(b) / self.gamma(a + b)

    def log_beta(self, a: Value, b: Value) -> Value:
        short = self._short_beta(a, b, can_factor)
        if short and can_factor(ONE, short[1]) and not can_factor(a + b, int(self.floor(a + b))):
            x, n = short
            return self.log_gamma(mpq(n)) - self.weighted_logs(x, repeat(1), n, ONE)
        return self.log_gamma(a) + self.log_gamma(b) - self.log_gamma(a + b)

    def _digamma_at_anchor(self, x: Value) -> Value:
        m = denominator(x)
        if x == 1:
            return -atom(EULER)
        if isinstance(x, Form) or not (m <= self.gauss_limit and 0 < x < 1):
            return atom(DIGAMMA, x, opaque=TOO_LARGE if 0 < m <= _GAUSS_LIMIT else UNKNOWN)
        cotangent = self.sin_pi(HALF - x) / self.sin_pi(x)
        waves = (
            2 * self.sin_pi(HALF - 2 * k * x) * self.log(self.sin_pi(mpq(k, m)))
            for k in range(1, (m + 1) // 2)
        )
        return total([-atom(EULER), -self.log(mpq(2 * m)), -PI_FORM * cotangent / 2, *waves])

    def _climb(self, start: Value, steps: int) -> Value:
        """psi(start + steps) - psi(start)."""
        if steps < 0:
            return -reciprocal_sum(start + steps, -steps)
        return reciprocal_sum(start, steps)

    def digamma(self, x: Value) -> Value:
        anchor, steps = self._anchor(x, lambda x, count: can_multiply(x, count, 4))
        return self._digamma_at_anchor(anchor) + self._climb(anchor, steps)

    def digamma_difference(self, x: Value, y: Value) -> Value:
        gap = x - y
        if denominator(gap) == 1 and can_multiply(x if whole(gap) > 0 else y, abs(whole(gap)), 4):
            return self._climb(y, whole(gap))
        return self.digamma(x) - self.digamma(y)

    def polygamma(self, order: Value, x: Value) -> Value:
        m = whole(order)
        if m > _GAUSS_LIMIT:
            return atom(POLYGAMMA, order, x, opaque=TOO_LARGE)
        anchor, steps = self._anchor(
            x, lambda x, count: count < 4096 and can_multiply(x, count * (m + 1))
        )
        start = anchor if steps >= 0 else x
        climb: Value = total(1 / self.power(start + k, mpq(m + 1)) for k in range(abs(steps)))
        climb *= mpq(gmpy2.fac(m)) * (-1) ** (m + (steps < 0))
        start = atom(POLYGAMMA, order, ONE if anchor == HALF else anchor, opaque=UNKNOWN)
        if m % 2 and anchor in (ONE, HALF):  # m! zeta(m+1), which Euler found
            bernoulli = abs(self.rational(fmpq.bernoulli(m + 1)))
            start = product(bernoulli * 2**m / (m + 1), [(Atom(PI), m + 1)])
        return total([start * (2 ** (m + 1) - 1 if anchor == HALF else 1), climb])
