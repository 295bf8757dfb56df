"""The second opinion's methods for the normal and Gamma laws. `methods` has the conventions."""

from collections.abc import Callable

from flint import arb

from exactbeta.kernels.gamma_tails import first_guess
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits

from .estimate import MP, Mpf
from .methods import charge, decaying_integral, exp

_LARGE_SHAPE = 1000  # from which mpmath's own series are slow, or fail
_MOST_STEPS = 400


def gamma_tails(x: Mpf, a: Mpf, bits: int) -> tuple[Mpf, Mpf]:
    """The mass below x, and the mass above."""
    if a < _LARGE_SHAPE:
        charge(MP.prec)
        if x < a + 1:
            with MP.extraprec(max(-MP.mag(a), 0)):  # the upper tail may be as small as the shape
                series = MP.hyp1f1(1, a + 1, x) if MP.mag(x) > -MP.prec else MP.one
                lower = exp(a * MP.log(x) - x - MP.loggamma(a + 1)) * series
                return lower, 1 - lower
        upper = MP.gammainc(a, x, MP.inf, regularized=True)
        return 1 - upper, upper
    way = 1 if x > a else -1

    def exponent(s: Mpf) -> Mpf:
        return (a - 1) * MP.log1p(way * s / x) - way * s if way * s > -x else -MP.inf

    scale = x / (abs(x - a) + MP.sqrt(a))
    density = exp((a - 1) * MP.log(x) - x - MP.loggamma(a))
    far = density * decaying_integral(exponent, scale, MP.inf if way > 0 else x, bits)
    return (1 - far, far) if way > 0 else (far, 1 - far)


def normal_tails(x: Mpf, bits: int) -> tuple[Mpf, Mpf]:
    with MP.extraprec(max(MP.mag(x), 0) if x else 0):
        outside = gamma_tails(x * x / 2, MP.mpf(0.5), bits)[1] / 2 if x else MP.mpf(0.5)
    return (1 - outside, outside) if x > 0 else (outside, 1 - outside)


def _by_newton(step: Callable[[Mpf], Mpf], start: Mpf, bits: int) -> Mpf:
    for _ in range(_MOST_STEPS):
        change = step(start)
        start += change
        if not change or MP.mag(change) < -bits:
            return start
    raise Unresolved("Newton's method did not converge in mpmath")


def gamma_quantile(q: Mpf, rest: Mpf, a: Mpf, bits: int) -> tuple[Mpf]:
    """In the log of x, on the log of the smaller tail. Arb only suggests where to start."""
    with extra_bits(MP.prec + 32):
        start = MP.make_mpf(first_guess(arb(q), arb(rest), arb(a)).log().mid()._mpf_)
    flatness = max(-MP.mag(a), 0) + max(MP.mag(start), 0) + 16

    def step(t: Mpf) -> Mpf:
        lower, upper = gamma_tails(exp(t), a, bits + flatness)
        lead = MP.log(q / lower) * lower if q < rest else MP.log(upper / rest) * upper
        return lead / exp(a * t - exp(t) - MP.loggamma(a))

    with MP.extraprec(flatness + 16):
        return (exp(_by_newton(step, start, max(bits, MP.mag(a) // 2 + 10))),)


def normal_quantile(q: Mpf, rest: Mpf, bits: int) -> tuple[Mpf]:
    """Its square is twice a Gamma quantile."""
    gap = abs(q - rest)
    size = MP.sqrt(2 * gamma_quantile(gap, 2 * min(q, rest), MP.mpf(0.5), bits)[0]) if gap else gap
    return (size if q > rest else -size,)
