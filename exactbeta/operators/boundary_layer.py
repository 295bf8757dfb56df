"""A binomial mean where n grows and np does not. docs/proofs.md has the bounds.

With D the forward difference, the mean of g is (1 + pD)^n g at 0, and its Poisson mean is e^(npD) g
there. So the first is a series in 1/n, whose coefficients are derivatives of the second.
"""

from collections.abc import Callable
from typing import Any

from flint import arb, fmpq, fmpq_poly

from exactbeta.arithmetic.asymptotic.numbers import NOTHING
from exactbeta.support.errors import NoExpansion

from .poisson_slopes import PoissonSlope

_FEWEST = 3  # powers of 1/n, as the bound on the remainder needs


def _corrections(count: int) -> list[fmpq_poly]:
    """The coefficients of 1/n in (1 + x/n)^n e^-x, which are polynomials in x."""
    logs = [fmpq_poly([0] * (i + 1) + [fmpq((-1) ** i, i + 1)]) for i in range(count)]
    found = [fmpq_poly([1])]
    for i in range(1, count):
        parts = (logs[j] * found[i - j] * j for j in range(1, i + 1))
        found.append(sum(parts, fmpq_poly([])) / i)
    return found


def layer_mean(
    ar: Any,
    poisson: PoissonSlope,
    n: Any,
    p: Any,
    *captured: Any,
    remainder: Callable[[int], arb] | None = None,
) -> Any:
    """After `count` terms, what is left is at most `remainder(count)` (np)^2/n^count.

    The body's arguments are constants.
    """
    if ar.start and remainder is None:
        raise NoExpansion("no explicit bound is known on the remainder of this mean")
    poisson.check_growth(ar.exact, captured)
    count, m = max(ar.depth_in(n) + 1, _FEWEST), n * p
    terms, power = [ar[poisson](m, *captured), None], m
    for order in range(2, 2 * count - 1):
        power = power * m
        terms.append(ar[poisson.of_order(order)](m, *captured) * power)
    size = remainder(count) if ar.start and remainder else NOTHING
    total = ar.roughly(m * m * ar.raised(n, ar.integer(-count)), size)
    power, step = ar.lifted(1), 1 / n
    for poly in _corrections(count):
        for c, term in zip(poly.coeffs(), terms, strict=False):
            total += power * term * ar.rational(c) if c else 0
        power = power * step
    return total
