"""Signals, dead workers, full disks, limits and clusters, with real processes."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from conftest import EXACTBETA, process

import exactbeta as xb
from exactbeta.digits import cache

# Each cell is one call into C that lasts for minutes.
ENDLESS = ["table", "digamma(x)", "x=1/7,1/9,1/11", "--digits", "200000"]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_running(worker):
    with suppress(psutil.NoSuchProcess):
        return worker.status() != psutil.STATUS_ZOMBIE
    return False


def busy_workers(parent, count):
    def busy():
        children = psutil.Process(parent.pid).children(recursive=True)
        return sum(child.cpu_times().user > 0.3 for child in children) >= count and children

    return wait_for(busy)


@pytest.fixture
def start():
    started = []

    def run(*args, **options):
        options |= {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        started.append(subprocess.Popen([*map(str, args)], **options))
        return started[-1]

    yield run
    for each in started:
        with suppress(ProcessLookupError):
            os.killpg(each.pid, signal.SIGKILL)
        each.communicate()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker ends after its C call")
@pytest.mark.parametrize("extra", [[], ["--timeout", 900]])
@pytest.mark.parametrize("blow", ["ctrl-c", "kill -9", "dead worker"])
def test_interruption(start, blow, extra):
    Path("out.csv").write_text("old")
    parent = start(*EXACTBETA, *ENDLESS, "-o", "out.csv", "--jobs", 2, *extra)
    workers = busy_workers(parent, 2)
    if blow == "ctrl-c":
        os.killpg(parent.pid, signal.SIGINT)
    else:
        (parent if blow == "kill -9" else workers[0]).kill()
    _, err = parent.communicate(timeout=20)
    assert parent.returncode == {"ctrl-c": -2, "kill -9": -9, "dead worker": 3}[blow]
    assert "Traceback" not in err
    wait_for(lambda: not any(map(is_running, workers)), 10)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.csv", "old")]


def test_a_rerun_reuses_what_was_computed(start, tmp_path, monkeypatch):
    monkeypatch.setenv("EXACTBETA_CACHE", str(tmp_path))
    parent = start(*EXACTBETA, "table", "sum(floor(k/3), k=1..n)", "n=9000,1e8", "-o", "t.csv")
    wait_for(lambda: xb.cache_info().entries)
    parent.kill()
    stored = cache.load(cache.key_for(xb.Real("sum(floor(k/3), k=1..9000)").term))
    assert stored == sum(k // 3 for k in range(9001))


def test_a_full_disk():
    Path("out.csv").write_text("old")
    args = ["table", "gamma", "x=1..999", "--jobs", 1]

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    result = process(
        *args, "-o", "out.csv", preexec_fn=small_files, env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert result == (2, "", "error: cannot write out.csv: File too large\n")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.csv", "old")]
    if Path("/dev/full").exists():
        assert "No space left" in process(*args, "-o", "/dev/full", "--format", "csv").err


def test_a_closed_pipe(start):
    args = ["table", "gamma", "x=1..1e9", "--format", "csv", "--jobs", 2]
    parent = start(*EXACTBETA, *args, stdout=subprocess.PIPE)
    assert parent.stdout.readline() == "# exactbeta table: 1\n"
    workers = psutil.Process(parent.pid).children()
    parent.stdout.close()
    assert (parent.wait(timeout=30), parent.stderr.read()) == (141, "")
    assert len(workers) == 2 and not any(map(is_running, workers))


def test_timeout_ends_a_call_into_c():
    args = ["digamma(x)", "7*x", "x=1/7", "--digits", 200000, "--timeout", 2]
    result = process("table", *args, "--keep-going", "--format", "csv", timeout=60)
    assert result.status == 3
    assert result.out.endswith("1/7,refused,1." + "0" * 199999 + "\n")
    assert "timeout of 2 s" in result.err


@pytest.mark.parametrize(
    "args, status, message",
    [
        (["eval", "9^9^9^9"], 3, "exponent"),
        (["eval", "1e99999999999999"], 2, "exponent must be at most 1000000"),
        (["eval", "pi", "--digits", 10**9], 2, "from 1 to 1000000"),
        (["eval", "gamma(1e30)", "--decimals", 5], 3, "1000000 digits"),
        (["eval", "exp(exp(exp(100)))"], 3, "exponent"),
        (["eval", "gamma(1e30)", "--exact"], 3, "budget"),
        (["eval", "sum(digamma(k/7), k=1..2000)", "--digits", 10**6], 3, "hour of work"),
        (["eval", "sum(sin(k), k=1..1e18)"], 3, "one by one"),
        (["eval", "expectation(ceil(k/3), k~binomial(1e30,1/2))"], 3, "one by one"),
        (["eval", "sum(sum(1/(j+k), j=1..k), k=1..1e12)"], 3, "one by one"),
        (
            [
                "eval",
                "".join(f"sum(k{i}+" for i in range(20))
                + "1"
                + "".join(f",k{i}=1..9)" for i in range(19, -1, -1)),
            ],
            2,
            "nested at most",
        ),
        (["eval", "f(1)", "--define", "f(x)=g(x)", "--define", "g(x)=f(x)"], 2, "uses itself"),
        (
            [
                "eval",
                "f40",
                "--define",
                "f0=pi",
                *(f"--define=f{i + 1}=f{i}*f{i}" for i in range(40)),
            ],
            2,
            "tokens",
        ),
        (["eval", "f(" * 40 + "pi" + ")" * 40, "--define", "f(x)=x*x"], 2, "tokens"),
        (["eval", "abs(cumulative_information(2e6,1,1))", "--exact"], 3, "budget"),
        (["golden", "betaln"], 2, "unknown quantity 'betaln'; did you mean 'beta'?"),
        (["eval", "(" * 10000 + "1" + ")" * 10000], 2, "nested at most"),
        (["eval", "*".join(["1e1000000"] * 5000)], 2, "literals"),
        (["eval", "floor(exp(1e30))"], 3, "not decided"),
        (["eval", "sin(exp(1e30))"], 3, "not decided"),
        (["table", "gamma(n)", "n=1..1e30"], 2, "rows"),
        (["table", "binomial", "n=1..1e9", "k=0..n"], 2, "rows"),
        (["table", "gamma", "--from", "/dev/zero"], 2, "UTF-8"),
        (["expand", "redundancy", "--order", 10**9], 2, "order"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_limits(args, status, message):
    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    result = process(*args, preexec_fn=capped)
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1)
    assert message in result.err


def test_an_endless_line(start):
    source = start(
        sys.executable, "-c", "while True: print('1' * 9999, end='')", stdout=subprocess.PIPE
    )
    result = process("verify", "-", stdin=source.stdout)
    assert result.status == 2
    assert "line 1: a line must have at most" in result.err


def test_what_the_limits_allow():
    assert xb.beta("1/2", "1/2").digits(100_000).endswith("549362465")  # pi is ...5493624646
    assert xb.log("1e1000000").digits(7) == "2302585"
    assert next(iter(xb.table("gamma", "x=1..1e9", digits=1))) == ["1", "1"]


TABLE = ["redundancy", "n=1..400", "p=0..1:0.1"]


@pytest.fixture(scope="module")
def local():
    return xb.table(TABLE[0], TABLE[1:]).text("csv")


def test_any_way_of_running_gives_the_same_bytes(local):
    assert process("table", *TABLE, "--format", "csv").out == local
    with ThreadPoolExecutor(3) as threads:
        assert xb.table(TABLE[0], TABLE[1:], executor=threads).text("csv") == local
    script = "import multiprocessing as m, exactbeta.cli as c; m.set_start_method('spawn'); c.run()"
    command = [sys.executable, "-c", script, "table", *TABLE, "--format", "csv", "--jobs", "2"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == local


def test_the_callers_settings_are_left_alone():
    script = """
