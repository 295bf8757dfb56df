"""The model of a mean from a few of its terms, where they are nearly a polynomial.

The mean of a polynomial is a weighted sum of its values at a few counts, and each weight is a
polynomial in the rate. So the cost does not grow with n. docs/proofs.md has the bound.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, arb_mat, arb_poly, ctx, fmpq

from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Value, norm
from exactbeta.cover import rules
from exactbeta.kernels.balls import power_of_two
from exactbeta.primitives.body import Body
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import DomainError, Unresolved
from exactbeta.support.work import extra_bits, product_cost, spend

from .binomial_window import outside

_GROWTH = fmpq(5, 2)  # of the weights' coefficients, with each degree
_GUARD = 5  # bits for each degree


class Counts(NamedTuple):
    """A binomial law, or without `trials` a Poisson law."""

    mean: arb_poly  # linear in the block's variable
    trials: int | None

    def variance(self) -> arb_poly:
        return (
            self.mean if self.trials is None else self.mean * (1 - self.mean * fmpq(1, self.trials))
        )

    def swell(self) -> arb:
        """The logarithm of the total size of the chances' coefficients."""
        steps = 2 * abs(self.mean[1])
        return steps if self.trials is None else self.trials * (steps / self.trials).log1p()


class Window(NamedTuple):
    """All over the block, it holds the counts within `reach` of the mean."""

    first: int
    last: int
    variance: arb  # at most
    reach: arb
    is_uncut: bool  # whether the law has counts as far as that on both sides


def _nearest(ar: Models, body: Body, captured: Sequence[Value], window: Window) -> list[arb] | None:
    """The sizes of the coefficients in the count, all over the block, and then the error."""
    first, last = map(fmpq, window[:2])
    inner = Models(2 * ar.block.bits, window.last.bit_length())
    hulls = [ar.hull(x) if ar.varies(x) else x for x in captured]
    count = inner.variable((first + last) / 2, (last - first) / 2, (first, last), True)
    value = rules.modelled(lambda on, k: body.fix(on, *hulls)(on, k), inner, count)
    if value is None or isinstance(value, Infinity):
        return None
    model = inner.lifted(value)
    sizes = [c.abs_upper() for c in model.poly.coeffs()] or [arb(0)]
    return [*sizes, model.error.upper()]


def _degree(sizes: list[arb], bits: int, window: Window) -> int:
    """The one whose error is least, once the weights have multiplied it."""
    most = window.reach**2 / (window.variance + window.reach / 3)  # for the bound outside
    enough = sum(sizes[1:], arb(0)) * power_of_two(-bits)
    rounding = sizes[0] * power_of_two(-ctx.prec)
    best, least = 0, arb("inf")
    for degree in range(len(sizes) - 1):
        error = sum(sizes[degree + 1 :], rounding) * _GROWTH**degree
        if not (degree < most and degree**2 < window.last - window.first + 1) or least < enough:
            break
        best, least = (degree, error) if error < least else (best, least)
    return best


def _weights(counts: Sequence[int], law: Counts, window: Window) -> list[arb_poly]:
    """The means of the polynomials that are 1 at one of the counts and 0 at the others."""
    centre, half = fmpq(window.first + window.last, 2), fmpq(window.last - window.first, 2)
    mean, moments = law.mean, [arb_poly([1])]
    spread = law.variance() * (1 / mean[1])
    for _ in counts[1:]:  # of (K - centre)/half
        last = moments[-1]
        moments.append((spread * last.derivative() + (mean - centre) * last) * (1 / half))
    size = len(counts)
    spend(3 * size**3 * product_cost(ctx.prec))
    powers = arb_mat([[arb((k - centre) / half) ** j for k in counts] for j in range(size)])
    right = arb_mat([[moment[i] for i in range(size)] for moment in moments])
    return [arb_poly(row) for row in powers.solve(right, nonstop=True).tolist()]


def interpolated(
    ar: Models, body: Body, captured: Sequence[Value], law: Counts, window: Window
) -> tuple[arb_poly, arb] | None:
    """The mean over the window and its error."""
    if (sizes := _nearest(ar, body, captured, window)) is None or not sizes[-1].is_finite():
        return None
    degree = _degree(sizes, ar.block.bits, window)
    gap = sum(sizes[degree + 1 :], arb(0))
    shares = ((1 - math.cos(math.pi * (i + 0.5) / (degree + 1))) / 2 for i in range(degree + 1))
    counts = [window.first + int(share * (window.last - window.first)) for share in shares]
    poly, error = arb_poly([]), gap + sum(sizes, arb(0)) * outside(window.variance, window.reach)
    ar.block.deepen(2 * degree)
    try:
        with extra_bits(_GUARD * degree):
            function = body.fix(ar, *captured)
            for count, weight in zip(counts, _weights(counts, law, window), strict=True):
                term = ar.lifted(function(ar, fmpq(count)))
                poly += weight * term.poly
                error += norm(weight) * (term.error + gap)
    except (Unresolved, DomainError):
        return None
    finally:
        ar.block.deepen(-2 * degree)
    return (poly, error) if error.is_finite() else None
