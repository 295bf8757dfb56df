"""The Gamma family."""

from flint import arb, fmpq_poly

from exactbeta.kernels import gamma

from .elementary import COS, EXP, LOG, PI, POWER, SIN, floor
from .offset import collapsed
from .protocol import Arithmetic, Primitive, T, sign


def gamma_by_logarithm(ar: Arithmetic[T], x: T) -> T:
    """For the arithmetics in which a sum is easier than a product."""
    if sign(x) > 0:
        return ar[EXP](ar[LOG_GAMMA](x))
    return ar[PI]() / (ar[SIN](ar[PI]() * x) * ar[GAMMA](1 - x))


def polygamma_by_reflection(ar: Arithmetic[T], order: int, x: T) -> T:
    """For x < 0, from psi(x) = psi(1-x) - pi cot(pi x).

    Each derivative of the cotangent is a polynomial in it, since cot' = -(1 + cot^2).
    """
    poly = fmpq_poly([0, 1])
    for _ in range(order):
        poly = -poly.derivative() * fmpq_poly([1, 0, 1])
    cotangent, wave = ar[COS](ar[PI]() * x) / ar[SIN](ar[PI]() * x), ar.integer(0)
    for c in reversed(poly.coeffs()):
        wave = wave * cotangent + ar.rational(c)
    mirrored = ar[POLYGAMMA](ar.integer(order), 1 - x) if order else ar[DIGAMMA](1 - x)
    return (-mirrored if order % 2 else mirrored) - wave * ar[POWER](
        ar[PI](), ar.integer(order + 1)
    )


GAMMA: Primitive = Primitive(  # off its poles
    "gamma",
    lambda x: gamma.gamma(collapsed(x)),
    direct=arb.gamma,
    slopes=[lambda ar, value, x: value * ar[DIGAMMA](x)],
    ratio=lambda ar, x: x,
)
LOG_GAMMA: Primitive = Primitive(  # of x > 0
    "log_gamma",
    lambda x: gamma.log_gamma(collapsed(x)),
    direct=arb.lgamma,
    slopes=[lambda ar, value, x: ar[DIGAMMA](x)],
    difference=lambda ar, x: ar[LOG](x),
)
DIGAMMA: Primitive = Primitive(  # off its poles
    "digamma",
    lambda x: gamma.digamma(collapsed(x)),
    direct=arb.digamma,
    slopes=[lambda ar, value, x: ar[POLYGAMMA](ar.integer(1), x)],
    difference=lambda ar, x: 1 / x,
    monotone=(1,),  # where x > 0
)
POLYGAMMA: Primitive = Primitive(  # of a whole order m >= 1, off the poles
    "polygamma",
    lambda m, x: gamma.polygamma(int(floor(m).p), collapsed(x)),
    slopes=[None, lambda ar, value, m, x: ar[POLYGAMMA](m + 1, x)],
)
# These three are primitives for the guard bits and the short closed forms that differences need.
LOG_BETA: Primitive = Primitive(  # of a, b > 0
    "log_beta",
    lambda a, b: gamma.log_beta(collapsed(a), collapsed(b)),
    composite=lambda ar, a, b: ar[LOG_GAMMA](a) + ar[LOG_GAMMA](b) - ar[LOG_GAMMA](a + b),
    slopes=[
        lambda ar, value, a, b: ar[DIGAMMA_DIFFERENCE](a, a + b),
        lambda ar, value, a, b: ar[DIGAMMA_DIFFERENCE](b, a + b),
    ],
)
BETA: Primitive = Primitive(  # of a, b > 0
    "beta",
    lambda a, b: gamma.beta(collapsed(a), collapsed(b)),
    composite=lambda ar, a, b: ar[GAMMA](a) * ar[GAMMA](b) / ar[GAMMA](a + b),
    slopes=[
        lambda ar, value, a, b: value * ar[DIGAMMA_DIFFERENCE](a, a + b),
        lambda ar, value, a, b: value * ar[DIGAMMA_DIFFERENCE](b, a + b),
    ],
    positive=True,
)
DIGAMMA_DIFFERENCE: Primitive = Primitive(  # off the poles
    "digamma_difference",
    lambda x, y: gamma.digamma_difference(collapsed(x), collapsed(y)),
    composite=lambda ar, x, y: ar[DIGAMMA](x) - ar[DIGAMMA](y),
)
