"""Ranges and chains as they are read, and the calls that they make."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

from flint import fmpq

from exactbeta.operators.ranges import End, Shape
from exactbeta.quantities import FUNCTIONS
from exactbeta.support.errors import InputError, clip

from . import printer
from .binders import CLAUSES, COUNTED, OWN, STEPPED, Binder, Kind, binding, clause_of, is_count
from .terms import Node, Term, is_endless, substitute, variables

RELATIONS = {"<", "<=", ">", ">="}
_PLACES = {"argmax", "argmin", "root", "least"}  # whose value is a member of the range
INFINITY = Node(FUNCTIONS["inf"], ())


def _node(name: str, *args: Term) -> Node:
    return Node(FUNCTIONS[name], args)


class Chain(NamedTuple):
    sides: list[Term]
    texts: list[str]  # of the sides, as they were typed
    relations: list[str]

    def __str__(self) -> str:
        links = (f" {x} {y}" for x, y in zip(self.relations, self.texts[1:], strict=True))
        return self.texts[0] + "".join(links)


class Clause(NamedTuple):
    """A variable and its range."""

    variable: str
    first: Term
    last: Term
    shape: Shape
    step: Term | None = None  # between whole numbers, if it was written

    def check_meaning(self, *terms: Term) -> None:
        """To many, `x=0..1` is an interval. Read as two numbers, it would prove false claims."""
        if self.shape.is_whole and self.step is None and not is_count(self.variable, *terms):
            name = self.variable.partition(OWN)[0]
            first, last = (clip(printer.text(end, 60)) for end in (self.first, self.last))
            raise InputError(
                f"{name}={first}..{last} is ambiguous: write {first}<={name}<={last} for the real"
                f" numbers, or {name}={first}..{last}:1 for the whole ones"
            )

    def by_index(self) -> "Clause":
        """The range of the number of steps from the first end."""
        assert self.step is not None
        if is_endless(self.first):
            raise InputError("a range with a step must start at a finite number")
        length = self.last if is_endless(self.last) else _node("-", self.last, self.first)
        steps = _node("/", length, self.step)
        last = steps if is_endless(self.last) else _node("floor", steps)
        return Clause(self.variable, fmpq(0), last, self.shape, fmpq(1))

    def index_of(self, value: Term) -> Term:
        assert self.step is not None
        return _node("/", _node("-", value, self.first), self.step)

    def at_index(self, index: Term) -> Term:
        assert self.step is not None
        return _node("+", self.first, _node("*", self.step, index))


def interval(variable: str, chain: Chain) -> Clause:
    """From a chain in which `OWN` stands for the variable."""
    sides, relations = chain.sides, chain.relations
    if all(relation[0] == ">" for relation in relations):
        sides, relations = sides[::-1], [x.replace(">", "<") for x in reversed(relations)]
    if len(sides) == 2 and sides[0] == OWN:
        sides, relations = [_node("unary -", INFINITY), *sides], ["<", *relations]
    elif len(sides) == 2:
        sides, relations = [*sides, INFINITY], [*relations, "<"]
    is_plain = len(sides) == 3 and sides[1] == OWN and all(x[0] == "<" for x in relations)
    if not is_plain or OWN in (*variables(sides[0]), *variables(sides[2])):
        raise InputError(f"a range must be like 0<=x<=1, 0<x<1 or x>0, got '{clip(str(chain))}'")
    first, last = (End.CLOSED if relation == "<=" else End.OPEN for relation in relations)
    return Clause(variable, sides[0], sides[2], Shape(False, first, last))


def opened_extreme(term: Term, name: str) -> tuple[Term, Clause] | None:
    """The body and the range of a call of `max` or `min`, with a variable that no other has."""
    if not (type(term) is Node and isinstance(binder := term.function, Binder)):
        return None
    if binder.name != name or binder.kind.shape is None:
        return None
    variable = f"{binder.variable}{OWN}free"
    clause = Clause(variable, term.args[0], term.args[1], binder.kind.shape)
    return binder.opened(term.args, variable), clause


def _factors(term: Term) -> list[Term]:
    found, waiting = [], [term]
    while waiting:
        if type(term := waiting.pop()) is Node and term.function.name == "*":
            waiting += reversed(term.args)
        else:
            found.append(term)
    return found


def _inner_integral(kind: Kind, body: Term, clause: Clause) -> Term:
    """Factors that are free of its variable stand outside, where they are far cheaper."""
    factors = _factors(body)
    inside = [x for x in factors if clause.variable in variables(x)]
    outside = [x for x in factors if clause.variable not in variables(x)]
    times = partial(reduce, partial(_node, "*"))
    whole = binding(kind, times(inside or [fmpq(1)]), clause.variable, clause[1:3])
    term: Term = times([*outside, whole])
    return term


def over_ranges(name: str, body: Term, clauses: Sequence[Clause], is_stored: bool) -> Term:
    """`name(body, *clauses)`. The first range is the outermost."""
    if len(clauses) > 1 and name in _PLACES:
        raise InputError(f"{name} takes one range")
    for clause in reversed(clauses):
        kind = CLAUSES.get((name, clause_of(clause.shape)))
        if kind is None:
            example = CLAUSES[name, COUNTED].example
            raise InputError(f"{name} runs over whole numbers: write {example}")
        if name in ("integral", "root") and clause.step is not None:
            what = "an integral" if name == "integral" else "a root"
            raise InputError(f"{what} runs over real numbers, and takes no step")
        if (name, STEPPED) in CLAUSES and not is_stored:
            clause.check_meaning(body)
        if name == "integral" and clause is not clauses[0]:
            body = _inner_integral(kind, body, clause)
            continue
        if clause.step is None or clause.step == 1:
            body = binding(kind, body, clause.variable, [clause.first, clause.last])
            continue
        stepped = substitute(body, {clause.variable: clause.at_index(clause.variable)})
        body = binding(kind, stepped, clause.variable, clause.by_index()[1:3])
        body = clause.at_index(body) if name in _PLACES else body
    return body
