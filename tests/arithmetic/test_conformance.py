"""Every function of the catalogue, in each argument and each arithmetic, against balls at points.

Nothing here names a function, so a new one joins unasked. A new arithmetic fails the first test
until it is given a comparison. A refusal is always allowed, but refusing too often is a failure.
"""

import itertools
import pkgutil
import random
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import NamedTuple

import pytest
from conformance_cases import (
    NO_VALUE,
    SIMPLE,
    TRUE_BITS,
    Case,
    Tally,
    attempt,
    candidates,
    cases_of,
    draw_domains,
    is_finite,
    is_given,
    is_in_domain,
    is_real,
    shown,
    true_value,
)
from flint import acb, arb, fmpq

import exactbeta.arithmetic
from exactbeta.arithmetic.analytic import ANALYTIC, Analytic, Box
from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic, with_series
from exactbeta.arithmetic.asymptotic.numbers import Deeper, Early
from exactbeta.arithmetic.asymptotic.powers import power_at
from exactbeta.arithmetic.asymptotic.swings import range_of, swings_in
from exactbeta.arithmetic.asymptotic.tail import tail_of
from exactbeta.arithmetic.ball import BALL, Ball
from exactbeta.arithmetic.batch import Batch, Vector, each
from exactbeta.arithmetic.dual import Chords, Dual, slope_of
from exactbeta.arithmetic.exact import symbols
from exactbeta.arithmetic.exact.arithmetic import Exact, exact_value
from exactbeta.arithmetic.exact.forms import atom, evaluate_form, from_flint, lone_atom
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.continuous import Continuous
from exactbeta.arithmetic.model.numbers import Model, Scaled, side_of
from exactbeta.arithmetic.model.plane import PlaneModels
from exactbeta.arithmetic.mp.arithmetic import Mpmath
from exactbeta.cover import rules
from exactbeta.primitives.offset import collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity, Primitive
from exactbeta.quantities import FUNCTIONS
from exactbeta.quantities.domains import DEGREES

MODEL_BITS = (0, 12, 40)  # by a case's effort. Short series show a missing remainder best.
DEPTHS = (1, 2, 3)
FORM_DIGITS = 3000
CLOSE, CLOSER = fmpq(1, 2**100), fmpq(1, 2**200)  # from which a limit is read
STEPS = [0, 0, 1, -1, 1, -1, 2, -2]  # of one argument, away from a corner


# At points


def compare_at(case, tally, x, found):
    for member in case.members():
        tally.compare(case, f"x = {x}", found, member.value(x))


def balls(case, tally):
    """At few bits, and with the whole block as one ball."""
    for x in case.points():
        compare_at(case, tally, x, attempt(case.at, BALL, x))
    if not case.is_whole:
        found = attempt(lambda: case.at(BALL, spans.hull((case.low, case.high))))
        for x in case.points():
            compare_at(case, tally, x, found)


def batches(case, tally):
    points = case.points()
    if case.is_whole:
        vector = Vector.counting(int(case.low), int(case.high))
    else:
        vector = Vector.of_rationals(points)
    results = attempt(each, lambda ar, at: case.at(ar, at["x"]), {"x": vector}, len(points))
    if is_given(results):
        for x, found in zip(points, results, strict=True):
            compare_at(case, tally, x, found)


def second_opinions(case, tally):
    def estimate(x):
        ar = Mpmath()
        return ar.enclosure(case.at(ar, ar.rational(x), ar.rational))

    if not case.is_wide:  # it has no balls
        for x in [*case.plain_points(), case.inner_points()[-1]]:
            compare_at(case, tally, x, attempt(estimate, x))


def boxes(case, tally):
    """The values at the real points of a box lie in the box of its values."""
    if not case.is_whole:
        around = acb(spans.hull((case.low, case.high)), arb(0, (case.high - case.low) / 8))
        found = attempt(case.at, ANALYTIC, Box(around))
        for x in case.points():
            if is_given(found):  # an error off the real line says nothing of the points on it
                compare_at(case, tally, x, found.plane.real if isinstance(found, Box) else found)


# Closed forms


def form_of(x):
    """A ball becomes an atom, as it does in a cover."""
    return from_flint(x) if isinstance(x, fmpq) else atom(Primitive("constant", lambda: x))


