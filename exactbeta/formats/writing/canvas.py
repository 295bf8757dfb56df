"""Figures, files, and axes for numbers that no float can hold."""

import io
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from exactbeta.api.real import Real
from exactbeta.formats.reading.row_file import Path
from exactbeta.support.errors import choose, require
from exactbeta.support.literals import number, significand

from .files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

_DOTS = 110  # to the inch
Signed = tuple[int, float]  # a sign, and log10 of the size


def check_target(path: Path) -> str:
    """The picture's format. Called before any long work, so that a mistake shows early."""
    require("matplotlib", "plot")
    extension = os.path.splitext(path)[1].lower()
    return choose("a picture's extension", extension, (".png", ".svg", ".pdf"))[1:]


def _png(figure: "Figure") -> bytes:
    figure.savefig(stream := io.BytesIO(), format="png", dpi=_DOTS)
    return stream.getvalue()


@contextmanager
def panels(path: Path | None, count: int) -> Iterator[Sequence["Axes"]]:
    """Axes side by side, saved to any `path` at the end. No window or global state is used."""
    kind = None if path is None else check_target(path)
    figure = require("matplotlib.figure", "plot").Figure(
        (5.6 * count + 1, 4.4), layout="constrained"
    )
    axes = figure.subplots(1, count, squeeze=False)[0]
    for each in axes:
        each.grid(alpha=0.25)
        each.spines[["top", "right"]].set_visible(False)
    yield axes
    figure._repr_png_ = partial(_png, figure)  # a notebook then shows it without pyplot
    if path is not None:
        with replacing(path) as stream:
            figure.savefig(stream, format=kind, dpi=_DOTS)


def literal_text(text: str, width: int = 70) -> str:
    """Users' text, which matplotlib must not read as mathematics."""
    return (text if len(text) <= width else text[: width - 3] + "...").replace("$", r"\$")


def signed_log(cell: str) -> Signed | None:
    """A printed finite number; None for any other cell."""
    parts = significand(cell)
    if parts is None:
        if cell in ("", "inf", "-inf", "invalid", "refused"):
            return None
        parts = significand(Real(number(cell) or cell).digits(17))
        assert parts is not None
    negative, digits, place = parts
    if not digits:
        return 0, -math.inf
    scale = max(min(place + len(digits), 10**300), -(10**300))
    return -1 if negative else 1, scale + math.log10(float("0." + digits[:17]))


def as_float(value: Signed | None) -> float:
    return math.nan if value is None or value[1] > 300 else value[0] * 10 ** value[1]


def label_powers(axis: "Axis") -> None:
    """Mark an axis of base-10 logarithms with the numbers that they stand for."""
    ticker = require("matplotlib.ticker", "plot")
    axis.set_major_locator(ticker.MaxNLocator(7, integer=True))
    axis.set_major_formatter(ticker.FuncFormatter(lambda x, _: f"$10^{{{x + 0:g}}}$"))


def coordinates(axis: "Axis", values: Sequence[Signed | None]) -> list[float]:
    """Positions on `axis`, which becomes logarithmic if the values are positive and far apart."""
    known = [value for value in values if value is not None]
    sizes = [size for sign, size in known if sign]
    if sizes and all(sign > 0 for sign, _ in known):
        linear = sorted(map(as_float, known))
        is_even = linear[len(linear) // 2] > linear[-1] / 8
        if (max(sizes) - min(sizes) > 2 and not is_even) or abs(max(sizes)) > 300:
            label_powers(axis)
            return [math.nan if value is None else value[1] for value in values]
    return [*map(as_float, values)]
