"""The series of a sum whose terms have one peak, inside or at an end. See docs/proofs.md.

At the share t of a range of length N, such a term is e^(N F(t)) times at most a power of N, and F
is concave. That holds right up to the ends, so nothing outside the peak can matter.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from flint import fmpq, fmpz
from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.jets import Jets, replaced
from exactbeta.arithmetic.asymptotic.numbers import NOTHING, Series, is_zero
from exactbeta.arithmetic.asymptotic.powers import FLAT, LINEAR, Power
from exactbeta.arithmetic.exact.forms import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Exponent,
    Monomial,
    Value,
    atom,
    from_terms,
    product,
    terms_of,
    total,
)
from exactbeta.arithmetic.exact.fractions import Fraction, tidied
from exactbeta.arithmetic.exact.symbols import Symbol, symbols_in
from exactbeta.primitives.elementary import EXP, LOG
from exactbeta.primitives.gamma import GAMMA
from exactbeta.primitives.protocol import sign
from exactbeta.support.errors import NoClosedForm, NoExpansion

from .closed_means import split
from .closed_sums import polynomial_in
from .concentrated import SHARE, inner_mean, taylor_mean
from .inner_counts import HEADS, TAILS, along, has_counts, is_moving, is_tame
from .laws import BINOMIAL

_NO_PEAK = "its terms are not known to have just one peak"
_ROUGH_END = "its terms are not smooth at the end where they are largest"


def _rises(x: Value, count: Symbol) -> bool:
    """Whether it rises with a count. It must be linear in both, and fall with neither."""
    slopes = [polynomial_in(x, symbol) for symbol in (count, HEADS, TAILS)]
    for line in slopes:
        if max(line) > 1 or has_counts(line.get(1, ZERO)) or sign(line.get(1, ZERO)) < 0:
            raise NoExpansion(_NO_PEAK)
    return 1 in slopes[0]


def _check_steep(factor: Atom) -> None:
    """Its logarithm is N ln N and N times continuous functions of the share, to within ln N."""
    if factor.primitive is GAMMA and sign(factor.args[0]) > 0:
        _rises(factor.args[0], HEADS)
        return
    if factor.primitive is EXP:
        [monomial] = terms_of(factor.args[0])
        moving = {x: exponent for x, exponent in monomial if is_moving(x)}
        counts = [x for x in (HEADS, TAILS) if moving.pop(Atom(x), 0) == 1]
        logs = [x for x, exponent in moving.items() if x.primitive is LOG and exponent == 1]
        is_plain = len(counts) == 1 and len(moving) == len(logs) <= 1
        is_plain = is_plain and len(logs) + 1 == sum(is_moving(x) for x, _ in monomial)
        if is_plain and all(_rises(x.args[0], counts[0]) for x in logs):
            return
    raise NoExpansion(_NO_PEAK)


def _is_steep(ar: Asymptotic, factor: Atom, exponent: Exponent) -> bool:
    """An exponential that falls is bounded, but moves the peak all the same."""
    ways = (1, -1) if factor.primitive is EXP else (1,)
    return not all(is_tame(ar, product(ONE, [(factor, exponent * way)])) for way in ways)


def by_steepness(ar: Asymptotic, form: Value) -> dict[Monomial, Value]:
    """The form as a sum of steep factors, each times what stays below a power of N."""
    groups: dict[Monomial, Value] = defaultdict(lambda: ZERO)
    for monomial, c in terms_of(form).items():
        steep = frozenset(item for item in monomial if _is_steep(ar, *item))
        groups[steep] += from_terms({monomial - steep: c})
    return groups


def exponent_of(ar: Asymptotic, steep: Monomial) -> Value:
    """F, as a form in `SHARE`."""
    try:
        for factor, _ in steep:
            _check_steep(factor)
    except NoClosedForm:
        raise NoExpansion(_NO_PEAK) from None
    scale = along(Asymptotic(ar.exact, 2), product(ONE, steep), atom(SHARE)).scale
    if any(has_counts(tidied(c)) for power, c in scale.items() if power != LINEAR):
        raise NoExpansion("its terms fall faster than an exponential of the count")
    return tidied(scale.get(LINEAR, ZERO))


def _slope(ar: Asymptotic, form: Value) -> Value:
    return tidied(Jets(ar.exact, SHARE, None).slope(form))


def _rises_at_first(ar: Asymptotic, slope: Value) -> bool:
    near = Jets(ar.exact, SHARE, ZERO).series(slope, 2)
    return sign(near if near.grows() else near.frame.near(near)[0]) > 0  # type: ignore[attr-defined]


def _top(ar: Asymptotic, slope: Value) -> Value:
    """The zero of F', where that solves a linear or a quadratic equation."""
    weights = [c for c, powers in split(slope, SHARE) if powers]
    try:
        if all(type(c) is mpq for c in weights):
            unit = mpq(math.gcd(*(c.numerator for c in weights)))  # type: ignore[union-attr]
            unit /= math.lcm(*(c.denominator for c in weights))  # type: ignore[union-attr]
            fraction = Fraction(ar.exact.exp(slope / unit) - 1)
            poly = defaultdict(lambda: ZERO, polynomial_in(fraction.form(fraction.above), SHARE))
            if max(poly) == 1:
                return tidied(-poly[0] / poly[1])
            if max(poly) == 2:
                reach = ar.exact.power(poly[1] * poly[1] - 4 * poly[0] * poly[2], HALF)
                for place in ((reach * way - poly[1]) / (2 * poly[2]) for way in (1, -1)):
                    if sign(place) > 0 and sign(1 - place) > 0:
                        return place
    except NoClosedForm:
        pass
    raise NoExpansion("its peak has no closed form that is known")