def closed_forms(case, tally):
    def enclosure(x):
        form = exact_value(lambda ar: case.at(ar, form_of(x), form_of), FORM_DIGITS)
        return evaluate_form(form, BALL)

    for x in case.plain_points():
        compare_at(case, tally, x, attempt(enclosure, x))


def forms_with_symbols(case, tally):
    """One form for all x, in which the symbol is then given each value."""
    if case.is_whole:
        kind, start, scale = symbols.COUNT, case.low - 1, fmpq(1)
    elif case.effort:
        kind, start, scale = symbols.RATE, case.low, case.high - case.low
    else:
        kind, start, scale = symbols.DISTANCE, case.low, fmpq(1)
    symbol = symbols.symbol("x", kind)

    def formula(ar):
        return case.at(ar, form_of(start) + form_of(scale) * symbol, form_of)

    form = attempt(exact_value, formula, FORM_DIGITS, symbols.WithSymbols)
    if is_given(form):
        for x in case.inner_points():
            given = {lone_atom(symbol): (x - start) / scale}
            compare_at(case, tally, x, attempt(evaluate_form, form, BALL, given))


# Over blocks


def polynomial_at(model, t):
    """With its error."""
    if isinstance(model, Scaled):
        return polynomial_at(model.factor, t) * polynomial_at(model.exponent, t).exp()
    if isinstance(model, Model):
        return model.poly(arb(t)) + model.error * arb(0, 1)
    return model


def compare_range(tally, x, span, side, true):
    low, high = span
    tally.require(not (true < low or true > high), f"at x = {x}, {shown(true)} is not in {span}")
    tally.require(not (side and true * side <= 0), f"at x = {x}, the sign is not {side}")


def compare_model(case, tally, model, x, true):
    """Everything that a model says of one point of its block."""
    if not isinstance(model, Model | Scaled):
        return tally.compare(case, f"x = {x}", model, true)
    if true is NO_VALUE:
        return tally.fail(f"at x = {x}, it has a model but no value")
    if isinstance(true, Infinity):
        return tally.fail(f"at x = {x}, it has a model but is {true}")
    if true is None:
        return None
    t = (2 * x - case.low - case.high) / (case.high - case.low)
    tally.compare(case, f"x = {x}", polynomial_at(model, t), true)
    compare_range(tally, x, model.span, side_of(model), true)
    if isinstance(model, Model) and model.is_open:
        is_at_end = true <= model.low or true >= model.high
        tally.require(not is_at_end, f"at x = {x}, it reaches an end of its open range")
    if isinstance(model, Model) and model.is_whole:
        tally.require(arb(true).contains_integer(), f"at x = {x}, {shown(true)} is not whole")
    return None


def models_over(case, function, ar, is_closed=False):
    """The model, and with an exponential also its expansion. Over a block, errors are refusals."""
    if is_closed:
        x = attempt(ar.closed, case.low, case.high)
    else:
        centre, half = (case.low + case.high) / 2, (case.high - case.low) / 2
        x = attempt(ar.variable, centre, half, (case.low, case.high), case.is_whole)
    found = [attempt(function, ar, x)]
    if isinstance(found[0], Scaled):
        found.append(attempt(found[0].expanded))
    return [*filter(is_given, found)]


def models(case, tally):
    for model in models_over(case, case.at, Models(MODEL_BITS[case.effort])):
        for member, x in itertools.product(case.members(), case.inner_points()):
            compare_model(case, tally, model, x, member.value(x))


def closed_models(case, tally):
    if case.is_whole:
        return
    for model in models_over(case, case.at, Continuous(MODEL_BITS[case.effort]), is_closed=True):
        for member, x in itertools.product(case.members(), case.points()):
            compare_model(case, tally, model, x, member.value(x))


def plane_models(case, tally):
    """x is a mean of the two variables, so all of their products take part."""
    if case.is_whole:
        return
    ar, span = PlaneModels(MODEL_BITS[case.effort], 2 + 2 * case.effort), (case.low, case.high)
    found = attempt(lambda: case.at(ar, (ar.along(0, span, True) + ar.along(1, span, True)) / 2))
    for member, x in itertools.product(case.members(), case.inner_points() * is_given(found)):
        t = (2 * x - case.low - case.high) / (case.high - case.low)
        apart = (1 - abs(t)) / 2
        value = plane_polynomial_at(found, t + apart, t - apart)
        tally.compare(case, f"x = {x}", value, member.value(x))


