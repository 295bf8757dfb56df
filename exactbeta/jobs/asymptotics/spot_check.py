"""A guard against our own faults: an expansion, as it is written, against values far out."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise

from flint import arb, fmpq

from exactbeta.arithmetic.asymptotic.arithmetic import with_series
from exactbeta.arithmetic.asymptotic.numbers import Deeper, Early
from exactbeta.arithmetic.ball import BALL
from exactbeta.expression.evaluation import evaluate
from exactbeta.expression.terms import Term, bind, operate, substitute, variables
from exactbeta.primitives.offset import collapsed
from exactbeta.primitives.protocol import Infinity
from exactbeta.support.errors import ExactBetaError, Refused, bug
from exactbeta.support.work import Postponed, scope, spend

from .limit import RATES, Limit, series_of

_FIRST_N = (720720 * 10**6) ** 2  # at which counts such as 3n/10 and sqrt(n) are whole
_SQUARINGS = 3  # of n, over each of which residual/error must grow before it is a fault,
_GROWTH = 1000  # and by this factor, which no logarithm explains
_WORK = 1e5  # nominal microseconds, past which the comparison is left out


def _size(ratio: Term, limit: Limit, n: int, order: int) -> arb:
    with scope((order + 4) * n.bit_length() + 64):
        value = evaluate(bind(ratio, {limit.name: limit.value(fmpq(n))}), BALL)
        return arb("nan") if isinstance(value, Infinity) else abs(arb(collapsed(value)))


def _keeps_growing(ratio: Term, limit: Limit, order: int) -> bool:
    sizes = (_size(ratio, limit, _FIRST_N ** (2**k), order) for k in range(_SQUARINGS + 1))
    return all(later > _GROWTH * (earlier + 1) for earlier, later in pairwise(sizes))


def _may_be_early(expanded: Term, limit: Limit, order: int) -> bool:
    """Whether the expansion only takes over further out, as that of exp(-n/1e300) does."""
    try:
        start = _FIRST_N
        series = with_series(
            lambda ar: ar.lifted(series_of(expanded, ar, limit)), order + 2, start, limit.is_whole
        )
    except (Early, Deeper):
        return True
    except Refused:  # no explicit remainder is known, so the values have the last word
        return False
    return not all(size < _FIRST_N for _, size in series.parts())


def spot_check(expanded: Term, terms: Term, error: Term, limit: Limit, order: int) -> None:
    """Raises `Refused` if what is left out is plainly larger than the error term."""
    symbols = [name for name in variables(expanded) if name != limit.name]
    values: Mapping[str, Term] = {
        name: fmpq(3, 7) if name in RATES else fmpq(3) for name in symbols
    }
    ratio = substitute(operate("/", operate("-", expanded, terms), error), values)
    is_wrong = False
    with suppress(ExactBetaError, Postponed), scope(ceiling=_WORK):
        is_wrong = _keeps_growing(ratio, limit, order)
    spend(0)  # the caller's own ceiling may be the one that was met
    if is_wrong and not _may_be_early(substitute(expanded, values), limit, order):
        raise bug("the expression's values contradict its expansion")
