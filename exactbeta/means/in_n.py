"""The model of a mean over a block of counts n, from its expansion."""

from contextlib import suppress
from functools import lru_cache

from flint import arb, fmpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic, with_series
from exactbeta.arithmetic.asymptotic.numbers import Early, Series
from exactbeta.arithmetic.asymptotic.tail import model_of
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Model
from exactbeta.kernels.balls import ONE, magnitude
from exactbeta.primitives.protocol import Primitive
from exactbeta.support.work import spend, unmetered

_DEPTHS = 4, 8, 16  # the last takes a few tenths of a second
_SLOWER = 4  # bits by which each term falls more slowly than the powers of the mean count
_LATEST = 20  # bits of the mean count past which a later start gives no better bound
_TERM_COST = 20  # nominal microseconds for each power of a series that is used


@lru_cache(maxsize=256)
def _expansion(
    primitive: Primitive, constants: tuple[fmpq, ...], depth: int, start: int
) -> Series | None:
    """It is paid for each time that it is used, so the meter does not depend on what ran before."""

    def expand(ar: Asymptotic) -> Series:
        return ar.lifted(ar[primitive](ar.n, *map(ar.rational, constants)))

    with unmetered(), suppress(Early):
        return with_series(expand, depth, start, has_whole_n=True)
    return None


def modelled(ar: Models, primitive: Primitive, n: Model, *constants: fmpq) -> Model | None:
    """The first constant is the rate, if there is one. None if n is too small."""
    if not n.low > 1:
        return None
    size = magnitude(arb(n.low)) - 1
    gain = size + min(0, *map(magnitude, (ONE, *constants[:1]))) - _SLOWER  # bits for each power
    if gain < 2:
        return None
    depth = next((depth for depth in _DEPTHS if depth * gain > ar.block.bits), _DEPTHS[-1])
    start = 4 ** (min(size, size - gain + _LATEST) // 2)  # few different ones, to be shared
    spend(depth * _TERM_COST)
    if not n.low >= start or (series := _expansion(primitive, constants, depth, start)) is None:
        return None
    return model_of(series, ar, n)