def plane_polynomial_at(model, s, t):
    if isinstance(model, Scaled):
        exponent = plane_polynomial_at(model.exponent, s, t)
        return plane_polynomial_at(model.factor, s, t) * exponent.exp()
    if not isinstance(model, Model):
        return model
    total = model.error * arb(0, 1)
    for index, c in enumerate(model.poly.coeffs()):
        degree, second = divmod(index, model.block.stride)
        assert c.is_zero() or second <= degree
        total += 0 if c.is_zero() else c * s ** (degree - second) * t**second
    return total


# Derivatives


def slopes(case, tally):
    """A slope at a branch point must be that of both sides. So must a second derivative."""
    if case.is_whole:
        return
    first = partial(slope_of, case.at)
    for x in case.plain_points():
        if is_given(slope := attempt(first, BALL, x)):
            for member in case.members():
                tally.require(member.value(x) is not NO_VALUE, f"at x = {x}, a slope but no value")
                tally.compare(case, f"x = {x}, from above", slope, member.quotient(x, 0, 1))
                if x == case.anchor:
                    tally.compare(case, f"x = {x}, from below", slope, member.quotient(x, -1, 0))
    x = case.anchor
    if not case.is_wide and is_given(bend := attempt(slope_of, first, BALL, x)):
        tally.compare(case, f"x = {x}, twice", bend, case.quotient(x, -1, 0, 1))


def slopes_over_models(case, tally):
    """`Chords` differs from `Dual` only at an extreme, so this compares both."""

    def slope(ar, x):
        dual = (Chords if case.effort == 0 else Dual)(ar)
        return dual.slope(case.at(dual, dual.pair(x, ar.integer(1))))

    if case.is_whole:
        return
    for model in models_over(case, slope, Models(MODEL_BITS[case.effort])):
        for member, x in itertools.product(case.members(), case.inner_points()):
            compare_model(case, tally, model, x, member.quotient(x, 0, 1))


# Series


def series_at(series, n):
    """e^scale (terms + r), with any r that its bound allows."""

    def total(terms):
        found = arb(0)
        for power, c in terms.items():
            size = spans.hull(range_of(c)) if swings_in(c) else evaluate_form(c, BALL)
            found += collapsed(power_at(BALL, power, n)) * collapsed(size)
        return found

    bracket = total(series.terms)
    if series.rest:
        bracket += collapsed(power_at(BALL, series.rest, n)) * series.bound * arb(0, 1)
    return total(series.scale).exp() * bracket


def place_of(end, way, n):
    """`way` is the direction in which x moves as n grows. `end` is None for an endless one."""
    return n * way if end is None else end - way / n


def expansion(case, end, way):
    """The first start from which the remainder has a bound, with the series and its `Tail`."""

    def expand(ar):
        x = place_of(None if end is None else form_of(end), way, ar.n)
        value = case.at(ar, x, form_of)
        if isinstance(value, Infinity):
            return None
        return ar.lifted(value), tail_of(
            ar, value, spans.INFINITY * way if end is None else end, way
        )

    for start in (3, 20, 1000):
        try:
            found = attempt(with_series, expand, DEPTHS[case.effort], start, case.is_whole)
        except Early:
            continue
        except Deeper:
            return None
        return found
    return None


def compare_series(case, tally, end, way):
    if not is_given(found := expansion(case, end, way)):
        return
    series, tail = found
    base = attempt(evaluate_form, tail.base, BALL, bits=200)
    try:
        bounds = attempt(tail.bounds, tail.start) if tail.rest.top() else None
    except (Early, Deeper):
        bounds = None
    second = tail.start + (1 if case.is_whole else fmpq(1, 3))
    last = 8 * tail.start if end is None else 2**40
    for n in map(fmpq, (tail.start, second, last)):
        x, enclosure = place_of(end, way, n), attempt(series_at, series, n, bits=200)
        for member in case.members():
            true = member.value(x)
            tally.compare(case, f"x = {x}, from n = {tail.start}", enclosure, true)
            if is_given(bounds) and is_finite(base) and is_finite(true):
                compare_range(tally, x, bounds.span, bounds.side, true - collapsed(base))


