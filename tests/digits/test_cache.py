"""The disk cache, whole and damaged."""

import os
import pickle
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from types import ModuleType

import pytest
from conftest import EXACTBETA, ROOT, process
from processes import wait_for

import exactbeta as xb
from exactbeta.digits import cache, store
from exactbeta.digits.fingerprint import fingerprint
from exactbeta.kernels import binomial
from exactbeta.quantities import QUANTITIES, information
from exactbeta.support import limits

TABLE = ["table", "redundancy", "n=3000..3003", "p=1/3", "--digits", "300", "--jobs", "2"]
DATABASE = Path("cache/enclosures/cache.db")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EXACTBETA_CACHE", str(tmp_path / "cache"))
    yield
    store._close_all()


@pytest.fixture(scope="module")
def expected():
    return process(*TABLE, "--no-cache").out


def sql(statement, *args):
    with closing(sqlite3.connect(DATABASE)) as connection, connection:
        return connection.execute(statement, args).fetchall()


def forbid_computing(monkeypatch):
    for method in ("mean_by_sum", "mean_by_moments", "mean_by_factorials"):
        monkeypatch.setattr(binomial, method, None)
    binomial.MEMO.clear()


def test_a_stored_enclosure_serves_what_it_decides(cli, monkeypatch):
    value = xb.redundancy(3000, "1/3")
    answers = value.digits(280, "up", cache=False), value.decimals(290, cache=False)
    assert not DATABASE.exists()
    assert cli("eval", "redundancy", "n=3e3", "p=2/6", "--digits", 300).status == 0
    forbid_computing(monkeypatch)
    assert (value.digits(280, "up"), value.decimals(290)) == answers
    with pytest.raises(TypeError):
        value.digits(400)
    assert DATABASE.parent.stat().st_mode & 0o077 == 0


def test_cheap_values_never_touch_the_disk():
    assert (
        process("table", "beta", "cdf", "redundancy(9,x)", "a=1..9", "b=2/7", "x=0.3").status == 0
    )
    assert not Path("cache").exists()


def test_verify_and_the_second_engine_do_not_use_it(cli):
    assert cli(*TABLE, "--no-cache", "-o", "t.csv").status == cli("verify", "t.csv").status == 0
    xb.gamma("1/7").digits(3000, engine="mpmath")
    assert not Path("cache").exists()


def test_a_changed_formula_is_not_served_a_stale_value(monkeypatch):
    before = xb.redundancy(3000, "1/3").digits(300)
    edited = {"__name__": information.__name__}
    exec("def entropy(ar, p):\n    return p\n", edited)
    monkeypatch.setitem(QUANTITIES["redundancy"].formula.__globals__, "entropy", edited["entropy"])
    after = xb.redundancy(3000, "1/3").digits(300)
    assert before != after == (xb.expected_code_length(3000, "1/3") - 1000).digits(300)


def loaded(source, **names):
    """A formula that has no source file."""
    module = ModuleType("mine")
    vars(module).update(names)
    exec(source, vars(module))
    return module


def test_the_fingerprint_is_of_the_loaded_code():
    def of(source, **names):
        return fingerprint(loaded(source, **names).f)

    assert of("def f(ar): return ar.pi()") != of("def f(ar): return ar.euler()")
    assert of("def f(x): return x+1") == of('\n\ndef f(x):\n  "Words."\n  return x + 1  # more')
    assert of("def f(x, y=1): return y") != of("def f(x, y=2): return y")
    assert of("def f(x): return C", C=Fraction(1, 2)) != of("def f(x): return C", C=Fraction(1, 3))
    helpers = [loaded(f"def g(x): return g(x) * {k}") for k in (2, 3, 2)]
    first, second, third = (of("def f(x): return other.g(x)", other=each) for each in helpers)
    assert first == third != second


WRAPPED = """
from functools import wraps
def g(x): return x + {}
@wraps(g)
def f(x): return {} * g(x)
"""
PARTIAL = "from functools import partial\ndef g(x, y, z=0): return x {} y\nf = partial(g, {})"


@pytest.mark.parametrize(
    "one, other",
    [
        ("def f(x, y): return x - y", "def f(y, x): return x - y"),
        ("def f(x, y): return y", "def f(x, *y): return y"),
        ("def f(): return lambda x, y: x - y", "def f(): return lambda y, x: x - y"),
        (PARTIAL.format("-", "1"), PARTIAL.format("-", "2")),
        (PARTIAL.format("-", "1"), PARTIAL.format("+", "1")),
        (PARTIAL.format("-", "y=1"), PARTIAL.format("-", "z=1")),
        (PARTIAL.format("-", "None, 1"), PARTIAL.format("-", "1, None")),
        (WRAPPED.format(1, 2), WRAPPED.format(1, 3)),
        (WRAPPED.format(1, 2), WRAPPED.format(2, 2)),
        ("C = (1, 2), 3\ndef f(): return C", "C = 1, (2, 3)\ndef f(): return C"),
        tuple(f"import functools\n@functools.cache\ndef f(): return {k}" for k in (1, 2)),
    ],
)
def test_formulas_that_differ_have_different_fingerprints(one, other):
    first, again, second = (fingerprint(loaded(source).f) for source in (one, one, other))
    assert first == again != second


