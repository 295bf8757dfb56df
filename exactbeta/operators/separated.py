"""The boundary layer of a user's mean whose terms depend on n. docs/proofs.md has the argument.

The terms are expanded in n with a symbol for the count. Each coefficient then has its own mean.
"""

from contextlib import suppress
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.numbers import NOTHING, Series
from exactbeta.arithmetic.asymptotic.powers import FLAT, LOGARITHM
from exactbeta.arithmetic.exact.forms import (
    BASE,
    ONE,
    ZERO,
    Atom,
    Value,
    atom,
    evaluate_form,
    product,
    terms_of,
)
from exactbeta.arithmetic.exact.symbols import POSITIVE, Symbol, symbols_in
from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.elementary import LOG, POWER
from exactbeta.primitives.gamma import DIGAMMA, LOG_GAMMA, POLYGAMMA
from exactbeta.primitives.protocol import Arithmetic, Infinity
from exactbeta.support.errors import DomainError, NoExpansion, Refused
from exactbeta.support.work import spend

from .boundary_layer import layer_mean
from .closed_means import split
from .inner_counts import WILD, inner_form, is_tame
from .poisson_slopes import PoissonSlope

COUNT = Symbol("#count", POSITIVE)
_GENTLE = BASE, LOG, LOG_GAMMA, DIGAMMA, POLYGAMMA  # no exponential, which could hide a scale


class Coefficient(NamedTuple):
    """A body that is this form at `COUNT` = k + shift. It takes the form's other symbols."""

    form: Value
    symbols: tuple[Symbol, ...]
    shift: int

    def fix(self, outer: Arithmetic[Any], *captured: Any) -> Fixed:
        known = dict(zip(map(Atom, self.symbols), captured, strict=True))
        return lambda ar, k: evaluate_form(self.form, ar, known | {Atom(COUNT): k + self.shift})


def _is_gentle(value: Value) -> bool:
    """Whether it takes only powers, logarithms and the Gamma family of a count."""
    factors = (factor for monomial in terms_of(value) for factor, _ in monomial)
    return all(
        factor.primitive in _GENTLE and all(map(_is_gentle, factor.args))
        for factor in factors
        if any(x.name.startswith("#") for arg in factor.args for x in symbols_in(arg))
    )


def _is_huge(x: Any) -> bool:
    is_steep = type(x) is Series and max(x.scale, default=FLAT) > LOGARITHM
    return type(x) is Infinity or (is_steep and x.grows())


def _at_zero(ar: Any, form: Value) -> Value | None:
    with suppress(Refused, DomainError, ZeroDivisionError):
        value = evaluate_form(form, ar.exact, {Atom(COUNT): ZERO})
        return None if isinstance(value, Infinity) else value
    spend(0)  # the caller's own allowance may be the one that was met
    return None


def _from_one(ar: Any, form: Value, variable: str, n: Any, p: Any) -> Any:
    """The mean of h(K) over K >= 1.

    If h(0) has no value, it is np times that of h(K+1)/(K+1), with one trial fewer.
    """
    symbols = tuple(sorted((x for x in symbols_in(form) if x != COUNT), key=lambda x: x.name))

    def mean(h: Value, shift: int) -> Any:
        source = Coefficient(h, symbols, shift)
        poisson = PoissonSlope(Body(source.fix, variable, source, source=source), 0)
        return layer_mean(ar, poisson, n - shift, p, *map(atom, symbols))

    if (first := _at_zero(ar, form)) is None:
        return mean(form / atom(COUNT), 1) * n * p
    return mean(form, 0) - ar[POWER](1 - p, n) * first


def separated_mean(ar: Any, body: Body, n: Series, p: Series, *captured: Any) -> Any:
    if ar.start or ar.is_centred:
        raise NoExpansion("no explicit bound is known on the remainder of this mean")
    form, function = inner_form(ar, body, ZERO, n, captured), body.fix(ar, *captured)
    if not is_tame(ar, form) or any(_is_huge(function(ar, end)) for end in (ZERO, n)):
        raise NoExpansion(WILD)
    if not _is_gentle(form):
        raise NoExpansion("its terms hold an exponential or a circular function of the count")
    ar.is_centred = True  # so that no other mean is taken of the symbol
    try:
        value = ar.lifted(function(ar, atom(COUNT)))
    finally:
        ar.is_centred = False
    if value.scale or value.pieces:
        raise NoExpansion("the count stands in an exponent of n")
    far = (value.top() or FLAT)[0] - ar.depth, mpq(0)  # for the counts that are not small
    total = Series(ar, {}, [*value.rests, (far, NOTHING)])
    total += function(ar, ZERO) * ar[POWER](1 - p, n)
    means: dict[Value, Any] = {}
    for power, coefficient in value.terms.items():
        for c, powers in split(coefficient, COUNT):
            if (form := product(ONE, powers.items())) not in means:
                means[form] = _from_one(ar, form, body.variable, n, p)
            total += means[form] * Series(ar, {power: c})
    return total