def series_beside_points(case, tally):
    if case.is_whole:
        return
    if case.low < case.anchor:
        compare_series(case, tally, case.anchor, 1)
    if case.high > case.anchor:
        compare_series(case, tally, case.anchor, -1)


def series_to_infinity(case, tally):
    for way in (1, -1):
        if is_in_domain(case.function, case.members()[0].arguments(BALL, fmpq(1000 * way))):
            compare_series(case, tally, None, way)


# Continuity


def is_limit(value, near, nearer):
    """Whether values at two tiny distances tend to `value`. Even a tenth root does, by then."""
    if isinstance(nearer, Infinity) or nearer is NO_VALUE or value is NO_VALUE:
        return str(value) == str(nearer)
    if isinstance(value, Infinity):  # a logarithm is the slowest that must pass
        return not is_finite(near) or arb(nearer - near) * value.direction > 1
    return not abs(arb(nearer - value)) > (1 + abs(arb(value))) / 2**16


def compare_limit(tally, place, value, near, nearer):
    complaint = f"{place}, it tends to {shown(nearer)} and not to {shown(value)}"
    tally.require(is_limit(value, near, nearer), complaint)


def compare_ends(case, tally, function, value_of):
    """If `function` is proven continuous, it has its limits at the ends, and at a middle anchor."""
    if case.is_whole or attempt(rules.is_continuous, function, case.low, case.high) is not True:
        return
    approaches = [(case.low, 1), (case.high, -1)]
    if case.low < case.anchor < case.high:
        approaches += [(case.anchor, 1), (case.anchor, -1)]
    for member, (x, way) in itertools.product(case.members(), approaches):
        value, nearer = value_of(member, x), value_of(member, x + way * CLOSER)
        if value is None or nearer is None:
            continue
        if is_finite(value):
            compare_limit(tally, f"at x = {x}", value, None, nearer)
            tally.count(case.function, case.is_wide)
        else:
            tally.fail(f"at x = {x}, it is proven continuous but gives {value}")


def proofs_of_continuity(case, tally):
    compare_ends(case, tally, case.at, Case.value)


def proofs_of_continuous_slopes(case, tally):
    """The rule for slopes asks this of derivatives too. `slopes` checks their values."""

    def slope_at(member, x):
        return attempt(lambda: collapsed(slope_of(member.at, BALL, x)), bits=TRUE_BITS)

    compare_ends(case, tally, partial(slope_of, case.at), slope_at)


def neighbour(corner, steps, distance):
    """A step of size 2 is that of an argument which comes in far more quickly than the others."""
    args = []
    for x, step in zip(corner, steps, strict=True):
        if not step:
            args.append(x)
        elif isinstance(x, Infinity):
            args.append(x.direction / distance ** abs(step))
        else:
            args.append(x + distance ** abs(step) * (1 if step > 0 else -1))
    return tuple(args)


def draw_corner(draw, domains):
    """Simple fractions, and the infinities that a domain admits. The edges are the likeliest."""
    corner = []
    for domain in domains:
        # With endless degrees of freedom, a limit may be approached too slowly to be read.
        is_endless = domain.infinite and domain.rule != DEGREES.rule
        endless = [Infinity(1), Infinity(-1)] if is_endless else []
        corner.append(draw.choice(candidates(domain, [*SIMPLE, *SIMPLE[:2] * 2, *endless])))
    return tuple(corner)


def compare_corner(function, tally, corner, steps):
    value = true_value(function, corner)
    nearer = true_value(function, neighbour(corner, steps, CLOSER))
    if value is None or nearer is None:
        return
    near = true_value(function, neighbour(corner, steps, CLOSE))
    compare_limit(tally, f"by steps {steps}", value, near, nearer)
    tally.count(function)


def compare_declaration(function, tally, draw, count):
    """Any of the real arguments come in together, while the others sit on the corner."""
    for _ in range(count):
        domains = draw_domains(draw, function)
        corner = draw_corner(draw, domains)
        steps = [draw.choice(STEPS) if is_real(domain) else 0 for domain in domains]
        beside = neighbour(corner, steps, CLOSER)
        if any(steps) and is_in_domain(function, corner) and is_in_domain(function, beside):
            with tally.about(f"{function.name}({', '.join(map(str, corner))})"):
                compare_corner(function, tally, corner, steps)


