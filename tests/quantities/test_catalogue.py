"""Every quantity against a value that its formula did not make: a sum, an integral, or mpmath."""

from math import comb

import pytest
from numbers_for_tests import close, minimax_prior, mp

import exactbeta as xb
from exactbeta.quantities import QUANTITIES

AT = {"a": "7/2", "b": "9/4", "c": 2, "d": 3, "x": "3/10", "y": "5/3", "p": "2/5", "q": "1/5"}
AT |= {"n": 6, "k": 2, "s": 0}
a, b, c, d, x, y, p, q, n, k, s = (mp.mpf(mp.mpmathify(str(value))) for value in AT.values())
n, k = int(n), int(k)

AT |= {"j": 2, "m": 3, "r": AT["a"], "u": 5, "v": AT["b"]}


def integral(f, low=0, high=1):
    return mp.quad(f, [low, high])


def kernel(t):
    return t ** (a - 1) * (1 - t) ** (b - 1)


SCALE = integral(kernel)


def density(t):
    return kernel(t) / SCALE


def mean(f):
    return integral(lambda t: f(t) * density(t) if 0 < t < 1 else 0)


def h(t):
    return -t * mp.log(t) - (1 - t) * mp.log(1 - t)


def chance(heads, rate):
    return rate**heads * (1 - rate) ** (n - heads)


def length(heads):
    return -mp.log(mean(lambda t: chance(heads, t)))


def hindsight(heads):
    return -mp.log(chance(heads, mp.mpf(heads) / n))


def over_counts(f):
    return mp.fsum(comb(n, j) * chance(j, p) * f(j) for j in range(n + 1))


def root(level):
    return mp.findroot(lambda t: integral(density, 0, t) - level, 0.5)


M = mean(lambda t: t)
VARIANCE = mean(lambda t: (t - M) ** 2)
STEP = mp.sqrt(M * (1 - (2 * M - 1)) ** 2 + (1 - M) * (-1 - (2 * M - 1)) ** 2)
REFERENCES = {
    "beta": lambda: SCALE,
    "log_beta": lambda: mp.log(SCALE),
    "gamma": lambda: mp.gamma(x),
    "log_gamma": lambda: mp.loggamma(x),
    "digamma": lambda: mp.diff(mp.loggamma, x),
    "polygamma": lambda: mp.diff(mp.loggamma, x, 4),
    "trigamma": lambda: mp.diff(mp.loggamma, x, 2),
    "digamma_difference": lambda: mp.nsum(lambda j: 1 / (j + y) - 1 / (j + x), [0, mp.inf]),
    "binomial": lambda: comb(n, k),
    "pdf": lambda: density(x),
    "log_pdf": lambda: mp.log(density(x)),
    "cdf": lambda: integral(density, 0, x),
    "log_cdf": lambda: mp.log(integral(density, 0, x)),
    "sf": lambda: integral(density, x),
    "log_sf": lambda: mp.log(integral(density, x)),
    "quantile": lambda: root(q),
    "mean": lambda: M,
    "median": lambda: root(0.5),
    "mode": lambda: mp.findroot(lambda t: mp.diff(kernel, t), 0.6),
    "variance": lambda: VARIANCE,
    "std": lambda: mp.sqrt(VARIANCE),
    "predictive": lambda: mean(lambda t: t * chance(k, t)) / mean(lambda t: chance(k, t)),
    "entropy": lambda: h(p),
    "surprisal": lambda: mp.log(1 / p),
    "expected_entropy": lambda: mean(h),
    "mutual_information": lambda: h(M) - mean(h),
    "information_gain": lambda: mean(lambda t: (1 - t) / (1 - M) * mp.log((1 - t) / (1 - M))),
    "geometric_information": lambda: VARIANCE * -mp.diff(h, M, 2) / 2,
    "cumulative_information": lambda: (
        mp.fsum(comb(n, j) * mp.exp(-length(j)) * length(j) for j in range(n + 1)) - n * mean(h)
    ),
    "kl": lambda: mean(lambda t: mp.log(density(t) / (12 * t * (1 - t) ** 2))),
    "differential_entropy": lambda: -mean(lambda t: mp.log(density(t))),
    "fisher_information": lambda: -mp.diff(h, p, 2),
    "fisher_length": lambda: integral(lambda u: 2 / mp.sqrt(1 - u * u), 0, mp.sqrt(p)),
    "velocity": lambda: mean(lambda t: t - (1 - t)),
    "mass": lambda: STEP,
    "lorentz_factor": lambda: 1 / STEP,
    "sequence_probability": lambda: mean(lambda t: chance(k, t)),
    "code_length": lambda: length(k),
    "known_code_length": lambda: -mp.log(chance(k, p)),
    "hindsight_code_length": lambda: hindsight(k),
    "pointwise_redundancy": lambda: length(k) + mp.log(chance(k, p)),
    "regret": lambda: length(k) - hindsight(k),
    "expected_code_length": lambda: over_counts(length),
    "redundancy": lambda: over_counts(lambda j: length(j) + mp.log(chance(j, p))),
    "multinomial_redundancy": lambda: over_counts(
        lambda j: mp.log(chance(j, p) * mp.beta(a, a) / mp.beta(j + a, n - j + a))
    ),
    "expected_regret": lambda: over_counts(lambda j: length(j) - hindsight(j)),
    "clarke_barron": lambda: (
        mp.log(n * -mp.diff(h, p, 2) / (2 * mp.pi * mp.e) / density(p) ** 2) / 2
    ),
    "minimax_regret": lambda: mp.log(
        mp.fsum(comb(n, j) * mp.exp(-hindsight(j)) for j in range(n + 1))
    ),
    "binomial_entropy": lambda: -over_counts(lambda j: mp.log(comb(n, j) * chance(j, p))),
}
REFERENCES |= {
    "factorial": lambda: mp.fprod(range(1, n + 1)),
    "harmonic": lambda: mp.fsum(mp.mpf(1) / j for j in range(1, n + 1)),
    "log_binomial": lambda: mp.log(comb(n, k)),
    "incomplete_beta": lambda: integral(kernel, 0, x),
    "isf": lambda: root(1 - q),
}


