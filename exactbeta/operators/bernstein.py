"""The model of a binomial mean whose rate moves along the block, as a polynomial of degree n."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, reduce

from flint import arb, arb_poly, ctx, fmpq, fmpz

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Model, Value, norm
from exactbeta.arithmetic.model.spans import Span
from exactbeta.kernels.balls import LN2, plus_minus, power_of_two
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import DomainError, Unresolved
from exactbeta.support.work import product_cost, spend

from .binomial_window import outside, reach_for

_HIGHEST_DEGREE = 10_000  # at which a search takes about ten seconds
_SPARE_BITS = 40  # by which the window's chance is smaller still, in case the far terms are large


def _mixture(terms: Sequence[arb_poly], first: int, n: int, rate: arb_poly) -> arb_poly:
    """The sum of terms[k - first] C(n,k) rate^k (1 - rate)^(n-k), by binary splitting."""
    heads, tails = cache(rate.__pow__), cache((1 - rate).__pow__)

    def part(low: int, high: int) -> arb_poly:
        if high - low == 1:
            return terms[low] * arb(fmpz.bin_uiui(n, first + low))
        middle = (low + high) // 2
        left, right = part(low, middle), part(middle, high)
        return left * tails(high - middle) + right * heads(middle - low)

    spend(n * 100 * product_cost(ctx.prec))
    return part(0, len(terms)) * (heads(first) * tails(n + 1 - first - len(terms)))


def _span(terms: Sequence[Model]) -> Span:
    lows, highs = zip(*(x.span for x in terms), strict=True)
    return reduce(spans.least, lows), reduce(spans.greatest, highs)


def mixed(ar: Models, term: Callable[[Value], Value | Infinity], n: int, p: Model) -> Value:
    """p is linear in the block's variable, and has no error."""

    def at(count: Value) -> Model:
        if isinstance(value := term(count), Infinity):
            raise Unresolved("a term of a mean is infinite")
        return ar.lifted(value)

    def over(first: int, last: int) -> Span:
        """The ends are taken apart, as they are often special."""
        ends = [at(fmpq(k)) for k in {first, first + (last > first), last}]
        if last - first > 2:
            ends.append(at(ar.ranging((fmpq(first + 1), fmpq(last - 1)), True)))
        return _span(ends)

    low, high = arb(p.low).max(0), arb(p.high).min(1)
    variance = n * (high * (1 - low)).min(0.25)
    reach = reach_for(variance, (ar.block.bits + _SPARE_BITS) * LN2)
    first = max(int((n * low - reach).lower().floor().fmpz()), 0)
    last = min(int((n * high + reach).upper().ceil().fmpz()), n)
    rest, was_coarse = spans.INFINITY, ar.block.is_coarse
    with suppress(Unresolved, DomainError):
        rest = spans.largest(over(0, n)) * outside(variance, reach)
    ar.block.is_coarse = was_coarse
    if not rest < spans.largest(at(fmpq((first + last) // 2)).span) * power_of_two(-ar.block.bits):
        first, last, rest = 0, n, arb(0)
    # On a wide block, rounding would swamp the polynomial.
    if n > _HIGHEST_DEGREE or not n * (1 + 2 * p.sway).log() < (ctx.prec - 8) * LN2:
        return ar.ranging(over(first, last)) + plus_minus(2 * rest)
    terms = [at(fmpq(k)) for k in range(first, last + 1)]
    error = reduce(arb.max, (x.error for x in terms))
    if error.is_finite() and not error.is_zero():
        error = error.min(norm(_mixture([arb_poly([x.error]) for x in terms], first, n, p.poly)))
    poly, order = _mixture([x.poly for x in terms], first, n, p.poly), ar.block.order
    error += rest + norm(poly.right_shift(order))
    floor, top = _span(terms)
    return Model(ar.block, poly.truncate(order), error, (floor - 2 * rest, top + 2 * rest))
