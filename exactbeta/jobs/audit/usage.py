"""Which of an audit's options go together. One that would have no effect is an error."""

from collections.abc import Collection

from exactbeta.support.errors import InputError

_PRECISIONS = ("--digits", "--decimals", "--per-cell")


def _forbid(given: Collection[str], options: Collection[str], reason: str) -> None:
    for option in options:
        if option in given:
            raise InputError(f"{option} has no effect here: {reason}")


def check_options(given: Collection[str], is_function: bool) -> None:
    """`given` has the names of the options that were used, and "a grid" if there is one."""
    if not is_function and "--search" in given:
        raise InputError("--search calls a function, so it needs MODULE:CALL")
    if "--baseline" in given:
        others = ["--search", "--count", "--seed", "--regime", *["--from", "a grid"] * is_function]
        _forbid(given, others, "--baseline has its own rows")
        _forbid(given, ("--decimal",), "a baseline is of floats")
    if "--decimal" in given:
        _forbid(given, ("--flush-to-zero",), "printed decimals have no subnormal numbers")
    if "--from" in given:
        _forbid(given, ("--count", "--regime"), "the rows come from the file")
        if "--search" not in given:
            _forbid(given, ("--seed",), "the rows come from the file, and there is no --search")
    else:
        _forbid(given, ("--columns",), "it names the columns of a file that is given with --from")
    if "--decimal" in given and ("--float" in given or is_function):
        raise InputError("--decimal is for a file's printed values, and does not go with floats")
    if sum(option in given for option in _PRECISIONS) > ("--decimal" in given):
        raise InputError("--digits, --decimals and --per-cell go with --decimal, one at a time")
    if "--from" in given and not {"--float", "--decimal", "--baseline"} & {*given}:
        raise InputError(
            "say how to read the file, since it changes the answer: --float binary64 if its numbers"
            " are floats, or --decimal if they are exact as printed"
        )
