"""The unproven second opinion: every primitive in mpmath, with estimated errors."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.ball import rational_power
from exactbeta.kernels.balls import ONE, ZERO, magnitude, plus_minus
from exactbeta.primitives.offset import Offset
from exactbeta.primitives.protocol import Arithmetic, sign
from exactbeta.support import limits
from exactbeta.support.errors import Refused, Unresolved
from exactbeta.support.work import MEMO, OutOfWork, extra_bits

from . import methods
from .estimate import MP, Estimate, estimate, to_mpf

# An exact fmpq, an Estimate or an Infinity.
Value: TypeAlias = Any


def _size(x: Value) -> int:
    """Guard bits for an argument. A rational may lie as near a pole as its height allows."""
    if isinstance(x, Estimate):
        return int(max(MP.mag(x.value), min(-MP.mag(x.value), 2000))) if x.value else 0
    return int(x.height_bits() if x < 0 else abs(magnitude(x)))


def _apply(function: Callable[..., Any], *args: Value, floor: int = 0) -> Any:
    """A function's estimates: one, or a pair. Errors are relative to at least `floor`.

    An inexact argument's effect is measured by moving it.
    """
    guard = max(map(_size, args), default=0)
    if ctx.prec + guard > limits.MPMATH_PRECISION:
        raise OutOfWork(f"the mpmath engine stops at {limits.MPMATH_PRECISION} bits")
    MP.prec = ctx.prec + guard + guard.bit_length() + 24
    methods.charge(1)
    try:
        point = [to_mpf(x) for x in args]
        results = [function(*point)]
        for index, x in enumerate(args):
            if isinstance(x, Estimate):
                moved = [*point[:index], x.value + x.error, *point[index + 1 :]]
                results.append(function(*moved))
    except (ValueError, ZeroDivisionError) as fault:  # rounded onto a pole
        raise Unresolved(f"mpmath reports: {fault}") from None
    finally:
        MP.prec = ctx.prec
    is_pair = isinstance(results[0], tuple)
    estimates = []
    for value, *moved in zip(*results, strict=True) if is_pair else [results]:
        if not all(isinstance(x, MP.mpf) and MP.isfinite(x) for x in (value, *moved)):
            raise Unresolved("mpmath gave no real number")
        error = 2 * sum(abs(x - value) for x in moved) + MP.ldexp(floor, -ctx.prec)
        estimates.append(Estimate(value, error))
    return estimates if is_pair else estimates[0]


def _paired(method: Callable[..., Any], x: Value, *rest: Value) -> Any:
    """A method of x and 1 - x, of which the smaller is the one that carries the digits."""
    y, bits = 1 - x, ctx.prec + 8
    if to_mpf(x) <= 0.5:
        return _apply(lambda x, *rest: method(x, 1 - x, *rest, bits), x, *rest)
    return _apply(lambda y, *rest: method(1 - y, y, *rest, bits), y, *rest)


def _exp(x: Any) -> Any:
    if x and MP.mag(x) > limits.VALUE_EXPONENT_DIGITS * 3.32:
        raise Refused("a value's exponent would pass the limit")
    return MP.exp(x)


class Mpmath(Arithmetic[Value]):
    def enclosure(self, value: Value) -> Any:
        """A value with a generous margin, in the form that the rounding takes."""
        if not isinstance(value, Estimate):
            return value
        if value.gap is not None:
            return Offset(ONE, -self.enclosure(value.gap))
        return arb(value.value) + plus_minus(arb(4 * value.error))

    def rational(self, value: fmpq) -> Value:
        MP.prec = ctx.prec
        return value

    def call(self, formula: Callable[..., Value], args: Sequence[Value], guard: int) -> Value:
        try:
            with extra_bits(guard):
                MP.prec = ctx.prec
                value = formula(self, *args)
        finally:
            MP.prec = ctx.prec
        too_long = type(value) is fmpq and value.height_bits() > limits.RATIONAL_BITS
        return estimate(value) if too_long else value

    def complement(self, x: Value) -> Value:
        rest = 1 - x
        if isinstance(x, Estimate) and x.gap is None and 0 < x.value < 0.5:
            rest.gap = x
        return rest

    def pi(self) -> Value:
        return _apply(lambda: +MP.pi)

    def euler(self) -> Value:
        return _apply(lambda: +MP.euler)

    def floor(self, x: Value) -> Value:
        if type(x) is fmpq:
            return fmpq(x.floor())
        if x.error > 0.1:
            raise Unresolved("a value inside it cannot be told from a whole number")
        whole = fmpq(int(MP.nint(x.value)))
        return whole if sign(x - whole) >= 0 else whole - 1

    def log(self, x: Value) -> Value:
        if type(x) is fmpq and x == ONE:
            return ZERO
        return _apply(MP.log1p, -(1 - x)) if 0.5 < to_mpf(x) < 2 else _apply(MP.log, x)

    def exp(self, x: Value) -> Value:
        if isinstance(x, Estimate) and x.error > 0.01:
            raise Unresolved("an exponent is not known well enough")
        return ONE if type(x) is fmpq and not x else _apply(_exp, x)

    def power(self, x: Value, y: Value) -> Value:
        if type(x) is type(y) is fmpq and (exact := rational_power(x, y)) is not None:
            return exact
        if type(y) is fmpq and y.q == 1:
            if 0 < y <= 4:
                return x if y == 1 else x * self.power(x, y - 1)
            if sign(x) <= 0:
                return x if sign(x) == 0 else self.power(-x, y) * (-1 if y.p % 2 else 1)
        return self.exp(y * self.log(x))

    def _circular(self, function: Callable[..., Any], x: Value) -> Value:
        if isinstance(x, Estimate):  # the slope is at most 1, however the error moves x
            return _apply(function, x) + Estimate(MP.zero, x.error)
        return _apply(function, x) + Estimate(MP.zero, MP.ldexp(min(abs(to_mpf(x)), 1), -ctx.prec))

    def sin(self, x: Value) -> Value:
        return self._circular(MP.sin, x)

    def cos(self, x: Value) -> Value:
        return self._circular(MP.cos, x)

    def asin(self, x: Value) -> Value:
        return _apply(lambda x, rest: MP.atan2(x, MP.sqrt(rest)), x, (1 - x) * (1 + x))

    def atan(self, x: Value) -> Value:
        return _apply(MP.atan, x)

    def _charged(self, function: Callable[..., Any], x: Value, floor: int) -> Value:
        methods.charge(ctx.prec / 20)
        return _apply(function, x, floor=floor)

    def gamma(self, x: Value) -> Value:
        if to_mpf(x) < 2**64:
            return self._charged(MP.gamma, x, 0)
        return _apply(lambda x: _exp(MP.loggamma(x)), x)

    def log_gamma(self, x: Value) -> Value:
        return self._charged(MP.loggamma, x, 1)

    def beta(self, a: Value, b: Value) -> Value:
        return _apply(lambda a, b: _exp(methods.log_beta(a, b)), a, b)

    def log_beta(self, a: Value, b: Value) -> Value:
        return _apply(methods.log_beta, a, b, floor=1)

    def digamma(self, x: Value) -> Value:
        return self._charged(MP.digamma, x, 1)

    def digamma_difference(self, x: Value, y: Value) -> Value:
        return self.digamma(x) - self.digamma(y)

    def _either(self, value: Estimate, complement: Estimate) -> Estimate:
        if complement.value < 0.5:
            value.gap = complement
        return value

    def lower_tail(self, x: Value, a: Value, b: Value) -> Value:
        return self._either(*_paired(methods.tails, x, a, b))

    def quantile(self, q: Value, a: Value, b: Value) -> Value:
        return self._either(*_paired(methods.quantile, q, a, b))

    def _mean(self, method: Callable[..., Any], n: Value, p: Value, *rest: Value) -> Value:
        """R_n(p) and R_n(1-p) share these, and each takes a tenth of a second."""
        n = self.floor(n)
        exact = all(type(x) is fmpq for x in (p, *rest))
        key = ("mpmath", method, ctx.prec, n, p, *rest) if exact else None
        mean = MEMO.get(key)
        if mean is None:
            mean = _paired(lambda p, q, n, *rest: method(n, p, q, *rest), p, n, *rest)
            mean += Estimate(MP.zero, MP.ldexp(to_mpf(n), -ctx.prec))
        return MEMO.keep(key, mean) if exact else mean

    def mean_log_gamma(self, n: Value, p: Value, a: Value) -> Value:
        return self._mean(methods.mean_log_gamma, n, p, a)

    def mean_xlogx(self, n: Value, p: Value) -> Value:
        return self._mean(methods.mean_xlogx, n, p)

    def mixture_log_gamma(self, n: Value, a: Value, b: Value) -> Value:
        return _apply(methods.mixture_log_gamma, self.floor(n), a, b, floor=1)

    def shtarkov(self, n: Value) -> Value:
        return _apply(lambda n: methods.shtarkov(n, ctx.prec + 8), self.floor(n))
