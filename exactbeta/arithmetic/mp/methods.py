"""The second opinion's methods: defining sums and integrals, where the kernels use others.

Arguments and results are mpmath numbers. The ambient precision of `MP` has the guard bits that
the arguments' sizes call for, and `bits` is the accuracy wanted. Lengths come from estimates.
"""

from collections.abc import Callable
from itertools import product

from flint import arb

from exactbeta.kernels.quantile import first_guess
from exactbeta.support import limits
from exactbeta.support.errors import Refused, Unresolved
from exactbeta.support.work import extra_bits, function_cost, spend

from .estimate import MP, Mpf


def charge(evaluations: float) -> None:
    """Count the work of so many elementary functions; mpmath's are about ten times Arb's."""
    spend(float(evaluations) * 10 * function_cost(MP.prec))


def _nats(bits: int) -> float:
    return 0.7 * bits + 10


def exp(x: Mpf) -> Mpf:
    if x and MP.mag(x) > limits.VALUE_EXPONENT_DIGITS * 3.32:
        raise Refused("a value's exponent would pass the limit")
    return MP.exp(x)


def charged(function: Callable[..., Mpf]) -> Callable[..., Mpf]:
    """One of mpmath's Gamma family, with its work counted."""

    def counted(*args: Mpf) -> Mpf:
        charge(MP.prec / 20)
        return function(*args)

    return counted


def gamma(x: Mpf) -> Mpf:
    return charged(MP.gamma)(x) if x < 2**64 else exp(MP.loggamma(x))


def polygamma(m: Mpf, x: Mpf) -> Mpf:
    """mpmath climbs from a negative x one step at a time, so the steps are summed in two runs."""
    if x > 0:
        return charged(MP.psi)(m, x)
    part = x - MP.floor(x)
    return polygamma(m, part) + (polygamma(m, 1 - x) - polygamma(m, 1 - part)) * (
        -1 if int(m) % 2 else 1
    )


def log_beta(a: Mpf | int, b: Mpf | int) -> Mpf:
    charge(MP.prec / 20)
    return MP.loggamma(a) + MP.loggamma(b) - MP.loggamma(a + b)


