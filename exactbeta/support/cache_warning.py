"""The one warning that a run may give about its cache, however many processes share the run."""

_first: str | None = None
_silent = False


def report(message: str | None) -> None:
    """Log the first message on the "exactbeta" logger, and drop the rest."""
    global _first
    if _first is None and message is not None:
        _first = message
        if not _silent:
            import logging

            logging.getLogger("exactbeta").warning("warning: %s", message)


def leave_to_parent() -> None:
    global _silent
    _silent = True


def first() -> str | None:
    return _first
