"""A check: the residual beside the claimed error term, and their ratio."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from exactbeta.formats.reading.row_file import Path
from exactbeta.formats.writing.canvas import (
    as_float,
    label_powers,
    literal_text,
    panels,
    signed_log,
)


class Plotted(NamedTuple):
    """What a picture shows of a check. The numbers that may pass a float's range are text."""

    summary: str
    along: str  # the variable that grows
    error: str  # the claimed error term
    points: Sequence[tuple[float, str]]  # ln n, and residual/error
    error_sizes: Sequence[str]
    constant: str | None  # the limit of residual/error, if it is known


def plot_check(check: Plotted, path: Path | None) -> Any:
    xs = [log_n / math.log(10) for log_n, _ in check.points]
    ratios = [signed_log(ratio) or (0, -math.inf) for _, ratio in check.points]
    errors = [(signed_log(size) or (0, -math.inf))[1] for size in check.error_sizes]
    sizes = [size if sign else math.nan for sign, size in ratios]
    with panels(path, 2) as [left, right]:
        left.figure.suptitle(literal_text(check.summary, 120), fontsize=10)
        residuals = [size + error for size, error in zip(sizes, errors, strict=True)]
        left.plot(xs, residuals, "o-", markersize=3, label="|value - claim|")
        left.plot(
            xs, errors, "--", color="gray", label=literal_text(f"claimed error, {check.error}", 45)
        )
        left.set_ylabel("residual")
        left.legend(frameon=False)
        label_powers(left.yaxis)
        finite = [size for size in sizes if size == size]
        if finite and (max(finite) - min(finite) > 3 or abs(finite[-1]) > 300):
            right.plot(xs, sizes, "o-", markersize=3)
            right.set_ylabel("|residual / error|")
            label_powers(right.yaxis)
        else:
            right.plot(xs, [*map(as_float, ratios)], "o-", markersize=3)
            right.set_ylabel("residual / error")
            right.ticklabel_format(axis="y", useOffset=False)
            if check.constant:
                right.axhline(as_float(signed_log(check.constant)), linestyle=":", color="gray")
        for axes in (left, right):
            axes.set_xlabel(literal_text(check.along, 45))
            label_powers(axes.xaxis)
    return left.figure if path is None else None
