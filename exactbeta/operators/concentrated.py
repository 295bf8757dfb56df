"""The series of a mean whose weight gathers at one share of its range. See docs/proofs.md.

The terms are expanded in n, with a symbol for the share. Each coefficient is then a Taylor series
about that place, whose powers become the weight's moments.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, product
from typing import Any

from flint import acb, arb
from gmpy2 import mpq

from exactbeta.arithmetic.analytic import ANALYTIC, Box, plane_of
from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.jets import Jets
from exactbeta.arithmetic.asymptotic.numbers import NOTHING, Series, Terms
from exactbeta.arithmetic.asymptotic.parameters import OnBlock
from exactbeta.arithmetic.asymptotic.powers import FLAT, LINEAR, LOGARITHM, plus
from exactbeta.arithmetic.asymptotic.swings import swings_in
from exactbeta.arithmetic.exact.forms import ONE, ZERO, Atom, Value, atom, evaluate_form, from_flint
from exactbeta.arithmetic.exact.symbols import POSITIVE, RATE, Symbol, symbols_in
from exactbeta.primitives.body import Body
from exactbeta.primitives.protocol import Infinity, sign
from exactbeta.support.errors import NoExpansion, Refused, Unresolved, Wide
from exactbeta.support.work import spend

from .inner_counts import (
    HEADS,
    TAILS,
    WILD,
    along,
    check_outermost,
    exactly_at,
    growth,
    has_counts,
    inner_form,
)
from .moments import AtRate, moments

SHARE = Symbol("#share", RATE)
_SIZE = Symbol("#size", POSITIVE)
_RADII = (
    mpq(9, 10),
    mpq(2, 3),
    mpq(1, 3),
    mpq(1, 8),
)  # of the distance from the nearer end; each is tried
_WINDOW = mpq(3, 4)  # of the radius: wider, and the counts outside it matter less
_TILES = 4  # along a radius; one box would be far too wide for a high power
_BLOCK_BITS = 12  # of the models over the window
_MOST_MOMENTS = 200
UNSETTLED = "its terms do not settle near the mean"


def taylor_mean(
    ar: Asymptotic, terms: Series, jets: Jets, weights: Sequence[Series], sizes: Any = None
) -> Series:
    """`weights` are the moments of the share's distance from the centre. The last is even.

    With a start, `sizes(c, j)` times the jth power bounds what is left of the series of c.
    """
    if any(swings_in(c) - {jets.symbol} for c in terms.terms.values()):
        raise NoExpansion(UNSETTLED)
    total = Series(ar, {}, terms.rests) * weights[0]
    floor = plus(terms.top() or FLAT, weights[-1].top() or FLAT)
    for power, c in terms.terms.items():
        count = len(weights) - 1
        while count > 2 and plus(power, weights[count - 2].top() or FLAT) <= floor:
            count -= 2
        pairs = zip(jets.taylor(c, count), weights, strict=False)
        parts = [weight * coefficient for coefficient, weight in pairs if coefficient]
        rest = ar.roughly(weights[count], sizes(c, count) if ar.start else NOTHING)
        total += ar.sum([*parts, rest]).shifted(power)
    return total


def _steady_mean(ar: Asymptotic, value: Any, centre: Value, weights: Sequence[Series]) -> Series:
    """The exponential factor of its terms may be a power of n, to another variable."""
    terms = ar.lifted(value)
    is_plain = all(power <= LOGARITHM and not has_counts(c) for power, c in terms.scale.items())
    if terms.pieces or not is_plain or any(map(swings_in, terms.scale.values())):
        raise NoExpansion(UNSETTLED)
    jets = Jets(ar.exact, SHARE, centre)
    return taylor_mean(ar, terms.shifted(FLAT), jets, weights).shifted(FLAT, terms.scale)


def _binomial_moments(ar: Asymptotic, p: Value) -> list[Series]:
    rate, found = AtRate(p), []
    for order, row in enumerate(islice(moments(), 2 * ar.depth + 3)):
        terms: Terms = {
            (mpq(r - order), ZERO): rate(poly) * rate.power(r) for r, poly in enumerate(row)
        }
        found.append(Series(ar, terms))
    return found


def _tiles(centre: arb, radius: arb) -> Iterator[Box]:
    """They cover the upper half of a disc. A real function's size is the same in the lower."""
    side = radius / _TILES
    for across, up in product(range(-_TILES, _TILES), range(_TILES)):
        if min(abs(across), abs(across + 1)) ** 2 + up**2 <= _TILES**2:
            real, imaginary = ((side * k).union(side * (k + 1)) for k in (across, up))
            yield Box(acb(centre + real, imaginary))


