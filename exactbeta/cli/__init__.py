"""The `exactbeta` command. Each subcommand parses, calls the library, and prints.

The library is imported inside the subcommands, so that `--help` and completion start at once.
"""

import gc
import io
import os
import signal
import sys
from contextlib import AbstractContextManager, nullcontext

import click

from exactbeta import __version__
from exactbeta.support.errors import ExactBetaError

from . import asymptotics, golden, tables, values


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="exactbeta")
def main() -> None:
    """Exact or proven Beta functions and posteriors, and the information and redundancy of a coin.

    Every digit printed is correctly rounded, or the value is refused. Exit status: 0 done;
    1 verify, check, prove or audit found a fault; 2 bad input; 3 not decided within the limits.

    \b
    Example:
      exactbeta eval "redundancy(1e18, 1/3)" --digits 40
    """


for _module in (values, tables, asymptotics, golden):
    for _command in _module.COMMANDS:
        main.add_command(_command)


def _progress() -> AbstractContextManager[None]:
    is_typed_in = "-" in sys.argv and os.isatty(0)
    if is_typed_in or not (sys.stderr and sys.stderr.isatty() and hasattr(os, "fork")):
        return nullcontext()
    from exactbeta.running.progress import showing

    return showing()


def _status() -> int:
    try:
        with main.make_context("exactbeta", sys.argv[1:]) as context, _progress():
            status = main.invoke(context)
        sys.stdout.flush()
        return int(status or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return 2
    except click.ClickException as error:
        message, status = error.format_message(), 2
    except ExactBetaError as error:
        message, status = str(error), error.exit_code
    except MemoryError:
        message, status = "not decided: out of memory", 3
    except OSError as error:
        # Python would try to flush the rest again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        message, status = f"{error.filename or 'cannot write the output'}: {error.strerror}", 2
    click.echo(f"error: {message}", err=True)
    return status


def run() -> None:
    if "_EXACTBETA_COMPLETE" in os.environ:
        main(prog_name="exactbeta")
    gc.set_threshold(50_000)  # imports and tables make many objects and hardly any cycles
    # Python's handler would wait for a long call into C to return. Nothing needs cleaning up:
    # output goes to a nameless file first, the cache is transactional, and workers follow us.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            encoding="utf-8", errors="backslashreplace", newline="\n", write_through=False
        )
    status = _status()
    gc.freeze()  # or Python would search them all for cycles as it exits
    sys.exit(status)
