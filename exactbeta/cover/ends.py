"""The rules that rest on closed forms: a series at an end, its total, and an identity."""

from functools import partial
from typing import Any

from flint import arb

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic, with_series
from exactbeta.arithmetic.asymptotic.integrals import total_from
from exactbeta.arithmetic.asymptotic.numbers import LEAST_START, Early, Series
from exactbeta.arithmetic.asymptotic.powers import FLAT, LINEAR, plus
from exactbeta.arithmetic.asymptotic.tail import Tail, tail_of
from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.exact.arithmetic import Exact, exact_value
from exactbeta.arithmetic.exact.forms import ZERO, Value, evaluate_form
from exactbeta.arithmetic.exact.fractions import Fraction
from exactbeta.arithmetic.exact.symbols import (
    COUNT,
    DISTANCE,
    RATE,
    REAL,
    WithSymbols,
    symbol,
    symbols_in,
)
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.kernels.balls import Scalar
from exactbeta.kernels.truth import YES, at_most
from exactbeta.primitives.offset import collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity
from exactbeta.support import limits
from exactbeta.support.errors import Unresolved

from .cells import LEFT, Cell, Cover, Fact
from .curve import Curve
from .rules import fact_of, is_zero, modelled, variable

SERIES, SERIES_MODEL, IDENTITY = "series", "series model", "identity"
_IDENTITY_DIGITS = limits.BUDGET // 100  # an identity that needs a longer form is not looked for
_SHORT_DIGITS = limits.BUDGET // 30  # a total needs only the ball of a longer constant


def _nearest_n(cell: Cell, end: Scalar, way: int) -> Scalar:
    inner = cell.span[way == LEFT]
    return inner * way if spans.is_infinite(end) else 1 / ((end - inner) * way)


def start_of(cell: Cell, end: Scalar, way: int) -> int:
    """A whole number that n is at least, all over a cell that lies before this end."""
    n = _nearest_n(cell, end, way)
    least = spans.outward((n, n))[0]
    if least is None or at_most(LEAST_START, least) is not YES:
        raise Early
    return int(least.floor())


def _expanded(curve: Curve, end: Scalar, way: int, ar: Asymptotic) -> Series | Infinity:
    x = ar.n * way if spans.is_infinite(end) else curve.form_of(end) - way / ar.n
    value = curve.formula(ar)(ar, x)
    return value if isinstance(value, Infinity) else ar.lifted(value)


def by_series(cover: Cover, cell: Cell, way: int, depth: int, is_endless: bool) -> None:
    """Expand the function at one end of the cell, or out to infinity on that side.

    Raises `Early` if the cell is too wide, `Deeper` if the terms cancel, and `NoExpansion`.
    """
    assert is_endless or not cell.is_whole
    end = spans.INFINITY * way if is_endless else cell.end(way)

    def expand(ar: Asymptotic) -> Tail | Infinity:
        value = _expanded(cover.curve, end, way, ar)
        return value if isinstance(value, Infinity) else tail_of(ar, value, end, way)

    found = with_series(expand, depth, start_of(cell, end, way), cell.is_whole)
    if isinstance(found, Infinity):
        cell.learn(fact_of(SERIES, found))
    else:
        cell.tail = found
        by_tail(cover, cell)


def by_series_total(cover: Cover, cell: Cell, way: int, depth: int) -> None:
    """Likewise, for the sum or the integral over a cell at one of its own ends."""
    end = cell.end(way)
    assert spans.is_infinite(end) or not cell.is_whole
    start, expand = start_of(cell, end, way), partial(_expanded, cover.curve, end, way)
    found = with_series(expand, depth, start, cell.is_whole, _SHORT_DIGITS)
    if isinstance(found, Infinity):
        cell.total = found
    else:
        cell.tail = Tail(end, way, start, ZERO, found)
        by_tail_total(cell)


def by_tail_total(cell: Cell) -> None:
    """Beside a finite end, dx is dn/n^2."""
    tail = cell.tail
    assert tail is not None and cell.is_at_end and not tail.base
    series, n = tail.rest, arb(_nearest_n(cell, tail.end, tail.way))
    by = plus(FLAT, LINEAR, 0 if spans.is_infinite(tail.end) else -2)

    def add_up(ar: Asymptotic) -> arb | Infinity:
        later = Series(ar, series.terms, series.rests).shifted(by, series.scale)
        return total_from(later, n, cell.is_whole)

    cell.total = with_series(add_up, 0, max(start_of(cell, tail.end, tail.way), tail.start))


def by_tail(cover: Cover, cell: Cell) -> None:
    """The range of the cell's series, from the cell's inner end on."""
    tail = cell.tail
    assert tail is not None
    if tail.rest.top() is None:
        return cell.learn(fact_of(SERIES, evaluate_form(tail.base, BALL)))
    start = max(start_of(cell, tail.end, tail.way), tail.start)
    (low, high), side, trend = tail.bounds(start)
    base = collapsed(evaluate_form(tail.base, BALL))
    fact = Fact(SERIES, (base + low, base + high), 0 if tail.base else side)
    if cell.is_at_end and trend == -1:
        fact = fact._replace(limit=base, approach=side)
        if side and tail.way in cell.beside and _is_joined(cover, tail):
            cell.exceeds[tail.way] = side
    elif cell.is_at_end and trend == 1 and side:
        fact = fact._replace(limit=spans.INFINITY * side, approach=-side)
    cell.learn(fact)


def _is_joined(cover: Cover, tail: Tail) -> bool:
    """Whether the value at the end is exactly the limit there."""
    end = cover.curve.form_of(tail.end)
    try:
        return is_zero(cover.curve.exactly(lambda function, ar: function(ar, end) - tail.base))
    except Unresolved:
        return False


def by_tail_model(cell: Cell, bits: int) -> None:
    """The model of the cell's series, in which all that cancels has cancelled."""
    tail = cell.tail
    assert tail is not None

    def function(ar: Arithmetic[Any], x: Any) -> Any:
        assert isinstance(ar, Models)
        n = x * tail.way if spans.is_infinite(tail.end) else 1 / ((tail.end - x) * tail.way)
        return tail.model(ar, n)

    ar = Models(bits)
    if (value := modelled(function, ar, variable(ar, cell))) is not None:
        cell.learn(fact_of(SERIES_MODEL, value))


def _any_member(cover: Cover, cell: Cell) -> Value:
    """A closed form with a symbol in it, which takes at least all the values in the cell."""
    low, high = cell.anchors
    if cell.is_finite and not cell.is_whole:
        first, last = cover.curve.form_of(low), cover.curve.form_of(high)
        return first + (last - first) * symbol("#", RATE)
    step = symbol("#", COUNT if cell.is_whole else DISTANCE)
    if not spans.is_infinite(low):
        return cover.curve.form_of(low) + step
    if not spans.is_infinite(high):
        return cover.curve.form_of(high) - step
    return symbol("#", REAL)


def by_identity(cover: Cover, cell: Cell) -> None:
    """The function's closed form may be free of its variable. Raises `Refused` if it has none."""

    def simplified(ar: Exact) -> Value:
        form: Value = cover.curve.formula(ar)(ar, _any_member(cover, cell))
        if isinstance(form, Infinity) or not any(symbols_in(form)):
            return form
        fraction = Fraction(form)
        return fraction.form(fraction.above) / fraction.form(fraction.below)

    form = exact_value(simplified, _IDENTITY_DIGITS, WithSymbols)
    if isinstance(form, Infinity) or not any(symbols_in(form)):
        cell.learn(fact_of(IDENTITY, evaluate_form(form, BALL)))
