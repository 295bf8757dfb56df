"""The cases of the conformance test, drawn from the catalogue's domains, and their true values."""

import random
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.expression.evaluation import applied
from exactbeta.expression.terms import Node
from exactbeta.primitives.offset import collapsed
from exactbeta.primitives.protocol import Infinity
from exactbeta.quantities import FUNCTIONS, Function
from exactbeta.support.errors import DomainError, Refused
from exactbeta.support.work import Postponed, scope

BITS, TRUE_BITS = 64, 320  # of the arithmetic under test, and of what it is compared with
WORK = 20_000  # nominal microseconds for one evaluation; a costlier one counts as refused
NEAR = fmpq(1, 2**40)  # of a block's length: how close to its ends the nearest points lie
STEP = fmpq(1, 2**80)  # of a difference quotient
NO_VALUE = "no value"

SIMPLE = [fmpq(0), fmpq(1), fmpq(1, 2), fmpq(-1), fmpq(2)]  # where formulas branch
REALS = [
    *SIMPLE,
    fmpq(1, 3),
    fmpq(3, 4),
    fmpq(3, 2),
    fmpq(-1, 2),
    fmpq(-5, 3),
    fmpq(3),
    fmpq(22, 3),
]
COUNTS = [fmpq(k) for k in (0, 1, 2, 3, 6, 13, -1)]
LENGTHS = [fmpq(1), fmpq(1, 2), fmpq(1, 8), fmpq(1, 8), fmpq(1, 1024)]
RELATIVE_RADII = [fmpq(1, 2), fmpq(1, 4), fmpq(1, 16), fmpq(1, 2**12)]


def call(function, ar, args):
    """As an expression calls it: with its domains checked, and by continuity if need be."""
    return applied(Node(function, args), ar, list(args))


def attempt(compute, *args, bits=BITS):
    """What `compute` gives, NO_VALUE if it says that there is none, or None if it refuses."""
    try:
        with scope(bits, ceiling=WORK):
            return compute(*args)
    except DomainError:
        return NO_VALUE
    except (Refused, Postponed):
        return None


def is_given(result):
    return result is not None and result is not NO_VALUE


def is_finite(result):
    if not is_given(result) or isinstance(result, Infinity):
        return False
    return arb(collapsed(result)).is_finite()


@cache
def true_value(function, args):
    """A rational, a narrow ball, an infinity, NO_VALUE, or None if it cannot be had."""
    value = attempt(lambda: collapsed(call(function, BALL, args)), bits=TRUE_BITS)
    if isinstance(value, arb) and not value.is_finite():
        return None
    return value


def is_real(domain):
    return domain.real_too or not domain.whole


def candidates(domain, reals=REALS):
    return [x for x in (reals if is_real(domain) else COUNTS) if domain.holds(BALL, x)]


def is_in_domain(function, args):
    try:
        function.check(BALL, args)
    except DomainError:
        return False
    return True


def draw_domains(draw, function):
    """One for each argument. A repeating parameter is sometimes there, and sometimes not."""
    least = len(function.parameters)
    count = draw.choice([count for count in range(least, least + 3) if function.takes(count)])
    return [domain for _, domain in function.places(count)]


@dataclass(frozen=True)
class Case:
    """A function of x over a block. Argument i is centres[i] + rates[i] * (x - anchor).

    An argument with a radius does not move, and is a ball that stands for any number in it.
    """

    function: Function
    centres: tuple
    rates: tuple
    radii: tuple
    anchor: fmpq  # a simple fraction: an end of the block, or now and then its middle
    low: fmpq
    high: fmpq
    is_whole: bool
    effort: int  # 0, 1 or 2: how long the series are

    def __str__(self):
        texts = []
        for centre, rate, radius in zip(self.centres, self.rates, self.radii, strict=True):
            if rate:
                texts.append(f"{rate}*x + {centre - rate * self.anchor}")
            else:
                texts.append(f"{centre} +- {radius}" if radius else str(centre))
        block = f"{'whole ' * self.is_whole}x from {self.low} to {self.high}"
        return f"{self.function.name}({', '.join(texts)}), {block}, effort {self.effort}"

    @property
    def is_wide(self):
        return any(self.radii)

    def constants(self):
        return [
            centre + arb(0, radius) if radius else centre
            for centre, radius in zip(self.centres, self.radii, strict=True)
        ]

    def arguments(self, ar, x, constant=None):
        """`constant` turns a rational or a ball into a number of `ar`, if it is not one already."""
        args = []
        for value, rate in zip(self.constants(), self.rates, strict=True):
            if not rate:
                args.append(constant(value) if constant else value)
            elif rate == 1 and value == self.anchor:
                args.append(x)  # the same object, which a formula may notice
            else:
                args.append(x * ar.rational(rate) + ar.rational(value - rate * self.anchor))
        return args

    def at(self, ar, x, constant=None):
        return call(self.function, ar, self.arguments(ar, x, constant))

    def members(self):
        """Cases with rationals in place of the balls: at their ends, and at their centres."""
        if not self.is_wide:
            return [self]
        rest = len(self.radii)
        patterns = [[0] * rest, [1] * rest, [-1] * rest, [(-1) ** i for i in range(rest)]]
        members = []
        for pattern in patterns:
            shifts = [radius * way for radius, way in zip(self.radii, pattern, strict=True)]
            centres = tuple(x + shift for x, shift in zip(self.centres, shifts, strict=True))
            member = replace(self, centres=centres, radii=(0,) * rest)
            if member not in members:
                members.append(member)
        return members

    def inner_points(self):
        """Those of an open block. A block of whole numbers has its ends."""
        if self.is_whole:
            return [fmpq(k) for k in range(int(self.low), int(self.high) + 1)]
        shares = [NEAR, fmpq(1, 2), fmpq(5, 7), 1 - NEAR]
        return [self.low + (self.high - self.low) * share for share in shares]

    def points(self):
        return sorted({self.low, self.high, *self.inner_points()})

    def plain_points(self):
        """A few short ones, for the arithmetics that are slow."""
        return sorted({self.anchor, self.inner_points()[2]})

    def value(self, x):
        return true_value(self.function, tuple(self.arguments(BALL, x)))

    def quotient(self, x, *offsets):
        """The first or second difference quotient at these multiples of STEP from x, widened.

        It is None where a value is missing. Its own error is far below the width that it is given.
        """
        values = [self.value(x + STEP * offset) for offset in offsets]
        if not all(map(is_finite, values)):
            return None
        with ctx.workprec(TRUE_BITS):
            if len(values) == 2:
                quotient = arb(values[1] - values[0]) / STEP
            else:
                quotient = arb(values[2] - 2 * values[1] + values[0]) / STEP**2
            return quotient + arb(0, 1) * (abs(quotient) / 2**30 + fmpq(1, 2**50))


