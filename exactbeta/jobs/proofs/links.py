"""One inequality, with at most one variable left: what is found of it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.exact.arithmetic import exact_value
from exactbeta.arithmetic.model import spans
from exactbeta.cover.cells import Cell, Cover, Range
from exactbeta.cover.curve import Curve, Forms
from exactbeta.cover.folds import is_positive, sign_over
from exactbeta.digits.decide import as_rational, sign_of
from exactbeta.digits.rounding import Lattice
from exactbeta.expression import printer
from exactbeta.expression.binders import body_in
from exactbeta.expression.clauses import Clause
from exactbeta.expression.evaluation import evaluate
from exactbeta.expression.terms import Term, bind, operate
from exactbeta.kernels.balls import Scalar
from exactbeta.kernels.truth import NO, YES, less
from exactbeta.primitives.protocol import Infinity
from exactbeta.steering import cuts
from exactbeta.steering.signs import settle
from exactbeta.steering.spot_checks import spot_check
from exactbeta.support.errors import DomainError, InputError, Refused, bug, clip, reason_of
from exactbeta.support.work import scope

from .account import Places, account
from .phrases import Phrase, phrase

PROVED, FALSE, UNDECIDED = "proved", "false", "undecided"
_END_BITS = 4096  # of an irrational end: more than the narrowest cell beside it needs
_BITS_PER_DIGIT, _MOST_DIGITS = 4, 30  # a decimal is tried only if it is shorter than the fraction
START_BITS = 128  # at which a proof starts


class Link(NamedTuple):
    stated: Phrase
    gap: Term  # the larger side less the smaller
    is_strict: bool
    unfolded: tuple[Term, Clause] | None = None  # the same with an extreme's variable left free
    is_truth: bool = False  # whether the gap only says if a condition holds

    def holds(self, /, **values: Term) -> bool:
        return sign_of(bind(self.gap, values)) >= self.is_strict


class Finding(NamedTuple):
    verdict: str
    lines: list[Phrase]
    point: dict[str, Term] | None = None  # a counterexample
    is_least: bool = False  # whether the claim is proved for every member before that


def at_a_point(link: Link) -> Finding:
    try:
        return Finding(PROVED if link.holds() else FALSE, [])
    except Refused as error:
        return Finding(UNDECIDED, [phrase(f"It is open: {reason_of(error)}.")])


def range_of(clause: Clause) -> tuple[Range, Forms] | None:
    """With the closed forms of its ends. None if it is empty."""
    terms = [as_rational(end) for end in (clause.first, clause.last)]
    with scope(_END_BITS):
        first, last = (evaluate(term, BALL) for term in terms)
        for term, end in zip(terms, (first, last), strict=True):
            is_count = isinstance(end, Infinity) or (type(end) is fmpq and end.q == 1)
            if clause.shape.is_whole and not is_count:
                shown = clip(printer.text(term, 60))
                raise InputError(f"a range of whole numbers cannot start or end at {shown}")
        if Infinity in map(type, (first, last)):
            length = clause.shape.length_sign(first, last)  # type: ignore[type-var]
        else:
            length = sign_of(operate("-", *terms[::-1])) or (0 if clause.shape.is_closed else -1)
        if length < 0:
            return None
        shape, first, last = clause.shape.finite(BALL, first, last)  # type: ignore[type-var]
        over = shape.between(first, last)
    known = []
    for term, end in zip(terms, over[:2], strict=True):
        with suppress(Refused):
            known.append((end, exact_value(lambda ar, term=term: evaluate(term, ar))))  # type: ignore[misc]
    return over if length else over._replace(last=over.first), known


def over_range(link: Link, clause: Clause) -> Finding | None:
    """The clause's ends have no variables. None if its range is empty."""
    gap, counted = link.gap, clause
    if clause.step not in (None, 1):
        gap = bind(gap, {clause.variable: clause.at_index(clause.variable)})
        counted = clause.by_index()
    if (found := range_of(counted)) is None:
        return None
    over, known = found

    def term_of(place: Scalar) -> Term:
        if spans.is_infinite(place):
            return clause.first if place < 0 else clause.last
        end = counted.first if place is over.first else counted.last
        term = place if type(place) is fmpq else end
        return term if counted is clause else as_rational(bind(clause.at_index(term), {}))

    with scope(START_BITS):
        body = body_in(gap, clause.variable)
        if counted is not clause:  # as a message must name it
            body = body._replace(variable=printer.text(clause.index_of(clause.variable), 60))
        cover = Cover(Curve(body, (), known), over)
        obstacles = settle(cover, link.is_strict)
        holds, cell = sign_over(cover, link.is_strict)
        places = Places(clause.variable, term_of, None if counted is clause else clause.step)
        if holds is YES:
            spot_check(cover)
            return Finding(PROVED, account(cover, link.is_strict, places))
        assert cell is not None
        if holds is not NO:
            return Finding(UNDECIDED, account(cover, link.is_strict, places, obstacles))
        place, before = term_of(cuts.member(cell)), _before(cover, cell)
        is_least = over.is_whole and all(is_positive(x, link.is_strict) is YES for x in before)
        is_least = is_least and cuts.member(cell) == cell.span[0]
        lines = account(cover, link.is_strict, places, until=cell) if over.is_whole else []
    if not over.is_whole and type(place) is fmpq:
        place = _shortest_failure(link, clause.variable, place, over)
    with suppress(Refused):
        if link.holds(**{clause.variable: place}):
            return Finding(UNDECIDED, [phrase(f"{reason_of(bug('a value contradicts a bound'))}.")])
    return Finding(FALSE, lines, {clause.variable: place}, is_least)


def _before(cover: Cover, cell: Cell) -> list[Cell]:
    cells = [*cover]
    return cells[: cells.index(cell)]


def shortened(place: fmpq) -> Iterator[fmpq]:
    """Rounded to one digit, then two, and so on while that is shorter."""
    for digits in range(1, min(place.height_bits() // _BITS_PER_DIGIT, _MOST_DIGITS)):
        lattice = Lattice(10, digits)
        short = lattice.value(lattice.round_exact(place))
        assert type(short) is fmpq
        yield short


def _shortest_failure(link: Link, name: str, place: fmpq, over: Range) -> fmpq:
    for short in shortened(place):
        with suppress(Refused, DomainError), scope(_END_BITS):
            is_inside = less(over.first, short) is YES and less(short, over.last) is YES
            if is_inside and not link.holds(**{name: short}):
                return short
    return place
