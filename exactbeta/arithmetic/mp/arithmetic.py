"""The unproven second opinion: every primitive in mpmath, with estimated errors."""

from collections.abc import Callable, Sequence
from functools import partial

from flint import arb, ctx, fmpq

from exactbeta.kernels.balls import ONE, ZERO, magnitude, plus_minus
from exactbeta.primitives.elementary import (
    ASIN,
    ATAN,
    COS,
    EULER,
    EXP,
    FLOOR,
    LOG,
    PI,
    POWER,
    SIN,
    rational_power,
)
from exactbeta.primitives.gamma import BETA, DIGAMMA, GAMMA, LOG_BETA, LOG_GAMMA, POLYGAMMA
from exactbeta.primitives.offset import Enclosure, Offset, collapsed
from exactbeta.primitives.protocol import Arithmetic, Formula, Primitive, Rule, sign
from exactbeta.primitives.tails import LOWER_TAIL, QUANTILE, LogMoment
from exactbeta.support import limits
from exactbeta.support.errors import Refused, Unresolved
from exactbeta.support.work import MEMO, OutOfWork, extra_bits

from . import limit_laws, methods
from .estimate import MP, Estimate, Mpf, Value, estimate, to_mpf


def _size(x: Value) -> int:
    """Guard bits for an argument. A rational may lie as near a pole as its height allows."""
    if isinstance(x, Estimate):
        return int(max(MP.mag(x.value), min(-MP.mag(x.value), 2000))) if x.value else 0
    return int(x.height_bits() if x < 0 else abs(magnitude(x)))


def _estimates(
    function: Callable[..., Sequence[Mpf]], *args: Value, floor: int = 0
) -> list[Estimate]:
    """The estimates of a function's results. Errors are relative to at least `floor`.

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
    estimates = []
    for value, *moved in zip(*results, strict=True):
        if not all(isinstance(x, MP.mpf) and MP.isfinite(x) for x in (value, *moved)):
            raise Unresolved("mpmath gave no real number")
        error = 2 * sum(abs(x - value) for x in moved) + MP.ldexp(floor, -ctx.prec)
        estimates.append(Estimate(value, error))
    return estimates


def _apply(function: Callable[..., Mpf], *args: Value, floor: int = 0) -> Estimate:
    return _estimates(lambda *point: [function(*point)], *args, floor=floor)[0]


def _paired(method: Callable[..., Sequence[Mpf]], x: Value, *rest: Value) -> list[Estimate]:
    """A method of x and 1 - x, of which the smaller is the one that carries the digits."""
    y, bits = 1 - x, ctx.prec + 8
    if to_mpf(x) <= 0.5:
        return _estimates(lambda x, *rest: method(x, 1 - x, *rest, bits), x, *rest)
    return _estimates(lambda y, *rest: method(1 - y, y, *rest, bits), y, *rest)


class Mpmath(Arithmetic[Value]):
    """With the tools that the operators' rules are written with, so that they need not load it."""

    methods, limit_laws = methods, limit_laws
    apply, estimate = staticmethod(_apply), staticmethod(estimate)

    def rule(self, primitive: Primitive) -> Rule[Value]:
        if isinstance(primitive, LogMoment):
            return lambda *args: _paired(partial(methods.log_moment, *primitive.orders), *args)[0]
        if rule := _RULES.get(primitive) or primitive.mpmath or primitive.composite:
            return partial(rule, self)
        raise Refused(f"the mpmath engine has no method for {primitive.name}")

    def bits(self) -> int:
        """The accuracy that a method should aim at."""
        return ctx.prec + 8

    def is_whole(self, x: Value) -> bool:
        return sign(x - self.floor(x)) == 0

    def enclosure(self, value: Value) -> Enclosure:
        """A value with a generous margin, in the form that the rounding takes."""
        if not isinstance(value, Estimate):
            return value
        if value.gap is not None:
            return Offset(ONE, -arb(collapsed(self.enclosure(value.gap))))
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
        if not isinstance(x, Estimate):
            return 1 - x
        rest = 1 - x
        if x.gap is None and 0 < x.value < 0.5:
            rest.gap = x
        return rest

    def floor(self, x: Value) -> fmpq:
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
        return ONE if type(x) is fmpq and not x else _apply(methods.exp, x)

    def power(self, x: Value, y: Value) -> Value:
        if type(x) is type(y) is fmpq and (exact := rational_power(x, y)) is not None:
            return exact
        if type(y) is fmpq and y.q == 1:
            if 0 < y <= 4:
                return x if y == 1 else x * self.power(x, y - 1)
            if sign(x) <= 0:
                return x if sign(x) == 0 else self.power(-x, y) * (-1 if y.p % 2 else 1)
        return self.exp(y * self.log(x))

    def circular(self, function: Callable[..., Mpf], x: Value) -> Value:
        if isinstance(x, Estimate):  # the slope is at most 1, however the error moves x
            return _apply(function, x) + Estimate(MP.zero, x.error)
        return _apply(function, x) + Estimate(
            MP.zero, MP.ldexp(min(abs(to_mpf(x)), MP.one), -ctx.prec)
        )

    def share(self, method: Callable[..., tuple[Mpf, Mpf]], x: Value, *rest: Value) -> Value:
        """A number in (0,1), from a method of x and 1 - x that gives it with its complement."""
        value, complement = _paired(method, x, *rest)
        if complement.value < 0.5:
            value.gap = complement
        return value

    def tail(self, method: Callable[..., tuple[Mpf, Mpf]], side: int, *args: Value) -> Value:
        """One of the two tails that a method gives, which keeps the other as its complement."""
        bits = self.bits()
        both = _estimates(lambda *point: method(*point, bits), *args)
        if both[1 - side].value < 0.5:
            both[side].gap = both[1 - side]
        return both[side]

    def inverse(self, method: Callable[..., tuple[Mpf]], q: Value, *rest: Value) -> Value:
        """A quantile, from a method of q and 1 - q."""
        return _paired(method, q, *rest)[0]

    def mean(self, method: Callable[..., Mpf], n: Value, p: Value, *rest: Value) -> Value:
        """R_n(p) and R_n(1-p) share these, and each takes a tenth of a second."""
        n = self.floor(n)
        exact = all(type(x) is fmpq for x in (p, *rest))
        key = ("mpmath", method, ctx.prec, n, p, *rest) if exact else None
        mean: Estimate | None = MEMO.get(key)
        if mean is None:
            [mean] = _paired(lambda p, q, n, *rest: [method(n, p, q, *rest)], p, n, *rest)
            mean += Estimate(MP.zero, MP.ldexp(to_mpf(n), -ctx.prec))
        return MEMO.keep(key, mean) if exact else mean


