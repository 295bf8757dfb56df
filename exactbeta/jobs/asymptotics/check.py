"""A claimed asymptotic formula and its error term, set against certified values."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Unpack

from flint import fmpq

from exactbeta.api.symbols import Expression, as_text
from exactbeta.digits.decide import sign_of
from exactbeta.expression import printer
from exactbeta.expression.definitions import Definitions, definitions_of
from exactbeta.expression.parser import check_bound
from exactbeta.expression.terms import Term, operate, substitute
from exactbeta.running.batches import run
from exactbeta.running.calculator import Calculator
from exactbeta.running.columns import Column
from exactbeta.running.evaluator import Evaluator
from exactbeta.running.grids import (
    Grid,
    Grids,
    assignments,
    combinations,
    count_rows,
    parse_grids,
    single_values,
)
from exactbeta.running.options import TableOptions, split_options
from exactbeta.running.rows import Row, held
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, ExactBetaError, InputError, Refused, clip

from .derived import derived
from .expansion import expand_given, spelled_out
from .limit import Limit
from .probes import Constants, Probes, constants_of
from .residuals import Check, Residuals
from .verdict import for_little_o, read_probes

_LONGEST_VALUE = 1e6  # nominal microseconds; the default grid stops at a costlier one


_CLOSENESS = "inverse_distance"  # what grows as a variable nears a point


def cases(grids: Grids, define: Iterable[str], limit: str) -> Iterator[list[str]]:
    """The grids, split so that every variable but the limit's has one value, or moves with it."""
    options = []
    pairs, along = assignments(grids), Limit.of(limit).name
    for name, text in pairs:
        try:
            grid = Grid(
                name, text, [other for other, _ in pairs if other != name], definitions_of(define)
            )
        except InputError:  # `check` reports it
            grid = None
        if name == along or grid is None or grid.uses or grid.fixed_length() == 1:
            options.append([f"{name}={text}"])
        else:
            options.append([f"{name}={printer.text(x)}" for x in held(grid.values({}), "a check")])
    return map(list, product(*options))


def _constants(pairs: Sequence[tuple[str, str]], along: str, definitions: Definitions) -> list[str]:
    """The assignments of the variables that do not move with the limit's."""
    moving, fixed = {along}, []
    for grid in parse_grids((pair for pair in pairs if pair[0] != along), [along], definitions):
        if grid.uses & moving:
            moving.add(grid.name)
        else:
            fixed.append(str(grid))
    return fixed


def _ratio(terms: Sequence[Term], others: Sequence[Grid]) -> Term | None:
    """residual/error in the growing variable alone, if each other variable has one value."""
    ratio = operate("/", operate("-", *terms[:2]), terms[2])
    for grid in reversed(others):
        if grid.has_range or len(grid.terms) != 1:
            return None
        ratio = substitute(ratio, {grid.name: grid.terms[0]})
    return ratio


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
    **options: Unpack[TableOptions],
) -> Check:
    """Check that expression = claim + O(error) at a limit; or its own expansion to `order`.

    With `little_o`, the claim is o(error).

    >>> check("redundancy(n,3/10)", claim="clarke_barron(n,3/10)", error="1/n").fraction
    Fraction(-2, 63)
    """
    pairs, where, step = assignments(grids), Limit.of(limit), 1
    definitions, expression = definitions_of(define), as_text(expression)
    if order is not None and claim is None and error is None:
        constants = _constants(pairs, where.name, definitions)
        if len(constants) < len(dict(pairs).keys() - {where.name}):
            raise InputError(f"with an order, no other variable may depend on {where.name}")
        found = expand_given(expression, order, constants, limit, define)
        for name in found.symbols:
            what = "the rate" if name == "p" else f"the value of {name}"
            raise InputError(f"give {what} at which to check {clip(expression)}, as in {name}=3/10")
        texts = [spelled_out(expression, dict(pairs)), str(found), found.error]
        if expression.strip() == "regret":  # so that the count pn is whole
            rate = single_values(constants, definitions)["p"]
            step = int(rate.q) if type(rate) is fmpq else 1
        where = found.limit
    elif order is None and claim is not None and error is not None:
        texts = [expression, as_text(claim), as_text(error)]
    else:
        raise InputError("give either --order, or both --claim and --error")
    failures = []
    for side in where.sides() if order is None else [where]:
        try:
            return _check(texts, pairs, side, definitions, step, order, little_o, options)
        except DomainError as failure:
            failures.append(failure)
    raise failures[0]


