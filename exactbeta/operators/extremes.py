"""`max`, `min`, `argmax` and `argmin`, as primitives made from their bodies."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.dual import Dual, bare, slope_of
from exactbeta.kernels.balls import magnitude, plus_minus, power_of_two
from exactbeta.primitives.elementary import POWER, floor
from exactbeta.primitives.offset import Enclosure, Offset, collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity, T, sign
from exactbeta.support.errors import DomainError, NoModel, Refused
from exactbeta.support.work import extra_bits, one_of

from .body import Body, Fixed, Operator, moving, vast

if TYPE_CHECKING:
    from exactbeta.arithmetic.exact.arithmetic import Exact

    from .search import Search

VALUE, PLACE, ONLY_PLACE = range(3)  # what is asked for; the last takes no tie among whole numbers
_LISTED = 1000  # whole numbers over which other arithmetics than balls take every value
_ROUGH_BITS = 4  # for a search that need only show a bound
_LOCATING_BITS = 100  # with which a closed form's place is looked for


def _is_exact(x: object) -> bool:
    return not isinstance(x, arb | Offset)


def _negated(body: Body) -> Body:
    def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
        function = body.fix(outer, *captured)
        return lambda ar, x: -function(ar, x)

    return Body(fix, body.variable, ("negated", body.key))


def extreme(
    way: int,
    asked: int,
    is_whole: bool,
    ar: Arithmetic[T],
    body: Body,
    first: T,
    last: T,
    *captured: T,
) -> T:
    """`way` is 1 for the largest value, and -1 for the least."""
    if (length := sign(last - first)) < 0:
        raise DomainError(f"the range from {ar.shown(first)} to {ar.shown(last)} is empty")
    if not length:
        value: T = body.fix(ar, *captured)(ar, first)
        return first if asked else value
    body = body if way > 0 else _negated(body)

    def largest(last: T, asked: int) -> T:
        return ar.rule(_Largest(body, asked, is_whole))(first, last, *captured)

    if isinstance(last, Infinity):
        from .unbounded import supremum

        found: T = supremum(
            ar,
            body,
            first,
            captured,
            lambda n, locates: largest(ar.integer(n), asked * locates),
            bool(asked),
        )
    else:
        found = largest(last, asked)
    return found if asked or way > 0 else -found


class _Largest(Operator):
    def __init__(self, body: Body, asked: int, is_whole: bool) -> None:
        self.body, self.asked, self.is_whole = body, asked, is_whole
        super().__init__(
            "argmax" if asked else "max",
            (body.key, asked, is_whole),
            self._by_search,
            exact=self._closed_form,
            mpmath=self._by_listing,
            model=self._by_listing,
            dual=self._with_slope,
            continuous=asked == VALUE,
        )

    def _search(self, args: Sequence[Enclosure], bits: int, locates: bool) -> "Search":
        """Call it with the guard bits of `_guard`."""
        from .search import Search
        from .terms import Terms

        first, last = map(floor, args[:2]) if self.is_whole else args[:2]
        search = Search(Terms(self.body, args[2:]), (first, last), self.is_whole, bits, locates)
        with vast(last - first):
            search.run()
        return search

    def _guard(self, args: Sequence[Enclosure]) -> int:
        return 32 + max(0, *(magnitude(collapsed(x)) for x in args[:2])) * (1 + self.is_whole)

    def _by_search(self, *args: Enclosure) -> Enclosure | Infinity:
        from .findings import largest, place_of

        # Near a smooth top, a place is known to half as many digits as the values are.
        bits = ctx.prec * (2 if self.asked else 1)
        with extra_bits(bits - ctx.prec + self._guard(args)):
            search = self._search(args, bits, bool(self.asked))
            return place_of(search, self.asked == PLACE) if self.asked else largest(search)

    def _closed_form(self, ar: "Exact", *args: Any) -> Any:
        """The value at the place that a search on balls proves, if that is a simple one."""
        from . import findings

        with extra_bits(_LOCATING_BITS - ctx.prec):
            balls = [*map(ar.enclosure, args)]
        try:
            with extra_bits(2 * _LOCATING_BITS + self._guard(balls) - ctx.prec):
                search = self._search(balls, 2 * _LOCATING_BITS, True)
                pinned = [findings.pinned(search, *rival) for rival in findings.rivals_of(search)]
        except Refused:
            pinned = [None]
        if None in pinned or (
            self.asked and len(pinned) > 1 and not (self.is_whole and self.asked == PLACE)
        ):
            return ar.unknown(self, *args)
        first, last = args[:2]
        shares = [ar.rational(x) for x in pinned if x is not None]
        places = shares if search.is_plain else [first + (last - first) * x for x in shares]
        return self._best(ar, places, args)

    def _best(self, ar: Arithmetic[Any], places: Sequence[Any], args: Sequence[Any]) -> Any:
        function = self.body.fix(ar, *args[2:])
        with one_of(len(places)):
            best, top = places[0], function(ar, places[0])
        for place in places[1:]:
            value = function(ar, place)
            if type(top) is Infinity and (
                sign(top) > 0 or (type(value) is Infinity and sign(value) < 0)
            ):
                continue
            if type(top) is not Infinity and not self.asked:  # a model need not know which it is
                top = -ar.minimum(-top, -value)
            elif type(top) is Infinity or sign(value - top) > 0:
                best, top = place, value
        return best if self.asked else top

    def _by_listing(self, ar: Arithmetic[Any], first: Any, last: Any, *captured: Any) -> Any:
        is_fixed = type(first) is type(last) is fmpq
        if not (self.is_whole and is_fixed and last - first < _LISTED) or self.asked == ONLY_PLACE:
            # Whole ends that move, as floor(x) does, are fixed on a narrower block.
            raise (Refused if self.is_whole and not is_fixed else NoModel)(
                f"not decided: in a search over an interval, and in the mpmath engine,"
                f" {self.name} takes only a fixed range of at most {_LISTED} whole numbers"
            )
        places = [fmpq(k) for k in range(int(first.p), int(last.p) + 1)]
        return self._best(ar, places, (first, last, *captured))

    def _check_steady(self, ar: Dual, args: Sequence[Any]) -> None:
        """The body must have a bounded slope over the whole range, for all nearby arguments."""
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
            for index in (i for i, is_moving in enumerate(moves, 2) if is_moving):
                x = arb(collapsed(balls[index]))
                balls[index] = x + plus_minus(
                    (arb(1) if x.contains(0) else abs(x)) * power_of_two(-ctx.prec // 2)
                )
            for end in (x for x, given in zip(balls[:2], args, strict=False) if ar.moves(given)):
                self._check_passable(arb(collapsed(end)), balls[2:])
            steepest = _Largest(Body(fix, slope.variable, None), VALUE, self.is_whole)
            slopes = [fmpq(1 << i) for i in range(sum(moves))]
            if slopes and steepest._search([*balls, *slopes], _ROUGH_BITS, False).best == arb(
                "inf"
            ):
                raise Refused("not decided: the slope has no bound over the range")

    def _check_passable(self, end: arb, captured: Sequence[Enclosure]) -> None:
        """The body must go on past an end that moves, without a jump."""
        from exactbeta.arithmetic.model.continuous import Continuous

        from .terms import Terms

        ar, reach = Continuous(_ROUGH_BITS), (abs(end) + 1) * power_of_two(-ctx.prec // 4)
        beside = ar.closed((end - reach).lower(), (end + reach).upper())
        if Terms(self.body, captured).model(ar, beside) is None:
            raise Refused("not decided: it may jump, or have no value, at an end that moves")

    def _with_slope(self, ar: Dual, *args: Any) -> Any:
        """The value moves as it does at its place, which must be the only one."""
        base, values = ar.base, [*map(ar.value, args)]
        place = base.rule(_Largest(self.body, ONLY_PLACE, self.is_whole))(*values)
        self._check_steady(ar, args)
        function = self.body.fix(ar, *args[2:])
        ends = [end for end in args[:2] if not self.is_whole and not sign(bare(place) - bare(end))]
        if not (self.is_whole or ends or _is_exact(bare(place))):
            # A ball may hold two places, unless the function bends one way all over it.
            sign(bare(slope_of(partial(slope_of, self.body.fix(base, *values[2:])), base, place)))
        if not self.asked:
            return function(ar, ends[0] if ends else place)
        if self.is_whole:
            return place
        if ends:  # it stays there, unless the function is level there too
            if not sign(bare(slope_of(self.body.fix(base, *values[2:]), base, place))):
                raise Refused("not decided: the place of the extreme may be leaving an end")
            return ends[0]
        tilt = ar.slope(slope_of(function, ar, place))
        bend = slope_of(partial(slope_of, self.body.fix(base, *values[2:])), base, place)
        if not sign(bend):
            raise Refused("not decided: the extreme is too flat for its place to have a slope")
        return ar.pair(place, -tilt / bend)
