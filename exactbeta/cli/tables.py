"""Commands about tables: table, build and verify."""

from typing import Any

import click

from exactbeta.support.errors import ExactBetaError

from . import options as shared
from .defaults import typed
from .options import Command, option


@click.command(cls=Command)
@click.argument(
    "arguments", nargs=-1, metavar="COLUMN... [NAME=GRID]...", shell_complete=shared.complete_names
)
@shared.define_option
@shared.source_options
@shared.layout_options
@option("--pivot", metavar="NAME", help="Run this variable across the top.")
@shared.number_options
@shared.exact_options
@shared.plot_option
@shared.engine_option
@shared.keep_going_option
@shared.parallel_options
@shared.cache_option
def table(
    arguments: tuple[str, ...],
    names: str | None,
    output: str | None,
    format: str | None,
    plot: str | None,
    **options: Any,
) -> int:
    """Tabulate expressions over grids, or over the rows of a file.

    A column is EXPR, "EXPR as LABEL" or exact(EXPR). A grid is exact and includes both ends:
    1,2,5 or 1..100 or 0..1:0.05 or 2^4..2^40:*2, and may use earlier variables (k=0..n).

    \b
    Example:
      exactbeta table redundancy n=10..1e6:*10 p=0,0.1,1/2 --pivot p --digits 8
    """
    from exactbeta.formats.writing.layouts import layout_for
    from exactbeta.jobs.tables.table import table

    layout = shared.take_layout(options)
    layout_for(output, format, **layout)  # before the work, in case it is refused
    options = shared.with_progress({"jobs": None} | typed(options), not output)
    result = table(*shared.partition(arguments), header=names, **options)
    shared.tell(*(f"note: {note}" for note in result.notes))
    result.on_failure = shared.tell
    shared.emit(result, output, format, layout, plot)
    return shared.failure_status(result.failures)


@click.command()
@click.argument("folder", metavar="[DIR]", default="tables", type=click.Path(file_okay=False))
@shared.parallel_options
@shared.cache_option
def build(folder: str, **options: Any) -> None:
    """Generate the tables that DIR/tables.toml lists. DIR is "tables" by default.

    \b
    Example:
      exactbeta build tables
    """
    from exactbeta.jobs.build import build

    build(
        folder,
        on_note=lambda note: shared.tell(f"note: {note}"),
        on_written=lambda path: shared.tell(f"wrote {path}"),
        **shared.with_progress(options),
    )


@click.command()
@click.argument(
    "files", nargs=-1, required=True, metavar="FILE...", type=click.Path(allow_dash=True)
)
@option("--ignore", multiple=True, metavar="COLUMN", help="Pass over a column that was added.")
@shared.engine_option
@shared.parallel_options
def verify(files: tuple[str, ...], **options: Any) -> int:
    """Recompute tables from their own headers, and name each wrong cell or row.

    \b
    Example:
      exactbeta verify tables/beta.csv --engine mpmath
    """
    from exactbeta.jobs.tables.verify import verify

    statuses = set()
    for path in files:
        try:
            result = verify(path, on_message=click.echo, **shared.with_progress(options))
        except ExactBetaError as error:
            shared.tell(f"error: {error}")
            statuses.add(error.exit_code)
            continue
        click.echo(result)
        if not result.ok:
            statuses.add(1 if result.fault_count else 3)
    shared.note_engine(options["engine"])
    return min(statuses, default=0)


COMMANDS = (table, build, verify)
