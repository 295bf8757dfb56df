"""`prove`: an inequality over grids, and over one or two ranges of real or whole numbers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from flint import fmpq

from exactbeta.api.condition import Condition, truth_of
from exactbeta.api.symbols import as_text
from exactbeta.digits.decide import as_rational
from exactbeta.expression import printer
from exactbeta.expression.clauses import Clause
from exactbeta.expression.definitions import definitions_of
from exactbeta.expression.sheets import finite
from exactbeta.expression.terms import Term, bind, operate, substitute, variables
from exactbeta.jobs.display import html_text
from exactbeta.running.calculator import within
from exactbeta.running.grids import Grids, assignments
from exactbeta.support.errors import DomainError, InputError, clip, located

from .claims import read_claim
from .domain import Domain
from .links import FALSE, PROVED, UNDECIDED, Finding, Link, at_a_point, over_range
from .phrases import Names, Phrase, formula, joined, phrase

_SHOWN = 12  # accounts of proved cases, and of open ones; any further ones are only counted


class Proof:
    """The outcome of `prove`. It is true only if the claim is proved."""

    def __init__(
        self,
        verdict: str,
        names: Names,
        summary: Phrase,
        account: Sequence[Phrase],
        counterexample: Mapping[str, Term] | None = None,
    ) -> None:
        statement, *lines = (line(names) for line in (summary, *account))
        self.verdict, self.summary = verdict, statement.text  #: "proved", "false" or "undecided"
        self.account = [line.text for line in lines]
        self._latex = [statement.latex, *(line.latex.strip() for line in lines)]
        #: The variables' values, as expressions.
        self.counterexample = counterexample and {
            name: printer.text(value, names=names) for name, value in counterexample.items()
        }

    @property
    def ok(self) -> bool:
        return self.verdict == PROVED

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return "\n".join([f"{self.verdict}: {self.summary}", *self.account])

    def __repr__(self) -> str:
        """pytest shows only the two ends of this, so a false one ends with its counterexample."""
        return f"{FALSE}: {self.summary}" if self.verdict == FALSE else str(self)

    def _repr_html_(self) -> str:
        return html_text(str(self))

    def latex(self) -> str:
        """The statement and its account, as paragraphs that need no package."""
        statement, *lines = self._latex
        heading = {PROVED: "Lemma", FALSE: "False", UNDECIDED: "Undecided"}[self.verdict]
        parts = [rf"\noindent\textbf{{{heading}.}} {statement}"]
        if lines:
            title = "Proof" if self.ok else "What was shown"
            gap = "The gap is the side that should be larger, less the other."
            items = [r"\begin{itemize}", *(rf"\item {line}" for line in lines), r"\end{itemize}"]
            parts.append("\n".join([rf"\noindent\emph{{{title}.}} {gap}", *items]))
        return "\n\n".join(parts)


def _with_values(clause: Clause, values: Mapping[str, Term]) -> Clause:
    step = None if clause.step is None else bind(clause.step, values)
    return clause._replace(
        first=bind(clause.first, values), last=bind(clause.last, values), step=step
    )


def _in_two(link: Link, outer: Clause, inner: Clause) -> Finding | None:
    from .planes import over_plane  # which takes long to load

    return over_plane(link, outer, inner)


def _has_room(link: Link, outer: Clause, inner: Clause) -> bool:
    """Whether an extreme's range is never empty; and for a strict claim, never endless."""
    length = operate("-", inner.last, inner.first)
    length = finite(length, "a length") if link.is_strict else length
    with suppress(DomainError):
        found = over_range(Link(link.stated, length, not inner.shape.is_closed), outer)
        return found is not None and found.verdict == PROVED
    return False


def _by_unfolding(link: Link, outer: Clause, values: Mapping[str, Term]) -> Finding | None:
    if link.unfolded is None:
        return None
    gap, inner = link.unfolded
    if _has_room(link, outer, inner := _with_values(inner, values)):
        gap = bind(gap, {**values, inner.variable: inner.variable})
        with suppress(InputError):  # its ends may be whole, though not by their form
            return _in_two(link._replace(gap=gap), outer, inner)
    return None


def _finding(link: Link, clauses: Sequence[Clause], values: Mapping[str, Term]) -> Finding | None:
    unfolded = _by_unfolding(link, clauses[0], values) if len(clauses) == 1 else None
    if unfolded is not None and unfolded.verdict != UNDECIDED:
        return unfolded
    link = link._replace(gap=bind(link.gap, values))
    if not clauses:
        return at_a_point(link)
    found = _in_two(link, *clauses) if clauses[1:] else over_range(link, *clauses)
    return unfolded if unfolded and found and found.verdict == UNDECIDED else found


def _findings(
    links: Sequence[Link], covered: Sequence[Clause], values: Mapping[str, Term]
) -> Iterator[tuple[Link, Finding]]:
    """Over whole numbers, a link after a false one is searched only below its counterexample."""
    values = {**values, **{clause.variable: clause.variable for clause in covered}}
    clauses = [_with_values(clause, values) for clause in covered]
    for link in links:
        if (finding := _finding(link, clauses, values)) is None:
            return
        yield link, finding
        if finding.verdict == FALSE:
            if not (finding.point and len(finding.point) == 1 and clauses[0].shape.is_whole):
                return
            [clause], [place] = clauses, finding.point.values()
            clauses = [clause._replace(last=operate("-", place, clause.step or fmpq(1)))]


