"""A quantity as the straight-line script that a user of Arb or of mpmath would write.

The formula is traced once, at sample arguments, so the script has no checks and no branches.
"""

import re

from flint import arb, ctx, fmpq
from mpmath import mp

from exactbeta.arithmetic.ball import BALL
from exactbeta.primitives.protocol import Arithmetic, sign
from exactbeta.quantities import QUANTITIES

from . import peers

# A search, a sum, or a formula that changes inside a grid, has no straight-line script.
_NO_SCRIPT = re.compile("beta_binomial_(cdf|sf)|(binomial|t)_(quantile|isf)|minimax_(?!reg)")
BARE = [x for x in QUANTITIES.values() if x.is_bare and not _NO_SCRIPT.search(x.name)]


def _arb_mean(g_at, g_step):
    return lambda n, p, *a: peers.windowed_mean(
        int(n.fmpz()), p, lambda k: g_at(k, *a), lambda k: g_step(k, *a)
    )


def _mp_mean(g):
    return lambda n, p, *a: mp.fsum(
        mp.binomial(n, k) * p**k * (1 - p) ** (n - k) * g(k, *a) for k in range(int(n) + 1)
    )


def _xlogx(k):
    return k * arb(k or 1).log()


def _mixture(log, exp, log_beta, log_gamma):
    """The expectation in `cumulative_information`, by recurrences."""

    def side(n, a, b):
        count = int(float(n))
        weight, value = exp(log_beta(a, b + n) - log_beta(a, b)), log_gamma(a)
        total = weight * value
        for k in range(count):
            weight *= (a + k) * (count - k) / ((b + (count - k - 1)) * (k + 1))
            value += log(a + k)
            total += weight * value
        return total

    return lambda n, a, b, *again: side(n, a, b) + side(n, b, a)


# What each library's user writes for a primitive. Otherwise it is Arb's `direct` function or the
# primitive's composition, and mpmath's function of the same name.
IN_ARB = {
    "pi": arb.pi,
    "beta": lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    "polygamma": lambda m, x: (m + 1).gamma() * (m + 1).zeta(x) * (-1) ** (int(m.fmpz()) + 1),
    "cdf": peers.arb_cdf,
    "quantile": peers.arb_quantile,
    "binomial_mean_of_log_gamma": _arb_mean(
        lambda k, a: (a + k).lgamma(), lambda k, a: (a + k).log()
    ),
    "binomial_mean_of_k_log_k": _arb_mean(_xlogx, lambda k: _xlogx(k + 1) - _xlogx(k)),
    "expectation": _mixture(arb.log, arb.exp, peers.arb_log_beta, arb.lgamma),
    "shtarkov_sum": lambda n: n.gamma_upper(n + 1) * (n - n * n.log()).exp(),
}
IN_MPMATH = {
    "pi": lambda: +mp.pi,
    "beta": mp.beta,
    "expectation": _mixture(mp.log, mp.exp, peers.mp_log_beta, mp.loggamma),
    "log_gamma": mp.loggamma,
    "polygamma": lambda m, x: mp.psi(int(m), x),
    "cdf": peers.mp_cdf,
    "quantile": peers.mp_quantile,
    "binomial_mean_of_log_gamma": _mp_mean(lambda k, a: mp.loggamma(a + k)),
    "binomial_mean_of_k_log_k": _mp_mean(lambda k: k * mp.log(k or 1)),
    "shtarkov_sum": lambda n: mp.gammainc(n + 1, n) * mp.exp(n - n * mp.log(n)),
}


def _operator(symbol, function, reflected=False):
    def method(self, other):
        other = other if isinstance(other, _Traced) else self.ar.integer(other)
        x, y = (other, self) if reflected else (self, other)
        return self.ar.step(f"{x.name} {symbol} {y.name}", function(x.value, y.value))

    return method


class _Traced:
    def __init__(self, ar, name, value):
        self.ar, self.name, self.value = ar, name, value

    def sign(self):
        return sign(self.value)

    def __neg__(self):
        return self.ar.step(f"-{self.name}", -self.value)

    __add__ = __radd__ = _operator("+", lambda x, y: x + y)
    __mul__ = __rmul__ = _operator("*", lambda x, y: x * y)
    __sub__, __rsub__ = (_operator("-", lambda x, y: x - y, r) for r in (False, True))
    __truediv__, __rtruediv__ = (_operator("/", lambda x, y: x / y, r) for r in (False, True))


class _Tracer(Arithmetic):
    def __init__(self, in_arb):
        self.in_arb, self.steps, self.names = in_arb, {}, {}

    def step(self, code, value):
        return _Traced(self, self.steps.setdefault(code, f"t{len(self.steps)}"), value)

    def rational(self, value):
        name = f"c{len(self.names)}"
        self.names[name] = arb(value) if self.in_arb else mp.mpf(int(value.p)) / int(value.q)
        return _Traced(self, name, value)

    def is_whole(self, x):
        return BALL.is_whole(x.value)

    def rule(self, primitive):
        name = primitive.name
        if self.in_arb:
            function = IN_ARB.get(name, primitive.direct)
        else:
            function = IN_MPMATH.get(name, getattr(mp, name, None))
        if function is None and primitive.composite:
            return lambda *args: primitive.composite(self, *args)
        self.names[name] = function
        return lambda *args: self.step(
            f"{name}({', '.join(x.name for x in args)})", primitive.ball(*(x.value for x in args))
        )


def script(entry, sample, in_arb):
    """A function of the entry's required arguments, which take the branches that `sample` does."""
    ar = _Tracer(in_arb)
    args = [
        _Traced(ar, name, fmpq(x.numerator, x.denominator))
        for name, x in zip(entry.required, sample, strict=True)
    ]
    with ctx.workprec(300):
        result = entry.formula(ar, *args, *[ar.rational(fmpq(1, 2))] * 2 * entry.has_prior)
    body = "".join(f"    {name} = {code}\n" for code, name in ar.steps.items())
    exec(f"def script({', '.join(entry.required)}):\n{body}    return {result.name}", ar.names)
    return ar.names["script"]
