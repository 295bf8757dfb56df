"""The series of Beta and Gamma tails and quantiles whose shapes grow. See docs/proofs.md."""

from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple, cast

from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly
from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.numbers import NOTHING, Series
from exactbeta.arithmetic.exact.forms import HALF, ONE
from exactbeta.arithmetic.exact.symbols import symbols_in
from exactbeta.primitives.elementary import POWER
from exactbeta.primitives.protocol import Formula, sign
from exactbeta.primitives.tails import density
from exactbeta.support.errors import NoExpansion
from exactbeta.support.work import spend

from . import normal

_RING = fmpq_mpoly_ctx.get(("score", "skew", "bend"))
_MOST_ORDERS = 64  # of a Cornish-Fisher series; the last takes about a minute


class Pearson(NamedTuple):
    """In s = (x - mean)/deviation, its density g has (D g)' = -s g with D = 1 + skew s - bend s^2.

    `size` is what grows: skew^2 and bend are at most its reciprocal.
    """

    mean: Any
    deviation: Any
    skew: Any
    bend: Any
    size: Any


def beta_law(ar: Asymptotic, a: Any, b: Any) -> Pearson:
    size, total = a * b / (a + b), a + b
    root = ar[POWER](size, HALF)
    return Pearson(a / total, root / total, (b - a) / (total * root), 1 / total, size)


def gamma_law(ar: Asymptotic, a: Any) -> Pearson:
    root = ar[POWER](a, HALF)
    return Pearson(a, root, 1 / root, ar.integer(0), a)


def _part(x: list[fmpq_mpoly], y: list[fmpq_mpoly], order: int) -> fmpq_mpoly:
    pairs = (x[i] * y[order - i] for i in range(min(order + 1, len(x))) if order - i < len(y))
    return sum(pairs, _RING.constant(0))


def _times(x: list[fmpq_mpoly], y: list[fmpq_mpoly], order: int) -> list[fmpq_mpoly]:
    return [_part(x, y, k) for k in range(order + 1)]


def _solved(rest: fmpq_mpoly) -> fmpq_mpoly:
    """The polynomial u with u'' - s u' - u = -rest."""
    found = _RING.constant(0)
    while not rest.is_zero():
        step = _RING.from_dict({k: c / (k[0] + 1) for k, c in rest.terms()})
        found, rest = found + step, step.derivative(0).derivative(0)
    return found


@cache
def _scores(count: int, is_inverse: bool) -> list[fmpq_mpoly]:
    """The normal score as a series in s; or s as one in that score. Each order is listed."""
    score, skew, bend = _RING.gens()
    if count == 1:
        return [score]
    found, order, zero = _scores(count - 1, is_inverse), count - 1, _RING.constant(0)
    s, z = (found, [score]) if is_inverse else ([score], found)
    s = [*s, *[zero] * count]
    square = _times(s, s, order)
    spread = [zero + 1, *(skew * s[k] - (bend * square[k - 1] if k else 0) for k in range(order))]
    pull = [s[k] + skew * (k == 1) - (2 * bend * s[k - 2] if k > 1 else 0) for k in range(count)]
    push, slope = _times(z, spread, order), [x.derivative(0) for x in found]
    own, other = (pull, push) if is_inverse else (push, pull)
    inner = [x - y for x, y in zip(_times(slope, own, order), other, strict=True)]
    rest = _part(spread, [x.derivative(0) for x in slope], order) - _part(slope, inner, order)
    return [*found, _solved(rest)]


