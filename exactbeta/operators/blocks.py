"""Any finite sum, by blocks. docs/proofs.md has the bounds.

Blocks wait in a heap, with the largest bound on its sum first. A short one is summed term by term,
a smooth one through the polynomial of its model, and any other is halved. Those that are left when
the largest is negligible go into the radius. Nothing is assumed about where the mass lies.
"""

import heapq
from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import Any, NamedTuple

from flint import arb, arb_poly, ctx, fmpq

from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.batch import BALLS, Vector
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Block, Scaled, Value, norm, span_of
from exactbeta.kernels.balls import magnitude, plus_minus, power_of_two
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Infinity
from exactbeta.support import limits
from exactbeta.support.errors import Refused
from exactbeta.support.work import WORK, one_of, product_cost, spend

from .laws import Law
from .terms import Terms

SHORT = 600  # terms that cost about what a block's two models and their sum do, at 30 digits
_FEW = 200  # terms that are quicker in one run than in three
LONGEST_RUN = 4096  # terms that are held at once
_PROJECTION = 3e6  # nominal microseconds after which a sum must show that it can be finished


def model_price(bits: int) -> int:
    """A model's cost in terms, over that at 30 digits. Its order grows with the bits."""
    return max(bits // 120, 1)


class Weighted(Terms):
    """Terms times the chances of a law. In a run, each chance follows from the last."""

    def __init__(self, terms: Terms, law: Law, parameters: Sequence[Enclosure]) -> None:
        self.terms, self.law, self.parameters = terms, law, parameters
        self.body, self.captured = terms.body, terms.captured
        self.function = lambda ar, k: terms.function(ar, k) * law.weight(ar, k, *parameters)

    def run(self, first: int, last: int) -> list[Any]:
        weights = [arb(collapsed(self.law.weight(BALL, fmpq(first), *self.parameters)))]  # type: ignore[type-var]
        if last > first:
            spend((last - first) * 6 * product_cost(ctx.prec))
            counts = Vector([*accumulate([arb(1)] * (last - first - 1), initial=arb(first))], BALLS)
            above, below = self.law.ratio(counts, *self.parameters)
            weights = [*accumulate(map(collapsed, (above / below).items), mul, initial=weights[0])]
        values = self.terms.run(first, last)
        if Infinity in map(type, values):  # its chance is not 0, however small
            return [
                x if type(x) is Infinity else x * w for x, w in zip(values, weights, strict=True)
            ]
        return [*map(mul, weights, values)]


def polynomial_sum(poly: arb_poly, count: int, bits: int) -> arb:
    """The sum of a polynomial at the middles of `count` equal parts of -1 <= t <= 1.

    The Euler-Maclaurin formula is exact for a polynomial. It is cut short once the rest is
    2^-bits of the terms' size.
    """
    derived, total, weight = poly.integral(), arb(0), arb(count) / 2
    ratio = arb(len(derived)) / (3 * count)  # of the bound on one order's term to that on the last
    rest = 2 * count * norm(derived)
    for order in range(0, len(derived), 2):
        if ratio < 0.5 and ratio**order < power_of_two(-bits):
            return total + plus_minus(2 * rest * ratio**order)
        spend(3 * len(derived) * product_cost(ctx.prec))
        total += (derived(1) - derived(-1)) * weight * ((2 - 2**order) * fmpq.bernoulli(order))
        derived = derived.derivative().derivative()
        weight /= count * count * (order + 1) * (order + 2)
    return total


class _Part(NamedTuple):
    rank: arb  # minus the bound on the size of its sum, so that the largest comes first
    first: int
    last: int
    model: Value | None  # if it is smooth
    is_precise: bool  # whether the model has all the bits that the sum needs, or only a bound's


def _steepness(model: Value | None) -> arb:
    return norm(model.exponent.poly.derivative()) if type(model) is Scaled else arb(0)


class BlockSum:
    """The sum of the terms from `first` to `last`, to about `bits` bits of their total size."""

    def __init__(self, terms: Terms, first: int, last: int, bits: int, short: int) -> None:
        self.terms, self.bits, self.short, self.is_projected = terms, bits, short, False
        # Exponents such as k ln k cancel, and what is left of them must still be known well.
        self.depth = max(abs(first), abs(last), 1).bit_length() + 12
        self.total: Any = arb(0)
        self.scale = arb(0)  # about the largest part so far
        self.heap: list[_Part] = []
        self.splits = 0
        self.term_cost = 0.0  # of the dearer end
        if last - first < _FEW:
            self.add_run(first, last)
            return
        for end in first, last:  # they are often special, as where k ln k has k = 0
            before = WORK.spent
            with one_of(min(last - first, short)):  # at least so many terms will be taken
                self.add_run(end, end)
            self.term_cost = max(self.term_cost, WORK.spent - before)
            if end == first:
                (self.add_run if last - first < 6 * short else self.push)(first + 1, last - 1)

    def add(self, value: Any, size: arb) -> None:
        self.total = self.total + value
        self.scale = self.scale.max(size.abs_lower())

    def add_run(self, first: int, last: int) -> None:
        for start in range(first, last + 1, LONGEST_RUN):
            with one_of((last - first) // LONGEST_RUN or 1):
                values = self.terms.run(start, min(start + LONGEST_RUN - 1, last))
            total = sum(values, arb(0))
            samples = (total, values[0], values[-1], values[len(values) // 2])
            self.add(total, sum((abs(arb(x)) for x in samples if type(x) is not Infinity), arb(0)))

    def _wait(
        self, first: int, last: int, model: Value | None, is_smooth: bool, is_precise: bool
    ) -> None:
        bound = spans.INFINITY if model is None else spans.largest(span_of(model))
        rank = -(bound * (last - first + 1)).upper() if bound.is_finite() else -bound
        smooth = model if is_smooth and bound.is_finite() else None
        heapq.heappush(self.heap, _Part(rank, first, last, smooth, is_precise))

    def push(self, first: int, last: int, bits: int = 0) -> None:
        """With `bits`, the block's model is to be that precise; otherwise it is for a bound."""
        ar = Models(bits, self.depth)
        model = self.terms.over(ar, first, last)
        if isinstance(model, Infinity):
            self.total += model
            return
        is_known = type(model) is not Scaled or model.exponent.error < 1
        self._wait(first, last, model, is_known and not ar.block.is_coarse, bits > 0)

    def needed(self, part: _Part) -> int:
        """The bits that a part's own sum must have."""
        return (
            max(self.bits + (min(magnitude(part.rank / self.scale), 0) if self.scale > 0 else 0), 0)
            + 12
        )

    def halve(self, part: _Part, steep: Scaled | None = None) -> None:
        """A steep model that is otherwise good serves both halves."""
        self.splits += 1
        middle, count = (part.first + part.last) // 2, part.last - part.first + 1
        for first, last in ((part.first, middle), (middle + 1, part.last)):
            if steep is None:
                self.push(first, last)
                continue
            shift, length = first + last - part.first - part.last, last - first + 1
            line = arb_poly([fmpq(shift, count), fmpq(length, count)])
            half = steep.restricted(Block(self.needed(part)), line)
            self._wait(first, last, half, True, part.is_precise)

    def add_polynomial(self, part: _Part, smooth: Value) -> bool:
        count, model = part.last - part.first + 1, Models(0).lifted(smooth)
        total, error = (
            polynomial_sum(model.poly, count, self.needed(part) + 30),
            model.error * count,
        )
        size = abs(total) + abs(model.poly[0]) * count
        # Where the arguments are too wide for more, the polynomial's own radii show it.
        allowed = (self.scale + size - part.rank / 2**10) * power_of_two(
            -self.bits
        ) + 4 * total.rad()
        if not (total.is_finite() and error.is_finite() and error.upper() <= allowed.upper()):
            return False
        self.add(total + plus_minus(error), size.mid())
        return True

    def take(self, part: _Part) -> None:
        if part.last - part.first < self.short:
            if self.heap and (part.last - part.first) * self.term_cost > _PROJECTION:
                longest = max(self.heap, key=lambda x: x.last - x.first)
                if self.is_rough(longest):  # better to find that out before so dear a run
                    self.project([longest])
            return self.add_run(part.first, part.last)
        model = part.model
        if model is None or part.last - part.first < self.short * model_price(self.bits):
            return self.halve(part)
        steepness, bits = _steepness(model), self.needed(part)
        gentle = Block(bits).exponential_order / 5.5  # where the series of e^t just does
        if not part.is_precise and steepness < 4 * gentle * gentle:  # a few halvings to go
            self.push(part.first, part.last, bits)
        elif type(model) is Scaled and not steepness < gentle:
            self.halve(part, model)
        elif not self.add_polynomial(part, model):
            self.halve(part)

    def is_negligible(self, part: _Part) -> bool:
        if type(self.total) is Infinity:  # the rest need only be finite
            return part.rank.is_finite()
        return bool(-part.rank * len(self.heap) <= self.scale * power_of_two(-self.bits))

    def is_rough(self, part: _Part) -> bool:
        """Whether even a few terms in the middle of a part matter, and have no smooth model."""
        ar, middle = Models(0, self.depth), (part.first + part.last) // 2
        model = self.terms.over(ar, middle, min(middle + 15, part.last))
        if model is None or isinstance(model, Infinity):
            return False
        size = spans.largest(span_of(model)) * (part.last - part.first)
        return ar.block.is_coarse and size > self.scale * power_of_two(-self.bits)

    def project(self, parts: Sequence[_Part]) -> None:
        """Refuse the sum if these parts, which are not smooth, cannot be taken term by term."""
        middle, before = (parts[0].first + parts[0].last) // 2, WORK.spent
        sample = self.terms.run(middle, min(middle + 3, parts[0].last))
        cost = (WORK.spent - before) / len(sample)
        for value in sample:
            self.add(0, arb(0) if type(value) is Infinity else arb(value))
        left = sum(x.last - x.first + 1 for x in parts if not self.is_negligible(x))
        if left > limits.WORK / cost:
            raise Refused(
                f"not decided: the sum's terms jump, swing or have no bound near"
                f" {self.terms.place(fmpq(middle))}, so they must be taken one by one,"
                f" and about {arb(left).str(2, radius=False)} of them matter"
            )

    def value(self) -> Enclosure:
        start = WORK.spent
        while self.heap and not self.is_negligible(self.heap[0]):
            if (
                not self.is_projected
                and self.splits > 40 * self.depth
                and WORK.spent > start + _PROJECTION
            ):
                self.project(self.heap)  # halving has gone on for long
                self.short, self.is_projected = max(self.short, 8 * LONGEST_RUN), True
            self.take(heapq.heappop(self.heap))
        total: Enclosure = self.total + plus_minus(sum((part.rank for part in self.heap), arb(0)))
        return total
