"""The one loop that raises the precision until a rounding is decided."""

import os
from collections.abc import Callable
from typing import Any

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.expression.terms import Node, Term, descendants, evaluate
from exactbeta.kernels.balls import magnitude
from exactbeta.primitives.offset import Offset, collapsed
from exactbeta.primitives.protocol import Arithmetic
from exactbeta.support import limits
from exactbeta.support.errors import Refused, Unresolved, choose
from exactbeta.support.option_values import ENGINES
from exactbeta.support.work import LOCK, METER, OutOfWork, product_cost

from .rounding import Lattice, Rounded

_SIGN = Lattice(10, 2)
_GUARD = 20  # about one value in a million needs a second attempt


class _Decided(Exception):
    """The request was decided by the disk cache, or by an exact power of ten."""

    def __init__(self, rounded: Rounded) -> None:
        self.rounded = rounded


class _Search:
    """The attempts at one value."""

    __slots__ = ("enclosure", "form", "key", "known", "lattice", "second", "term")

    def __init__(self, term: Term, lattice: Lattice, engine: str) -> None:
        self.term, self.lattice = term, lattice
        self.form: Callable[[Arithmetic[Any]], Any] | None = None
        self.key: str | None = None
        self.enclosure: Any = None
        self.known: arb | None = None  # the last proven ball of the term itself
        self.second: Any = None
        if engine != "ball":
            choose("the engine", engine, ENGINES)
            from exactbeta.arithmetic.mp.arithmetic import Mpmath

            self.second = Mpmath()

    def look_up(self) -> None:
        if os.environ.get("EXACTBETA_CACHE") == "off":  # saves the imports
            return
        from . import cache

        self.key = cache.key_for(self.term)
        stored = cache.load(self.key)
        if stored is not None and (rounded := self.lattice.round(stored)):
            raise _Decided(rounded)

    def attempt(self) -> Rounded | None:
        ar = self.second or BALL
        value = self.form(ar) if self.form else evaluate(self.term, ar)
        self.enclosure = self.second.enclosure(value) if self.second else value
        if self.second is None and type(ball := collapsed(value)) in (arb, fmpq):
            if self.form is None:
                self.known = arb(ball)
            elif self.known is not None and not self.known.overlaps(arb(ball)):
                raise Refused(
                    "not decided: its closed form misses its enclosure, a fault in exactbeta"
                )
        return self.lattice.round(self.enclosure)

    def simplify(self) -> None:
        """From here on, evaluate the exact arithmetic's form, in which zeros have cancelled."""
        from exactbeta.arithmetic.exact.arithmetic import exact_value
        from exactbeta.arithmetic.exact.forms import decimal_parts, evaluate_form

        self.form = lambda ar: evaluate(self.term, ar)
        try:
            form = exact_value(lambda ar: evaluate(self.term, ar), limits.BUDGET // 5)
        except Refused:
            return
        self.form = lambda ar: evaluate_form(form, ar)
        if self.lattice.base == 10 and self.lattice.digits and (parts := decimal_parts(form)):
            self.attempt()  # sets the form against the enclosure
            negative, m, exponent = self.lattice.round_exact(parts[0])
            raise _Decided((negative, m, exponent + parts[1]))

    def shortfall(self) -> int | None:
        """Bits that the last enclosure lacked, or None if it was too wide to tell."""
        ball = collapsed(self.enclosure)
        if type(ball) is not arb or not ball.is_finite():
            return None
        if self.lattice.digits is None:
            return self.lattice.bits() + magnitude(ball.rad())
        accuracy = ball.rel_accuracy_bits()
        return self.lattice.bits() - accuracy if accuracy > 0 else None

    def refusal(self, reason: str) -> Refused:
        ball = collapsed(self.enclosure)
        if type(ball) is not arb or not ball.is_finite():
            return Refused(f"not decided: {reason}")
        shown = min(self.lattice.bits() * 3 // 10 + 6, 60)
        return Refused(
            f"not decided: it lies in {ball.str(shown, more=True)}, too close to zero or to a"
            " rounding boundary to tell, and no identity that settles it is known"
        )

    def run(self) -> Rounded:
        prec = self.lattice.bits() + _GUARD
        if prec < 64:
            prec = 64
        reason, patience = "it has no finite enclosure", limits.PATIENCE
        aimed = blind = 0
        while True:
            ctx.prec = prec
            before = METER.spent
            try:
                if rounded := self.attempt():
                    return rounded
            except Unresolved as error:
                reason, self.enclosure = str(error), None
            except OutOfWork as error:
                if blind:
                    raise self.refusal(reason) from None
                raise Refused(f"not decided: {error}") from None

            lacking = self.shortfall()
            if lacking is not None and lacking > -_GUARD // 2 and aimed < 4:
                # Plain cancellation: it is known how many bits will do.
                aimed += 1
                prec += max(lacking + _GUARD + 8, prec // 8)
                METER.allowance = METER.spent + limits.WORK
            else:
                # A zero, a tie, or a cancellation of unknown depth.
                if not blind:
                    patience = max(patience, 30 * (METER.spent - before)) + METER.spent
                blind += 1
                METER.allowance = patience
                if self.form is None and (lacking is not None or blind >= 3):
                    self.simplify()
                else:
                    prec *= 2
            size = len(descendants(self.term)) if type(self.term) is Node else 0
            METER.spent += (size + 4) * product_cost(prec)
            if prec > limits.PRECISION or METER.spent > METER.allowance:
                raise self.refusal(reason)


def decide(term: Term, lattice: Lattice, engine: str = "ball", cache: bool = True) -> Rounded:
    """The value of a bound term, correctly rounded to a lattice. Raises `Refused` otherwise."""
    search = _Search(term, lattice, engine)
    with LOCK:
        saved = ctx.prec
        METER.spent, METER.allowance = 0.0, limits.WORK
        METER.when_costly = search.look_up if cache and search.second is None else None
        try:
            rounded = search.run()
            if search.key is not None and type(search.enclosure) in (arb, Offset, fmpq):
                from .cache import save

                save(search.key, search.enclosure)
            return rounded
        except _Decided as early:
            return early.rounded
        finally:
            ctx.prec = saved
            METER.when_costly, METER.allowance = None, float("inf")


def as_rational(term: Term) -> Term:
    """The rational that a bound term is known to equal, or else the term."""
    if type(term) is not Node:
        return term
    from exactbeta.arithmetic.exact.arithmetic import exact_value
    from exactbeta.arithmetic.exact.forms import to_flint

    try:
        value = exact_value(lambda ar: evaluate(term, ar), limits.LITERAL_EXPONENT * 2)
    except Refused:
        return term
    return to_flint(value) if hasattr(value, "denominator") else term


def sign_of(term: Term) -> int:
    """The proven sign of a bound term."""
    negative, m, _ = decide(term, _SIGN)
    return 0 if m == 0 else -1 if negative else 1