def _transformed(ar: Asymptotic, law: Pearson, score: Any, is_inverse: bool) -> Any:
    if ar.start:
        raise NoExpansion("no explicit bound is known near the mean as the shapes grow")
    if (count := 2 * ar.depth_in(ar.lifted(law.size)) + 1) > _MOST_ORDERS:
        raise NoExpansion("its shapes grow too slowly for so high an order")
    spend(count**4 / 4)
    polys: dict[tuple[int, int], dict[int, fmpq]] = defaultdict(dict)
    for poly in _scores(count, is_inverse):
        for (degree, i, j), c in poly.terms():
            polys[int(i), int(j)][int(degree)] = c
    rest = ar.roughly(ar.raised(law.size, mpq(-count, 2)), NOTHING)
    skews, bends, scores = ([ar.lifted(ONE)] for _ in range(3))
    for powers, x in (skews, law.skew), (bends, law.bend), (scores, score):
        for _ in range(count + 1):
            powers.append(powers[-1] * x + rest)
    total = rest
    for (i, j), row in polys.items():
        value = ar.sum(scores[degree] * ar.rational(c) for degree, c in row.items())
        total += skews[i] * bends[j] * value
    return total


def near_tail(ar: Asymptotic, law: Pearson, x: Any) -> Any:
    """The lower tail, within a few standard deviations of the mean."""
    score = ar.plain(ar.lifted((x - law.mean) / law.deviation))
    ar.near(score)
    return ar[normal.TAIL](_transformed(ar, law, score, is_inverse=False))


def quantile(ar: Asymptotic, law: Pearson, level: Any) -> Any:
    if ar.varies(level) or not ar.lifted(law.size).grows():
        raise NoExpansion("a quantile has one only at a fixed level, where each shape grows")
    is_symbolic = any(symbols_in(level))
    score = ar.exact.unknown(normal.QUANTILE, level) if is_symbolic else ar[normal.QUANTILE](level)
    return law.mean + law.deviation * _transformed(ar, law, score, is_inverse=True)


def _by_parts(ar: Asymptotic, x: Any, slope: Series, shapes: Any) -> Series:
    """A far lower tail, over x (1-x) times the density. Each integration by parts gives a term.

    `slope` is a - (a+b) x, and `shapes` is a + b.
    """
    step, ratio, spread = 1 / slope, shapes / slope, fmpq_poly([0, 1, -1])
    row, total, power = [fmpq_poly([1])], ar.lifted(0), step
    ratios = [ar.lifted(ONE)]
    for _ in range(ar.depth_in(slope / ratio) + 1):
        for poly, factor in zip(row, ratios, strict=True):
            value = ar.integer(0)
            for c in reversed(poly.coeffs()):
                value = value * x + ar.rational(c)
            total += power * factor * value
        order, pairs = len(row), zip([*row, 0 * spread], [0 * spread, *row], strict=True)
        row = [
            -spread * (same.derivative() + lower * (order + j - 1))
            for j, (same, lower) in enumerate(pairs)
        ]
        power, ratios = power * step, [*ratios, ratios[-1] * ratio]
    error = ar.lifted(0)
    for poly, factor in zip(row, ratios, strict=True):
        error += ar.roughly(power * slope * factor, arb(sum(map(abs, poly.coeffs()))))
    return total / (1 + error)


def _is_far(ar: Asymptotic, slope: Any, variance: Any) -> bool:
    ratio = ar.lifted(slope * slope / variance)
    return ratio.top() is not None and ratio.grows()


def beta_tail(ar: Asymptotic, x: Any, a: Any, b: Any) -> Any:
    slope = ar.lifted(a - (a + b) * x)
    if _is_far(ar, slope, a + b):
        if sign(slope) < 0:
            return 1 - beta_tail(ar, 1 - x, b, a)
        ratio: Any = _by_parts(ar, x, slope, a + b)
        return cast(Formula, density)(ar, x, a, b) * x * (1 - x) * ratio
    law = beta_law(ar, a, b)
    if not ar.lifted(law.size).grows():
        raise NoExpansion("a tail has none here: x is not far enough out, and a shape is small")
    return near_tail(ar, law, x)


def gamma_tail(ar: Asymptotic, x: Any, a: Any, way: int) -> Any:
    """The lower one for the way 1, and the upper for -1."""
    if not ar.lifted(a).grows() or _is_far(ar, a - x, a):
        raise NoExpansion("a Gamma tail has one in its shape only near the mean, as that grows")
    lower = near_tail(ar, gamma_law(ar, a), x)
    return lower if way > 0 else 1 - lower
