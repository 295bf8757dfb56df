"""`table` over two-variable grids on one core, beside a plain Arb script: formula, then `str`."""

import io
from fractions import Fraction

from flint import arb, ctx, fmpq

import exactbeta as xb
from exactbeta.quantities import domains

from .plain import BARE, script
from .timing import agrees, geometric_mean, header, row, seconds, short

DIGITS = 30


def _grid(entry, name, length):
    """Values inside the domain, off the branches' edges, and not simple."""
    domain = entry.domains[name]
    if domain is domains.OUTCOME:
        return [Fraction(1)]
    if domain.whole:
        return [Fraction(i + (1 if name == "k" else 130)) for i in range(length)]
    if domain in (domains.RATE, domains.INNER_RATE, domains.POSITIVE_RATE, domains.EXTENDED):
        return [Fraction(i + 1, length + 3) for i in range(length)]
    return [Fraction(113 + 37 * i + 11 * len(name) + ord(name[0]), 100) for i in range(length)]


def _theirs(formula, grids):
    out = io.StringIO()
    with ctx.workprec(int(DIGITS * 3.33) + 25):
        balls = [[(str(x), arb(fmpq(x.numerator, x.denominator))) for x in grid] for grid in grids]
        fixed = [values[0][1] for values in balls[:-2]]
        for first, x in balls[-2]:
            args = (*fixed, x)
            for second, y in balls[-1]:
                out.write(f"{first},{second},{formula(*args, y).str(DIGITS, radius=False)}\n")
    return out.getvalue()


def _measure(entry, length):
    names = entry.required
    grids = {name: _grid(entry, name, length) for name in names}
    grids |= {name: grids[name][len(grids[name]) // 3 :][:1] for name in names[:-2]}
    column, formula = entry.name, script(entry, [grid[-1] for grid in grids.values()], True)
    if len(names) == 1:  # a second variable comes in as a factor
        [name], whole = names, entry.domains[names[0]].whole
        factors = [Fraction(i + 1, 1 if whole else length + 1) for i in range(length)]
        grids, column, single = {"t": factors, **grids}, f"{entry.name}(t*{name})", formula
        formula = lambda t, x: single(t * x)  # noqa: E731

    ranges = {n: f"{x[0]}..{x[-1]}:{x[1] - x[0]}" if x[1:] else str(x[0]) for n, x in grids.items()}

    def ours():
        return xb.table(column, ranges, digits=DIGITS).text("csv")

    def theirs():
        return _theirs(formula, [*grids.values()])

    last = [text.rpartition(",")[2].strip() for text in (theirs(), ours())]
    count = len([*grids.values()][-1]) * len([*grids.values()][-2])
    return count, seconds(ours), seconds(theirs), "nan" not in last[0] and agrees(*last)


def main():
    header("quantity", "rows", "exactbeta (us a row)", "Arb script", "speed-up")
    ratios = []
    for entry in BARE:
        count, ours, theirs, is_right = _measure(entry, 20)
        if theirs < 0.02:
            count, ours, theirs, is_right = _measure(entry, 120)
        ratios.append(theirs / ours)
        times = (short(time / count * 1e6) for time in (ours, theirs))
        row(
            f"`{entry.name}`",
            count,
            *times,
            short(ratios[-1]) + " (the script loses digits)" * (not is_right),
        )
    print(f"\nGeometric mean {geometric_mean(ratios):.2f}x; worst {min(ratios):.2f}x.")