def test_keys_do_not_read_source_files(monkeypatch):
    terms = [xb.Real(text).term for text in ("pi", "euler", "sin(1)", "cos(1)", "ln(2)", "log(2)")]
    keys = [*map(cache.key_for, terms)]
    for name in ("builtins.open", "linecache.getlines"):
        monkeypatch.setattr(name, None)
    again = [*map(cache.key_for, terms)]
    monkeypatch.undo()
    assert keys == again and len({*keys}) == len(terms)


def test_the_stored_encoding_is_still_read(monkeypatch):
    """If this fails, users lose their caches. Revision 1 keys could name two values."""
    old_key, text = (ROOT / "tests/stored" / "cache_entry.txt").read_text().splitlines()
    value = xb.redundancy(3000, "1/3")
    answer, key = value.digits(290, cache=False), cache.key_for(value.term)
    assert key.partition(":")[0] == "3" != old_key.partition(":")[0]
    store.write(key, text)
    forbid_computing(monkeypatch)
    assert value.digits(290) == answer


class Bomb:
    def __reduce__(self):
        return os.mkdir, ("executed",)


def alter_one_byte():
    for rowid, value in sql("SELECT rowid, value FROM Cache"):
        altered = value[:60] + (b"1" if value[60:61] != b"1" else b"2") + value[61:]
        sql("UPDATE Cache SET value = ? WHERE rowid = ?", altered, rowid)


DAMAGE = {
    "truncated": lambda: os.truncate(DATABASE, 5000),
    "garbage": lambda: DATABASE.write_bytes(b"garbage" * 3000),
    "one byte": alter_one_byte,
    "swapped": lambda: sql("UPDATE Cache SET value = (SELECT value FROM Cache WHERE rowid = 1)"),
    "pickle": lambda: sql("UPDATE Cache SET mode = 4, value = ?", pickle.dumps(Bomb())),
    "outside file": lambda: sql(
        "UPDATE Cache SET mode = 4, value = NULL, filename = ?", os.path.abspath("victim")
    ),
    "no column": lambda: sql("ALTER TABLE Cache DROP COLUMN tag"),
    "settings": lambda: sql(
        "INSERT INTO Settings VALUES ('_directory', '.'), ('disk_x', 1), ('sqlite_query_only', 1)"
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_changes_nothing_and_heals(damage, expected):
    Path("victim").write_bytes(pickle.dumps(Bomb()))
    assert process(*TABLE) == (0, expected, "")
    sql("PRAGMA wal_checkpoint(TRUNCATE)")
    DAMAGE[damage]()
    status, out, err = process(*TABLE)
    assert (status, out) == (0, expected)
    assert err.count("\n") <= 1
    assert not Path("executed").exists() and Path("victim").exists()
    assert process(*TABLE) == (0, expected, "")
    assert "entries: 4" in process("cache", "info").out


def test_a_locked_cache(expected):
    process(*TABLE[:2], "n=2999", *TABLE[3:])
    with closing(sqlite3.connect(DATABASE, isolation_level=None)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        status, out, err = process(*TABLE, timeout=30)
    assert (status, out, err.count("\n")) == (0, expected, 1)
    assert "locked" in err


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and capabilities")
@pytest.mark.parametrize("fault", ["read-only", "full", "a file"])
def test_an_unusable_cache(fault, expected):
    import ctypes

    def restrict():
        if fault == "full":
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        ctypes.CDLL(None).prctl(24, 1)  # drop CAP_DAC_OVERRIDE, so that modes bind root too

    if fault == "a file":
        Path("cache").touch()
    elif fault == "read-only":
        DATABASE.parent.mkdir(0o500, parents=True)
    status, out, err = process(*TABLE, preexec_fn=restrict, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert (status, out, err.count("\n")) == (0, expected, 1)
    assert "cannot be used" in err


def test_eight_writers(expected):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen([*EXACTBETA, *TABLE[:-1], "1"], **pipes) for _ in range(8)]
    for out, err in [writer.communicate(timeout=100) for writer in writers]:
        assert out == expected
        assert err.count("\n") <= 1
    assert sql("SELECT COUNT(*) FROM Cache") == [(4,)]


def test_info_and_clear_on_a_damaged_cache():
    DATABASE.parent.mkdir(parents=True)
    foreign = [Path("cache/cache.db"), DATABASE.with_name("notes.txt")]
    for command in ("info", "clear"):
        for path in (DATABASE, *foreign):
            path.write_text("not a database" * 99)
        assert process("cache", command).status == 0
    assert not DATABASE.exists()
    assert all(path.exists() for path in foreign)


def test_the_size_is_bounded(monkeypatch):
    monkeypatch.setattr(limits, "CACHE_BYTES", 400_000)
    monkeypatch.setitem(store._SETTINGS, "size_limit", 400_000)
    for index in range(1500):
        store.write(str(index), "x" * (30_000 if index % 50 == 0 else 500))
    assert store.read("0") is None and store.read("1499")
    assert xb.cache_info().size < 500_000


def test_a_rerun_reuses_what_was_computed(start, tmp_path, monkeypatch):
    monkeypatch.setenv("EXACTBETA_CACHE", str(tmp_path))
    parent = start(*EXACTBETA, "table", "sum(floor(k/3), k=1..n)", "n=9000,1e8", "-o", "t.csv")
    wait_for(lambda: xb.cache_info().entries)
    parent.kill()
    stored = cache.load(cache.key_for(xb.Real("sum(floor(k/3), k=1..9000)").term))
    assert stored == sum(k // 3 for k in range(9001))
