import random
import shutil
import subprocess
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path

import exactbeta as xb

from . import peers
from .timing import FAILED, agrees, geometric_mean, header, ms, peer_seconds, row, seconds, short

CASES = [
    "cdf(0.3,5/2,7/3)",
    "cdf(0.7,751,251)",
    "cdf(0.499,1e4+1/3,1e4+1/7)",
    "cdf(0.333,1e6+1/3,2e6+1/7)",
    "cdf(0.49999,1e9+1/3,1e9+1/7)",
    "cdf(1/4,1e20,3e20)",
    "quantile(1/2,751,251)",
    "quantile(0.3,1e12,1e12)",
    "cdf(0.9,0.7,3.2)",
    "cdf(0.41,17.3,29.9)",
    "cdf(0.002,1/2,3000.7)",
    "cdf(0.62,412.6,230.1)",
    "quantile(0.025,7.5,3.5)",
    "quantile(0.975,5000.5,20000.5)",
    "quantile(1e-30,40.2,0.6)",
]
PEERS = {
    "cdf": (peers.arb_cdf, peers.mp_cdf),
    "quantile": (peers.arb_quantile, peers.mp_quantile),
}


def _compile_boost(folder):
    program = Path(folder, "boost")
    source = Path(__file__).with_name("boost.cpp")
    command = ["g++", "-O2", "-std=c++17", source, "-o", program, "-lmpfr", "-lgmp"]
    if shutil.which("g++") and subprocess.run(command, capture_output=True).returncode == 0:
        return program
    print("Boost.Math is left out: it needs g++, libboost-dev, libmpfr-dev and libgmp-dev.\n")
    return None


def _boost_seconds(program, name, args, digits, expected):
    command = [program, name, str(digits), *map(str, args)]
    try:
        output = subprocess.run(command, capture_output=True, text=True, timeout=2 * FAILED).stdout
        value, time = output.split()
        return float(time) if agrees(value, expected) else None
    except (subprocess.TimeoutExpired, ValueError):
        return None


def _ours(name, args, digits):
    return getattr(xb, name)(*args).digits(digits)


def _compare(digits, boost):
    header(f"{digits} digits, ms", "exactbeta", "Arb", "mpmath", "speed-up", "Boost", "speed-up")
    ratios, over_boost, where_boost_works = [], [], []
    for case in CASES:
        name, _, rest = case.partition("(")
        args = [xb.Real(x).exact().fraction() for x in rest[:-1].split(",")]
        call = partial(_ours, name, args, digits)
        expected, ours = call(), seconds(call)
        runners = zip((peers.in_arb, peers.in_mpmath), PEERS[name], strict=True)
        theirs = [peer_seconds(partial(run, f, args, digits), expected) for run, f in runners]
        ratios.append(min(time or FAILED for time in theirs) / ours)
        cells = [f"`{case}`", ms(ours), *map(ms, theirs), short(ratios[-1])]
        if boost:
            time = _boost_seconds(boost, name, args, digits, expected)
            over_boost.append((time or FAILED) / ours)
            where_boost_works += [time / ours] if time else []
            cells += [ms(time), short(over_boost[-1])]
        row(*cells)
    print(
        f"\nOver the faster of Arb and mpmath: {geometric_mean(ratios):.1f}x in geometric mean"
        f", {min(ratios):.2f}x at worst;"
        f" {geometric_mean(ratios[:8]):.1f}x on the first eight, which span all sizes."
    )
    if boost:
        print(
            f"Over Boost.Math: {geometric_mean(over_boost):.1f}x, and"
            f" {geometric_mean(where_boost_works):.1f}x on the cases that it gets right.\n"
        )


def _small_shapes():
    draw, ratios = random.Random("small shapes"), {name: [] for name in PEERS}
    while len(ratios["cdf"]) < 60:
        a, b = (Fraction(round(10 ** draw.uniform(1.5, 4.3)), 100) for _ in "ab")
        q = Fraction(draw.randrange(1, 1000), 10 ** draw.choice([3, 3, draw.randrange(4, 40)]))
        x = Fraction(xb.quantile(q, a, b).digits(3))
        for name, args in {"cdf": (x, a, b), "quantile": (q, a, b)}.items() if 0 < x < 1 else ():
            ours = seconds(partial(_ours, name, args, 50), budget=0.02)
            theirs = seconds(partial(peers.in_arb, PEERS[name][0], args, 50), budget=0.02)
            ratios[name].append(theirs / ours)
    for name, found in ratios.items():
        print(
            f"`{name}` over Arb at 60 seeded points with shapes from 0.3 to 200, at 50 digits:"
            f" {geometric_mean(found):.2f}x in geometric mean, {min(found):.2f}x at worst."
        )


def main():
    print(f'"-" is a failure, a wrong answer or over {FAILED:g} s, and counts as {FAILED:g} s.\n')
    with tempfile.TemporaryDirectory() as folder:
        boost = _compile_boost(folder)
        for digits in (50, 1000):
            _compare(digits, boost)
    _small_shapes()
