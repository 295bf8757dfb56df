"""The sum or the integral over a cell, and the sum of those."""

from flint import arb, arb_poly, ctx, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import Model, norm, span_of
from exactbeta.kernels.balls import HALF, ZERO, Scalar, plus_minus, power_of_two
from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import DomainError, Unresolved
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
    """The total of the model's polynomial, and its error times the length. It gives those two."""
    model, length = by_expanding(cell), cell.high - cell.low
    assert model is not None
    if cell.is_whole:
        first, last = cell.counts
        exact = polynomial_sum(model.poly, last - first + 1, bits)
    else:
        primitive = model.poly.integral()
        exact = (primitive(1) - primitive(-1)) * length / 2
    cell.total = exact + plus_minus(model.error * length)
    return model, exact


def total_of(cell: Cell) -> Scalar | Infinity:
    """Without a total of its own, a cell has its length times a number in its range."""
    if cell.total is not None:
        return cell.total
    if cell.low is cell.high:
        return ZERO
    if cell.fact is None:
        raise Unresolved("it is not known to have a value all over its range")
    if isinstance(cell.fact.value, Infinity):
        return cell.fact.value
    return spans.hull(cell.fact.span) * (cell.high - cell.low)


def total(cover: Cover) -> Scalar | Infinity:
    """It may diverge at an end of the range, but not beside a point inside."""
    parts = []
    for cell in cover:
        parts.append(part := total_of(cell))
        if not (isinstance(part, Infinity) or spans.largest(span_of(part)).is_finite()):
            raise Unresolved("a part of it has no finite enclosure")
        tail = cell.tail if isinstance(part, Infinity) and cell.is_at_end else None
        if tail is not None and tail.way in cell.beside:
            raise DomainError(f"the integral runs through a pole at {cover.curve.place(tail.end)}")
    if len({part.direction for part in parts if isinstance(part, Infinity)}) == 2:
        raise DomainError("it has no value: one part is inf, and another is -inf")
    return sum(parts, arb(0))
