"""Bounds on tails whose arguments are complex. docs/proofs.md derives them.

Each argument lies in a disc about a real centre. The radii only have to keep a bound small.
"""

from math import factorial
from typing import NamedTuple

from flint import arb

from .beta_point import BetaPoint
from .gamma_tails import gamma_tails
from .tails import tails


class Disc(NamedTuple):
    centre: arb
    radius: arb

    @property
    def low(self) -> arb:
        return (self.centre - self.radius).lower()

    @property
    def high(self) -> arb:
        return (self.centre + self.radius).upper()

    def wider(self, by: arb) -> "Disc":
        return Disc(self.centre, self.radius + by)


def _least(*radii: arb) -> arb:
    return min(x.lower() for x in radii if x.is_finite())


def _shape_radius(x: arb, a: arb, b: arb, score: float) -> arb:
    steepness = abs((x * (a + b) / a).log())
    return _least(a / 2, score * (a * (a + b) / b).sqrt(), score**2 / steepness)


def beta_radii(score: float, x: arb, a: arb, b: arb) -> list[arb]:
    """Each is about `score` standard deviations, or score^2 nats of a far tail."""
    y = 1 - x
    deviation = 1 / ((a + 1) / x**2 + (b + 1) / y**2).sqrt()
    across = _least(x / 2, y / 2, score * deviation / 2, score**2 / abs(a / x - b / y))
    return [across, _shape_radius(x, a, b, score), _shape_radius(y, b, a, score)]


def gamma_radii(score: float, x: arb, a: arb) -> list[arb]:
    across = _least(x / 2, score * x / (a + 1).sqrt() / 2, score**2 / abs(a / x - 1))
    return [across, _least(a / 2, score * a.sqrt(), score**2 / abs((x / a).log()))]


def _trigamma(x: arb) -> arb:
    """At least that function."""
    return (1 + 1 / x) / x


def _bend(a: Disc, b: Disc) -> arb:
    """At least the size of the second derivative of ln B(a,b) in a."""
    return (2 * _trigamma(a.low)).min(b.high * (1 + 2 / a.low) / a.low**2)


def _fall(a: Disc, b: Disc) -> arb:
    """At least the size of its first derivative, for real shapes."""
    return 1 / a.low + (b.high / a.low).log1p()


def _curving(a: Disc, x: arb, step: arb) -> arb:
    """What (a-1) ln x gains over its tangent, as x moves by a step of at most x/2."""
    return (a.high + 1) * (step / x) ** 2


def _turning(a: Disc, b: Disc, skew: arb) -> arb:
    """At least the size of the Hessian of ln B along the shapes' imaginary parts."""
    total = Disc(a.centre + b.centre, a.radius + b.radius)
    apart = a.radius**2 * _bend(a, b) + b.radius**2 * _bend(b, a)
    apart += 2 * a.radius * b.radius * _trigamma(total.low)
    together = (skew * a.high) ** 2 / (a.low * b.low * total.low)
    together += sum((x.radius / x.low) ** 2 for x in (a, b, total))
    return apart.min(together)


def beta_tail_bound(x: Disc, a: Disc, b: Disc, skew: arb) -> arb:
    """On the size of I_x(a,b), where b is within `skew` of a times the ratio of their centres."""
    at, rest = x.centre, 1 - x.centre
    room = at.lower().min(rest.lower())
    if not (a.low > 0 and b.low > 0 and room > 0 and 2 * x.radius <= room):
        return arb("inf")
    lean = a.radius * abs(1 / at - b.centre / (a.centre * rest)) + skew / rest
    slope = abs((a.centre - 1) / at - (b.centre - 1) / rest)
    slope += lean.min(a.radius / at + b.radius / rest)
    growth = x.radius * slope + _curving(a, at, x.radius) + _curving(b, rest, x.radius)
    across = x.radius / (at * rest) * a.high * growth.exp()
    real = tails(BetaPoint(at, rest, a.low, b.high))[0]
    return real * (_turning(a, b, skew) / 2).exp() * (1 + across)


def log_moment_bound(i: int, j: int, x: Disc, a: Disc, b: Disc, skew: arb) -> arb:
    """On that of the same with ln^i t ln^j (1-t) under the integral, by Cauchy's estimate."""
    step_a, step_b = (1 / (4 * _fall(a, b))).lower(), (1 / (4 * _fall(b, a))).lower()
    a, b = a.wider(step_a), b.wider(step_b)
    growth = step_a * _fall(a, b) + step_b * _fall(b, a)
    ways = factorial(i) * factorial(j) / (step_a**i * step_b**j)
    skew += step_b + step_a * b.centre / a.centre
    return beta_tail_bound(x, a, b, skew) * growth.exp() * ways


def gamma_tail_bound(is_upper: bool, x: Disc, a: Disc) -> arb:
    """On that of P(a,x) or Q(a,x)."""
    at = x.centre
    if not (a.low > 0 and at > 0 and 2 * x.radius <= at.lower()):
        return arb("inf")
    growth = x.radius * (abs((a.centre - 1) / at - 1) + a.radius / at) + _curving(a, at, x.radius)
    across = x.radius / at * (at + 1 if is_upper else a.high) * growth.exp()
    tail = gamma_tails(at, a.high if is_upper else a.low)[is_upper]
    return tail * (a.radius**2 * _trigamma(a.low) / 2).exp() * (1 + across)
