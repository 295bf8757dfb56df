"""Checksummed text in a diskcache database that is never trusted and never required.

Any fault is a miss. A damaged database is replaced; an unusable one is left alone for the rest of
the process. Either is reported once, on the "exactbeta" logger.
"""

import hashlib
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import diskcache

from exactbeta.support import limits
from exactbeta.support.cache_warning import report
from exactbeta.support.errors import InputError
from exactbeta.support.work import V

_SETTINGS = diskcache.DEFAULT_SETTINGS | {
    "size_limit": limits.CACHE_BYTES,
    "sqlite_mmap_size": 0,  # a mapped file that is truncated kills its reader
}
_FILES = ("cache.db", "cache.db-wal", "cache.db-shm", "cache.db-journal")
_LONGEST_WAIT = 1.0  # seconds
_NOT_DAMAGE = ("BUSY", "LOCKED", "READONLY", "FULL", "IOERR", "CANTOPEN", "PERM")


class _InlineBytes(diskcache.Disk):  # type: ignore[misc]
    """Stock diskcache unpickles what a row tells it to, and reads and deletes the files named."""

    def get(self, key: object, raw: bool) -> object:
        return key

    def store(self, value: bytes, read: bool, key: object = None) -> tuple[int, int, None, bytes]:
        return 0, diskcache.core.MODE_RAW, None, value

    def fetch(self, mode: int, filename: object, value: object, read: bool) -> object:
        return value if mode == diskcache.core.MODE_RAW and filename is None else b""

    def remove(self, file_path: object) -> None:
        pass


class _Database(diskcache.Cache):  # type: ignore[misc]
    def reset(self, key: str, *value: object, **options: bool) -> object:
        """Stock diskcache turns any row of its settings table into an attribute or a pragma."""
        if key in _SETTINGS:
            return super().reset(key, _SETTINGS[key], **options)
        return super().reset(key, *value, **options) if key in diskcache.core.METADATA else None

    @property
    def _sql(self) -> Callable[..., Any]:
        """Stock diskcache waits a minute for a locked database, whatever its `timeout`."""
        execute = self._con.execute

        def patiently(*statement: object) -> object:
            deadline = time.monotonic() + _LONGEST_WAIT
            while True:
                try:
                    return execute(*statement)
                except sqlite3.OperationalError as error:
                    if "locked" not in str(error):
                        raise
                    if time.monotonic() > deadline:
                        raise TimeoutError("another process keeps it locked") from None
                time.sleep(0.001)

        return patiently


_open: dict[Path, _Database | None] = {}  # None: given up on


@cache
def _folder(setting: str) -> Path | None:
    if setting.lower() == "off":
        return None
    if not setting:
        from platformdirs import user_cache_dir

        setting = user_cache_dir("exactbeta", appauthor=False)
    # A folder of our own, so that another program's cache.db is never taken for ours.
    return Path(setting).expanduser().absolute() / "enclosures"


def folder() -> Path | None:
    """Where the cache is, or None if it is off."""
    return _folder(os.environ.get("EXACTBETA_CACHE", "").strip())


def _close_all() -> None:
    for path, database in list(_open.items()):
        if database is not None:
            del _open[path]
            with suppress(sqlite3.Error):
                database.close()


if hasattr(os, "register_at_fork"):  # an SQLite connection must not cross a fork
    os.register_at_fork(before=_close_all)


def _connect(path: Path) -> _Database:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.mkdir(mode=0o700, exist_ok=True)
    return _Database(str(path), timeout=0, disk=_InlineBytes, **_SETTINGS)


def _remove(path: Path) -> None:
    _close_all()
    for name in _FILES:
        (path / name).unlink(missing_ok=True)


def _use(action: Callable[[_Database], V]) -> V | None:
    """The action's result, or None if the cache is off or fails."""
    path = folder()
    if path is None:
        return None
    for healed in (False, True):
        try:
            if path not in _open:
                _open[path] = _connect(path)
            database = _open[path]
            return None if database is None else action(database)
        except Exception as error:  # a damaged file can make diskcache raise nearly anything
            code = getattr(error, "sqlite_errorname", "").split("_")
            unusable = isinstance(error, OSError | diskcache.Timeout) or {*code} & {*_NOT_DAMAGE}
            if healed or unusable:
                report(f"the cache in {path} cannot be used ({error}); going on without it")
                break
            report(f"the cache in {path} was damaged; starting a new one")
            with suppress(OSError):
                _remove(path)
    _close_all()
    _open[path] = None
    return None


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + b"\0" + payload).digest()


def read(key: str) -> str | None:
    entry = _use(lambda database: database.get(key))
    if entry is None:
        return None
    if isinstance(entry, bytes) and entry[:32] == _checksum(key, entry[32:]):
        return entry[32:].decode(errors="replace")
    report("a damaged entry of the cache is being computed again")
    return None


def write(key: str, text: str) -> None:
    payload = text.encode()
    _use(lambda database: database.set(key, _checksum(key, payload) + payload))
    if len(payload) > 1000:  # a write evicts ten entries at most, and they may be smaller
        _use(lambda database: database.volume() > limits.CACHE_BYTES and database.cull())


class CacheInfo(NamedTuple):
    folder: Path | None  # None if the cache is off
    entries: int | None  # None if it cannot be read
    size: int  # bytes on disk
    limit: int


def cache_info() -> CacheInfo:
    """Where the disk cache is and how much it holds."""
    path = folder()
    if path is None or not (path / _FILES[0]).exists():
        return CacheInfo(path, 0, 0, limits.CACHE_BYTES)
    entries = _use(lambda database: database._sql("SELECT COUNT(*) FROM Cache").fetchone()[0])
    _close_all()
    size = sum((path / name).stat().st_size for name in _FILES if (path / name).exists())
    return CacheInfo(path, entries, size, limits.CACHE_BYTES)


def clear_cache() -> None:
    """Delete the disk cache's files, and nothing else."""
    if (path := folder()) is not None:
        try:
            _remove(path)
        except OSError as error:
            raise InputError(f"cannot clear the cache in {path}: {error.strerror}") from None
        _open.pop(path, None)
