"""The minimax redundancy, beside the iteration of Blahut and Arimoto, which proves nothing."""

import math
import time

import numpy

import exactbeta as xb

from .timing import header, ms, row, seconds, short

RATES = 2000
PATIENCE = 90  # seconds, after which the peer is stopped


def _iteration(n, capacity):
    """Seconds until it has six digits, and whether it did. It is told the answer, to stop at."""
    start = time.perf_counter()
    rates = numpy.sin((numpy.arange(RATES) + 1e-6) / (RATES - 1 + 2e-6) * math.pi / 2) ** 2
    rates, counts = numpy.clip(rates, 1e-300, 1 - 1e-16)[:, None], numpy.arange(n + 1)
    ways = numpy.array([math.log(math.comb(n, k)) for k in range(n + 1)])
    logs = ways + counts * numpy.log(rates) + (n - counts) * numpy.log1p(-rates)
    chances = numpy.exp(logs) * (logs > -300)  # subnormal numbers would slow it down
    entropies, masses = (chances * logs).sum(axis=1), numpy.full(RATES, 1 / RATES)
    while (spent := time.perf_counter() - start) < PATIENCE:
        excess = entropies - chances @ numpy.log(masses @ chances)
        if capacity - masses @ excess < 5e-6:
            return spent, True
        masses = numpy.maximum(masses * numpy.exp(excess - capacity), 1e-100)
        masses /= masses.sum()
    return spent, False


def main():
    header("n", "exactbeta, 30 digits, ms", "Blahut-Arimoto, 6 digits, ms", "speed-up")
    for n in 10, 100, 1000:
        value = xb.minimax_redundancy(n)
        ours = seconds(value.digits)
        theirs, is_done = _iteration(n, float(value))
        more = "" if is_done else "over "
        row(n, ms(ours), more + ms(theirs), more + short(theirs / ours))
