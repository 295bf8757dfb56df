"""The model in p of a binomial mean, from its values and one bound on its derivatives."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from flint import arb, arb_poly, ctx, fmpq, fmpq_poly, fmpz_poly

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import Model, Value
from exactbeta.kernels.balls import magnitude, power_of_two
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.support.work import extra_bits


@lru_cache(maxsize=256)
def _nodes(count: int) -> tuple[list[fmpq], fmpq]:
    """Rationals close to Chebyshev's nodes, and a bound on the polynomial that vanishes there."""
    nodes, vanishing, scale = [], fmpq_poly([1]), 1 << 3 * count // 2 + 4
    with ctx.workprec(2 * count + 64):
        for index in range(count):
            cosine = (arb.pi() * (2 * index + 1) / (2 * count)).cos()
            nodes.append(fmpq((cosine * scale + 0.5).mid().floor().fmpz(), scale))
            vanishing *= fmpq_poly([-nodes[-1], 1])
    least = fmpq(2, 1 << count)  # the height of Chebyshev's own, which no other undercuts
    gap = vanishing - fmpq_poly(fmpz_poly.chebyshev_t(count)) * least
    return nodes, least + sum(map(abs, gap.coeffs()), fmpq(0))


def derivative_bound(n: int, order: int, low: fmpq, shape: arb) -> arb:
    """For an order >= 2 and p >= low, of E ln Gamma(K+a); with a = 1, also of E K ln K."""
    bound = arb(n) ** order / (order - 1)
    if low > 0:
        bound = bound.min(n * arb(order - 1).gamma() / arb(low) ** (order - 1))
    return bound * (order + 4 * (order - 1) / shape.min(1))


def interpolated(
    ar: Models, mean: Callable[[fmpq], arb], n: int, p: Value, a: Sequence[Enclosure], order: int
) -> Model:
    """The model of the mean's derivative of this order."""
    shape = arb(collapsed(a[0])) if a else arb(1)

    def error(count: int, centre: fmpq, half: fmpq) -> arb:
        left = count - order
        if count > n:  # the mean is a polynomial of degree n
            return arb(0)
        spread = arb(half) ** count * _nodes(count)[1] if not order else arb(2 * half) ** left
        return derivative_bound(n, count, centre - half, shape) * spread / arb(left + 1).gamma()

    def expansion(centre: fmpq, half: fmpq) -> tuple[arb_poly, arb]:
        counts = range(order + 2, order + ar.block.order)
        wanted = n * power_of_two(-ar.block.bits)
        is_inside = centre - half >= 0 and centre + half <= 1
        is_near = (
            5 * half < 2 * centre or n * half < 4 or n < counts.stop
        )  # as where a series is quick
        count = (
            next((c for c in counts if error(c, centre, half) < wanted), 0)
            if is_inside and is_near
            else 0
        )
        if not count:
            return arb_poly([]), spans.INFINITY
        nodes = _nodes(count)[0]
        with extra_bits(ar.block.bits + 3 * count + 24 + order * (1 - magnitude(half)) - ctx.prec):
            # Arb's default method loses many more bits than Newton's.
            poly = arb_poly.interpolate(
                [*map(arb, nodes)], [mean(centre + half * t) for t in nodes], "newton"
            )
            for _ in range(order):
                poly = poly.derivative() * arb(1 / half)
        return poly, error(count, centre, half)

    return ar.by_expansion(p, expansion, spans.EVERYTHING)
