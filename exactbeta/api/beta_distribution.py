"""`Beta`: the belief about a coin's rate, as an object."""

from dataclasses import dataclass

from flint import fmpq

from exactbeta.expression import printer
from exactbeta.expression.parser import parse
from exactbeta.expression.terms import Node, bind, operate
from exactbeta.support.errors import DomainError

from .arguments import to_term
from .real import Argument, Real

# Of a rate from Beta(a,b), against one from Beta(c,d).
BEATS = "expectation(cdf(x,c,d), x~beta(a,b))"
LOSS = "expectation(mean(c,d)*sf(x,c+1,d) - x*sf(x,c,d), x~beta(a,b))"
OTHERS_LOSS = "expectation(x*cdf(x,c,d) - mean(c,d)*cdf(x,c+1,d), x~beta(a,b))"


def checked_count(name: str, value: Argument) -> Real:
    count = Real(value)
    if count < 0 or count == Real("inf") or count != Real(operate("floor", count.term)):
        raise DomainError(
            f"{name} must be a whole number, at least 0, got {printer.text(count.term, 60)}"
        )
    return count


def checked_level(level: Argument) -> Real:
    value = Real(level)
    if not 0 <= value <= 1:
        raise DomainError(
            f"the level must be from 0 to 1, as in 0.95, got {printer.text(value.term, 60)}"
        )
    return value


def _raised(shape: Real, count: Real) -> Real:
    """The counts are kept as one number, so that the term does not grow with each update."""
    term = shape.term
    if type(term) is Node and term.function.name == "+" and type(term.args[1]) is fmpq:
        return Real(term.args[0]) + (count + Real(term.args[1]))
    return shape + count


def _shown(shape: Real) -> str:
    if type(shape.term) is not fmpq:
        return repr(shape)
    text = printer.text(shape.term, 200)
    return text if text.isdigit() else repr(text)


@dataclass(frozen=True, init=False, repr=False)
class Beta:
    """The Beta(a,b) distribution. Its methods are the quantities of the same names.

    >>> Beta(1, 1).update(heads=750, tails=250).mean().digits(6)
    '0.749501'
    """

    a: Real
    b: Real

    def __init__(self, a: Argument, b: Argument) -> None:
        for name, shape in (("a", Real(a)), ("b", Real(b))):
            if not 0 < shape < Real("inf"):
                got = printer.text(shape.term, 60)
                raise DomainError(f"Beta: {name} must be positive and finite, got {got}")
            object.__setattr__(self, name, shape)

    def __repr__(self) -> str:
        return f"Beta({_shown(self.a)}, {_shown(self.b)})"

    @classmethod
    def from_quantiles(
        cls, first: tuple[Argument, Argument], second: tuple[Argument, Argument]
    ) -> "Beta":
        """The only one with two given quantiles. Each is a level, and the rate at that level.

        >>> Beta.from_quantiles(("0.05", "0.1"), ("0.95", "0.4")).a.digits(6)
        '4.77520'
        """
        given = [*map(Real, (*first, *second))]
        sides = given, [1 - x for x in given]
        return cls(*(Real(operate("matching_shape", *(x.term for x in side))) for side in sides))

    def update(self, heads: Argument = 0, tails: Argument = 0) -> "Beta":
        """The posterior after these outcomes."""
        pairs = (self.a, checked_count("heads", heads)), (self.b, checked_count("tails", tails))
        return Beta(*(_raised(shape, count) for shape, count in pairs))

    def _at(self, name: str, *args: Argument) -> Real:
        return Real(operate(name, *map(to_term, args), self.a.term, self.b.term))

    def interval(self, level: Argument = "0.95") -> tuple[Real, Real]:
        """The equal-tailed credible interval that holds this share of the mass."""
        share = checked_level(level)
        return self.quantile((1 - share) / 2), self.quantile((1 + share) / 2)

    def hdi(self, level: Argument = "0.95") -> tuple[Real, Real]:
        """The highest-density interval: the shortest that holds this share of the mass."""
        share = checked_level(level)
        return self._at("hdi_low", share), self._at("hdi_high", share)

    def _against(self, expression: str, other: "Beta") -> Real:
        shapes = dict(
            zip("abcd", (x.term for x in (self.a, self.b, other.a, other.b)), strict=True)
        )
        return Real(bind(parse(expression, shapes), shapes))

    def beats(self, other: "Beta") -> Real:
        """The chance that this rate is above an independent one."""
        return self._against(BEATS, other)

    def expected_loss(self, other: "Beta") -> Real:
        """The mean rate that is given up by choosing this one: E max(other - this, 0)."""
        return self._against(LOSS, other)

    def kl(self, other: "Beta") -> Real:
        """The Kullback-Leibler divergence of this distribution from `other`."""
        return other._at("kl", self.a, self.b)

    def predictive(self) -> Real:
        """The chance that the next trial is a head."""
        return self._at("predictive", 0, 0)

    def pdf(self, x: Argument) -> Real:
        return self._at("pdf", x)

    def log_pdf(self, x: Argument) -> Real:
        return self._at("log_pdf", x)

    def cdf(self, x: Argument) -> Real:
        return self._at("cdf", x)

    def log_cdf(self, x: Argument) -> Real:
        return self._at("log_cdf", x)

    def sf(self, x: Argument) -> Real:
        return self._at("sf", x)

    def log_sf(self, x: Argument) -> Real:
        return self._at("log_sf", x)

    def quantile(self, q: Argument) -> Real:
        return self._at("quantile", q)

    def mean(self) -> Real:
        return self._at("mean")

    def median(self) -> Real:
        return self._at("median")

    def mode(self) -> Real:
        return self._at("mode")

    def variance(self) -> Real:
        return self._at("variance")

    def std(self) -> Real:
        return self._at("std")

    def differential_entropy(self) -> Real:
        return self._at("differential_entropy")

    def expected_entropy(self) -> Real:
        return self._at("expected_entropy")

    def mutual_information(self) -> Real:
        return self._at("mutual_information")

    def geometric_information(self) -> Real:
        return self._at("geometric_information")

    def information_gain(self, s: Argument) -> Real:
        return self._at("information_gain", s)

    def cumulative_information(self, n: Argument) -> Real:
        return self._at("cumulative_information", n)

    def velocity(self) -> Real:
        return self._at("velocity")

    def mass(self) -> Real:
        return self._at("mass")

    def lorentz_factor(self) -> Real:
        return self._at("lorentz_factor")
