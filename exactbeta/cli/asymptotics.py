"""Commands about large n: expand, check and prove."""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from exactbeta.support.errors import InputError

from . import options as shared
from .options import Command, option

if TYPE_CHECKING:  # the library loads inside the commands, so that --help starts at once
    from exactbeta.jobs.asymptotics.residuals import Check

_FOR_ONE_CHECK = "digits", "decimals", "round", "plot"  # a table of checks shows no rows

timeout_option = option("--timeout", type=float, metavar="SECONDS", help="Time allowed in all.")
limit_option = option(
    "--limit",
    default="n=inf",
    show_default=True,
    metavar="NAME=POINT",
    help="The variable that moves, and where to. x=0+ and x=0- choose a side.",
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
@timeout_option
def expand(
    arguments: tuple[str, ...],
    order: int,
    limit: str,
    latex: bool,
    define: tuple[str, ...],
    timeout: float | None,
) -> None:
    """Derive an expression's large-n expansion, with exact coefficients.

    Variables without values stay as symbols: p and q between 0 and 1, and any other positive.
    Stdout is one expression.

    \b
    Example:
      exactbeta expand "binomial(2*n,n)" --order 2
    """
    from exactbeta.jobs.asymptotics.expansion import expand_given
    from exactbeta.running.calculator import within

    expression, given = shared.one_expression(arguments)
    expansion = within(timeout, expand_given, expression, order, given, limit, define)
    click.echo(expansion.latex() if latex else expansion)
    if expansion.omitted is None:
        shared.tell("no term is omitted: near the limit this is exact")
    else:
        rest = expansion.latex_error() if latex else f"O({expansion.error})"
        what = "first omitted term" if expansion.is_sharp else "what is omitted is at most"
        shared.tell(f"{what}: {rest}")
    if expansion.symbols or expansion.is_whole or expansion.limit.point is not None:
        shared.tell(f"this holds {expansion.domain}")


@click.command(cls=Command)
@click.argument("claim")
@click.argument("ranges", nargs=-1, metavar="[NAME=GRID | n=LO..inf | LO<=x<=HI | x>LO]...")
@option("--latex", is_flag=True, help="Write the lemma and the account of its proof.")
@shared.define_option
@timeout_option
def prove(
    claim: str, ranges: tuple[str, ...], latex: bool, define: tuple[str, ...], timeout: float | None
) -> int:
    """Prove an inequality for all the values given, or find a counterexample.

    CLAIM is a condition, such as A < B <= C. Exit status: 0 proved; 1 false; 3 undecided.

    \b
    Example:
      exactbeta prove "binomial(2*n,n) < 4^n/sqrt(pi*n)" n=1..inf
    """
    from exactbeta.jobs.proofs.links import FALSE
    from exactbeta.jobs.proofs.prove import prove

    proof = prove(claim, ranges, define=define, timeout=timeout)
    click.echo(proof.latex() if latex else proof)
    return 0 if proof else 1 if proof.verdict == FALSE else 3


def _checks(
    expression: str, grids: list[str], for_one: list[str], options: dict[str, Any]
) -> tuple[list[dict[str, str]], list["Check"]]:
    """Each case and its check. `for_one` are the options given that need a single case."""
    from exactbeta.expression.definitions import definitions_of
    from exactbeta.jobs.asymptotics.check import cases, check

    options = options | {"define": definitions_of(options["define"])}  # so that all uses count
    each = cases(grids, options["define"], options["limit"])
    if len(each) > 1 and for_one:
        raise InputError(
            f"--{for_one[0]} is for the rows of one check, and has no effect on a table of checks;"
            " give one value of each variable but the limit's"
        )
    return each, [check(expression, case, **options) for case in each]


@click.command(cls=Command)
@click.argument(
    "arguments", nargs=-1, metavar="EXPR [NAME=GRID]...", shell_complete=shared.complete_names
)
@option("--claim", metavar="EXPR", help="The formula claimed for EXPR.")
@option("--error", metavar="EXPR", help="Its claimed error term, such as 1/n.")
@option("--order", type=int, metavar="K", help="Check EXPR's own expansion through n^-K.")
@limit_option
@option("--little-o", is_flag=True, help="The claim is o(ERROR), and not O(ERROR).")
@option("--accept-evidence", is_flag=True, help="Exit with 0 or 1 on evidence too, and not with 3.")
@shared.define_option
@shared.digit_options
@shared.output_option
@shared.format_option
@shared.plot_option
@shared.spread_options
@timeout_option
@shared.cache_option
def check(
    arguments: tuple[str, ...],
    output: str | None,
    format: str | None,
    plot: str | None,
    timeout: float | None,
    **options: Any,
) -> int:
    """Set a claim EXPR = CLAIM + O(ERROR) against certified values, as n grows.

    The verdict is proved where there is an expansion, and is otherwise evidence from irregular n
    up to about 1e3000. Exit status: 0 proved; 1 disproved; 3 evidence only, or inconclusive.
    A grid for n chooses the rows. Several values of another variable give one table of constants.

    \b
    Example:
      exactbeta check "redundancy(n,p)" p=3/10 --claim "log(pi*n/(2*e))/2" --error 1/n --digits 8
    """
    from exactbeta.formats.writing.files import write_text
    from exactbeta.formats.writing.layouts import format_for
    from exactbeta.jobs.asymptotics.residuals import constants_table
    from exactbeta.running.calculator import within

    expression, grids = shared.one_expression(arguments)
    format = format or (format_for(output) if output else "text")
    source = click.get_current_context().get_parameter_source
    for_one = [name for name in _FOR_ONE_CHECK if source(name) is not ParameterSource.DEFAULT]
    options = shared.with_progress(options)
    each, results = within(timeout, _checks, expression, grids, for_one, options)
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
    return min({result.status for result in results} - {0}, default=0)


COMMANDS = (expand, check, prove)
