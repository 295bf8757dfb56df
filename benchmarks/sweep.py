import random
import time
from fractions import Fraction

import exactbeta as xb

from . import peers
from .timing import ms, seconds


def _log_uniform(draw, low, high):
    return Fraction(draw.randrange(10**5, 10**6), 10**5) * Fraction(10) ** draw.randrange(low, high)


def _case(draw):
    """Shapes from 1e-300 to 1e300; x or q tiny, near 1, ordinary or near the mean."""
    name = draw.choice(["cdf", "sf", "log_cdf", "log_sf", "quantile", "quantile"])
    a, b = (_log_uniform(draw, -span, span) for span in draw.choices([300, 300, 20, 4], k=2))
    kind = draw.randrange(4)
    if kind == 0 and name != "quantile":
        x = xb.mean(a, b) + xb.std(a, b) * Fraction(draw.gauss(0, 4))
        x = Fraction(x.digits(700))
        return name, x if 0 < x < 1 else a / (a + b), a, b
    x = _log_uniform(draw, -300 if kind == 1 else -3, 0)
    return name, draw.choice([x, 1 - x]), a, b


def main():
    draw, times, refused = random.Random(2027), [], 0
    for _ in range(10_000):
        name, *args = _case(draw)
        start = time.perf_counter()
        try:
            getattr(xb, name)(*args).digits(50)
        except xb.Refused:
            refused += 1
        times.append(time.perf_counter() - start)
    times.sort()
    args = [Fraction("0.499"), 10**4 + Fraction(1, 3), 10**4 + Fraction(1, 7)]
    theirs = seconds(lambda: peers.in_mpmath(peers.mp_cdf, args, 50))
    print(
        f"50 digits: {refused} refused; median {ms(times[5000])} ms, slowest {ms(times[-1])} ms."
        f" mpmath's one cdf(0.499,1e4+1/3,1e4+1/7): {ms(theirs)} ms."
    )