def _times(x: Sequence[Value], y: Sequence[Value]) -> list[Value]:
    return [
        total(x[i] * y[j - i] for i in range(j + 1) if x[i] and y[j - i]) for j in range(len(x))
    ]


class _Peak:
    """The sums of u^j e^(N (F(t) - F(top))) over the counts, where u is t less the top."""

    def __init__(self, ar: Asymptotic, exponent: Value, jets: Jets) -> None:
        """At an end, the counts are 1, 2 and so on from it."""
        self.ar, self.is_end = ar, not jets.centre
        self.height, slope = map(tidied, jets.taylor(exponent, 2))
        self.order = 1 if self.is_end and not is_zero(slope) else 2  # of F's first term in u
        self.count = self.order * ar.depth + 1  # powers of u that matter
        taylor = [*map(tidied, jets.taylor(exponent, self.count + self.order))]
        self.fall, self.rest = -taylor[self.order], [ZERO, *taylor[self.order + 1 :]]
        if sign(self.fall) <= 0:
            raise NoExpansion(_NO_PEAK)
        self.floor = HALF * (self.order - 1) - ar.depth
        self._plain = cache(self._geometric if self.order == 1 else self._gaussian)

    def _geometric(self, j: int) -> dict[mpq, Value]:
        """By powers of N, where F is only its first term. Stirling's numbers give this one."""
        ratio = self.ar.exact.exp(-self.fall)
        odds, value = tidied(ratio / (1 - ratio)), self.ar.exact.integer(0)
        for k in range(j + 1, 0, -1):
            value = (value + math.factorial(k - 1) * int(fmpz.stirling_s2(j + 1, k))) * odds
        return {mpq(-j): value}

    def _gaussian(self, j: int) -> dict[mpq, Value]:
        """An integral; and at an end, Euler and Maclaurin's terms."""
        exact, half = self.ar.exact, mpq(j + 1, 2)
        terms: dict[mpq, Value] = defaultdict(lambda: ZERO)
        if self.is_end or j % 2 == 0:
            whole = exact.gamma(half) * exact.power(self.fall, -half)
            terms[1 - half] = whole / 2 if self.is_end else whole
        c: Value = ONE
        for m in range(self.ar.depth if self.is_end else 0):
            degree = j + 2 * m + 1
            zeta = exact.rational(fmpq.bernoulli(degree)) * mpq((-1) ** (degree + 1), degree)
            terms[mpq(-j - m)] += c * zeta
            c = c * -self.fall / (m + 1)
        return terms

    def weights(self) -> list[Series]:
        """F is u^order (rest - fall). The exponential of the rest is multiplied out."""
        found: list[dict[Power, list[Value]]] = [defaultdict(list) for _ in range(self.count)]
        power: list[Value] = [ZERO if j else ONE for j in range(self.count)]
        for m in range(self.count):
            for i, c in enumerate(power):
                for j in range(self.count - i) if c else ():
                    for rate, d in self._plain(i + j + self.order * m).items():
                        if rate + m > self.floor:
                            found[j][rate + m, ZERO].append(c * d)
            power = [c / (m + 1) for c in _times(power, self.rest)]
        rests = [((self.floor, ZERO), NOTHING)]
        return [Series(self.ar, {k: total(x) for k, x in row.items()}, rests) for row in found]


