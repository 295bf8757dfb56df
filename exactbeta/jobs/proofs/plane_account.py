"""The account of a proof in two variables: its lines, its regions, and what is left open."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import groupby
from typing import NamedTuple

from flint import arb, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.cover.cells import LEFT, RIGHT
from exactbeta.cover.plane.plane import Plane, Ruler
from exactbeta.cover.plane.tiles import Approach, Chart, Side, Tile
from exactbeta.cover.rules import MODEL
from exactbeta.expression import printer
from exactbeta.expression.clauses import INFINITY, Clause
from exactbeta.expression.form_terms import node
from exactbeta.expression.terms import Node, Term, is_endless, operate
from exactbeta.operators.ranges import End, Shape
from exactbeta.steering import cuts as cell_cuts
from exactbeta.steering.plane import cuts
from exactbeta.steering.plane.signs import Settling

from .domain import stated
from .phrases import Phrase, formula, joined, phrase

Clauses = tuple[Clause, Clause]
_MOST_OPEN = 3  # places that are named


class _Ratio(NamedTuple):
    """Products of factors, so that like ones can cancel."""

    above: list[Term]
    below: list[Term]

    def inverse(self) -> "_Ratio":
        return _Ratio(self.below, self.above)

    def over(self, other: "_Ratio") -> "_Ratio":
        above, below = self.above + other.below, []
        for factor in self.below + other.above:
            texts = [*map(printer.text, above)]
            if printer.text(factor) in texts:
                del above[texts.index(printer.text(factor))]
            else:
                below.append(factor)
        return _Ratio(above, below)

    def term(self) -> Term:
        above, below = (reduce(partial(node, "*"), x or [fmpq(1)]) for x in self)
        return node("/", above, below) if self.below else above


def _less(x: Term, y: Term) -> Term:
    """x - y as one would write it: n - 1 - 1 is n - 2."""
    if type(x) is Node and x.function.name in ("+", "-") and type(y) is type(x.args[1]) is fmpq:
        return _less(x.args[0], operate("+" if x.function.name == "-" else "-", y, x.args[1]))
    if type(y) is fmpq and y <= 0:
        return operate("+", x, -y) if y else x
    return node("unary -", y) if x == 0 and type(y) is not fmpq else operate("-", x, y)


def _first_coordinate(clause: Clause, is_plain: bool, origin: fmpq) -> _Ratio:
    name, first, last = clause[:3]
    if is_plain:
        return _Ratio([_less(name, origin)], [])
    if is_endless(first):
        return _Ratio([_less(last, name)], [])
    return _Ratio([_less(name, first)], [] if is_endless(last) else [_less(last, first)])


def _growing(approach: Approach, x: _Ratio) -> _Ratio:
    """The n of an approach."""
    end, way = approach
    if end is None:
        return x if way == RIGHT else _Ratio([node("unary -", x.term())], [])
    if not end and way == LEFT:
        return x.inverse()
    whole = _Ratio(x.below, []).term()
    mark = end if not x.below else whole if end == 1 else node("*", end, whole)
    part = _Ratio(x.above, []).term()
    return _Ratio(x.below, [_less(mark, part) if way == RIGHT else _less(part, mark)])


def _coordinates(plane: Plane, clauses: Clauses, chart: Chart | None) -> list[_Ratio]:
    if chart is None:
        return [*map(_first_coordinate, clauses, plane.is_plain, (plane.origin, fmpq(0)))]
    m, n = map(_growing, chart.approaches, _coordinates(plane, clauses, chart.parent))
    return [m.over(n), n] if chart.kept else [m, m.over(n)]


def _stretch(coordinate: Term, sides: Sequence[Side]) -> Phrase:
    """All that these sides span."""
    least = min(sides, key=lambda side: arb(side.low).mid())
    most = max(sides, key=lambda side: arb(side.high).mid())
    first = node("unary -", INFINITY) if spans.is_infinite(least.low) else least.low
    last = INFINITY if spans.is_infinite(most.high) else most.high
    kinds = (
        End.OPEN if way in x.edges else End.CLOSED for way, x in ((LEFT, least), (RIGHT, most))
    )
    return stated(Clause(coordinate, first, last, Shape(False, *kinds)))  # type: ignore[arg-type]


def _method(tile: Tile) -> int:
    """The axis of its series, or -1."""
    return (
        -1
        if tile.expansion is None or (tile.fact and tile.fact.rule == MODEL)
        else tile.expansion.axis
    )


def _regions(settling: Settling, clauses: Clauses) -> Iterator[Phrase]:
    plane = settling.plane
    settled = [x for x in plane.tiles() if not x.is_on_lines and settling.is_met(x.fact)]
    charts = [*dict.fromkeys(tile.chart for tile in settled)]

    def key(tile: Tile) -> tuple[int, int]:
        return charts.index(tile.chart), _method(tile)

    for (chart, axis), group in groupby(sorted(settled, key=key), key):
        tiles, terms = [*group], [x.term() for x in _coordinates(plane, clauses, charts[chart])]
        spanned = (_stretch(terms[i], [tile.sides[i] for tile in tiles]) for i in (0, 1))
        where = phrase(
            f"{len(tiles)} region{'s' * (len(tiles) > 1)} within ", joined(", ", spanned), ": "
        )
        if axis < 0:
            yield phrase(where, "Taylor models in both variables bound the gap.")
        else:
            series = phrase("an expansion in ", formula(terms[axis]), " bounds the gap,")
            yield phrase(
                where,
                series,
                " with an explicit remainder for all ",
                formula(terms[1 - axis]),
                " there.",
            )


def line_place(clause: Clause, ruler: Ruler, steps: int) -> Term:
    return _less(clause.last if ruler.way == RIGHT else clause.first, fmpq(ruler.way * steps))


def _lines(settling: Settling, clauses: Clauses) -> Iterator[Phrase]:
    plane = settling.plane

    def key(line: tuple[Ruler, int]) -> tuple[Ruler, bool]:
        return line[
            0
        ], line in plane.lines and line not in settling.open_lines and line != settling.false_line

    for (ruler, is_proved), group in groupby(plane.needed(), key):
        lines, clause = [*group], clauses[ruler.axis]
        ends = [line_place(clause, *line) for line in (lines[0], lines[-1])[:: -ruler.way]]
        where = formula(
            clause.variable, "=", *([ends[0], "..", ends[1]] if lines[1:] else ends[:1])
        )
        other = formula(clauses[1 - ruler.axis].variable)
        if is_proved:
            yield phrase(where, ": proved as a claim in ", other, " alone.")
        elif isinstance(
            why := settling.open_lines.get(lines[0], "the work stopped before it"), str
        ):
            yield phrase(where, f": open: {why}.")
        elif why:
            near = arb(cell_cuts.member(why[0].cell)).str(6, radius=False)
            yield phrase(where, ": open: near ", other, f" = {near}, {why[0].reason}.")
        else:
            yield phrase(where, ": open.")


def _open_places(settling: Settling, clauses: Clauses) -> Iterator[Phrase]:
    for tile, reason in settling.obstacles[:_MOST_OPEN]:
        terms = [x.term() for x in _coordinates(settling.plane, clauses, tile.chart)]
        if (point := next(cuts.samples(settling.plane, tile, 1), None)) and tile.is_finite:
            values = (arb(x).str(6, radius=False) for x in point)
            near = (
                phrase(formula(c.variable), f" = {x}") for c, x in zip(clauses, values, strict=True)
            )
            yield phrase("open: near ", joined(", ", near), f", {reason}.")
        else:
            spanned = (_stretch(term, [side]) for term, side in zip(terms, tile.sides, strict=True))
            yield phrase(joined(", ", spanned), f": open: {reason}.")


def account(settling: Settling, clauses: Clauses) -> list[Phrase]:
    parts = _lines, _regions, _open_places
    return [line for part in parts for line in part(settling, clauses)]
