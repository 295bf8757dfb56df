"""Seeded inputs, and references that share no code with exactbeta."""

import csv
import shutil
from fractions import Fraction
from functools import cache
from os import environ
from pathlib import Path

import mpmath
import pytest
from flint import arb, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.expression.evaluation import evaluate
from exactbeta.primitives.offset import collapsed as plain
from exactbeta.quantities import QUANTITIES

mp = mpmath.mp.clone()
mp.dps = 60


def cases(name):
    with open(Path(__file__).parent / "cases" / f"{name}.csv") as file:
        return list(csv.DictReader(file))


def log_uniform(draw, low, high):
    """From 10^low up to 10^high."""
    return Fraction(draw.randrange(1000, 10000), 1000) * Fraction(10) ** draw.randrange(low, high)


def mpf(x):
    x = Fraction(x)
    return mp.mpf(x.numerator) / x.denominator


def q(x):
    x = Fraction(x)
    return fmpq(x.numerator, x.denominator)


def close(real, reference, digits=40):
    """Whether a Real agrees with an mpmath number to so many digits."""
    return (
        abs(mp.mpf(real.digits(digits + 5)) - reference) <= abs(reference) * mp.mpf(10) ** -digits
    )


def ball(real, prec):
    """The enclosure that one attempt at this precision gives."""
    with ctx.workprec(prec):
        return arb(plain(evaluate(real.term, BALL)))


def needs(program):
    missing = shutil.which(program) is None and not environ.get("CI")
    return pytest.mark.skipif(missing, reason=f"{program} is not installed")


@cache
def minimax_prior(n):
    """The inner rate, the mass of 0, and the capacity, for an n at which there are four atoms."""

    def chances(p):
        return [mp.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]

    def redundancy(p, rate, mass):
        rows = zip(*map(chances, (p, mp.zero, mp.one, rate, 1 - rate)), strict=True)
        terms = ((x, mass * (a + b) + (0.5 - mass) * (c + d)) for x, a, b, c, d in rows if x)
        return mp.fsum(x * mp.log(x / mixed) for x, mixed in terms)

    def equations(rate, mass):
        slope = mp.diff(lambda p: redundancy(p, rate, mass), rate)
        return redundancy(rate, rate, mass) - redundancy(mp.zero, rate, mass), slope

    rate, mass = mp.findroot(equations, (0.35, 0.34))
    return rate, mass, redundancy(mp.zero, rate, mass)


BARE = [name for name, entry in QUANTITIES.items() if entry.is_bare]
