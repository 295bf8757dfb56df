"""`root`: the only zero of a function in a range."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from flint import arb, ctx

from exactbeta.arithmetic.dual import Dual, bare, no_derivative, slope_of
from exactbeta.kernels.balls import ONE, ZERO, Scalar
from exactbeta.kernels.simplest import simplest
from exactbeta.primitives.body import Body
from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Arithmetic, T, sign
from exactbeta.support.errors import DomainError, Refused, Unresolved
from exactbeta.support.work import extra_bits, spend

from .body import Operator, anchored, nearby
from .ranges import End, Shape

if TYPE_CHECKING:
    from exactbeta.arithmetic.exact import forms
    from exactbeta.arithmetic.exact.arithmetic import Exact
    from exactbeta.arithmetic.model.arithmetic import Models
    from exactbeta.arithmetic.model.spans import Span
    from exactbeta.arithmetic.mp.arithmetic import Mpmath
    from exactbeta.cover.cells import Cover, Range
    from exactbeta.cover.sweeps import Sweep
    from exactbeta.cover.zeros import Bracket

_GUARD = 12  # bits, so that the values beside a root still have signs
_LOCATING_BITS = 160  # with which a rational root is looked for
_SIMPLE_BITS = 50  # of a denominator that is in so narrow a bracket by no accident
_START_BITS = 40  # of the root from which a model or a second opinion starts
_MOST_LOOKS = 60  # at inner cells for one model; a narrower block needs fewer
_LINE = Shape(False, End.ENDLESS, End.ENDLESS)


def root(shape: Shape, ar: Arithmetic[T], body: Body, first: T, last: T, *captured: T) -> T:
    shape = shape._replace(is_whole=False)
    if (length := shape.length_sign(first, last)) < 0:
        raise DomainError(f"the range from {ar.shown(first)} to {ar.shown(last)} is empty")
    if not length:
        if sign(body.fix(ar, *captured)(ar, first)):
            raise DomainError(f"there is no root at {body.variable} = {ar.shown(first)}")
        return first
    shape, first, last = shape.finite(ar, first, last)
    return ar.rule(_Root(body, shape))(first, last, *captured)


def only_root(ar: Arithmetic[T], body: Body, trend: int, *captured: T) -> T:
    """A theorem says that the body has one zero among all the reals, and this sign after it."""
    return ar.rule(_Root(body, _LINE, trend))(ar.integer(0), ar.integer(0), *captured)


class _Root(Operator):
    """`known` has the closed forms of its arguments, if it has come from the exact arithmetic."""

    def __init__(
        self, body: Body, shape: Shape, trend: int = 0, known: Sequence["forms.Value"] = ()
    ) -> None:
        self.body, self.shape, self.trend, self.known = body, shape, trend, known
        super().__init__(
            "root",
            (body.key, shape),
            self._enclosure,
            exact=self._closed_form,
            mpmath=self._second_opinion,
            model=self._model,
            dual=self._with_slope,
            continuous=True,
        )

    def _cover(self, args: Sequence[Enclosure]) -> "Cover":
        from exactbeta.cover.cells import Cover
        from exactbeta.cover.curve import Curve

        over = self.shape.between(args[0], args[1])
        known = [*zip((*over[:2], *args[2:]), self.known, strict=False)]
        return Cover(Curve(self.body, args[2:], known), over)

    def _bracket(self, args: Sequence[Enclosure], bits: int) -> "Bracket":
        from exactbeta.cover.zeros import Bracket
        from exactbeta.steering.secants import narrow

        from .root_counts import only_zero

        with extra_bits(_GUARD):
            cover = self._cover(args)
            if not self.trend:
                return only_zero(cover, bits)
            narrow(bracket := Bracket(cover.curve, cover.range[:2], self.trend), bits)
            return bracket

    def _enclosure(self, *args: Enclosure) -> Scalar:
        return self._bracket(args, ctx.prec).enclosure()

    def _closed_form(self, ar: "Exact", *args: Any) -> Any:
        """An end of the range, or a simple fraction, at which the function is exactly 0."""
        from exactbeta.arithmetic.model import spans

        informed = _Root(self.body, self.shape, self.trend, args)
        with extra_bits(_LOCATING_BITS - ctx.prec):
            bracket = informed._bracket([*map(ar.enclosure, args)], ctx.prec)
        if bracket.low is bracket.high:
            return bracket.curve.form_of(bracket.low)
        low, high = spans.outward((bracket.low, bracket.high))
        if low is not None and high is not None:
            guess = simplest(low, high)
            with suppress(Refused):
                is_simple = guess.q.bit_length() < _SIMPLE_BITS and bracket.holds(guess)
                if is_simple and not self.body.fix(ar, *args[2:])(ar, ar.rational(guess)):
                    return ar.rational(guess)
            spend(0)  # the caller's own allowance may be the one that was met
        return ar.unknown(informed, *args)

    def _second_opinion(self, ar: "Mpmath", *args: Any) -> Any:
        from .second_opinions import solved

        bracket = self._bracket([*map(ar.enclosure, args)], _START_BITS)
        return solved(ar, self.body.fix(ar, *args[2:]), bracket.low, bracket.high)

    def _with_slope(self, ar: Dual, *args: Any) -> Any:
        """By the implicit function theorem. At an end, the root may be leaving the range."""
        base, values = ar.base, [*map(ar.value, args)]
        place = base.rule(self)(*values)
        for kind, end in zip(self.shape[1:], args, strict=False):
            if kind is End.CLOSED and not sign(bare(place) - bare(end)):
                raise no_derivative("a root at an end of its range")
        if not self.trend:
            self._check_alone(*nearby(ar, args))
        steepness = slope_of(self.body.fix(base, *values[2:]), base, place)
        if not sign(bare(steepness)):
            raise Refused("not decided: the function is level at its root")
        return ar.pair(place, -ar.slope(self.body.fix(ar, *args[2:])(ar, place)) / steepness)

    def _check_alone(self, ar: "Models", args: Sequence[Any]) -> None:
        """No second root may appear as soon as the arguments move."""
        from exactbeta.cover.sweeps import Sweep

        fixed, (first, last, *captured) = self._fixed(ar, args)
        fixed._swept(Sweep(ar, fixed.body, captured), self.shape.between(first, last), captured)

    def _fixed(self, ar: "Models", args: Sequence[Any]) -> tuple["_Root", Sequence[Any]]:
        """The same over a range that does not move, as a share of it or a distance from its end."""
        if not any(map(ar.varies, args[:2])):
            return self, args
        last = ZERO if End.ENDLESS in self.shape[1:] else ONE
        return _Root(anchored(self.body, self.shape), self.shape), [ZERO, last, *args]

    def _swept(self, inner: "Sweep", over: "Range", captured: Sequence[Any]) -> tuple["Span", int]:
        """A range that holds the only zero at each point of the block, and the sign after it."""
        from exactbeta.cover import zeros
        from exactbeta.cover.cells import Cell, Cover
        from exactbeta.cover.curve import Curve
        from exactbeta.steering.zeros import sweep

        cover = Cover(Curve(self.body, [*map(inner.ar.middle, captured)]), over)

        def look(cell: Cell) -> bool:
            inner.by_range(cell)
            if not zeros.side(cell) and cell.point is None and len(cell.beside) == 2:
                inner.by_monotony(cell)
            return bool(zeros.side(cell) or cell.trend)

        with inner.aside():
            sweep(cover, look, _MOST_LOOKS)
        left = [x for x in zeros.stretches(iter(cover)) if not x.side]
        if [*map(zeros.zeros_in, left)] != [zeros.Zeros.CROSSING]:
            raise Unresolved("it is not known to have one root all over its range")
        return left[0].ends, left[0].cells[0].trend

    def _model(self, ar: "Models", first: Any, last: Any, *captured: Any) -> Any:
        from exactbeta.arithmetic.model.implicit import Equation, solution
        from exactbeta.cover.sweeps import Sweep
        from exactbeta.steering.secants import outwards

        if ar.varies(first) or ar.varies(last):
            is_finite = End.ENDLESS not in self.shape[1:]
            fixed, args = self._fixed(ar, (first, last, *captured))
            share = fixed._model(ar, *args)
            origin = last if self.shape.first is End.ENDLESS else first
            return (share * (last - first) if is_finite else share) + origin
        over = self.shape.between(first, last)
        inner = Sweep(ar, self.body, captured)
        span, trend = (over[:2], self.trend) if self.trend else self._swept(inner, over, captured)
        if not all(arb(ar.middle(x)).is_finite() for x in captured):
            raise Unresolved("its parameters have no bound")

        def solve(*point: Enclosure) -> Scalar:
            return self._bracket([first, last, *point], ar.block.bits + _START_BITS).enclosure()

        span = inner.narrowed(span, trend, outwards(arb(solve(*map(ar.middle, captured))).mid()))
        if not ar.block.bits:
            return ar.ranging(span)
        return solution(ar, Equation(inner.function, over[:2], solve, captured), span)
