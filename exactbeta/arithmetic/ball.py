"""Proven enclosures on Arb, at the ambient precision. All default output comes from here."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from exactbeta.kernels import balls, gamma
from exactbeta.kernels.balls import ONE, ZERO, magnitude
from exactbeta.kernels.beta_binomial import mixture_log_gamma
from exactbeta.kernels.beta_point import BetaPoint
from exactbeta.kernels.binomial import binomial_mean
from exactbeta.kernels.quantile import quantile
from exactbeta.kernels.shtarkov import shtarkov
from exactbeta.kernels.summands import LogGamma, XLogX
from exactbeta.kernels.tails import tails
from exactbeta.primitives.offset import Offset, collapsed, offset
from exactbeta.primitives.protocol import Arithmetic
from exactbeta.support import limits
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits, function_cost, spend

# An exact fmpq, an arb, an Offset or an Infinity.
Value: TypeAlias = Any


def _charge(weight: float = 1) -> None:
    if ctx.prec > 500:  # below this the cost is too small to count
        spend(weight * function_cost(ctx.prec))


def _either(value: arb, complement: arb) -> Value:
    """A number in (0,1), given with its complement."""
    return Offset(ONE, -complement) if complement < 2**-16 else value


def _root(x: fmpq, degree: int) -> fmpq | None:
    """The rational `degree`-th root of x > 0, if it has one."""
    if degree > x.height_bits():
        return ONE if x == ONE else None
    root = fmpq(x.p.root(degree), x.q.root(degree))
    return root if root**degree == x else None


def rational_power(x: fmpq, y: fmpq) -> fmpq | None:
    """x^y, if it is a rational that is worth carrying exactly."""
    root = x if y.q == 1 or not x else _root(x, int(y.q))
    if root is None:
        return None
    height = root.height_bits()
    if height <= 1:  # 0, 1 or -1
        return root if y.p % 2 else root * root
    # Powers of small whole numbers are how large arguments are written.
    simple = height < 16 and 1 in (root.p, root.q)
    if abs(y.p) * height < (limits.RATIONAL_BITS if simple else 16 * ctx.prec + 8000):
        return root ** int(y.p)
    return None


class Ball(Arithmetic[Value]):
    def rational(self, value: fmpq) -> Value:
        return value

    def call(self, formula: Callable[..., Value], args: Sequence[Value], guard: int) -> Value:
        if guard:
            with extra_bits(guard):
                value = formula(self, *args)
        else:
            value = formula(self, *args)
        if type(value) is fmpq and value.height_bits() > limits.RATIONAL_BITS:
            return arb(value)
        return value

    def add(self, x: Value, y: Value) -> Value:
        if type(x) is fmpq and type(y) is arb:
            return offset(x, y)
        if type(y) is fmpq and type(x) is arb:
            return offset(y, x)
        return x + y

    def complement(self, x: Value) -> Value:
        return self.add(ONE, -x)

    def pi(self) -> Value:
        _charge()
        return arb.pi()

    def euler(self) -> Value:
        spend(10 * function_cost(ctx.prec))
        return arb.const_euler()

    def floor(self, x: Value) -> Value:
        if type(x) is fmpq:
            return fmpq(x.floor())
        if type(x) is Offset:
            whole = x.anchor.floor()
            return whole + self.floor(x.rest + (x.anchor - whole))
        if x.rad() < 1 and magnitude(x) < limits.RATIONAL_BITS:
            whole = x.floor().unique_fmpz()
            if whole is not None:
                return fmpq(whole)
        raise Unresolved("a value inside it cannot be told from a whole number")

    def log(self, x: Value) -> Value:
        _charge()
        if type(x) is Offset:
            return self.log(x.anchor) + (x.rest / x.anchor).log1p()
        return ZERO if type(x) is fmpq and x == ONE else balls.log(x)

    def exp(self, x: Value) -> Value:
        _charge()
        if type(x) is fmpq and not x:
            return ONE
        x = collapsed(x)
        if abs(float(arb(x))) < 2**-20:
            return offset(ONE, arb(x).expm1())
        return balls.exp(x)

    def power(self, x: Value, y: Value) -> Value:
        if type(x) is type(y) is fmpq and (exact := rational_power(x, y)) is not None:
            return exact
        if type(y) is fmpq and y.height_bits() < 16 and type(x) is not Offset:
            if y.q == 1 and arb(x).contains(0):  # flint's own power would be NaN
                return balls.plus_minus(arb(x).abs_upper() ** int(y.p))
            if y.q == 1:
                return arb(x) ** int(y.p)
            if y.q == 2:
                return arb(x).sqrt() ** int(y.p)
        if type(y) is fmpq and y.q == 1 and not collapsed(x) > 0:
            if not collapsed(x) < 0:
                raise Unresolved("the sign of a power's base stays undecided")
            return self.power(-x, y) * (-1 if y.p % 2 else 1)
        with extra_bits(min(max(magnitude(collapsed(y)), 0), 1 << 16) + 8):
            return self.exp(y * self.log(x))

    def _circular(self, function: Callable[[arb], arb], x: Value) -> arb:
        x = collapsed(x)
        with extra_bits(max(magnitude(x), 0)):
            _charge(2)
            return function(arb(x))

    def sin(self, x: Value) -> Value:
        return self._circular(arb.sin, x)

    def cos(self, x: Value) -> Value:
        return self._circular(arb.cos, x)

    def asin(self, x: Value) -> Value:
        _charge(4)
        return arb.atan2(arb(collapsed(x)), arb(collapsed((1 - x) * (1 + x))).sqrt())

    def atan(self, x: Value) -> Value:
        _charge(4)
        return arb(collapsed(x)).atan()

    def gamma(self, x: Value) -> Value:
        return gamma.gamma(collapsed(x))

    def log_gamma(self, x: Value) -> Value:
        return gamma.log_gamma(collapsed(x))

    def beta(self, a: Value, b: Value) -> Value:
        return gamma.beta(collapsed(a), collapsed(b))

    def log_beta(self, a: Value, b: Value) -> Value:
        return gamma.log_beta(collapsed(a), collapsed(b))

    def digamma(self, x: Value) -> Value:
        return gamma.digamma(collapsed(x))

    def digamma_difference(self, x: Value, y: Value) -> Value:
        return gamma.digamma_difference(collapsed(x), collapsed(y))

    def lower_tail(self, x: Value, a: Value, b: Value) -> Value:
        point = BetaPoint(collapsed(x), collapsed(ONE - x), collapsed(a), collapsed(b))
        return _either(*tails(point))

    def quantile(self, q: Value, a: Value, b: Value) -> Value:
        return _either(*quantile(collapsed(q), collapsed(1 - q), collapsed(a), collapsed(b)))

    def _count(self, n: Value) -> int:
        return int((n if type(n) is fmpq else self.floor(n)).p)

    def mean_log_gamma(self, n: Value, p: Value, a: Value) -> Value:
        summand = LogGamma(collapsed(a))
        return binomial_mean(summand, self._count(n), collapsed(p), collapsed(1 - p))

    def mean_xlogx(self, n: Value, p: Value) -> Value:
        return binomial_mean(XLogX(), self._count(n), collapsed(p), collapsed(1 - p))

    def mixture_log_gamma(self, n: Value, a: Value, b: Value) -> Value:
        return mixture_log_gamma(self._count(n), collapsed(a), collapsed(b))

    def shtarkov(self, n: Value) -> Value:
        return shtarkov(self._count(n))


BALL = Ball()
