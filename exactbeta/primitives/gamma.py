"""The Gamma family."""

from flint import arb

from exactbeta.kernels import gamma

from .offset import collapsed
from .protocol import Primitive

GAMMA = Primitive(  # off its poles
    "gamma",
    lambda x: gamma.gamma(collapsed(x)),
    exact=lambda ar, x: ar.gamma(x),
    mpmath=lambda ar, x: ar.apply(ar.methods.gamma, x),
    direct=arb.gamma,
)
LOG_GAMMA = Primitive(  # of x > 0
    "log_gamma",
    lambda x: gamma.log_gamma(collapsed(x)),
    exact=lambda ar, x: ar.log_gamma(x),
    mpmath=lambda ar, x: ar.apply(ar.methods.charged(ar.mp.loggamma), x, floor=1),
    direct=arb.lgamma,
)
DIGAMMA = Primitive(  # off its poles
    "digamma",
    lambda x: gamma.digamma(collapsed(x)),
    exact=lambda ar, x: ar.digamma(x),
    mpmath=lambda ar, x: ar.apply(ar.methods.charged(ar.mp.digamma), x, floor=1),
    direct=arb.digamma,
)
# These three are primitives for the guard bits and the short closed forms that differences need.
LOG_BETA = Primitive(  # of a, b > 0
    "log_beta",
    lambda a, b: gamma.log_beta(collapsed(a), collapsed(b)),
    exact=lambda ar, a, b: ar.log_beta(a, b),
    mpmath=lambda ar, a, b: ar.apply(ar.methods.log_beta, a, b, floor=1),
    composite=lambda ar, a, b: ar[LOG_GAMMA](a) + ar[LOG_GAMMA](b) - ar[LOG_GAMMA](a + b),
)
BETA = Primitive(  # of a, b > 0
    "beta",
    lambda a, b: gamma.beta(collapsed(a), collapsed(b)),
    exact=lambda ar, a, b: ar.beta(a, b),
    mpmath=lambda ar, a, b: ar.apply(lambda a, b: ar.methods.exp(ar.methods.log_beta(a, b)), a, b),
    composite=lambda ar, a, b: ar[GAMMA](a) * ar[GAMMA](b) / ar[GAMMA](a + b),
    positive=True,
)
DIGAMMA_DIFFERENCE = Primitive(  # off the poles
    "digamma_difference",
    lambda x, y: gamma.digamma_difference(collapsed(x), collapsed(y)),
    exact=lambda ar, x, y: ar.digamma_difference(x, y),
    composite=lambda ar, x, y: ar[DIGAMMA](x) - ar[DIGAMMA](y),
)
