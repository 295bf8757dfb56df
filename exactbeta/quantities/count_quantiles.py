"""The search for a quantile of a count. Unlike `least`, it knows that a tail is monotonic."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from typing import Any

from flint import arb, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.kernels.balls import Scalar, dyadic
from exactbeta.primitives.elementary import FLOOR
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Formula, Infinity, Primitive, T, sign
from exactbeta.support.errors import DomainError, NoExpansion

from .catalogue import FUNCTIONS, F


def normal_guess(level: object, mean: object, variance: object) -> fmpq:
    """About the count with this much chance at or below it. Nothing rests on it."""
    if not (
        isinstance(level, Enclosure)
        and isinstance(mean, Enclosure)
        and isinstance(variance, Enclosure)
    ):
        return fmpq(0)
    below, above = arb(collapsed(level)), arb(collapsed(1 - level))
    score = -(2 * below).erfcinv() if below < above else (2 * above).erfcinv()
    guess = collapsed(mean) + score * (2 * arb(collapsed(variance))).sqrt()
    count = dyadic(guess + 0.5) if guess.is_finite() else None
    return fmpq(0 if count is None else max(int(count.floor()), 0))


def least_count(ar: Arithmetic[T], excess: Callable[[T], T], guess: fmpq) -> T:
    """The least count with an `excess` of at least 0. It rises, and gets there."""
    low = high = ar.rational(guess)
    step = 1
    if sign(excess(high)) < 0:
        while sign(excess(high := low + step)) < 0:
            low, step = high, 2 * step
    else:
        while sign(low := high - step) >= 0 and sign(excess(low)) >= 0:
            high, step = low, 2 * step
        low = low if sign(low) >= 0 else ar.integer(-1)
    while sign(high - low - 1) > 0:
        middle = ar[FLOOR]((low + high) / 2)
        low, high = (middle, high) if sign(excess(middle)) < 0 else (low, middle)
    return high


def _by_corners(search: Formula, trends: tuple[int, ...], ar: Any, *args: Any) -> Any:
    from exactbeta.arithmetic.model import spans

    function = FUNCTIONS[search.__name__]
    ends: list[Scalar] = [fmpq(0), spans.INFINITY]
    for corner in 0, 1:
        point = []
        for x, trend, domain in zip(args, trends, function.checks, strict=True):
            end = spans.outward(ar.span(x))[corner ^ (trend < 0)] if ar.varies(x) else x
            point.append(fmpq(end.floor()) if domain.whole and type(end) is fmpq else end)
        with suppress(DomainError):
            if None not in point:
                function.check(BALL, point)
                count = search(BALL, *point)
                ends[corner] = ends[corner] if isinstance(count, Infinity) else count
    if ends[1] is spans.INFINITY and not (sign(args[0]) and sign(1 - args[0])):
        return search(ar, *args)  # at these levels it may be infinite
    return ends[0] if ends[0] == ends[1] else ar.ranging((ends[0], ends[1]), is_whole=True)


def _near_a_point(search: Formula, ar: Any, *args: Any) -> Any:
    if any(ar.varies(x) and x.grows() for x in args):
        raise NoExpansion("the quantile of a count has none as the count grows")
    return search(ar, *args)


def monotonic_count(*trends: int) -> Callable[[F], F]:
    """For a search whose result rises, or with -1 falls, as each argument rises."""

    def wrap(search: F) -> F:
        primitive = Primitive(
            search.__name__,
            partial(search, BALL),
            exact=search,
            mpmath=search,
            asymptotic=partial(_near_a_point, search),
            dual=search,
            model=partial(_by_corners, search, trends),
        )

        @wraps(search)
        def formula(ar: Arithmetic[T], *args: T) -> T:
            return ar[primitive](*args)

        return formula  # type: ignore[return-value]

    return wrap
