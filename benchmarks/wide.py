"""Every quantity of the catalogue beside the same formula in plain Arb and in plain mpmath.

The peers are the catalogue's own formulas as straight-line scripts, so that none is left out,
and direct calls for the cheap five. A peer that is wrong, fails or needs a second is left out.
"""

import random
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path

from mpmath import mp

import exactbeta as xb
from exactbeta.quantities import QUANTITIES, domains

from . import peers
from .plain import BARE, script
from .timing import geometric_mean, header, ms, peer_seconds, row, seconds, short

ROWS = 16


def _mp_information(a, b):
    t, m = a + b, a / (a + b)
    kept = mp.digamma(t + 1) - m * mp.digamma(a + 1) - (1 - m) * mp.digamma(b + 1)
    return -m * mp.log(m) - (1 - m) * mp.log(1 - m) - kept


def _mp_regret(k, n):
    best = sum(count * mp.log(count / n) for count in (k, n - k) if count)
    return mp.log(mp.pi) - peers.mp_log_beta(k + 0.5, n - k + 0.5) + best


CHEAP = {
    "beta": mp.beta,
    "log_beta": peers.mp_log_beta,
    "digamma_difference": lambda x, y: mp.digamma(x) - mp.digamma(y),
    "mutual_information": _mp_information,
    "regret": _mp_regret,
}


def arguments(entry, draw, huge):
    """Seeded arguments: about 1 to 100, or about 1e9 to 1e15."""

    def size():
        return Fraction(draw.randrange(1000, 10**5), 997) * (
            10 ** draw.randrange(9, 13) if huge else 1
        )

    values = {}
    for name in sorted(entry.required, key=lambda name: name in "kx"):
        domain = entry.domains[name]
        if domain is domains.OUTCOME:
            value = draw.randrange(2)
        elif name == "k" and "n" in values:
            value = draw.randrange(1, int(values["n"]))
        elif domain.whole:
            value = draw.randrange(2000, 4000) if domain.sampled_bits and huge else int(size()) + 2
        elif domain is domains.EXTENDED and "a" in values:
            level = Fraction(draw.randrange(1, 999), 1000)
            value = Fraction(xb.quantile(level, values["a"], values["b"]).digits(12 if huge else 4))
        elif domain in (domains.RATE, domains.INNER_RATE, domains.POSITIVE_RATE):
            value = Fraction(draw.randrange(1, 997), 997)
        else:
            value = size()
        values[name] = Fraction(value)
    return [values[name] for name in entry.required]


def _each(function, rows):
    return [function(args) for args in rows][-1]


def _through_table(entry, rows, digits, folder):
    path = Path(folder, "rows.csv")
    lines = [",".join(map(str, args)) for args in rows]
    path.write_text("\n".join([",".join(entry.required), *lines]))
    return seconds(lambda: xb.table(entry.name, source=path, digits=digits).text("csv"))


def _measure(entry, huge, digits, folder):
    draw = random.Random(f"{entry.name} {huge}")
    rows = [arguments(entry, draw, huge) for _ in range(ROWS if digits < 1000 else 2)]
    function = getattr(xb, entry.name)
    ours = partial(_each, lambda args: function(*args).digits(digits), rows)
    in_mpmath, in_arb = (
        CHEAP.get(entry.name) or script(entry, rows[-1], False),
        script(entry, rows[-1], True),
    )
    expected, times = (
        ours(),
        [seconds(ours, budget=0.03), _through_table(entry, rows, digits, folder)],
    )
    for run, formula in ((peers.in_arb, in_arb), (peers.in_mpmath, in_mpmath)):
        peer = partial(_each, partial(run, formula, digits=digits), rows)
        times.append(peer_seconds(peer, expected, limit=1, budget=0.03))
    return [time and time / len(rows) for time in times]


def cheap():
    header("50 digits", "exactbeta (us)", "mpmath (us)", "speed-up")
    ratios = []
    for name, formula in CHEAP.items():
        for huge in (False, True):
            draw, function = random.Random(f"cheap {name}"), getattr(xb, name)
            rows = [arguments(QUANTITIES[name], draw, huge) for _ in range(200)]
            ours = seconds(partial(_each, lambda args, f=function: f(*args).digits(50), rows))
            theirs = seconds(partial(_each, partial(peers.in_mpmath, formula, digits=50), rows))
            ratios.append(theirs / ours)
            cells = (short(time * 1e6 / len(rows)) for time in (ours, theirs))
            row(f"`{name}`, {'huge' if huge else 'small'}", *cells, short(ratios[-1]))
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}x; worst {min(ratios):.1f}x.\n")


def main():
    cheap()
    print("ms for each value at 50 digits, then speed-ups over Arb / mpmath at 15, 50 and 1,000.\n")
    header("quantity", "API", "table", "15", "50", "1,000")
    ratios = {(digits, peer): [] for digits in (15, 50, 1000) for peer in ("Arb", "mpmath")}
    with tempfile.TemporaryDirectory() as folder:
        for entry in BARE:
            for huge in (False, True):
                cells = []
                for digits in (15, 50, 1000):
                    api, table, *theirs = _measure(entry, huge, digits, folder)
                    if digits == 50:
                        cells[:0] = ms(api), ms(table)
                    for peer, time in zip(("Arb", "mpmath"), theirs, strict=True):
                        ratios[digits, peer] += [time / api] if time else []
                    cells.append(" / ".join(short(time / api) if time else "-" for time in theirs))
                row(f"`{entry.name}`, {'huge' if huge else 'small'}", *cells)
    print()
    header("digits", "peer", "cases it gets right", "geometric mean", "worst")
    for (digits, peer), found in ratios.items():
        row(digits, peer, len(found), short(geometric_mean(found)), short(min(found)))
