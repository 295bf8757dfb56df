"""What the subcommands share: options, arguments and printing."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

import click

from exactbeta.support import option_values
from exactbeta.support.limits import BUDGET

if TYPE_CHECKING:
    from exactbeta.formats.writing.layouts import LayoutOptions
    from exactbeta.jobs.tables.table import Table

F = TypeVar("F", bound=Callable[..., object])

_ASSIGNMENT = re.compile(r"\s*\w+\s*=(?!=)")
_SHORT_WITH_VALUE = re.compile(r"-j\d+|-o\S+\.[a-z]+")
_LAYOUT_KEYS = ("group", "header", "comments", "template", "inf", "neg_inf", "latex_labels")


class _Decorator(Protocol):
    def __call__(self, function: F, /) -> F: ...


class Command(click.Command):
    """Takes `-1/2` and `-log(2)` as arguments, and still rejects a mistyped `--option`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        names = {name: option for option in options for name in option.opts}
        shielded, is_value = [], False
        for arg in args:
            is_negative = re.match("-[^-]", arg) and not _SHORT_WITH_VALUE.fullmatch(arg)
            shielded.append(f" {arg}" if is_negative and arg not in names and not is_value else arg)
            is_value = not is_value and arg in names and not names[arg].is_flag
        return super().parse_args(ctx, shielded)

    def invoke(self, ctx: click.Context) -> object:
        source, output, plot = map(ctx.params.get, ("source", "output", "plot"))
        if output == "-":
            ctx.params["output"] = None
        if source or plot:
            from exactbeta.formats.writing.files import check_distinct

            check_distinct(source, output or "-", plot)
        return super().invoke(ctx)


