import subprocess
import sys
import tempfile
import time

from .timing import COMMAND, command_seconds, header, row

EXPENSIVE = "table quantile q=0.01..0.99:0.01 a=1e6+1/3 b=2e6+1/7,3e9 --digits 1000 --no-cache"
# A child starts with its parent's peak memory, so a small process stands between.
_STARTER = """import os, subprocess, sys
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(process.pid, 0)
print(usage.ru_maxrss // 1024)
sys.exit(bool(status))"""


def _run(*args):
    """Seconds, and the peak memory of the largest process in MB."""
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", _STARTER, COMMAND, *args])
    return f"{time.perf_counter() - start:.1f} s, {int(peak)} MB"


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
