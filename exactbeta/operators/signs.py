"""The least whole n at which a body is not positive, found without trying every n."""

from collections.abc import Callable
from functools import partial
from math import isqrt

from flint import ctx, fmpq

from exactbeta.arithmetic.asymptotic.numbers import Series
from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.primitives.protocol import Infinity, sign
from exactbeta.support.errors import ExactBetaError, Unresolved
from exactbeta.support.work import extra_bits, spend

from .body import Body
from .terms import Terms
from .unbounded import model_of

_SHORT = 32  # whole numbers that are quicker to try than to model
_FIRST_BITS = 12  # of a model: enough to settle most blocks
_LARGE = 1000  # an n below which the first bits allow for what cancels
_VALUE_COST = 60  # nominal microseconds of Python for one value
BY_VALUE, BY_MODEL, BY_SERIES = "value", "model", "series"


def enclosing(series: Series) -> Body:
    """For models: the series over its exponential factor and its first power."""
    bracket = series.bracket()

    return Body(lambda outer: partial(model_of, bracket), "n", None)


class Walk:
    """Blocks are settled from left to right. `holds(n)` settles one n, whatever that takes."""

    def __init__(self, body: Body, holds: Callable[[int], bool], is_strict: bool) -> None:
        self.body, self.holds, self.is_strict = body, holds, is_strict
        self.series: tuple[int, Body] | None = None  # with the n from which it holds
        self.done: list[tuple[str, int, int]] = []  # how, and from where to where

    def _note(self, how: str, low: int, high: int) -> None:
        if self.done and self.done[-1][0] == how:
            low = self.done.pop()[1]
        self.done.append((how, low, high))

    def _is_positive(self, body: Body, low: int, high: int) -> bool:
        terms, bits = Terms(body, ()), _FIRST_BITS
        while True:
            ar = Models(bits)
            if (value := terms.over(ar, low, high)) is None:
                return False
            try:
                return sign(value) >= self.is_strict
            except Unresolved:
                assert not isinstance(value, Infinity)
            model = ar.lifted(value)
            if not self.is_strict and model.low >= 0:
                return True
            # More terms help only where the error, and not the polynomial, is in the way.
            if bits > ctx.prec or not model.error > abs(model.poly[0]) / 8:
                return False
            if not ar.block.is_coarse:
                bits *= 3
            elif bits == _FIRST_BITS and low > _LARGE and high < 2 * low:
                bits = ctx.prec  # terms of size n ln n may have cancelled in an exponent
            else:
                return False

    def _try_each(self, low: int, high: int) -> int | None:
        terms = Terms(self.body, ())
        for n in range(low, high + 1):
            try:
                is_plain = sign(terms.function(BALL, fmpq(n))) > 0
            except ExactBetaError:
                is_plain = False
            spend(_VALUE_COST)
            if not (is_plain or self.holds(n)):
                return n
            self._note(BY_VALUE, n, n)
        return None

    def first_failure(self, first: int, last: int) -> int | None:
        waiting = [(first, last)] * (first <= last)
        while waiting:
            low, high = waiting.pop()
            with extra_bits(100 + 4 * max(abs(low), abs(high)).bit_length() - ctx.prec):
                if (
                    self.series
                    and low >= self.series[0]
                    and self._is_positive(self.series[1], low, high)
                ):
                    self._note(BY_SERIES, low, high)
                elif high - low < _SHORT:
                    if (found := self._try_each(low, high)) is not None:
                        return found
                elif self._is_positive(self.body, low, high):
                    self._note(BY_MODEL, low, high)
                else:
                    middle = isqrt(low * high) if 0 < 8 * low < high else (low + high) // 2
                    middle = _SHORT if low <= 0 and high > 4 * _SHORT > -low else middle
                    waiting += [(middle + 1, high), (low, middle)]
        return None
