"""The life of a value: a cheap try, the disk cache, then precision raised until it is decided."""

import math
import os
from typing import TYPE_CHECKING, TypeAlias

from flint import arb, ctx

from exactbeta.arithmetic.ball import BALL
from exactbeta.expression.evaluation import Instance, evaluate
from exactbeta.expression.terms import Node, Term, descendants
from exactbeta.kernels.balls import magnitude
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Formula, Infinity
from exactbeta.support import limits
from exactbeta.support.errors import Refused, Unresolved, choose
from exactbeta.support.option_values import ENGINES
from exactbeta.support.work import WORK, OutOfWork, Postponed, product_cost, scope, spend

from .rounding import Lattice, Rounded

if TYPE_CHECKING:
    from exactbeta.arithmetic.mp.arithmetic import Mpmath

Subject: TypeAlias = Term | Instance  # a bound term, or a prepared one with its variables' values
_SIGN = Lattice(10, 2)
_GUARD = 20  # about one value in a million needs a second attempt


def first_precision(lattice: Lattice) -> int:
    bits = lattice.bits()  # longer series lose more, and under 1% more bits costs next to nothing
    return max(bits + _GUARD + bits // 128, 64)


def _term(subject: Subject) -> Term:
    return subject.term() if type(subject) is Instance else subject


class _Attempts:
    """The attempts at one value."""

    __slots__ = ("enclosure", "form", "known", "lattice", "second", "subject")

    def __init__(self, subject: Subject, lattice: Lattice, engine: str) -> None:
        self.subject, self.lattice = subject, lattice
        self.form: Formula | None = None  # what stands for the term once it is simplified
        self.enclosure: Enclosure | None = None
        self.known: Enclosure | None = None  # the last proven enclosure of the term itself
        self.second: Mpmath | None = None
        if engine != "ball":
            choose("the engine", engine, ENGINES)
            from exactbeta.arithmetic.mp import arithmetic

            self.second = arithmetic.Mpmath()

    def attempt(self) -> Rounded | None:
        if self.second is not None:
            estimate = self.form(self.second) if self.form else evaluate(self.subject, self.second)
            self.enclosure = self.second.enclosure(estimate)
        elif self.form is None:
            self.enclosure = self.known = evaluate(self.subject, BALL)
        else:
            self.enclosure = found = self.form(BALL)
            balls = [arb(collapsed(x)) for x in (self.known, found) if isinstance(x, Enclosure)]
            if balls and not balls[0].overlaps(balls[-1]):
                raise Refused("not decided: its closed form misses its enclosure, which is a bug")
        return self.lattice.round(self.enclosure)

    def simplify(self) -> Rounded | None:
        """From here on, evaluate the exact arithmetic's form, in which zeros have cancelled.

        A power of ten that is too large to write out is rounded at once.
        """
        from exactbeta.arithmetic.exact.arithmetic import exact_value
        from exactbeta.arithmetic.exact.forms import decimal_parts, evaluate_form

        term = _term(self.subject)
        self.form = lambda ar: evaluate(term, ar)
        try:
            form = exact_value(self.form, limits.BUDGET // 5)
        except Refused:
            return None
        self.form = lambda ar: evaluate_form(form, ar)
        if self.lattice.base == 10 and self.lattice.digits and (parts := decimal_parts(form)):
            self.attempt()  # sets the form against the enclosure
            negative, m, exponent = self.lattice.round_exact(parts[0])
            return negative, m, exponent + parts[1]
        return None

    def ball(self) -> arb | None:
        ball = None if self.enclosure is None else collapsed(self.enclosure)
        return ball if type(ball) is arb and ball.is_finite() else None

    def shortfall(self) -> int | None:
        """Bits that the last enclosure lacked, or None if it was too wide to tell."""
        if (ball := self.ball()) is None:
            return None
        if self.lattice.digits is None:
            return self.lattice.bits() + magnitude(ball.rad())
        accuracy = ball.rel_accuracy_bits()
        return self.lattice.bits() - accuracy if accuracy > 0 else None

    def refusal(self, reason: str) -> Refused:
        if (ball := self.ball()) is None:
            return Refused(f"not decided: {reason}")
        shown = min(self.lattice.bits() * 3 // 10 + 6, 60)
        return Refused(
            f"not decided: it lies in {ball.str(shown, more=True)}, too close to zero or to a"
            " rounding boundary to tell, and no identity that settles it is known"
        )

    def run(self, ceiling: float = math.inf) -> Rounded:
        """Raises `Postponed` if the work passes `ceiling`."""
        with scope(first_precision(self.lattice), limits.WORK, ceiling):
            reason, patience = "it has no finite enclosure", limits.PATIENCE
            aimed = blind = 0
            while True:
                prec, before = ctx.prec, WORK.spent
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
                    WORK.allowance = WORK.spent + limits.WORK
                else:
                    # A zero, a tie, or a cancellation of unknown depth.
                    if not blind:
                        patience = max(patience, 30 * (WORK.spent - before)) + WORK.spent
                    blind += 1
                    WORK.allowance = patience
                    if self.form is None and (lacking is not None or blind >= 3):
                        before = WORK.spent
                        if rounded := self.simplify():
                            return rounded
                        WORK.allowance = patience = patience + WORK.spent - before  # it has its own
                    else:
                        prec = self.doubled(prec)
                term = _term(self.subject)
                size = len(descendants(term)) if type(term) is Node else 0
                try:
                    spend((size + 4) * product_cost(prec))
                except OutOfWork:
                    raise self.refusal(reason) from None
                if prec > limits.PRECISION:
                    raise self.refusal(reason)
                ctx.prec = prec

    def doubled(self, prec: int) -> int:
        """Twice the precision; or, if the ball is wide, what would do for a value near 1."""
        width = 0 if (ball := self.ball()) is None else magnitude(ball.rad())
        # A far wider ball comes of huge terms, and not of a few thousand digits that cancel.
        return prec + max(prec, width + self.lattice.bits() + _GUARD if width < 1 << 18 else 0)


def decide(subject: Subject, lattice: Lattice, engine: str = "ball", cache: bool = True) -> Rounded:
    """A value, correctly rounded to a lattice. Raises `Refused` otherwise."""
    if not cache or engine != "ball" or os.environ.get("EXACTBETA_CACHE") == "off":
        return _Attempts(subject, lattice, engine).run()
    # Cheap values never touch the disk. A column's next cell is likely to cost what its last did.
    column = subject.prepared if type(subject) is Instance else None
    if column is None or not column.is_costly:
        try:
            return _Attempts(subject, lattice, engine).run(limits.WORTH_STORING)
        except Postponed:
            spend(0)  # the caller's own ceiling may be the one that was met
    from . import cache as disk

    with scope(first_precision(lattice)):
        key = disk.key_for(_term(subject))
        stored = disk.load(key)
        rounded = None if stored is None else lattice.round(stored)
        is_costly = True
        if rounded is None:
            attempts = _Attempts(subject, lattice, engine)
            with disk.lending():
                rounded, is_costly = attempts.run(), WORK.spent > limits.WORTH_STORING
            if is_costly and isinstance(attempts.enclosure, Enclosure):
                disk.save(key, attempts.enclosure)
    if column is not None:
        column.is_costly = is_costly
    return rounded


def as_rational(term: Term) -> Term:
    """The rational that a bound term is known to equal, or else the term."""
    if type(term) is not Node:
        return term
    from exactbeta.arithmetic.exact.arithmetic import exact_value
    from exactbeta.arithmetic.exact.forms import Form, to_flint

    try:
        value = exact_value(lambda ar: evaluate(term, ar), limits.LITERAL_EXPONENT * 2)
    except Refused:
        return term
    return term if isinstance(value, Form | Infinity) else to_flint(value)


def sign_of(term: Term) -> int:
    """The proven sign of a bound term."""
    negative, m, _ = decide(term, _SIGN)
    return 0 if m == 0 else -1 if negative else 1
