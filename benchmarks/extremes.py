"""What a worst case and a derivative cost, in units of one value."""

import random
from fractions import Fraction
from functools import partial

from mpmath import mp

import exactbeta as xb

from .plain import BARE
from .timing import geometric_mean, header, ms, peer_seconds, row, seconds, short
from .wide import arguments


def _time(text):
    return seconds(lambda: xb.Real(text).digits(30), budget=0.03)


def worst_cases():
    unit = _time("redundancy(1e4,4/11)")
    print(f"One redundancy at n = 1e4 takes {ms(unit)} ms. Its worst case over p, in that unit:\n")
    powers = (2, 4, 6, 9, 12, 18)
    header("prior", *(f"n = 1e{power}" for power in powers))
    for prior in ("1/2,1/2", "1/5,1/4", "3,1"):
        times = (_time(f"max(redundancy(1e{j},p,{prior}), 0<=p<=1)") for j in powers)
        row(prior, *(short(time / unit) for time in times))


def slopes():
    ratios = {}
    for entry in BARE:
        for huge in (False, True):
            values = arguments(entry, random.Random(f"slope {entry.name}"), huge)
            plain = _time(f"{entry.name}({','.join(map(str, values))})")
            for index, name in enumerate(entry.required):
                if not entry.domains[name].whole:
                    args = ",".join("t" if i == index else str(x) for i, x in enumerate(values))
                    text = f"derivative({entry.name}({args}), t={values[index]})"
                    ratios[f"{entry.name} in {name}{', huge' * huge}"] = _time(text) / plain
    worst = sorted(ratios, key=ratios.get)[:-6:-1]
    print(
        f"\nA first derivative over its value, in {len(ratios)} cases:"
        f" geometric mean {geometric_mean(ratios.values()):.1f},"
        f" and {sum(x > 10 for x in ratios.values())} above 10."
        f" The largest: {'; '.join(f'{name} {ratios[name]:.0f}' for name in worst)}."
    )


def _in_mpmath(x, a, b):
    mp.dps = 30
    x, a, b = (mp.mpf(z.numerator) / z.denominator for z in (x, a, b))
    return mp.nstr(mp.diff(lambda t: mp.betainc(t, b, 0, x, regularized=True), a), 30)


def _in_exactbeta(x, a, b):
    return xb.derivative(lambda t: xb.cdf(x, t, b), a).digits(30)


def shapes():
    draw, ratios, count = random.Random("shapes"), [], 40
    for _ in range(count):
        a, b = (Fraction(round(10 ** draw.uniform(2, 7)), 997) for _ in "ab")
        x = Fraction(xb.quantile(Fraction(draw.randrange(1, 99), 100), a, b).digits(4))
        if 0 < x < 1:
            ours = partial(_in_exactbeta, x, a, b)
            theirs = peer_seconds(partial(_in_mpmath, x, a, b), ours(), 1, 0.03)
            ratios += [theirs / seconds(ours, budget=0.03)] if theirs else []
    print(
        f"\nThe derivative of `cdf` in a, for shapes from 0.1 to 1e4: `mpmath.diff` is right in"
        f" {len(ratios)} of {count} cases, and takes {geometric_mean(ratios):.1f} times as long in"
        f" geometric mean; at the least, {min(ratios):.1f}."
    )


def main():
    worst_cases()
    slopes()
    shapes()
