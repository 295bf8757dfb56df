"""The derivatives of a Beta tail in its shapes, from central differences with Cauchy's bound.

J(i,j) is the integral from 0 to x of ln^i t ln^j (1-t) times the density of Beta(a,b). It is the
derivative at 0 of G(u,v) = B_x(a+u, b+v) / B(a,b), and G has a known bound for complex u and v.
"""

from itertools import product
from math import comb, factorial

from flint import arb, ctx, fmpq

from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits

from .balls import ONE, Scalar, dyadic, exp, log, magnitude, plus_minus
from .beta_point import BetaPoint
from .gamma import log_beta
from .tail_series import series_terms
from .tails import tails

_SHORT_SERIES = 600  # terms that cost what the continued fraction and three Gamma functions do


def _middle(x: Scalar) -> Scalar:
    if type(x) is fmpq:
        return x
    if not x.rel_accuracy_bits() > 16:
        raise Unresolved("an argument of a tail is not known well enough")
    return dyadic(x) or x.mid()


def _integral(point: BetaPoint) -> arb:
    """B_x(a,b). Arb's series gives it with no Gamma function."""
    if series_terms(point, ctx.prec) < _SHORT_SERIES:
        mass = arb(point.x).beta_lower(arb(point.a), arb(point.b))
        if mass.rel_accuracy_bits() > ctx.prec - 24:
            return mass
    return tails(point)[0] * exp(log_beta(point.a, point.b))


def by_differences(
    i: int, j: int, point: BetaPoint, shapes: tuple[Scalar, Scalar], small: int
) -> arb:
    """J for any `shapes` close to the point's exact ones. Steps are 2^-small of the radii."""
    x, y, a, b, order = point.x, point.y, point.a, point.b, i + j
    with extra_bits(32 + max(magnitude(a), magnitude(b), 0) - ctx.prec):  # a bound needs few bits
        log_x, log_y, wide = log(x), log(y), b if b > 1 else ONE
        # The radii of G's polydisc. They keep its bound to a few times the tail.
        reach_a = fmpq(2) ** (min(magnitude(a), 0) - magnitude(1 - log_x + log(2 + wide)) - 3)
        reach_b = fmpq(2) ** (min(magnitude(b), 0) - magnitude(1 - log_y) - 3)
        # -ln B(a,b) is concave in a, with the slope psi(a+b) - psi(a) < 1/a + ln(1 + b/a).
        lowest = arb(a - reach_a)
        growth = (reach_a * (1 / lowest + (wide / lowest).log1p() - log_x) - reach_b * log_y).exp()
    step, total, masses = fmpq(1, 1 << small), arb(0), arb(0)
    for u, v in product(range(i + 1), range(j + 1)):
        first = a + fmpq(2 * u - i, 2) * step * reach_a
        second = b + fmpq(2 * v - j, 2) * step * reach_b
        mass = _integral(BetaPoint(x, y, first, second))
        total += mass * (comb(i, u) * comb(j, v) * (-1) ** (order - u - v))
        masses += mass
    # G is convex, so the mean of the nodes, which lie evenly about 0, is at least G(0,0).
    bound = masses / ((i + 1) * (j + 1)) * growth
    moved = abs(arb(shapes[0] - a)) / reach_a + abs(arb(shapes[1] - b)) / reach_b
    if not moved + order * step < 0.5:
        raise Unresolved("a shape is not known well enough")
    error = (order * step) ** 2 / 8 * factorial(order + 2) * 2 ** (order + 2)
    error = bound * (error + moved * factorial(order + 1) * 2 ** (order + 1))
    slope = (total / step**order + plus_minus(error)) / (reach_a**i * reach_b**j)
    with extra_bits(-order * small):  # they have cancelled
        return slope * exp(-log_beta(*shapes))


def log_moment(i: int, j: int, x: Scalar, y: Scalar, a: Scalar, b: Scalar) -> arb:
    """J(i,j) for i + j >= 1, and 0 < x = 1 - y < 1."""
    # The error is a share of the tail over the radii, and J may be far smaller than that.
    guard = (
        i * max(-magnitude(y), 0)
        + j * max(-magnitude(x), 0)
        + (i + j) * (12 + max(-min(magnitude(a), magnitude(b)), 0))
    )
    small = (ctx.prec + guard) // 2 + 2 * (i + j) + 4
    guard += max(magnitude(a), magnitude(b), 0)  # ln B(a,b) is of that size
    with extra_bits(guard + (i + j) * small):
        near = _middle(x if magnitude(x) < magnitude(y) else y)
        ends = (near, 1 - near) if magnitude(x) < magnitude(y) else (1 - near, near)
        moment = by_differences(i, j, BetaPoint(*ends, _middle(a), _middle(b)), (a, b), small)
        if type(x) is fmpq:
            return moment
        shift = x - near if magnitude(x) < magnitude(y) else near - y  # from the middle to x
        return moment + shift * log(x) ** i * log(y) ** j * BetaPoint(x, y, a, b).density() / (
            x * y
        )