def _bounded_mean(ar: Asymptotic, form: Value, p: Value, radius: mpq) -> Series:
    """A coefficient's size on a disc about p bounds its Taylor series in a window."""
    centre, reach = ar.ball(p), ar.ball(radius * _WINDOW)
    share = OnBlock(((centre - reach).lower(), (centre + reach).upper()), _BLOCK_BITS)
    terms, weights = along(ar, form, atom(share)), _binomial_moments(ar, p)
    if terms.scale or terms.pieces:
        raise NoExpansion(UNSETTLED)
    tiles = [{Atom(share): box} for box in _tiles(centre, ar.ball(radius))]

    def size(c: Value, count: int) -> arb:
        most = max(plane_of(evaluate_form(c, ANALYTIC, known)).abs_upper() for known in tiles)
        return most / ar.ball(radius**count * (1 - _WINDOW))

    mean = taylor_mean(ar, terms, Jets(ar.exact, share, p), weights, size)
    tallest = growth(ar, form)
    sizes = [(power, size(c, len(weights)) * len(weights)) for power, c in terms.terms.items()]
    sizes.append(((tallest.rate, ZERO), tallest.size))
    return mean + _outside(ar, Series(ar, {}, sizes), centre, reach, mean)


def _outside(ar: Asymptotic, height: Series, p: arb, reach: arb, mean: Series) -> Series:
    """By Chernoff's bound on each side of the window."""
    ends = p - reach, p + reach
    rates = [x * (x / p).log() + (1 - x) * ((1 - x) / (1 - p)).log() for x in ends]
    fall = from_flint((rates[0].min(rates[1]).lower() * 0.999).mid().fmpq())
    return (height * 2).scaled(FLAT, {LINEAR: -fall}).plain(mean.rest or (mpq(-ar.depth), ZERO))


def inner_mean(form: Value, p: Value, ar: Asymptotic) -> Series:
    if not ar.start:
        return _steady_mean(ar, along(ar, form, atom(SHARE)), p, _binomial_moments(ar, p))
    if any(symbols_in(p)):
        raise NoExpansion("no explicit bound is known on this mean while its rate moves")
    room = from_flint((ar.ball(p).min(1 - ar.ball(p)).lower() * 0.999).mid().fmpq())
    for share in _RADII:
        with suppress(Unresolved, Wide):
            return _bounded_mean(ar, form, p, room * share)
    raise NoExpansion(UNSETTLED)


def binomial_mean(ar: Asymptotic, body: Body, count: Series, p: Value, *captured: Any) -> Series:
    """For terms that stay below a power of n. The two ends have their own chances."""
    form = inner_form(ar, body, ZERO, count, captured)
    try:
        growth(ar, form)
    except Refused:
        spend(0)  # the caller's own allowance may be the one that was met
        raise NoExpansion(WILD) from None
    function = body.fix(ar, *captured)
    if ar.start:
        mean = ar.in_terms_of(count, ar.depth, partial(inner_mean, form, p))
    else:  # the body cancels as it goes, where its form has been multiplied out
        weights = [ar.at(moment, count) for moment in _binomial_moments(ar, p)]
        mean = _steady_mean(ar, function(ar, count * atom(SHARE)), p, weights)
    far = mean.rest or (mpq(-ar.depth), ZERO)
    for end, rate in (ZERO, 1 - p), (count, p):
        if isinstance(term := function(ar, end), Infinity):
            raise NoExpansion(WILD)
        term = ar.lifted(term) * ar.exp(count * ar.exact.log(rate))
        if term.top() is not None:
            if term.grows() or max(term.scale, default=FLAT) < LINEAR:
                raise NoExpansion(WILD)
            mean += term if mean.scale else term.plain(far)
    return mean + Series(ar, {}, [(far, NOTHING)], mean.scale)


def beta_mean(ar: Asymptotic, body: Body, a: Any, b: Any, *captured: Any) -> Series:
    """Both shapes grow, and the mean tends to a rate inside the range."""
    check_outermost(ar, a, b)
    total = ar.lifted(a + b)
    p = ar.near(ar.lifted(a) / total)[0]
    if ar.start or not (total.grows() and sign(p) > 0 and sign(1 - p) > 0):
        raise NoExpansion(
            "a mean under a Beta law needs shapes that grow in step, and has no bound"
        )
    outer, rate = [exactly_at(ar, x, atom(_SIZE)) for x in captured], atom(HEADS)
    form = body.fix(ar.exact, *outer)(ar.exact, rate / (rate + atom(TAILS)))
    if isinstance(form, Infinity) or ar.lifted(total).lead()[0] < (mpq(1, 100), ZERO):
        raise NoExpansion(WILD)
    growth(ar, form)
    weights = [ar.lifted(ONE), (a - total * p) / total]
    while len(weights) % 2 == 0 or (weights[-1].top() or FLAT)[0] > -ar.depth - 1:
        if (j := len(weights) - 1) > _MOST_MOMENTS:
            raise NoExpansion("its shapes settle too slowly")
        drift, spread = a - total * p + j * (1 - 2 * p), j * p * (1 - p)
        weights.append((weights[j] * drift + weights[j - 1] * spread) / (total + j))
    return _steady_mean(ar, body.fix(ar, *captured)(ar, atom(SHARE)), p, weights)
