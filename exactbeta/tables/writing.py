"""Files that are either as they were or complete, whatever stops the process."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..errors import InputError, clip


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A stream whose bytes take the place of `path` if the block ends well."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
            with open(path, "wb") as stream:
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
        stream.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