def _check(
    texts: Sequence[str],
    pairs: list[tuple[str, str]],
    where: Limit,
    definitions: Definitions,
    step: int,
    order: int | None,
    little_o: bool,
    options: TableOptions,
) -> Check:
    notation, running = split_options(options)
    if notation.float:
        raise InputError("a check takes digits or decimals, not a float format")
    along, is_default = where.name, where.name not in dict(pairs)
    far = [pair for pair in pairs if pair[0] != along]
    if where != Limit(along):
        along = _CLOSENESS
        far.insert(0, (where.name, printer.text(where.value(along))))
        distance = printer.text(where.distance())
        closeness = distance if where.point is None else f"1/({distance})"
        pairs = far if is_default else [*pairs, (along, closeness)]
    values = single_values(_constants(far, along, definitions), definitions)
    others = parse_grids(far, [along], definitions)
    names = [along] * is_default + [name for name, _ in pairs]
    columns = [  # a claim that is just a name means the variable, if there is one
        Column(
            f"({text}) as {label}" if text.strip() in names else f"{text} as {label}",
            names,
            definitions,
        )
        for text, label in zip(texts, ("value", "claim", "error"), strict=True)
    ]
    terms = [check_bound(column.term, names) for column in columns]
    # The long coefficients of our own expansion follow from the law's constants.
    given = [*values.values(), *(term for grid in others for term in grid.terms), terms[0]]
    shown = constants_of(given, values)
    parsed = parse_grids(
        [(along, _default_grid(shown, step))] * is_default + pairs, (), definitions
    )
    calculator = Calculator.of(running)
    for_rows = calculator._replace(most=_LONGEST_VALUE) if is_default else calculator
    evaluator = Evaluator(columns, names, notation, for_rows)
    evaluator.check_used(names, [along, *(name for grid in parsed for name in grid.uses)])
    if (count_rows(parsed) or 0) > limits.HELD_ROWS:
        raise InputError(f"a check must have at most {limits.HELD_ROWS} rows")
    rows = held((Row("", row) for row in combinations(parsed, {})), "a check")
    for before, row in zip([None, *rows], rows, strict=False):
        if (
            sign_of(operate("-", row.values[along], before.values[along] if before else fmpq(0)))
            <= 0
        ):
            moves = "be positive and rise" if along == where.name else "near its limit"
            # From the wrong side of a point, the other side is still to be tried.
            raise DomainError(
                f"{where.name} must {moves} from row to row, with one value of each other"
                f" variable for each, got {where.name}={clip(printer.text(row.values[where.name]))}"
            )

    results, skipped, notes = [], [], []
    running = running._replace(jobs=1) if is_default else running
    task = Residuals(evaluator, along)
    for result in run(task, zip([None, *rows], rows, strict=False), running, len(rows)):
        if not isinstance(result, ExactBetaError):
            results.append(result)
        elif is_default and isinstance(result, DomainError) and not results:
            skipped.append(result)  # n is still too small for the formula to have a value
        elif is_default and isinstance(result, Refused) and results:
            notes.append(f"the default grid stops before {result}")
            break
        else:
            raise result
    if not results:
        raise skipped[0] if skipped else InputError("the grids have no rows")
    notes += [f"the default grid starts after {failure}" for failure in skipped[-1:]]
    ratio, reached = _ratio(terms, others), 0
    reading = None if ratio is None else calculator.within(derived, ratio, along, order or 0)
    if reading is None:
        scale = shown if order is not None else constants_of([*given, *terms], values)
        is_whole = along == "n" and all(
            type(n := row.values["n"]) is fmpq and n.q == 1 for row in rows
        )
        probes = Probes(terms, others, scale, calculator, is_whole, along)
        reading, reached = read_probes(probes), probes.reached
    reading = for_little_o(reading) if little_o else reading
    return Check(evaluator, parsed, results, notes, reading, reached, along)
