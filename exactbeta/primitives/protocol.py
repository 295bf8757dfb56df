"""What a formula may ask of an arithmetic."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, Self, TypeVar, cast

from flint import arb, fmpq, fmpz

from exactbeta.support.errors import DomainError, Unresolved


class Number(Protocol):
    """The numbers of an arithmetic. Divide only by what is known not to be zero."""

    def __add__(self, other: Self | int, /) -> Self: ...
    def __radd__(self, other: int, /) -> Self: ...
    def __sub__(self, other: Self | int, /) -> Self: ...
    def __rsub__(self, other: int, /) -> Self: ...
    def __mul__(self, other: Self | int, /) -> Self: ...
    def __rmul__(self, other: int, /) -> Self: ...
    def __truediv__(self, other: Self | int, /) -> Self: ...
    def __rtruediv__(self, other: int, /) -> Self: ...
    def __neg__(self) -> Self: ...


T = TypeVar("T", bound=Number)

_ZERO = fmpz(0)


def sign(x: Any) -> int:
    """The sign of a number of any arithmetic. Raises `Unresolved` where it cannot be told."""
    kind = type(x)
    if kind is fmpq:
        return 1 if x.p > _ZERO else -1 if x else 0
    if kind is not arb and hasattr(x, "sign"):
        return int(x.sign())
    if x > 0:
        return 1
    if x < 0:
        return -1
    if x == 0:
        return 0
    raise Unresolved("a sign or a comparison inside it stays undecided")


class Infinity:
    """Plus or minus infinity, shared by all the arithmetics."""

    __slots__ = ("direction",)

    def __init__(self, direction: int) -> None:
        self.direction = direction

    def sign(self) -> int:
        return self.direction

    def __neg__(self) -> "Infinity":
        return Infinity(-self.direction)

    def __add__(self, other: object) -> "Infinity":
        if isinstance(other, Infinity) and other.direction != self.direction:
            raise DomainError("inf - inf has no value")
        return self

    def __sub__(self, other: Any) -> "Infinity":
        return self.__add__(-other)

    def __rsub__(self, other: object) -> "Infinity":
        return -self + other

    def __mul__(self, other: object) -> "Infinity":
        direction = self.direction * sign(other)
        if not direction:
            raise DomainError("0 * inf has no value")
        return Infinity(direction)

    def __truediv__(self, other: object) -> "Infinity":
        if isinstance(other, Infinity):
            raise DomainError("inf / inf has no value")
        return self * other

    def __rtruediv__(self, other: Any) -> Any:
        return other * 0

    __radd__ = __add__
    __rmul__ = __mul__

    def __str__(self) -> str:
        return "inf" if self.direction > 0 else "-inf"


class Arithmetic(Protocol[T]):
    """The primitives. Their arguments are finite, and inside the stated range.

    Rationals stay exact for as long as they can. The formulas deal with endpoints, poles and
    infinities, once for all arithmetics.
    """

    def rational(self, value: fmpq) -> T: ...

    def integer(self, value: int) -> T:
        return self.rational(fmpq(value))

    def infinity(self) -> T:
        return cast(T, Infinity(1))

    def call(self, formula: Callable[..., T], args: Sequence[T], guard: int) -> T:
        """Apply a formula in which about `guard` bits will cancel."""

    def add(self, x: T, y: T) -> T:
        """x + y, keeping what a plain sum would round away."""
        return x + y

    def complement(self, x: T) -> T:
        """1 - x, such that the log and the complement of the result stay accurate."""
        return self.add(self.integer(1), -x)

    def pi(self) -> T: ...

    def euler(self) -> T: ...

    def floor(self, x: T) -> T: ...

    def log(self, x: T) -> T:
        """x > 0."""

    def exp(self, x: T) -> T: ...

    def power(self, x: T, y: T) -> T:
        """x > 0, or any x if y is a positive whole number."""

    def sin(self, x: T) -> T: ...

    def cos(self, x: T) -> T: ...

    def asin(self, x: T) -> T:
        """-1 < x < 1."""

    def atan(self, x: T) -> T: ...

    def gamma(self, x: T) -> T:
        """x is not a pole."""

    def log_gamma(self, x: T) -> T:
        """x > 0."""

    def beta(self, a: T, b: T) -> T:
        """a, b > 0."""

    def log_beta(self, a: T, b: T) -> T:
        """a, b > 0."""

    def digamma(self, x: T) -> T:
        """x is not a pole."""

    def digamma_difference(self, x: T, y: T) -> T:
        """Neither is a pole."""

    def lower_tail(self, x: T, a: T, b: T) -> T:
        """I_x(a,b) for 0 < x < 1."""

    def quantile(self, q: T, a: T, b: T) -> T:
        """The x with I_x(a,b) = q, for 0 < q < 1."""

    def mean_log_gamma(self, n: T, p: T, a: T) -> T:
        """E ln Gamma(K + a) for K ~ Binomial(n,p), with whole n >= 1 and 0 < p < 1."""

    def mean_xlogx(self, n: T, p: T) -> T:
        """E K ln K, likewise."""

    def mixture_log_gamma(self, n: T, a: T, b: T) -> T:
        """E ln Gamma(K + a) for K ~ BetaBinomial(n,a,b), with whole n >= 1."""

    def shtarkov(self, n: T) -> T:
        """The sum over k of C(n,k) (k/n)^k (1 - k/n)^(n-k), for whole n >= 1."""
