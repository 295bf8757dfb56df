"""What an audit found, and its report."""

import json
from collections import Counter
from typing import Any, TypedDict

from flint import arb, fmpq

from exactbeta.digits.notation import Notation
from exactbeta.digits.rounding import Lattice
from exactbeta.formats.reading.row_file import Path
from exactbeta.formats.writing.layouts import JSON_WORDS, Content, Layout, render
from exactbeta.jobs.display import html_text
from exactbeta.kernels.balls import magnitude
from exactbeta.running.evaluator import Evaluator
from exactbeta.support.errors import Refused, choose, clip
from exactbeta.support.literals import literal, spell
from exactbeta.support.work import scope

from .judgement import Judgement, error_ball, packed
from .regressions import Drift

_BITS = 128
_MOST_REGIMES = 100
_TEXTS = "expression", "against", "place", "regime", "worse_regimes"  # of the report's keys
_BALLS = ("_largest", "_squares")


def _figure(error: arb) -> str:
    """An enclosure's correctly rounded leading digits."""
    if not error.is_finite():
        return "inf"
    for extra in (0, 1, -1):  # an exact tie at one length is none at the next
        notation = Notation(decimals=3 + extra) if error < 1e6 else Notation(4 + extra)
        if rounded := notation.lattice.round(error):
            return notation.write(rounded)
    raise Refused("an error's size was not decided")


def _rank(judged: Judgement) -> tuple[bool, bool, arb]:
    return bool(judged.failed), judged.has_slipped, judged.scaled().mid()


def _for_json(data: Any, key: str = "") -> Any:
    if isinstance(data, dict):
        return {name: _for_json(value, name) for name, value in data.items()}
    if isinstance(data, list):
        return [_for_json(item, key) for item in data]
    return data if key in _TEXTS else JSON_WORDS.get(data, data)


ROW_FIGURES = "got", "expected", "error", "condition", "scaled_error"


def row_figures(judged: Judgement) -> list[str]:
    """A line of the file of rows, which a later audit takes as its baseline."""
    if judged.kind != "value":
        return [*judged.inputs, judged.got.partition(":")[0], judged.expected, "nan", "", ""]
    with scope(_BITS):
        balls = error_ball(judged.error), error_ball(judged.condition), judged.scaled()
        figures = [*map(_figure, balls)] if judged.condition else [_figure(balls[0]), "", ""]
    return [*judged.inputs, judged.got, judged.expected, *figures]


class WorstRow(TypedDict):
    place: str
    regime: str | None
    inputs: dict[str, str]
    got: str
    expected: str
    error: str
    baseline_error: str | None
    condition: str | None
    scaled_error: str | None