def draw_block(draw, anchor, is_whole):
    length = fmpq(draw.choice([2, 5])) if is_whole else draw.choice(LENGTHS)
    below, above = draw.choice([(0, 1), (0, 1), (1, 0), (1, 0), (1, 1)])
    return anchor - below * length, anchor + above * length


def draw_case(draw, function, domains, moving, style):
    """The style is "plain", "wide" for balls as constants, or "joint" for two that move."""
    centres = [draw.choice(candidates(domain)) for domain in domains]
    rates, radii = [fmpq(0)] * len(domains), [0] * len(domains)
    is_whole = not is_real(domains[moving]) or (domains[moving].whole and draw.random() < 0.3)
    if is_whole:
        anchor = draw.choice(COUNTS)
    else:  # it may lie outside the domain, as 0 does for a shape
        anchor = draw.choice([*SIMPLE, fmpq(0), fmpq(1), draw.choice(REALS)])
    centres[moving], rates[moving] = anchor, fmpq(1)
    others = [i for i, domain in enumerate(domains) if i != moving and is_real(domain)]
    if others and style == "wide":
        for index in draw.sample(others, draw.randint(1, len(others))):
            radii[index] = draw.choice(RELATIVE_RADII) * (abs(centres[index]) or 1)
    if others and style == "joint":
        index = draw.choice(others)
        centres[index] = draw.choice([anchor, *candidates(domains[index], SIMPLE)])
        rates[index] = draw.choice([fmpq(1), fmpq(1), fmpq(-1), fmpq(1, 2)])
    low, high = draw_block(draw, anchor, is_whole)
    parts = tuple(centres), tuple(rates), tuple(radii)
    return Case(function, *parts, anchor, low, high, is_whole, draw.randrange(3))


def is_usable(case):
    """Some of the block lies in the domain. The rest need not: that must then be refused."""
    centre = case.members()[0]
    x = case.inner_points()[2]
    if not is_in_domain(case.function, centre.arguments(BALL, x)):
        return False
    # The range of an index, such as an atom's, may be known only once it has been computed.
    return any(map(is_real, case.function.domains.values())) or centre.value(x) is not NO_VALUE


@cache
def cases_of(name, seed):
    """Each function has a generator of its own, so a new one leaves the others' cases alone."""
    function, draw = FUNCTIONS[name], random.Random(f"{name} {seed}")
    domains = draw_domains(draw, function)
    if not domains:
        return [Case(function, (), (), (), fmpq(0), fmpq(0), fmpq(1), False, 1)]
    cases = []
    for moving, domain in enumerate(domains):
        styles = ["plain", "wide", "joint"] if is_real(domain) else [draw.choice(["plain", "wide"])]
        for style in styles:
            for _ in range(200):
                if is_usable(case := draw_case(draw, function, domains, moving, style)):
                    cases.append(case)
                    break
            else:
                raise AssertionError(f"no block lies in the domain of {name}: add to REALS")
    return cases


def differ(found, true):
    """Whether two numbers are certainly not the same."""
    if isinstance(found, Infinity) or isinstance(true, Infinity):
        return str(found) != str(true)
    with ctx.workprec(TRUE_BITS):
        return not arb(collapsed(found) - true).contains(0)


class Tally:
    """The comparisons that were really made, and those that failed."""

    def __init__(self):
        self.by_function, self.wide, self.faults = Counter(), 0, []
        self.subject = None

    @contextmanager
    def about(self, subject):
        """Any exception that is not a refusal is a fault too, and is listed with the others."""
        self.subject = subject
        try:
            with ctx.workprec(TRUE_BITS):
                yield
        except Exception as error:
            self.fail(f"raises {error!r}")

    def count(self, function, is_wide=False):
        self.by_function[function.name] += 1
        self.wide += is_wide

    def fail(self, complaint):
        self.faults.append(f"{self.subject}: {complaint}")

    def require(self, holds, complaint):
        if not holds:
            self.fail(complaint)

    def compare(self, case, place, found, true):
        """An enclosure, or the claim that there is no value. A refusal on either side is passed."""
        is_claim = found is NO_VALUE or isinstance(found, Infinity) or is_finite(found)
        if not is_claim or true is None:
            return
        if found is NO_VALUE or true is NO_VALUE:
            agrees = found is true
        else:
            agrees = not differ(found, true)
            self.count(case.function, case.is_wide)
        if not agrees:
            self.fail(f"at {place}, it gives {shown(found)} for {shown(true)}")


def shown(x):
    return arb(collapsed(x)).str(20, more=True) if is_finite(x) else str(x)
