"""A claimed asymptotic formula and its error term, set against certified values."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple, Unpack

from flint import fmpq

from exactbeta.api.symbols import Expression, as_text
from exactbeta.digits.decide import sign_of
from exactbeta.digits.notation import Notation
from exactbeta.expression import printer
from exactbeta.expression.definitions import Definitions, definitions_of
from exactbeta.expression.parser import check_bound
from exactbeta.expression.terms import Term, operate, variables
from exactbeta.expression.written import Written
from exactbeta.running.batches import run
from exactbeta.running.calculator import Calculator, within
from exactbeta.running.columns import Column
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.grids import (
    Grid,
    Grids,
    Listed,
    assignments,
    combinations,
    count_rows,
    parse_grids,
    single_values,
)
from exactbeta.running.options import Running, TableOptions, split_options
from exactbeta.running.rows import Row, held
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, ExactBetaError, InputError, Refused, clip

from .agreement import with_rows
from .approach import Approach, Pairs, fixed_pairs, side_of_rows, side_with_values
from .derived import Ratio, derived
from .expansion import expand_given, spelled_out
from .limit import Limit
from .probes import Constants, Probes, constants_of
from .residuals import Check, Residual, Residuals, Statement
from .verdict import for_little_o, read_probes

_LONGEST_VALUE = 1e6  # nominal microseconds; the default grid stops at a costlier one
_LABELS = "value", "claim", "error"


class _Request(NamedTuple):
    texts: Sequence[str]  # the expression; then the claim and the error, unless there is an order
    pairs: Pairs
    definitions: Definitions
    order: int | None
    little_o: bool
    accept_evidence: bool


def cases(grids: Grids, define: Iterable[str], limit: str) -> list[dict[str, str]]:
    """The grids, split so that every variable but the limit's has one value, or moves with it."""
    pairs, along = assignments(grids), Limit.of(limit).name
    names = [name for name, _ in pairs]
    parsed = parse_grids(pairs, [] if along in names else [along], definitions_of(define))
    options: list[Sequence[str]] = []
    for grid, (name, text) in zip(parsed, pairs, strict=True):
        if name == along or grid.uses or grid.fixed_length() == 1:
            options.append([text])
        else:
            options.append([Listed([x], names) for x in held(grid.values({}), "a check")])
    return [dict(zip(names, case, strict=True)) for case in held(product(*options), "a check")]


