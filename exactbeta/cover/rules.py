"""The rules that prove a fact on a point or on a block. One that fails changes nothing.

A value that does not exist at a point is an error. Over a block, it only makes the rule fail.
"""

from collections.abc import Callable, Iterable
from functools import partial

from flint import arb_poly, fmpq

from exactbeta.arithmetic.dual import Chords, slope_of
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.continuous import Continuous
from exactbeta.arithmetic.model.numbers import Block, Model, Scaled, Value, norm, side_of
from exactbeta.kernels.balls import Scalar, plus_minus
from exactbeta.kernels.truth import YES, less
from exactbeta.primitives.body import Fixed
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity, N
from exactbeta.support.errors import DomainError, NoModel, Refused
from exactbeta.support.work import OutOfWork

from .cells import LEFT, RIGHT, Cell, Cover, Fact
from .curve import Curve

VALUES, MODEL = "values", "model"
_SLOPE_BITS = 12  # of the models that only have to show a sign, or that there is no jump


def scalar(value: Enclosure | Infinity) -> Scalar:
    return spans.INFINITY * value.direction if type(value) is Infinity else collapsed(value)


def is_zero(value: Enclosure | Infinity) -> bool:
    return spans.is_zero(scalar(value))


def fact_of(rule: str, value: Value | Infinity) -> Fact:
    """From a model over a cell, or the one value that the function has there."""
    if isinstance(value, Model | Scaled):
        return Fact(rule, value.span, side_of(value), model=value)
    end = scalar(value)
    return Fact(rule, (end, end), value=value, is_finite=not isinstance(value, Infinity))


def by_value(cover: Cover, cell: Cell, exactly: bool = False) -> None:
    assert cell.point is not None
    cell.learn(fact_of(VALUES, cover.curve.at(cell.point, exactly)))


def by_values(cover: Cover, cell: Cell, single: Callable[[list[Scalar]], Iterable[int]]) -> None:
    """Each whole number in turn. Those at the indexes that `single` picks become points."""
    first, last = cell.counts
    values = cover.curve.run(first, last)
    scalars, rest = [*map(scalar, values)], cell
    for index in sorted({*single(scalars)}):
        if rest.point is None:
            rest = rest.cut(fmpq(first + index))[-1]
    for piece in cell.pieces():
        start, stop = (count - first for count in piece.counts)
        if start == stop:
            piece.learn(fact_of(VALUES, values[start]))
        else:
            span = spans.holding(scalars[start : stop + 1])
            piece.learn(Fact(VALUES, span, is_finite=spans.largest(span).is_finite()))


def variable(ar: Models, cell: Cell) -> Model:
    """It runs from one end of the cell to the other as t runs from -1 to 1."""
    if not cell.is_finite:
        return Model.ranging(ar.block, cell.span, not cell.is_whole, cell.is_whole)
    centre, half = (cell.low + cell.high) / 2, (cell.high - cell.low) / 2
    if cell.is_whole and cell.point is None:
        ar.block.spacing = 1 / half
    return ar.variable(centre, half, cell.span, cell.is_whole)


def modelled(function: Fixed, ar: Arithmetic[N], x: N) -> N | Infinity | None:
    """None if the block is too wide to tell, or has points without a value."""
    try:
        value: N | Infinity = function(ar, x)
    except (OutOfWork, NoModel):
        raise
    except (Refused, DomainError):
        return None
    return value


def by_model(cover: Cover, cell: Cell, bits: int, depth: int = 0) -> Value | Infinity | None:
    ar = Models(bits, depth)
    if (value := modelled(cover.curve.function, ar, variable(ar, cell))) is not None:
        cell.learn(fact_of(MODEL, value))
    return value


def by_expanding(cell: Cell) -> Model | None:
    """The cell's model, with its exponential multiplied out."""
    model = cell.fact and cell.fact.model
    if type(model) is Scaled:
        cell.learn(fact_of(MODEL, model := model.expanded()))
    return model if type(model) is Model else None


