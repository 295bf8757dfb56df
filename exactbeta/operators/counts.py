"""`sum` and `product` over whole numbers that may be endless, and the Poisson mean."""

from functools import partial
from typing import Any, NamedTuple

from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.elementary import EXP, FLOOR, LOG
from exactbeta.primitives.protocol import Arithmetic, Infinity, T, sign
from exactbeta.support.errors import DomainError

from .body import mapped
from .endless import ONWARDS, Endless
from .sums import summation


def _closed_form(body: Body, *args: Any) -> Any:
    from .closed_sums import endless_form  # closed forms take long to load

    return endless_form(body, *args)


def any_sum(ar: Arithmetic[T], body: Body, first: T, last: T, *captured: T) -> T:
    """The sum from `first` to `last`, either of which may be infinite."""
    if not (isinstance(first, Infinity) or isinstance(last, Infinity)):
        return summation(ar, body, first, last, *captured)
    if ONWARDS.length_sign(first, last) < 0:
        return ar.integer(0)
    if not isinstance(first, Infinity):
        return ar.rule(Endless("sum", body, ONWARDS, partial(_closed_form, body)))(
            first, ar.integer(0), *captured
        )
    mirrored = mapped(body, "mirrored", lambda ar, f, k: f(ar, -k))
    if not isinstance(last, Infinity):
        return any_sum(ar, mirrored, -last, ar.infinity(), *captured)
    below = any_sum(ar, mirrored, ar.integer(1), last, *captured)
    return below + any_sum(ar, body, ar.integer(0), last, *captured)


class LogSize(NamedTuple):
    """The source of the logarithms of a product's factors."""

    source: object


def _log_size(ar: Arithmetic[T], function: Fixed, k: T) -> T:
    value = function(ar, k)
    if isinstance(value, Infinity):
        raise DomainError(f"a factor must be finite, got {value}")
    side = sign(value)
    return ar[LOG](value * side) if side else -ar.infinity()


def product(ar: Arithmetic[T], body: Body, first: T, last: T, *captured: T) -> T:
    """The sum of the logarithms gives its size, and the number of negative factors its sign."""
    logs = mapped(body, "log", _log_size)._replace(source=LogSize(body.source))
    size = any_sum(ar, logs, first, last, *captured)
    if isinstance(size, Infinity) and sign(size) < 0:
        return ar.integer(0)
    negative = mapped(body, "negative", lambda ar, f, k: ar.integer(int(sign(f(ar, k)) < 0)))
    count = any_sum(ar, negative, first, last, *map(ar.bare, captured))
    if isinstance(count, Infinity):
        raise DomainError("the product does not converge: its sign keeps changing")
    whole = ar[FLOOR]((2 * count + 1) / 2)  # a ball of the count is not known to be whole
    return (ar.infinity() if isinstance(size, Infinity) else ar[EXP](size)) * ar.alternating(whole)


def poisson_mean(ar: Arithmetic[T], body: Body, *args: T) -> T:
    from .poisson_slopes import PoissonSlope  # closed forms take long to load

    return ar.rule(PoissonSlope(body, 0))(*args)
