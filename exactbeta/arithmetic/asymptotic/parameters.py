"""A second variable, as a symbol in the coefficients of a series.

The coefficients stay exact forms in it, so all that can cancel does. Only their signs, ranges and
sizes are taken over its cell, which is a block or an end.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, final

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.exact.forms import (
    ONE,
    Atom,
    Value,
    atom,
    evaluate_form,
    from_terms,
    terms_of,
    to_flint,
)
from exactbeta.arithmetic.exact.fractions import Fraction, has_sum_inside
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import span_of
from exactbeta.arithmetic.model.spans import Span
from exactbeta.kernels.balls import Scalar
from exactbeta.primitives.offset import collapsed
from exactbeta.support.errors import DomainError, NoExpansion, Unresolved, Wide
from exactbeta.support.work import V, extra_bits, spend

from .arithmetic import Asymptotic, with_series
from .numbers import NOTHING, Deeper, Early, Frame, Series
from .powers import FLAT, Power, plus
from .swings import Swing, swings_in
from .tail import tail_of

_GUARD = 64  # bits of a model's coefficients, beyond those at which it is cut
_RATIO, _SLACK, _MOST_PIECES = fmpq(3, 2), fmpq(9, 8), 4
_DEPTHS = 2, 4, 8  # of the series of a coefficient at an end
_TERM_COST = 25  # nominal microseconds for one factor of a coefficient's model


def _marks(span: Span) -> list[Scalar]:
    """Its ends and some places between, so that a model of a power is smooth on each piece."""
    marks = [span[0]]
    while len(marks) < _MOST_PIECES and 0 < marks[-1] * _RATIO * _SLACK < span[1]:
        marks.append(marks[-1] * _RATIO)
    return [*marks, span[1]]


class OnBlock(Swing):
    """It runs over a closed block. With `other`, it is that symbol over a part of its block."""

    knowledge = 1

    def __init__(self, span: Span, bits: int, other: "OnBlock | None" = None) -> None:
        super().__init__(span)
        self.atom: Atom = other.atom if other else Atom(self)
        self._bits, self._ranges = bits, dict[Value, Span]()
        self._pieces: list[tuple[Models, dict[Any, Any]]] = []  # with the models made so far
        with extra_bits(bits + _GUARD - ctx.prec):
            for low, high in pairwise(_marks(span)):
                ar = Models(bits)
                self._pieces.append((ar, {self.atom: low if low is high else ar.closed(low, high)}))

    def _ends(self, value: Value) -> Iterator[Scalar]:
        for ar, known in self._pieces:
            spend(_TERM_COST * sum(map(len, terms_of(value))))
            for swing in swings_in(value):
                if Atom(swing) not in known:
                    known[Atom(swing)] = ar.ranging(swing.span)
            yield from spans.exact(span_of(evaluate_form(value, ar, known)))

    def range_of(self, value: Value) -> Span:
        if value not in self._ranges:
            try:
                with extra_bits(self._bits + _GUARD - ctx.prec):
                    self._ranges[value] = spans.holding([*self._ends(value)])
            except (Unresolved, DomainError):
                raise Wide from None
        return self._ranges[value]

    def sign_of(self, value: Value) -> int:
        if not (side := spans.side(self.range_of(value))):
            raise Wide
        return side


@final
class Size:
    """At most `bound` times a power of a parameter, from the start of its frame on."""

    __slots__ = ("bound", "frame", "power")

    def __init__(self, frame: Frame, power: Power, bound: arb) -> None:
        self.frame, self.power, self.bound = frame, power, bound

    def _lifted(self, other: "Size | arb | int") -> "Size":
        return other if isinstance(other, Size) else Size(self.frame, FLAT, arb(other))

    def __add__(self, other: "Size | arb | int") -> "Size":
        parts = [x for x in (self, self._lifted(other)) if not x.bound.is_zero()]
        power = max((x.power for x in parts), default=FLAT)
        bounds = (x.bound * self.frame.top(plus(x.power, power, -1)) for x in parts)
        return Size(self.frame, power, sum(bounds, NOTHING))

    def __mul__(self, other: "Size | arb | int") -> "Size":
        other = self._lifted(other)
        return Size(self.frame, plus(self.power, other.power), self.bound * other.bound)

    def __pow__(self, count: int) -> "Size":
        return Size(self.frame, plus(FLAT, self.power, count), self.bound.upper() ** count)

    __radd__ = __add__
    __rmul__ = __mul__

    def is_finite(self) -> bool:
        return self.bound.is_finite()

    def upper(self) -> arb:
        """A number that it never passes."""
        if self.power > FLAT:
            return NOTHING if self.bound.is_zero() else spans.INFINITY
        return (self.bound * self.frame.top(self.power)).upper()


def substituted(
    value: Value, ar: Asymptotic, symbol: Swing, by: Any, known: dict[Any, Any] | None = None
) -> Series:
    """A coefficient, with a series in place of one of its symbols."""
    known = {} if known is None else known
    known |= {Atom(swing): atom(swing) for swing in swings_in(value)} | {Atom(symbol): by}
    return ar.lifted(evaluate_form(value, ar, known))


class AtEnd(Swing):
    """It runs from `start` to infinity, and a coefficient is itself a series in it."""

    knowledge = 2

    def __init__(self, start: int) -> None:
        super().__init__((arb(start), spans.INFINITY))
        self.start, self._frame = start, Frame(0, start)
        self._known: dict[int, dict[Any, Any]] = defaultdict(dict)  # series of atoms, by depth
        self._sizes: dict[Value, Size] = {}
        self._ranges: dict[Value, tuple[Span, int]] = {}

    def _asked(self, value: Value, question: Callable[[Asymptotic, Series], V]) -> V:
        def ask(ar: Asymptotic) -> V:
            series = substituted(value, ar, self, ar.n, self._known[ar.depth])
            if series.top() not in (None, *series.terms) and ar.depth < _DEPTHS[-1]:
                raise Deeper
            return question(ar, series)

        for depth in _DEPTHS:
            try:
                return with_series(ask, depth, self.start)
            except Deeper:
                continue
            except Early:
                break
        raise Wide

    def _bounds(self, ar: Asymptotic, series: Series) -> tuple[Span, int]:
        tail = tail_of(ar, series, spans.INFINITY, 1)
        base = collapsed(evaluate_form(tail.base, BALL))
        (low, high), side, _ = (
            ((NOTHING, NOTHING), 0, 0) if tail.rest.top() is None else tail.bounds(self.start)
        )
        span = base + low, base + high
        return span, spans.side(span) or (0 if tail.base else side)

    def _measured(self, value: Value) -> tuple[Span, int]:
        if value not in self._ranges:
            self._ranges[value] = self._asked(value, self._bounds)
        return self._ranges[value]

    def range_of(self, value: Value) -> Span:
        return self._measured(value)[0]

    def sign_of(self, value: Value) -> int:
        if not (side := self._measured(value)[1]):
            raise Wide
        return side

    def _size_by_series(self, value: Value) -> Size:
        if value not in self._sizes:
            try:
                height = self._asked(value, lambda ar, series: ar.plain(series).height())
            except NoExpansion:
                height = FLAT, spans.INFINITY
            self._sizes[value] = Size(self._frame, *height)
        return self._sizes[value]

    def _size_by_terms(self, value: Value) -> Size:
        total = Size(self._frame, FLAT, NOTHING)
        for monomial, c in terms_of(value).items():
            spend(_TERM_COST)
            term = Size(self._frame, FLAT, abs(arb(to_flint(c))))
            for item in monomial:
                term *= self._size_by_series(from_terms({frozenset([item]): ONE}))
            total += term
        return total

    def size_of(self, value: Value) -> Any:
        """Over one denominator, where what is rational in the parameter has cancelled."""
        if len(terms_of(value)) == 1 or not has_sum_inside(value):
            return self._size_by_terms(value)
        fraction = Fraction(value)
        divisor = self._size_by_series(ONE / fraction.form(fraction.below))
        return self._size_by_terms(fraction.form(fraction.above)) * divisor
