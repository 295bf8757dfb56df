"""Commands about large n: expand, check and prove."""

from typing import Any

import click

from . import options as shared
from .options import Command, option

limit_option = option(
    "--limit",
    default="n=inf",
    show_default=True,
    metavar="NAME=POINT",
    help="The variable that moves, and where to.",
)


@click.command(cls=Command)
@click.argument(
    "arguments", nargs=-1, metavar="EXPR [NAME=VALUE]...", shell_complete=shared.complete_names
)
@option(
    "--order",
    type=int,
    default=2,
    show_default=True,
    metavar="K",
    help="Give all terms through n^-K.",
)
@limit_option
@option("--latex", is_flag=True, help="Typeset the terms and the order of the rest.")
@shared.define_option
def expand(
    arguments: tuple[str, ...], order: int, limit: str, latex: bool, define: tuple[str, ...]
) -> None:
    """Derive an expression's large-n expansion, with exact coefficients.

    Variables without values stay as symbols: p and q between 0 and 1, and any other positive.
    Stdout is one expression.

    \b
    Example:
      exactbeta expand "binomial(2*n,n)" --order 2
    """
    from exactbeta.jobs.asymptotics.expansion import expand_given

    expression, given = shared.one_expression(arguments)
    expansion = expand_given(expression, order, given, limit, define)
    click.echo(expansion.latex() if latex else expansion)
    if expansion.omitted is None:
        shared.tell("no term is omitted: this is exact")
    else:
        rest = expansion.latex_error() if latex else f"O({expansion.error})"
        what = "first omitted term" if expansion.is_sharp else "what is omitted is at most"
        shared.tell(f"{what}: {rest}")


@click.command(cls=Command)
@click.argument("claim")
@click.argument("ranges", nargs=-1, metavar="[NAME=GRID | n=LO..inf | LO<=x<=HI]...")
@shared.define_option
def prove(claim: str, ranges: tuple[str, ...], define: tuple[str, ...]) -> int:
    """Prove an inequality for all the values given, or find a counterexample.

    CLAIM uses <, <=, > or >=, and may be a chain. Exit status: 0 proved; 1 false; 3 undecided.

    \b
    Example:
      exactbeta prove "binomial(2*n,n) < 4^n/sqrt(pi*n)" n=1..inf
    """
    from exactbeta.jobs.asymptotics.links import FALSE
    from exactbeta.jobs.asymptotics.prove import prove

    proof = prove(claim, ranges, define=define)
    click.echo(proof)
    return 0 if proof else 1 if proof.verdict == FALSE else 3


@click.command(cls=Command)
@click.argument(
    "arguments", nargs=-1, metavar="EXPR [NAME=GRID]...", shell_complete=shared.complete_names
)
@option("--claim", metavar="EXPR", help="The formula claimed for EXPR.")
@option("--error", metavar="EXPR", help="Its claimed error term, such as 1/n.")
@option("--order", type=int, metavar="K", help="Check EXPR's own expansion through n^-K.")
@limit_option
@option("--little-o", is_flag=True, help="The claim is o(ERROR), and not O(ERROR).")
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
    inconsistent (exit 1) or inconclusive (exit 3). It is proved where there is an expansion,
    and is otherwise evidence from irregular n up to about 1e3000. A grid for n chooses only the
    rows that are shown. Several values of another variable give one table of constants.

    \b
    Example:
      exactbeta check "redundancy(n,p)" p=3/10 --claim "log(pi*n/(2*e))/2" --error 1/n --digits 8
    """
    from exactbeta.formats.writing.files import write_text
    from exactbeta.formats.writing.layouts import format_for
    from exactbeta.jobs.asymptotics.check import cases, check
    from exactbeta.jobs.asymptotics.residuals import constants_table
    from exactbeta.jobs.asymptotics.verdict import INCONCLUSIVE, INCONSISTENT

    expression, grids = shared.one_expression(arguments)
    format = format or (format_for(output) if output else "text")
    each = list(cases(grids, options["define"], options["limit"]))
    if len(each) > 1 and plot:
        raise click.UsageError("a plot takes one value of each variable but n")
    results = [check(expression, case, **shared.with_progress(options)) for case in each]
    shared.tell(*(f"note: {note}" for result in results for note in result.notes if len(each) == 1))
    if plot:
        results[0].plot(plot)
    text = constants_table(results, each, format) if len(each) > 1 else results[0].text(format)
    if output:
        write_text(output, [text])
    else:
        click.echo(text, nl=False)
    if len(each) == 1 and (output or format != "text"):
        click.echo(results[0].conclusion(), nl=False, err=not output)
    verdicts = {result.verdict for result in results}
    return 1 if INCONSISTENT in verdicts else 3 if INCONCLUSIVE in verdicts else 0


COMMANDS = (expand, check, prove)
