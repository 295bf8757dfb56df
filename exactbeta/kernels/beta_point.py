"""A point of a Beta distribution, with the quantities that the tail methods share."""

from flint import arb, ctx, fmpq

from exactbeta.support.work import extra_bits, function_cost, spend

from .balls import ONE, Scalar, exp, log, magnitude, rough
from .gamma import log_beta


class BetaPoint:
    """0 < x < 1 under Beta(a,b). y = 1 - x is given apart, so that either may be tiny."""

    __slots__ = ("_density", "a", "b", "sizes", "slope", "x", "y")

    def __init__(
        self, x: Scalar, y: Scalar, a: Scalar, b: Scalar, density: arb | None = None
    ) -> None:
        self.x, self.y, self.a, self.b = x, y, a, b
        # The derivative of ln `density` in the logit of x. Positive below the mean.
        self.slope = a * y - b * x
        self.sizes = rough(x), rough(y), rough(a), rough(b)  # floats, for estimates only
        self._density = density

    def mirrored(self) -> "BetaPoint":
        """The point whose lower tail is this one's upper tail."""
        mirror = object.__new__(BetaPoint)
        mirror.x, mirror.y, mirror.a, mirror.b = self.y, self.x, self.b, self.a
        mirror.slope, mirror._density = -self.slope, self._density
        x, y, a, b = self.sizes
        mirror.sizes = y, x, b, a
        return mirror

    def near(self, shift: arb, exponent: int) -> "BetaPoint":
        """A point close to x + shift, at a multiple of 2^exponent, so that it has few bits."""
        if self.x > self.y:
            return self.mirrored().near(-shift, exponent).mirrored()
        with extra_bits(max(magnitude(self.x) - exponent, 0)):
            count = ((self.x + shift) * arb(2) ** -exponent).mid().floor().fmpz()
        if magnitude(self.x) + max(magnitude(self.b), 0) < -1000:  # no use in writing it out
            x = arb((count, exponent))
            return BetaPoint(x, 1 - x, self.a, self.b)
        rational = count * fmpq(2) ** exponent
        return BetaPoint(rational, ONE - rational, self.a, self.b)

    def spread(self) -> Scalar:
        """(a+b) x y, the rate at which `slope` falls. slope^2 / spread is a squared z-score."""
        return (self.a + self.b) * self.x * self.y

    def density(self) -> arb:
        """x^a y^b / B(a,b): the density of the logit of x."""
        if self._density is None:
            with extra_bits(max(magnitude(self.a + self.b), 0) + 12):
                if ctx.prec > 500:
                    spend(3 * function_cost(ctx.prec))
                power = self.a * log(self.x) + self.b * log(self.y)
                self._density = exp(power - log_beta(self.a, self.b))
        return self._density
