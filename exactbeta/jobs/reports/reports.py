"""The posterior and coding reports: lists of labelled expressions."""

from collections.abc import Iterator, Sequence, Sized
from typing import NamedTuple, Unpack

from exactbeta.api.beta_distribution import (
    BEATS,
    LOSS,
    OTHERS_LOSS,
    Beta,
    checked_count,
    checked_level,
)
from exactbeta.api.real import Argument, Real
from exactbeta.digits.notation import Notation
from exactbeta.expression import printer
from exactbeta.expression.parser import parse
from exactbeta.expression.terms import Term, bind, operate
from exactbeta.formats.writing.layouts import Content, Layout, render
from exactbeta.jobs.display import html_table
from exactbeta.running.calculator import Calculator
from exactbeta.running.grids import split_items
from exactbeta.running.options import TableOptions, split_options
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, InputError, Refused, clip, suggestion

Prior = str | Beta | Sequence[Argument]
PRIORS = {"uniform": "1,1", "jeffreys": "1/2,1/2"}
_NO_EFFECT = {"jobs", "executor", "scheduler"}
_FOR_DISPLAY = Calculator(most=limits.DISPLAY_WORK)
_SHOWN_DIGITS = 12  # so that a line with both units fits a screen


class Line(NamedTuple):
    label: str
    expression: str
    is_information: bool = False  # in nats, and shown in bits too


def _information(*lines: tuple[str, str]) -> list[Line]:
    return [Line(label, expression, True) for label, expression in lines]


def prior_of(prior: Prior) -> Beta:
    if isinstance(prior, Beta):
        return prior
    shapes = (
        split_items(PRIORS.get(prior.strip().lower(), prior)) if isinstance(prior, str) else prior
    )
    if len(shapes) != 2:
        raise InputError(
            f"the prior must be A,B or uniform or jeffreys, got '{clip(str(prior))}'"
            + suggestion(str(prior), PRIORS)
        )
    return Beta(*shapes)


def _shown(value: Real) -> str:
    return printer.text(value.term)


def _named(beta: Beta) -> str:
    names = [f" ({name})" for name in PRIORS if prior_of(name) == beta]
    return f"Beta({_shown(beta.a)}, {_shown(beta.b)}){''.join(names)}"


def _aligned(rows: list[list[str]]) -> str:
    cells: dict[str, list[str]] = {}
    for label, value, unit, expression in rows:
        cells.setdefault(label, []).append(f"{value} {unit}" if expression else value)
    width = max(map(len, cells))
    first = max(len(values[0]) for values in cells.values() if len(values) > 1)
    return "".join(
        f"{label:{width}}  {values[0]:{first}}  {''.join(values[1:])}".rstrip() + "\n"
        for label, values in cells.items()
    )


class Report:
    """Facts, then labelled values. `report["mean"]` is a Real; information is in nats."""

    def __init__(self, facts: dict[str, str], lines: list[Line], **values: Real) -> None:
        self.facts, self.lines = facts, lines
        self._values = {name: value.term for name, value in values.items()}

    def _term(self, line: Line) -> Term:
        return bind(parse(line.expression, self._values), self._values)

    def __iter__(self) -> Iterator[str]:
        return (line.label for line in self.lines)

    def __getitem__(self, label: str) -> Real:
        return Real(self._term({line.label: line for line in self.lines}[label]))

    def text(
        self, format: str = "text", *, engine: str = "ball", **options: Unpack[TableOptions]
    ) -> str:
        """The report, in any table format. A line that has no value says "undefined"."""
        for name in sorted(options.keys() & _NO_EFFECT):
            raise InputError(f"{name} has no effect on a report, which runs in this process")
        notation, running = split_options(options)
        if notation.float and (notation.digits is not None or notation.decimals is not None):
            raise InputError("float has no effect on a report with digits or decimals")
        rows = self._rows(Calculator.of(running, engine), notation)
        if format != "text":
            header = ["quantity", "value", "unit", "expression"]
            return "".join(render(Content(header, rows, texts=4), Layout(format)))
        return _aligned(rows)

    def _rows(self, calculator: Calculator, notation: Notation) -> list[list[str]]:
        rows = [[label, fact, "", ""] for label, fact in self.facts.items()]
        for line in self.lines:
            for unit in ("bits", "nats") if line.is_information else ("",):
                try:
                    term = operate("bits", self._term(line)) if unit == "bits" else self._term(line)
                    value, expression = calculator.text(term, notation), printer.text(term)
                except DomainError:
                    value, expression = "undefined", ""
                except Refused:
                    if calculator is not _FOR_DISPLAY:
                        raise
                    value, expression = "not computed", ""
                rows.append([line.label, value, unit, expression])
        return rows

    def __repr__(self) -> str:
        return _aligned(self._rows(_FOR_DISPLAY, Notation(_SHOWN_DIGITS))).rstrip()

    def _repr_html_(self) -> str:
        rows = self._rows(_FOR_DISPLAY, Notation(_SHOWN_DIGITS))
        return html_table(["quantity", "value", "unit"], (row[:3] for row in rows), texts=3)

    def __str__(self) -> str:
        return self.text()


