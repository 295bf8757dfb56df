"""Random floats as exact rationals.

Only `getrandbits` and integer arithmetic are used, so a seed gives the same numbers on every
machine and in every version of Python.
"""

import random
from collections.abc import Sequence
from typing import TypeVar

from flint import fmpq

from exactbeta.digits.rounding import Lattice
from exactbeta.expression.terms import Term
from exactbeta.kernels.balls import magnitude
from exactbeta.primitives.protocol import Infinity
from exactbeta.running.columns import to_float

V = TypeVar("V")
TWO = fmpq(2)


class Draws:
    def __init__(self, seed: int, lattice: Lattice) -> None:
        self.bits = random.Random(seed).getrandbits
        self.lattice = lattice
        self.precision = lattice.digits or 0
        self.lowest = lattice.least or 0  # the exponent of the smallest float
        self.highest = (lattice.greatest or 0) + self.precision  # 2^highest overflows

    def whole(self, low: int, high: int) -> int:
        """From low to high, both included."""
        span = max(high - low, 0) + 1
        return low + self.bits(span.bit_length() + 16) % span

    def one_in(self, count: int) -> bool:
        return self.whole(1, count) == 1

    def pick(self, options: Sequence[V]) -> V:
        return options[self.whole(0, len(options) - 1)]

    def uniform(self) -> fmpq:
        """Strictly between 0 and 1."""
        return fmpq(self.bits(self.precision) | 1, 1 << self.precision)

    def log_uniform(self, low: int, high: int) -> fmpq:
        """From 2^low up to 2^high."""
        top = self.precision - 1
        mantissa, exponent = 1 << top | self.bits(top), self.whole(low, high - 1) - top
        return fmpq(mantissa << exponent) if exponent > 0 else fmpq(mantissa, 1 << -exponent)

    def log_whole(self, low: int, high: int) -> int:
        """From 2^low up to 2^high."""
        return int(self.log_uniform(low, high).floor())

    def between(self, low: fmpq, high: fmpq) -> fmpq:
        """Uniform, or log-uniform where the ends are of one sign and far apart."""
        if low > 0 and high > 64 * low:
            for _ in range(20):
                if low <= (x := self.log_uniform(magnitude(low) - 1, magnitude(high) + 1)) <= high:
                    return x
        return low + (high - low) * self.uniform()

    def nearest(self, x: Term) -> fmpq:
        """The nearest finite float."""
        rounded = to_float(x, self.lattice)
        if isinstance(rounded, Infinity):
            return rounded.direction * (1 - TWO**-self.precision) * TWO**self.highest
        return rounded

    def neighbour(self, x: fmpq, side: int) -> fmpq:
        """The next float above x if `side` is 1, the next below if it is -1, and otherwise x."""
        if not side:
            return x
        # Less than any gap there, so that rounding away from x gives the very next float.
        nudge = abs(x) * TWO ** (-self.precision - 2) if x else TWO**self.lowest
        lattice = self.lattice.towards("up" if side > 0 else "down")
        moved = to_float(x + side * nudge, lattice)
        return x if isinstance(moved, Infinity) else moved

    def beside(self, x: fmpq) -> fmpq:
        """From one to a great many units in the last place away from x."""
        distance = self.log_uniform(1 - self.precision, -self.precision // 3)
        return x * (1 + self.pick((-1, 1)) * distance)
