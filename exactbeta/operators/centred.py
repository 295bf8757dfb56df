"""The expansion of a user's binomial mean, from that of its summand near the mean count.

The count is np + s sqrt(n), for a symbol s whose powers then become moments. That is right only if
no count, however far out, has a term larger than a power of n. So that is proven first.
"""

from collections import defaultdict
from typing import Any

from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.numbers import NOTHING, Series
from exactbeta.arithmetic.asymptotic.powers import FLAT, LOGARITHM, Power
from exactbeta.arithmetic.exact.forms import (
    BASE,
    HALF,
    ONE,
    ZERO,
    Atom,
    Exponent,
    Value,
    from_terms,
    lone_atom,
    product,
    terms_of,
)
from exactbeta.arithmetic.exact.symbols import REAL, symbol, symbols_in
from exactbeta.primitives.body import Body
from exactbeta.primitives.elementary import ASIN, ATAN, COS, EXP, LOG, SIN
from exactbeta.primitives.gamma import DIGAMMA, LOG_GAMMA, POLYGAMMA
from exactbeta.primitives.protocol import Infinity, sign
from exactbeta.support.errors import NoExpansion, Refused

from .moments import AtRate, moments

_HEADS, _TAILS = symbol("#heads"), symbol("#tails")  # each at least 1
_DEVIATION = symbol("#deviation", REAL)
_LARGEST_EXPONENT = 10**6  # any constant would do


def _has(value: Value, *forms: Value) -> bool:
    return any(product(ONE, [(Atom(x), 1)]) in forms for x in symbols_in(value))


def _is_tame(value: Value, is_solid: bool = False) -> bool:
    """Whether it is at most a power of n at all inner counts; if solid, at least one too."""
    if not _has(value, _HEADS, _TAILS):
        return True
    terms = terms_of(value)
    if is_solid and len({sign(from_terms(dict([item]))) for item in terms.items()}) > 1:
        return False
    return all(_is_tame_power(*item, is_solid) for monomial in terms for item in monomial)


def _is_tame_power(factor: Atom, exponent: Exponent, is_solid: bool) -> bool:
    primitive, is_solid = factor.primitive, is_solid or exponent < 0
    if not any(_has(x, _HEADS, _TAILS) for x in factor.args):
        return True  # a constant, or one of the two counts
    x = factor.args[-1]
    if primitive is BASE:
        return _is_tame(x, is_solid)
    if primitive is EXP:
        moving = [
            item for m in terms_of(x) for item in m if _has(product(ONE, [item]), _HEADS, _TAILS)
        ]
        if len(moving) == 1 and moving[0][0].primitive is LOG and moving[0][1] == 1:
            return _is_tame(moving[0][0].args[0], True)  # a power with an irrational exponent
        return all(
            sign(_LARGEST_EXPONENT - x * exponent * way) > 0 for way in (1, -1)[: 1 + is_solid]
        )
    if primitive in (LOG, LOG_GAMMA, DIGAMMA, POLYGAMMA):
        return not is_solid and _is_tame(x, True) and sign(x) > 0
    return not is_solid and primitive in (SIN, COS, ATAN, ASIN)


def tame_form(ar: Asymptotic, body: Body, count: Series, captured: tuple[Any, ...]) -> Value:
    """The terms at the inner counts, once no term is found to pass a power of n."""
    slope, offset = (count.terms.get(power, ZERO) for power in ((ONE, ZERO), FLAT))
    inputs = [ar.lifted(x) for x in (count, *captured)]
    if any(x.rest or x.scale for x in inputs) or count.terms.keys() - {(ONE, ZERO), FLAT}:
        raise NoExpansion("its number of trials must be a multiple of n plus a constant")
    n = (_HEADS + _TAILS - offset) / slope
    try:
        inside = body.fix(ar.exact, *(x.at(ar.exact, n) for x in inputs[1:]))(ar.exact, _HEADS)
        is_tame = type(inside) is not Infinity and _is_tame(inside)
    except Refused:
        is_tame = False
    function = body.fix(ar, *captured)
    for end in (function(ar, ZERO), function(ar, count)) if is_tame else ():
        is_tame &= type(end) is not Infinity and not (
            type(end) is Series and max(end.scale, default=FLAT) > LOGARITHM and end.grows()
        )
    if not is_tame:
        raise NoExpansion("its terms are not known to stay below a power of n at every count")
    form: Value = inside
    return form


def centred_mean(ar: Asymptotic, body: Body, count: Series, p: Value, *captured: Any) -> Series:
    if ar.start or ar.is_centred:
        raise NoExpansion("no explicit bound is known on the remainder of this mean")
    tame_form(ar, body, count, captured)
    ar.is_centred = True
    try:
        spread = Series(ar, {(HALF, ZERO): _DEVIATION})
        value = ar.lifted(body.fix(ar, *captured)(ar, count * p + spread))
    finally:
        ar.is_centred = False
    refusal = NoExpansion("its terms do not settle near the mean count")
    if any(power > LOGARITHM for power in value.scale):
        raise refusal
    by_degree: dict[int, dict[Power, Value]] = defaultdict(lambda: defaultdict(lambda: ZERO))
    for power, coefficient in value.terms.items():
        for monomial, c in terms_of(coefficient).items():
            factors = dict(monomial)
            times = mpq(factors.pop(lone_atom(_DEVIATION), 0))  # type: ignore[arg-type]
            other = from_terms({frozenset(factors.items()): c})
            if times < 0 or times.denominator != 1 or _has(other, _DEVIATION):
                raise refusal
            by_degree[int(times)][power] += other
    rate, mean, parts = AtRate(p), count * p, []
    for degree, row in zip(range(max(by_degree, default=0) + 1), moments(), strict=False):
        moment = ar.lifted(0)
        for poly in reversed(row):
            moment = moment * mean + rate(poly)
        parts.append(Series(ar, by_degree[degree]) * moment.shifted((mpq(-degree, 2), ZERO)))
    far = mpq(-ar.depth) + min((value.top() or FLAT)[0], ZERO), ZERO  # for the counts 0 and n
    return ar.sum(parts, [*value.rests, (far, NOTHING)]).shifted(FLAT, value.scale)
