"""A binomial mean from a window about the mean count, where the terms outside it are not huge.

It is the block sum's shortcut: one model and the moments, in place of dozens of models.
"""

from operator import mul

from flint import arb, ctx, fmpq

from exactbeta.arithmetic.model import spans
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.arithmetic.model.numbers import norm
from exactbeta.cover import folds, rules
from exactbeta.cover.cells import Cover, Range
from exactbeta.cover.curve import Curve
from exactbeta.kernels.balls import LN2, Scalar, magnitude, plus_minus, power_of_two
from exactbeta.kernels.binomial_moments import central_moments, moments_cost
from exactbeta.primitives.offset import collapsed
from exactbeta.primitives.protocol import Infinity
from exactbeta.steering.sums import LONGEST_RUN, bound_roughly, model_price
from exactbeta.support.errors import NoModel
from exactbeta.support.work import extra_bits, spend

from .weighted import Weighted

_MODEL_TERMS = 500  # that cost about what a model and its moments do


def height(terms: Curve, n: int) -> arb:
    """A bound on the size of the terms from 0 to n, or infinity."""
    cover = Cover(terms, Range(fmpq(0), fmpq(n), is_whole=True))
    with extra_bits(64 + n.bit_length() - ctx.prec):
        bound_roughly(cover)
        return spans.largest(folds.extent(cover))


def outside(variance: arb, reach: arb) -> arb:
    """Bernstein's bound on the chance that the count is further than `reach` from its mean."""
    with extra_bits(64 - ctx.prec):  # a bound needs few bits
        return 2 * (-reach * reach / (2 * (variance + reach / 3))).exp()


def reach_for(variance: arb, nats: float) -> arb:
    """A whole number at which that bound is about e^-nats."""
    return (nats / 3 + (nats * nats / 9 + 2 * nats * variance).sqrt()).upper().ceil()


def by_moments(
    terms: Curve, n: int, p: Scalar, q: Scalar, reach: arb, bits: int
) -> tuple[arb, arb] | None:
    """The mean of the terms within `reach` of the mean count, and its truncation error."""
    mean, variance, ar = n * p, arb(n * p * q), Models(bits, n.bit_length())
    span = (arb(mean) - reach).max(0), (arb(mean) + reach).min(n)
    try:
        value = rules.modelled(terms.function, ar, ar.variable(mean, reach, span, True))
    except NoModel:
        return None
    if value is None or isinstance(value, Infinity) or ar.block.is_coarse:
        return None
    model = ar.lifted(value)
    degree = len(model.poly) - 1
    if not degree * (variance + reach / 3) < reach * reach:  # or the bound outside would not hold
        return None
    spend(moments_cost(degree, ctx.prec))
    scaled = (
        moment / reach**j for j, moment in enumerate(central_moments(n, p, q, max(degree, 2)))
    )
    error = model.error + norm(model.poly) * outside(variance, reach)
    return sum(map(mul, model.poly.coeffs(), scaled), plus_minus(error)), error


def windowed_mean(weighted: Weighted, n: int, bits: int) -> arb | None:
    """The mean to about `bits` bits of the size of a typical term, or None."""
    terms, rate = weighted.terms, weighted.captured[1]
    p, q = collapsed(rate), collapsed(1 - rate)
    mean, variance = arb(n * p), arb(n * p * q)
    if not (mean.rad() < 1 and variance > 0):
        return None
    centre = int(mean.mid().floor().fmpz()) if mean > 1 else 0
    deviation = int(variance.sqrt().upper().ceil().fmpz()) if variance > 1 else 1
    sample = terms.at(fmpq(centre + deviation if 2 * centre < n else centre - deviation))
    bound = height(terms, n)
    if isinstance(sample, Infinity) or not bound.is_finite() or arb(collapsed(sample)).contains(0):
        return None
    typical = abs(arb(collapsed(sample))) * (variance.min(1))
    excess = max(magnitude(bound / typical), 0)
    if excess > 2 * bits + 8 * n.bit_length():  # as for 2^k, whose mass lies elsewhere
        return None
    reach = reach_for(variance, (bits + excess + 8) * LN2)
    first, last = max(centre - int(reach.fmpz()) - 2, 0), min(centre + int(reach.fmpz()) + 3, n)
    rest = plus_minus(bound * outside(variance, reach))
    if last - first > _MODEL_TERMS * model_price(bits) and first > 0 and last < n:
        found = by_moments(terms, n, p, q, reach, bits + 12)
        if (
            found
            and found[1] < typical * power_of_two(-bits) + (found[0].rad() - found[1]).abs_upper()
        ):
            return found[0] + rest
    if last - first < 2 * LONGEST_RUN:
        total = sum(weighted.run(first, last), rest)
        return total if type(total) is arb else None
    return None
