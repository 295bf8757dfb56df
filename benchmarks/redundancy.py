from fractions import Fraction

import exactbeta as xb
from exactbeta.support.work import MEMO

from .peers import windowed_redundancy
from .timing import agrees, command_seconds, header, ms, row, seconds, short

RATES = [Fraction(1, 10), Fraction(3, 10), Fraction(1, 2)]
SIZES = 128, 300, 1000, 3000, 10**4, 10**6, 10**9  # at which the recurrence is quick enough


def keep_only_g():
    """The values of g serve every n and p. All that depends on either is forgotten."""
    for key in [key for key in MEMO.values if key[0] != "values"]:
        del MEMO.values[key]
    MEMO.bits = 0


def main():
    print("50 digits, ms, mean over p = 0.1, 0.3, 0.5. A first call also tabulates ln Gamma.\n")
    header("n", "first call", "exactbeta", "recurrence", "speed-up", "worst p")
    for n in [*SIZES, 10**18, 10**100]:
        calls = [lambda n=n, p=p: xb.redundancy(n, p).digits(50) for p in RATES]
        first = ms(sum(map(seconds, calls)) / 3)
        ours = [seconds(call, keep_only_g) for call in calls]
        name = f"{n}" if n < 10**4 else f"1e{len(str(n)) - 1}"
        if n not in SIZES:
            row(name, first, ms(sum(ours) / 3), "-", "-", "-")
            continue
        theirs = [seconds(lambda n=n, p=p: windowed_redundancy(n, p, 50)) for p in RATES]
        if not agrees(windowed_redundancy(n, RATES[0], 50), xb.redundancy(n, RATES[0]).digits(50)):
            raise RuntimeError(f"the recurrence is wrong at n = {n}")
        worst = min(b / a for a, b in zip(ours, theirs, strict=True))
        ratio = short(sum(theirs) / sum(ours))
        row(name, first, ms(sum(ours) / 3), ms(sum(theirs) / 3), ratio, short(worst))

    cells = [(n, Fraction(k, 10)) for n in range(1, 1001) for k in range(11)]
    theirs = min(seconds(lambda: [windowed_redundancy(n, p, 50) for n, p in cells]) for _ in "12")
    args = ["table", "redundancy", "n=1..1000", "p=0..1:0.1", "--digits", "50"]
    ours, alone = command_seconds(*args, repeat=5), command_seconds(*args, "--jobs", "1")
    print(
        f"\n`{' '.join(args)}`: {ours:.2f} s ({alone:.2f} s on one core);"
        f" the recurrence {theirs:.2f} s: {theirs / ours:.1f}x."
    )
