"""The numbers of the model arithmetic, and their sums and products. docs/proofs.md has the bounds.

The block's variable is t, from -1 to 1. Coefficients are balls, and a model holds for some
polynomial with its coefficients in them.
"""

import math
from typing import TypeAlias, final

from flint import arb, arb_poly, arb_series, ctx, fmpq

from exactbeta.kernels.balls import ONE, ZERO, Scalar, magnitude, power_of_two
from exactbeta.primitives.offset import Enclosure, Offset, collapsed
from exactbeta.primitives.protocol import sign
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import function_cost, product_cost, spend

from . import spans
from .spans import INFINITY, Span

_NOTHING = arb(0)
_SLACK = 1 + arb(2) ** -25  # makes a bound strict
# A series is worth its terms while its argument moves by less than this share of its radius;
# at 1/3, a block that ends at twice its start, each term gains a bit and a half.
QUICK, SLOW = 0.4, 0.7
_TINY_RATIO = 1e-300  # below it a float has no logarithm to rely on
_STEEP = 8  # nats across a block from which an exponential is better left unexpanded


class Block:
    """What the models over one block share: how far their series go, and what they met."""

    is_line = True  # whether a polynomial's value at t is the model's, as in one variable

    def __init__(self, bits: int, depth: int = 0) -> None:
        """`depth` more bits cancel in exponents, before they are expanded."""
        self.bits, self.order = bits, bits * 3 // 4 + 6
        self.deepen(depth)
        self.exponential_order = bits * 3 // 4 + 24
        self.is_coarse = False  # some part jumps, has only a range, or has a slow series
        self.jumps: list[Model] = []  # where one of these is 0, a part jumps
        self.spacing: Scalar | None = None  # in t, if the members are the middles of equal parts

    def deepen(self, depth: int) -> None:
        self.order += (self.bits + depth) * 3 // 4 - self.bits * 3 // 4
        self.bits += depth

    def terms(self, ratio: arb) -> int:
        """How many terms a series needs, if each is `ratio` times the last; 0 if it is useless."""
        if not ratio < QUICK:
            self.is_coarse = True
            return min(self.order, 8) if ratio < SLOW else 0
        gain = max(-math.log2(max(float(ratio), _TINY_RATIO)), -magnitude(ratio))
        return min(self.order, int(self.bits / gain) + 3)


def norm(poly: arb_poly) -> arb:
    """A bound on the polynomial for |t| <= 1."""
    return sum(map(abs, poly.coeffs()), _NOTHING)


def series_of(poly: arb_poly, length: int) -> arb_series:
    if ctx.cap < length:
        ctx.cap = length  # the scope puts it back
    spend(length * (2 + length / 8) * product_cost(ctx.prec) + function_cost(ctx.prec))
    return arb_series(poly, prec=length)


