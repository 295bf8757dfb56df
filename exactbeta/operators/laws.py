"""The laws of a count K from 0 to n that `expectation` takes."""

from typing import NamedTuple

from exactbeta.primitives.elementary import EXP, LOG
from exactbeta.primitives.gamma import LOG_BETA, LOG_GAMMA
from exactbeta.primitives.protocol import Arithmetic, Formula, T


class Law(NamedTuple):
    """Each formula takes k, n and the parameters, which leave no count with a chance of 0."""

    name: str
    parameters: int  # after n
    log_weight: Formula
    ratio: Formula  # of the chance of k + 1 to that of k, as its numerator and denominator

    def weight(self, ar: Arithmetic[T], k: T, *parameters: T) -> T:
        return ar[EXP](self.log_weight(ar, k, *parameters))


def _log_ways(ar: Arithmetic[T], k: T, n: T) -> T:
    return ar[LOG_GAMMA](n + 1) - ar[LOG_GAMMA](k + 1) - ar[LOG_GAMMA](n - k + 1)


def _binomial(ar: Arithmetic[T], k: T, n: T, p: T) -> T:
    return _log_ways(ar, k, n) + k * ar[LOG](p) + (n - k) * ar[LOG](ar.complement(p))


def _beta_binomial(ar: Arithmetic[T], k: T, n: T, a: T, b: T) -> T:
    shapes = ar[LOG_GAMMA](k + a) + ar[LOG_GAMMA](n - k + b)
    return _log_ways(ar, k, n) + shapes - (ar[LOG_GAMMA](n + a + b) + ar[LOG_BETA](a, b))


BINOMIAL = Law("binomial", 1, _binomial, lambda k, n, p: ((n - k) * p, (k + 1) * (1 - p)))
BETA_BINOMIAL = Law(
    "beta_binomial",
    2,
    _beta_binomial,
    lambda k, n, a, b: ((n - k) * (k + a), (k + 1) * (n - 1 - k + b)),
)
