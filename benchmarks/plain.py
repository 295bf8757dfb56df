"""The primitives as a user of Arb or of mpmath would write them, without guards or kernels."""

from flint import arb
from mpmath import mp

from . import peers


class _Plain:
    def complement(self, x):
        return 1 - x

    def power(self, x, y):
        return x**y

    def digamma_difference(self, x, y):
        return self.digamma(x) - self.digamma(y)

    def mixture_log_gamma(self, n, a, b):
        count = int(float(n))
        weight = self.exp(self.log_beta(a, b + n) - self.log_beta(a, b))
        value = self.log_gamma(a)
        total = weight * value
        for k in range(count):
            weight *= (a + k) * (count - k) / ((b + (count - k - 1)) * (k + 1))
            value += self.log(a + k)
            total += weight * value
        return total


class PlainArb(_Plain):
    integer, pi, log, exp, asin = map(staticmethod, (arb, arb.pi, arb.log, arb.exp, arb.asin))
    gamma, log_gamma, digamma = map(staticmethod, (arb.gamma, arb.lgamma, arb.digamma))
    log_beta = staticmethod(peers.arb_log_beta)
    lower_tail, quantile = staticmethod(peers.arb_cdf), staticmethod(peers.arb_quantile)

    def beta(self, a, b):
        return a.gamma() * b.gamma() * (a + b).rgamma()

    def mean_log_gamma(self, n, p, a):
        count = int(n.fmpz())
        return peers.windowed_mean(count, p, lambda k: (a + k).lgamma(), lambda k: (a + k).log())

    def mean_xlogx(self, n, p):
        def xlogx(k):
            return k * arb(k or 1).log()

        return peers.windowed_mean(int(n.fmpz()), p, xlogx, lambda k: xlogx(k + 1) - xlogx(k))

    def shtarkov(self, n):
        return n.gamma_upper(n + 1) * (n - n * n.log()).exp()


class PlainMpmath(_Plain):
    integer, log, exp, asin = map(staticmethod, (mp.mpf, mp.log, mp.exp, mp.asin))
    gamma, log_gamma, digamma = map(staticmethod, (mp.gamma, mp.loggamma, mp.digamma))
    beta, log_beta = staticmethod(mp.beta), staticmethod(peers.mp_log_beta)
    lower_tail, quantile = staticmethod(peers.mp_cdf), staticmethod(peers.mp_quantile)

    def pi(self):
        return +mp.pi

    def _mean(self, g, n, p):
        return mp.fsum(
            mp.binomial(n, k) * p**k * (1 - p) ** (n - k) * g(k) for k in range(int(n) + 1)
        )

    def mean_log_gamma(self, n, p, a):
        return self._mean(lambda k: mp.loggamma(a + k), n, p)

    def mean_xlogx(self, n, p):
        return self._mean(lambda k: k * mp.log(k or 1), n, p)

    def shtarkov(self, n):
        return mp.gammainc(n + 1, n) * mp.exp(n - n * mp.log(n))
