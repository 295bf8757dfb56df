"""Commands about large n: expand and check."""

from typing import Any

import click

from exactbeta.support.option_values import LAWS

from . import options as shared
from .options import Command, option


@click.command(cls=Command, epilog=f"Laws: {', '.join(LAWS)}.")
@click.argument(
    "arguments", nargs=-1, metavar="LAW [NAME=VALUE]...", shell_complete=shared.complete_names
)
@option(
    "--order",
    type=int,
    default=2,
    show_default=True,
    metavar="K",
    help="Give all terms through n^-K.",
)
@option("--latex", is_flag=True, help="Typeset the terms and the order of the rest.")
def expand(arguments: tuple[str, ...], order: int, latex: bool) -> None:
    """Derive a law's large-n expansion, with exact coefficients.

    Give p or leave it as a symbol; a and b set the prior. Stdout is one expression.

    \b
    Example:
      exactbeta expand redundancy --order 2
    """
    from exactbeta.jobs.asymptotics.expansion import expand_given

    law, given = shared.one_expression(arguments)
    expansion = expand_given(law, order, given)
    click.echo(expansion.latex() if latex else expansion)
    if expansion.omitted is None:
        shared.tell("no term is omitted: this is exact")
    else:
        rest = expansion.latex_error() if latex else f"O({expansion.error})"
        shared.tell(f"first omitted term: {rest}")


@click.command(cls=Command)
@click.argument(
    "arguments", nargs=-1, metavar="EXPR [NAME=GRID]...", shell_complete=shared.complete_names
)
@option("--claim", metavar="EXPR", help="The formula claimed for EXPR.")
@option("--error", metavar="EXPR", help="Its claimed error term, such as 1/n.")
@option("--order", type=int, metavar="K", help="EXPR is a law: check its expansion through n^-K.")
@shared.define_option
@shared.digit_options
@shared.output_option
@shared.format_option
@shared.plot_option
@shared.parallel_options
@shared.cache_option
def check(
    arguments: tuple[str, ...],
    output: str | None,
    format: str | None,
    plot: str | None,
    **options: Any,
) -> int:
    """Set a claim EXPR = CLAIM + O(ERROR) against certified values, as n grows.

    The verdict is consistent and sharp, consistent but not sharp, bounded and oscillating,
    inconsistent (exit 1) or inconclusive (exit 3). It is evidence from irregular n up to about
    1e3000. A grid for n chooses only the rows that are shown.

    \b
    Example:
      exactbeta check "redundancy(n,p)" p=3/10 --claim "log(pi*n/(2*e))/2" --error 1/n --digits 8
    """
    from exactbeta.formats.writing.files import write_text
    from exactbeta.formats.writing.layouts import format_for
    from exactbeta.jobs.asymptotics.check import cases, check
    from exactbeta.jobs.asymptotics.verdict import INCONCLUSIVE, INCONSISTENT

    expression, grids = shared.one_expression(arguments)
    format = format or (format_for(output) if output else "text")
    each = list(cases(grids, options["define"]))
    if len(each) > 1 and (plot or output or format != "text"):
        raise click.UsageError("a file, a format or a plot takes one value of each variable but n")
    verdicts = set()
    for index, case in enumerate(each):
        result = check(expression, case, **shared.with_progress(options))
        verdicts.add(result.verdict)
        shared.tell(*(f"note: {note}" for note in result.notes))
        if plot:
            result.plot(plot)
        if output:
            write_text(output, [result.text(format)])
        else:
            click.echo("\n" * bool(index) + result.text(format), nl=False)
        if output or format != "text":
            click.echo(result.conclusion(), nl=False, err=not output)
    return 1 if INCONSISTENT in verdicts else 3 if INCONCLUSIVE in verdicts else 0


COMMANDS = (expand, check)
