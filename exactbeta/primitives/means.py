"""Means over a count K of n >= 1 trials at a rate 0 < p < 1, and the Shtarkov sum."""

from flint import arb

from exactbeta.kernels.beta_binomial import mixture_log_gamma
from exactbeta.kernels.binomial import binomial_mean
from exactbeta.kernels.shtarkov import shtarkov
from exactbeta.kernels.summands import LogGamma, Summand, XLogX

from .elementary import floor
from .offset import Enclosure, collapsed
from .protocol import Primitive


def count(n: Enclosure) -> int:
    return int(floor(n).p)


def _mean(g: Summand, n: Enclosure, p: Enclosure) -> arb:
    return binomial_mean(g, count(n), collapsed(p), collapsed(1 - p))


MEAN_LOG_GAMMA = Primitive(  # E ln Gamma(K + a)
    "binomial_mean_of_log_gamma",
    lambda n, p, a: _mean(LogGamma(collapsed(a)), n, p),
    exact=lambda ar, n, p, a: ar.mean_log_gamma(n, p, a),
    mpmath=lambda ar, n, p, a: ar.mean(ar.methods.mean_log_gamma, n, p, a),
    rate=1,
)
MEAN_XLOGX = Primitive(  # E K ln K
    "binomial_mean_of_k_log_k",
    lambda n, p: _mean(XLogX(), n, p),
    exact=lambda ar, n, p: ar.mean_xlogx(n, p),
    mpmath=lambda ar, n, p: ar.mean(ar.methods.mean_xlogx, n, p),
    rate=1,
)
MIXTURE_LOG_GAMMA = Primitive(  # E ln Gamma(K + a) for K ~ BetaBinomial(n,a,b)
    "beta_binomial_mean_of_log_gamma",
    lambda n, a, b: mixture_log_gamma(count(n), collapsed(a), collapsed(b)),
    exact=lambda ar, n, a, b: ar.mixture_log_gamma(n, a, b),
    mpmath=lambda ar, n, a, b: ar.apply(ar.methods.mixture_log_gamma, ar.floor(n), a, b, floor=1),
)
SHTARKOV = Primitive(  # the sum over k of C(n,k) (k/n)^k (1 - k/n)^(n-k)
    "shtarkov_sum",
    lambda n: shtarkov(count(n)),
    exact=lambda ar, n: ar.shtarkov(n),
    mpmath=lambda ar, n: ar.apply(lambda n: ar.methods.shtarkov(n, ar.bits()), ar.floor(n)),
    positive=True,
)