# The tests


class Comparison(NamedTuple):
    arithmetic: type
    run: Callable
    share: float  # of the catalogue's functions that it must reach
    least: int  # comparisons: about two thirds of those that the quick run makes
    least_wide: int  # of those, with wide balls as constants


COMPARISONS = [
    Comparison(Ball, balls, 1, 10_000, 4500),
    Comparison(Batch, batches, 0.9, 6000, 2800),
    Comparison(Analytic, boxes, 0.6, 1500, 500),
    Comparison(Mpmath, second_opinions, 0.9, 1700, 0),
    Comparison(Exact, closed_forms, 0.9, 2000, 900),
    Comparison(symbols.WithSymbols, forms_with_symbols, 0.8, 3000, 1400),
    Comparison(Models, models, 0.85, 4200, 2100),
    Comparison(PlaneModels, plane_models, 0.7, 2000, 1000),
    Comparison(Continuous, closed_models, 0.8, 5200, 2600),
    Comparison(Continuous, proofs_of_continuity, 0.75, 1700, 900),
    Comparison(Continuous, proofs_of_continuous_slopes, 0.7, 1300, 700),
    Comparison(Dual, slopes, 0.8, 2600, 1000),
    Comparison(Chords, slopes_over_models, 0.75, 3200, 1600),
    Comparison(Asymptotic, series_beside_points, 0.75, 2000, 400),
    Comparison(Asymptotic, series_to_infinity, 0.65, 2000, 550),
]
RUNS = [
    pytest.param(range(2), id="quick"),
    pytest.param(range(2, 7), id="wide", marks=pytest.mark.slow),
]


def subclasses(kind):
    for child in kind.__subclasses__():
        yield child
        yield from subclasses(child)


def test_every_arithmetic_has_a_comparison():
    package = exactbeta.arithmetic
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)
    concrete = {
        kind
        for kind in subclasses(Arithmetic)
        if kind.rule is not Arithmetic.rule and kind.__module__.startswith("exactbeta.")
    }
    missing = concrete - {comparison.arithmetic for comparison in COMPARISONS}
    assert not missing, (
        f"for each of {sorted(kind.__name__ for kind in missing)}, write a function of"
        " (case, tally) that evaluates case.at in it and gives the result to compare_at,"
        " and add that to COMPARISONS"
    )


def assert_no_faults(tally):
    if faults := [*dict.fromkeys(tally.faults)]:
        pytest.fail("\n".join([f"{len(faults)} faults:", *faults[:30]]), pytrace=False)


@pytest.mark.parametrize("seeds", RUNS)
@pytest.mark.parametrize("comparison", COMPARISONS, ids=lambda x: x.run.__name__)
def test_an_arithmetic_agrees_with_balls_at_points(comparison, seeds):
    tally = Tally()
    for name, seed in itertools.product(FUNCTIONS, seeds):
        for case in cases_of(name, seed):
            with tally.about(case):
                comparison.run(case, tally)
    print(f"{tally.by_function.total()} comparisons, {tally.wide} with wide balls,", end=" ")
    print(f"on {len(tally.by_function)} of {len(FUNCTIONS)} functions")
    assert_no_faults(tally)
    refused = [name for name in FUNCTIONS if name not in tally.by_function]
    assert len(tally.by_function) >= comparison.share * len(FUNCTIONS), refused
    assert tally.by_function.total() >= comparison.least
    assert tally.wide >= comparison.least_wide


@pytest.mark.parametrize("seeds", RUNS)
def test_a_function_that_is_declared_continuous_has_no_jump(seeds):
    tally = Tally()
    declared = [function for function in FUNCTIONS.values() if function.is_continuous]
    for function, seed in itertools.product(declared, seeds):
        compare_declaration(function, tally, random.Random(f"{function.name} {seed}"), 200)
    print(f"{tally.by_function.total()} comparisons on {len(declared)} functions")
    assert_no_faults(tally)
    rarely = [function.name for function in declared if tally.by_function[function.name] < 20]
    assert not rarely
