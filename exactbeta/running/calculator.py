"""The one way in which a job gets a value."""

import math
from collections.abc import Callable
from typing import NamedTuple

from exactbeta.api.real import Real
from exactbeta.digits.decide import Subject, decide
from exactbeta.digits.notation import Notation
from exactbeta.digits.rounding import Lattice, Rounded
from exactbeta.expression.terms import Term
from exactbeta.support.errors import Refused, choose
from exactbeta.support.option_values import ENGINES
from exactbeta.support.work import Postponed, V, scope, spend

from .options import Running, check_timeout


def _call(seconds: float | None, function: Callable[..., V], *args: object) -> V:
    """With 0 seconds, it runs in a worker and has no limit."""
    if seconds is None:
        return function(*args)
    from .workers import call_within

    return call_within(seconds, function, *args)


def within(seconds: float | None, function: Callable[..., V], *args: object) -> V:
    """function(*args), refused after a user's timeout. With one, all of it must pickle."""
    return _call(None if seconds is None else check_timeout(seconds), function, *args)


def _rounded(subject: Subject, lattice: Lattice, engine: str, cache: bool, most: float) -> Rounded:
    if most == math.inf:
        return decide(subject, lattice, engine, cache)
    try:
        with scope(ceiling=most):
            return decide(subject, lattice, engine, cache)
    except Postponed:
        spend(0)  # the caller's own ceiling may be the one that was met
        raise Refused("it would take more than a few seconds") from None


def _closed_form(term: Term, budget: int) -> str:
    return str(Real(term).exact(budget))


class Calculator(NamedTuple):
    engine: str = "ball"
    cache: bool = True
    timeout: float | None = None  # seconds for one value
    most: float = math.inf  # nominal microseconds for one value, where a job can do without it

    @classmethod
    def of(cls, running: Running, engine: str = "ball") -> "Calculator":
        return cls(choose("the engine", engine, ENGINES), running.cache, running.timeout)

    def within(self, function: Callable[..., V], *args: object) -> V:
        """function(*args), within the seconds allowed to one value."""
        return _call(self.timeout, function, *args)

    def rounded(self, subject: Subject, lattice: Lattice) -> Rounded:
        return self.within(_rounded, subject, lattice, self.engine, self.cache, self.most)

    def text(self, subject: Subject, notation: Notation) -> str:
        return notation.write(self.rounded(subject, notation.lattice))

    def closed_form(self, term: Term, budget: int) -> str:
        return self.within(_closed_form, term, budget)
