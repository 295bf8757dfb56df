"""The Beta mass between two nearby points, from the Taylor series of the density.

Along t = x + s h with h = reach * x y, the density over its value at x is

    g(s) = (1 + alpha s)^(a-1) (1 - beta s)^(b-1),    alpha = reach * y,  beta = reach * x,

whose coefficients obey (k+1) g_(k+1) = (lead - skew k) g_k - bend (a+b-1-k) g_(k-1), with
skew = alpha - beta, bend = alpha beta and lead = reach * slope - skew. The recurrence itself
bounds what is left after any term.
"""

from flint import arb

from exactbeta.support.errors import Unresolved

from .balls import plus_minus, power_of_two
from .beta_point import BetaPoint


def mass_across(point: BetaPoint, reach: arb, bits: int) -> arb:
    """I_(x+h)(a,b) - I_x(a,b) for h = reach * x y and |reach| <= 1/2, to about `bits` bits."""
    skew, bend = reach * (point.y - point.x), reach * reach * point.x * point.y
    lead = reach * point.slope - skew
    size = arb(point.a + point.b)
    lead_size, skew_size, curve = abs(lead), abs(skew), bend * (size + 1)
    if not skew_size + bend < 0.75:
        raise Unresolved("the step is too long for the Taylor series")
    negligible = power_of_two(-bits)

    first, second = lead, bend * (size - 1)
    previous, term, integral = arb(0), arb(1), arb(1)
    k = 0
    while True:
        for _ in range(2 if k < 8 else 8):
            k += 1
            previous, term = term, (first * term - second * previous) / k
            integral += term / (k + 1)
            first -= skew
            second -= bend
        # A ball that holds zero has met the rounding errors; waiting on it could take for ever.
        if abs(term) > negligible or abs(previous) > negligible:
            continue
        # From here on |g_(j+1)| <= near |g_j| + far |g_(j-1)|.
        near, far = lead_size / (k + 1) + skew_size, curve / (k + 1) + bend
        ratio = near + far
        if ratio < 0.875:
            rest: arb = (ratio * abs(term) + far * abs(previous)) / (1 - ratio)
            return point.density() * reach * (integral + plus_minus(rest))
