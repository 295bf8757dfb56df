"""One entry per function feeds the Python API, expressions, `list`, the sampler and the docs."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from flint import fmpq

from exactbeta.kernels.balls import magnitude
from exactbeta.primitives.protocol import Arithmetic, Formula, Infinity, sign
from exactbeta.support.errors import DomainError

from .domains import Domain

F = TypeVar("F", bound=Callable[..., Any])

_HAS_STAR = 4  # inspect.CO_VARARGS
ANY_MORE = range(10_000)  # symbols of an alphabet whose parameters are listed one by one
JEFFREYS = (fmpq(1, 2), fmpq(1, 2))


class Function:
    """A named formula with its parameters' domains. A last parameter `*more` may repeat."""

    gives_count = False  # whether each of its finite values is a whole number

    def __init__(
        self,
        name: str,
        formula: Formula,
        domains: dict[str, Domain],
        *,
        cancels: int = 0,
        by_smaller_shape: bool = False,
        is_continuous: bool = False,  # on all of its domain, whichever way its formula branches
        has_prior: bool = False,  # whether the last two parameters may be left out
        more: range = range(1),  # how many further arguments the repeating parameter takes
    ) -> None:
        self.name, self.formula, self.domains, self.more = name, formula, domains, more
        self.cancels, self.by_smaller_shape, self.has_prior = cancels, by_smaller_shape, has_prior
        self.is_continuous = is_continuous
        self.parameters = tuple(domains)[: len(domains) - (len(more) > 1)]
        self.checks = tuple(domains.values())
        self._bounds = [
            (index, self.parameters.index(domain.at_most))
            for index, domain in enumerate(self.checks)
            if domain.at_most
        ]

    @property
    def required(self) -> tuple[str, ...]:
        return self.parameters[:-2] if self.has_prior else self.parameters

    @property
    def is_bare(self) -> bool:
        """Whether its name alone can stand for a call."""
        return self.takes(len(self.required))

    def takes(self, count: int) -> bool:
        return count - len(self.parameters) in self.more or (
            self.has_prior and count == len(self.required)
        )

    def places(self, count: int) -> list[tuple[str, Domain]]:
        """The parameter and the domain of each of so many arguments."""
        places = [*self.domains.items()]
        return (places + places[-1:] * count)[:count]

    @property
    def signature(self) -> str:
        rest = ["[a,b]"] * self.has_prior
        if len(self.more) > 1:
            last = [*self.domains][-1]
            rest = [f"[{last}]" if len(self.more) == 2 else f"{last}..." if self.more[0] else "..."]
        return f"{self.name}({','.join([*self.required, *rest])})"

    @property
    def definition(self) -> str:
        return " ".join((self.formula.__doc__ or "").split())

    @property
    def family(self) -> str:
        return self.formula.__module__.rpartition(".")[2]

    def guard(self, args: Sequence[Any]) -> int:
        """About how many bits cancel inside the formula, beyond the loop's own margin."""
        sizes = [
            (magnitude(x) if x.height_bits() > 5 else 0)
            if type(x) is fmpq
            else getattr(x, "size", 0)
            for x in args
        ]
        size = min(sizes[-2:]) if self.by_smaller_shape else max(sizes)
        return self.cancels * size if size > 5 else 0

    def _broken(self, index: int, rule: str, got: str) -> DomainError:
        return DomainError(
            f"{self.name}: {self.places(index + 1)[-1][0].strip()} must be {rule}, got {got}"
        )

    def check(self, ar: Arithmetic[Any], args: Sequence[Any]) -> None:
        checks = self.checks
        for index, x in enumerate(args):
            domain = checks[index] if index < len(checks) else checks[-1]
            if type(x) is Infinity and not domain.infinite:
                raise self._broken(index, "finite", ar.shown(x))
            if not domain.holds(ar, x):
                raise self._broken(index, domain.rule, ar.shown(x))
        for index, bound in self._bounds:
            if sign(args[bound] - args[index]) < 0:
                most = f"{self.parameters[bound]} = {ar.shown(args[bound])}"
                got = f"{ar.shown(args[index])} with {most}"
                raise self._broken(index, self.checks[index].rule, got)

    def __reduce__(self) -> tuple[Any, ...]:
        return named, (self.name,)


FUNCTIONS: dict[str, Function] = {}  # everything an expression can call, operators included
QUANTITIES: dict[str, Function] = {}


def named(name: str) -> Function:
    return FUNCTIONS[name]


def _in_order(formula: Formula, domains: dict[str, Domain]) -> dict[str, Domain]:
    """The domains in the order of the formula's own parameters."""
    code = getattr(formula, "__wrapped__", formula).__code__
    parameters = code.co_varnames[1 : code.co_argcount + bool(code.co_flags & _HAS_STAR)]
    if {*parameters} != {*domains}:
        raise TypeError(
            f"{formula.__name__} takes ({', '.join(parameters)}) after its arithmetic,"
            f" but has domains for ({', '.join(domains)})"
        )
    return {parameter: domains[parameter] for parameter in parameters}


def function(
    name: str | None = None, /, continuous: bool = False, **domains: Domain
) -> Callable[[F], F]:
    """Register an operator, a constant or an elementary function."""

    def register(formula: F) -> F:
        ordered = _in_order(formula, domains)
        entry = Function(name or formula.__name__, formula, ordered, is_continuous=continuous)
        FUNCTIONS[entry.name] = entry
        return formula

    return register


def quantity(
    *,
    cancels: int = 0,
    by_smaller_shape: bool = False,
    continuous: bool = False,
    prior: bool = False,
    more: range = range(1),
    **domains: Domain,
) -> Callable[[F], F]:
    """Register a quantity. Formulas call each other directly, without the domain checks.

    `prior` makes the last two parameters default to Jeffreys' prior, and `more` says how many
    arguments a starred parameter takes. `cancels` says that terms up to max|argument|^cancels
    times the result cancel, or with `by_smaller_shape` up to min(a,b)^cancels; it only saves the
    loop a retry. `continuous` says that the value has no jump, even where the formula branches
    or the domain ends; it only lets a search go right up to such a place.
    """

    def register(formula: F) -> F:
        name, ordered = formula.__name__, _in_order(formula, domains)
        if prior and [*ordered][-2:] != ["a", "b"]:
            raise TypeError(f"{name} has a prior, so its last parameters must be a and b")
        FUNCTIONS[name] = QUANTITIES[name] = Function(
            name,
            formula,
            ordered,
            cancels=cancels,
            by_smaller_shape=by_smaller_shape,
            is_continuous=continuous,
            has_prior=prior,
            more=more,
        )
        return formula

    return register


def counting(formula: F) -> F:
    """Say of a registered formula that each of its finite values is a whole number."""
    FUNCTIONS[formula.__name__].gives_count = True
    return formula
