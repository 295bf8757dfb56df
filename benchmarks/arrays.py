"""`xb.array` beside a loop in mpmath, and what conditioning adds to an audit."""

import numpy
from mpmath import mp

import exactbeta as xb

from .timing import geometric_mean, header, row, seconds, short

POINTS, SAMPLE = 10**5, 1000  # mpmath is timed on a sample of the points


def _tail(x, a, b):
    return mp.betainc(a, b, 0, x, regularized=True)


FAMILY = {
    "beta(a,b)": lambda a, b: mp.beta(a, b),
    "log_gamma(a)": lambda a: mp.loggamma(a),
    "digamma(a)": lambda a: mp.digamma(a),
    "cdf(x,a,b)": _tail,
    "binomial_pmf(k,60,x)": lambda k, x: mp.binomial(60, k) * x**k * (1 - x) ** (60 - k),
    "t_sf(a,b)": lambda a, b: _tail(b / (b + a * a), b / 2, 0.5) / 2,
    "f_cdf(x,a,b)": lambda x, a, b: _tail(a * x / (a * x + b), a / 2, b / 2),
}


def main():
    draw, mp.dps, ratios = numpy.random.default_rng(7), 30, []
    inputs = {name: draw.uniform(0.1, 30, POINTS) for name in "ab"}
    inputs |= {"x": draw.uniform(0, 1, POINTS), "k": draw.integers(0, 61, POINTS)}
    header("1e5 binary64 points", "exactbeta (us a point)", "mpmath", "speed-up")
    for text, peer in FAMILY.items():
        given = {name: inputs[name] for name in peer.__code__.co_varnames}
        rows = [*zip(*(x[:SAMPLE].tolist() for x in given.values()), strict=True)]
        ours = seconds(lambda text=text, given=given: xb.array(text, **given)) / POINTS
        theirs = (
            seconds(lambda f=peer, rows=rows: [float(f(*map(mp.mpf, x))) for x in rows]) / SAMPLE
        )
        ratios.append(theirs / ours)
        row(f"`{text}`", short(ours * 1e6), short(theirs * 1e6), short(ratios[-1]))
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}x.")

    def off(x, a, b):
        return float(_tail(x, a, b)) * (1 + 1e-13 * (hash(x) % 10 == 0))

    table = xb.golden("cdf", count=1500, regimes="ordinary")
    values = {key: off(*key) for key in (tuple(map(float, cells[1:4])) for cells in table)}

    def audit(most):
        return xb.audit(
            "cdf", lambda x, a, b: values[x, a, b], count=1500, regimes="ordinary", max_error=most
        )

    ratio = seconds(lambda: audit(1)) / seconds(lambda: audit(10**9))
    print(
        f"Conditioning makes an audit of `cdf` in which {audit(1).failures} of 1500 rows fail"
        f" {ratio:.2f} times as long."
    )
