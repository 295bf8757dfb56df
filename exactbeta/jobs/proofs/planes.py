"""One inequality with two variables left: what is found of it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from flint import fmpq

from exactbeta.cover.folds import sign_over
from exactbeta.cover.plane.folds import is_positive_over
from exactbeta.cover.plane.plane import Plane, Ruler
from exactbeta.digits.decide import as_rational, sign_of
from exactbeta.expression.clauses import Clause
from exactbeta.expression.sheets import sheet_of
from exactbeta.expression.terms import Term, bind, operate, substitute, variables
from exactbeta.kernels.balls import Scalar
from exactbeta.operators.ranges import End
from exactbeta.steering import cuts
from exactbeta.steering.plane.lines import planes_of
from exactbeta.steering.plane.signs import Settling
from exactbeta.steering.plane.spot_checks import spot_check
from exactbeta.support.errors import DomainError, Refused, located
from exactbeta.support.work import scope

from .links import FALSE, PROVED, START_BITS, UNDECIDED, Finding, Link, range_of, shortened
from .logarithms import gap_in_logarithms
from .phrases import phrase
from .plane_account import account, line_place


def _is_member(clauses: tuple[Clause, Clause], point: Mapping[str, Term]) -> bool:
    for name, first, last, shape, _ in clauses:
        gaps = operate("-", name, first), operate("-", last, name)
        for gap, end in zip(gaps, shape[1:], strict=True):
            if sign_of(bind(gap, point)) < (end is End.OPEN):
                return False
    return True


def _on_line(
    plane: Plane, clauses: tuple[Clause, Clause], ruler: Ruler, steps: int, is_strict: bool
) -> dict[str, Term]:
    """Where the claim fails on a line."""
    cover = plane.lines[ruler, steps]
    assert cover is not None
    cell = sign_over(cover, is_strict)[1]
    assert cell is not None
    fixed, free = clauses[ruler.axis], clauses[1 - ruler.axis]

    def term_of(place: Scalar) -> Term:
        end = free.first if place is cover.range.first else free.last
        return place if type(place) is fmpq else end

    terms = {
        fixed.variable: line_place(fixed, ruler, steps),
        free.variable: term_of(cuts.member(cell)),
    }
    x = bind(terms[clauses[0].variable], {})
    y = bind(terms[clauses[1].variable], {clauses[0].variable: x})
    return {clauses[0].variable: as_rational(x), clauses[1].variable: as_rational(y)}


def _simpler(point: dict[str, Term], name: str) -> Iterator[dict[str, Term]]:
    if type(value := point[name]) is fmpq:
        yield from (point | {name: short} for short in shortened(value))


def _counterexample(
    link: Link, clauses: tuple[Clause, Clause], point: dict[str, Term]
) -> dict[str, Term] | None:
    """The point with as few digits as will do, once it is seen to be one."""

    def fails(point: Mapping[str, Term]) -> bool:
        with suppress(Refused, DomainError):
            return _is_member(clauses, point) and not link.holds(**point)
        return False

    if not fails(point):
        return None
    for clause in clauses:
        if not clause.shape.is_whole:
            point = next(filter(fails, _simpler(point, clause.variable)), point)
    return point


def _unstepped(link: Link, outer: Clause, inner: Clause) -> Finding | None:
    """A variable with a step is replaced by its number of steps."""
    clause = outer if outer.step not in (None, 1) else inner
    name, value = clause.variable, clause.at_index(clause.variable)
    link = link._replace(gap=substitute(link.gap, {name: value}))
    if clause is outer:
        first, last = (substitute(end, {name: value}) for end in (inner.first, inner.last))
        step = None if inner.step is None else substitute(inner.step, {name: value})
        outer, inner = outer.by_index(), inner._replace(first=first, last=last, step=step)
    else:
        inner = inner.by_index()
    try:
        found = over_plane(link, outer, inner)
    except DomainError as error:
        raise located(error, f"with {name} as its number of steps from the first end") from None
    if found is None:
        return None
    if found.point:
        found = found._replace(point=found.point | {name: as_rational(bind(value, found.point))})
    told = phrase(f"Here {name} stands for its number of steps from the first end.")
    return found._replace(lines=[told, *found.lines] if found.lines else [])


def over_plane(link: Link, outer: Clause, inner: Clause) -> Finding | None:
    """Only the inner clause's ends may have a variable, the outer one. None if a range is empty."""
    if outer.step not in (None, 1) or inner.step not in (None, 1):
        return _unstepped(link, outer, inner)
    if (logs := gap_in_logarithms(link.gap)) is not None:
        with suppress(DomainError):
            found = _settled(link, logs, outer, inner)
            if found is None or found.verdict == FALSE:
                return found
            if found.verdict == PROVED:
                told = phrase("Both sides are positive, and the gap is that of their logarithms.")
                return found._replace(lines=[told, *found.lines])
    return _settled(link, link.gap, outer, inner)


def _settled(link: Link, gap: Term, outer: Clause, inner: Clause) -> Finding | None:
    clauses, ends = (outer, inner), (inner.first, inner.last)
    is_fixed = not any(map(variables, ends))
    if (found := range_of(outer)) is None or (is_fixed and range_of(inner) is None):
        return None
    names = outer.variable, inner.variable
    sheet = sheet_of(gap, names, outer.shape.is_whole, ends, inner.shape)
    with scope(START_BITS):
        for plane in planes_of(sheet, found[0], (), found[1]):
            settling = Settling(plane, link.is_strict)
            settling.run()
            if settling.is_over or not settling.obstacles:
                break
        if is_positive_over(plane, link.is_strict):
            spot_check(plane)
            return Finding(PROVED, account(settling, clauses))
        point: dict[str, Term] | None = None
        if settling.witness is not None:
            point = dict(zip(names, settling.witness, strict=True))
        elif settling.false_line is not None:
            point = _on_line(plane, clauses, *settling.false_line, link.is_strict)
        if point and (point := _counterexample(link, clauses, point)):
            return Finding(FALSE, [], point)
        return Finding(UNDECIDED, account(settling, clauses))
