"""One inequality, with at most one variable left: its proof, and the account of it."""

from contextlib import suppress
from typing import NamedTuple

from flint import arb, fmpq, fmpz

from exactbeta.api.real import Real
from exactbeta.arithmetic.asymptotic.arithmetic import with_series
from exactbeta.arithmetic.asymptotic.numbers import Frame, Series
from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.exact.forms import ONE
from exactbeta.digits.decide import sign_of
from exactbeta.digits.notation import Notation
from exactbeta.expression import printer
from exactbeta.expression.binders import CLAUSES, Binder, binding
from exactbeta.expression.evaluation import evaluate
from exactbeta.expression.terms import Node, Term, bind, operate
from exactbeta.kernels.simplest import simplest
from exactbeta.operators.body import Body, vast
from exactbeta.operators.search import Search
from exactbeta.operators.signs import BY_MODEL, BY_SERIES, BY_VALUE, Walk, enclosing
from exactbeta.operators.terms import Terms
from exactbeta.operators.unbounded import Tail, eventually
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, Refused, located
from exactbeta.support.work import OutOfWork, Postponed, scope

from .limit import Limit, series_of
from .writing import Writer, summed

PROVED, FALSE, UNDECIDED = "proved", "false", "undecided"
_WITHOUT_TAIL = 10**40  # how far a counterexample is looked for, where no expansion is known
_BITS = 160  # of the search for a counterexample on an interval
_HOW = {
    BY_VALUE: "each value was certified.",
    BY_MODEL: "Taylor models bound the gap on blocks.",
    BY_SERIES: "the expansion bounds the gap on blocks.",
}


class Link(NamedTuple):
    text: str
    gap: Term  # the larger side less the smaller
    is_strict: bool

    def holds(self, **values: Term) -> bool:
        try:
            return sign_of(bind(self.gap, values)) >= self.is_strict
        except (DomainError, Refused) as error:
            place = ", ".join(f"{name} = {printer.text(x)}" for name, x in values.items())
            raise (located(error, f"at {place}") if values else error) from None


class Finding(NamedTuple):
    verdict: str
    lines: list[str]
    place: Term | None = None  # of a counterexample
    reason: str = ""  # for what is left open


def _reason(error: Exception) -> str:
    return str(error).replace("not decided: ", "")


def at_a_point(link: Link) -> Finding:
    try:
        return Finding(PROVED if link.holds() else FALSE, [])
    except Refused as error:
        return Finding(UNDECIDED, [], None, _reason(error))


def _least(gap: Term, name: str, first: Term, last: Term) -> tuple[Node, Body]:
    node = binding(CLAUSES["min", "{0}<={x}<={1}"], gap, name, [first, last])
    assert isinstance(node.function, Binder)
    return node, node.function.as_body


def _trimmed(series: Series, far: int) -> Series:
    """As few terms as still show the sign from `far` on."""
    later = Frame(0, far)
    for power in [*series.terms][1:]:
        short = Series(later, series.terms, [*series.rests, (power, arb(0))], series.scale)
        if short.holds_sign():
            return short
    return series


def _stated(name: str, series: Series) -> str:
    writer = Writer([], name)
    factor = writer.exponential(series)
    gap = f"{printer.spaced(summed(writer.terms(series.terms)))}{' + r' * bool(series.rest)}"
    gap = f"{printer.spaced(summed([(ONE, factor)]))}*({gap})" if factor else gap
    if series.rest is None or series.bound.is_zero():
        return f"the gap is {gap.replace(' + r', '')}"
    up = Notation(2, round="up")
    bound = up.write(up.lattice.round(series.bound.upper()) or (False, None, 0))
    size = printer.spaced(summed([(ONE, writer.power(series.rest)[1])]))
    return (
        f"the gap is {gap}, with |r| <= {bound}{size[1:] if size.startswith('1/') else '*' + size}"
    )


def _counts(low: int, high: int | None = None) -> str:
    """Python will not print an int of thousands of digits."""
    return f"{fmpz(low)}" if high is None or high == low else f"{fmpz(low)}..{fmpz(high)}"


