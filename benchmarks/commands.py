import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from .timing import command_seconds, header, ms, row

COMMANDS = [
    "list",
    "posterior 750 1000",
    "coding 1e9 1/3 --heads 3e8",
    "table beta a=1..10 b=1..10",
    "expand redundancy --order 4",
    "check regret p=1/3 --order 2",
    "golden cdf",
    "verify tables/redundancy.csv",
    "audit cdf --from tables/golden/cdf.csv --against cdf --float binary64",
    "cache info",
]
CACHED = [
    "table redundancy n=1e4..1e9:*10 p=0.13,0.2,0.37,0.45,0.49 --digits 3000",
    "table cdf(x,1e6+1/3,2e6+1/7) x=0.332..0.333:1e-6 --digits 500 --jobs 1",  # 3 ms a cell
]


def _cache(command):
    with tempfile.TemporaryDirectory() as folder:
        args, without, cold = command.split(), [], []
        for run in "123":
            without.append(command_seconds(*args, "--no-cache", repeat=1))
            cold.append(command_seconds(*args, repeat=1, EXACTBETA_CACHE=f"{folder}/{run}"))
        warm = command_seconds(*args, EXACTBETA_CACHE=f"{folder}/1")
    print(
        f"\n`{command}`: {min(without):.2f} s without the cache; {min(cold):.2f} s cold"
        f" ({min(cold) / min(without) - 1:+.0%}); {warm:.2f} s warm"
        f" ({min(without) / warm:.0f}x)."
    )


def main():
    imports = command_seconds("-c", "import click, flint, gmpy2", program=sys.executable, repeat=15)
    header("command", "ms", "of `import click, flint, gmpy2`")
    for command in ["--help", "eval beta(1/3,2/7)", *COMMANDS]:
        time = command_seconds(*shlex.split(command), repeat=3 if command in COMMANDS else 15)
        row(f"`{command}`", ms(time), f"{time / imports:.2f}")
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree("tables", Path(folder, "tables"))
        row("`build`", ms(command_seconds("build", copy, repeat=1)), "-")
    for command in CACHED:
        _cache(command)
