"""The error of one of someone else's values, as a proven enclosure."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from flint import arb, ctx, fmpq, fmpz

from exactbeta.digits.decide import sign_of
from exactbeta.digits.notation import Notation
from exactbeta.digits.rounding import Lattice, Rounded
from exactbeta.expression.terms import Term, bind, operate
from exactbeta.kernels.balls import HALF, plus_minus
from exactbeta.primitives.protocol import Infinity
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.rows import Row
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, ExactBetaError, InputError, Refused, clip, located
from exactbeta.support.literals import number, significand
from exactbeta.support.work import scope

from .conditioning import Conditioning
from .judgement import RAISED, Judgement, packed
from .regressions import Largest, against_baseline

_Claimed: TypeAlias = Infinity | tuple[fmpq, int, int]  # count * base^place
_SPARE_BITS = 80  # of the reference, beyond the unit in which errors are counted


def _scaled(m: fmpq, base: int, exponent: int) -> Term:
    return operate("*", m, operate("^", fmpq(base), fmpq(exponent)))


def _is_subnormal(rounded: Rounded, lattice: Lattice) -> bool:
    _, m, exponent = rounded
    return m is not None and exponent == lattice.least and m.bit_length() < lattice.bits()


class _Error(NamedTuple):
    """How far a finite claim, units * base^place, lies from the value of a term."""

    term: Term
    units: fmpq
    base: int
    place: int
    distance: arb

    def ball(self, unit: int) -> arb:
        return self.distance / arb(self.base) ** unit

    def passes(self, bound: fmpq, unit: int) -> bool | None:
        """Whether it is above bound * base^unit. None if it is too close to that to tell."""
        ball = self.ball(unit)
        if ball > bound or ball <= bound:
            return bool(ball > bound)
        gap = operate("abs", operate("-", self.term, _scaled(self.units, self.base, self.place)))
        try:
            return sign_of(operate("-", gap, _scaled(bound, self.base, unit))) > 0
        except Refused:
            return None


@dataclass
class Judge:
    """Rows carry as their texts the regime, the value under test, and any cells of a baseline."""

    evaluator: Evaluator
    max_error: fmpq
    printed: Lattice | None = None  # of a column of decimals; None if each cell has its own
    max_scaled_error: fmpq | None = None
    may_flush: bool = False  # whether 0 may stand for a subnormal number
    largest: Mapping[str, Largest] = field(default_factory=dict)  # by regime, in a baseline

    @property
    def _is_count(self) -> bool:
        return self.evaluator.columns[0].is_count

    @cached_property
    def _conditioning(self) -> Conditioning:
        return Conditioning(self.evaluator)

    def _conditioned(self, judged: Judgement, values: Mapping[str, Term]) -> Judgement:
        if judged.failed is False or judged.error is None or self._is_count:
            return judged
        if (condition := self._conditioning(values)) is not None:
            judged = judged._replace(condition=packed(condition))
        if (most := self.max_scaled_error) is None or (scaled := judged.scaled()) > most:
            return judged
        return judged._replace(failed=False if scaled <= most else None)

    def _claimed(self, got: str) -> tuple[_Claimed, int, Lattice]:
        """The value as Infinity or (m, base, e), its bits, and what it should be rounded to."""
        notation = self.evaluator.notation
        infinity = Infinity(-1 if "-" in got else 1) if got in ("inf", "-inf") else None
        if notation.float:
            if (exact := infinity or number(got)) is not None:
                negative, m, exponent = notation.lattice.round_exact(exact)
                side = -1 if negative else 1
                value: _Claimed = Infinity(side) if m is None else (fmpq(side * m), 2, exponent)
                return value, notation.lattice.bits(), notation.lattice
        elif infinity:
            return infinity, 64, Lattice(10, 15)
        elif parts := significand(got):
            negative, digits, place = parts
            lattice = self.printed or Lattice(10, None, place)
            length = lattice.digits or len(digits) + place - (lattice.least or 0)
            if length > limits.DIGITS:
                raise InputError(f"the value would have over {limits.DIGITS} digits, {clip(got)}")
            count = fmpq(fmpz("-" * negative + (digits or "0")))
            return (count, 10, place), 4 * max(length, len(digits)), lattice
        wanted = "a number" if notation.float else "a decimal number"
        raise InputError(f"the value must be {wanted}, got '{clip(got)}'")

    def _right(self, term: Term, true: arb, lattice: Lattice) -> tuple[Rounded, str]:
        """The value as it should have been rounded, and its text."""
        notation = self.evaluator.notation
        if lattice.base == 10:
            places = -(lattice.least or 0)
            is_short = 0 <= places < 1000 and abs(true) < 1e100  # or it would not fit in a report
            notation = Notation(decimals=places) if is_short else Notation(15)
            notation = Notation(lattice.digits) if lattice.digits else notation
        rounded = notation.lattice.round(true) or self.evaluator.calculator.rounded(
            term, notation.lattice
        )
        return rounded, notation.write(rounded)

    def _measure(self, term: Term, judged: Judgement) -> Judgement:
        claimed, bits, lattice = self._claimed(judged.got)
        negative, m, exponent = self.evaluator.calculator.rounded(
            term, Lattice(2, bits + _SPARE_BITS)
        )
        if m is None:
            right = "-inf" if negative else "inf"
            return judged._replace(expected=right).infinite(str(claimed) == right)
        ctx.prec = bits + 2 * _SPARE_BITS + abs(exponent).bit_length()
        true = arb((-m if negative else m, exponent))
        if m:
            true += plus_minus(arb((1, exponent)))
        rounded, right = self._right(term, true, lattice)
        judged = judged._replace(expected=right)
        if isinstance(claimed, Infinity):
            return judged.infinite(rounded == (claimed.direction < 0, None, 0))
        count, base, place = claimed
        error = _Error(term, count, base, place, abs(true - count * arb(base) ** place))
        # The unit is the spacing at the correctly rounded value.
        if base == 2:
            unit = {None: lattice.greatest, 0: lattice.least}.get(rounded[1], rounded[2]) or 0
            wanted = -(rounded[1] or 0) if rounded[0] else rounded[1]
            correct = rounded[1] is not None and count == wanted and place == rounded[2]
        else:
            unit = lattice.least or 0
            if lattice.digits:
                unit = rounded[2] if rounded[1] else place + len(str(abs(count))) - lattice.digits
            correct = error.passes(HALF, unit) is False  # tables break ties in more ways than one
        if self.may_flush and not (count or correct) and _is_subnormal(rounded, lattice):
            return judged._replace(failed=False, error=packed(arb(0)))
        if self._is_count:
            return judged._replace(correct=correct, failed=not correct, error=packed(error.ball(0)))
        # The best possible value is never a failure, however small the error allowed.
        failed = not correct and error.passes(self.max_error, unit)
        is_shorter = base == 10 and failed and abs(count) >= 10 and error.ball(place) <= HALF
        return judged._replace(
            correct=correct,
            failed=failed,
            error=packed(error.ball(unit)),
            shorter=bool(is_shorter),
        )

    def __call__(self, row: Row) -> Judgement | ExactBetaError:
        evaluator = self.evaluator
        if row.problem:
            return InputError(f"{row.place}: {row.problem}")
        regime, got, *earlier = row.texts
        got = got or "nan"  # as pandas writes it
        values, inputs = evaluator.inputs(row.values)
        kind = "nan" if got == "nan" else "exception" if got.startswith(RAISED) else "value"
        judged = Judgement(kind, regime, row.place, inputs, got)
        try:
            with scope():
                if kind == "value":
                    judged = self._measure(bind(evaluator.columns[0].term, values), judged)
                    judged = self._conditioned(judged, values)
                else:
                    judged = judged._replace(expected=evaluator.cell(evaluator.columns[0], values))
                if not earlier:
                    return judged
                return against_baseline(judged, earlier, self.largest[regime], self._is_count)
        except ExactBetaError as error:
            had_value = bool(earlier) and earlier[1] not in ("", "nan")
            if kind != "value" and isinstance(error, DomainError) and not had_value:
                return judged._replace(kind="skipped", failed=False)
            return located(error, evaluator.where(row.place, inputs))
