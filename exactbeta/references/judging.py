"""The error of one of someone else's values, as a proven enclosure."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from ..arithmetic.protocol import Infinity
from ..decide import decide, sign_of
from ..errors import DomainError, ExactBetaError, InputError, clip
from ..expression.terms import Term, bind, operate
from ..kernels.balls import HALF, identity, plus_minus
from ..kernels.work import LOCK, extra_bits
from ..literals import number, significand
from ..notation import Notation
from ..rounding import Lattice, Rounded
from ..tables.columns import Evaluator, Row, compute

_SPARE_BITS = 80  # of the reference, beyond the unit in which errors are counted
RAISED = "raised "  # begins the value of a row on which the function under test raised


class Judgement(NamedTuple):
    kind: str  # "value", "nan", "exception", or "skipped" where neither side has a value
    regime: str
    place: str
    inputs: list[str]
    got: str
    expected: str = ""
    correct: bool = False
    failed: bool = True
    error: Any = None  # `identity` of a ball; None if the error is infinite or has no meaning


def error_ball(error: Any) -> arb:
    return arb("inf") if error is None else arb(*error)


def _scaled(m: Any, base: int, exponent: int) -> Term:
    return operate("*", fmpq(m), operate("^", fmpq(base), fmpq(exponent)))


@dataclass
class Judge:
    """Rows carry (regime, value under test) as their texts. It travels to worker processes."""

    evaluator: Evaluator
    max_error: fmpq

    def _decide(self, term: Term, lattice: Lattice) -> Rounded:
        return compute(self.evaluator.timeout, decide, term, lattice, "ball", self.evaluator.cache)

    def _claimed(self, got: str) -> tuple[Any, int, Notation]:
        """The value as Infinity or (m, base, e), its bits, and how it should have been rounded."""
        notation = self.evaluator.notation
        if notation.float:
            exact = Infinity(-1 if "-" in got else 1) if got in ("inf", "-inf") else number(got)
            if exact is not None:
                negative, m, exponent = notation.lattice.round_exact(exact)
                side = -1 if negative else 1
                value = Infinity(side) if m is None else (side * m, 2, exponent)
                return value, notation.lattice.bits(), notation
        elif got in ("inf", "-inf"):
            return Infinity(-1 if "-" in got else 1), 64, Notation(15)
        elif parts := significand(got):
            negative, digits, place = parts
            count = number("-" * negative + (digits or "0"))
            return (count, 10, place), 4 * len(digits), Notation(max(len(digits), 1))
        wanted = "a number" if notation.float else "a decimal number"
        raise InputError(f"the value must be {wanted}, got '{clip(got)}'")

    def _measure(self, term: Term, got: str) -> tuple[str, bool, bool, Any]:
        """The right value, whether `got` is it, whether `got` fails, and the error."""
        claimed, bits, notation = self._claimed(got)
        lattice = notation.lattice
        negative, m, exponent = self._decide(term, Lattice(2, bits + _SPARE_BITS))
        if m is None:
            right = "-inf" if negative else "inf"
            same = str(claimed) == right
            return right, same, not same, identity(arb(0)) if same else None
        ctx.prec = bits + 2 * _SPARE_BITS + abs(exponent).bit_length()
        true = arb((-m if negative else m, exponent))
        if m:
            true += plus_minus(arb((1, exponent)))
        rounded = lattice.round(true) or self._decide(term, lattice)
        if isinstance(claimed, Infinity):
            same = rounded == (claimed.direction < 0, None, 0)
            return notation.write(rounded), same, not same, identity(arb(0)) if same else None

        count, base, place = claimed
        unit = place
        if base == 2:  # the spacing at the correctly rounded value
            unit = {None: lattice.greatest, 0: lattice.least}.get(rounded[1], rounded[2])
        error = abs(true - count * arb(base) ** place) / arb(base) ** unit

        def passes(bound: fmpq) -> bool:
            if error > bound or error <= bound:
                return bool(error > bound)
            gap = operate("abs", operate("-", term, _scaled(count, base, place)))
            return sign_of(operate("-", gap, _scaled(bound, base, unit))) > 0

        if base == 2:
            wanted = -(rounded[1] or 0) if rounded[0] else rounded[1]
            correct = rounded[1] is not None and (count, place) == (wanted, rounded[2])
        else:
            correct = not passes(HALF)  # tables break ties in more ways than one
            if not count and place < 0 and place > -1000:
                notation = Notation(decimals=-place)
                rounded = self._decide(term, notation.lattice)
        # The best possible value is never a failure, however small the error allowed.
        return (
            notation.write(rounded),
            correct,
            not correct and passes(self.max_error),
            identity(error),
        )

    def __call__(self, row: Row) -> Judgement | ExactBetaError:
        evaluator = self.evaluator
        if row.problem:
            return InputError(f"{row.place}: {row.problem}")
        regime, got = row.texts
        values, inputs = evaluator.inputs(row.values)
        kind = "nan" if got == "nan" else "exception" if got.startswith(RAISED) else "value"
        facts = regime, row.place, inputs, got
        try:
            if kind != "value":
                return Judgement(kind, *facts, evaluator.cell(evaluator.columns[0], values))
            with LOCK, extra_bits(0):
                return Judgement(
                    kind, *facts, *self._measure(bind(evaluator.columns[0].term, values), got)
                )
        except ExactBetaError as error:
            if kind != "value" and isinstance(error, DomainError):
                return Judgement("skipped", *facts, failed=False)
            return type(error)(f"{evaluator.where(row, inputs)}: {error}")
