"""The model of the solution of an equation whose other arguments move along a block."""

from contextlib import suppress

from flint import arb, arb_poly

from exactbeta.arithmetic.dual import Dual
from exactbeta.kernels.balls import power_of_two
from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.body import Fixed
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import DomainError, Unresolved

from . import spans
from .numbers import Model, norm
from .spans import Span
from .tools import Tools

_MARGIN = 2  # times the step of Newton's method, within which the solution is looked for


def _with_slope(ar: Tools, function: Fixed, x: Model) -> tuple[Model, Model]:
    dual = Dual(ar)
    if isinstance(both := function(dual, dual.pair(x, ar.integer(1))), Infinity):
        raise Unresolved("it is infinite")
    return ar.lifted(dual.value(both)), ar.lifted(dual.slope(both))


def _curve(ar: Tools, poly: arb_poly, error: arb) -> Model:
    return Model(ar.block, poly, error, spans.EVERYTHING)


def _guess(ar: Tools, function: Fixed, start: arb) -> tuple[arb_poly, Model, arb]:
    """Newton's method, on which nothing rests: a polynomial, the function along it, the step."""
    poly, before = arb_poly([start.mid()]), spans.INFINITY
    while True:
        residual, slope = _with_slope(ar, function, _curve(ar, poly, arb(0)))
        step = residual / slope
        size, wanted = spans.largest(step.span), norm(poly.right_shift(1))
        is_done = size < wanted * power_of_two(-ar.block.bits) or norm(step.poly) < 2 * step.error
        if is_done or not 2 * size < before:
            return poly, residual, size
        poly, before = arb_poly([c.mid() for c in (poly - step.poly).coeffs()]), size


def solution(ar: Tools, function: Fixed, start: Enclosure, span: Span, within: Span) -> Model:
    """`function` has one zero `within` a range at each point of the block, and `span` holds it.

    If its slope is steep enough in a band about a polynomial, it changes sign across that band.
    """
    with suppress(Unresolved, DomainError):
        poly, residual, step = _guess(ar, function, arb(collapsed(start)))
        width = (_MARGIN * step + norm(poly) * power_of_two(-4 * ar.block.bits)).upper()
        band = _curve(ar, poly, width)
        if less(within[0], band.low) is YES and less(band.high, within[1]) is YES:
            flatness = spans.largest((1 / _with_slope(ar, function, band)[1]).span)
            error = (spans.largest(residual.span) * flatness).upper()
            if less(error, width) is YES:
                return Model(ar.block, poly, error, span)
    return ar.ranging(span)
