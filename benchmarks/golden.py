import mpmath

import exactbeta as xb

from .timing import command_seconds, seconds


def main():
    rows = list(xb.golden("cdf", count=10_000, seed=5, regimes="ordinary"))
    inputs = [[*map(float, row[1:4])] for row in rows]
    mpmath.mp.dps = 100
    theirs = seconds(lambda: [float(mpmath.betainc(a, b, 0, x, True)) for x, a, b in inputs])
    args = ["golden", "cdf", "--count", "10000", "--seed", "5", "--jobs", "1", "--format", "csv"]
    ours = command_seconds(*args, "--regime", "ordinary")
    print(
        f"10,000 ordinary cdf rows on one core: {ours:.2f} s for the whole command; mpmath at 100"
        f" digits {theirs:.2f} s on the same inputs: {theirs / ours:.1f}x."
    )
    print(f"10,000 rows over all regimes, none refused: {command_seconds(*args, repeat=1):.2f} s.")
