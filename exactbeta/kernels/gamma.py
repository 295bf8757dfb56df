"""Gamma, Beta and digamma: Arb's functions, with the guard bits that their differences need."""

from flint import arb, ctx, fmpq, fmpz

from exactbeta.support.errors import Unresolved
from exactbeta.support.work import MEMO, extra_bits, function_cost, spend

from .balls import HALF, ZERO, Scalar, exp, log, magnitude, plus_minus

_SIMPLE = fmpz(100)  # the largest denominator that is worth remembering


def _size(x: Scalar) -> int:
    """Bits in the whole part of x, about."""
    return x.floor().bit_length() if type(x) is fmpq else max(magnitude(x), 0)


def _charge(x: Scalar, calls: float = 1) -> None:
    """Stirling's series has fewer terms the larger its argument is."""
    prec = ctx.prec
    if prec > 500:  # below this the cost is too small to count
        is_quick = calls == 1 and type(x) is fmpq and _is_quick(x)  # digamma has no such method
        terms = prec.bit_length() if is_quick else prec / (25 * (_size(x) + 10))
        spend(calls * function_cost(prec) * (3 + terms))


def _is_quick(x: fmpq) -> bool:
    """Whether Arb's method for rationals beats Stirling's series at x > 0."""
    prec, denominator = ctx.prec, int(x.q)
    if denominator in (1, 2, 3, 4, 6):
        return int(x.p) < prec // 4 * denominator
    return prec > 6000 and denominator < 1 << 24 and int(x.p) < prec * denominator


def _is_negative(x: Scalar) -> bool:
    if x > ZERO:
        return False
    if x < ZERO:
        return True
    raise Unresolved("an argument cannot be told from the pole at 0")


def log_gamma(x: Scalar) -> arb:
    """ln Gamma(x) for x > 0. Simple rationals recur across a table, so they are remembered."""
    prec = ctx.prec
    if prec > 500:
        _charge(x)
    if type(x) is not fmpq or x.height_bits() > 24 + prec // 100 or (prec < 500 and x.q > _SIMPLE):
        return arb(x).lgamma()
    key = (int(x.p), int(x.q), prec)
    value: arb | None = MEMO.get(key)
    if value is None:
        value = MEMO.keep(key, arb.gamma_fmpq(x).log() if _is_quick(x) else arb(x).lgamma())
    return value


def gamma(x: Scalar) -> arb:
    """Gamma(x) away from its poles."""
    if _is_negative(x):
        return arb.pi() / (_sin_cos_pi(x)[0] * gamma(1 - x))
    size = _size(x)
    if size > 16:
        with extra_bits(size + size.bit_length()):
            return exp(log_gamma(x))
    return _moderate_gamma(x)


def _moderate_gamma(x: Scalar) -> arb:
    _charge(x)
    return arb.gamma_fmpq(x) if type(x) is fmpq and _is_quick(x) else arb(x).gamma()


def _sin_cos_pi(x: Scalar) -> tuple[arb, arb]:
    """A rational is reduced exactly first, so that it may lie as near a pole as it likes."""
    spend(function_cost(ctx.prec))
    whole = (x + HALF).floor() if type(x) is fmpq else 0
    sine, cosine = arb(x - whole).sin_cos_pi()
    return (-sine, -cosine) if whole % 2 else (sine, cosine)


def log_beta(a: Scalar, b: Scalar) -> arb:
    """ln B(a,b), with an absolute error near the working precision however large the shapes."""
    total = a + b
    size = _size(total)
    if size < 10:
        return log_gamma(a) + log_gamma(b) - log_gamma(total)
    with extra_bits(size + size.bit_length()):
        return log_gamma(a) + log_gamma(b) - log_gamma(a + b)


def beta(a: Scalar, b: Scalar) -> arb:
    total = a + b
    if _size(total) >= 10:
        return exp(log_beta(a, b))
    return _moderate_gamma(a) * _moderate_gamma(b) / _moderate_gamma(total)


def digamma(x: Scalar) -> arb:
    """psi(x) away from its poles."""
    if _is_negative(x):
        sine, cosine = _sin_cos_pi(x)
        return digamma(1 - x) - arb.pi() * cosine / sine
    _charge(x, 4)
    return arb(x).digamma()


def digamma_difference(x: Scalar, y: Scalar) -> arb:
    """psi(x) - psi(y), with guard bits for what cancels when x is close to y."""
    lost = magnitude(x) - magnitude(x - y) if type(x) is type(y) is fmpq else 0
    if lost < 8:
        return digamma(x) - digamma(y)
    with extra_bits(lost + 8):
        return digamma(x) - digamma(y)


def _zeta(s: arb, x: Scalar) -> arb:
    """Hurwitz's, for s >= 2 and x > 0. At a huge s, Arb is slow to find that one term is enough."""
    if s > ctx.prec and (gap := s * arb(1 / x).log1p()) > ctx.prec:
        # The later terms are at most the second and the integral from there.
        rest = (-gap).exp() * (1 + (x + 1) / (s - 1))
        return exp(-s * log(x)) * (1 + plus_minus(rest))
    spend(magnitude(s) ** 4 / 200)  # as measured up to s = 1e60, where it takes 8 s
    return s.zeta(x)


def polygamma(m: int, x: Scalar) -> arb:
    """The derivative of order m >= 1 of psi, away from its poles, from Hurwitz's zeta function."""
    s = arb(m + 1)
    spend(function_cost(ctx.prec) * ctx.prec / 8)
    with extra_bits(m.bit_length() + 4):
        if _is_negative(x):  # its terms are those on both sides of 0, less those below x
            part = x - x.floor()
            total = _zeta(s, part) + (_zeta(s, 1 - part) - _zeta(s, 1 - x)) * (1 if m % 2 else -1)
        else:
            total = _zeta(s, x)
        return total * gamma(fmpq(m + 1)) * (1 if m % 2 else -1)