import multiprocessing, tqdm, exactbeta as xb
before = dict(vars(tqdm.tqdm))
print(len(list(xb.table("gamma", "x=1..9", jobs=2, progress=True))))
print(multiprocessing.get_start_method(allow_none=True), before == dict(vars(tqdm.tqdm)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "9\nNone True\n"


def test_a_high_order_fits_in_memory():
    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    result = process("expand", "redundancy", "p=1/2", "--order", 150, preexec_fn=capped)
    assert (result.status, result.err) == (0, "first omitted term: O(1/n^151)\n")
    assert result.out.startswith("log(pi*n/(2*e))/2 - 1/(6*n^2) - 5/(12*n^3)")


def test_a_dask_cluster_that_loses_a_worker(start, local):
    dask = Path(sys.executable).with_name("dask")
    alone = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    start(dask, "scheduler", "--port", 0, "--scheduler-file", "cluster.json", *alone)
    wait_for(
        lambda: Path("cluster.json").exists() and Path("cluster.json").read_text().endswith("}")
    )
    address = json.loads(Path("cluster.json").read_text())["address"]
    workers = [start(dask, "worker", address, "--nthreads", 2, "--no-nanny", *alone) for _ in "12"]
    for worker in workers:
        next(line for line in worker.stderr if "Registered to" in line)
    args = ["table", *TABLE, "--format", "csv", "--scheduler", address]
    client = start(*EXACTBETA, *args, stdout=subprocess.PIPE)
    head = client.stdout.read(10_000)
    workers[0].kill()
    assert client.poll() is None
    assert head + client.stdout.read() == local
    assert client.wait() == 0


def test_a_progress_bar_on_a_terminal():
    import fcntl
    import pty
    import struct
    import termios

    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
    command = [*EXACTBETA, "table", "gamma", "x=1..1e7", "-o", "t.csv", "--jobs", "1"]
    with subprocess.Popen(command, stderr=theirs) as parent:
        shown = b""
        while b"]" not in shown:
            shown += os.read(ours, 200)
        parent.kill()
    os.close(ours), os.close(theirs)
    assert b"/10000000 [" in shown