def of_a_count(name, pmf):
    def below(last):
        return mp.fsum(map(pmf, range(last + 1)))

    return {
        f"{name}_pmf": lambda: pmf(k),
        f"{name}_cdf": lambda: below(k),
        f"{name}_sf": lambda: 1 - below(k),
        f"{name}_quantile": lambda: next(j for j in range(99) if below(j) >= q),
        f"{name}_isf": lambda: next(j for j in range(99) if 1 - below(j) <= q),
    }


def of_a_ratio(name, shape, low, near=0.4):
    def below(end):
        return integral(shape, low, end) / mp.quad(shape, [low, 1, mp.inf])

    return {
        f"{name}_pdf": lambda: shape(x) / mp.quad(shape, [low, 1, mp.inf]),
        f"{name}_cdf": lambda: below(x),
        f"{name}_sf": lambda: 1 - below(x),
        f"{name}_quantile": lambda: mp.findroot(lambda t: below(t) - q, near if low == 0 else -1),
        f"{name}_isf": lambda: mp.findroot(lambda t: 1 - below(t) - q, 3.7 if low == 0 else 1),
    }


REFERENCES |= of_a_count("binomial", lambda j: comb(n, j) * chance(j, p))
REFERENCES |= of_a_count("beta_binomial", lambda j: comb(n, j) * mp.exp(-length(j)))
REFERENCES |= of_a_count(
    "negative_binomial", lambda j: mp.rf(a, j) / mp.fac(j) * p**a * (1 - p) ** j
)
REFERENCES |= of_a_ratio("t", lambda t: (1 + t * t / b) ** (-(b + 1) / 2), -mp.inf)
REFERENCES |= of_a_ratio("f", lambda t: t**1.5 * (1 + 5 * t / b) ** (-(5 + b) / 2), 0)
REFERENCES |= of_a_count("poisson", lambda j: 3**j * mp.exp(-3) / mp.fac(j))
REFERENCES |= of_a_ratio("normal", lambda t: mp.exp(-t * t / 2), -mp.inf)
REFERENCES |= of_a_ratio("gamma", lambda t: t ** (a - 1) * mp.exp(-t), 0, 2)
REFERENCES |= {
    "erf": lambda: integral(lambda t: mp.exp(-t * t), 0, x) * 2 / mp.sqrt(mp.pi),
    "erfc": lambda: integral(lambda t: mp.exp(-t * t), x, mp.inf) * 2 / mp.sqrt(mp.pi),
    "bernoulli_kl": lambda: p * mp.log(p / q) + (1 - p) * mp.log((1 - p) / (1 - q)),
}
AT["level"] = "4/5"


def shortest():
    def equations(low, high):
        return integral(density, low, high) - mp.mpf(4) / 5, kernel(low) - kernel(high)

    return mp.findroot(equations, (0.38, 0.86))


def limit(counts, near):
    return mp.findroot(lambda t: mp.fsum(comb(n, j) * chance(j, t) for j in counts) * 10 - 1, near)


REFERENCES |= {
    "hdi_low": lambda: shortest()[0],
    "hdi_high": lambda: shortest()[1],
    "clopper_pearson_low": lambda: limit(range(k, n + 1), 0.1),
    "clopper_pearson_high": lambda: limit(range(k + 1), 0.66),
    "minimax_redundancy": lambda: minimax_prior(n)[2],
    "minimax_atoms": lambda: 4,
    "minimax_rate": lambda: minimax_prior(n)[0],
    "minimax_mass": lambda: 0.5 - minimax_prior(n)[1],
}


@pytest.mark.parametrize("name", QUANTITIES)
def test_against_its_definition(name):
    assert name in REFERENCES, "a new quantity needs a reference here"
    entry = QUANTITIES[name]
    value = getattr(xb, name)(*map(AT.get, entry.parameters), *["2/5", "3/5"] * (not entry.is_bare))
    assert close(value, REFERENCES[name](), 30)