def _checked_heads(heads: Argument, trials: Real) -> Real:
    count = checked_count("heads", heads)
    if count > trials:
        raise DomainError(
            f"heads must be at most the number of trials, {clip(_shown(trials))},"
            f" got {clip(_shown(count))}"
        )
    return count


def updated(heads: Argument, trials: Argument, prior: Prior) -> tuple[Beta, Beta]:
    """The prior and the posterior."""
    total = checked_count("trials", trials)
    before, count = prior_of(prior), _checked_heads(heads, total)
    return before, before.update(count, total - count)


def other_arm(versus: Sequence[Argument], prior: Prior) -> Beta:
    if isinstance(versus, str) or not isinstance(versus, Sized) or len(versus) != 2:
        raise InputError(f"versus must be heads and trials, got {clip(repr(versus))}")
    return updated(versus[0], versus[1], prior)[1]


def posterior(
    heads: Argument,
    trials: Argument,
    prior: Prior = "uniform",
    level: Argument = "0.95",
    versus: Sequence[Argument] | None = None,
) -> Report:
    """What `heads` in `trials` say about the rate, and what one more trial would add.

    `versus` is the heads and the trials of another arm, which has the same prior.

    >>> posterior(1, 1)["mean"].exact()
    2/3
    """
    before, after = updated(heads, trials, prior)
    share = checked_level(level)
    percent = f"{_shown(100 * share)}% interval"
    shortest = f"{_shown(100 * share)}% highest-density interval"
    facts = {
        "data": f"heads {_shown(Real(heads))}, trials {_shown(Real(trials))}",
        "prior": _named(before),
        "posterior": _named(after),
    }
    lines = [
        Line("mean", "mean"),
        Line("mode", "mode"),
        Line("median", "median"),
        Line("lower quartile", "quantile(1/4,a,b)"),
        Line("upper quartile", "quantile(3/4,a,b)"),
        Line("standard deviation", "std"),
        Line(f"{percent}, lower end", "quantile((1-level)/2,a,b)"),
        Line(f"{percent}, upper end", "quantile((1+level)/2,a,b)"),
        Line(f"{shortest}, lower end", "hdi_low(level,a,b)"),
        Line(f"{shortest}, upper end", "hdi_high(level,a,b)"),
        Line("chance that the rate exceeds 1/2", "sf(1/2,a,b)"),
        Line("chance of a head next", "predictive(0,0,a,b)"),
        *_information(
            ("entropy of the next trial", "entropy(mean)"),
            ("learnable part (mutual information)", "mutual_information"),
            ("unlearnable part (expected entropy)", "expected_entropy"),
            ("geometric approximation of the learnable part", "geometric_information"),
            ("surprisal of a head", "surprisal(mean(a,b))"),
            ("surprisal of a tail", "surprisal(mean(b,a))"),
            ("information gain from a head", "information_gain(1,a,b)"),
            ("information gain from a tail", "information_gain(0,a,b)"),
        ),
    ]
    values = {"a": after.a, "b": after.b, "level": share}
    if versus is not None:
        other = other_arm(versus, before)
        facts["other arm's posterior"] = _named(other)
        values |= {"c": other.a, "d": other.b}
        lines += [
            Line("other arm's mean", "mean(c,d)"),
            Line("chance that this arm is better", BEATS),
            Line("expected loss of choosing this arm", LOSS),
            Line("expected loss of choosing the other arm", OTHERS_LOSS),
        ]
    return Report(facts, lines, **values)


def coding(
    n: Argument, p: Argument, heads: Argument | None = None, prior: Prior = "jeffreys"
) -> Report:
    """What it costs to code n trials without knowing that their rate is p.

    >>> coding(128, "1/2")["extra cost (redundancy)"].digits(6)
    '2.15180'
    """
    trials, rate, belief = checked_count("n", n), Real(p), prior_of(prior)
    if not 0 <= rate <= 1:
        raise DomainError(f"p must be from 0 to 1, got {clip(_shown(rate))}")
    facts = {"source": f"n = {_shown(trials)}, p = {_shown(rate)}", "prior": _named(belief)}
    if 0 < rate < 1:
        law = "Clarke-Barron", "clarke_barron"
    else:
        rare, common = ("a", "b") if rate == 0 else ("b", "a")
        formula = f"{rare}*log(n) + log_gamma({common}) - log_gamma(a+b)"
        law = "endpoint law", formula if trials else "0/n"
    lines = _information(
        ("expected length, rate known", "n*entropy(p)"),
        ("expected length, rate learned", "expected_code_length"),
        ("extra cost (redundancy)", "redundancy"),
        ("extra cost per trial", "redundancy/n"),
        (f"large-n approximation ({law[0]})", law[1]),
    )
    values = {"n": trials, "p": rate, "a": belief.a, "b": belief.b}
    if heads is not None:
        values["k"] = _checked_heads(heads, trials)
        facts["message"] = f"heads {_shown(values['k'])}"
        lines += _information(
            ("message length, rate known", "known_code_length"),
            ("message length, rate learned", "code_length"),
            ("message length, best in hindsight", "hindsight_code_length"),
            ("message's extra cost (pointwise redundancy)", "pointwise_redundancy"),
            ("message's regret", "regret"),
        )
    return Report(facts, lines, **values)