def _check_smooth_at_first(form: Value) -> None:
    """`HEADS` stands alone only in whole powers, so a series in its share holds down to 0."""
    for factor, exponent in {item for monomial in terms_of(form) for item in monomial}:
        if factor.primitive is HEADS and (exponent < 0 or mpq(exponent).denominator != 1):
            raise NoExpansion(_ROUGH_END)
        for x in factor.args:
            if HEADS not in symbols_in(x):
                continue
            if factor.primitive is EXP:
                _check_smooth_at_first(x)
            elif not _rises(x, TAILS):
                raise NoExpansion(_ROUGH_END)


def _mirrored(ar: Asymptotic, form: Value, symbols: Mapping[Symbol, Value]) -> Value:
    found: Value = replaced(form, ar.exact, {Atom(x): y for x, y in symbols.items()})
    return found


def _as_binomial(ar: Asymptotic, form: Value, exponent: Value, jets: Jets) -> Series | None:
    """Where the steep part is a binomial chance, its moments are known, and far shorter."""
    heads, tails, exact = atom(HEADS), atom(TAILS), ar.exact
    top: Any = jets.centre
    height = tidied(jets.taylor(exponent, 1)[0])
    log_weight = BINOMIAL.log_weight(exact, heads, heads + tails, top) + height * (heads + tails)
    ratio = form * exact.exp(-log_weight)
    if any(_is_steep(ar, *item) for monomial in terms_of(ratio) for item in monomial):
        return None
    mean = inner_mean(ratio, top, ar)
    return mean if is_zero(height) else mean.scaled(FLAT, {LINEAR: height})


def peak_sum(ar: Asymptotic, form: Value, exponent: Value) -> Series:
    """Over the inner counts, where N is the frame's variable."""
    slope = _slope(ar, exponent)
    if sign(_slope(ar, slope)) > 0:
        raise NoExpansion(_NO_PEAK)
    flipped = _mirrored(ar, exponent, {SHARE: 1 - atom(SHARE)})
    if _rises_at_first(ar, slope) and not _rises_at_first(ar, _slope(ar, flipped)):
        swap = {HEADS: atom(TAILS), TAILS: atom(HEADS)}
        return peak_sum(ar, _mirrored(ar, form, swap), flipped)
    is_end = not _rises_at_first(ar, slope)
    if is_end:
        try:
            _check_smooth_at_first(form)
        except NoClosedForm:
            raise NoExpansion(_ROUGH_END) from None
    jets = Jets(ar.exact, SHARE, ZERO if is_end else _top(ar, slope))
    if not is_end and (mean := _as_binomial(ar, form, exponent, jets)) is not None:
        return mean
    peak = _Peak(ar, exponent, jets)
    level = tidied(exponent - slope * atom(SHARE))  # the same at the top, and shorter
    height = peak.height if is_end else tidied(jets.taylor(level, 1)[0])
    terms = along(ar, form, atom(SHARE))
    if terms.pieces or not is_zero(terms.scale.get(LINEAR, ZERO) - exponent):
        raise NoExpansion(_NO_PEAK)
    scale = {power: tidied(c) for power, c in terms.scale.items()} | {LINEAR: height}
    mean = taylor_mean(ar, terms.shifted(FLAT), jets, peak.weights())
    return mean.shifted(FLAT, {power: c for power, c in scale.items() if not is_zero(c)})