def complete_names(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    from exactbeta.quantities import QUANTITIES

    return [name for name in QUANTITIES if name.startswith(incomplete)]


def _together(*decorators: _Decorator) -> _Decorator:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


option = click.option
FILE = click.Path(dir_okay=False, allow_dash=True)

digit_options = _together(
    option("--digits", type=int, metavar="D", help="Significant digits.  [default: 30]"),
    option("--decimals", type=int, metavar="D", help="Digits after the point."),
    option(
        "--round",
        type=click.Choice(option_values.MODES),
        default="nearest",
        help="Nearest (the default) breaks ties to even; down is toward minus infinity.",
    ),
)
float_option = option(
    "--float",
    type=click.Choice(option_values.FLOAT_FORMATS),
    help="Inputs and values are such floats.",
)
number_options = _together(
    digit_options,
    float_option,
    option("--style", type=click.Choice(option_values.STYLES), help="How floats are written."),
)
engine_option = option(
    "--engine",
    type=click.Choice(option_values.ENGINES),
    default="ball",
    help="Ball (the default) is proven; mpmath is an unproven second opinion.",
)
exact_options = _together(
    option("--exact", is_flag=True, help="Give closed forms in place of digits."),
    option(
        "--budget",
        type=int,
        default=BUDGET,
        metavar="DIGITS",
        help="Size allowed to a closed form.",
    ),
)
define_option = option(
    "--define",
    multiple=True,
    metavar="NAME=EXPR",
    help="Name a piece of the expressions; NAME(ARGS)=EXPR takes arguments.",
)
timeout_option = option(
    "--timeout", type=float, metavar="SECONDS", help="Time allowed to one value."
)
cache_option = option(
    "--no-cache",
    "cache",
    is_flag=True,
    flag_value=False,
    default=True,
    help="Leave the disk cache alone.",
)
spread_options = _together(
    option(
        "-j",
        "--jobs",
        type=int,
        metavar="N",
        help="Processes.  [default: all cores, when the work repays it]",
    ),
    option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
parallel_options = _together(spread_options, timeout_option)
format_option = option(
    "--format",
    type=click.Choice(option_values.TABLE_FORMATS),
    help="[default: text, or the file's extension]",
)
output_option = option("-o", "--output", type=FILE, help="Write this file in place of stdout.")
group_option = option("--group", type=int, metavar="N", help="Set digits in groups of N.")
layout_options = _together(
    output_option,
    format_option,
    group_option,
    option(
        "--no-header",
        "header",
        is_flag=True,
        flag_value=False,
        default=True,
        help="Leave out the header row.",
    ),
    option(
        "--no-comments",
        "comments",
        is_flag=True,
        flag_value=False,
        default=True,
        help="Leave out the provenance.",
    ),
    option(
        "--template",
        metavar="TEXT",
        help="One line for each row, with $name or ${label} for its cells.",
    ),
    option("--latex-labels", is_flag=True, help="Labels are your own LaTeX, and are not escaped."),
    option("--inf", metavar="TEXT", help="How the template spells infinity."),
    option("--neg-inf", metavar="TEXT", help="And minus infinity.  [default: - and --inf]"),
)
source_options = _together(
    option(
        "--from", "source", type=FILE, help="Take rows from a CSV, TSV or JSON file; - is stdin."
    ),
    option(
        "--columns", "names", metavar="A,B,...", help="Name the columns of a file without a header."
    ),
)
sample_options = _together(
    option("--count", type=int, default=1000, show_default=True, help="Rows to sample."),
    option(
        "--seed", type=int, default=0, show_default=True, help="The same seed gives the same rows."
    ),
    option(
        "--regime",
        "regimes",
        multiple=True,
        metavar="NAME",
        help=f"Sample only these: {', '.join(option_values.REGIMES)}.",
    ),
)
keep_going_option = option(
    "--keep-going", is_flag=True, help="Mark and list what fails, and go on."
)


def _check_picture(ctx: click.Context, param: click.Parameter, path: str | None) -> str | None:
    if path is not None:
        from exactbeta.formats.writing.canvas import check_target

        check_target(path)
    return path


plot_option = option(
    "--plot", type=FILE, callback=_check_picture, help="Draw a PNG, SVG or PDF picture."
)


def partition(arguments: Iterable[str]) -> tuple[list[str], list[str]]:
    """The expressions, and the NAME=... arguments."""
    from exactbeta.expression.tokens import check_commas

    expressions, assignments = list[str](), list[str]()
    for argument in arguments:
        check_commas(argument.partition(" as ")[0])
        (assignments if _ASSIGNMENT.match(argument) else expressions).append(argument.strip())
    return expressions, assignments


def one_expression(arguments: Sequence[str]) -> tuple[str, list[str]]:
    expressions, assignments = partition(arguments)
    if len(expressions) != 1:
        hint = "; put quotes around one that has spaces" if expressions else ""
        raise click.UsageError(f"give one expression, got {len(expressions)}{hint}")
    return expressions[0], assignments


def tell(*messages: object) -> None:
    for message in messages:
        click.echo(message, err=True)


def with_progress(options: dict[str, Any], to_stdout: bool = False) -> dict[str, Any]:
    """A bar is shown on a terminal, unless the rows themselves scroll by there."""
    return options | {"progress": sys.stderr.isatty() and not (to_stdout and sys.stdout.isatty())}


def take_layout(options: dict[str, Any]) -> "LayoutOptions":
    """Remove the options that say how a table is written, and return them."""
    return cast("LayoutOptions", {key: options.pop(key) for key in _LAYOUT_KEYS})


def note_engine(engine: str) -> None:
    if engine != "ball":
        tell("note: the mpmath engine's digits are unproven")


def failure_status(failures: dict[int, int]) -> int:
    """2 if any input was bad, otherwise 3 if any value was refused."""
    return min((status for status, count in failures.items() if count), default=0)


def _stream(pieces: Iterable[str]) -> None:
    """Rows that come slowly are passed on one by one, even through a pipe."""
    last = 0.0
    for piece in pieces:
        sys.stdout.write(piece)
        if (now := time.monotonic()) > last + 0.02:
            sys.stdout.flush()
            last = now


def emit(
    table: "Table",
    output: str | None,
    format: str | None,
    layout: "LayoutOptions",
    plot: str | None = None,
) -> None:
    from exactbeta.formats.writing.files import check_distinct, write_text
    from exactbeta.formats.writing.layouts import layout_for, render
    from exactbeta.running.rows import held

    if output is not None:
        check_distinct(table.source, output)
    chosen = layout_for(output, format, **layout)
    if not chosen.comments or chosen.template:
        note_engine(table.evaluator.calculator.engine)
    rows = held(table.long_rows(), "a plotted table") if plot else None
    if plot:
        from exactbeta.jobs.tables.picture import plot_table

        plot_table(table.evaluator, rows or (), len(table.words), plot)
    pieces = render(table.content(rows), chosen)
    if output is None:
        _stream(pieces)
    else:
        write_text(output, pieces)
