"""The lower Beta tail as a continued fraction whose own tail has a known range.

With u(t) = t (x-t)/(1-t), let J_m be the integral of u^m t^(a-1) (1-t)^(b-1) from 0 to x, so that
J_0 is the tail. Integration by parts gives, with e_m = a + 2m - 1,

    x^a y^b     = B_0 J_0 + C_0 J_1
    A_m J_(m-1) = B_m J_m + C_m J_(m+1)

    A_m = m (a+m-1) x^2 / e_m          C_m = (a+b+m) (b-m-1) / e_(m+1)
    B_m = m + m (b-m) x / e_m + (a+m) (slope + 1 + m (1+y)) / e_(m+1)

Since 0 <= u <= (1 - sqrt y)^2, J_(m+1)/J_m lies in that range too. J_0 is a Moebius function of
this ratio, so it lies between the values at the two ends unless there is a pole between them.
"""

from typing import cast

from flint import arb, ctx, fmpq

from exactbeta.support.errors import Unresolved
from exactbeta.support.work import product_cost, spend

from .balls import ONE, Scalar
from .beta_point import BetaPoint


def _ball(x: Scalar) -> arb:
    return x if type(x) is arb else arb(int(cast(int, x)))


def step_bits(point: BetaPoint) -> int | None:
    """Bits that exact integers would gain per step, or None where balls are quicker."""
    x, a, b = point.x, point.a, point.b
    if not type(x) is type(a) is type(b) is fmpq:
        return None
    bits = 3 * a.height_bits() + b.height_bits() + x.height_bits() + 12
    return int(bits) if bits < 700 + ctx.prec // 4 else None


def step_cost(point: BetaPoint) -> float:
    bits = step_bits(point)
    if bits is None:
        return 2 + 12 * product_cost(ctx.prec)
    return 1.2 + bits / 200 * (1 + product_cost(ctx.prec) / 2)


def _integers(point: BetaPoint) -> list[Scalar]:
    """a, b, their common denominator, x and its denominator, and the slope over both."""
    from gmpy2 import mpz  # slow to import, and many commands never get here

    a, b, x = point.a, point.b, point.x
    assert type(a) is fmpq and type(b) is fmpq and type(x) is fmpq and type(point.slope) is fmpq
    unit = a.q.lcm(b.q)
    parts = (a * unit).p, (b * unit).p, unit, x.p, x.q, (point.slope * (unit * x.q)).p
    return cast(list[Scalar], [*map(mpz, map(int, parts))])  # they add and multiply alike


def lower_tail(point: BetaPoint, steps: int, bits: int) -> arb:
    """I_x(a,b), run until about `bits` bits are settled. `steps` is a first guess at the length."""
    growth = step_bits(point)
    balls = point.a, point.b, ONE, point.x, ONE, point.slope
    numbers: list[Scalar] = [*map(arb, balls)] if growth is None else _integers(point)
    a, b, one, x, scale, slope = numbers
    widened: Scalar
    if growth is None:
        widened, longest = 1 + arb(point.y), 64 + steps // 8
    else:
        widened, longest = 2 * scale - x, max(8, (4000 + ctx.prec) // growth)
    # Denominators are cleared: level m is multiplied by e_m e_(m+1), and level 0 by e_1.
    # `one` is 1 in the units of a and b, `level` is m in them, and x is over `scale`.
    total, two, square = a + b, 2 * one, x * x
    linear, stride = slope + one * scale, one * widened
    level, e, shape, rest = 0 * one, a + one, a, b - one
    couple = total * rest  # C_m, scaled
    largest_ratio = (arb(point.x) / (1 + arb(point.y).sqrt())) ** 2 * _ball(scale)

    # J_0 = x^a y^b (p1 + t p0) / (q1 + t q0), where t = couple * J_(m+1)/J_m.
    p0, p1, q0, q1 = arb(0), _ball(one * scale * e), arb(1), _ball(a * linear)
    done, settled, length = 0, 0, min(steps, longest)
    while True:
        if done >= steps:
            spend(step_cost(point) * length)
        # A run of steps is multiplied out first: exactly, when the arguments are small rationals.
        u0, u1, v0, v1 = cast(list[Scalar], [1, 0, 0, 1])
        for _ in range(length):
            if couple == 0:  # whole b: the fraction ends
                break
            after = e + two
            level += one
            linear += stride
            numerator = couple * (shape * level * after * square)
            shape += one
            denominator = level * after * (e * scale + rest * x) + shape * linear * e
            u0, u1 = u1, denominator * u1 + numerator * u0
            v0, v1 = v1, denominator * v1 + numerator * v0
            rest -= one
            couple = (total + level) * rest * e
            e = after
        done += length
        w0, w1, z0, z1 = _ball(u0), _ball(u1), _ball(v0), _ball(v1)
        p0, p1 = w0 * p0 + z0 * p1, w1 * p0 + z1 * p1
        q0, q1 = w0 * q0 + z0 * q1, w1 * q0 + z1 * q1

        t = _ball(couple) * largest_ratio
        far_denominator = q1 + t * q0
        gained = 0
        if q1 * far_denominator > 0:  # no pole between the two ends
            near, far = p1 / q1, (p1 + t * p0) / far_denominator
            enclosure = near.union(far)
            gained = enclosure.rel_accuracy_bits()
            # Once the ends overlap, rounding errors dominate and more steps cannot help.
            if gained >= bits or near.overlaps(far):
                return point.density() * enclosure
        elif q1.rel_accuracy_bits() < 1 and q0.rel_accuracy_bits() < 1:
            raise Unresolved("the continued fraction lost all its accuracy")
        if gained > max(settled, 0):
            length = min(length * (bits - gained) // (gained - settled) * 5 // 4 + 2, 2 * done)
            settled = gained
        else:
            length = done // 2 + 2
        length = min(length, longest)
