"""One entry per function feeds the Python API, expressions, `list`, the sampler and the docs."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from flint import fmpq

from exactbeta.kernels.balls import magnitude
from exactbeta.primitives.protocol import Arithmetic, Infinity, sign
from exactbeta.support.errors import DomainError

from .domains import Domain

F = TypeVar("F", bound=Callable[..., Any])

JEFFREYS = (fmpq(1, 2), fmpq(1, 2))


class Function:
    """A named formula with its parameters' domains."""

    def __init__(
        self, name: str, formula: Callable[..., Any], domains: dict[str, Domain], cancels: int
    ) -> None:
        self.parameters = formula.__code__.co_varnames[1 : formula.__code__.co_argcount]
        if {*self.parameters} != {*domains}:
            raise TypeError(
                f"{name} takes ({', '.join(self.parameters)}) after its arithmetic,"
                f" but has domains for ({', '.join(domains)})"
            )
        domains = {parameter: domains[parameter] for parameter in self.parameters}
        self.name, self.formula, self.domains, self.cancels = name, formula, domains, cancels
        self.by_smaller_shape = False
        self.has_prior = False  # whether the last two parameters may be left out
        self._checks = tuple(domains.values())
        self._bounds = [
            (index, self.parameters.index(domain.at_most))
            for index, domain in enumerate(self._checks)
            if domain.at_most
        ]

    @property
    def required(self) -> tuple[str, ...]:
        return self.parameters[:-2] if self.has_prior else self.parameters

    @property
    def signature(self) -> str:
        return f"{self.name}({','.join(self.required)}{',[a,b]' if self.has_prior else ''})"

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
        return DomainError(f"{self.name}: {self.parameters[index]} must be {rule}, got {got}")

    def check(self, ar: Arithmetic[Any], args: Sequence[Any]) -> None:
        for index, domain in enumerate(self._checks):
            x = args[index]
            if type(x) is Infinity and not domain.infinite:
                raise self._broken(index, "finite", ar.shown(x))
            if not domain.holds(ar, x):
                raise self._broken(index, domain.rule, ar.shown(x))
        for index, bound in self._bounds:
            if sign(args[bound] - args[index]) < 0:
                most = f"{self.parameters[bound]} = {ar.shown(args[bound])}"
                got = f"{ar.shown(args[index])} with {most}"
                raise self._broken(index, self._checks[index].rule, got)

    def __reduce__(self) -> tuple[Callable[[str], "Function"], tuple[str]]:
        return named, (self.name,)


FUNCTIONS: dict[str, Function] = {}  # everything an expression can call, operators included
QUANTITIES: dict[str, Function] = {}


def named(name: str) -> Function:
    return FUNCTIONS[name]


def function(name: str | None = None, /, **domains: Domain) -> Callable[[F], F]:
    """Register an operator, a constant or an elementary function."""

    def register(formula: F) -> F:
        entry = Function(name or formula.__name__, formula, domains, 0)
        FUNCTIONS[entry.name] = entry
        return formula

    return register


def quantity(
    *, cancels: int = 0, by_smaller_shape: bool = False, prior: bool = False, **domains: Domain
) -> Callable[[F], F]:
    """Register a quantity. Formulas call each other directly, without the domain checks.

    `prior` makes the last two parameters default to Jeffreys' prior. `cancels` says that terms
    up to max|argument|^cancels times the result cancel, or with `by_smaller_shape` up to
    min(a,b)^cancels; it only saves the loop a retry.
    """

    def register(formula: F) -> F:
        entry = Function(formula.__name__, formula, domains, cancels)
        if prior and entry.parameters[-2:] != ("a", "b"):
            raise TypeError(f"{entry.name} has a prior, so its last parameters must be a and b")
        entry.has_prior, entry.by_smaller_shape = prior, by_smaller_shape
        FUNCTIONS[entry.name] = QUANTITIES[entry.name] = entry
        return formula

    return register
