"""The sum over a cell, and the sum of those."""

from flint import arb, arb_poly, ctx, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Model, norm
from exactbeta.kernels.balls import HALF, Scalar, plus_minus, power_of_two
from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import product_cost, spend

from .cells import Cell, Cover
from .rules import by_expanding


def by_terms(cover: Cover, cell: Cell) -> list[Scalar | Infinity]:
    values = cover.curve.run(*cell.counts)
    cell.total = sum(values, arb(0))
    return values


def polynomial_sum(poly: arb_poly, count: int, bits: int) -> arb:
    """The sum of a polynomial at the middles of `count` equal parts of -1 <= t <= 1.

    The Euler-Maclaurin formula is exact for a polynomial. It is cut short once the rest is
    2^-bits of the terms' size.
    """
    derived, total, weight = poly.integral(), arb(0), arb(count) / 2
    ratio = arb(len(derived)) / (3 * count)  # of the bound on one order's term to that on the last
    rest = 2 * count * norm(derived)
    is_falling = less(ratio, HALF) is YES
    for order in range(0, len(derived), 2):
        if is_falling and less(ratio**order, power_of_two(-bits)) is YES:
            return total + plus_minus(2 * rest * ratio**order)
        spend(3 * len(derived) * product_cost(ctx.prec))
        total += (derived(1) - derived(-1)) * weight * ((2 - 2**order) * fmpq.bernoulli(order))
        derived = derived.derivative().derivative()
        weight /= count * count * (order + 1) * (order + 2)
    return total


def by_polynomial(cell: Cell, bits: int) -> tuple[Model, arb]:
    """The sum of the model's polynomial, and its error once for each term. It gives those two."""
    model = by_expanding(cell)
    assert model is not None
    first, last = cell.counts
    exact = polynomial_sum(model.poly, last - first + 1, bits)
    cell.total = exact + plus_minus(model.error * (last - first + 1))
    return model, exact


def _total_of(cell: Cell) -> Scalar | Infinity:
    """Without a total of its own, a cell has its count times a number in its range."""
    if cell.total is not None:
        return cell.total
    if cell.fact is None:
        raise Unresolved("it is not known to have a value all over its range")
    if isinstance(cell.fact.value, Infinity):
        return cell.fact.value
    return spans.hull(cell.fact.span) * (cell.high - cell.low)


def total(cover: Cover) -> Scalar | Infinity:
    parts = [*map(_total_of, cover)]
    if not all(isinstance(part, Infinity) or arb(part).is_finite() for part in parts):
        raise Unresolved("a part of it has no finite enclosure")
    return sum(parts, arb(0))