def decaying_integral(exponent: Callable[[Mpf], Mpf], scale: Mpf, end: Mpf, bits: int) -> Mpf:
    """The integral of e^exponent(s) from 0 to `end`, where it falls from 1 on about this scale."""
    reach = scale
    while reach < end and exponent(reach) > -_nats(bits):
        reach = min(reach * 1.3, end)
    charge(bits * 20)
    outer = MP.prec

    def integrand(u: Mpf) -> Mpf:
        with MP.workprec(outer):
            return MP.exp(exponent(u * reach))

    with MP.workprec(-(-(bits + 16) // 64) * 64):  # mpmath keeps nodes for each precision
        value, error = MP.quad(integrand, [0, 0.25, 1], error=True)
    if error > MP.ldexp(value, -bits):
        raise Unresolved("mpmath's quadrature did not converge")
    return value * reach


def _log_density(x: Mpf, y: Mpf, a: Mpf, b: Mpf) -> Mpf:
    """ln of x^a y^b / B(a,b)."""
    log_x, log_y = (MP.log(x), MP.log1p(-x)) if x < y else (MP.log1p(-y), MP.log(y))
    return a * log_x + b * log_y - log_beta(a, b)


def _tail_by_integral(x: Mpf, y: Mpf, a: Mpf, b: Mpf, bits: int) -> Mpf:
    def exponent(s: Mpf) -> Mpf:
        return (a - 1) * MP.log1p(-s / x) + (b - 1) * MP.log1p(s / y) if s < x else -MP.inf

    scale = x * y / (abs(a * y - b * x) + MP.sqrt((a + b) * x * y) + 4)
    return MP.exp(_log_density(x, y, a, b)) / (x * y) * decaying_integral(exponent, scale, x, bits)


def _tail_by_series(x: Mpf, y: Mpf, a: Mpf, b: Mpf) -> Mpf:
    """x^a y^b / (a B(a,b)) times 2F1(a+b, 1; a+1; x), whose terms are positive."""
    charge(MP.prec)
    term = total = MP.one
    above, below = (a + b) * x, a + 1
    while MP.mag(term) > MP.mag(total) - MP.prec - 12:
        term *= above / below
        total += term
        above += x
        below += 1
    return MP.exp(_log_density(x, y, a, b)) / a * total


def tails(x: Mpf, y: Mpf, a: Mpf, b: Mpf, bits: int) -> tuple[Mpf, Mpf]:
    """The mass below x = 1 - y, and the mass above."""
    if x > y:
        return tails(y, x, b, a, bits)[::-1]
    slope, nats = a * y - b * x, _nats(bits)
    if slope < 0 and (a > 50 * nats or -slope > 2 * nats + MP.sqrt(4 * nats * a)):
        upper = _tail_by_integral(y, x, b, a, bits)
        return 1 - upper, upper
    if a > 50 * nats and slope < a / 10:
        lower = _tail_by_integral(x, y, a, b, bits)
        return lower, 1 - lower
    excess = max(-slope, MP.zero) / y
    with MP.extraprec(int(1.5 * (excess - a * MP.log1p(excess / a))) + max(-MP.mag(a), 0) + 20):
        lower = _tail_by_series(x, y, a, b)
        return lower, 1 - lower


def log_moment(i: int, j: int, x: Mpf, y: Mpf, a: Mpf, b: Mpf, bits: int) -> tuple[Mpf]:
    """The derivative of orders i and j of B_x(a,b) over B(a,b), by central differences."""
    small = bits // 2 + 24
    steps = [MP.ldexp(min(shape, MP.one), -small) for shape in (a, b)]
    extra = (i + j) * (small - min(MP.mag(min(a, b, x, y)), 0))
    with MP.extraprec(extra):
        x, y = (x, 1 - x) if x < y else (1 - y, y)
        total = MP.zero
        for u, v in product(range(i + 1), range(j + 1)):
            first, second = a + (u - i / 2) * steps[0], b + (v - j / 2) * steps[1]
            mass = tails(x, y, first, second, bits + extra)[0]
            ways = MP.binomial(i, u) * MP.binomial(j, v) * (-1 if (i + j - u - v) % 2 else 1)
            total += ways * mass * MP.exp(log_beta(first, second) - log_beta(a, b))
        return (total / steps[0] ** i / steps[1] ** j,)


def quantile(q: Mpf, rest: Mpf, a: Mpf, b: Mpf, bits: int) -> tuple[Mpf, Mpf]:
    """x and 1 - x, by Newton's method on ln F in the logit. Arb only suggests where to start."""
    if q > rest:
        return quantile(rest, q, b, a, bits)[::-1]
    with extra_bits(MP.prec + 32):
        logit = MP.make_mpf(first_guess(arb(q), arb(a), arb(b)).mid()._mpf_)
    flatness = max(-MP.mag(min(a, b)), 0) + abs(MP.mag(q)).bit_length()
    # A short step proves nothing unless it is short beside a standard deviation too.
    settled = -max(bits, MP.mag(min(a, b)) // 2 + 10)
    step = MP.one
    for _ in range(100):
        with MP.extraprec(flatness + 16):
            x, y = 1 / (1 + MP.exp(-logit)), 1 / (1 + MP.exp(logit))
            if MP.mag(step) < settled:
                return x, y
            mass = tails(x, y, a, b, bits + flatness + 8)[0]
            step = MP.log(q / mass) * mass / MP.exp(_log_density(x, y, a, b))
            logit += step
    raise Unresolved("Newton's method did not converge in mpmath")


def _by_defining_sum(g: Callable[[int], Mpf], n: int, p: Mpf, q: Mpf, bits: int) -> Mpf:
    mode = min(int((n + 1) * p), n)
    log_peak = mode * MP.log(p) + (n - mode) * MP.log(q) - log_beta(mode + 1, n - mode + 1)
    peak = MP.exp(log_peak) / (n + 1)
    total = peak * g(mode)
    for direction, odds in ((1, p / q), (-1, q / p)):
        k, weight = mode, peak
        while 0 <= k + direction <= n and MP.mag(weight) > -bits - 16:
            charge(MP.prec / 100)
            weight *= odds * (n - k) / (k + 1) if direction > 0 else odds * k / (n - k + 1)
            k += direction
            total += weight * g(k)
    return total


def _frullani(bracket: Callable[[Mpf], Mpf], scale: Mpf, bits: int) -> Mpf:
    """The integral of bracket(t) dt/t over t > 0, by the trapezoid rule in about ln t.

    The bracket decays like e^-t, and like t below 1/scale.
    """
    nats = _nats(bits)
    step, shift = MP.mpf(6) / nats, MP.log(scale) + 3
    first, last = int(-MP.log(nats) / step), int((shift + MP.log(nats) + 0.3) / step)
    with MP.extraprec(bits + 32):  # the bracket cancels to t^2 times its terms
        charge(6 * (last - first))
        terms = []
        for index in range(first, last + 1):
            damping = MP.exp(-index * step)
            terms.append(bracket(MP.exp(index * step - damping - shift)) * (1 + damping))
        fine, coarse = MP.fsum(terms), 2 * MP.fsum(terms[::2])
    if abs(fine - coarse) > MP.ldexp(abs(fine), -bits // 2):  # halving the step squares the error
        raise Unresolved("the trapezoid rule did not converge in mpmath")
    return fine * step


def _is_short(n: Mpf, p: Mpf, q: Mpf, bits: int) -> bool:
    return bool(n * p * q < 4 * _nats(bits))


def mean_log_gamma(n: Mpf, p: Mpf, q: Mpf, a: Mpf, bits: int) -> Mpf:
    if _is_short(n, p, q, bits):
        return _by_defining_sum(lambda k: MP.loggamma(k + a), int(n), p, q, bits)

    def bracket(t: Mpf) -> Mpf:
        decay, rise = MP.exp(-t), -MP.expm1(-t)
        moment = MP.exp(n * MP.log1p(-p * rise) - a * t)
        return (n * p + a - 1) * decay + (moment - decay) / rise

    return _frullani(bracket, n * p + a, bits)


def mean_xlogx(n: Mpf, p: Mpf, q: Mpf, bits: int) -> Mpf:
    if _is_short(n, p, q, bits):
        return _by_defining_sum(lambda k: k * MP.log(k or 1), int(n), p, q, bits)

    def bracket(t: Mpf) -> Mpf:
        return -MP.exp(-t) * MP.expm1((n - 1) * MP.log1p(p * MP.expm1(-t)))

    return n * p * _frullani(bracket, n * p, bits)


def shtarkov(n: Mpf, bits: int) -> Mpf:
    if n > 200:
        return decaying_integral(lambda t: n * MP.log1p(t / n) - t, MP.sqrt(n), MP.inf, bits)
    m = int(n)
    return MP.fsum(MP.binomial(m, k) * k**k * (m - k) ** (m - k) for k in range(m + 1)) / int(m**m)
