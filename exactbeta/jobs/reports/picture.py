"""Prior and posterior: densities beside cumulative laws."""

from fractions import Fraction

from exactbeta.api.beta_distribution import Beta
from exactbeta.api.real import Real
from exactbeta.formats.reading.row_file import Path
from exactbeta.formats.writing.canvas import panels

_POINTS = 301


def _window(belief: Beta) -> tuple[Real, Real]:
    """All of [0,1], or for a spike the part that holds it."""
    mean, width = belief.mean(), 5 * belief.std()
    if width > Fraction(1, 6) or min(float(belief.a), float(belief.b)) < 0.05:
        return Real(0), Real(1)
    far = "0.9995" if mean < Fraction(1, 2) else "0.0005"
    ends = sorted((mean - width, mean + width, belief.quantile(far)))
    return max(ends[0], Real(0)), min(ends[-1], Real(1))


def plot_posterior(prior: Beta, posterior: Beta, other: Beta | None, path: Path) -> None:
    curves = [("prior", prior, "--"), ("posterior", posterior, "-")]
    curves += [("other arm", other, "-")] if other else []
    lows, highs = zip(*(_window(belief) for _, belief, _ in curves[1:]), strict=True)
    low, high = min(lows), max(highs)
    # Floats cannot tell the points of a very narrow window apart, so the axis is then shifted.
    origin = Real(0)
    label = "rate"
    if high - low < high / 10**4:
        origin = Real(1) if high == 1 else posterior.mean()
        label = "rate - 1" if high == 1 else f"rate - posterior mean (about {origin.digits(6)})"
    rates = [low + (high - low) * Fraction(i, _POINTS - 1) for i in range(_POINTS)]
    xs = [float(rate - origin) for rate in rates]
    with panels(path, 2) as [left, right]:
        tops = []
        for name, belief, style in curves:
            shapes = (repr(float(shape)).removesuffix(".0") for shape in (belief.a, belief.b))
            text = f"{name} Beta({', '.join(shapes)})"
            densities = [float(belief.pdf(rate)) for rate in rates]
            left.plot(xs, densities, style, label=text)
            right.plot(xs, [float(belief.cdf(rate)) for rate in rates], style, label=text)
            # A pole would flatten everything else, so its last stretch runs off the top.
            edge = 0 if max(densities) < float("inf") else _POINTS // 50
            tops.append(min(max(densities[edge : _POINTS - edge]), 1e300))
            if belief is not prior:
                heights = [min(density, 2 * tops[-1]) for density in densities]
                left.fill_between(xs, heights, alpha=0.12, color=f"C{len(tops) - 1}")
        left.set(ylabel="density", ylim=(0, 1.12 * max(*tops[1:], min(tops[0], 3 * tops[1])) or 1))
        right.set(ylabel="cumulative probability", ylim=(-0.02, 1.02))
        for axes in (left, right):
            axes.set(xlabel=label, xlim=(xs[0], xs[-1]) if xs[0] < xs[-1] else None)
            axes.locator_params(axis="x", nbins=6)
        left.figure.legend(
            *left.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False
        )
