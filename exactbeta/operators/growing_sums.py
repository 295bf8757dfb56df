"""The series of a sum whose terms are free of n. docs/proofs.md has the bound.

Euler and Maclaurin's formula suggests a function G whose differences are nearly the terms. Nothing
rests on that: what is left of the terms is expanded and summed like any other remainder.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.integrals import antidifference, beyond
from exactbeta.arithmetic.asymptotic.numbers import Deeper, Series
from exactbeta.arithmetic.asymptotic.powers import FLAT
from exactbeta.arithmetic.asymptotic.swings import swings_in
from exactbeta.arithmetic.exact.forms import ONE, ZERO, Value
from exactbeta.primitives.body import Body
from exactbeta.primitives.protocol import Infinity, sign
from exactbeta.support.errors import NoExpansion

_SPARE = 2  # powers of the terms' series, beyond those that are wanted of their sum


def _before(body: Body, captured: Sequence[Value], ar: Asymptotic) -> Series:
    """The sum over the counts before n, but for a constant."""
    ar.has_whole_n, ar.depth = True, ar.depth + _SPARE
    if isinstance(value := body.fix(ar, *captured)(ar, ar.n), Infinity):
        raise NoExpansion("its terms are infinite")
    if (terms := ar.lifted(value)).scale and terms.grows():
        raise NoExpansion("its terms grow like an exponential")
    terms = ar.plain(terms)
    steady = {power: c for power, c in terms.terms.items() if not swings_in(c)}
    floor = min((terms.top() or FLAT)[0], ZERO) - ar.depth
    whole = antidifference(Series(ar, steady), max(floor, (terms.rest or (floor,))[0]))
    left = terms - (ar.at(whole, ar.n + 1) - whole)
    if (top := left.top()) is not None and not top[0] < -1:
        raise NoExpansion("its terms keep swinging") if top in left.terms else Deeper
    if top is None:
        return whole
    size = ar.roughly(left, ar.ball(ONE))
    return whole + size + beyond(size)


def sum_before(
    ar: Asymptotic, body: Body, captured: Sequence[Value], end: Series
) -> tuple[Any, Series]:
    """That at a count which grows; and as a series in the count."""
    if not (end.grows() and sign(end) > 0):
        raise NoExpansion("an end of its range must be fixed, or grow")
    own = ar.in_own_terms(end, ar.depth_in(end), partial(_before, body, captured))
    return ar.at(own, end), own


def sum_onwards(ar: Asymptotic, body: Body, first: Series, *captured: Value) -> Any:
    before, own = sum_before(ar, body, captured, first)
    if not (own.top() or (-ONE, ZERO)) < FLAT:
        raise NoExpansion("it diverges") if own.top() in own.terms else Deeper
    return -before
