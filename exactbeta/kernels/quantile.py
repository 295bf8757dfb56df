"""The inverse of the Beta distribution function.

The search runs in the logit t of x, where F and its density are log-concave for all shapes, so
Newton's method on ln F converges from anywhere. Nothing rests on the search: the result is an
interval Newton step from the last point, which proves that a root lies in the ball.
"""

import math

from flint import arb, ctx

from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits, function_cost, spend

from .balls import Scalar, dyadic, exp, log, magnitude, plus_minus, rough
from .beta_point import BetaPoint
from .gamma import log_beta
from .quantile_moderate import moderate_quantile
from .tail_taylor import mass_across
from .tails import tails

_SEARCH_BITS = 64
_SHORT_STEPS_BITS = 2000  # below this a full product costs little more than a short one


def _normal_score(log_q: float) -> float:
    """Roughly the z >= 0 that leaves a normal tail of e^log_q <= 1/2."""
    z = math.sqrt(max(-2 * log_q - math.log(-4 * math.pi * log_q), 0))
    for _ in range(3 if z < 30 else 0):  # Newton on the log of the tail
        tail = math.erfc(z / math.sqrt(2)) / 2
        z += (math.log(tail) - log_q) * tail * math.sqrt(2 * math.pi) * math.exp(z * z / 2)
    return max(z, 0)


def first_guess(q: Scalar, a: Scalar, b: Scalar) -> arb:
    """A logit near the root, for q at most about 1/2."""
    log_q, small = log(q), min(rough(a), rough(b))
    inverse_a, inverse_b = 1 / arb(a), 1 / arb(b)
    if small > 1:
        z = _normal_score(min(rough(log_q), -0.69))
    else:
        z = math.sqrt(2 * max(rough(log(b if b < a else a) - log_q), 0.1))
    deviation = z * (inverse_a + inverse_b).sqrt()
    centre = log(a / b)
    if small > 2 and deviation < 1.5 and z * z < 2 * small + 2:  # Cornish and Fisher
        return centre - deviation + (inverse_b - inverse_a) * ((z * z + 2) / 6)

    # F is x^a/(a B) to first order in x, and 1 - F is y^b/(b B) to first order in y.
    scale = log_beta(a, b)
    log_x = (log_q + log(a) + scale) * inverse_a
    log_y = (arb(-q).log1p() + log(b) + scale) * inverse_b
    if log_x < -0.69 and log_x + log(arb(b) / (a + 1)) < -0.5:
        return log_x - (-exp(log_x)).log1p()
    if log_y < -0.69 and log_y + log(a) < -1:
        return (-exp(log_y)).log1p() - log_y
    guess = centre - (deviation + deviation * deviation / 2).log1p()
    return guess.max(log_x).min(-log_y)  # each asymptote bounds the root


def _steepness(point: BetaPoint) -> arb:
    """About how many standard deviations, or nats of the density, one logit spans there."""
    return abs(arb(point.slope)) + arb(point.spread()).sqrt() + 1


def _point_at(t: arb, a: Scalar, b: Scalar, bits: int) -> BetaPoint:
    """A point with few bits whose logit is within 2^-bits standard deviations of t."""
    odds = exp(-abs(t).mid())
    x, y = odds / (1 + odds), 1 / (1 + odds)
    point = BetaPoint(x, y, a, b) if t < 0 else BetaPoint(y, x, a, b)
    return point.near(arb(0), magnitude(x) - magnitude(_steepness(point)) - bits)


def _short(reach: arb, point: BetaPoint) -> Scalar:
    """A step, as a short rational while that keeps the products in its Taylor series short."""
    if ctx.prec < _SHORT_STEPS_BITS:
        return reach
    # Halley's method triples the bits that are right, so a step's later bits are noise.
    bits = 20 - 2 * magnitude(reach * _steepness(point))
    if not 0 < 20 * bits < ctx.prec:
        return reach
    with extra_bits(bits - ctx.prec):
        return dyadic(+reach) or reach


def _stepped(point: BetaPoint, reach: Scalar) -> BetaPoint:
    """The point at x + reach * x y, with its density carried over."""
    alpha, beta = reach * point.y, -reach * point.x
    spend(3 * function_cost(ctx.prec))
    density = point.density() * (point.a * arb(alpha).log1p() + point.b * arb(beta).log1p()).exp()
    return BetaPoint(point.x * (1 + alpha), point.y * (1 + beta), point.a, point.b, density)


def enclose_root(slope: Scalar, spread: Scalar, newton: arb) -> arb | None:
    """A ball of the root's logit less a point's, given newton = (q - F)/F' at that point.

    `slope` is that of ln F' there, and `spread` is the rate at which it falls.
    """
    radius = 2 * abs(newton)
    # Within `radius` <= 1/2 of the point, the spread at most doubles, so ln F' moves by at most
    # `drift`. With drift <= 1/2, F reaches q inside the radius, at newton * e^(at most +-drift).
    drift = radius * (abs(arb(slope)) + radius * spread)
    if radius < 0.5 and drift < 0.5:
        return newton * (1 + plus_minus(2 * drift))
    return None


