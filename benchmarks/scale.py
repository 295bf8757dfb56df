import os
import subprocess
import tempfile
import time

from .timing import COMMAND, command_seconds, header, row

EXPENSIVE = "table quantile q=0.01..0.99:0.01 a=1e6+1/3 b=2e6+1/7,3e9 --digits 1000 --no-cache"


def _run(*args):
    """Seconds, and the peak memory of the largest process in MB."""
    start = time.perf_counter()
    process = subprocess.Popen([COMMAND, *args], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{args[0]} failed")
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss // 1024} MB"


def main():
    header("command", "100,000 rows", "1,000,000 rows")
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for size in (100, 1000):
            path, copy = f"{folder}/{size}.csv", f"{folder}/{size}.jsonl"
            commands = {
                "table": ["table", "log_beta", f"a=1/7..{size}:1", "b=1/3..1000", "-o", path],
                "table --from": ["table", "log_beta", "--from", path, "-o", copy],
                "verify": ["verify", path],
                "audit": [
                    "audit",
                    "log_beta",
                    "--from",
                    path,
                    "--against",
                    "log_beta",
                    "--decimal",
                ],
            }
            for name, args in commands.items():
                results.setdefault(name, []).append(_run(*args))
    for name, cells in results.items():
        row(f"`{name}`", *cells)
    one, two = (command_seconds(*EXPENSIVE.split(), "--jobs", jobs, repeat=2) for jobs in "12")
    print(f"\n`{EXPENSIVE}`: {one:.2f} s on one core, {two:.2f} s on two: {one / two:.2f}x.")
