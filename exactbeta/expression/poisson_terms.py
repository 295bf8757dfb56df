"""The Poisson means and endless sums in the coefficients of a series, as a user would type them."""

from collections.abc import Callable
from math import comb

from flint import fmpq
from gmpy2 import mpq

from exactbeta.arithmetic.exact.arithmetic import Exact
from exactbeta.arithmetic.exact.forms import Atom, Form, Value, evaluate_form, to_flint
from exactbeta.means.boundary_layer import SummandSlope
from exactbeta.operators.counts import LogSize
from exactbeta.operators.endless import Endless
from exactbeta.operators.partial_sums import STEP, Reduced
from exactbeta.operators.poisson_slopes import PoissonSlope
from exactbeta.operators.separated import COUNT, Coefficient
from exactbeta.primitives.protocol import Infinity

from .binders import COUNTED, OWN, POISSON_CLAUSE, Binder
from .form_terms import atoms_in, can_write, form_term, kept, node
from .terms import Term, operate, substitute


def _moved(by: Term) -> Term:
    return OWN if by == 0 else node("+", OWN, by)


def _difference(order: int, at: Callable[[fmpq], Term]) -> Term:
    total = at(fmpq(order))
    for step in reversed(range(order)):
        term = at(fmpq(step))
        term = node("*", fmpq(comb(order, step)), term) if step else term
        total = node("-" if (order - step) % 2 else "+", total, term)
    return total


def _of_a_summand(order: int, m: Value, *a: Value) -> Form:
    is_number = all(type(x) is mpq for x in a)

    def at(step: fmpq) -> Term:
        if not a:
            return node("xlogy", _moved(step), _moved(step))
        if type(shape := a[0]) is mpq:
            count = _moved(to_flint(shape) + step)
        else:
            count = operate("+", _moved(f"{OWN}0"), step) if step else _moved(f"{OWN}0")
        return node("log" if order else "log_gamma", count)

    body = _difference(order - 1 if a and order else order, at)  # ln is a difference already
    binder = Binder("expectation", POISSON_CLAUSE, "k", body, () if is_number else ("a",))
    return kept(binder, [m] if is_number else [m, *a])


def _of_a_coefficient(source: Coefficient, slope: PoissonSlope) -> Binder:
    names = tuple(x.name for x in source.symbols)
    term, outer = form_term(source.form), {name: f"{OWN}{i}" for i, name in enumerate(names)}
    body = _difference(
        slope.order,
        lambda step: substitute(term, outer | {COUNT.name: _moved(step + source.shift)}),
    )
    return Binder("expectation", POISSON_CLAUSE, slope.body.variable, body, names)


def _summand(source: object) -> tuple[Term, str, tuple[str, ...]] | None:
    """The body of a sum, with the names of its variable and of those from outside."""
    if isinstance(source, Binder):
        return source.body, source.variable, source.outer
    if isinstance(source, Coefficient) and not source.symbols:
        return substitute(form_term(source.form), {COUNT.name: OWN}), "k", ()
    if not isinstance(source, Reduced | LogSize) or (found := _summand(source.source)) is None:
        return None
    if isinstance(source, LogSize):
        return node("log", node("abs", found[0])), *found[1:]
    after, before = (
        substitute(form_term(source.growth), {STEP.name: _moved(fmpq(step))}) for step in (1, 0)
    )
    return node("-", found[0], node("-", after, before)), *found[1:]


def _of_a_sum(factor: Atom, total: Endless) -> Form | None:
    found = _summand(total.body.source)
    if found is None or total.name != "sum" or total.nearby or not all(map(can_write, factor.args)):
        return None
    body, variable, outer = found
    binder = Binder("sum", COUNTED, variable, body, outer)
    return kept(binder, [factor.args[0], Infinity(1), *factor.args[2:]])


def _quoted(factor: Atom) -> Form | None:
    slope = factor.primitive
    if isinstance(slope, Endless):
        return _of_a_sum(factor, slope)
    if not (isinstance(slope, PoissonSlope) and all(map(can_write, factor.args))):
        return None
    if isinstance(slope, SummandSlope):
        return _of_a_summand(slope.order, *factor.args)
    if isinstance(source := slope.body.source, Coefficient):
        return kept(_of_a_coefficient(source, slope), factor.args)
    if not isinstance(typed := slope.body.source, Binder):
        return None
    body = _difference(slope.order, lambda step: substitute(typed.body, {OWN: _moved(step)}))
    return kept(
        Binder("expectation", POISSON_CLAUSE, typed.variable, body, typed.outer), factor.args
    )


def with_means_quoted(ar: Exact, value: Value) -> Value:
    """So that they can be printed, and cancel against the same means in a claim."""
    atoms = {factor: _quoted(factor) for factor in atoms_in(value)}
    if not any(form is not None for form in atoms.values()):
        return value
    known = {factor: form for factor, form in atoms.items() if form is not None}
    found: Value = evaluate_form(value, ar, known)
    return found
