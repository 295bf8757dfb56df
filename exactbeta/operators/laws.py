"""The laws of a count K that `expectation` takes."""

from typing import NamedTuple

from exactbeta.primitives.elementary import EXP, LOG
from exactbeta.primitives.gamma import LOG_BETA, LOG_GAMMA
from exactbeta.primitives.protocol import Arithmetic, Formula, T


class Law(NamedTuple):
    """Each formula takes a count and the parameters, which leave no count with a chance of 0.

    If the count has a largest value n, that is the first parameter.
    """

    name: str
    parameters: int
    log_weight: Formula
    ratio: Formula  # of the chance of k + 1 to that of k, as its numerator and denominator
    next_moment: Formula  # the mean of K (K-1) ... (K-j), over that with one factor fewer

    def weight(self, ar: Arithmetic[T], k: T, *parameters: T) -> T:
        return ar[EXP](self.log_weight(ar, k, *parameters))


def _log_ways(ar: Arithmetic[T], k: T, n: T) -> T:
    return ar[LOG_GAMMA](n + 1) - ar[LOG_GAMMA](k + 1) - ar[LOG_GAMMA](n - k + 1)


def _binomial(ar: Arithmetic[T], k: T, n: T, p: T) -> T:
    return _log_ways(ar, k, n) + k * ar[LOG](p) + (n - k) * ar[LOG](ar.complement(p))


def _beta_binomial(ar: Arithmetic[T], k: T, n: T, a: T, b: T) -> T:
    shapes = ar[LOG_GAMMA](k + a) + ar[LOG_GAMMA](n - k + b)
    return _log_ways(ar, k, n) + shapes - (ar[LOG_GAMMA](n + a + b) + ar[LOG_BETA](a, b))


def _poisson(ar: Arithmetic[T], k: T, m: T) -> T:
    return k * ar[LOG](m) - m - ar[LOG_GAMMA](k + 1)


def _negative_binomial(ar: Arithmetic[T], k: T, r: T, p: T) -> T:
    ways = ar[LOG_GAMMA](k + r) - ar[LOG_GAMMA](k + 1) - ar[LOG_GAMMA](r)
    return ways + r * ar[LOG](p) + k * ar[LOG](ar.complement(p))


BINOMIAL = Law(
    "binomial",
    2,
    _binomial,
    lambda k, n, p: ((n - k) * p, (k + 1) * (1 - p)),
    lambda j, n, p: (n - j) * p,
)
BETA_BINOMIAL = Law(
    "beta_binomial",
    3,
    _beta_binomial,
    lambda k, n, a, b: ((n - k) * (k + a), (k + 1) * (n - 1 - k + b)),
    lambda j, n, a, b: (n - j) * (a + j) / (a + b + j),
)
POISSON = Law("poisson", 1, _poisson, lambda k, m: (m, k + 1), lambda j, m: m)
NEGATIVE_BINOMIAL = Law(
    "negative_binomial",
    2,
    _negative_binomial,
    lambda k, r, p: ((k + r) * (1 - p), k + 1),
    lambda j, r, p: (r + j) * (1 - p) / p,
)
