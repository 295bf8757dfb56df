"""Commands for other projects: golden and audit."""

from typing import Any

import click

from . import options as shared
from .defaults import typed
from .options import Command, option


@click.command(cls=Command)
@click.argument(
    "arguments", nargs=-1, metavar="COLUMN... [NAME=GRID]...", shell_complete=shared.complete_names
)
@shared.define_option
@shared.sample_options
@shared.layout_options
@shared.number_options
@shared.engine_option
@shared.parallel_options
@shared.cache_option
def golden(
    arguments: tuple[str, ...], output: str | None, format: str | None, **options: Any
) -> None:
    """Sample hard inputs, and give values that are right to the last bit.

    Inputs and values are binary64 unless --float says otherwise; --digits gives longer values for
    the same inputs. A grid pins a variable (a=1/2), lists its values, or bounds it (a=1..100).

    \b
    Example:
      exactbeta golden cdf --count 8 --seed 1 --format csv
    """
    from exactbeta.formats.writing.layouts import layout_for
    from exactbeta.jobs.golden.golden import golden

    layout = shared.take_layout(options)
    layout_for(output, format, **layout)  # before the work, in case it is refused
    options = shared.with_progress({"jobs": None} | typed(options))
    table = golden(*shared.partition(arguments), **options)
    shared.emit(table, output, format, layout)


@click.command(cls=Command)
@click.argument(
    "arguments", nargs=-1, metavar="[EXPR] [NAME=GRID]...", shell_complete=shared.complete_names
)
@option(
    "--against",
    required=True,
    metavar="COLUMN|MODULE:CALL",
    help="A column of the file, or a Python function.",
)
@shared.define_option
@shared.source_options
@shared.float_option
@option("--decimal", is_flag=True, help="Inputs and values are exact as printed.")
@option("--digits", type=int, metavar="D", help="The column has D significant digits.")
@option("--decimals", type=int, metavar="D", help="The column has D digits after the point.")
@option("--per-cell", is_flag=True, help="Each cell of the column has a precision of its own.")
@option("--max-error", default="1", show_default=True, metavar="U", help="A larger error fails.")
@option("--max-scaled-error", metavar="U", help="But only if, over the condition, it is above U.")
@option("--flush-to-zero", is_flag=True, help="Let 0 stand for a subnormal value.")
@option(
    "--worst", type=int, default=10, show_default=True, help="How many of the worst rows to show."
)
@option("--rows", metavar="FILE", help="Write every row's figures.")
@option("--baseline", metavar="FILE", help="Fail only where it is worse than in such a file.")
@option("--search", type=int, default=0, metavar="N", help="Spend N more calls near the worst row.")
@shared.sample_options
@option("--format", type=click.Choice(["text", "markdown", "json"]), default="text")
@shared.plot_option
@shared.keep_going_option
@shared.parallel_options
@shared.cache_option
def audit(
    arguments: tuple[str, ...],
    against: str,
    names: str | None,
    format: str,
    plot: str | None,
    keep_going: bool,
    **options: Any,
) -> int:
    """Judge someone's table or Python function against EXPR.

    Errors are in ulps under --float, and in units of the column's last place under --decimal; a
    file needs one of the two. Exit 1 if an error passes --max-error or a value is NaN.

    \b
    Example:
      exactbeta audit "log_gamma(x)" x=3..100 --against "math:lgamma(x)" --count 100 --max-error 10
    """
    from exactbeta.jobs.audit.audit import audit
    from exactbeta.jobs.audit.calls import known_call

    if not shared.partition(arguments)[0]:
        known, against = known_call(against)
        arguments = (known, *arguments)
    expression, grids = shared.one_expression(arguments)
    from exactbeta.formats.writing.files import check_distinct

    check_distinct(options["baseline"], plot)
    check_distinct(options["source"], options["rows"], plot)
    options |= typed({name: options.pop(name) for name in ("count", "seed")})
    on_failure = shared.tell if keep_going else None
    result = audit(
        expression,
        against,
        grids,
        header=names,
        on_failure=on_failure,
        **shared.with_progress(options),
    )
    shared.tell(*(f"note: {note}" for note in result.notes))
    if plot:
        result.plot(plot)
    click.echo(result.text(format), nl=False)
    faults = result.failures + len(result.worse_regimes)
    return shared.failure_status({1: faults, **result.unjudged})


COMMANDS = (golden, audit)
