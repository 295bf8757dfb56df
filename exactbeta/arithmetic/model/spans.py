"""The two ends of a range. An end is a rational, a ball that holds it, or infinite.

A ball cannot stand for the range from 1 to 10^30: its radius has too few bits to keep it positive.
"""

from collections.abc import Callable, Sequence
from functools import reduce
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
    if type(x) is fmpq and type(y) is fmpq:
        return max(x, y)
    first, second = arb(x), arb(y)
    return x if first >= second else y if second >= first else first.max(second)


def is_zero(x: Scalar) -> bool:
    return x.is_zero() if type(x) is arb else not x


def _times(x: Scalar, y: Scalar) -> Scalar:
    """An infinite end is never reached, so 0 times it is 0."""
    if is_zero(x) or is_zero(y):
        return ZERO
    end = x * y
    if type(end) is fmpq:
        return arb(end) if end.height_bits() > 4 * ctx.prec + 4000 else end
    if not end.is_finite() and (way := side((x, x)) * side((y, y))):  # Arb forgets the sign
        return INFINITY * way
    return end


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
    if end.is_finite():
        return end if end.is_exact() else end.lower()
    return INFINITY if end > 0 else -INFINITY


def above(end: Scalar) -> Scalar:
    if type(end) is fmpq:
        return end
    if end.is_finite():
        return end if end.is_exact() else end.upper()
    return -INFINITY if end < 0 else INFINITY


def exact(span: Span) -> Span:
    """A range that holds this one. Its ends have no radius, so their signs are known."""
    return below(span[0]), above(span[1])


def is_infinite(end: Scalar) -> bool:
    return type(end) is arb and not end.is_finite() and (end > 0 or end < 0)


def holding(numbers: Sequence[Scalar]) -> Span:
    """The least range that holds them all."""
    balls = [x for x in numbers if type(x) is arb and x.is_finite()]
    if len(balls) == len(numbers):
        return reduce(arb.min, map(arb.lower, balls)), reduce(arb.max, map(arb.upper, balls))
    return reduce(least, numbers), reduce(greatest, numbers)


def side(span: Span) -> int:
    """The sign of everything in the range, or 0 if it is not known to have one."""
    return 1 if span[0] > 0 else -1 if span[1] < 0 else 0
