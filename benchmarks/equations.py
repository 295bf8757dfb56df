"""Roots, highest-density intervals and least coverages. The peers prove nothing."""

import math

import mpmath
from mpmath import betainc, findroot, mpf

import exactbeta as xb

from .timing import agrees, header, ms, row, seconds, short


def _tail(x, a, b):
    return betainc(a, b, 0, x, regularized=True)


def _hdi(level, a, b):
    """From the normal approximation's ends."""

    def equations(low, high):
        slant = (a - 1) * mpmath.log(low / high) + (b - 1) * mpmath.log((1 - low) / (1 - high))
        return _tail(high, a, b) - _tail(low, a, b) - mpf(level), slant

    mode, reach = (a - 1) / (a + b - 2), 1.8 * (a * b / (a + b) ** 3) ** 0.5
    return findroot(equations, (mode - reach, mode + reach))[0]


def _least_coverage(n, ends):
    """The coverage just outside each interval's ends."""
    intervals = [ends(k) for k in range(n + 1)]

    def coverage(p):
        covering = (k for k, (low, high) in enumerate(intervals) if low < p < high)
        return mpmath.fsum(mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in covering)

    return min(coverage(p) for pair in intervals for p in pair if 0.001 < p < 0.5)


def _wilson(k, n=50):
    z = mpf("1.96")
    reach = z * mpmath.sqrt(mpf(k) * (n - k) / n + z * z / 4)
    return [(k + z * z / 2 + way * reach) / (n + z * z) for way in (-1, 1)]


def _jeffreys(k, n=50):
    def end(heads):
        """By secants in the logit, from its normal approximation."""
        a, b = heads + 0.5, n - heads + 0.5
        start = math.log(a / b) - 1.96 * (1 / a + 1 / b) ** 0.5
        logit = findroot(lambda t: mpmath.log(40 * _tail(mpmath.sigmoid(t), a, b)), start)
        return mpmath.sigmoid(logit)

    return end(k), 1 - end(n - k)


def _bracketed(function, low, high):
    return lambda: findroot(function, (mpf(low), mpf(high)), solver="anderson")


COVERAGE = "min(probability({}, k~binomial(50,p)), 0.001<=p<=1/2)"
CASES = {
    "hdi_low(0.95,751,251)": lambda: _hdi("0.95", 751, 251),
    "hdi_low(0.9,12.5,30.5)": lambda: _hdi("0.9", 12.5, 30.5),
    "root(cdf(0.1,a,40)=0.05, 1<=a<=20)": _bracketed(
        lambda a: _tail(mpf("0.1"), a, 40) - mpf("0.05"), 1, 20
    ),
    "root(cdf(0.75,751,b)=0.3, 200<=b<=300)": _bracketed(
        lambda b: _tail(0.75, 751, b) - mpf("0.3"), 200, 300
    ),
    "root(cdf(1/2,3*s/10,7*s/10)=0.95, 1<=s<=100)": _bracketed(
        lambda s: _tail(0.5, 3 * s / 10, 7 * s / 10) - mpf("0.95"), 1, 100
    ),
    "root(cos(x)=x, 0<=x<=1)": _bracketed(lambda x: mpmath.cos(x) - x, 0, 1),
    "root(x^3-2*x=5, 2<=x<=3)": _bracketed(lambda x: x**3 - 2 * x - 5, 2, 3),
    "root(entropy(p)=0.4, 0.01<=p<=0.4)": _bracketed(
        lambda p: -p * mpmath.log(p) - (1 - p) * mpmath.log(1 - p) - mpf("0.4"), 0.01, 0.4
    ),
    COVERAGE.format("abs(k/50-p)<=1.96*sqrt(p*(1-p)/50)"): lambda: _least_coverage(50, _wilson),
    COVERAGE.format("0.025<=cdf(p,k+1/2,50-k+1/2)<=0.975"): lambda: _least_coverage(50, _jeffreys),
}


def main():
    header("Expression", "exactbeta, ms", "mpmath, ms", "speed-up")
    for text, peer in CASES.items():
        value = xb.evaluate(text)
        with mpmath.workdps(32):
            assert agrees(str(peer()), value.digits()), text
            theirs = seconds(peer)
        ours = seconds(value.digits)
        row(f"`{text}`", ms(ours), ms(theirs), short(theirs / ours))
