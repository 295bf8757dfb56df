"""What a careful user would write by hand in Arb and in mpmath. Arguments are Fractions."""

import math
from fractions import Fraction

import mpmath
from flint import arb, ctx, fmpq
from mpmath import mp


def in_arb(formula, args, digits):
    """Proven digits from Arb, doubling the precision until they are there."""
    prec = int(digits * 3.33) + 30
    for _ in range(12):
        with ctx.workprec(prec):
            value = formula(*(arb(fmpq(x.numerator, x.denominator)) for x in args))
            if value.rel_accuracy_bits() > digits * 3.33 + 5:
                return value.str(digits, radius=False)
        prec *= 2
    return None


def in_mpmath(formula, args, digits):
    """Unproven digits from mpmath, with five to spare."""
    mp.dps = digits + 5
    return mpmath.nstr(formula(*(mp.mpf(x.numerator) / x.denominator for x in args)), digits)


def windowed_mean(n, p, g_at, g_step=None):
    """E g(K) by recurrences over the counts that matter: 15.5 deviations each way at 50 digits."""
    rate = float(p)
    reach = math.sqrt(2 * math.log(2) * (ctx.prec - 30) * n * rate * (1 - rate))
    reach += 0.2 * ctx.prec * abs(1 - 2 * rate)  # for the skew
    low, high = max(int(n * rate - reach), 0), min(int(n * rate + reach) + 1, n)
    ways = arb(n + 1).lgamma() - arb(low + 1).lgamma() - arb(n - low + 1).lgamma()
    weight = (ways + low * p.log() + (n - low) * (1 - p).log()).exp()
    odds, g = p / (1 - p), g_at(low)
    total = weight * g
    for k in range(low, high):
        weight = weight * odds * (n - k) / (k + 1)
        g = g + g_step(k) if g_step else g_at(k + 1)
        total += weight * g
    return total


def windowed_redundancy(n, p, digits):
    """The Krichevsky-Trofimov redundancy with one logarithm for each term."""
    with ctx.workprec(int(digits * 3.33) + 30 + n.bit_length()):
        rate, half = arb(fmpq(p.numerator, p.denominator)), arb(0.5)
        total = arb(n + 1).lgamma() + arb.pi().log()

        def both(k):
            return (k + half).lgamma() + (n - k + half).lgamma()

        if p in (0, 1):
            return (total - both(0)).str(digits, radius=False)
        mean = windowed_mean(n, rate, both, lambda k: (arb(2 * k + 1) / (2 * (n - k) - 1)).log())
        entropy = -rate * rate.log() - (1 - rate) * (1 - rate).log()
        return (total - mean - n * entropy).mid().str(digits, radius=False)


def arb_log_beta(a, b):
    return a.lgamma() + b.lgamma() - (a + b).lgamma()


def mp_log_beta(a, b):
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


def arb_cdf(x, a, b):
    return x.beta_lower(a, b, regularized=True)


def mp_cdf(x, a, b):
    return mp.betainc(a, b, 0, x, regularized=True)


def _start(q, a, b):
    """A double-precision quantile, as SciPy would supply; its cost is not counted."""
    key = float(q), float(a), float(b)
    if key not in _STARTS:
        import exactbeta

        _STARTS[key] = float(exactbeta.quantile(*map(Fraction, key)))
    return _STARTS[key]


_STARTS = {}


def arb_quantile(q, a, b):
    x, scale = arb(_start(q, a, b)), arb_log_beta(a, b)
    for _ in range(30):
        step = (arb_cdf(x, a, b) - q) / ((a - 1) * x.log() + (b - 1) * (-x).log1p() - scale).exp()
        if not step.is_finite() or step.rel_accuracy_bits() < ctx.prec // 2:
            return x - step
        x = (x - step).mid()
    return arb("nan")


def mp_quantile(q, a, b):
    x, scale = mp.mpf(_start(q, a, b)), mp_log_beta(a, b)
    for _ in range(30):
        step = (mp_cdf(x, a, b) - q) / mp.exp((a - 1) * mp.log(x) + (b - 1) * mp.log1p(-x) - scale)
        x -= step
        if mp.mag(step / x) < -mp.prec // 2 - 8:
            break
    return x
