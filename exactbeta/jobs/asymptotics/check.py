"""A claimed asymptotic formula and its error term, set against certified values."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Unpack

from flint import fmpq

from exactbeta.api.real import Real
from exactbeta.api.symbols import Expression, as_text
from exactbeta.digits.decide import sign_of
from exactbeta.expression import printer
from exactbeta.expression.parser import Definitions, check_bound, definitions_of
from exactbeta.expression.terms import operate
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
from exactbeta.support.errors import DomainError, ExactBetaError, InputError, Refused, choose, clip
from exactbeta.support.option_values import LAWS

from .expansion import expand
from .probes import Constants, Probes, constants_of
from .residuals import Check, Residuals
from .verdict import read_probes

_LONGEST_VALUE = 1e6  # nominal microseconds; the default grid stops at a costlier one


def cases(grids: Grids, define: Iterable[str]) -> Iterator[list[str]]:
    """The grids, split so that every variable but n has one value, or one for each n."""
    options = []
    pairs = assignments(grids)
    for name, text in pairs:
        try:
            grid = Grid(
                name, text, [other for other, _ in pairs if other != name], definitions_of(define)
            )
        except InputError:  # `check` reports it
            grid = None
        if name == "n" or grid is None or grid.uses or grid.fixed_length() == 1:
            options.append([f"{name}={text}"])
        else:
            options.append([f"{name}={printer.text(x)}" for x in held(grid.values({}), "a check")])
    return map(list, product(*options))


def _constants(pairs: Sequence[tuple[str, str]], definitions: Definitions) -> list[str]:
    """The assignments of the variables that do not move with n."""
    moving, fixed = {"n"}, []
    for grid in parse_grids((pair for pair in pairs if pair[0] != "n"), ["n"], definitions):
        if grid.uses & moving:
            moving.add(grid.name)
        else:
            fixed.append(str(grid))
    return fixed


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
    **options: Unpack[TableOptions],
) -> Check:
    """Check that expression = claim + O(error) as n grows; or a law's own expansion to `order`.

    >>> check("redundancy(n,3/10)", claim="clarke_barron(n,3/10)", error="1/n").fraction
    Fraction(-2, 63)
    """
    notation, running = split_options(options)
    if notation.float:
        raise InputError("a check takes digits or decimals, not a float format")
    pairs, step, prior = assignments(grids), 1, ""
    definitions, expression = definitions_of(define), as_text(expression)
    values = single_values(_constants(pairs, definitions), definitions)
    if order is not None and claim is None and error is None:
        law = choose("with an order, the law", expression.strip(), LAWS)
        if law != "minimax_regret" and "p" not in dict(pairs):
            raise InputError(f"give the rate at which to check {law}, as in p=3/10")
        if dict(pairs).keys() & {*"ab"} - values.keys():
            raise InputError("the prior of a law must not depend on n")
        found = expand(law, order, **{name: Real(value) for name, value in values.items()})
        texts, prior = [found.quantity, str(found), found.error], "ab"
        if law == "regret" and type(p := values.get("p")) is fmpq:
            step = int(p.q)
    elif order is None and claim is not None and error is not None:
        texts = [expression, as_text(claim), as_text(error)]
    else:
        raise InputError("give either --order, or both --claim and --error")
    is_default = "n" not in dict(pairs)
    others = parse_grids((pair for pair in pairs if pair[0] != "n"), ["n"], definitions)
    names = ["n"] * is_default + [name for name, _ in pairs]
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
    parsed = parse_grids([("n", _default_grid(shown, step))] * is_default + pairs, (), definitions)
    calculator = Calculator.of(running)
    for_rows = calculator._replace(most=_LONGEST_VALUE) if is_default else calculator
    evaluator = Evaluator(columns, names, notation, for_rows)
    evaluator.check_used(names, [*prior, *(name for grid in parsed for name in grid.uses)])
    if (count_rows(parsed) or 0) > limits.HELD_ROWS:
        raise InputError(f"a check must have at most {limits.HELD_ROWS} rows")
    rows = held((Row("", row) for row in combinations(parsed, {})), "a check")
    for before, row in zip([None, *rows], rows, strict=False):
        if sign_of(operate("-", row.values["n"], before.values["n"] if before else fmpq(0))) <= 0:
            raise InputError(
                "n must be positive and rise from row to row, with one value of each other"
                f" variable for each n, got n={clip(printer.text(row.values['n']))}"
            )

    results, skipped, notes = [], [], []
    running = running._replace(jobs=1) if is_default else running
    task = Residuals(evaluator)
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
    scale = shown if order is not None else constants_of([*given, *terms], values)
    is_whole = all(type(n := row.values["n"]) is fmpq and n.q == 1 for row in rows)
    probes = Probes(terms, others, scale, calculator, is_whole)
    return Check(evaluator, parsed, results, notes, read_probes(probes), probes.reached)