def _search(point: BetaPoint, q: Scalar, bits: int, tail_bits: int) -> tuple[BetaPoint, arb]:
    """A point near the root, and a ball about 2^-bits wide of the logits from it to the root."""
    mass = None
    for _ in range(200):
        if mass is None:
            with extra_bits(tail_bits - ctx.prec):
                mass = tails(point)[0]
        density = point.density()
        newton = (q - mass) / density
        shift = enclose_root(point.slope, point.spread(), newton)
        if shift is not None and (
            magnitude(shift.rad()) < -bits or shift.rad() < 4 * newton.rad() or shift.is_zero()
        ):
            return point, shift
        if not (mass > 0 and newton.rel_accuracy_bits() > 1):
            break
        hazard = density / mass
        step = (newton * hazard).log1p() / hazard if abs(newton * hazard) < 0.5 else None
        if step is None:
            step = (q / mass).log() / hazard
        curvature = step * (point.slope - hazard) / 2
        if abs(curvature) < 0.5:  # Halley
            step /= 1 + curvature
        if (
            abs(step) < 0.35
            and abs(step) * (abs(arb(point.slope)) + abs(step) * point.spread()) < 1
        ):
            growth = step.expm1()
            reach = _short((growth / (1 + point.x * growth)).mid(), point)
            moved = density * reach
            mass += mass_across(point, reach, tail_bits + 4 + magnitude(moved / mass))
            point = _stepped(point, reach)
        else:
            logit = log(point.x) - log(point.y) + step
            point, mass = _point_at(logit.mid(), point.a, point.b, 12), None
    raise Unresolved("the search for the quantile did not settle")


def _lower_quantile(q: Scalar, a: Scalar, b: Scalar) -> tuple[arb, arb]:
    bits = ctx.prec
    least, most = sorted((rough(a), rough(b)))
    if bits < 400 and rough(q) > 1e-90 and 0.2 < least < 200 and most < 1e5:
        # Here Arb's own tail is quick, and floats can start.
        found = moderate_quantile(float(first_guess(q, a, b)), q, a, b)
        if found is not None:
            return found
    sizes = magnitude(a), magnitude(b)
    # With a tiny shape F is nearly flat and needs more bits. With large ones it needs fewer,
    # but x needs enough to resolve a standard deviation.
    flatness = max(-min(sizes), 0) + max(magnitude(q), -(1 << 30)).bit_length()
    tail_bits = max(bits + flatness - max(min(sizes), 0) // 2, _SEARCH_BITS)
    # Shapes that are balls lose their size in bits wherever a distance from the mean is taken.
    carried = max(*sizes, 0) if arb in (type(a), type(b)) else 0
    with extra_bits(flatness + max(*sizes, 0) + 16):
        spend(150 + 60 * function_cost(ctx.prec))
        if bits < 6 * _SEARCH_BITS:
            logit, known = first_guess(q, a, b), 12
        else:
            with extra_bits(_SEARCH_BITS - bits):
                point = _point_at(first_guess(q, a, b).mid(), a, b, 12)
                point, shift = _search(point, q, 40, _SEARCH_BITS + flatness + carried)
                logit, known = log(point.x) - log(point.y) + shift, 30
        point, shift = _search(_point_at(logit.mid(), a, b, known), q, bits, tail_bits + carried)
        odds = point.x * shift.exp()
        return odds / (odds + point.y), point.y / (odds + point.y)


def _ends(shape: Scalar) -> tuple[Scalar, Scalar]:
    """Rationals around a shape whose ball is too wide to resolve a standard deviation."""
    if type(shape) is arb and shape > 0 and shape.rel_accuracy_bits() < magnitude(shape):
        low, high = dyadic(shape.lower()), dyadic(shape.upper())
        if low is not None and high is not None:
            return low, high
    return shape, shape


def quantile(q: Scalar, rest: Scalar, a: Scalar, b: Scalar) -> tuple[arb, arb]:
    """x and 1 - x, each to about the working precision, where I_x(a,b) = q = 1 - rest."""
    (least_a, most_a), (least_b, most_b) = _ends(a), _ends(b)
    if least_a is not a or least_b is not b:  # x rises with a and falls with b
        low, high = quantile(q, rest, least_a, most_b), quantile(q, rest, most_a, least_b)
        return low[0].union(high[0]), low[1].union(high[1])
    if rough(q) > 0.5:
        return _lower_quantile(rest, b, a)[::-1]
    return _lower_quantile(q, a, b)
