"""Files that are either as they were or complete, whatever stops the process."""

import io
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from exactbeta.support.errors import InputError, clip


def _identity(path: str | os.PathLike[str] | int) -> object:
    """What two names of one ordinary file share. None for a device or a pipe."""
    try:
        found = os.stat(path)
    except OSError:
        return None if isinstance(path, int) else os.path.realpath(path)
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


def check_distinct(source: object, *outputs: str | os.PathLike[str] | None) -> None:
    """Refuse outputs that would overwrite the input or each other. "-" is a standard stream."""
    taken = {}
    if isinstance(source, str | os.PathLike):
        taken[_identity(0 if source == "-" else source)] = "the input"
    for path in outputs:
        if path is not None and (found := _identity(1 if path == "-" else path)) is not None:
            if found in taken:
                name = "standard output" if path == "-" else clip(os.fspath(path), 200)
                raise InputError(f"the output would overwrite {taken[found]}, {name}")
            taken[found] = "another output"


def _open_descriptor(path: str | os.PathLike[str]) -> int | None:
    """The descriptor that a name such as /dev/stdout stands for. The shell has chosen its mode."""
    if match := re.fullmatch(r"/(?:dev|proc/[^/]+)/fd/([0-9]+)", os.path.abspath(path)):
        return int(match[1])
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A stream whose bytes take the place of `path` if the block ends well."""
    try:
        descriptor = _open_descriptor(path)
        if descriptor is not None or (os.path.exists(path) and not os.path.isfile(path)):
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(13, "Permission denied")
        # The long part is written to a file without a name, so a kill leaves nothing behind.
        with tempfile.TemporaryFile(dir=target.parent) as spool:
            yield spool
            spool.seek(0)
            draft = target.with_name(f".exactbeta-{os.urandom(6).hex()}.tmp")
            try:
                with open(draft, "xb") as stream:
                    if target.exists():
                        shutil.copymode(target, draft)
                    shutil.copyfileobj(spool, stream)
                    stream.flush()
                    os.fsync(stream.fileno())
                os.replace(draft, target)
            finally:
                draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {clip(os.fspath(path), 200)}: {error.strerror}") from None


def write_text(path: str | os.PathLike[str], pieces: Iterable[str]) -> None:
    with replacing(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")
        try:
            text.writelines(pieces)
        finally:
            text.detach()
