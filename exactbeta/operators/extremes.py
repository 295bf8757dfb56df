"""`max`, `min`, `argmax` and `argmin`, as primitives made from their bodies."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.dual import Chords, Dual, bare, slope_of
from exactbeta.kernels.balls import magnitude
from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.elementary import POWER
from exactbeta.primitives.offset import Enclosure, Offset, collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity, T, sign
from exactbeta.support.errors import DomainError, NoClosedForm, NoModel, Refused
from exactbeta.support.work import extra_bits, one_of

from .body import Operator, mapped, moving, widened
from .ranges import End, Shape

if TYPE_CHECKING:
    from exactbeta.arithmetic.exact import forms
    from exactbeta.arithmetic.exact.arithmetic import Exact
    from exactbeta.cover.cells import Cover, Range
    from exactbeta.cover.curve import Forms

VALUE, PLACE, ONLY_PLACE = range(3)  # what is asked for; the last takes no tie among whole numbers
_LISTED = 1000  # whole numbers over which other arithmetics than balls take every value
_ROUGH_BITS = 4  # for a search that need only show a bound
_LOCATING_BITS = 100  # with which a closed form's place is looked for
_GUARD = 32  # bits that a search loses, besides those of its ends' size


def extreme(
    way: int,
    asked: int,
    shape: Shape,
    ar: Arithmetic[T],
    body: Body,
    first: T,
    last: T,
    *captured: T,
) -> T:
    """`way` is 1 for the largest value, and -1 for the least."""
    if (length := shape.length_sign(first, last)) < 0:
        raise DomainError(f"the range from {ar.shown(first)} to {ar.shown(last)} is empty")
    if not length:
        value: T = body.fix(ar, *captured)(ar, first)
        return first if asked else value
    shape, first, last = shape.finite(ar, first, last)
    if way < 0:
        body = mapped(body, "negated", lambda ar, f, x: -f(ar, x))._replace(sheet=body.sheet)
    largest = _Largest(body, asked, shape)
    found = ar.rule(largest)(first, last, *captured)
    return found if asked or way > 0 else -found


class _Largest(Operator):
    """`known` has the closed forms of its arguments, if it has come from the exact arithmetic."""

    def __init__(
        self, body: Body, asked: int, shape: Shape, known: Sequence["forms.Value"] = ()
    ) -> None:
        self.body, self.asked, self.shape, self.known = body, asked, shape, known
        super().__init__(
            "argmax" if asked else "max",
            (body.key, asked, shape),
            self._by_search,
            exact=self._closed_form,
            mpmath=self._by_listing,
            model=self._model,
            dual=self._with_slope,
            continuous=asked == VALUE,
        )

    def _range(self, args: Sequence[Enclosure]) -> tuple["Range", "Forms"]:
        over = self.shape.between(args[0], args[1])
        return over, [*zip((*over[:2], *args[2:]), self.known, strict=False)]

    def _is_surface(self, args: Sequence[Enclosure]) -> bool:
        """Whether it is a value over two ranges, of which the first is not a few whole numbers."""
        is_short = self.shape == Shape(True) and arb(collapsed(args[1] - args[0])) < _LISTED
        return self.asked == VALUE and self.body.sheet is not None and not is_short

    def _searched(self, args: Sequence[Enclosure], bits: int, locates: bool) -> "Cover":
        """Call it with the guard bits of `_guard`."""
        from exactbeta.cover.cells import Cover
        from exactbeta.cover.curve import Curve
        from exactbeta.steering.search import search

        over, known = self._range(args)
        cover = Cover(Curve(self.body, args[2:], known), over)
        search(cover, bits, locates)
        return cover

    def _guard(self, args: Sequence[Enclosure]) -> int:
        size = max(0, *(magnitude(collapsed(x)) for x in args[:2]))
        return _GUARD + size * (1 + self.shape.is_whole)

    def _by_search(self, *args: Enclosure) -> Enclosure | Infinity:
        from exactbeta.cover import folds
        from exactbeta.steering.spot_checks import spot_check

        from .places import place_of

        if self.body.sheet is not None and self._is_surface(args):
            from .surfaces import supremum

            over, known = self._range(args)
            return supremum(self.body.sheet, over, args[2:], known, ctx.prec)
        # Near a smooth top, a place is known to half as many digits as the values are.
        bits = ctx.prec * (2 if self.asked else 1)
        with extra_bits(bits - ctx.prec + self._guard(args)):
            cover = self._searched(args, bits, bool(self.asked))
            spot_check(cover)
            if self.asked:
                return place_of(cover, bits, self.asked == PLACE)
            return folds.supremum(cover)

    def _closed_form(self, ar: "Exact", *args: Any) -> Any:
        """The value at the place that a search on balls proves, if that is a simple one."""
        from exactbeta.arithmetic.exact.forms import evaluate_form
        from exactbeta.cover import folds

        informed = _Largest(self.body, self.asked, self.shape, args)
        with extra_bits(2 * _LOCATING_BITS - ctx.prec):
            balls = [*map(ar.enclosure, args)]
        if self._is_surface(balls):
            raise NoClosedForm("no closed form is known for an extreme over two ranges")
        try:
            with extra_bits(2 * _LOCATING_BITS + self._guard(balls) - ctx.prec):
                cover = informed._searched(balls, 2 * _LOCATING_BITS, True)
                if self.asked:
                    place = folds.exact_place(cover, folds.attainers(cover), self.asked == PLACE)
                    return (
                        ar.unknown(informed, *args) if place is None else cover.curve.form_of(place)
                    )
                candidates = folds.candidates(cover)
        except Refused:
            candidates = None
        if candidates is None:
            return ar.unknown(informed, *args)
        function = self.body.fix(ar, *args[2:])
        places, limits = candidates
        values = [function(ar, cover.curve.form_of(place)) for place in places]
        return _greatest(ar, values + [evaluate_form(limit, ar) for limit in limits])

    def _is_listed(self, first: Any, last: Any) -> bool:
        is_fixed = type(first) is type(last) is fmpq
        return self.shape == Shape(True) and is_fixed and last - first < _LISTED

    def _model(self, ar: Any, first: Any, last: Any, *captured: Any) -> Any:
        from .inner_extremes import ranged

        is_counted = self.shape.is_whole and (ar.varies(first) or ar.varies(last))
        if self.asked or is_counted or self._is_listed(first, last):
            return self._by_listing(ar, first, last, *captured)
        return ranged(ar, self.body, self.shape, first, last, *captured)

    def _by_listing(self, ar: Arithmetic[Any], first: Any, last: Any, *captured: Any) -> Any:
        is_finite = self.shape.is_whole and self.shape.is_closed
        is_fixed = type(first) is type(last) is fmpq
        if not self._is_listed(first, last) or self.asked == ONLY_PLACE:
            # Whole ends that move, as floor(x) does, are fixed on a narrower block.
            raise (Refused if is_finite and not is_fixed else NoModel)(
                f"not decided: in a search over an interval, and in the mpmath engine,"
                f" {self.name} takes only a fixed range of at most {_LISTED} whole numbers"
            )
        function = self.body.fix(ar, *captured)
        places = [fmpq(k) for k in range(int(first.p), int(last.p) + 1)]
        with one_of(len(places)):
            values = [function(ar, places[0])]
        values += [function(ar, place) for place in places[1:]]
        if not self.asked:
            return _greatest(ar, values)
        best = 0
        for index, value in enumerate(values):
            if index and _lead(value, values[best]) > 0:
                best = index
        return places[best]

    def _check_steady(self, ar: Dual, args: Sequence[Any]) -> None:
        """No other place may overtake the extreme's own as soon as the arguments move.

        So the body must have a bounded slope over the whole range, for all nearby arguments, and
        must go on past an end that moves without a jump.
        """
        from exactbeta.cover import folds, rules
        from exactbeta.cover.curve import Curve

        moves = [*map(ar.moves, args[2:])]
        slope = moving(self.body, moves)

        def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
            function = slope.fix(outer, *captured)
            return lambda inner, x: inner[POWER](function(inner, x), inner.integer(2))

        root = ar.base
        while isinstance(root, Dual):
            root = root.base
        balls = [getattr(root, "enclosure", bare)(bare(x)) for x in args]
        if not all(isinstance(x, Enclosure) for x in balls):
            raise Refused("not decided: only balls give the slope of an extreme")
        with extra_bits(self._guard(balls)):
            nearby = [widened(x) if ar.moves(y) else x for x, y in zip(balls, args, strict=True)]
            for end in (x for x, y in zip(nearby[:2], args, strict=False) if ar.moves(y)):
                function = Curve(self.body, nearby[2:]).function
                if not rules.is_continuous(function, end.lower(), end.upper()):
                    raise Refused(
                        "not decided: it may jump, or have no value, at an end that moves"
                    )
            if not any(moves):
                return
            steepest = _Largest(Body(fix, slope.variable, None), VALUE, self.shape)
            slopes = [fmpq(1 << i) for i in range(sum(moves))]
            cover = steepest._searched([*balls[:2], *nearby[2:], *slopes], _ROUGH_BITS, False)
            if isinstance(folds.supremum(cover), Infinity):
                raise Refused("not decided: the slope has no bound over the range")

    def _with_slope(self, ar: Dual, *args: Any) -> Any:
        """The value moves as it does at its place, which must be the only one."""
        base, values = ar.base, [*map(ar.value, args)]
        if type(ar) is Chords and not self.asked and not any(map(ar.moves, args[:2])):
            from .inner_extremes import chords

            return ar.pair(base.rule(self)(*values), chords(ar, self.body, self.shape, *args))
        place = base.rule(_Largest(self.body, ONLY_PLACE, self.shape))(*values)
        self._check_steady(ar, args)
        function, still = self.body.fix(ar, *args[2:]), self.body.fix(base, *values[2:])
        if self.shape.is_whole:
            return place if self.asked else function(ar, place)
        for kind, end in zip(self.shape[1:], args, strict=False):
            if kind is End.CLOSED and not sign(bare(place) - bare(end)):
                # It stays there, unless the function is level there too.
                if self.asked and not sign(bare(slope_of(still, base, place))):
                    raise Refused("not decided: the place of the extreme may be leaving an end")
                return end if self.asked else function(ar, end)
        if not self.asked and not isinstance(bare(place), arb | Offset):
            return function(ar, place)
        # A ball may hold two places, unless the function bends one way all over it.
        bend = slope_of(partial(slope_of, still), base, place)
        if not sign(bare(bend)):
            raise Refused("not decided: the extreme is too flat for its place to have a slope")
        if not self.asked:
            return function(ar, place)
        return ar.pair(place, -ar.slope(slope_of(function, ar, place)) / bend)


def _lead(x: Any, y: Any) -> int:
    """The sign of x - y. Two infinities of one sign tie."""
    if type(x) is Infinity and type(y) is Infinity:
        return sign(sign(x) - sign(y))
    return sign(x - y)


def _greatest(ar: Arithmetic[Any], values: Sequence[Any]) -> Any:
    top = values[0]
    for value in values[1:]:
        if Infinity in (type(top), type(value)):
            top = value if _lead(value, top) > 0 else top
        else:  # a model need not know which it is
            top = -ar.minimum(-top, -value)
    return top
