"""Commands about single values: eval, posterior, coding, list and cache."""

from typing import Any

import click

from exactbeta.support.errors import InputError, clip, suggestion

from . import options as shared
from .defaults import typed
from .options import Command, option

_prior_help = "A,B or uniform or jeffreys."


@click.command("eval", cls=Command)
@click.argument(
    "arguments", nargs=-1, metavar="EXPR [NAME=VALUE]...", shell_complete=shared.complete_names
)
@shared.define_option
@shared.number_options
@shared.group_option
@shared.exact_options
@option("--latex", is_flag=True, help="Typeset the result.")
@shared.engine_option
@shared.timeout_option
@shared.cache_option
def evaluate(
    arguments: tuple[str, ...],
    define: tuple[str, ...],
    group: int | None,
    exact: bool,
    budget: int,
    latex: bool,
    engine: str,
    timeout: float | None,
    cache: bool,
    **numbers: Any,
) -> None:
    """Print the value of an expression.

    \b
    Example:
      exactbeta eval "cdf(x, 751, 251)" x=0.7 --digits 20
      exactbeta eval "mutual_information(1/2, 1/2)" --exact
    """
    from exactbeta.digits.notation import Notation, whole_number
    from exactbeta.expression.definitions import definitions_of
    from exactbeta.jobs.tables.effects import checked_budget, without_effect
    from exactbeta.running.calculator import Calculator
    from exactbeta.running.columns import Column
    from exactbeta.running.evaluator import Evaluator
    from exactbeta.running.grids import assignments, parse_grids, single_values
    from exactbeta.running.options import running_of

    text, given = shared.one_expression(arguments)
    definitions = definitions_of(define)
    values = single_values(given, definitions, timeout)
    column = Column(text, values, definitions, exact)
    calculator = Calculator.of(running_of({"timeout": timeout, "cache": cache}), engine)
    notation = Notation(**numbers)
    evaluator = Evaluator([column], list(values), notation, calculator, checked_budget(budget))
    for message in without_effect(evaluator, typed(numbers | {"budget": budget}), has_inputs=False):
        raise InputError(message)
    if group is not None and notation.style == "hex":
        raise InputError("--group has no effect with --style hex")
    grids = parse_grids(assignments(given), (), definitions)
    evaluator.check_used(values, (name for grid in grids for name in grid.uses))
    definitions.check_used()
    size = None if group is None else whole_number("the group size", group, 1, 100)
    result = evaluator.cell(column, evaluator.inputs(values)[0])
    if latex or size:
        from exactbeta.formats.writing.layouts import grouped, latex_cell

        result = (
            latex_cell(result, size, column.exact).strip("$") if latex else grouped(result, size)
        )
    shared.note_engine(engine)
    click.echo(result)


@click.command(cls=Command)
@click.argument("heads")
@click.argument("trials")
@option("--prior", default="uniform", show_default=True, help=_prior_help)
@option("--level", default="0.95", show_default=True, help="Mass of the credible intervals.")
@option("--versus", nargs=2, metavar="HEADS TRIALS", help="Compare with another arm.")
@shared.digit_options
@shared.format_option
@shared.plot_option
@shared.engine_option
@shared.timeout_option
@shared.cache_option
def posterior(
    heads: str,
    trials: str,
    prior: str,
    level: str,
    versus: tuple[str, str] | None,
    format: str | None,
    plot: str | None,
    **options: Any,
) -> None:
    """Report what HEADS in TRIALS say about a coin's rate.

    \b
    Example:
      exactbeta posterior 750 1000 --prior jeffreys --digits 6
    """
    from exactbeta.jobs.reports import reports

    text = reports.posterior(heads, trials, prior, level, versus).text(format or "text", **options)
    if plot:
        from exactbeta.jobs.reports.picture import plot_posterior

        other = versus and reports.other_arm(versus, prior)
        plot_posterior(*reports.updated(heads, trials, prior), other, plot)
    shared.note_engine(options["engine"])
    click.echo(text, nl=False)


@click.command(cls=Command)
@click.argument("n")
@click.argument("p")
@option("--heads", metavar="K", help="Add the lengths of one message with K heads.")
@option("--prior", default="jeffreys", show_default=True, help=_prior_help)
@shared.digit_options
@shared.format_option
@shared.engine_option
@shared.timeout_option
@shared.cache_option
def coding(
    n: str, p: str, heads: str | None, prior: str, format: str | None, **options: Any
) -> None:
    """Report the cost of coding N trials without knowing that their rate is P.

    \b
    Example:
      exactbeta coding 128 1/2 --heads 64 --digits 6
    """
    from exactbeta.jobs.reports import reports

    text = reports.coding(n, p, heads, prior).text(format or "text", **options)
    shared.note_engine(options["engine"])
    click.echo(text, nl=False)


@click.command("list")
@click.argument("name", required=False, shell_complete=shared.complete_names)
def list_names(name: str | None) -> None:
    """List the quantities, or describe one.

    \b
    Example:
      exactbeta list redundancy
    """
    from exactbeta.quantities import FUNCTIONS, QUANTITIES

    if name is None:
        width = max(len(entry.signature) for entry in QUANTITIES.values())
        for entry in QUANTITIES.values():
            click.echo(f"{entry.signature:{width}}  {entry.definition.split('. ')[0].rstrip('.')}")
        others = (name for name in FUNCTIONS if name.isidentifier() and name not in QUANTITIES)
        click.echo(f"\nAlso in expressions: + - * / ^ {' '.join(others)}")
        click.echo("[a,b] is a prior, Jeffreys' (1/2,1/2) unless given. Information is in nats.")
        return
    if name not in FUNCTIONS:
        from exactbeta.quantities.foreign import translation

        hint = translation(name) or suggestion(name, FUNCTIONS)
        raise InputError(f"unknown quantity '{clip(name)}'{hint}")
    entry = FUNCTIONS[name]
    click.echo(f"{entry.signature}\n\n{entry.definition}\n")
    for parameter, domain in entry.domains.items():
        default = " (1/2 unless given)" * (entry.has_prior and parameter not in entry.required)
        click.echo(f"  {parameter}: {domain.rule}{default}")


@click.group()
def cache() -> None:
    """Look at the disk cache, or clear it.

    EXACTBETA_CACHE names another folder for it, or is "off".

    \b
    Example:
      exactbeta cache info
    """


@cache.command()
def info() -> None:
    """Show where the cache is and how much it holds.

    \b
    Example:
      exactbeta cache info
    """
    from exactbeta.digits.store import cache_info

    folder, entries, size, limit = cache_info()
    if folder is None:
        click.echo("The cache is off.")
        return
    click.echo(f"folder: {folder}\nentries: {'unknown' if entries is None else entries}")
    click.echo(f"size: {size} bytes\nlimit: {limit} bytes")


@cache.command()
def clear() -> None:
    """Delete the cache's own files.

    \b
    Example:
      exactbeta cache clear
    """
    from exactbeta.digits.store import clear_cache, folder

    clear_cache()
    shared.tell("The cache is off." if folder() is None else f"Cleared {folder()}")


COMMANDS = (evaluate, posterior, coding, list_names, cache)
