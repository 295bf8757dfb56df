"""How much of a row's error its inputs' last bits would explain."""

from collections.abc import Mapping

from flint import arb, fmpq

from exactbeta.digits.rounding import Lattice
from exactbeta.expression.binders import CLAUSES, binding
from exactbeta.expression.terms import Term, bind, operate, variables
from exactbeta.kernels.balls import plus_minus
from exactbeta.running.evaluator import Evaluator
from exactbeta.support.errors import ExactBetaError

_LATTICE = Lattice(2, 40)  # far more bits than a report shows, at the price of the fewest
_MOST = 5e4  # nominal microseconds for one row; an audit can do without a costlier condition


class Conditioning:
    """The sum of |x f_x / f| over the inputs x that are not counts."""

    def __init__(self, evaluator: Evaluator) -> None:
        term, self.calculator = evaluator.columns[0].term, evaluator.calculator._replace(most=_MOST)
        self.is_count = evaluator.is_count
        self.term, kind = term, CLAUSES["derivative", "{x}={0}"]
        self.parts = {
            name: operate("abs", operate("*", name, binding(kind, term, name, [name])))
            for name in variables(term)
            if name not in evaluator.strict_counts
        }

    def __call__(self, values: Mapping[str, Term]) -> arb | None:
        """None where it has no value, as at a zero of f, or is too costly."""
        total: Term = fmpq(0)
        for name, part in self.parts.items():
            if values[name] != 0 and not self.is_count(name, values[name]):
                total = operate("+", total, part)
        try:
            ratio = bind(operate("/", total, operate("abs", self.term)), values)
            _, m, exponent = self.calculator.rounded(ratio, _LATTICE)
        except ExactBetaError:
            return None
        return None if m is None else arb((m, exponent)) + plus_minus(arb((m > 0, exponent)))
