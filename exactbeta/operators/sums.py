"""`sum` and `expectation`, as primitives made from their bodies."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from flint import ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.dual import Dual, no_derivative, slope_of
from exactbeta.kernels.balls import ONE, ZERO, magnitude
from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.elementary import POWER, floor
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity, T, sign
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, NoExpansion, Refused, Unresolved, located
from exactbeta.support.work import extra_bits, one_of, spend

from .body import Operator, differences, moving
from .laws import BINOMIAL, Law
from .ranges import whole

if TYPE_CHECKING:
    from exactbeta.arithmetic.exact.arithmetic import Exact
    from exactbeta.arithmetic.model.arithmetic import Models
    from exactbeta.arithmetic.mp.arithmetic import Mpmath

_MODEL_TERMS = 10_000  # of a sum that stands inside a maximum or another sum, taken one by one
_TERM_COST = 20  # nominal microseconds for a term outside a batch


def summation(ar: Arithmetic[T], body: Body, first: T, last: T, *captured: T) -> T:
    """The sum over the whole numbers from `first` to `last`."""
    if sign(2 * (last - first) + 1) < 0:
        return ar.integer(0)
    return ar.rule(_Sum(body, None))(first, last, *captured)


def expectation(ar: Arithmetic[T], body: Body, law: Law, n: T, *rest: T) -> T:
    """The mean over a count from 0 to n. `rest` are the law's parameters, then the body's."""
    parameters, captured = rest[: law.parameters - 1], rest[law.parameters - 1 :]
    if law is BINOMIAL:  # the chances are polynomials in the rate
        parameters = (ar.interior(parameters[0]),)
    if sign(n) and (law is not BINOMIAL or (sign(parameters[0]) and sign(1 - parameters[0]))):
        return ar.rule(_Sum(body, law))(n, *parameters, *captured)
    count = n * parameters[0] if sign(n) else n  # the only one that has a chance
    try:
        value: T = body.fix(ar, *captured)(ar, count)
    except DomainError as error:
        raise located(error, f"at {body.variable} = {ar.shown(count)}") from None
    return value


def _scored(body: Body, law: Law, index: int) -> Body:
    """The body times the slope of the log of its weight in one parameter. It takes those first."""

    def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
        own, function = (
            captured[: law.parameters],
            body.fix(outer, *captured[law.parameters :]),
        )

        def term(ar: Arithmetic[Any], k: Any) -> Any:
            def log_weight(inner: Arithmetic[Any], x: Any) -> Any:
                return law.log_weight(inner, k, *own[:index], x, *own[index + 1 :])

            return function(ar, k) * slope_of(log_weight, ar, own[index])

        return term

    return Body(fix, body.variable, ("scored", body.key, index))


class _Sum(Operator):
    """Its arguments are the two ends, or else n and the law's parameters; then the body's."""

    def __init__(self, body: Body, law: Law | None) -> None:
        self.body, self.law = body, law
        self.own = 2 if law is None else law.parameters
        super().__init__(
            "sum" if law is None else "expectation",
            (body.key, law),
            self._by_blocks,
            exact=self._closed_form,
            mpmath=self._second_opinion,
            model=self._model,
            asymptotic=self._series,
            dual=self._with_slope,
            continuous=True,
            rate=1 if law is BINOMIAL else None,
        )

    def _ends(self, ar: Arithmetic[Any], args: Sequence[Any]) -> tuple[Any, Any]:
        return (args[0], args[1]) if self.law is None else (ar.integer(0), args[0])

    def _by_blocks(self, *args: Enclosure) -> Enclosure | Infinity:
        from exactbeta.cover import totals
        from exactbeta.cover.cells import Cover, Range
        from exactbeta.cover.curve import Curve
        from exactbeta.steering.sums import SHORT, add_up

        from .binomial_window import windowed_mean
        from .weighted import Weighted

        first, last = map(floor, self._ends(BALL, args))
        bits = ctx.prec
        size = max(0, *(magnitude(collapsed(x)) for x in args[: self.own]))
        is_short = last - first < SHORT // 2
        with extra_bits(size + size.bit_length() + (8 if is_short else 48)):
            curve = Curve(self.body, args[self.own :])
            if self.law is not None:
                curve = Weighted(curve, self.law, args[: self.own])
                is_long = self.law is BINOMIAL and not is_short
                if is_long and (mean := windowed_mean(curve, whole(last), bits)) is not None:
                    return mean
            cover = Cover(curve, Range(first, last, is_whole=True))
            add_up(cover, bits)
            return totals.total(cover)

    def _each(
        self, ar: Arithmetic[Any], first: int, last: int, args: Sequence[Any]
    ) -> Iterator[Any]:
        """The terms one by one, in any arithmetic."""
        function = self.body.fix(ar, *args[self.own :])
        for k, weight in zip(range(first, last + 1), self._weights(ar, last, args), strict=False):
            spend(_TERM_COST)
            try:
                with one_of(last - first + 1):
                    term = function(ar, ar.integer(k)) * weight
            except DomainError as error:
                raise located(error, f"at {self.body.variable} = {BALL.shown(fmpq(k))}") from None
            yield term

    def _weights(self, ar: Arithmetic[Any], n: int, args: Sequence[Any]) -> Iterator[Any]:
        if self.law is None:
            while True:
                yield 1
        if self.law is BINOMIAL:  # as powers, which have a model even where p comes down to 0
            ways, rates = ONE, (args[1], ar.complement(args[1]))
            for k in range(n + 1):
                heads, tails = (
                    ar[POWER](x, ar.integer(j)) if j else 1
                    for x, j in zip(rates, (k, n - k), strict=True)
                )
                yield heads * tails * ar.rational(ways)
                ways = ways * (n - k) / (k + 1)
        else:
            weight = self.law.weight(ar, ar.integer(0), *args[: self.own])
            for k in range(n + 1):
                yield weight
                above, below = self.law.ratio(ar.integer(k), *args[: self.own])
                weight = weight * above / below if k < n else weight

    def _closed_form(self, ar: "Exact", *args: Any) -> Any:
        from .closed_means import under_count

        if self.law is not None:
            function = partial(self.body.fix(ar, *args[self.own :]), ar)
            if (mean := under_count(function, self.law, *args[: self.own])) is not None:
                return mean
        first, last = map(ar.whole, self._ends(ar, args))
        if not ar.can_add(last - first + 1, *args[1 : self.own] if self.law else ()):
            return ar.too_large(self, *args)
        return ar.sum(self._each(ar, first, last, args))

    def _second_opinion(self, ar: "Mpmath", *args: Any) -> Any:
        first, last = (int(ar.floor(x).p) for x in self._ends(ar, args))
        if last - first > limits.MPMATH_TERMS:
            raise Refused(f"the mpmath engine sums at most {limits.MPMATH_TERMS} terms")
        if self.law is not None:  # or the weights would be long rationals
            args = (args[0], ar.estimate(args[1]), *args[2:])
        return sum(self._each(ar, first, last, args), ar.estimate(0))

    def _series(self, ar: Any, *args: Any) -> Any:
        from .long_sums import long_mean, long_sum

        first, last = self._ends(ar, args)
        if (
            not (ar.varies(first) or ar.varies(last))
            and ar.exact.whole(last - first) < _MODEL_TERMS
        ):
            return sum(
                self._each(ar, ar.exact.whole(first), ar.exact.whole(last), args), ar.integer(0)
            )
        if self.law is not None:
            return long_mean(ar, self.body, self.law, *args)
        if not ar.varies(last):
            raise NoExpansion("it is a long sum, whose last count is fixed")
        return long_sum(ar, self.body, *args)

    def _with_slope(self, ar: Dual, *args: Any) -> Any:
        base, values = ar.base, [*map(ar.value, args)]
        total, own, captured = base.rule(self)(*values), values[: self.own], args[self.own :]
        if isinstance(total, Infinity):  # it need not be so nearby
            raise no_derivative("an infinite value")
        slope = base.integer(0)
        if any(moves := [*map(ar.moves, captured)]):
            slopes = [x.slope for x in captured if ar.moves(x)]
            slope += base.rule(_Sum(moving(self.body, moves), self.law))(*values, *slopes)
        for index, x in enumerate(args[: self.own]):
            if self.law is BINOMIAL and ar.moves(x):  # one trial's outcome is taken apart
                n, p = own
                steps = expectation(base, differences(self.body), BINOMIAL, n - 1, p, *values[2:])
                slope += n * steps * x.slope
            elif self.law is not None and ar.moves(x):
                scored = _scored(self.body, self.law, index)
                slope += base.rule(_Sum(scored, self.law))(*own, *values) * x.slope
        return ar.pair(total, slope)

    def _model(self, ar: "Models", *args: Any) -> Any:
        from exactbeta.arithmetic.model.continuous import Continuous

        first, last = self._ends(ar, args)
        if self.law is BINOMIAL and type(last) is fmpq and ar.is_linear(args[1]):
            from .bernstein import binomial_mixed

            return binomial_mixed(ar, self.body, whole(last), *args[1:])
        if type(first) is fmpq and type(last) is fmpq and last - first < _MODEL_TERMS:
            total = sum(self._each(ar, whole(first), whole(last), args), ZERO)
            if isinstance(total, Infinity) and isinstance(ar, Continuous):
                raise Unresolved("an infinite term may have the chance 0 at an end of the block")
            return total
        # Otherwise the terms are only bounded, over all the counts that any of the ranges holds.
        count = ar.ranging((ar.span(first)[0], ar.span(last)[1]), is_whole=True)
        term = self.body.fix(ar, *args[self.own :])(ar, count)
        if isinstance(term, Infinity):
            raise Unresolved("an inner sum has no finite bound")
        return ar.ranging(ar.span(term)) * (last - first + 1 if self.law is None else 1)