def _named(values: Mapping[str, Term]) -> Phrase:
    return joined(", ", (formula(name, "=", value) for name, value in values.items()))


def _lines(
    findings: Sequence[tuple[Link, Finding]], case: Mapping[str, Term], links: int
) -> list[Phrase]:
    lines = []
    for link, finding in findings:
        if finding.lines and links > 1:
            lines.append(phrase(link.stated, ":"))
        if finding.lines and link.is_truth:
            lines.append(phrase("  The gap is 1/2 where this holds, and -1/2 where it fails."))
        lines += [phrase("  ", line) for line in finding.lines]
    return [phrase("For ", _named(case), ":"), *lines] if lines and case else lines


def _refuted(
    claim: Phrase,
    domain: Domain,
    case: Mapping[str, Term],
    findings: Sequence[tuple[Link, Finding]],
    links: int,
) -> Proof:
    link, finding = [pair for pair in findings if pair[1].verdict == FALSE][-1]
    values, order = dict(case), ""
    if (at := finding.point) is not None:
        values = {name: as_rational(bind(substitute(x, at), {})) for name, x in case.items()} | at
        clause = domain.covered[0]
        if len(at) == 1 and clause.shape.is_whole:
            is_least = finding.is_least and all(x.verdict != UNDECIDED for _, x in findings)
            which = "least" if clause.step in (None, 1) else "first"
            least = f", the {which} such {clause.variable}"
            others = [name for name in case if not variables(case[name])]
            least += f" for this {' and '.join(others)}" if others else ""
            order = least if is_least else ", and may fail before it"
    values = {name: values[name] for name in domain.names}
    if not values:
        return Proof(FALSE, domain.names, phrase(link.stated, " does not hold."), [], values)
    failing = phrase("It") if links == 1 else link.stated
    summary = phrase(claim, " does not hold", domain.stated(), ". ")
    summary = phrase(summary, failing, " fails at ", _named(values), order, ".")
    return Proof(FALSE, domain.names, summary, _lines(findings, case, links), values)


def _prove(text: str, ranges: Grids, define: str | Iterable[str]) -> Proof:
    definitions = definitions_of(define)
    domain = Domain(ranges, definitions)
    condition, claim, links = read_claim(text, domain.names, definitions)
    domain.check([condition])
    definitions.check_used()
    accounts: dict[str, list[list[Phrase]]] = {PROVED: [], UNDECIDED: []}
    counts = dict.fromkeys(accounts, 0)
    for case in domain.cases():
        try:
            findings = [*_findings(links, domain.covered, case)]
        except DomainError as error:
            place = _named(case)(domain.names).text
            raise (located(error, f"at {place}") if case else error) from None
        verdicts = {finding.verdict for _, finding in findings}
        if FALSE in verdicts:
            return _refuted(claim, domain, case, findings, len(links))
        if findings:
            verdict = UNDECIDED if UNDECIDED in verdicts else PROVED
            counts[verdict] += 1
            if len(accounts[verdict]) < _SHOWN and (lines := _lines(findings, case, len(links))):
                accounts[verdict].append(lines)
    if not any(counts.values()):
        raise InputError("the ranges are empty, so the claim says nothing")
    account = [line for lines in accounts[PROVED] + accounts[UNDECIDED] for line in lines]
    for verdict, state in (PROVED, "proved"), (UNDECIDED, "left open"):
        shown = len(accounts[verdict])
        if (others := counts[verdict] - shown) and domain.names:
            cases = f"{others}{' more' if shown else ''} case{'s were' if others > 1 else ' was'}"
            account.append(phrase(f"{cases} {state}{'' if shown else ' from certified values'}."))
    verdict = UNDECIDED if counts[UNDECIDED] else PROVED
    return Proof(verdict, domain.names, phrase(claim, domain.stated(), "."), account)


def prove(
    claim: str | Callable[..., Condition],
    ranges: Grids = (),
    *,
    define: str | Iterable[str] = (),
    timeout: float | None = None,
) -> Proof:
    """Prove or refute an inequality, or any condition, for all values of its variables.

    Each of `ranges` is a grid, or a range such as `n=1..inf`, `0<=x<=1` or `x>0`. It is refused
    after `timeout` seconds.

    >>> prove("log(n) < n/3", "n=1..inf").counterexample
    {'n': '2'}
    """
    if not (isinstance(claim, str) or callable(claim)):
        raise InputError(
            f'a claim must be text, as in "log(n) < n", or a function, got {clip(repr(claim))}'
        )
    claim = as_text(claim, truth_of)
    if isinstance(ranges, Mapping):
        ranges = dict(assignments(ranges))
    elif not isinstance(ranges, str):
        ranges = [*ranges]
    return within(timeout, _prove, claim, ranges, define if isinstance(define, str) else [*define])
