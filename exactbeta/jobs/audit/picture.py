"""An audit: the share of rows in each band of error, by regime."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from exactbeta.formats.reading.row_file import Path
from exactbeta.formats.writing.canvas import literal_text, panels

# The largest bit length of an error in each band, its label and its colour.
_BANDS = (
    (None, "correctly rounded", "#2c7bb6"),
    (0, "below 1", "#abd9e9"),
    (4, "1 to 16", "#ffe9a0"),
    (10, "16 to 1,024", "#fdae61"),
    (20, "1,024 to a million", "#e34a33"),
    (64, "more, NaN or exception", "#67000d"),
)


def plot_audit(
    histograms: Sequence[tuple[str, Counter[int | None]]], title: str, path: Path | None
) -> Any:
    """A bar for each named count of errors by their bit length, from the top down."""
    bars = histograms[::-1]
    with panels(path, 1) as [axes]:
        starts, below = [0.0] * len(bars), -1
        for top, label, colour in _BANDS:
            sizes = [None] if top is None else range(below + 1, top + 1)
            below = below if top is None else top
            shares = [
                100 * sum(counts[size] for size in sizes) / max(counts.total(), 1)
                for _, counts in bars
            ]
            axes.barh(range(len(bars)), shares, left=starts, color=colour, label=label)
            starts = [start + share for start, share in zip(starts, shares, strict=True)]
        axes.set_yticks(range(len(bars)), [literal_text(name, 24) for name, _ in bars])
        axes.set(xlabel="% of rows", xlim=(0, 100))
        axes.grid(visible=False)
        axes.set_title(literal_text(title, 120), fontsize=10)
        axes.figure.legend(loc="outside lower center", ncols=3, fontsize=8, frameon=False)
    return axes.figure if path is None else None