def _in_source(cell: Cell) -> tuple[Model | Scaled, Scalar, Scalar]:
    """The model that the cell was cut from, and the cell's ends as values of that model's t."""
    assert cell.source is not None
    model, low, high = cell.source
    twice_centre, length = low + high, high - low
    return model, (2 * cell.low - twice_centre) / length, (2 * cell.high - twice_centre) / length


def by_restriction(cell: Cell, block: Block | None = None) -> Value:
    """The model that the cell was cut from holds on it too."""
    model, first, last = _in_source(cell)
    part = model.restricted(
        block or model.block, arb_poly([(first + last) / 2, (last - first) / 2])
    )
    cell.learn(fact_of(MODEL, part))
    return part


def by_convexity(cell: Cell) -> None:
    """Where the polynomial that a cell was cut from is monotonic, it lies between its ends.

    If its second derivative is never 0, the slope need only be tested at those ends.
    """
    model, first, last = _in_source(cell)
    assert type(model) is Model
    low = high = model.poly(first)
    if cell.low is not cell.high:
        slope, other = model.poly.derivative(), model.poly(last)
        bend = slope.derivative()
        is_convex = not (bend[0] + plus_minus(norm(bend.right_shift(1)))).contains(0)
        if not (is_convex and less(0, slope(first) * slope(last)) is YES):
            return
        low, high = low.min(other), high.max(other)
    cell.learn(Fact(MODEL, (low - model.error, high + model.error)))


def is_continuous(function: Fixed, low: Scalar, high: Scalar) -> bool:
    """From low to high, both included. False proves nothing."""
    ar = Continuous(_SLOPE_BITS)
    value = modelled(function, ar, ar.closed(low, high))
    return value is not None and not isinstance(value, Infinity)


def _derivative(function: Fixed, times: int) -> Fixed:
    return partial(slope_of, _derivative(function, times - 1)) if times else function


def _derivative_at(curve: Curve, x: Scalar, times: int) -> Enclosure | Infinity:
    return curve.exactly(lambda function, ar: _derivative(function, times)(ar, curve.form_of(x)))


def by_slope(cover: Cover, cell: Cell, order: int = 1, level: int = LEFT) -> None:
    """A continuous function whose slope has one sign lies between its values at the two ends.

    The slope has one sign if the derivative of this order has, and all those before it are exactly
    0 at the `level` end. So x - sin(x) rises from 0.
    """
    if len(cell.beside) != 2:
        return
    low, high = cell.anchors

    ar, curve = Models(_SLOPE_BITS), cover.curve
    x = ar.variable((low + high) / 2, (high - low) / 2, (low, high), False)
    slope = modelled(_derivative(curve.function, order), ar, x)
    if slope is None or isinstance(slope, Infinity) or not (way := side_of(slope)):
        return
    end = high if level == RIGHT else low
    for times in range(1, order):
        if not is_zero(_derivative_at(curve, end, times)):
            return
        way *= -level
    if is_continuous(_derivative(curve.function, order - 1), low, high):
        cell.exceeds = {LEFT: way, RIGHT: -way}


def by_slope_over(function: Fixed, ar: Models, x: Model, cell: Cell) -> None:
    """x runs over the cell and its ends. Where there is a slope there is no jump."""
    dual = Chords(ar)
    both = modelled(function, dual, dual.pair(x, ar.integer(1)))
    if both is not None and not isinstance(both, Infinity):
        cell.learn(fact_of(MODEL, dual.value(both))._replace(model=None))
        if trend := side_of(dual.slope(both)):
            cell.trend, cell.exceeds = trend, {LEFT: trend, RIGHT: -trend}


def by_monotony(cover: Cover, cell: Cell) -> None:
    """For a block of real numbers between two points."""
    ar = Models(_SLOPE_BITS)
    by_slope_over(cover.curve.function, ar, ar.closed(cell.low, cell.high), cell)