@final
class Model:
    """A function f with |f - poly| <= error on the block, and low <= f <= high.

    `is_whole` says that its values are whole, and `is_open` that it reaches neither low nor high.
    """

    __slots__ = ("block", "error", "high", "is_open", "is_whole", "low", "poly", "sway")

    def __init__(
        self,
        block: Block,
        poly: arb_poly,
        error: arb,
        span: Span,
        is_open: bool = False,
        is_whole: bool = False,
    ) -> None:
        low, high = span
        sway = norm(poly.right_shift(1))  # how far the polynomial strays from its centre
        reach = (sway + error) * _SLACK
        if not reach.is_finite() or not poly[0].is_finite() or error > high - low:
            whole = spans.hull(span)
            poly, sway = arb_poly([whole.mid() if whole.is_finite() else 0]), _NOTHING
            error = whole.rad() if whole.is_finite() else INFINITY
        else:
            if not (below := poly[0] - reach) <= low and (below > low or not arb(low).is_finite()):
                low, is_open = below, is_open and reach > 0
            if not (above := poly[0] + reach) >= high and (
                above < high or not arb(high).is_finite()
            ):
                high, is_open = above, is_open and reach > 0
        self.block, self.poly, self.error, self.sway = block, poly, error, sway
        self.low, self.high, self.is_open, self.is_whole = low, high, is_open, is_whole

    @classmethod
    def ranging(
        cls, block: Block, span: Span, is_open: bool = False, is_whole: bool = False
    ) -> "Model":
        """One of which only the range is known."""
        block.is_coarse |= not arb(span[1] - span[0]) < power_of_two(-ctx.prec // 2)
        return cls(block, arb_poly([]), INFINITY, span, is_open, is_whole)

    def __str__(self) -> str:
        return f"from {arb(self.low).str(6, radius=False)} to {arb(self.high).str(6, radius=False)}"

    @property
    def span(self) -> Span:
        return self.low, self.high

    @property
    def size(self) -> int:
        return magnitude(self.poly[0])

    def tight_span(self) -> Span:
        """A monotonic polynomial lies between its ends."""
        slope = self.poly.derivative()
        if not (self.block.is_line and abs(slope[0]) > norm(slope.right_shift(1))):
            return self.span
        first, last = self.poly(-1), self.poly(1)
        low, high = first.min(last) - self.error, first.max(last) + self.error
        return low if low > self.low else self.low, high if high < self.high else self.high

    def side(self) -> int:
        """The sign, or 0 if it is not known."""
        if self.low > 0 or (self.is_open and self.low >= 0):
            return 1
        return -1 if self.high < 0 or (self.is_open and self.high <= 0) else 0

    def sign(self) -> int:
        if (side := self.side()) or (spans.is_zero(self.low) and spans.is_zero(self.high)):
            return side
        raise Unresolved("a sign or a comparison inside it stays undecided")

    def __neg__(self) -> "Model":
        span = -self.high, -self.low
        return Model(self.block, -self.poly, self.error, span, self.is_open, self.is_whole)

    def __add__(self, other: "Value | int") -> "Model":
        if type(other) is Model:
            poly, error = self.poly + other.poly, self.error + other.error
            span = self.low + other.low, self.high + other.high
            is_open, is_whole = self.is_open or other.is_open, other.is_whole
        elif (c := _constant(other)) is not None:
            poly, error, span = self.poly + arb(c), self.error, (self.low + c, self.high + c)
            is_open, is_whole = self.is_open, type(c) is fmpq and c.q == 1
        else:
            return NotImplemented
        return Model(self.block, poly, error, span, is_open, is_whole and self.is_whole)

    def __mul__(self, other: "Value | int") -> "Model":
        if type(other) is Model:
            order, poly = self.block.order, self.poly * other.poly
            spend(len(self.poly) * (1 + len(other.poly) / 8) * product_cost(ctx.prec))
            error = _NOTHING if self.error.is_zero() else self.error * spans.largest(other.span)
            if not other.error.is_zero():
                error += (abs(self.poly[0]) + self.sway) * other.error
            if len(poly) > order:
                poly, error = poly.truncate(order), error + norm(poly.right_shift(order))
            span, is_whole = spans.product(self.span, other.span), other.is_whole
            is_open = (self.is_open and other.side() != 0) or (other.is_open and self.side() != 0)
        elif (c := _constant(other)) is not None:
            poly, error = self.poly * arb(c), self.error * abs(arb(c))
            span, is_whole = spans.product(self.span, (c, c)), type(c) is fmpq and c.q == 1
            is_open = self.is_open and (c > 0 or c < 0)
        else:
            return NotImplemented
        return Model(self.block, poly, error, span, is_open, is_whole and self.is_whole)

    def __sub__(self, other: "Value | int") -> "Model":
        return self + -other

    def __rsub__(self, other: "Value | int") -> "Model":
        return -self + other

    def __truediv__(self, other: "Value | int") -> "Model":
        return self * (ONE / other)

    def __rtruediv__(self, other: Enclosure | int) -> "Model":
        return self.reciprocal() * other

    __radd__ = __add__
    __rmul__ = __mul__

    def _terms(self) -> int:
        """For a function whose only singularity is at 0."""
        terms = self.block.terms((self.sway + self.error) / abs(self.poly[0]))
        return terms and min(max(terms * (len(self.poly) - 1), len(self.poly)), self.block.order)

    def reciprocal(self) -> "Model":
        if self.sign() < 0:
            return -(-self).reciprocal()
        span = 1 / self.high, (1 / self.low if self.low > 0 else INFINITY)
        if not (terms := self._terms()):
            return Model.ranging(self.block, span, self.is_open)
        poly, floor = arb_poly((1 / series_of(self.poly, terms)).coeffs()), self.poly[0] - self.sway
        error = norm((self.poly * poly).right_shift(terms)) + self.error / (floor - self.error)
        return Model(self.block, poly, error / floor, span, self.is_open)

    def log(self) -> "Model":
        span = (arb(self.low).log() if self.low > 0 else -INFINITY), arb(self.high).log()
        if not (terms := self._terms()):
            return Model.ranging(self.block, span, self.is_open)
        terms = max(terms, 2)
        poly, floor = arb_poly(series_of(self.poly, terms).log().coeffs()), self.poly[0] - self.sway
        residual = norm(
            (self.poly * poly.derivative() - self.poly.derivative()).right_shift(terms - 1)
        )
        error = residual / terms / floor + self.error / (floor - self.error)
        return Model(self.block, poly, error, span, self.is_open)

    def exp(self) -> "Model":
        span = _exp_of_end(self.low, ZERO), _exp_of_end(self.high, INFINITY)
        terms, slope = self.block.exponential_order, self.poly.derivative()
        steepness = norm(slope)
        if not (steepness < terms / 2 and self.error < 1) or self.size > ctx.prec:
            return Model.ranging(self.block, span, self.is_open)
        if self.sway < 0.1:
            terms = min(terms, max(self.block.terms(self.sway) * (len(self.poly) - 1), 3))
        poly = arb_poly(series_of(self.poly, terms).exp().coeffs())
        error = norm((slope * poly).right_shift(terms - 1)) / (terms - 1 - steepness).max(0)
        error += self.sway.exp() * poly[0] * self.error.expm1()
        return Model(self.block, poly, error, span, self.is_open)

    def restricted(self, block: Block, part: arb_poly) -> "Model":
        """The model of a part of the block, where t is the polynomial `part` of a new variable."""
        poly, error = self.poly(part), self.error
        spend(len(poly) ** 2 / 4 * product_cost(ctx.prec))
        length = max(len(poly) * 3 // 4, 3)
        if (rest := norm(poly.right_shift(length))) < error:  # the last terms have faded
            poly, error = poly.truncate(length), error + rest
        return Model(block, poly, error, self.span, self.is_open, self.is_whole)

    def composed(self, outer: arb_poly) -> "Model":
        """A polynomial of this model, by Horner's rule."""
        if len(self.poly) <= 2 and self.error.is_zero():
            return Model(self.block, outer(self.poly), _NOTHING, spans.EVERYTHING)
        total = self * 0
        for coefficient in reversed(outer.coeffs()):
            total = total * self + coefficient
        return total


def _constant(x: object) -> Scalar | None:
    if type(x) is fmpq or type(x) is arb:
        return x
    return fmpq(x) if type(x) is int else collapsed(x) if type(x) is Offset else None


def _exp_of_end(end: Scalar, default: Scalar) -> Scalar:
    """Arb gives up on an exponent that is far longer than the precision, as at a far block."""
    if spans.is_zero(end):
        return ONE
    end = spans.above(end) if default is INFINITY else spans.below(end)
    if default is INFINITY and end < -(1 << 40):
        end = arb(end).upper().max(-(arb(2) ** ctx.prec))
    value = arb(end).exp()
    return value if value.is_finite() and value > 0 else default


@final
class Scaled:
    """factor * e^exponent. Products add the exponents, so steep ones cancel unexpanded."""

    __slots__ = ("_expanded", "exponent", "factor")

    def __init__(self, factor: Model | Scalar, exponent: Model) -> None:
        self.factor, self.exponent = factor, exponent
        self._expanded: Model | None = None

    def __str__(self) -> str:
        return str(self.expanded())

    @property
    def block(self) -> Block:
        return self.exponent.block

    def expanded(self) -> Model:
        if self._expanded is None:
            self._expanded = self.exponent.exp() * self.factor
        return self._expanded

    def restricted(self, block: Block, part: arb_poly) -> "Scaled":
        factor = self.factor.restricted(block, part) if type(self.factor) is Model else self.factor
        return Scaled(factor, self.exponent.restricted(block, part))

    @property
    def span(self) -> Span:
        low, high = self.exponent.span
        return spans.product(
            (_exp_of_end(low, ZERO), _exp_of_end(high, INFINITY)), span_of(self.factor)
        )

    def sign(self) -> int:
        return sign(self.factor)

    def __neg__(self) -> "Scaled":
        return Scaled(-self.factor, self.exponent)

    def __mul__(self, other: "Value | int") -> "Scaled":
        if type(other) is Scaled:
            return Scaled(self.factor * other.factor, self.exponent + other.exponent)
        if (factor := other if type(other) is Model else _constant(other)) is None:
            return NotImplemented
        return Scaled(self.factor * factor, self.exponent)

    def __truediv__(self, other: "Value | int") -> "Scaled":
        return self * (ONE / other)

    def __rtruediv__(self, other: Enclosure | int) -> "Scaled":
        return Scaled(1 / self.factor, -self.exponent) * other

    def _weight(self) -> arb:
        """About the logarithm of its size at the centre of the block."""
        return self.exponent.poly[0] + spans.largest(span_of(self.factor)).log()

    def _is_steep(self) -> bool:
        exponent = self.exponent
        return exponent.error.is_finite() and exponent.sway + exponent.error > _STEEP

    def __add__(self, other: "Value | int") -> "Model | Scaled":
        """The larger exponential is taken out as a factor, if it is steep."""
        if type(other) is not Scaled:
            if (plain := other if type(other) is Model else _constant(other)) is None:
                return NotImplemented
            if type(plain) is not Model and spans.is_zero(plain):
                return self
            if not (self._is_steep() and self._weight() > spans.largest(span_of(plain)).log()):
                return self.expanded() + plain
            return Scaled((-self.exponent).exp() * plain + self.factor, self.exponent)
        large, small = (other, self) if other._weight() > self._weight() else (self, other)
        if not large._is_steep():
            return large.expanded() + small.expanded()
        rest = (small.exponent - large.exponent).exp() * small.factor
        return Scaled(rest + large.factor, large.exponent)

    def __sub__(self, other: "Value | int") -> "Model | Scaled":
        return self + -other

    def __rsub__(self, other: "Value | int") -> "Model | Scaled":
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__


# What does not depend on the block's variable stays a number of the ball arithmetic.
Value: TypeAlias = Model | Scaled | Enclosure


def span_of(x: Value) -> Span:
    if isinstance(x, Model | Scaled):
        return x.span
    constant = collapsed(x)
    return constant, constant


def side_of(x: Value) -> int:
    """The sign, or 0 if it is not known."""
    if type(x) is Scaled:
        return side_of(x.factor)
    return x.side() if type(x) is Model else spans.side(span_of(x))
