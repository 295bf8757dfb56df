"""Bound variables: `sum` and its like, as calls.

A binder is a function that holds its body. Its arguments are those of its range, then the
variables that the body takes from outside. Inside the body every variable is renamed by position,
so binding, substitution and evaluation need to know nothing about scopes.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

from flint import fmpq

from exactbeta.operators.body import derivative
from exactbeta.operators.chances import Distribution, probability
from exactbeta.operators.choices import chosen
from exactbeta.operators.counts import any_sum, poisson_mean, product
from exactbeta.operators.endless import endless_mean
from exactbeta.operators.extremes import PLACE, VALUE, extreme
from exactbeta.operators.integrals import beta_mean, integral
from exactbeta.operators.laws import BETA_BINOMIAL, BINOMIAL, NEGATIVE_BINOMIAL
from exactbeta.operators.least import least
from exactbeta.operators.ranges import End, Shape
from exactbeta.operators.roots import root
from exactbeta.operators.sums import expectation
from exactbeta.primitives.body import Body, Fixed, Sheet
from exactbeta.primitives.protocol import Arithmetic, Formula
from exactbeta.quantities import FUNCTIONS, Function
from exactbeta.quantities.counts import (
    beta_binomial_cdf,
    beta_binomial_sf,
    binomial_cdf,
    binomial_sf,
    negative_binomial_cdf,
    negative_binomial_sf,
)
from exactbeta.quantities.distribution import cdf, sf
from exactbeta.quantities.domains import (
    COUNT,
    EXTENDED,
    FINITE,
    MEAN_COUNT,
    POSITIVE,
    POSITIVE_RATE,
    RATE,
    WHOLE_OR_ENDLESS,
    Domain,
)
from exactbeta.quantities.limits import poisson_cdf, poisson_sf
from exactbeta.support import limits
from exactbeta.support.errors import InputError

from .evaluation import Prepared
from .sheets import sheet_of
from .terms import Node, Term, fold, nodes_of, substitute, variables

OWN = "#"  # the bound variable; those from outside are #0, #1 and so on

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_BODIES = {"root": "A = B", "least": "CONDITION", "probability": "CONDITION"}
TAKE_CONDITIONS = {name for name, body in _BODIES.items() if body == "CONDITION"}


class Kind(NamedTuple):
    name: str
    clause: str  # as it is typed, with the variable and the range's arguments in braces
    latex: str  # likewise, with the body too
    formula: Formula  # of an arithmetic, a Body, the range's arguments, and the outer values
    domains: dict[str, Domain]
    shape: Shape | None = None  # of the range of an extreme

    @property
    def takes_range(self) -> bool:
        return ".." in self.clause or "<" in self.clause

    @property
    def example(self) -> str:
        names = ["LO", "HI"] if self.takes_range else [*self.domains]
        is_real = self.name in ("integral", "root") or "<" in self.clause or "~beta(" in self.clause
        body = _BODIES.get(self.name, "EXPR")
        return f"{self.name}({body}, {self.clause.format(*names, x='x' if is_real else 'k')})"


def _mean_over(law: Any) -> Formula:
    return lambda ar, body, *args: expectation(ar, body, law, *args)


_LAW_RATE = RATE._replace(holds=lambda ar, p: RATE.holds(ar, ar.interior(p)))
_MEAN = r"\mathrm{{E}}_{{{x} \sim \mathrm{{%s}}(%s)}}\left[{body}\right]"
_CHANCE = r"\mathrm{{P}}_{{{x} \sim \mathrm{{%s}}(%s)}}\left[{body}\right]"
_ROOT = r"\mathrm{{root}}_{{%s}}\left[{body}\right]"
COUNTED, STEPPED = "{x}={0}..{1}", "{x}={0}..{1}:1"
POISSON_CLAUSE = "{x}~poisson({0})"
_RELATIONS = {End.CLOSED: ("<=", r" \le "), End.OPEN: ("<", " < ")}


def clause_of(shape: Shape, style: int = 0) -> str:
    """How a range is typed; or with style 1, typeset."""
    if shape.is_whole:
        return (COUNTED, r"{x}={0},\dots,{1}")[style]
    return "{0}" + _RELATIONS[shape.first][style] + "{x}" + _RELATIONS[shape.last][style] + "{1}"


_SHAPES = [Shape(True), *(Shape(False, first, last) for first in _RELATIONS for last in _RELATIONS)]
_RANGES = [(clause_of(shape), clause_of(shape, 1), shape) for shape in _SHAPES]
_RANGES.append((STEPPED, *_RANGES[0][1:]))
_COUNTS = dict.fromkeys(("the first count", "the last count"), WHOLE_OR_ENDLESS)
_ENDS = dict.fromkeys(
    ("the first end", "the last end"), EXTENDED
)  # Each law, as it is typeset, and its parameters.
_LAWS = (
    (
        Distribution("binomial", 2, _mean_over(BINOMIAL), binomial_cdf, binomial_sf, True, True),
        "Binomial",
        {"n": COUNT, "p": _LAW_RATE},
    ),
    (
        Distribution(
            "beta_binomial",
            3,
            _mean_over(BETA_BINOMIAL),
            beta_binomial_cdf,
            beta_binomial_sf,
            is_bounded=True,
        ),
        "BetaBinomial",
        {"n": COUNT, "a": POSITIVE, "b": POSITIVE},
    ),
    (Distribution("beta", 2, beta_mean, cdf, sf, False), "Beta", {"a": POSITIVE, "b": POSITIVE}),
    (
        Distribution("poisson", 1, poisson_mean, poisson_cdf, poisson_sf),
        "Poisson",
        {"m": MEAN_COUNT},
    ),
    (
        Distribution(
            "negative_binomial",
            2,
            partial(endless_mean, NEGATIVE_BINOMIAL),
            negative_binomial_cdf,
            negative_binomial_sf,
        ),
        "NegativeBinomial",
        {"r": POSITIVE, "p": POSITIVE_RATE},
    ),
)


def _under(law: Distribution, title: str, domains: dict[str, Domain]) -> Iterator[Kind]:
    places = [f"{{{index}}}" for index in range(len(domains))]
    clause, typeset = f"{{x}}~{law.name}({','.join(places)})", (title, ", ".join(places))
    yield Kind("expectation", clause, _MEAN % typeset, law.mean, domains)
    yield Kind("probability", clause, _CHANCE % typeset, partial(probability, law), domains)


KINDS = (
    Kind("sum", COUNTED, r"\sum_{{{x}={0}}}^{{{1}}} {body}", any_sum, _COUNTS),
    Kind("product", COUNTED, r"\prod_{{{x}={0}}}^{{{1}}} {body}", product, _COUNTS),
    *(
        Kind(
            "integral",
            clause_of(shape),
            r"\int_{{{0}}}^{{{1}}} {body}\,d{x}",
            partial(integral, shape.is_whole),
            _ENDS,
        )
        for shape in _SHAPES
    ),
    *(kind for law in _LAWS for kind in _under(*law)),
    *(
        Kind(
            "root",
            clause_of(shape),
            _ROOT % clause_of(shape._replace(is_whole=False), 1),
            partial(root, shape),
            _ENDS,
        )
        for shape in _SHAPES
    ),
    Kind("least", COUNTED, r"\min\left\{{{x}={0},\dots,{1} : {body}\right\}}", least, _COUNTS),
    Kind(
        "derivative",
        "{x}={0}",
        r"\left.\frac{{d}}{{d{x}}}\left[{body}\right]\right|_{{{x}={0}}}",
        derivative,
        {"the point": FINITE},
    ),
    *(
        Kind(
            name,
            clause,
            operator + "_{{" + latex + "}} {body}",
            partial(extreme, way, asked, shape),
            dict.fromkeys(_ENDS, WHOLE_OR_ENDLESS) if shape.is_whole else _ENDS,
            shape,
        )
        for name, operator, way, asked in (
            ("max", r"\max", 1, VALUE),
            ("min", r"\min", -1, VALUE),
            ("argmax", r"\arg\max", 1, PLACE),
            ("argmin", r"\arg\min", -1, PLACE),
        )
        for clause, latex, shape in _RANGES
    ),
)
# These bind no variable. The body is the two branches, of which the condition picks one.
CHOICES = {
    name: Kind(name, "", "", chosen, {"the condition": FINITE}) for name in ("if", "and", "or")
}
CLAUSES = {(kind.name, kind.clause): kind for kind in (*KINDS, *CHOICES.values())}


class _Branches(Function):
    def __reduce__(self) -> str:  # type: ignore[override]
        return "BRANCHES"


BRANCHES = _Branches("branches", lambda ar, *both: both, {"fails": EXTENDED, "holds": EXTENDED})


def _by_position(captured: Sequence[Any]) -> dict[str, Any]:
    return {f"{OWN}{i}": x for i, x in enumerate(captured)}


def _by_variable(body: Term) -> Callable[..., Fixed]:
    prepared = Prepared(body, OWN)

    def fix(ar: Arithmetic[Any], *captured: Any) -> Fixed:
        fixed = prepared.fixed(ar, _by_position(captured))
        return lambda inner, x: prepared.at(inner, fixed, x)

    return fix


def _by_branch(body: Term) -> Callable[..., Fixed]:
    assert type(body) is Node
    branches = [Prepared(branch, None) for branch in body.args]

    def fix(ar: Arithmetic[Any], *captured: Any) -> Fixed:
        return lambda inner, taken: branches[taken].whole(inner, _by_position(captured))

    return fix


class Binder(Function):
    def __init__(
        self, name: str, clause: str, variable: str, body: Term, outer: tuple[str, ...]
    ) -> None:
        """`variable` and `outer` are the names that were typed, for messages and printing."""
        self.kind, self.variable, self.body, self.outer = (
            CLAUSES[name, clause],
            variable,
            body,
            outer,
        )
        self.is_choice = name in CHOICES
        own = limits.BINDERS / limits.CHOICES if self.is_choice else 1
        self.depth: float = own + max((x.depth for x in _binders(body)), default=0)
        if self.depth > limits.BINDERS:
            raise InputError(
                f"sums and their like must be nested at most {limits.BINDERS} deep,"
                f" and conditions {limits.CHOICES}"
            )
        # Each outer variable is checked under its own name. Spaces keep equal names apart.
        domain = EXTENDED if self.is_choice else FINITE
        taken = {x.partition(OWN)[0] + " " * (i + 1): domain for i, x in enumerate(outer)}
        domains = self.kind.domains | taken
        super().__init__(name, self._formula, domains)
        is_place = name.startswith("arg") and self.kind.shape == Shape(True)
        self.gives_count = is_place or name == "least"

    def __reduce__(self) -> tuple[Any, ...]:
        return Binder, (self.name, self.kind.clause, self.variable, self.body, self.outer)

    @cached_property
    def as_body(self) -> Body:
        steps: list[object] = []

        def record(node: Node, args: list[Any]) -> int:
            inner = node.function
            what = (inner.kind.clause, inner.as_body.key) if isinstance(inner, Binder) else None
            steps.append((inner.name, what, *args))
            return len(steps)

        top = fold(self.body, lambda leaf: (leaf,), record)
        fix = _by_branch(self.body) if self.is_choice else _by_variable(self.body)
        return Body(fix, self.variable, (top, *steps), self._sheet(), self._threshold(), self)

    def _threshold(self) -> tuple[str, Body] | None:
        if type(node := self.body) is not Node or (relation := node.function.name) not in _MIRRORED:
            return None
        for (own, other), way in (node.args, relation), (node.args[::-1], _MIRRORED[relation]):
            if type(own) is str and own == OWN and OWN not in variables(other):
                return way, Body(_by_variable(other), self.variable, None)
        return None

    def _sheet(self) -> Sheet | None:
        """For an extreme of an extreme of the same kind."""
        node, shape = self.body, self.kind.shape
        if not (shape and type(node) is Node and isinstance(inner := node.function, Binder)):
            return None
        if inner.name != self.name or self.name not in ("max", "min") or not inner.kind.shape:
            return None
        x, y = f"{self.variable}{OWN}x", f"{inner.variable}{OWN}y"
        args = [substitute(arg, {OWN: x}) for arg in node.args]
        body = inner.opened(args, y)
        body = body if self.name == "max" else Node(FUNCTIONS["unary -"], [body])
        outer = [f"{OWN}{i}" for i in range(len(self.outer))]
        with suppress(InputError):
            return sheet_of(body, (x, y), shape.is_whole, args[:2], inner.kind.shape, outer)
        return None

    def _formula(self, ar: Arithmetic[Any], *args: Any) -> Any:
        return self.kind.formula(ar, self.as_body, *args)

    def opened(self, args: Sequence[Term], own: Term) -> Term:
        """The body with `own` for its variable, and the outer ones as in a call with `args`."""
        outer = args[len(self.kind.domains) :]
        return substitute(self.body, {OWN: own} | _by_position(outer))


def _binders(term: Term) -> Iterator[Binder]:
    return (node.function for node in nodes_of(term) if isinstance(node.function, Binder))


def binding(kind: Kind, body: Term, variable: str, own: Sequence[Term]) -> Node:
    """The call that binds `variable` in `body`. What follows a # in its name is not shown."""
    if kind.clause == COUNTED and (kind.name, STEPPED) in CLAUSES and not is_count(variable, body):
        kind = CLAUSES[kind.name, STEPPED]  # as it must be written, to be read back
    outer = tuple(name for name in variables(body) if name != variable)
    renamed = {variable: OWN} | {name: f"{OWN}{i}" for i, name in enumerate(outer)}
    shown = variable.partition(OWN)[0]
    binder = Binder(kind.name, kind.clause, shown, substitute(body, renamed), outer)
    return Node(binder, [*own, *outer])


