"""The normal, Gamma and Poisson laws at seeded arguments, through Python, beside mpmath."""

import random
from functools import partial

import mpmath

import exactbeta as xb

from .timing import geometric_mean, header, peer_seconds, row, seconds, short

COUNT = 8  # arguments for each function


def _gamma_point(draw):
    a = 10 ** draw.uniform(-1, 4)
    return a * (1 + draw.uniform(-0.9, 3) / (1 + a**0.5)), a


def _poisson_point(draw):
    m = 10 ** draw.uniform(0, 4)
    return int(m + draw.uniform(-1, 3) * m**0.5), m


def _upper(a, x):
    return mpmath.gammainc(a, x, regularized=True)


def _gamma_quantile(q, a):
    return mpmath.findroot(lambda x: 1 - _upper(a, x) - q, a)


CASES = {
    "normal_pdf": (lambda draw: [draw.uniform(-9, 9)], mpmath.npdf),
    "normal_cdf": (lambda draw: [draw.uniform(-30, 5)], mpmath.ncdf),
    "normal_quantile": (
        lambda draw: [draw.random()],
        lambda q: mpmath.sqrt(2) * mpmath.erfinv(2 * q - 1),
    ),
    "erf": (lambda draw: [draw.uniform(-4, 4)], mpmath.erf),
    "erfc": (lambda draw: [draw.uniform(-1, 25)], mpmath.erfc),
    "gamma_pdf": (_gamma_point, lambda x, a: x ** (a - 1) * mpmath.exp(-x) / mpmath.gamma(a)),
    "gamma_cdf": (_gamma_point, lambda x, a: mpmath.gammainc(a, 0, x, regularized=True)),
    "gamma_sf": (_gamma_point, lambda x, a: _upper(a, x)),
    "gamma_quantile": (lambda draw: [draw.random(), 10 ** draw.uniform(0, 3)], _gamma_quantile),
    "poisson_pmf": (_poisson_point, lambda k, m: m**k * mpmath.exp(-m) / mpmath.factorial(k)),
    "poisson_cdf": (_poisson_point, lambda k, m: _upper(k + 1, m)),
}


def _ours(name, args, digits):
    return getattr(xb, name)(*args).digits(digits)


def _theirs(function, args, digits):
    with mpmath.workdps(digits + 5):
        return mpmath.nstr(function(*map(mpmath.mpf, args)), digits)


def main():
    header("Function", "30 digits: ours, us", "ratio", "100 digits: ours, us", "ratio")
    every = {30: [], 100: []}
    for name, (point, function) in CASES.items():
        cells = []
        for digits, all_ratios in every.items():
            draw, times, ratios = random.Random(name), [], []
            for args in (point(draw) for _ in range(COUNT)):
                ours = partial(_ours, name, args, digits)
                times.append(seconds(ours, budget=0.02))
                peer = peer_seconds(partial(_theirs, function, args, digits), ours(), budget=0.02)
                ratios += [peer / times[-1]] if peer else []
            all_ratios.append(geometric_mean(ratios))
            cells += [short(geometric_mean(times) * 1e6), short(all_ratios[-1])]
        row(f"`{name}`", *cells)
    row(
        "geometric mean",
        "",
        short(geometric_mean(every[30])),
        "",
        short(geometric_mean(every[100])),
    )
