"""`integral`, and the mean under a Beta law."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.dual import bare
from exactbeta.kernels.balls import ONE, ZERO, magnitude, plus_minus, power_of_two
from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity, T, sign
from exactbeta.primitives.tails import LOWER_TAIL, density
from exactbeta.support.errors import DomainError, NoExpansion, Unresolved

from .ranges import End, Shape
from .total import Total

if TYPE_CHECKING:
    from exactbeta.arithmetic.exact.arithmetic import Exact
    from exactbeta.arithmetic.mp.arithmetic import Mpmath

_OPEN = Shape(False, End.OPEN, End.OPEN)  # a point adds nothing, and need have no value
_NARROW = 100  # times the bits: the shapes from which a law is nearly normal across its window
_REACH = 2.2  # times the bits: the window's squared half-width, in variances


def integral(is_signed: bool, ar: Arithmetic[T], body: Body, first: T, last: T, *captured: T) -> T:
    """If `is_signed`, the first end may lie above the last, and that changes the sign."""
    ends = bare(first), bare(last)
    if (not is_signed or Infinity in map(type, ends)) and Shape(False).length_sign(*ends) < 0:
        if not is_signed or Shape(False).length_sign(*ends[::-1]) < 0:
            raise DomainError(f"the range from {ar.shown(first)} to {ar.shown(last)} is empty")
        return -integral(is_signed, ar, body, last, first, *captured)
    shape, first, last = _OPEN.finite(ar, first, last)
    closed_form = partial(_between_ends, body) if shape == _OPEN else None
    return ar.rule(_Integral("integral", body, shape, closed_form))(first, last, *captured)


def _between_ends(body: Body, ar: Any, first: Any, last: Any, *captured: Any) -> Any:
    from .closed_means import under_beta

    def along(u: Any) -> Any:
        return body.fix(ar, *captured)(ar, first + (last - first) * u) * (last - first)

    return last - first if first == last else under_beta(ar, along, ar.integer(1), ar.integer(1))


def beta_mean(ar: Arithmetic[T], body: Body, a: T, b: T, *captured: T) -> T:
    def fix(outer: Arithmetic[Any], a: Any, b: Any, *captured: Any) -> Fixed:
        function = body.fix(outer, *captured)
        return lambda inner, x: function(inner, x) * density(inner, x, a, b)

    def closed_form(ar: Any, first: Any, last: Any, a: Any, b: Any, *captured: Any) -> Any:
        from .closed_means import under_beta

        return under_beta(ar, lambda x: body.fix(ar, *captured)(ar, x), a, b)

    weighted = Body(fix, body.variable, ("beta", body.key))
    mean = _BetaMean("expectation", weighted, _OPEN, closed_form)
    mean.terms = body
    return ar.rule(mean)(ar.integer(0), ar.integer(1), a, b, *captured)


class _Integral(Total):
    def _way(self, args: Sequence[Enclosure]) -> int:
        return sign(args[1] - args[0]) if self.shape == _OPEN else 1

    def _added(self, args: Sequence[Enclosure], bits: int) -> Any:
        from exactbeta.cover import totals
        from exactbeta.steering.integrals import integrate

        if (way := self._way(args)) < 0:
            mirrored = self._changed(known=[*self.known[1::-1], *self.known[2:]])
            return -mirrored._added([args[1], args[0], *args[2:]], bits)
        if not way:
            return ZERO
        cover = self._cover(self.body, args, self.shape)
        integrate(cover, bits)
        return totals.total(cover)

    def _second_opinion(self, ar: "Mpmath", *args: Any) -> Any:
        from exactbeta.steering.integrals import integrate

        from .second_opinions import integrated

        balls = [*map(ar.enclosure, args)]
        if (way := self._way(balls)) <= 0:
            return -self._second_opinion(ar, args[1], args[0], *args[2:]) if way else ZERO
        cover = self._cover(self.body, balls, self.shape)
        integrate(cover, ar.bits())
        return integrated(ar, self.body.fix(ar, *args[2:]), cover, args[:2])

    def _moving_end(self, args: Sequence[Any], varies: Any) -> int | None:
        """Its position, if one end is all that moves."""
        moving = [index for index, x in enumerate(args) if varies(x)]
        return moving[0] if moving in ([0], [1]) and not self.nearby else None

    def _from_end(self, ar: Arithmetic[Any], args: Sequence[Any], index: int, end: Any) -> Any:
        """With that end at another place. Its slope in that end is the body."""
        value = ar.rule(self)(*args[:index], end, *args[index + 1 :])
        if isinstance(value, Infinity):
            raise Unresolved("it is infinite")
        return value if index else -value

    def _by_range(self, ar: Any, first: Any, last: Any, *captured: Any) -> Any:
        """Its length times a number in the range of the body."""
        from exactbeta.arithmetic.model import spans

        x = ar.ranging(spans.holding([*ar.span(first), *ar.span(last)]))
        x.is_open = True  # an end of the range adds nothing
        return ar.ranging(ar.span(_finite(self.body.fix(ar, *captured))(ar, x))) * (last - first)

    def _model(self, ar: Any, *args: Any) -> Any:
        from exactbeta.arithmetic.model import spans

        try:
            if (index := self._moving_end(args, ar.varies)) is None:
                return super()._model(ar, *args)
            at, function = partial(self._from_end, BALL, args, index), self.body.fix(ar, *args[2:])
            model = ar.by_integral(args[index], at, _finite(function), spans.EVERYTHING)
            if model.error.is_finite():
                return model if index else -model
        except (Unresolved, DomainError):
            pass
        if self.shape == _OPEN and not self.nearby:
            model = self._by_range(ar, *args)
            if spans.largest(ar.span(model)).is_finite():
                return model
        raise Unresolved("it is not known to have a value all over its range")

    def _exactly(self, ar: "Exact", *args: Any) -> Any:
        from .closed_means import is_odd

        value = super()._exactly(ar, *args)
        if isinstance(value, Infinity) or self.shape.first is not self.shape.last:
            return value
        reach = (args[1] - args[0]) / 2 if self.shape == _OPEN else None
        function = partial(self.body.fix(ar, *args[2:]), ar)
        return (
            ar.integer(0) if value and is_odd(function, (args[0] + args[1]) / 2, reach) else value
        )

    def _series(self, ar: Any, *args: Any) -> Any:
        from exactbeta.arithmetic.asymptotic.integrals import beyond

        if (index := self._moving_end(args, ar.varies)) is None:
            raise NoExpansion("an integral has one only in an end of its range")
        end, function = args[index], _finite(self.body.fix(ar.exact, *args[2:]))
        if not end.grows():
            value = ar.primitive_of(end, partial(self._from_end, ar.exact, args, index), function)
            return value if index else -value
        way, ends = sign(end), [*args[:2]]
        ends[index] = Infinity(way)
        for side, kind in enumerate(self.shape[1:]):
            ends[side] = Infinity(2 * side - 1) if kind is End.ENDLESS else ends[side]
        whole = ar.integer(0)
        if not (type(ends[1 - index]) is Infinity and sign(ends[1 - index]) == way):
            whole = integral(True, ar.exact, self.body, *ends, *args[2:])
        if isinstance(whole, Infinity):
            raise NoExpansion("its integral diverges")

        def expand(inner: Any) -> Any:
            return beyond(inner.plain(inner.lifted(function(inner, inner.n * way))))

        rest = ar.in_terms_of(end * way, ar.depth_in(end * way), expand) * way
        return whole - rest if index else whole + rest


class _BetaMean(_Integral):
    """What lies outside a narrow law's window is at most its chance times the body's size."""

    terms: Body

    def _outside(self, args: Sequence[Enclosure], low: fmpq, high: fmpq) -> arb:
        from exactbeta.arithmetic.model import spans
        from exactbeta.cover import folds
        from exactbeta.steering.cuts import try_model

        (a, b), bound = args[2:4], arb(0)
        plain = self._changed(known=())
        for ends, mass in ((ZERO, low), (low, a, b)), ((high, ONE), (1 - high, b, a)):
            cover = plain._cover(self.terms, [*ends, *args[4:]], _OPEN)
            try_model(cover, next(iter(cover)), 0)
            bound += spans.largest(folds.extent(cover)) * collapsed(LOWER_TAIL.ball(*mass))
        return bound

    def _series(self, ar: Any, *args: Any) -> Any:
        from .concentrated import beta_mean as by_moments

        if self.body.key != ("beta", self.terms.key):
            raise NoExpansion("it is the slope of a mean")
        return by_moments(ar, self.terms, *args[2:])

    def _added(self, args: Sequence[Enclosure], bits: int) -> Any:
        a, b = (arb(collapsed(x)) for x in args[2:4])
        is_plain = not self.family and self.body.key == ("beta", self.terms.key)  # and not a slope
        if is_plain and a.min(b) > _NARROW * bits:
            reach = (_REACH * bits * a * b / (a + b) ** 3).sqrt()
            unit = fmpq(2) ** (magnitude(reach) - 3)  # which keeps the ends short
            low, high = (
                ((a / (a + b) + x) / unit).mid().fmpq().floor() * unit for x in (-reach, reach)
            )
            if (rest := self._outside(args, low, high)).is_finite():
                inside = _Integral._added(self._changed(known=()), [low, high, *args[2:]], bits)
                if type(inside) is arb and rest < abs(inside) * power_of_two(-bits) + inside.rad():
                    return inside + plus_minus(rest)
        return super()._added(args, bits)


def _finite(function: Fixed) -> Fixed:
    def checked(ar: Arithmetic[Any], x: Any) -> Any:
        if isinstance(value := function(ar, x), Infinity):
            raise Unresolved("it is infinite")
        return value

    return checked