def _plainly(function: Callable[..., Mpf], floor: int = 0) -> Formula:
    return lambda ar, *args: _apply(function, *args, floor=floor)


def _asin(ar: Mpmath, x: Value) -> Value:
    return _apply(lambda x, rest: MP.atan2(x, MP.sqrt(rest)), x, (1 - x) * (1 + x))


_RULES: dict[Primitive, Formula] = {
    PI: _plainly(lambda: +MP.pi),
    EULER: _plainly(lambda: +MP.euler),
    FLOOR: Mpmath.floor,
    LOG: Mpmath.log,
    EXP: Mpmath.exp,
    POWER: Mpmath.power,
    SIN: lambda ar, x: ar.circular(MP.sin, x),
    COS: lambda ar, x: ar.circular(MP.cos, x),
    ASIN: _asin,
    ATAN: _plainly(MP.atan),
    GAMMA: _plainly(methods.gamma),
    LOG_GAMMA: _plainly(methods.charged(MP.loggamma), floor=1),
    DIGAMMA: _plainly(methods.charged(MP.digamma), floor=1),
    POLYGAMMA: lambda ar, m, x: _apply(methods.polygamma, ar.floor(m), x),
    LOG_BETA: _plainly(methods.log_beta, floor=1),
    BETA: _plainly(lambda a, b: methods.exp(methods.log_beta(a, b))),
    LOWER_TAIL: lambda ar, x, a, b: ar.share(methods.tails, x, a, b),
    QUANTILE: lambda ar, q, a, b: ar.share(methods.quantile, q, a, b),
}
