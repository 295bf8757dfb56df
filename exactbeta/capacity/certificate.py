"""The proof that a prior is the best one. docs/proofs.md has the argument.

Krawczyk's test encloses a solution of the equations. A cover then shows that its excess is below 0
at every other rate. So its Bayes redundancy is also its worst, and both are the capacity.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from math import comb
from typing import Any

from flint import arb, arb_mat, arb_poly, ctx, fmpq

from exactbeta.arithmetic.model.numbers import Model
from exactbeta.arithmetic.model.spans import EVERYTHING
from exactbeta.cover.cells import Cell, Cover, Range
from exactbeta.cover.curve import Curve
from exactbeta.cover.folds import sign_over
from exactbeta.cover.rules import by_value
from exactbeta.kernels.balls import HALF, ZERO, plus_minus, power_of_two
from exactbeta.kernels.truth import YES, less
from exactbeta.operators.body import body_of
from exactbeta.primitives.elementary import LOG, XLOGX
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Primitive
from exactbeta.steering.signs import Settling
from exactbeta.support.errors import Unresolved
from exactbeta.support.work import extra_bits, product_cost, spend

from .equations import Prior, channel_of, column

_SHARES = fmpq(1, 8), fmpq(1, 128), fmpq(1, 4096)  # of the gaps beside an atom, tried as concave
_COVER_BITS = 200  # the ripples between the atoms are as low as 1e-25 of the terms
_LOST_PER_TRIAL = 3  # bits, in the powers of p


def enclosed(n: int, guess: Prior, bits: int) -> Prior:
    """Balls of the radius 2^-bits about a guess, if they are proven to hold a solution."""
    centre = Prior(*([x.mid() for x in items] for items in guess))
    radius = power_of_two(-bits)
    box = Prior(*([x + plus_minus(radius) for x in items] for items in centre))
    places = [*box.places, *[arb(HALF)] * (not box.has_middle)]
    gaps = [high - low for low, high in pairwise(places)]
    if all(less(0, x) is YES for x in (*box.masses, *gaps)):
        jacobian, size = channel_of(n, box).jacobian(box.masses), len(box.masses) + len(box.rates)
        unit = arb_mat([[int(i == j) for i in range(size)] for j in range(size)])
        spend(2 * size**3 * product_cost(ctx.prec))
        inverse = jacobian.mid().solve(unit, nonstop=True, algorithm="approx").mid()
        image = inverse * column(channel_of(n, centre).residual(centre.masses))
        image += (unit - inverse * jacobian) * column([plus_minus(radius)] * size)
        if all(less(abs(x), radius) is YES for x in image.entries()):
            return box
    raise Unresolved("the minimax prior was not enclosed")


class _Piece(Primitive):
    """A function that is within `error` of a polynomial in (p - centre)/half, that far from it."""

    def __init__(self, poly: arb_poly, centre: fmpq, half: fmpq, error: arb) -> None:
        length, dropped = len(poly), arb(0)
        while length and (size := dropped + abs(poly[length - 1])) < power_of_two(-_COVER_BITS):
            length, dropped = length - 1, size
        self.poly, self.error = poly.truncate(length) * 1, (error + dropped).upper()
        self.centre, self.half = centre, half
        super().__init__("a mean code length", self._ball, model=self._model)

    def _ball(self, p: Enclosure) -> arb:
        return self.poly(arb(collapsed(p) - self.centre) / self.half) + plus_minus(self.error)

    def _model(self, ar: Any, p: Model) -> Model:
        value = ((p - self.centre) / self.half).composed(self.poly)
        return Model(ar.block, value.poly, value.error + self.error, EVERYTHING)


class _MeanLength:
    """The mean of some lengths under each rate, as a polynomial in that rate."""

    def __init__(self, n: int, lengths: Sequence[arb]) -> None:
        self.n, self.doubt = n, max(x.rad() for x in lengths)
        with self._enough_bits():
            terms = [lengths[min(k, n - k)].mid() * comb(n, k) for k in range(n + 1)]
            shifted = arb_poly(terms)(arb_poly([-1, 1]))  # the terms are the same backwards
            self.poly = arb_poly([shifted[n - k] for k in range(n + 1)])

    def _enough_bits(self) -> extra_bits:
        bits = _COVER_BITS + _LOST_PER_TRIAL * self.n
        spend(self.n * 100 * product_cost(bits))
        return extra_bits(bits - ctx.prec)

    def pieces(self, low: fmpq, high: fmpq) -> list[_Piece]:
        """It and its first two derivatives. Each is a mean of differences of the lengths."""
        centre, half, found = (low + high) / 2, (high - low) / 2, []
        with self._enough_bits():
            poly = self.poly(arb_poly([centre, half]))
        for order in range(3):
            found.append(_Piece(poly, centre, half, self.doubt * (2 * self.n) ** order))
            poly = poly.derivative() * arb(1 / half)
        return found


def _deficit(piece: _Piece, order: int, ar: Any, p: Any, n: Any) -> Any:
    """Minus this derivative of the excess."""
    if order == 0:
        entropy = -(ar[XLOGX](p) + ar[XLOGX](1 - p))
    else:
        entropy = ar[LOG](1 - p) - ar[LOG](p) if order == 1 else -1 / (p * (1 - p))
    return n * entropy - ar[piece](p)


class _Closely(Settling):
    def precision(self, cell: Cell) -> int:
        return _COVER_BITS

    def start(self, cell: Cell) -> None:
        """There is no identity."""

    def at_ends(self, cell: Cell) -> None:
        """Nor is there a series."""

    def at_point(self, cell: Cell) -> None:
        by_value(self.cover, cell)


def _is_negative(n: int, pieces: list[_Piece], order: int, low: fmpq, high: fmpq) -> bool:
    """This derivative of the excess, on a closed range; but 0 itself is left out."""
    curve = Curve(body_of(partial(_deficit, pieces[order], order), "p"), [fmpq(n)])
    cover = Cover(curve, Range(low, high, has_first=bool(low)))
    _Closely(cover, is_strict=True).run()
    return sign_over(cover, is_strict=True)[0] is YES


def _short(x: arb) -> fmpq:
    return fmpq((x.mid().fmpq() * 2**40).floor(), 2**40)


def _stands_alone(n: int, mean: _MeanLength, place: arb, low: fmpq, high: fmpq) -> bool:
    """From low to high, the excess is 0 at an atom and below 0 elsewhere.

    It is concave about an inner atom, where it is level; and it falls away from the rate 0.
    """
    pieces, order = mean.pieces(low, high), 1 if place.is_zero() else 2
    for share in _SHARES:
        left, right = (_short(place + (end - place) * share) for end in (low, high))
        is_inside = (order == 1 or (left < place and low < left)) and (
            place < right < high or (place == HALF and right == HALF)
        )
        if is_inside and _is_negative(n, pieces, order, left, right):
            sides = [(x, y) for x, y in ((low, left), (right, high)) if x < y]
            return all(_is_negative(n, pieces, 0, *side) for side in sides)
    return False


def check_best(n: int, prior: Prior) -> None:
    """Raises `Unresolved` unless the solution that the prior's balls hold is the best prior."""
    channel, places = channel_of(n, prior), prior.places
    mean = _MeanLength(n, channel.lengths(channel.mixture(prior.masses)))
    ends = [ZERO, *(_short((x + y) / 2) for x, y in pairwise(places)), HALF]
    with extra_bits(_COVER_BITS - ctx.prec):
        for place, (low, high) in zip(places, pairwise(ends), strict=True):
            if not (low < high and _stands_alone(n, mean, place, low, high)):
                raise Unresolved("the prior that was found is not proven to be the best")
