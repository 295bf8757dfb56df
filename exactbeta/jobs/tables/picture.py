"""A table's columns against one of its variables."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from exactbeta.formats.reading.row_file import Path
from exactbeta.formats.writing.canvas import coordinates, literal_text, panels, signed_log
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.rows import held
from exactbeta.support.errors import InputError

if TYPE_CHECKING:
    from matplotlib.lines import Line2D

_MOST_CURVES = 60


def plot_table(
    evaluator: Evaluator, rows: Iterable[list[str]], skip: int, path: Path | None
) -> Any:
    """One curve for each column and each combination of the variables that vary less."""
    table = [row[skip:] for row in held(rows, "a plotted table")]
    names, columns = evaluator.names, evaluator.columns
    distinct = [len({row[i] for row in table}) for i in range(len(names))]
    if max(distinct, default=0) < 2:
        raise InputError("a plot needs a variable with at least two values")
    along = distinct.index(max(distinct))
    # A variable that follows the one along the axis, as p=3/n does, makes no curves of its own.
    others = [
        i
        for i in range(len(names))
        if len({(row[along], row[i]) for row in table}) > distinct[along]
    ]
    curves: dict[str, list[int]] = {}
    for index, row in enumerate(table):
        curves.setdefault(", ".join(f"{names[i]}={row[i]}" for i in others), []).append(index)
    if len(curves) * len(columns) > _MOST_CURVES:
        raise InputError(f"a plot must have at most {_MOST_CURVES} curves; use fewer values")
    with panels(path, 1) as [axes]:
        xs = coordinates(axes.xaxis, [signed_log(row[along]) for row in table])
        ys = coordinates(axes.yaxis, [signed_log(c) for row in table for c in row[len(names) :]])
        lines: list[Line2D] = []
        labels: list[str] = []
        for offset, column in enumerate(columns):
            for given, indexes in curves.items():
                indexes.sort(key=xs.__getitem__)
                points = [xs[i] for i in indexes], [ys[i * len(columns) + offset] for i in indexes]
                style = ("-", "--", ":")[len(lines) // 10 % 3]
                lines += axes.plot(*points, style, marker="." if len(indexes) < 50 else "")
                labels.append(
                    literal_text(
                        ", ".join(filter(None, [column.label * (len(columns) > 1), given]))
                    )
                )
        axes.set_xlabel(names[along])
        if len(columns) == 1:
            axes.set_ylabel(literal_text(columns[0].label, 50))
        if len(lines) > 1:
            axes.figure.legend(
                lines,
                labels,
                loc="outside right upper",
                fontsize=8,
                frameon=False,
                ncols=1 + len(lines) // 25,
            )
    return axes.figure if path is None else None
