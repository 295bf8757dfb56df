"""`least`: the first whole number at which a condition holds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from flint import ctx, fmpq

from exactbeta.arithmetic.dual import Dual
from exactbeta.kernels.truth import NO, YES
from exactbeta.primitives.body import Body
from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Arithmetic, T, sign
from exactbeta.support.errors import DomainError, Refused, Unresolved

from .body import Operator, mapped, nearby
from .ranges import Shape

if TYPE_CHECKING:
    from exactbeta.arithmetic.exact import forms
    from exactbeta.arithmetic.exact.arithmetic import Exact
    from exactbeta.arithmetic.model.arithmetic import Models
    from exactbeta.arithmetic.mp.arithmetic import Mpmath
    from exactbeta.cover.cells import Cell, Cover

_MOST_LOOKS = 200  # at inner cells for one model; a narrower block needs fewer


def least(ar: Arithmetic[T], body: Body, first: T, last: T, *captured: T) -> T:
    if Shape(True).length_sign(first, last) < 0:
        raise DomainError(f"the range from {ar.shown(first)} to {ar.shown(last)} is empty")
    shape, start, end = Shape(True).finite(ar, first, last)
    if start is not first:
        raise DomainError("least needs a range with a first number")
    failing = mapped(body, "fails", lambda ar, f, k: 1 - 2 * f(ar, k))
    return ar.rule(_Least(failing, shape))(start, end, *captured)


class _Least(Operator):
    """Its body is positive where the condition fails, and negative where it holds."""

    def __init__(self, body: Body, shape: Shape) -> None:
        self.body, self.shape = body, shape
        super().__init__(
            "least",
            (body.key, shape),
            lambda *args: self._first(args),
            exact=self._exactly,
            mpmath=self._second_opinion,
            model=self._model,
            dual=self._with_slope,
        )

    def _cover(self, args: Sequence[Enclosure], known: Sequence["forms.Value"] = ()) -> "Cover":
        from exactbeta.cover.cells import Cover
        from exactbeta.cover.curve import Curve

        curve = Curve(self.body, args[2:], [*zip(args, known, strict=False)])
        return Cover(curve, self.shape.between(args[0], args[1]))

    def _first(self, args: Sequence[Enclosure], known: Sequence["forms.Value"] = ()) -> fmpq:
        from exactbeta.cover.folds import is_positive
        from exactbeta.steering.search import undecided, where
        from exactbeta.steering.signs import seek_failure
        from exactbeta.steering.spot_checks import spot_check

        obstacles = dict(seek_failure(cover := self._cover(args, known)))
        for cell in cover:
            if (fails := is_positive(cell, True)) is YES:
                continue
            if fails is NO:
                spot_check(cover)
                return fmpq(cell.span[0])  # type: ignore[arg-type]
            reason = obstacles.get(cell) or next(iter(obstacles.values()))
            reason = f"it fails before {where(cover, cell.span[0])}, and there {reason}"
            is_rounded = cell.point is not None and any(type(x) is not fmpq for x in args)
            raise (
                undecided(reason, cover.curve.bits)
                if is_rounded
                else Refused(f"not decided: {reason}")
            )
        spot_check(cover)
        raise DomainError(f"the condition holds at no {self.body.variable} in the range")

    def _exactly(self, ar: "Exact", *args: Any) -> Any:
        return ar.rational(self._first([*map(ar.enclosure, args)], args))

    def _second_opinion(self, ar: "Mpmath", *args: Any) -> Any:
        """Only the answer and the number before it are looked at again."""
        count, function = self._first([*map(ar.enclosure, args)]), self.body.fix(ar, *args[2:])
        is_first = not sign(count - args[0]) or sign(function(ar, count - 1)) > 0
        if not (is_first and sign(function(ar, count)) < 0):
            raise Refused("the mpmath engine does not find the condition changing there")
        return count

    def _model(self, ar: "Models", first: Any, last: Any, *captured: Any) -> Any:
        """It lies from the first number that may do to the first that surely does."""
        from exactbeta.cover import zeros
        from exactbeta.cover.sweeps import Sweep
        from exactbeta.steering.zeros import sweep

        if ar.varies(first) or ar.varies(last):
            raise Unresolved("the range of least moves")
        cover = self._cover([first, last, *map(ar.middle, captured)])
        inner, sure = Sweep(ar, self.body, captured), list["Cell"]()

        def look(cell: "Cell") -> bool:
            if any(x.low < cell.low for x in sure):
                return True
            inner.by_range(cell)
            sure.extend([cell] * (zeros.side(cell) < 0))
            return bool(zeros.side(cell))

        with inner.aside():
            sweep(cover, look, _MOST_LOOKS)
        firsts = []
        for cell in cover:
            if cell.fact is None:
                break
            if zeros.side(cell) <= 0:
                firsts.append(cell.span[0])
            if zeros.side(cell) < 0:
                return ar.ranging((firsts[0], firsts[-1]), True) if firsts[1:] else firsts[0]
        raise Unresolved("the condition is not known to hold anywhere")

    def _with_slope(self, ar: Dual, *args: Any) -> Any:
        """It is constant nearby, or it jumps."""
        from exactbeta.steering.search import undecided

        value, (models, around) = ar.base.rule(self)(*map(ar.value, args)), nearby(ar, args)
        if models.varies(self._model(models, *around)):
            raise undecided("least may have a jump there", ctx.prec)
        return value