def _default_grid(constants: Constants, step: int) -> str:
    """Thirty powers of ten. A law's terms fall only once n is past 1/p, 1/q and the prior."""
    shift = min(constants.size, limits.LITERAL_EXPONENT // 2) * (constants.size > 3)
    return f"{step}e{shift + 1}..{step}e{shift + 30}:*10"


def check(
    expression: Expression,
    grids: Grids = (),
    *,
    define: str | Iterable[str] = (),
    claim: Expression | None = None,
    error: Expression | None = None,
    order: int | None = None,
    limit: str = "n=inf",
    little_o: bool = False,
    accept_evidence: bool = False,
    **options: Unpack[TableOptions],
) -> Check:
    """Check that expression = claim + O(error) at a limit; or its own expansion to `order`.

    With `little_o`, the claim is o(error). The result is true only if the claim is proved, or with
    `accept_evidence` if the evidence is for it. `timeout` is for the whole check.

    >>> check("redundancy(n,3/10)", claim="clarke_barron(n,3/10)", error="1/n").fraction
    Fraction(-2, 63)
    """
    notation, running = split_options(options)
    if notation.float:
        raise InputError("a check takes digits or decimals, not a float format")
    if running.timeout is not None and running.executor is not None:
        raise InputError("a check with a timeout runs in a child process, so it takes no executor")
    texts = [as_text(x) for x in (expression, claim, error) if x is not None]
    if len(texts) != (len(_LABELS) if order is None else 1):
        raise InputError("give either --order, or both --claim and --error")
    pairs, definitions = assignments(grids), definitions_of(define)
    request = _Request(texts, pairs, definitions, order, little_o, accept_evidence)
    inner = running._replace(timeout=None)
    return within(running.timeout, _check, request, limit, notation, inner)


def _column(text: str, label: str, names: Sequence[str], definitions: Definitions) -> Column:
    if isinstance(text, Written):
        return Column(Written(text.term, text, label), names, definitions)
    if text.strip() in names:  # just a name means the variable, and not a function of that name
        return Column(Written(text.strip(), label=label), names, definitions)
    return Column(f"{text} as {label}", names, definitions)


def _own_claim(request: _Request, order: int, where: Limit) -> tuple[list[str], Limit, int]:
    """The expression, its expansion and the error; their side; and a factor of each row's n."""
    [expression], definitions = request.texts, request.definitions
    constants = fixed_pairs(request.pairs, where.name, definitions)
    if len(constants) < len(dict(request.pairs).keys() - {where.name}):
        raise InputError(f"with an order, no other variable may depend on {where.name}")
    values = single_values(constants, definitions)
    text = spelled_out(expression, dict(request.pairs))
    term = _column(text, "value", [where.name, *values], definitions).term
    used = {name: x for name, x in values.items() if name in variables(term)}
    found = expand_given(Written(term, text), order, used, where)
    for name in found.symbols:
        what = "the rate" if name == "p" else f"the value of {name}"
        raise InputError(f"give {what} at which to check {clip(expression)}, as in {name}=3/10")
    rate = values.get("p") if expression.strip() == "regret" else None
    step = int(rate.q) if type(rate) is fmpq else 1  # so that the count pn is whole
    return [text, Written(found.term), Written(found.error_term)], found.limit, step


def _rows(grids: Sequence[Grid], along: str, where: Limit) -> list[Row]:
    if (count_rows(grids) or 0) > limits.HELD_ROWS:
        raise InputError(f"a check must have at most {limits.HELD_ROWS} rows")
    rows = held((Row("", values) for values in combinations(grids, {})), "a check")
    before: Term = fmpq(0)
    for row in rows:
        if sign_of(operate("-", row.values[along], before)) <= 0:
            moves = "be positive and rise" if along == where.name else "near its limit"
            got = clip(printer.text(row.values[where.name], 200))
            raise DomainError(
                f"as {where}, {where.name} must {moves} from row to row, with one value of each"
                f" other variable for each, got {where.name}={got}"
            )
        before = row.values[along]
    return rows


def _with_values(
    outcomes: Iterable[Residual | ExactBetaError], is_default: bool
) -> tuple[list[Residual], list[str]]:
    """The rows, and notes. The default grid passes over a row with no value, unless it is last."""
    results: list[Residual] = []
    notes: list[str] = []
    lacking: list[DomainError] = []  # since the last row that had a value
    for outcome in outcomes:
        if isinstance(outcome, Residual):
            if lacking:
                verb = "passes over" if results else "starts after"
                notes.append(f"the default grid {verb} {lacking[-1]}")
            results.append(outcome)
            lacking = []
        elif is_default and isinstance(outcome, DomainError):
            lacking.append(outcome)
        elif is_default and isinstance(outcome, Refused) and results:
            notes.append(f"the default grid stops before {outcome}")
            break
        else:
            raise outcome
    if lacking:
        raise lacking[0]
    if not results:
        raise InputError("the grids have no rows")
    return results, notes


def _statement(columns: Sequence[Column], where: Limit, request: _Request) -> Statement:
    value, claim, error = (column.expression for column in columns)
    given = [f"{name}={text.strip()}" for name, text in request.pairs if name != where.name]
    given += map(str, request.definitions.values())
    text = f"{value} = {claim} + {'o' if request.little_o else 'O'}({error}) as {where}"
    text += f", with {', '.join(given)}" if given else ""
    return Statement(" ".join(text.split()), where, request.accept_evidence)


def _check(request: _Request, limit: str, notation: Notation, running: Running) -> Check:
    texts, pairs, definitions, order = request[:4]
    where, step = side_of_rows(pairs, Limit.of(limit), definitions), 1
    if order is not None:
        texts, where, step = _own_claim(request, order, where)
    names = [where.name, *(name for name, _ in pairs)]
    columns = [_column(*pair, names, definitions) for pair in zip(texts, _LABELS, strict=True)]
    terms = [check_bound(column.term, names) for column in columns]
    where = side_with_values(terms[0], pairs, where, definitions)
    approach = Approach(pairs, where, definitions)
    along = approach.along
    ratio = approach.alone(operate("/", operate("-", *terms[:2]), terms[2]))
    if ratio is not None and along not in variables(ratio):
        raise InputError(f"nothing depends on {where.name}; --limit names another variable")

    # The long coefficients of our own expansion follow from the law's constants.
    constants = constants_of([*approach.given, terms[0]], approach.values)
    first = [] if approach.has_grid else [(along, _default_grid(constants, step))]
    grids = parse_grids(first + approach.pairs, (), definitions)
    names = [grid.name for grid in grids]
    calculator = Calculator.of(running)
    for_rows = calculator if approach.has_grid else calculator._replace(most=_LONGEST_VALUE)
    evaluator = Evaluator(columns, names, notation, for_rows)
    evaluator.check_used(names, [along, *(name for grid in grids for name in grid.uses)])
    definitions.check_used()
    rows = _rows(grids, along, where)
    if not approach.has_grid:  # thirty rows, which may stop early, do not repay a pool
        running = running._replace(jobs=running.jobs or 1)
    steps = zip([None, *rows], rows, strict=False)
    outcomes = run(Residuals(evaluator, along), steps, running, len(rows))
    results, notes = _with_values(outcomes, not approach.has_grid)

    counts = (row.values[along] for row in rows)
    is_whole = Limit(along).is_whole and all(type(n) is fmpq and n.q == 1 for n in counts)
    reading, reached = None, 0
    if ratio is not None:
        reading = derived(Ratio(ratio, along, is_whole, names, request.little_o), order or 0)
    if reading is None:
        if order is None:
            constants = constants_of([*approach.given, *terms], approach.values)
        probes = Probes(terms, approach.others, constants, calculator, is_whole, along)
        shown = [result.shown(where.name, names) for result in results]
        reading, reached = with_rows(read_probes(probes), shown), probes.reached
    reading = for_little_o(reading) if request.little_o else reading
    statement = _statement(columns, where, request)
    return Check(evaluator, grids, results, notes, reading, reached, along, statement)
