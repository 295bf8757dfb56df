"""What a body does for all whole n from some point on."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from flint import arb, fmpq
from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic, with_series
from exactbeta.arithmetic.asymptotic.numbers import Deeper, Early, Frame, Series, power_at
from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.exact.forms import ZERO, Form, Value, atom, evaluate_form, from_flint
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Model
from exactbeta.kernels.balls import ONE, dyadic, magnitude
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Infinity, Primitive, sign
from exactbeta.support.errors import DomainError, Refused, Unresolved

from .body import Body

_FIRST_START = 16  # the counts before it are quicker to try than to bound
_DOUBLED = 1 << 20  # a start is doubled while the counts before it could all be tried; then squared
_FARTHEST_BITS = 20_000  # of a start
_DEPTHS = 4, 8, 16, 32  # the last takes seconds
_SPARE = 3  # powers of n between the first term and the rest, which then seldom hides a sign


class Tail(NamedTuple):
    """From `start` on the series holds, and from `far` on the function has the sign `side`."""

    series: Series | None  # None for a constant
    start: int
    far: int
    side: int
    limit: Value | Infinity


def _later(start: int) -> int:
    if start.bit_length() > _FARTHEST_BITS:
        raise Refused("not decided: its first term does not take over at any n within reach")
    return 2 * start if start < _DOUBLED else start * start


def _tail(ar: Asymptotic, x: Any) -> Tail:
    start = far = ar.start or 0
    if type(x) is not Series or x.top() is None:
        constant = ZERO if type(x) is Series else x
        return Tail(None, start, start, sign(constant), constant)
    power, c = x.lead()
    if x.rest and x.rest[0] > power[0] - _SPARE and ar.depth < _DEPTHS[1]:
        raise Deeper
    bracket = x.bracket()
    sizes = [size * ar.top(power) for power, size in bracket.parts()]
    if x.rest and not sizes[-1] < sum(sizes[:-1], arb(0)):  # a later start has a better bound
        raise Early
    while not bracket.holds_sign(Frame(0, far)):
        far = _later(far) if far > 1 << 200 else 2 * far
    limit = Infinity(sign(c)) if ar.grows(x) else ar.near(x)[0]
    return Tail(x, start, far, sign(c), limit)


def eventually(compute: Callable[[Asymptotic], Any], first: int) -> Tail:
    """Of the function of n that `compute` gives, with a start of at least `first`."""
    start = max(first, _FIRST_START)
    for depth in _DEPTHS:
        try:
            while True:
                try:
                    return with_series(lambda ar: _tail(ar, compute(ar)), depth, start)
                except Early:
                    start = _later(start)
        except Deeper:
            continue
    raise Refused(f"not decided: its terms cancel, as far as {_DEPTHS[-1]} powers of n were taken")


def _constant(x: Any) -> Any:
    """A captured value as a closed form. A ball becomes an atom."""
    if type(x) is fmpq:
        return from_flint(x)
    if isinstance(x, Enclosure):
        return atom(Primitive("constant", lambda: x))
    if not isinstance(x, mpq | Form):
        raise Refused("not decided: only balls give an extreme over an endless range")
    return x


def model_of(series: Series, ar: Models, n: Any) -> Model:
    """The terms and the rest, over a block that lies past the series' start."""
    terms = ar.lifted(series.at(ar, n))
    errors = (spans.largest(ar.span(power_at(ar, power, n))) * size for power, size in series.rests)
    error = sum(errors, arb(0)).upper()
    return Model(ar.block, terms.poly, terms.error + error, (terms.low - error, terms.high + error))


@lru_cache(maxsize=256)
def _expansion(
    primitive: Primitive, constants: tuple[fmpq, ...], depth: int, start: int
) -> Series | None:
    with suppress(Early):
        return with_series(
            lambda ar: ar.lifted(ar[primitive](ar.n, *map(ar.rational, constants))), depth, start
        )
    return None


def modelled(ar: Models, primitive: Primitive, n: Model, *constants: fmpq) -> Model | None:
    """A primitive's model over a block of counts n, from its expansion. None if n is too small."""
    size = magnitude(arb(n.low)) - 1
    if not n.low > 1 or (gain := size + min(0, *map(magnitude, (ONE, *constants[:1]))) - 4) < 2:
        return None
    depth = next((depth for depth in _DEPTHS[:2] if depth * gain > ar.block.bits), _DEPTHS[2])
    start = 4 ** (
        min(size, size - gain + 20) // 2
    )  # few different ones, and none far later than helps
    if not n.low >= start or (series := _expansion(primitive, constants, depth, start)) is None:
        return None
    return model_of(series, ar, n)


def supremum(
    ar: Arithmetic[Any],
    body: Body,
    first: Any,
    captured: Sequence[Any],
    largest: Callable[[int, bool], Any],
    locates: bool,
) -> Any:
    """Over all whole n from `first` on. `largest(last, locates)` searches up to `last`."""
    first, *constants = map(_constant, (first, *captured))
    if type(first) is not mpq:
        raise Unresolved("a value inside it cannot be told from a whole number")

    def above(level: Any) -> Tail:
        return eventually(
            lambda inner: body.fix(inner, *constants)(inner, inner.n) - level, int(first)
        )

    tail = above(ZERO)
    limit = tail.limit
    if not isinstance(limit, Infinity) and limit:
        tail = above(limit)
    best = largest(tail.far, False)  # which shows too that each n before has a value
    if tail.side > 0 and isinstance(limit, Infinity):
        if locates:
            raise DomainError("it grows without bound, so no n gives the extreme")
        return limit
    if isinstance(best, Infinity):
        return largest(tail.far, locates)
    if tail.side > 0 or isinstance(limit, Infinity):
        # It falls for good below a value that it takes.
        ball = arb(collapsed(evaluate_form(best, BALL) if isinstance(best, mpq | Form) else best))
        level = (ball - abs(ball) / 2**60).lower()
        later = above(_constant(level if (short := dyadic(level)) is None else short))
        if later.side >= 0:
            raise Unresolved("the largest value cannot be told from the limit")
        return largest(max(tail.far, later.far), locates)
    level = evaluate_form(limit, ar)
    if tail.side and sign(best - level) < 0:
        if locates:
            raise DomainError("the extreme is approached as n grows, and no n gives it")
        return level
    return largest(tail.far, True) if locates else best