class Tally:
    """Figures for a set of rows. Errors are strings, since they may exceed any float."""

    def __init__(self) -> None:
        self.rows = self.correct = self.failures = self.nans = self.exceptions = self.skipped = 0
        self.histogram: Counter[int | None] = Counter()  # by about log2 of the error
        self.measured = 0  # rows that have a value on both sides
        self._largest = self._squares = arb(0)

    def __getstate__(self) -> dict[str, object]:
        """Balls do not pickle."""
        return vars(self) | {
            name: packed(vars(self)[name]) if vars(self)[name].is_finite() else None
            for name in _BALLS
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        with scope(_BITS):
            vars(self).update(state | {name: error_ball(state[name]) for name in _BALLS})

    def add(self, judged: Judgement, error: arb) -> None:
        self.rows += 1
        self.correct += judged.correct
        self.failures += bool(judged.failed)
        self.nans += judged.kind == "nan"
        self.exceptions += judged.kind == "exception"
        self.skipped += judged.kind == "skipped"
        if judged.kind == "value":
            self.measured += 1
            self._largest = self._largest.max(error) if self._largest.is_finite() else self._largest
            self._squares += error * error
        if judged.kind != "skipped":
            is_sized = error.is_finite() and not judged.correct
            size = min(max(magnitude(error), 0), 64) if is_sized else 64
            self.histogram[None if judged.correct else size] += 1

    def figures(self) -> dict[str, int | str | None]:
        with scope(_BITS):
            mean_square = self._squares / max(self.measured, 1)
            rms = mean_square.nonnegative_part().sqrt() if self._largest.is_finite() else arb("inf")
            largest, root = (_figure(x) if self.measured else None for x in (self._largest, rms))
        share = Notation(decimals=4)
        rounded = share.lattice.round_exact(fmpq(self.correct, max(self.rows - self.skipped, 1)))
        return {
            "rows": self.rows,
            "correctly_rounded": self.correct,
            "share_correctly_rounded": share.write(rounded),
            "failures": self.failures,
            "nans": self.nans,
            "exceptions": self.exceptions,
            "skipped": self.skipped,
            "max_error": largest,
            "rms_error": root,
        }


class Audit(Tally):
    """The figures over all rows, those by regime, and the worst rows."""

    def __init__(
        self,
        evaluator: Evaluator,
        against: str,
        max_error: fmpq,
        max_scaled_error: fmpq | None,
        keep: int,
        printed: Lattice | None,
        notes: list[str],
    ) -> None:
        super().__init__()
        self.expression, self.against = evaluator.columns[0].expression, against
        self.names, self.allowed, self._keep = evaluator.names, spell(max_error), keep
        self.allowed_scaled = None if max_scaled_error is None else spell(max_scaled_error)
        fmt = evaluator.notation.float
        self.unit = f"ulps of {fmt}" if fmt else "units of the last printed place"
        if printed:
            count = printed.digits or -(printed.least or 0)
            self.unit += f" ({count} {'significant digits' if printed.digits else 'decimals'})"
        if evaluator.columns[0].is_count:
            self.unit, self.allowed, self.allowed_scaled = "counts", "0", None
        self.has_baseline = False
        self._drifts: dict[str, Drift] = {}
        self.borderline: list[str] = []  # rows whose error cannot be told from the limit
        self.regimes: dict[str, Tally] = {}
        self.unjudged = {2: 0, 3: 0}  # rows without a reference or a verdict, by exit code
        self.notes = notes
        self._worst: list[Judgement] = []
        self._missing: list[Judgement] = []  # the first NaNs and exceptions
        self.first_missing: Judgement | None = None

    @property
    def ok(self) -> bool:
        has_faults = self.failures or self.worse_regimes or any(self.unjudged.values())
        return self.measured > 0 and not has_faults

    @property
    def worse_regimes(self) -> list[str]:
        """Those whose errors, taken together, are clearly larger than in the baseline."""
        with scope(_BITS):
            return [name or "all" for name, drift in self._drifts.items() if drift.is_worse]

    def __bool__(self) -> bool:
        return self.ok

    def record(self, judged: Judgement) -> None:
        with scope(_BITS):
            error = error_ball(judged.error)
            self.add(judged, error)
            if judged.earlier:
                self._drifts.setdefault(judged.regime, Drift()).add(judged)
            if judged.failed is None:
                self.unjudged[Refused.exit_code] += 1
                self.borderline.append(judged.place)
            if judged.regime:
                known = judged.regime in self.regimes or len(self.regimes) < _MOST_REGIMES
                self.regimes.setdefault(judged.regime if known else "others", Tally()).add(
                    judged, error
                )
            worst = self._worst
            if judged.correct or judged.kind == "skipped":
                return
            if judged.kind != "value":
                self.first_missing = self.first_missing or judged
                # Those that a baseline excuses must not crowd out those that fail.
                self._missing.append(judged)
                self._missing.sort(key=lambda row: not row.failed)
                del self._missing[self._keep :]
                return
            kept = max(self._keep, 1)  # a search needs one, even if none is shown
            if len(worst) < kept or _rank(judged) > _rank(worst[-1]):
                worst.append(judged)
                worst.sort(key=_rank, reverse=True)
                del worst[kept:]

    def steepest(self) -> Judgement | None:
        """The worst row that has a value."""
        return self._worst[0] if self._worst else None

    def worst(self) -> list[WorstRow]:
        """The rows with the largest scaled errors, then the first NaNs and exceptions."""
        with scope(_BITS):
            return [
                {
                    "place": judged.place,
                    "regime": judged.regime or None,
                    "inputs": dict(zip(self.names, judged.inputs, strict=True)),
                    "got": judged.got,
                    "expected": judged.expected,
                    "error": _figure(error_ball(judged.error))
                    if judged.kind == "value"
                    else judged.kind,
                    "baseline_error": judged.earlier or None,
                    "condition": judged.condition and _figure(error_ball(judged.condition)),
                    "scaled_error": judged.condition and _figure(judged.scaled()),
                }
                for judged in (*self._worst[: self._keep], *self._missing)
            ]

    def data(self) -> dict[str, Any]:
        """Everything, as the JSON report has it."""
        return {
            "expression": self.expression,
            "against": self.against,
            "unit": self.unit,
            "allowed_error": self.allowed,
            "allowed_scaled_error": self.allowed_scaled,
            **self.figures(),
            "unjudged": sum(self.unjudged.values()),
            "regimes": {name: tally.figures() for name, tally in self.regimes.items()},
            "worse_regimes": self.worse_regimes,
            "worst": self.worst(),
        }

    def text(self, format: str = "text") -> str:
        """The report as "text", "markdown" or "json"."""
        if choose("the report's format", format, ("text", "markdown", "json")) == "json":
            return json.dumps(_for_json(self.data()), indent=2) + "\n"
        header = ["regime", "rows", "correctly rounded", "largest error", "RMS error"]
        header += ["failures", "NaNs", "exceptions"]
        keys = ("max_error", "rms_error", "failures", "nans", "exceptions")
        rows = []
        for name, tally in (*self.regimes.items(), ("all", self)):
            figures = tally.figures()
            percent = spell(100 * literal(str(figures["share_correctly_rounded"]))) + "%"
            cells = ("-" if figures[key] is None else str(figures[key]) for key in keys)
            rows.append([clip(name), str(tally.rows), percent, *cells])
        parts = [f"{self.expression} against {self.against}, in {self.unit}\n\n"]
        parts += render(Content(header, rows, texts=1), Layout(format))
        if worst := self.worst():
            titles = {"got": "got", "expected": "expected"}
            titles |= {"baseline_error": "old error"} if self.has_baseline else {}
            titles |= {"error": "error", "condition": "condition", "scaled_error": "scaled"}
            lines = []
            for row in worst:
                found = (str(row.get(key) or "-") for key in titles)
                lines.append([row["place"].rpartition(", ")[2], *row["inputs"].values(), *found])
            header = ["worst rows", *self.names, *titles.values()]
            parts += ["\n", *render(Content(header, lines, texts=1), Layout(format))]
        scaled = f" and a scaled one above {self.allowed_scaled}" * bool(self.allowed_scaled)
        parts.append(
            f"\n{self.failures} of {self.rows - self.skipped} rows fail:"
            f" an error above {self.allowed}{scaled},"
            f" a NaN or an exception{', and worse than the baseline' * self.has_baseline}.\n"
        )
        if worse := self.worse_regimes:
            parts.append(f"Worse than the baseline as a whole: {clip(', '.join(worse), 200)}.\n")
        if self.borderline:
            places = clip("; ".join(self.borderline), 200)
            parts.append(f"Undecided, as the error cannot be told from {self.allowed}: {places}.\n")
        if self.skipped:
            parts.append(f"{self.skipped} more have no value, and none was claimed.\n")
        return "".join(parts)

    def plot(self, path: Path | None = None) -> Any:
        """Draw how the errors are distributed, by regime.

        Without a path, it returns the matplotlib figure.
        """
        from .picture import plot_audit

        tallies = [*self.regimes.items(), ("all", self)]
        histograms = [(name, tally.histogram) for name, tally in tallies]
        return plot_audit(histograms, f"{self.against}\nerrors in {self.unit}", path)

    def __str__(self) -> str:
        return self.text()

    def _reason(self) -> str:
        """Why it is not ok, in one line."""
        if not self.failures and (worse := self.worse_regimes):
            return f"worse than the baseline as a whole: {clip(', '.join(worse), 200)}"
        if not self.failures:
            unjudged = sum(self.unjudged.values())
            return f"{unjudged} rows could not be judged" if unjudged else "no row was measured"
        reason = f"{self.failures} of {self.rows - self.skipped} rows fail"
        for row in self.worst()[:1]:
            inputs = ", ".join(f"{name}={value}" for name, value in row["inputs"].items())
            reason += f"; the worst has an error of {row['error']}, at {inputs}"
        return reason

    def __repr__(self) -> str:
        """pytest shows only the two ends of this, so one that fails starts with the reason."""
        return (self.text() if self.ok else f"{self._reason()}\n\n{self.text()}").rstrip()

    def _repr_html_(self) -> str:
        return html_text(repr(self))
