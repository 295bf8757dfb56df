"""Signals, dead workers, pools and clusters, with real processes."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from conftest import EXACTBETA, process
from processes import busy_workers, is_running, wait_for

import exactbeta as xb

# Each cell is one call into C that lasts for minutes.
ENDLESS = ["table", "digamma(x)", "x=1/7,1/9,1/11", "--digits", "200000"]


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


def test_a_closed_pipe(start):
    args = ["table", "gamma", "x=1..1e9", "--format", "csv", "--jobs", 2]
    parent = start(*EXACTBETA, *args, stdout=subprocess.PIPE)
    assert parent.stdout.readline() == "# exactbeta table: 1\n"
    workers = psutil.Process(parent.pid).children()
    parent.stdout.close()
    assert (parent.wait(timeout=30), parent.stderr.read()) == (141, "")
    assert len(workers) == 2 and not any(map(is_running, workers))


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
