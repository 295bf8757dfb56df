"""Which expansion a sum or a mean over ever more counts gets."""

from functools import partial
from typing import Any

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.numbers import Series
from exactbeta.arithmetic.asymptotic.powers import FLAT
from exactbeta.arithmetic.exact.forms import ONE, ZERO, Value, product
from exactbeta.primitives.body import Body, Fixed
from exactbeta.primitives.protocol import Arithmetic, Infinity
from exactbeta.support.errors import DomainError, NoExpansion, Refused
from exactbeta.support.work import spend

from .boundary_layer import layer_mean
from .concentrated import binomial_mean
from .convolutions import spread_sum
from .inner_counts import WILD, check_outermost, has_counts, inner_form
from .laws import BINOMIAL, Law
from .partial_sums import partial_sum
from .peaks import by_steepness, exponent_of, peak_sum
from .poisson_slopes import PoissonSlope
from .separated import separated_mean


def _inner_sum(form: Value, ar: Asymptotic) -> Series:
    total, level = ar.lifted(0), form * 0
    for steep, factor in by_steepness(ar, form).items():
        part = product(ONE, steep) * factor
        if has_counts(exponent := exponent_of(ar, steep)):
            total += peak_sum(ar, part, exponent)
        else:
            level += part
    return total + spread_sum(ar, level)


def _by_shape(ar: Asymptotic, body: Body, first: Any, last: Any, *captured: Any) -> Any:
    """The two ends are taken by themselves, since they may be anything."""
    if ar.start:
        raise NoExpansion("no explicit bound is known on the remainder of this sum")
    form, function = inner_form(ar, body, first, last, captured), body.fix(ar, *captured)
    ends = [function(ar, first), function(ar, last)]
    if Infinity in map(type, ends):
        raise NoExpansion(WILD)
    return sum(ends, ar.in_terms_of(last - first, ar.depth, partial(_inner_sum, form)))


def long_sum(ar: Asymptotic, body: Body, first: Any, last: Any, *captured: Any) -> Any:
    length = ar.lifted(last - first)
    is_steady = not length.rest and not length.scale and length.terms.keys() == {FLAT}
    if is_steady and not ar.exact.admits_whole(length.terms[FLAT]):
        raise DomainError("the ends of a sum must be whole numbers")
    if any(map(ar.varies, captured)):
        return _by_shape(ar, body, first, last, *captured)
    try:
        return partial_sum(ar, body, first, last, *captured)
    except NoExpansion as error:
        try:
            return _by_shape(ar, body, first, last, *captured)
        except Refused:
            spend(0)  # the caller's own allowance may be the one that was met
            raise error from None


def _weighted(body: Body, law: Law) -> Body:
    def fix(outer: Arithmetic[Any], *args: Any) -> Fixed:
        function = body.fix(outer, *args[law.parameters :])
        return lambda ar, k: function(ar, k) * law.weight(ar, k, *args[: law.parameters])

    return Body(fix, body.variable, (law.name, body.key))


def long_mean(ar: Asymptotic, body: Body, law: Law, n: Any, *args: Any) -> Any:
    if not ar.varies(n):
        raise NoExpansion("it is a long sum, whose number of trials is fixed")
    check_outermost(ar, n, *args)
    if law is BINOMIAL and ar.varies(p := args[0]):
        if (n * p).grows():
            raise NoExpansion("its rate moves, and its mean count has no bound")
        if any(map(ar.varies, args[1:])):
            return separated_mean(ar, body, n, *args)
        return layer_mean(ar, PoissonSlope(body, 0), n, *args)
    if law is BINOMIAL:
        try:
            return binomial_mean(ar, body, n, *args)
        except NoExpansion:  # its terms may move the peak
            if ar.start:
                raise
    return _by_shape(ar, _weighted(body, law), ZERO, n, n, *args)
