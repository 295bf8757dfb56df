"""Means over a count K of n >= 1 trials at a rate 0 < p < 1, and the Shtarkov sum."""

from flint import arb

from exactbeta.kernels.binomial import binomial_mean
from exactbeta.kernels.shtarkov import shtarkov
from exactbeta.kernels.summands import LogGamma, Summand, XLogX
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Primitive

from .sums import whole


def _mean(g: Summand, n: Enclosure, p: Enclosure) -> arb:
    return binomial_mean(g, whole(n), collapsed(p), collapsed(1 - p))


MEAN_LOG_GAMMA: Primitive = Primitive(  # E ln Gamma(K + a)
    "binomial_mean_of_log_gamma",
    lambda n, p, a: _mean(LogGamma(collapsed(a)), n, p),
    exact=lambda ar, n, p, a: ar.mean_log_gamma(MEAN_LOG_GAMMA, n, p, a),
    mpmath=lambda ar, n, p, a: ar.mean(ar.methods.mean_log_gamma, n, p, a),
    rate=1,
)
MEAN_XLOGX: Primitive = Primitive(  # E K ln K
    "binomial_mean_of_k_log_k",
    lambda n, p: _mean(XLogX(), n, p),
    exact=lambda ar, n, p: ar.mean_xlogx(MEAN_XLOGX, n, p),
    mpmath=lambda ar, n, p: ar.mean(ar.methods.mean_xlogx, n, p),
    rate=1,
)
SHTARKOV: Primitive = Primitive(  # the sum over k of C(n,k) (k/n)^k (1 - k/n)^(n-k)
    "shtarkov_sum",
    lambda n: shtarkov(whole(n)),
    exact=lambda ar, n: ar.shtarkov(SHTARKOV, n),
    mpmath=lambda ar, n: ar.apply(lambda n: ar.methods.shtarkov(n, ar.bits()), ar.floor(n)),
    positive=True,
    monotone=(1,),
)