def _account(name: str, walk: Walk, tail: Tail | None, is_proved: bool) -> list[str]:
    lines = [f"{name} = {_counts(low, high)}: {_HOW[how]}" for how, low, high in walk.done]
    if len(lines) > 8:
        counts = _counts(walk.done[4][1], walk.done[-4][2])
        lines[4:-3] = [f"{name} = {counts}: by these means in turn."]
    if tail is None or (series := tail.series) is None:
        return lines + (
            [f"{name} >= {_counts(tail.far)}: the gap is constant."] if tail and is_proved else []
        )
    if any(how == BY_SERIES for how, *_ in walk.done):
        lines.append(
            f"The expansion: for {name} >= {_counts(tail.start)}, "
            + with_series(lambda ar: _stated(name, series), 0)
            + "."
        )
    if is_proved:
        text = with_series(lambda ar: _stated(name, _trimmed(series, tail.far)), 0)
        lines.append(
            f"{name} >= {_counts(tail.far)}: {text}. The first term outweighs all that is negative."
        )
    return lines


def over_whole(link: Link, name: str, first: int, last: int | None) -> Finding:
    body = _least(link.gap, name, fmpq(0), fmpq(0))[1]
    walk = Walk(body, lambda n: link.holds(**{name: fmpq(n)}), link.is_strict)
    tail, found, reason, end = None, None, "", last
    with scope(128):
        if last is None or last - first > limits.PROOF_WALK:
            try:
                tail = eventually(lambda ar: series_of(link.gap, ar, Limit(name)), first)
            except (Refused, DomainError) as error:  # a walk finds where it has no value
                reason, end = (
                    _reason(error) * (last is None),
                    max(2 * first, _WITHOUT_TAIL) if last is None else last,
                )
            else:
                walk.series = tail.series and (tail.start, enclosing(tail.series))
                # From `far` on it holds throughout, or fails at once.
                end = tail.far - (tail.side >= link.is_strict)
                end = end if last is None else min(end, last)
    try:
        with scope(128, ceiling=limits.PROOF_WORK / (10 if reason else 1)):
            found = walk.first_failure(first, end or 0)
    except (Postponed, OutOfWork):
        stuck = "it would take too long to go on"
    except Refused as error:
        stuck = _reason(error)
    else:
        stuck = ""
    if found is not None:
        return Finding(FALSE, _account(name, walk, tail, False), fmpq(found))
    is_beyond = tail is not None and (last is None or tail.far <= last)
    if tail and is_beyond and tail.side < link.is_strict:
        assert stuck, "a walk ends at a count that fails"
        return Finding(FALSE, _account(name, walk, tail, False), fmpq(tail.far), stuck)
    lines = _account(name, walk, tail, is_beyond)
    if not (reason or stuck):
        return Finding(PROVED, lines)
    reached = walk.done[-1][2] if walk.done else first - 1
    proved = f"it holds for {name} = {_counts(first, reached)}, but " * bool(walk.done)
    return Finding(
        UNDECIDED,
        lines,
        None,
        f"{proved}{name} = {_counts(reached + 1)} is open: {reason or stuck}",
    )


def _witness(link: Link, name: str, first: Term, last: Term) -> Term | None:
    """A point that fails, from among those at which the gap may be least."""
    body = _least(operate("unary -", link.gap), name, first, last)[1]
    with scope(_BITS, limits.PROOF_WORK):
        ends = evaluate(first, BALL), evaluate(last, BALL)
        search = Search(Terms(body, ()), ends, False, _BITS // 2, False)
        with suppress(Refused), vast(ends[1] - ends[0]):
            search.run()
        places = [*search.values, *(simplest(x.low, x.high) for x in (*search.flat, *search.heap))]
        for place in sorted(places, key=fmpq.height_bits):
            point = (
                place
                if search.is_plain
                else operate("+", first, operate("*", operate("-", last, first), place))
            )
            with suppress(Refused):
                if not link.holds(**{name: point}):
                    return point
    return None


def over_interval(link: Link, name: str, first: Term, last: Term) -> Finding:
    least = _least(link.gap, name, first, last)[0]
    try:
        side = sign_of(least)
        if side >= link.is_strict:
            bound = "0"
            with suppress(Refused):
                bound = Real(least).digits(3, "down")
            where = f"{printer.text(first)} <= {name} <= {printer.text(last)}"
            return Finding(
                PROVED,
                [f"{where}: by branch and bound on Taylor models, the gap is at least {bound}."],
            )
        reason = "the gap's least value is not positive, but no point that fails was found"
    except Refused as error:
        reason = _reason(error)
    if (point := _witness(link, name, first, last)) is not None:
        return Finding(FALSE, [], point)
    return Finding(UNDECIDED, [], None, reason)
