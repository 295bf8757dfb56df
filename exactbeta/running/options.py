"""The keywords that the jobs share."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from exactbeta.digits.notation import Notation, whole_number
from exactbeta.support.errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from exactbeta.api.symbols import Expression


class RunOptions(TypedDict, total=False):
    """The keywords of `Running`, for the functions that pass them on."""

    jobs: int | None
    executor: "Executor | None"
    scheduler: str | None
    timeout: float | None
    cache: bool
    progress: bool


class Running(NamedTuple):
    """How to run. None of this can change a digit."""

    jobs: int | None = 1  # None: all cores, once the work repays it
    executor: "Executor | None" = None
    scheduler: str | None = None  # the address of a Dask scheduler
    timeout: float | None = None  # seconds for one value
    cache: bool = True
    progress: bool = False


def check_timeout(seconds: float) -> float:
    if not 1e-6 <= seconds <= 1e8:
        raise InputError(f"the timeout must be from 1e-6 to 1e8 seconds, got {seconds}")
    return seconds


def running_of(options: Mapping[str, Any]) -> Running:
    """From the keywords that a function has not used itself."""
    for name in options.keys() - Running._fields:
        raise TypeError(f"unexpected keyword argument '{name}'")
    running = Running(**options)
    if running.jobs is not None:
        whole_number("jobs", running.jobs, 1, 1024)
    if running.scheduler is not None:
        if options.get("jobs") is not None:
            raise InputError("--jobs has no effect with --scheduler, whose cluster has its workers")
        if running.executor is not None:
            raise InputError("give a scheduler or an executor, not both")
    if running.timeout is not None:
        check_timeout(running.timeout)
    return running


class NumberOptions(TypedDict, total=False):
    """The keywords of `Notation`, for the functions that pass them on."""

    digits: int | None
    decimals: int | None
    float: str | None
    round: str
    style: str | None


class TableOptions(NumberOptions, RunOptions, total=False):
    pass


def split_options(options: TableOptions) -> tuple[Notation, Running]:
    numbers = {key: value for key, value in options.items() if key in Notation.__slots__}
    running = {key: value for key, value in options.items() if key not in numbers}
    return Notation(**numbers), running_of(running)  # type: ignore[arg-type]


def as_list(texts: "Expression | Iterable[Expression]") -> list[str]:
    """Columns, or other texts. Each function is called once, and its text carries its term."""
    from exactbeta.api.symbols import as_text

    listed = [texts] if isinstance(texts, str) or callable(texts) else texts
    return [*map(as_text, listed)]
