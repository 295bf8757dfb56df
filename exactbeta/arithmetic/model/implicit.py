"""The model of the solution of an equation whose other arguments move along a block."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from flint import arb, arb_poly, ctx

from exactbeta.arithmetic.dual import Dual, slope_of
from exactbeta.kernels.balls import power_of_two
from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.body import Fixed
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import DomainError, Unresolved

from . import spans
from .interpolation import through_nodes
from .numbers import Model, Value, norm
from .spans import Span
from .tools import Tools, varies

_NODES = 6  # of the first guess, which is then mostly good enough for a model of few bits
_NOISY = 8  # a model is coarse unless it moves by this many times its error
_MARGIN = 2  # times the step of Newton's method, within which the solution is looked for


def _with_slope(ar: Tools, function: Fixed, x: Model) -> tuple[Model, Model]:
    dual = Dual(ar)
    if isinstance(both := function(dual, dual.pair(x, ar.integer(1))), Infinity):
        raise Unresolved("it is infinite")
    return ar.lifted(dual.value(both)), ar.lifted(dual.slope(both))


def _curve(ar: Tools, poly: arb_poly, error: arb) -> Model:
    return Model(ar.block, poly, error, spans.EVERYTHING)


def _start(ar: Tools, solve: Callable[..., Enclosure], args: Sequence[Value]) -> arb_poly:
    """A polynomial through the solutions at a few points."""
    lines = [ar.lifted(x).poly if varies(x) else None for x in args]

    def at(t: arb) -> arb:
        point = (x if line is None else line(t).mid() for x, line in zip(args, lines, strict=True))
        return arb(collapsed(solve(*point)))

    return through_nodes(at, _NODES if ar.block.is_line else 1)


def _improved(ar: Tools, function: Fixed, poly: arb_poly) -> tuple[arb_poly, Model, arb]:
    """By Newton's method: a polynomial, the function along it, and the size of the next step."""
    before = spans.INFINITY
    while True:
        poly = arb_poly([c.mid() for c in poly.coeffs()])
        residual, slope = _with_slope(ar, function, _curve(ar, poly, arb(0)))
        step = residual / slope
        size, wanted = spans.largest(step.span), norm(poly.right_shift(1))
        is_done = size < wanted * power_of_two(-ar.block.bits) or norm(step.poly) < 2 * step.error
        if is_done or not 2 * size < before:
            return poly, residual, size
        poly, before = poly - step.poly, size


class Equation(NamedTuple):
    """At each point of a block, `function` has one zero `within` a range."""

    function: Fixed
    within: Span
    solve: Callable[..., Enclosure]  # for about that zero, at numbers in place of the arguments
    args: Sequence[Value]
    slope: Fixed | None = None  # if it is cheaper by itself


def solution(ar: Tools, equation: Equation, span: Span) -> Model:
    """`span` holds it. Nothing rests on how the polynomial is found.

    If the slope is steep enough in a band about it, the function changes sign across that band.
    """
    function, (least, most) = equation[:2]
    slope, was_coarse = equation.slope or partial(slope_of, function), ar.block.is_coarse
    with suppress(Unresolved, DomainError):
        poly, residual, step = _improved(ar, function, _start(ar, equation.solve, equation.args))
        width = (_MARGIN * step + norm(poly) * power_of_two(-ctx.prec)).upper()
        band = _curve(ar, poly, width)
        if less(least, band.low) is YES and less(band.high, most) is YES:
            flatness = spans.largest((1 / ar.lifted(slope(ar, band))).span)
            error = (spans.largest(residual.span) * flatness).upper()
            if less(error, width) is YES:
                shown = norm(poly.right_shift(1)) / _NOISY + norm(poly) * power_of_two(
                    -ar.block.bits
                )
                ar.block.is_coarse = was_coarse or not error < shown
                return Model(ar.block, poly, error, span)
    return ar.ranging(span)
