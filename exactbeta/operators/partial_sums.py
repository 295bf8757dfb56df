"""The series of a sum from a fixed count on, whose terms are free of n, with its constant."""

from typing import Any, NamedTuple

from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.numbers import Series
from exactbeta.arithmetic.asymptotic.powers import FLAT
from exactbeta.arithmetic.exact.forms import ONE, ZERO, Atom, Value, atom, evaluate_form
from exactbeta.arithmetic.exact.symbols import COUNT, Symbol, symbols_in
from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.protocol import Arithmetic, Infinity
from exactbeta.support.errors import NoExpansion

from .body import mapped
from .closed_sums import parts_of
from .endless import ONWARDS, Endless
from .growing_sums import sum_before

STEP = Symbol("#step", COUNT)
_FEW = 1000  # terms below 1 that are taken out of a constant


class Reduced(NamedTuple):
    """A body less the differences of a form in `STEP`, so that its sum converges."""

    source: object
    growth: Value

    def term(self, ar: Arithmetic[Any], function: Fixed, k: Any) -> Any:
        after, before = (evaluate_form(self.growth, ar, {Atom(STEP): x}) for x in (k + 1, k))
        return function(ar, k) - (after - before)


def constant(exact: Any, body: Body, whole: Series, first: Value, *captured: Value) -> Value:
    """The limit of the sum from `first` >= 1 to just before n, less its series `whole`.

    The terms must have finite values.
    """
    rising = Series(whole.frame, {power: c for power, c in whole.terms.items() if power > FLAT})
    growth = rising.at(exact, atom(STEP))
    if {*symbols_in(growth)} - {STEP}:
        raise NoExpansion("its constant needs a value for each variable")
    if growth:
        source = Reduced(body.source, growth)
        body = mapped(body, ("reduced", growth), source.term)._replace(source=source)
    rest: Value = exact.unknown(Endless("sum", body, ONWARDS), first, ZERO, *captured)
    found: Value = rest - rising.at(exact, first) - whole.terms.get(FLAT, ZERO)
    return found


def partial_sum(ar: Asymptotic, body: Body, first: Any, last: Any, *captured: Value) -> Any:
    exact, function = ar.exact, body.fix(ar.exact, *captured)
    if ar.varies(first):
        return (
            sum_before(ar, body, captured, last + 1)[0] - sum_before(ar, body, captured, first)[0]
        )
    if (parts := parts_of(exact, lambda j: function(exact, first + j))) is not None:
        return parts.up_to(ar, last - first) + function(exact, first)
    before, own = sum_before(ar, body, captured, last + 1)
    if (own.top() or (-ONE, ZERO)) < FLAT:
        return before + exact.rule(Endless("sum", body, ONWARDS))(first, ZERO, *captured)
    if type(first) is not mpq or first < -_FEW:
        raise NoExpansion("its first count must be a number that is not far below 0")
    rest = constant(exact, body, own, max(first, ONE), *captured)
    if isinstance(exact.enclosure(rest), Infinity):  # or it raises, at a term with no value
        raise NoExpansion("one of its terms is infinite")
    return sum((function(exact, mpq(k)) for k in range(int(first), 1)), before + rest)
