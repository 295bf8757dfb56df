"""Integrals, endless sums and roots in mpmath.

Left to itself, mpmath misses narrow peaks and slow tails in silence. So a finished cover says where
to cut, which parts are negligible, and how an end behaves. Every value is mpmath's own.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.mp.arithmetic import Mpmath
from exactbeta.arithmetic.mp.estimate import MP, Estimate, Mpf, Value, estimate, to_mpf
from exactbeta.cover import totals
from exactbeta.cover.cells import LEFT, Cell, Cover
from exactbeta.kernels.balls import Scalar, power_of_two
from exactbeta.primitives.body import Fixed
from exactbeta.primitives.protocol import Infinity
from exactbeta.support import limits
from exactbeta.support.errors import Refused
from exactbeta.support.work import extra_bits

from .ranges import whole

_GUARD = 24  # bits
_MOST_SECANTS = 40  # each has about 1.6 times the digits of the last
_CONVERGED = 16  # times its own error, within which a step is the last
_SLOWEST = 16  # an end beyond x^(1/16 - 1) would need nodes that are too near it


def _mattering(cover: Cover) -> tuple[list[tuple[Cell, arb]], Estimate]:
    """The cells that are not negligible, with their sizes; and 0 with the error of the others."""
    parts = [(cell, totals.total_of(cell)) for cell in cover]
    if isinstance(totals.total(cover), Infinity):
        raise Refused("the mpmath engine cannot tell that a sum or an integral diverges")
    sizes = [(cell, arb(part).abs_upper()) for cell, part in parts]  # type: ignore[arg-type]
    least = sum((size for _, size in sizes), arb(0)) * power_of_two(-ctx.prec)
    error = sum((size for _, size in sizes if not size > least), arb(0))
    return [x for x in sizes if x[1] > least], Estimate(MP.zero, MP.make_mpf(error.upper()._mpf_))


def _rational(x: Mpf) -> fmpq:
    mantissa, exponent = x.man_exp
    return int(mantissa) * fmpq(2) ** int(exponent)


def _quadrature(function: Callable[[fmpq], Value], size: arb, method: str) -> Estimate:
    """From 0 to 1. mpmath's tolerance is absolute, so the function is scaled to about 1."""
    scale, errors = MP.make_mpf(size.mid()._mpf_), [MP.zero]

    def scaled(u: Mpf) -> Mpf:
        with MP.workprec(MP.prec), extra_bits(_GUARD):
            value = estimate(function(_rational(u))) if 0 < u < 1 else estimate(0)
        errors.append(value.error if method == "gauss-legendre" else value.error * u)
        return value.value / scale

    MP.prec = ctx.prec
    value, error = MP.quad(scaled, [0, 1], method=method, error=True)
    return Estimate(value * scale, error * scale + max(errors))


def _at_end(
    cell: Cell, at: Callable[[Value], Value], inner: Value, end: Value
) -> Callable[..., Value]:
    """As a function of u, where the distance is the power of u that leaves no singularity."""
    assert cell.tail is not None
    way, is_endless = cell.tail.way, spans.is_infinite(cell.tail.end)
    top = None if cell.tail.rest.scale else cell.tail.rest.top()
    fall = 1.0 if top is None else -float(top[0]) + (-1 if is_endless else 1)
    if fall * _SLOWEST < 1:
        raise Refused("the mpmath engine has no method for an integral that converges so slowly")
    power = math.ceil(1 / fall)
    if is_endless:
        return lambda u: at(inner / u**power) * inner * (way * power / u ** (power + 1))
    return lambda u: (
        at(end + (inner - end) * u**power) * (end - inner) * (way * power * u ** (power - 1))
    )


def integrated(ar: Mpmath, function: Fixed, cover: Cover, ends: Sequence[Value]) -> Value:
    def own(place: Scalar) -> Value:
        return place if type(place) is fmpq else ends[place is cover.range.last]

    def at(x: Value) -> Value:
        value: Value = function(ar, x)
        return value

    def block(low: Value, high: Value) -> Callable[[fmpq], Value]:
        return lambda u: at(low + (high - low) * u) * (high - low)

    cells, total = _mattering(cover)
    for cell, size in cells:
        if cell.tail is not None and cell.is_at_end:
            way = cell.tail.way
            part = _at_end(cell, at, own(cell.span[way == LEFT]), own(cell.end(way)))
            total += _quadrature(part, size, "tanh-sinh")
        else:
            total += _quadrature(block(own(cell.low), own(cell.high)), size, "gauss-legendre")
    return total


def _check_length(terms: int) -> None:
    if terms > limits.MPMATH_TERMS:
        raise Refused(f"the mpmath engine sums at most {limits.MPMATH_TERMS} terms")


def _extrapolated(ar: Mpmath, function: Fixed, first: int, settled: int) -> Estimate:
    """By Richardson's method, at two lengths. It cancels about two bits for each step.

    It reads the later half of the partial sums, so all of those reach to where the terms have
    `settled` into their series.
    """
    count = ctx.prec
    stride = 3 * settled // count + 1
    _check_length(count * stride - first)
    with extra_bits(3 * count):
        sums, error = [MP.zero], MP.zero
        for low, high in pairwise([first, *range(stride, count * stride + 1, stride)]):
            terms = [estimate(function(ar, ar.integer(k))) for k in range(max(low, first), high)]
            sums.append(sum(map(to_mpf, terms), sums[-1]))
            error += sum(x.error for x in terms)
        (value, growth), (rough, _) = MP.richardson(sums), MP.richardson(sums[: count * 7 // 8])
        return Estimate(value, 2 * abs(value - rough) + growth * error)


def summed(ar: Mpmath, cover: Cover, captured: Sequence[Value]) -> Value:
    cells, total = _mattering(cover)
    function = cover.curve.body.fix(ar, *captured)
    if cells and (tail := cells[-1][0].tail) is not None and not cells[-1][0].is_finite:
        powers = [power for power, _ in tail.rest.parts()]
        if tail.rest.scale or any(logs or float(rate) % 1 for rate, logs in powers):
            raise Refused("the mpmath engine extrapolates only a sum of whole powers")
        first, settled = (whole(x) for x in (cover.range.first, cells[-1][0].span[0]))
        return _extrapolated(ar, function, first, max(settled, -first))
    runs = [cell.counts for cell, _ in cells]
    _check_length(sum(last - first + 1 for first, last in runs))
    for first, last in runs:
        total = sum((function(ar, ar.integer(k)) for k in range(first, last + 1)), total)
    return total


def solved(ar: "Mpmath", function: Fixed, low: Scalar, high: Scalar) -> Value:
    """Secants from two places beside a root, until a value is lost in its error."""
    if low is high and type(low) is fmpq:
        return low
    before, last = (ar.estimate(arb(x).mid().fmpq()) for x in (low, high))
    earlier = function(ar, before)
    for _ in range(_MOST_SECANTS):
        value = estimate(function(ar, last))
        step = estimate(value * (last - before) / (value - earlier))
        if abs(step.value) < _CONVERGED * step.error:
            return last - step
        before, earlier, last = last, value, Estimate((last - step).value)
    raise Refused("the mpmath engine's secants do not settle")
