"""The Beta mass between two nearby points, from the Taylor series of the density.

Along t = x + s h with h = reach * x y, the density over its value at x is

    g(s) = (1 + alpha s)^(a-1) (1 - beta s)^(b-1),    alpha = reach * y,  beta = reach * x,

whose coefficients obey (k+1) g_(k+1) = (lead - skew k) g_k - bend (a+b-1-k) g_(k-1), with
skew = alpha - beta, bend = alpha beta and lead = reach * slope - skew. The recurrence itself
bounds what is left after any term.

With rational arguments, let `unit` clear the denominators. Then G_k = g_k k! unit^k takes only
products by short whole numbers, and long runs of steps are multiplied out by binary splitting.
"""

from math import perm

from flint import arb, arb_mat, ctx, fmpq

from exactbeta.support.errors import Unresolved
from exactbeta.support.work import product_cost

from .balls import ONE, Scalar, plus_minus, power_of_two
from .beta_point import BetaPoint

_SPLIT_BITS = 40_000  # from this precision on, splitting beats stepping
_LEAF = 48  # steps that are cheaper to take one by one, on each of three vectors


class _Recurrence:
    """It takes G_(k-1), G_k and the integral so far, times (k+1)! unit^k, to a later k."""

    def __init__(self, point: BetaPoint, reach: Scalar) -> None:
        alpha, beta, unit = reach * point.y, reach * point.x, ONE
        skew, bend = alpha - beta, alpha * beta
        lead, start = reach * point.slope - skew, bend * (point.a + point.b)
        self.sizes = abs(arb(lead)), abs(arb(skew)), arb(bend), arb(start + bend)
        self.growth = 0  # bits that a step adds to whole numbers, if they are used
        if type(lead) is type(skew) is type(bend) is type(start) is fmpq:
            common = alpha.q.lcm(beta.q) * point.a.q.lcm(point.b.q)  # type: ignore[union-attr]
            if 4 * common.bit_length() < ctx.prec:
                unit, self.growth = fmpq(common), common.bit_length() + 20
        self.unit, self.lead, self.skew = arb(unit), arb(lead * unit), arb(skew * unit)
        self.start, self.bend = arb(start * unit * unit), arb(bend * unit * unit)

    def stepped(self, state: list[arb], begin: int, end: int) -> list[arb]:
        previous, term, integral = state
        unit, skew, bend = self.unit, self.skew, self.bend
        first, second = self.lead - skew * begin, self.start - bend * (begin + 1)
        for k in range(begin, end):
            previous, term = term, first * term - second * k * previous
            integral = integral * (unit * (k + 2)) + term
            first -= skew
            second -= bend
        return [previous, term, integral]

    def matrix(self, begin: int, end: int) -> arb_mat:
        if end - begin > _LEAF:
            middle = (begin + end) // 2
            return self.matrix(begin, middle) * self.matrix(middle, end)
        basis = [[arb(int(i == j)) for j in range(3)] for i in range(3)]
        return arb_mat([self.stepped(vector, begin, end) for vector in basis])


def term_cost(point: BetaPoint) -> float:
    """Nominal microseconds for one term, with a short reach."""
    if type(point.slope) is fmpq and 16 * point.slope.height_bits() < ctx.prec:
        return 1 + min(ctx.prec / 12_000, ctx.prec**0.5 / 60)
    return 0.7 + 2 * product_cost(ctx.prec)


def mass_across(point: BetaPoint, reach: Scalar, bits: int) -> arb:
    """I_(x+h)(a,b) - I_x(a,b) for h = reach * x y and |reach| <= 1/2, to about `bits` bits."""
    recurrence = _Recurrence(point, reach)
    lead, skew, bend, curve = recurrence.sizes
    if not skew + bend < 0.75:
        raise Unresolved("the step is too long for the Taylor series")
    split = ctx.prec // recurrence.growth if recurrence.growth and ctx.prec > _SPLIT_BITS else 0
    negligible = power_of_two(-bits)
    state, divisor, k = [arb(0), arb(1), arb(1)], arb(1), 0  # the divisor is (k+1)! unit^k
    while True:
        length = 2 if k < 8 else 8 + k // 32  # checks are dear, and so is going far past the end
        if k > split > _LEAF:
            length = split
            state = (arb_mat([state]) * recurrence.matrix(k, k + length)).entries()
        else:
            state = recurrence.stepped(state, k, k + length)
        k += length
        divisor *= recurrence.unit**length * perm(k + 1, length)
        # A ball that holds zero has met the rounding errors; waiting on it could take for ever.
        if abs(state[1]) * (k + 1) > negligible * divisor:
            continue
        previous, term = abs(state[0]) * recurrence.unit * k, abs(state[1])
        # From here on |g_(j+1)| <= near |g_j| + far |g_(j-1)|.
        near, far = lead / (k + 1) + skew, curve / (k + 1) + bend
        ratio = near + far
        if ratio < 0.875 and not previous * (k + 1) > negligible * divisor:
            rest = (ratio * term + far * previous) * (k + 1) / (1 - ratio)
            return point.density() * reach * (state[2] + plus_minus(rest)) / divisor
