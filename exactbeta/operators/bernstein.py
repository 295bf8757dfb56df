"""The model of a binomial or Poisson mean whose mean count is linear in the block's variable.

Only a window of counts matters. A short one is summed, and a long one is interpolated.
docs/proofs.md has the bounds.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, reduce

from flint import arb, arb_poly, ctx, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Model, Value, norm
from exactbeta.arithmetic.model.spans import Span
from exactbeta.kernels.balls import LN2, magnitude, plus_minus, power_of_two
from exactbeta.primitives.body import Body
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import DomainError, Unresolved
from exactbeta.support.work import extra_bits, product_cost, spend

from .binomial_window import outside, reach_for
from .interpolated import Counts, Window, interpolated

_LONGEST = 10_000  # counts in a window that is summed; a search then takes about ten seconds
_SHORT = 100  # counts, which cost about what interpolation does
_SPARE_BITS = 40  # by which the chance outside a window is smaller still, in case terms cancel
_STEEPEST = 8  # the power of n by which far terms may exceed those in a window
_LOST = 0.4  # of the precision: the most that may cancel in a sum
_TERMS_PER_COUNT = 12  # of a weight's series, for each count that the mean moves over half a block


def _decay(mean: arb_poly, length: int) -> arb_poly:
    """e^-mean, to so many terms."""
    terms = [(-mean[0]).exp()]
    for j in range(1, length):
        terms.append(terms[-1] * -mean[1] / j)
    return arb_poly(terms)


def _falling(n: int, count: int) -> arb:
    with extra_bits(2 * n.bit_length()):
        return arb(n + 1).gamma() / arb(n - count + 1).gamma()


def _mixture(terms: Sequence[arb_poly], first: int, counts: Counts, length: int) -> arb_poly:
    """The sum of terms[k - first] times the chance of k, to so many terms, by binary splitting."""
    n = counts.trials
    heads = counts.mean if n is None else counts.mean * fmpq(1, n)
    tails = arb_poly([1]) if n is None else 1 - heads

    @cache
    def power(is_heads: bool, count: int) -> arb_poly:
        if count < 2:
            return (heads if is_heads else tails) ** count
        return (power(is_heads, count // 2) * power(is_heads, count - count // 2)).truncate(length)

    falling = arb(1) if n is None else _falling(n, first)
    ways: list[arb] = [falling / arb(first + 1).gamma()]
    for k in range(first, first + len(terms)):
        ways.append(ways[-1] * (1 if n is None else n - k) / (k + 1))

    def part(low: int, high: int) -> arb_poly:
        if high - low == 1:
            return terms[low] * ways[low]
        middle = (low + high) // 2
        left, right = part(low, middle), part(middle, high)
        total = left * power(False, high - middle) + right * power(True, middle - low)
        return total.truncate(length)

    spend(len(terms) * 100 * product_cost(ctx.prec))
    misses = _decay(heads, length) if n is None else power(False, n + 1 - first - len(terms))
    return (part(0, len(terms)) * (power(True, first) * misses).truncate(length)).truncate(length)


def _summed(ar: Models, terms: Sequence[Model], first: int, counts: Counts) -> tuple[arb_poly, arb]:
    """The mean over the window, and its error."""
    steps = counts.mean[1].abs_upper()
    kept = ar.block.order + ar.block.bits + _TERMS_PER_COUNT * int(steps.ceil().fmpz())
    is_whole = counts.trials is not None and kept > counts.trials
    dropped = arb(0) if is_whole else (2 * arb(1).exp() * steps / kept) ** kept
    length = kept + max(len(x.poly) for x in terms)
    error = reduce(arb.max, (x.error for x in terms))
    if error.is_finite() and not error.is_zero():
        errors = _mixture([arb_poly([x.error]) for x in terms], first, counts, length)
        error = error.min(norm(errors) + error * dropped)
    error += dropped * reduce(arb.max, (norm(x.poly) for x in terms))
    return _mixture([x.poly for x in terms], first, counts, length), error


def _span(terms: Sequence[Model]) -> Span:
    lows, highs = zip(*(x.span for x in terms), strict=True)
    return reduce(spans.least, lows), reduce(spans.greatest, highs)


class _Terms:
    def __init__(self, ar: Models, body: Body, captured: Sequence[Value]) -> None:
        self.ar, self.body, self.captured = ar, body, captured
        self._function = body.fix(ar, *captured)

    def at(self, count: Value) -> Model:
        if isinstance(value := self._function(self.ar, count), Infinity):
            raise Unresolved("a term of a mean is infinite")
        return self.ar.lifted(value)

    @contextmanager
    def _only_for_a_bound(self) -> Iterator[None]:
        was_coarse = self.ar.block.is_coarse
        try:
            yield
        finally:
            self.ar.block.is_coarse = was_coarse

    def over(self, first: int, last: int) -> Span:
        """The ends are taken apart, as they are often special."""
        with self._only_for_a_bound():
            ends = [self.at(fmpq(k)) for k in {first, first + (last > first), last}]
            if last - first > 2:
                ends.append(self.at(self.ar.ranging((fmpq(first + 1), fmpq(last - 1)), True)))
        return _span(ends)

    def mean(self, counts: Counts, window: Window, rest: arb) -> Value:
        """`rest` bounds what the counts outside the window add, and what they would add in it."""
        ar, (first, last) = self.ar, window[:2]
        found = None
        if window.is_uncut and last - first > _SHORT:
            found = interpolated(ar, self.body, self.captured, counts, window)
        is_good = found and found[1] < norm(found[0]) * power_of_two(-ar.block.bits // 2)
        # On a wide block, rounding would swamp the sum.
        if not is_good and last - first <= _LONGEST and counts.swell() < _LOST * ctx.prec * LN2:
            terms = [self.at(fmpq(k)) for k in range(first, last + 1)]
            found, (floor, top) = _summed(ar, terms, first, counts), _span(terms)
        elif found is None:
            return ar.ranging(self.over(first, last)) + plus_minus(2 * rest)
        else:
            floor, top = self.over(first, last)
        poly, order = found[0], ar.block.order
        error = found[1] + rest + norm(poly.right_shift(order))
        return Model(ar.block, poly.truncate(order), error, (floor - 2 * rest, top + 2 * rest))


def _window(bits: int, low: arb, high: arb, variance: arb, most: int | None) -> Window:
    reach = reach_for(variance, (bits + _SPARE_BITS) * LN2)
    first = int((low - reach).lower().floor().fmpz())
    last = int((high + reach).upper().ceil().fmpz())
    inside = max(first, 0), last if most is None else min(last, most)
    return Window(*inside, variance, reach, inside == (first, last))


def binomial_mixed(ar: Models, body: Body, n: int, p: Model, *captured: Value) -> Value:
    """p is linear in the block's variable, and has no error."""
    terms, low, high = _Terms(ar, body, captured), arb(p.low).max(0), arb(p.high).min(1)
    law = n * low, n * high, n * (high * (1 - low)).min(0.25), n
    counts, window = Counts(p.poly * n, n), _window(ar.block.bits, *law)
    height = excess = spans.INFINITY
    with suppress(Unresolved, DomainError):
        height = spans.largest(terms.over(0, n))
        excess = height / spans.largest(terms.over(window.first, window.last)).upper()
    if not excess < arb(n + 1) ** _STEEPEST * power_of_two(_SPARE_BITS):
        return terms.mean(counts, window._replace(first=0, last=n, is_uncut=False), arb(0))
    window = _window(ar.block.bits + max(magnitude(excess), 0), *law)
    return terms.mean(counts, window, height * outside(window.variance, window.reach))


def poisson_mixed(
    ar: Models, body: Body, m: Model, growth: tuple[arb, fmpq], *captured: Value
) -> Value:
    """Likewise m. With `growth` as B and d, no term is larger than B e^(dk)."""
    low, high = arb(m.low).max(0), arb(m.high)
    window, (size, fall) = _window(ar.block.bits, low, high, high, None), growth
    if not fall * (window.variance + window.reach / 3) < window.reach:
        raise Unresolved("its terms may outgrow their chances")
    rest = size * arb(fall * window.last).exp() * outside(window.variance, window.reach)
    return _Terms(ar, body, captured).mean(Counts(m.poly, None), window, rest)
