"""What a finished search proves: the largest value, and the place where it is taken."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from flint import arb, fmpq

from exactbeta.arithmetic.dual import slope_of
from exactbeta.kernels.simplest import simplest
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Formula, Infinity, sign
from exactbeta.support.errors import DomainError, Refused, Unresolved

from .body import Fixed
from .search import Search


def rivals_of(search: Search) -> list[tuple[fmpq, fmpq]]:
    """The places and stretches where the largest value may be taken, in order."""
    found = [(place, place) for place in search.values if search.is_rival(place)]
    found += [(x.low, x.high) for x in search.flat if not -x.rank < search.best]
    merged: list[tuple[fmpq, fmpq]] = []
    for low, high in sorted(found):
        # A piece between two others may have been dropped only just.
        if merged and low - merged[-1][1] <= 4 * max(high - low, merged[-1][1] - merged[-1][0]):
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    if not merged:
        raise Refused("not decided: the extreme is approached at a jump")
    return merged


def pinned(search: Search, low: fmpq, high: fmpq) -> fmpq | None:
    """The simple place in a stretch at which its largest value is proven to be taken."""
    if low == high:
        return low
    if search.is_whole:
        return None
    reach = high - low
    place = (
        search.first
        if low == search.first
        else search.last
        if high == search.last
        else simplest(low - reach, high + reach)
    )
    if not search.first <= place <= search.last or place.q**2 * reach > fmpq(1, 1 << 20):
        return None
    low, high = min(low, place), max(high, place)
    if all(
        a == b or search.trend(a, b) == way for a, b, way in ((low, place, 1), (place, high, -1))
    ):
        return place
    if (
        search.is_plain
        and not search.may_jump(low, high)
        and search.trend(max(low - reach, search.first), min(high + reach, search.last), 2) < 0
    ):
        with suppress(Unresolved, DomainError):  # it is concave there, and has a slope of 0
            return None if sign(search.terms.exactly(partial(_slope_at, place))) else place
    return None


def largest(search: Search) -> Enclosure | Infinity:
    rivals = rivals_of(search)
    tops = [search.values[place] for place in search.values if search.is_rival(place)]
    if all(low == high for low, high in rivals) and all(
        x is tops[0] or (type(x) is fmpq and x == tops[0]) for x in tops
    ):
        return tops[0]  # type: ignore[no-any-return]
    if not search.best.is_finite():
        return Infinity(sign(search.best))
    total = search.best
    for top in (
        *(arb(collapsed(x)) for x in tops),
        *(-x.rank for x in search.flat if not -x.rank < search.best),
    ):
        total = total.union(top.upper())
    return total


def _slope_at(place: fmpq, function: Formula, ar: Any) -> Any:
    return slope_of(function, ar, ar.rational(place))


def place_of(search: Search, takes_ties: bool) -> Enclosure:
    """Where the largest value is taken. With `takes_ties`, the least of several whole numbers."""
    rivals = rivals_of(search)
    if len(rivals) > 1 and search.is_whole and all(low == high for low, high in rivals):
        with suppress(Unresolved):
            rivals = _winners(search, [low for low, _ in rivals])
            rivals = rivals[:1] if takes_ties else rivals
    low, high = rivals[0]
    if len(rivals) == 1 and (place := pinned(search, low, high)) is not None:
        found: Enclosure = search.x(place)
        return found
    whole = search.last - search.first
    is_enough = takes_ties or not search.is_whole  # a stretch of whole numbers may hold a tie
    if (
        is_enough
        and len(rivals) == 1
        and (high - low) * 1000 < (min(whole, fmpq(10**9)) if search.is_whole else whole)
    ):
        if not search.is_whole and search.may_jump(low, high):
            raise search.undecided(
                f"it may jump at {search.where(low)}, and only approach the extreme"
            )
        return arb(collapsed(search.x(low))).union(collapsed(search.x(high)))
    places = [
        search.where(x) for rival in rivals for x in (rival if len(rivals) == 1 else rival[:1])
    ]
    listed = ", ".join(places[:4]) + ", ..." * (len(places) > 4)
    raise search.undecided(f"the extreme may be taken at more than one place: {listed}")


def _winners(search: Search, places: Sequence[fmpq]) -> list[tuple[fmpq, fmpq]]:
    """Those of some whole numbers whose values are exactly the largest."""

    def gap(place: fmpq, function: Fixed, ar: Arithmetic[Any]) -> Any:
        return function(ar, ar.rational(place)) - function(ar, ar.rational(winners[0]))

    winners = [places[0]]
    for place in places[1:]:
        pair = search.values[place], search.values[winners[0]]
        if isinstance(pair[0], Infinity):
            side = 0
        elif all(type(x) is fmpq for x in pair):
            side = sign(pair[0] - pair[1])
        else:
            side = sign(search.terms.exactly(partial(gap, place)))
        winners = [place] if side > 0 else [*winners, place] if not side else winners
    return [(x, x) for x in winners]
