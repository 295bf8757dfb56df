"""What the models of the primitives are made with."""

from collections.abc import Callable
from typing import Any

from flint import arb, arb_poly, arb_series, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.kernels.balls import HALF, ONE, ZERO, Scalar
from exactbeta.primitives.elementary import LOG, POWER, STEP
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Formula, Infinity, Primitive, sign
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import function_cost, spend

from . import spans
from .numbers import Block, Model, Scaled, Value, series_of, side_of, span_of
from .spans import Span

STEP_COST = 15  # nominal microseconds of Python for one operation on models
_NOISY = 16  # a model is coarse unless its values are this many times its error
_MULTIPLIED = 8  # whole powers up to this are multiplied out


def varies(x: object) -> bool:
    return type(x) is Model or type(x) is Scaled


def expanded(x: Value) -> Model | Scalar:
    return x.expanded() if type(x) is Scaled else x if type(x) is Model else collapsed(x)


class Tools(Arithmetic[Value]):
    """Over one block. Series are cut where their terms fall below about 2^-bits of the first."""

    varies = staticmethod(varies)

    def __init__(self, bits: int, depth: int = 0) -> None:
        self.block = Block(bits, depth)

    def variable(self, centre: Scalar, half: Scalar, span: Span, is_whole: bool) -> Model:
        """centre + half t, at the whole numbers of `span`, or strictly inside it."""
        return Model(self.block, arb_poly([centre, half]), arb(0), span, not is_whole, is_whole)

    def closed(self, low: Scalar, high: Scalar) -> Model:
        """The variable from low to high, both included."""
        line = arb_poly([(low + high) / 2, (high - low) / 2])
        return Model(self.block, line, arb(0), (low, high))

    def add(self, x: Any, y: Any) -> Any:
        return x + y if varies(x) or varies(y) else BALL.add(x, y)

    def is_whole(self, x: Value) -> bool:
        if type(x := expanded(x)) is not Model:
            return BALL.is_whole(x)
        if not x.is_whole and (varies(below := self.floor(x)) or not sign(x - below)):
            raise Unresolved("a value inside it cannot be told from a whole number")
        return x.is_whole

    def is_linear(self, x: Value) -> bool:
        return type(x) is Model and len(x.poly) <= 2 and x.error.is_zero()

    def absolute(self, x: Value) -> Value:
        if type(x) is Scaled:
            return Scaled(expanded(self.absolute(x.factor)), x.exponent)
        if type(x) is not Model or x.side():
            return super().absolute(x)
        return Model.ranging(self.block, (ZERO, spans.greatest(-x.low, x.high)), False, x.is_whole)

    def minimum(self, x: Value, y: Value) -> Value:
        try:
            return super().minimum(x, y)
        except Unresolved:
            low, high = map(spans.least, span_of(x), span_of(y))
            is_whole = all(
                (type(z) is Model and z.is_whole) or (type(z) is fmpq and z.q == 1) for z in (x, y)
            )
            return Model.ranging(self.block, (low, high), False, is_whole)

    def alternating(self, count: Value) -> Value:
        if not varies(count):
            return super().alternating(count)
        if (spacing := self.block.spacing) is not None and self.is_linear(count):
            line = self.lifted(count).poly  # it is whole at each member, and so is its step
            first, step = line(spacing / 2 - 1).unique_fmpz(), (line[1] * spacing).unique_fmpz()
            if first is not None and step is not None and step % 2 == 0:
                return -ONE if first % 2 else ONE
        return Model.ranging(self.block, (-ONE, ONE), False, True)

    def with_sign(self, x: Value, side: int) -> Value:
        if not varies(x) or side_of(x):
            return x
        x = self.lifted(x)
        span = (ZERO, 2 * x.high) if side > 0 else (2 * x.low, ZERO)  # it reaches neither
        return Model(self.block, x.poly, x.error, span, is_open=True)

    def ranging(self, span: Span, is_whole: bool = False) -> Model:
        return Model.ranging(self.block, span, False, is_whole)

    def within(self, x: Value, span: Span) -> Model:
        """The same model, given a better range."""
        x = self.lifted(x)
        return Model(self.block, x.poly, x.error, span)

    def truncated(self, x: Value) -> Model:
        """The same model, where the radius of its constant term is not rounding, but error."""
        x = self.lifted(x)
        doubt = x.poly[0].rad()
        poly = x.poly.right_shift(1).left_shift(1) + x.poly[0].mid()
        self.block.is_coarse |= _NOISY * doubt > spans.largest(x.span)
        return Model(self.block, poly, x.error + doubt, x.span)

    def span(self, x: Value) -> Span:
        return span_of(x)

    def exact_span(self, x: Value) -> Span:
        return spans.exact(span_of(x))

    def hull(self, x: Value) -> arb:
        return spans.hull(span_of(x))

    def middle(self, x: Value) -> Scalar:
        """About its value at the centre of the block."""
        return self.lifted(x).poly[0].mid() if isinstance(x, Model | Scaled) else collapsed(x)

    def span_by(self, rising: Callable[[Scalar], Scalar], x: Value) -> Span:
        low, high = span_of(x)
        return rising(low), rising(high)

    def span_by_ends(self, primitive: Primitive, *args: Value) -> Span:
        """The range of a primitive that rises or falls with each argument."""
        ends: list[Scalar] = []
        for corner in (0, 1):
            point = [
                span_of(x)[corner ^ (way < 0)]
                for x, way in zip(args, primitive.monotone, strict=True)
            ]
            is_inside = all(arb(x).is_finite() for x in point) and primitive.is_defined(*point)
            try:
                end = collapsed(primitive.ball(*point)) if is_inside else arb("nan")
            except Unresolved:
                end = arb("nan")
            ends.append(end if arb(end).is_finite() else primitive.bounds[corner])
        return ends[0], ends[1]

    def by_range(self, *args: Value, primitive: Primitive) -> Model:
        """The default: no series, and a range if the record gives one."""
        if not primitive.monotone:
            raise Unresolved(f"{primitive.name} has no bound over a range")
        spend(10 * STEP_COST)  # for two values, which count nothing themselves at few digits
        return self.ranging(self.span_by_ends(primitive, *args))

    def by_series(
        self,
        x: Value,
        series: Callable[[arb_series], arb_series],
        radius: Callable[[arb], arb],
        tail: Callable[[arb, arb, int], arb],
        span: Span,
        is_open: bool = False,
    ) -> Model:
        """A function from its Taylor series about the centre c of x.

        The series converges within `radius(c)`, and `tail(c, h, n)` bounds its terms from the nth
        on, for n >= 3, at a distance of up to h.
        """
        x = self.lifted(x)
        centre = x.poly[0].mid()
        reach = (x.sway + x.error + x.poly[0].rad()).upper()
        if not (terms := self.block.terms(reach / radius(centre).max(0))):
            return Model.ranging(self.block, span, is_open)
        outer = arb_poly(series(series_of(arb_poly([centre, 1]), terms)).coeffs())
        spend(terms * function_cost(ctx.prec) * 3)
        value = (x - centre).composed(outer)
        return Model(
            self.block, value.poly, value.error + tail(centre, reach, terms), span, is_open
        )

    def by_integral(
        self, x: Value, at: Callable[[Scalar], Enclosure], slope: Formula, span: Span
    ) -> Model:
        """A function from its value `at` a point and its slope, which is a formula."""

        def expansion(centre: fmpq, half: fmpq) -> tuple[arb_poly, arb]:
            inner = self.variable(centre, half, (centre - half, centre + half), False)
            rate = self.lifted(slope(self, inner))
            start = arb(collapsed(at(centre)))
            return (rate.poly * arb(half)).integral() + start, rate.error * half

        return self.by_expansion(x, expansion, span)

    def by_expansion(
        self, x: Value, expansion: Callable[[fmpq, fmpq], tuple[arb_poly, arb]], span: Span
    ) -> Model:
        """A function from `expansion(c, h)`: a polynomial in t and its error, at c + h t."""
        x = self.lifted(x)
        low, high = spans.outward(x.span)
        if low is None or high is None or low == high:
            return self.ranging(span)
        centre, half = (low + high) / 2, (high - low) / 2
        poly, error = expansion(centre, half)
        if not error.is_finite():
            return self.ranging(span)
        value = ((x - centre) / half).composed(poly)
        return Model(self.block, value.poly, value.error + error, span)

    def lifted(self, x: Value) -> Model:
        if type(x := expanded(x)) is Model:
            return x
        return Model(self.block, arb_poly([x]), arb(0), (x, x), False, type(x) is fmpq and x.q == 1)

    def exp(self, x: Value) -> Scaled:
        x = self.lifted(x)
        return Scaled(ONE, x)

    def log(self, x: Value) -> Value:
        if type(x) is Scaled:
            return x.exponent + self[LOG](x.factor)
        assert type(x) is Model
        return x.log()

    def power(self, x: Value, y: Value) -> Value:
        if type(x) is Scaled and not varies(y):
            return Scaled(expanded(self[POWER](x.factor, y)), x.exponent * y)
        if type(x) is Model and type(y) is fmpq and y.q == 1:
            if y < 0:
                return self.power(x.reciprocal(), -y)
            is_steep = y > self.block.order or 4 * x.low > x.high
            if y <= _MULTIPLIED or not (x.low > 0 and is_steep):
                return self._whole_power(x, int(y.p))
        return self.exp(y * self[LOG](x))

    def _whole_power(self, x: Model, count: int) -> Value:
        if count < 2:
            return x if count else ONE
        if count.bit_length() > 4000:
            raise Unresolved("a power is too high")
        value = x
        for bit in f"{count:b}"[1:]:
            square = value * value
            span = spans.greatest(square.low, ZERO), square.high
            is_open = square.is_open and value.side() != 0
            value = Model(self.block, square.poly, square.error, span, is_open, x.is_whole)
            value = value * x if bit == "1" else value
        return value

    def step(self, x: Value) -> Value:
        if not varies(x := x.factor if type(x) is Scaled else x):
            return STEP.ball(x)
        low, high = (x := self.lifted(x)).tight_span()
        if x.side() < 0 or high < 0:
            return ZERO
        if x.side() or low >= 0:
            return ONE
        self.block.jumps = [*self.block.jumps, x]
        return self.ranging((ZERO, ONE), is_whole=True)

    def one_of(self, x: Value, y: Value) -> Value:
        if isinstance(x, Infinity) or isinstance(y, Infinity):
            return super().one_of(x, y)
        is_whole = self.lifted(x).is_whole and self.lifted(y).is_whole
        return self.ranging(spans.holding([*span_of(x), *span_of(y)]), is_whole)

    def floor(self, x: Value) -> Value:
        x = self.lifted(x)
        if x.is_whole:
            return x
        span, ends = (x.low - 1, x.high), spans.outward(x.span)
        if ends[0] is not None and ends[1] is not None:
            low, high = span = fmpq(ends[0].floor()), fmpq(ends[1].floor())
            if high == low or (x.is_open and ends[1] == low + 1):
                return low
            if high == low + 1 and not varies(is_past := self.step(x - high)):
                return low + is_past
        self.block.is_coarse = True
        return Model(self.block, x.poly - arb(HALF), x.error + HALF, span, False, True)
