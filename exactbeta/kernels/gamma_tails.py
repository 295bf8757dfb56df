"""Both tails of a Gamma distribution, and its quantiles. docs/proofs.md has the bounds."""

import math

from flint import arb, ctx, fmpq

from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits, function_cost, spend

from .balls import LN2, ONE, Scalar, dyadic, exp, log, magnitude, plus_minus, power_of_two, rough
from .beta_point import BetaPoint
from .gamma import log_gamma
from .quantile import enclose_root
from .tails import tails

# Above these shapes Arb turns to numerical integration, and the Beta tail is far quicker.
_LOWER_SHAPE, _UPPER_SHAPE = 60, 1e4
_ARB_BITS = 3000  # above it, their cost is no longer small enough to go uncounted
_GUARD = 16
_SEARCH_BITS = 50
_MOST_STEPS = 400  # of Newton's method, which needs one for each bit of a tiny shape's exponent


def _by_arb(x: Scalar, a: Scalar) -> tuple[arb, arb] | None:
    """One tail is computed, with as many more bits as cancel in the other."""
    place, shape = rough(x), rough(a)
    is_lower = place < max(shape, 1) and shape < _LOWER_SHAPE
    if is_lower:
        lost = max(-magnitude(a), 0)  # the upper tail is about as small as a tiny shape
    else:
        lost = int((shape * math.log(shape / place) + place - shape) / LN2) if place < shape else 0
    if not is_lower and (shape > _UPPER_SHAPE or lost > ctx.prec):
        return None
    size = max(magnitude(x), magnitude(a), 0)
    with extra_bits(lost + size + size.bit_length() + 2 * _GUARD):
        if ctx.prec > _ARB_BITS:
            spend(ctx.prec / 20 * function_cost(ctx.prec))
        tail = (arb.gamma_lower if is_lower else arb.gamma_upper)(arb(x), arb(a), regularized=1)
        return (tail, 1 - tail) if is_lower else (1 - tail, tail)


def by_beta(x: Scalar, a: Scalar, bits: int) -> tuple[arb, arb]:
    """b times a Beta(a, b+1) variable has nearly the Gamma density, as far out as matters."""
    reach = arb(x) + 2 * a + 2 * bits
    b = fmpq(2) ** (2 * magnitude(reach) + bits)
    doubt = (2 * reach * reach / b).expm1() + 4 * power_of_two(-bits)
    with extra_bits(magnitude(b)):  # the complement is raised to the power b
        point = BetaPoint(x / b, 1 - x / b, a, b + 1)
    lower, upper = tails(point)
    return lower * (1 + plus_minus(doubt)), upper * (1 + plus_minus(doubt))


def gamma_tails(x: Scalar, a: Scalar) -> tuple[arb, arb]:
    """The mass below x > 0 and the mass above it, each to about the working precision."""
    bits, size = ctx.prec, max(magnitude(x), magnitude(a), 0)
    if size > _SEARCH_BITS:
        density(x, a)  # which refuses an exponent past the limit
    found = _by_arb(x, a)
    if found and min(tail.rel_accuracy_bits() for tail in found) > bits - _GUARD:
        return found
    with extra_bits(_GUARD // 2):
        found = by_beta(x, a, bits + 4)
    if not found[0].rad() < 1:
        raise Unresolved("the distance from the mean is not known well enough")
    return found


def density(x: Scalar, a: Scalar) -> arb:
    """x^a e^-x / Gamma(a): that of the logarithm of x."""
    size = max(magnitude(x), magnitude(a), 0)
    with extra_bits(size + size.bit_length() + _GUARD):
        return exp(a * log(x) - x - log_gamma(a))


def first_guess(q: Scalar, rest: Scalar, a: Scalar) -> arb:
    """A point beyond the root, on the side of the smaller tail; or one that is close to it."""
    least = exp((log(q) + log_gamma(a + ONE)) / a)  # since the lower tail is below x^a/Gamma(a+1)
    if rough(q) > 0.5 and not least < 0.1:
        return a + (-2 * a * log(rest)).sqrt() - log(rest)
    return least.max(a - (-2 * a * log(q)).sqrt()) if rough(a) > 1 else least


def _search(x: arb, q: Scalar, rest: Scalar, a: Scalar, bits: int) -> arb:
    """Newton's method on the log of the smaller tail, which is concave in the log of x."""
    is_upper = rough(q) > 0.5
    for _ in range(_MOST_STEPS):
        spend(100 + 20 * function_cost(ctx.prec))
        point = (dyadic(x) if abs(magnitude(x)) < ctx.prec else None) or x.mid()
        mass, height = gamma_tails(point, a)[is_upper], density(point, a)
        newton = (mass - rest if is_upper else q - mass) / height
        shift = enclose_root(a - point, point, newton)
        if shift is not None and (magnitude(shift.rad()) < -bits or shift.rad() < 4 * newton.rad()):
            return point * shift.exp()
        step = (mass / rest if is_upper else q / mass).log() * mass / height
        if not step.is_finite():
            break
        x = point * exp(step.mid())
    raise Unresolved("the search for the quantile did not settle")


def gamma_quantile(q: Scalar, rest: Scalar, a: Scalar) -> arb:
    """The x that has the mass q below it, and `rest` above. Only the last step is a proof."""
    bits = ctx.prec
    depth = magnitude(log(q) * log(rest)).bit_length() + max(magnitude(log(q)), 0)
    with extra_bits(abs(magnitude(a)) + depth + _GUARD):
        with extra_bits(min(_SEARCH_BITS - bits, 0)):
            near = _search(first_guess(q, rest, a).mid(), q, rest, a, _SEARCH_BITS)
        return _search(near.mid(), q, rest, a, bits + 4)
