"""The account of a proof: which rule settled each part of the range, and what is left open."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from flint import arb, fmpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic, with_series
from exactbeta.arithmetic.asymptotic.numbers import Deeper, Early, Series
from exactbeta.arithmetic.asymptotic.swings import swings_in
from exactbeta.arithmetic.asymptotic.tail import Tail
from exactbeta.arithmetic.exact.forms import ONE
from exactbeta.arithmetic.model import spans
from exactbeta.cover import ends, rules
from exactbeta.cover.cells import Cell, Cover
from exactbeta.cover.folds import is_positive
from exactbeta.digits.rounding import Lattice
from exactbeta.expression import printer
from exactbeta.expression.clauses import Clause
from exactbeta.expression.form_terms import node, summed
from exactbeta.expression.terms import Term
from exactbeta.jobs.asymptotics.limit import Limit
from exactbeta.jobs.asymptotics.writing import Writer
from exactbeta.kernels.balls import Scalar
from exactbeta.kernels.truth import YES
from exactbeta.operators.ranges import End, Shape
from exactbeta.steering import cuts
from exactbeta.steering.signs import Obstacle
from exactbeta.support.errors import Refused

from .domain import stated
from .phrases import Names, Phrase, Spelled, formula, phrase, unused

_MOST_LINES = 8  # any more between the first and the last few are summed up in one
_MOST_DIGITS = 30  # of a remainder's bound, which is rounded up and must still show the sign
_OPEN, _SLOPE, _MIXED = "open", "slope", "mixed"
_HOW = {
    rules.VALUES: "each value was certified.",
    rules.MODEL: "Taylor models bound the gap on blocks.",
    ends.SERIES_MODEL: "an expansion bounds the gap on blocks.",
    ends.SERIES: "an expansion with an explicit remainder bounds the gap.",
    ends.IDENTITY: "the gap is constant, by an identity.",
    _SLOPE: "the gap rises from an end at which it is not negative.",
    _MIXED: "by values, Taylor models or expansions, in turn.",
}


class Places(NamedTuple):
    """How the places of a cover are written in the user's own variable."""

    name: str
    term_of: Callable[[Scalar], Term]
    step: Term | None  # if a place is not that variable's value, but its number of steps


def _region(cells: Sequence[Cell], places: Places) -> Phrase:
    first, last = cells[0], cells[-1]
    if first is last and first.point is not None:
        return formula(places.name, "=", places.term_of(first.point))
    low, high = places.term_of(first.span[0]), places.term_of(last.span[1])
    kinds = (End.CLOSED if x.is_whole or x.point is not None else End.OPEN for x in (first, last))
    return stated(Clause(places.name, low, high, Shape(first.is_whole, *kinds), places.step))


def _rule(cell: Cell, is_strict: bool) -> str:
    if cell.fact is None or is_positive(cell, is_strict) is not YES:
        return _OPEN
    is_direct = cell.fact.side == 1 or (not is_strict and cell.fact.span[0] >= 0)
    return cell.fact.rule if is_direct else _SLOPE


def _shown_series(tail: Tail, ar: Asymptotic) -> tuple[Series, fmpq] | None:
    """As few terms, and as few digits of the bound, as still show the sign."""
    whole = tail.rest + tail.base
    if any(map(swings_in, (*whole.terms.values(), *whole.scale.values()))):
        return None
    for cut in [*[[(power, arb(0))] for power in [*whole.terms][1:]], []]:
        short = Series(ar, whole.terms, [*whole.rests, *cut], whole.scale)
        for digits in range(2, _MOST_DIGITS) if short.holds_sign() else ():
            lattice = Lattice(10, digits, mode="up")
            bound = lattice.value(lattice.round_exact(short.bound.upper().fmpq()))
            assert type(bound) is fmpq
            rests = [(power, arb(bound)) for power, _ in short.rests]
            if Series(ar, short.terms, rests, short.scale).holds_sign():
                return short, bound
    return None