def body_in(term: Term, variable: str) -> Body:
    """A term that has no other variable, as a function of this one."""
    return Binder("sum", COUNTED, variable, substitute(term, {variable: OWN}), ()).as_body


def bound_names(term: Term) -> set[str]:
    return {name for x in _binders(term) for name in (x.variable, *bound_names(x.body))}


def all_nodes(term: Term) -> Iterator[Node]:
    """Every call, those inside bodies too. A bound variable stands as 1, or as its point."""
    for node in nodes_of(term):
        yield node
        if isinstance(binder := node.function, Binder):
            own = node.args[0] if binder.name == "derivative" else fmpq(1)
            yield from all_nodes(binder.opened(node.args, own))


def count_leaves(term: Term) -> list[fmpq | str]:
    """The variables and literals that feed a count: the n, k or s of a quantity."""
    leaves: list[fmpq | str] = []
    for node in all_nodes(term):
        for (_, domain), x in zip(node.function.places(len(node.args)), node.args, strict=True):
            if domain.whole:
                fold(x, leaves.append, lambda node, args: None)
    return leaves


def is_count(variable: str, *terms: Term) -> bool:
    """Whether a variable is plainly meant to be whole: by its name, or because it feeds a count."""
    if re.fullmatch(r"[i-nI-N]([0-9]*|_\w*)", variable.partition(OWN)[0]):
        return True
    return any(variable in count_leaves(term) for term in terms)
