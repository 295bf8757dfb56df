"""`probability`: the stretches on which a condition holds, each weighed by two tails.

Where they are too many, or are not wanted, it is the mean of the condition.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.dual import Dual
from exactbeta.kernels.balls import ONE, ZERO, Scalar, magnitude
from exactbeta.primitives.body import Body
from exactbeta.primitives.elementary import FLOOR
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Formula, Infinity, T
from exactbeta.support.errors import DomainError, NoModel, Refused, Unresolved
from exactbeta.support.work import spend

from .body import Operator, mapped

if TYPE_CHECKING:
    from exactbeta.arithmetic.exact import forms
    from exactbeta.arithmetic.exact.arithmetic import Exact
    from exactbeta.arithmetic.model.arithmetic import Models
    from exactbeta.cover.cells import Cell, Cover, Range

_LOOKS, _LOOKS_PER_BIT = 24, 8  # at inner cells for one model, by the size of the range
_GUARD = 16  # bits of the place of a jump, for a density that is far above 1
_EXACT_BITS = 100  # within which a jump that has no rational place is left in doubt
_MOVING = (
    "not decided: under a Beta law, a condition that moves with an outer variable must be"
    " one threshold, such as p < A; write a difference of two for an interval"
)


class Distribution(NamedTuple):
    """The tails take a place and then the parameters, and the mean takes a body first."""

    name: str
    parameters: int
    mean: Formula
    below: Formula  # the chance of that place or less
    above: Formula
    is_whole: bool = True
    is_bounded: bool = False  # whether the first parameter is the largest count


class _Run(NamedTuple):
    """The places above `after`, up to `last`. None is the end of the range."""

    after: fmpq | None
    last: fmpq | None
    is_sure: bool  # or else the condition may hold anywhere in it


def probability(law: Distribution, ar: Arithmetic[T], body: Body, *args: T) -> T:
    """A plain threshold is one tail, in any arithmetic."""
    own = args[: law.parameters]
    if body.threshold is not None:
        relation, side = body.threshold
        if not isinstance(place := side.fix(ar, *args[len(own) :])(ar, ar.integer(0)), Infinity):
            if law.is_whole:
                place = ar[FLOOR](place) if relation in ("<=", ">") else -ar[FLOOR](-place) - 1
            tail: T = (law.below if relation[0] == "<" else law.above)(ar, place, *own)
            return tail
    return ar.rule(_Chance(body, law))(*args)


def _runs(cover: "Cover") -> list[_Run]:
    """Those on which the condition is not known to fail. A real point has no chance."""
    from exactbeta.cover import zeros

    cells = [cell for cell in cover if cell.is_whole or cell.point is None]
    if any(cell.fact is None for cell in cells):
        raise Unresolved("the condition is not known to have a value all over its range")
    runs = []
    for side, (first, *rest) in zeros.stretches(iter(cells)):
        last = rest[-1] if rest else first
        if side >= 0:
            after = None if first is cells[0] else first.anchors[0]
            end = None if last is cells[-1] else last.span[1]
            assert not isinstance(after, arb) and not isinstance(end, arb)  # every cut is rational
            runs.append(_Run(after, end, side > 0))
    return runs


class _Chance(Operator):
    """Its arguments are the law's parameters, and then the body's."""

    def __init__(self, body: Body, law: Distribution) -> None:
        self.body, self.law = body, law
        self.signed = mapped(body, "signed", lambda ar, f, x: 2 * f(ar, x) - 1)
        super().__init__(
            "probability",
            (body.key, law.name),
            self._enclosure,
            exact=self._exactly,
            mpmath=self._as_mean,
            asymptotic=self._as_mean,
            model=self._model,
            dual=self._with_slope,
            continuous=True,  # a model of a condition that may change is not
        )

    def _as_mean(self, ar: Arithmetic[Any], *args: Any) -> Any:
        return self.law.mean(ar, self.body, *args)

    def _range(self, most: Scalar) -> "Range":
        from exactbeta.arithmetic.model import spans
        from exactbeta.cover.cells import Range

        if not self.law.is_whole:
            return Range(ZERO, ONE, False, False, False)
        last = spans.outward((most, most))[1] if self.law.is_bounded else None
        return Range(ZERO, spans.INFINITY if last is None else fmpq(last.floor()), True)

    def _mass(
        self,
        ar: Arithmetic[Any],
        runs: Sequence[_Run],
        args: Sequence[Any],
        known: dict[object, Any] | None = None,
    ) -> Any:
        tails = {} if known is None else known

        def tail(which: Formula, place: fmpq) -> Any:
            if (which, place) not in tails:
                tails[which, place] = which(ar, ar.rational(place), *args[: self.law.parameters])
            return tails[which, place]

        total = ar.integer(0)
        for after, last, _ in runs:
            if last is None:
                mass = ar.integer(1) if after is None else tail(self.law.above, after)
            else:
                mass = tail(self.law.below, last)
                mass = mass if after is None else ar.add(mass, -tail(self.law.below, after))
            total = ar.add(total, mass)
        return total

    def _divided(
        self, args: Sequence[Enclosure], bits: int, known: Sequence["forms.Value"] = ()
    ) -> list[_Run] | None:
        from exactbeta.cover.cells import Cover
        from exactbeta.cover.curve import Curve
        from exactbeta.steering.zeros import divide

        with suppress(DomainError):  # it may be at a count that has no chance
            curve = Curve(
                self.signed, args[self.law.parameters :], [*zip(args, known, strict=False)]
            )
            cover = Cover(curve, self._range(collapsed(args[0])))
            return _runs(cover) if divide(cover, bits) else None
        return None

    def _enclosure(self, *args: Enclosure) -> Any:
        size = max(abs(magnitude(collapsed(x))) for x in args[: self.law.parameters])
        if (runs := self._divided(args, ctx.prec + size + _GUARD)) is None:
            return self._as_mean(BALL, *args)
        sure = self._mass(BALL, [run for run in runs if run.is_sure], args)
        if doubtful := [run for run in runs if not run.is_sure]:
            return sure + arb(0).union(collapsed(self._mass(BALL, doubtful, args)))
        return sure

    def _exactly(self, ar: "Exact", *args: Any) -> Any:
        runs = None
        with suppress(Refused):
            runs = self._divided([*map(ar.enclosure, args)], _EXACT_BITS, args)
        spend(0)  # the caller's own allowance may be the one that was met
        if runs is None or not all(run.is_sure for run in runs):
            return self._as_mean(ar, *args)
        return self._mass(ar, runs, args)

    def _swept(self, ar: "Models", args: Sequence[Any]) -> list[_Run]:
        from exactbeta.cover import zeros
        from exactbeta.cover.cells import Cover
        from exactbeta.cover.curve import Curve
        from exactbeta.cover.sweeps import Sweep
        from exactbeta.steering.zeros import sweep

        if not self.law.is_whole:
            raise NoModel(_MOVING)
        captured, over = args[self.law.parameters :], self._range(ar.span(args[0])[1])
        cover = Cover(Curve(self.signed, [*map(ar.middle, captured)]), over)
        inner, jumps = Sweep(ar, self.signed, captured), []

        def look(cell: "Cell") -> bool:
            ar.block.jumps = []
            inner.by_range(cell)
            if cell.point is not None and not zeros.side(cell):
                jumps.extend(ar.block.jumps)
            return bool(zeros.side(cell))

        size = max(abs(magnitude(ar.middle(x))) for x in args[: self.law.parameters])
        with inner.aside():
            sweep(cover, look, _LOOKS + _LOOKS_PER_BIT * size)
        ar.block.jumps = ar.block.jumps + jumps
        return _runs(cover)

    def _model(self, ar: "Models", *args: Any) -> Any:
        own = self.law.parameters
        if any(map(ar.varies, args[own:])) or (self.law.is_bounded and ar.varies(args[0])):
            runs: list[_Run] | None = self._swept(ar, args)
        else:
            runs = self._divided([*map(ar.middle, args[:own]), *args[own:]], ctx.prec)
        if runs is None:
            return self._as_mean(ar, *args)
        args = (*map(ar.interior, args[:own]),)  # no chance jumps at the edge of its parameters
        tails: dict[object, Any] = {}
        sure = self._mass(ar, [run for run in runs if run.is_sure], args, tails)
        if not (doubtful := [run for run in runs if not run.is_sure]):
            return sure
        return ar.one_of(sure, sure + self._mass(ar, doubtful, args, tails))

    def _with_slope(self, ar: Dual, *args: Any) -> Any:
        """If only the law moves, the stretches stay where they are."""
        own, runs = self.law.parameters, None
        if not self.law.is_whole and any(map(ar.moves, args[own:])):
            raise NoModel(_MOVING)
        fixed = args[own:] + args[: self.law.is_bounded]
        if all(type(x) is fmpq for x in fixed):
            runs = self._divided(
                [args[0] if self.law.is_bounded else ONE] * own + [*args[own:]], _EXACT_BITS
            )
        if runs is None or not all(run.is_sure for run in runs):
            return self._as_mean(ar, *args)
        return self._mass(ar, runs, args)
