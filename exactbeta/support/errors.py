"""The errors that exactbeta raises, and helpers for wording them."""

import shlex
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Any


class ExactBetaError(Exception):
    """Base of every error that exactbeta raises on purpose."""

    exit_code = 2


class InputError(ExactBetaError, ValueError):
    """An expression, option, grid or file is malformed or past a limit."""


class UnboundVariable(InputError):
    """An expression uses a variable that has no value."""


class DomainError(InputError):
    """The expression is well formed but has no value at these arguments."""


class Refused(ExactBetaError, ArithmeticError):
    """The value exists but was not decided within the limits."""

    exit_code = 3


class NoClosedForm(Refused):
    """No closed form is known, or it would pass the size budget."""


class NoExpansion(Refused):
    """A part of an expression has no expansion in powers and logarithms that is known."""


class NoModel(Refused):
    """A part of an expression has no bound over any range, however narrow."""


class Swings(NoExpansion):
    """A part without a series, such as a sine, matters too far out for a total to be had."""

    def __init__(self, message: str = "") -> None:
        super().__init__(message or "not decided: a bounded part, such as a sine, keeps swinging")


class Wide(NoExpansion):
    """A sign or a size does not hold over all of a parameter's cell. It may over a part."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message or "not decided: a coefficient's sign changes with the other variable"
        )


class Unresolved(Refused):
    """This precision cannot settle a sign or a branch. The rounding loop retries."""


class Stopped(Refused):
    """A worker process ended in the middle of a call."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(message)
        self.reason = reason


def located(error: ExactBetaError, place: str) -> ExactBetaError:
    """The same kind of error, saying where it arose."""
    return type(error)(f"{place}: {error}")


def clip(text: str, width: int = 60) -> str:
    """Users' text made safe for a one-line message."""
    if len(text) > width:
        text = f"{text[: width - 15]}...{text[-12:]}"
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def suggestion(name: str, known: Iterable[str]) -> str:
    """A "did you mean" clause to append to a message, or nothing."""
    from difflib import get_close_matches

    close = get_close_matches(name[:100].lower(), list(known), n=1, cutoff=0.65)
    return f"; did you mean '{clip(close[0])}'?" if close else ""


def choose(what: str, value: object, known: Iterable[str]) -> str:
    """`value` if it is one of `known`; otherwise an error that lists them."""
    names = list(known)
    if not isinstance(value, str) or value not in names:
        raise InputError(
            f"{what} must be one of {', '.join(names)}, got '{clip(str(value))}'"
            + suggestion(str(value), names)
        )
    return value


def require(module: str, extra: str) -> Any:
    """An optional dependency, or an error with the command that installs it."""
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise InputError(
            f"this needs the '{extra}' extra; install it with:"
            f" {shlex.quote(sys.executable)} -m pip install {package}"
        ) from None


def bug(what: str) -> Refused:
    """For two of our own results that cannot both be right."""
    return Refused(f"not decided: {what}. This is a fault in exactbeta; please report it")


def reason_of(error: Exception) -> str:
    """The message of a refusal, as a clause of a longer one."""
    return str(error).replace("not decided: ", "")