def _series_phrase(tail: Tail, places: Places, ar: Asymptotic) -> Phrase | None:
    if (found := _shown_series(tail, ar)) is None:
        return None
    series, bound = found
    is_endless = spans.is_infinite(tail.end)
    point, side = (None, tail.way) if is_endless else (places.term_of(tail.end), -tail.way)
    writer = Writer([], Limit(places.name, point, side).distance(), 1 if is_endless else -1)
    terms, exponential = summed(writer.terms(series.terms)), writer.exponential(series)

    def gap(names: Names) -> Spelled:
        term = terms if series.rest is None else node("+", terms, unused(names))
        if exponential:
            term = node("*", summed([(ONE, exponential)]), term)
        return Spelled(printer.spaced(term, names), formula(term)(names).latex)

    told = phrase("the gap is ", gap)
    if series.rest is not None:
        side_of_log, factors = writer.power(series.rest)
        size = summed([(side_of_log, [(bound, ONE)] * (bound != 1) + factors)])

        def inequality(names: Names) -> Spelled:
            rest, limit = unused(names), formula(size)(names)
            latex = rf"$|{printer.latex(rest)}| \le {limit.latex[1:]}"
            return Spelled(f"|{rest}| <= {limit.text}", latex)

        told = phrase(told, ", with ", inequality)
    has_more = series.rest is not None or len(series.terms) > 1
    return phrase(told, ". The first term outweighs all that is negative." if has_more else ".")


def _by_series(cell: Cell, places: Places) -> Phrase | None:
    """The series itself, if it can be written."""
    tail = cell.tail
    if tail is None or places.step is not None or (cell.fact and cell.fact.value is not None):
        return None
    start = max(ends.start_of(cell, tail.end, tail.way), tail.start)
    with suppress(Refused, Early, Deeper):
        return with_series(lambda ar: _series_phrase(tail, places, ar), 0, start)
    return None


def _runs(cells: Sequence[Cell], is_strict: bool) -> list[tuple[str, list[Cell]]]:
    """Neighbours that one rule settled. A real point where the gap is positive joins a block."""
    used = [_rule(cell, is_strict) for cell in cells]
    for index, cell in enumerate(cells):
        if not cell.is_whole and cell.point is not None and used[index] != _OPEN:
            blocks = [
                x
                for x in used[max(index - 1, 0) : index + 2 : 2 if index else 1]
                if x in (rules.MODEL, ends.SERIES_MODEL)
            ]
            used[index] = blocks[0] if blocks and cell.fact and cell.fact.side else used[index]
    keys = [(rule, index if rule == ends.SERIES else 0) for index, rule in enumerate(used)]
    pairs = groupby(zip(keys, cells, strict=True), key=lambda pair: pair[0])
    return [(key[0], [cell for _, cell in group]) for key, group in pairs]


def _condensed(runs: list[tuple[str, list[Cell]]]) -> list[tuple[str, list[Cell]]]:
    kept = _MOST_LINES // 2 - 1
    middle = runs[kept:-kept]
    if len(runs) <= _MOST_LINES or any(rule == _OPEN for rule, _ in middle):
        return runs
    return [*runs[:kept], (_MIXED, [cell for _, cells in middle for cell in cells]), *runs[-kept:]]


def _why_open(cells: Sequence[Cell], obstacles: Sequence[Obstacle], places: Places) -> Phrase:
    inside = {*cells}
    for cell, reason in obstacles:
        if open_parts := [piece for piece in cell.pieces() if piece in inside]:
            if len(cells) == 1 or not open_parts[0].is_finite:
                return phrase(f"open: {reason}.")
            member = cuts.member(open_parts[0])
            is_short = type(member) is not fmpq or member.height_bits() < 60
            near = formula(places.name, "=", places.term_of(member))
            if not is_short:
                near = phrase(formula(places.name), f" = {arb(member).str(15, radius=False)}")
            return phrase("open: near ", near, f", {reason}.")
    return phrase("open: the work stopped before it.")


def account(
    cover: Cover,
    is_strict: bool,
    places: Places,
    obstacles: Sequence[Obstacle] = (),
    until: Cell | None = None,
) -> list[Phrase]:
    cells = [*cover]
    runs = _runs(cells[: cells.index(until)] if until else cells, is_strict)
    if opened := [index for index, (rule, _) in enumerate(runs) if rule == _OPEN]:
        # All from the first open cell to the last is one region, though parts of it are settled.
        before, after = runs[: opened[0]], runs[opened[-1] + 1 :]
        between = [cell for _, run in runs[opened[0] : opened[-1] + 1] for cell in run]
        runs = [*_condensed(before), (_OPEN, between), *_condensed(after)]
    lines = []
    for rule, run in _condensed(runs):
        if rule == _OPEN:
            how = _why_open(run, obstacles, places)
        elif rule == rules.VALUES and len(run) == 1 and run[0].point is not None:
            is_equal = run[0].fact is not None and not run[0].fact.side
            how = phrase("the two sides are equal." if is_equal else "the value was certified.")
        else:
            how = (rule == ends.SERIES and _by_series(run[0], places)) or phrase(_HOW[rule])
        lines.append(phrase(_region(run, places), ": ", how))
    return lines
