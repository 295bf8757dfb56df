"""The two ends of a range. An end is a rational, a ball that holds it, or infinite.

A ball cannot stand for the range from 1 to 10^30: its radius has too few bits to keep it positive.
"""

from collections.abc import Callable
from typing import TypeAlias

from flint import arb, ctx, fmpq

from exactbeta.kernels.balls import ZERO, Scalar, magnitude

Span: TypeAlias = tuple[Scalar, Scalar]
INFINITY = arb("inf")
EVERYTHING: Span = -INFINITY, INFINITY


def least(x: Scalar, y: Scalar) -> Scalar:
    if type(x) is fmpq and type(y) is fmpq:
        return min(x, y)
    first, second = arb(x), arb(y)
    return x if first <= second else y if second <= first else first.min(second)


def greatest(x: Scalar, y: Scalar) -> Scalar:
    return -least(-x, -y)


def is_zero(x: Scalar) -> bool:
    return x.is_zero() if type(x) is arb else not x


def _times(x: Scalar, y: Scalar) -> Scalar:
    """An infinite end is never reached, so 0 times it is 0."""
    if is_zero(x) or is_zero(y):
        return ZERO
    end = x * y
    return arb(end) if type(end) is fmpq and end.height_bits() > 4 * ctx.prec + 4000 else end


def product(first: Span, second: Span) -> Span:
    (a, b), (c, d) = first, second
    if a >= 0 and c >= 0:
        return _times(a, c), _times(b, d)
    if c is d:
        ends = _times(a, c), _times(b, c)
        return least(*ends), greatest(*ends)
    w, x, y, z = _times(a, c), _times(a, d), _times(b, c), _times(b, d)
    return least(least(w, x), least(y, z)), greatest(greatest(w, x), greatest(y, z))


def hull(span: Span) -> arb:
    return arb(span[0]).union(span[1])


def largest(span: Span) -> arb:
    """An exact bound on the size of everything in the range. It may be infinite."""
    low, high = map(arb, span)
    return (
        low.abs_upper().max(high.abs_upper()) if low.is_finite() and high.is_finite() else INFINITY
    )


def outward(span: Span) -> tuple[fmpq | None, fmpq | None]:
    """Rationals at or just beyond the ends. None for one that is too long to write out."""
    return _rational(span[0], arb.lower), _rational(span[1], arb.upper)


def _rational(end: Scalar, widen: Callable[[arb], arb]) -> fmpq | None:
    if type(end) is fmpq:
        return end
    return widen(end).fmpq() if end.is_finite() and abs(magnitude(widen(end))) < 100_000 else None


def below(end: Scalar) -> Scalar:
    """An exact number, or minus infinity, that is at most this end."""
    if type(end) is fmpq:
        return end
    return end.lower() if end.is_finite() or end.is_exact() else -INFINITY


def above(end: Scalar) -> Scalar:
    return -below(-end)


def exact(span: Span) -> Span:
    """A range that holds this one. Its ends have no radius, so their signs are known."""
    return below(span[0]), above(span[1])
