"""The catalogue's binomial means where n grows and np does not. docs/proofs.md has the bound."""

from collections.abc import Sequence
from functools import partial
from typing import Any, final

from flint import arb, arb_poly, ctx, fmpq

from exactbeta.arithmetic.asymptotic.numbers import Early
from exactbeta.arithmetic.ball import BALL
from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.numbers import norm
from exactbeta.kernels.balls import plus_minus
from exactbeta.kernels.poisson_means import guard_bits, second_difference, slope_polynomial
from exactbeta.kernels.truth import YES, at_most, less
from exactbeta.operators.boundary_layer import layer_mean
from exactbeta.operators.endless import endless_mean
from exactbeta.operators.laws import POISSON
from exactbeta.operators.poisson_slopes import PoissonSlope
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import sign
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits

from .summands import differences

_LARGEST_MEAN = 400  # above which the power series is longer than a sum over the counts
_HIGHEST_RATE = fmpq(3, 5)  # at which the remainder's bound holds
_ROUNDED = fmpq(8)  # blocks whose ends round up to the same multiple of this share a polynomial


@final
class SummandSlope(PoissonSlope):
    """For ln Gamma(K+a), or with no `shapes` for K ln K. It has a power series, and a bound."""

    def __init__(self, order: int, shapes: int) -> None:
        self.shapes = shapes
        super().__init__(differences(0, 0, shapes), order)

    def of_order(self, order: int) -> "SummandSlope":
        return SummandSlope(order, self.shapes)

    def check_growth(self, exact: Any, captured: Sequence[Any]) -> None:
        """Both are below the square of the count, from some count on."""

    def _by_sum(self, ar: Any, *args: Any) -> Any:
        return endless_mean(POISSON, ar, differences(self.order, 0, self.shapes), *args)

    def _enclosure(self, m: Enclosure, *a: Enclosure) -> Enclosure:
        mean, bits = collapsed(m), ctx.prec
        if less(mean, _LARGEST_MEAN) is not YES:
            value: Enclosure = self._by_sum(BALL, m, *a)
            return value
        with extra_bits(guard_bits(mean)):
            poly, error = slope_polynomial(self.order, mean, bits, *map(collapsed, a))
            return poly(arb(mean)) + plus_minus(error)

    def _exactly(self, ar: Any, m: Any, *a: Any) -> Any:
        return ar.unknown(self, m, *a) if sign(m) else self._by_sum(ar, m, *a)

    def _model(self, ar: Any, m: Any, *a: Any) -> Any:
        if any(map(ar.varies, a)) or less(ar.span(m)[1], _LARGEST_MEAN) is not YES:
            raise Unresolved("a Poisson mean has no bound there")

        def expansion(centre: fmpq, half: fmpq) -> tuple[arb_poly, arb]:
            with extra_bits(guard_bits(_ROUNDED * ((centre + half) / _ROUNDED).ceil())):
                poly, error = slope_polynomial(
                    self.order, centre + half, ar.block.bits, *map(collapsed, a)
                )
                poly = poly(arb_poly([centre, half]))
            return poly.truncate(ar.block.order), error + norm(poly.right_shift(ar.block.order))

        return ar.by_expansion(m, expansion, spans.EVERYTHING)

    def largest(self, ar: Any, most: arb, *a: Any) -> arb:
        """From the second derivative on, one bound holds for all m."""
        if self.order < 2:
            return super().largest(ar, most, *a)
        least = [ar.ends(x)[0].lower() for x in a]
        return (
            second_difference(*least) if all(less(0, x) is YES for x in least) else spans.INFINITY
        )


def _remainder(ar: Any, p: Any, a: Sequence[Any], count: int) -> arb:
    rate = arb(_HIGHEST_RATE)
    if at_most(ar.plain(ar.lifted(p)).span()[1], rate) is not YES:
        raise Early
    fall = 2 + (1 - rate).log() / rate
    size = SummandSlope(2, len(a)).largest(ar, spans.INFINITY, *a)
    return size * ((count - 2) / (fall * arb(1).exp())) ** (count - 2) / rate**count


def mean(ar: Any, n: Any, p: Any, *a: Any) -> Any:
    return layer_mean(
        ar, SummandSlope(0, len(a)), n, p, *a, remainder=partial(_remainder, ar, p, a)
    )
