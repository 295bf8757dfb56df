"""What a formula may ask of an arithmetic, and what a primitive tells each arithmetic."""

from collections.abc import Callable, Sequence
from typing import (
    Any,
    Generic,
    Protocol,
    Self,
    TypeAlias,
    TypeVar,
    cast,
    final,
)

from flint import arb, fmpq, fmpz

from exactbeta.support.errors import DomainError, Unresolved, clip
from exactbeta.support.literals import spell

from .offset import Enclosure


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


T = TypeVar("T", bound=Number)  # the numbers as a formula sees them: of one kind
N = TypeVar("N")  # the numbers as an arithmetic holds them: of several kinds, which mix

_ZERO = fmpz(0)


def sign(x: object) -> int:
    """The sign of a number of any arithmetic. Raises `Unresolved` where it cannot be told."""
    if type(x) is fmpq:
        return 1 if x.p > _ZERO else -1 if x else 0
    if type(x) is not arb and hasattr(x, "sign"):
        return int(x.sign())
    plain = cast(arb, x)  # or an int, or one of gmpy2's rationals
    if plain > 0:
        return 1
    if plain < 0:
        return -1
    if plain == 0:
        return 0
    raise Unresolved("a sign or a comparison inside it stays undecided")


@final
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


Formula: TypeAlias = Callable[..., Any]  # of an arithmetic and its numbers, whichever it is


class Rule(Protocol[N]):
    def __call__(self, *args: N) -> N: ...


class Primitive:
    """A function that is not a formula, with all that the arithmetics know of it.

    Its arguments are finite and inside its domain: the formulas deal with endpoints, poles and
    infinities, once for all arithmetics. Only `ball` is required.

    | Rule | Takes | Gives | Without it |
    |:--|:--|:--|:--|
    | `ball` | rationals and balls | a proven enclosure | |
    | `exact` | `Exact`, closed forms | a closed form | an opaque atom |
    | `mpmath` | `Mpmath`, estimates | the second opinion | a refusal |
    | `direct` | balls | Arb's own enclosure, or NaN | `ball` on each |
    | `model` | `Models`, functions over a block | a Taylor model | a range, if it is `monotone` |
    | `asymptotic` | `Asymptotic`, series in n | its expansion | a refusal |
    | `analytic` | `Analytic`, complex boxes | a box of its values | integrals use models |
    | `slopes` | any arithmetic, the value | the derivative in each real argument | a refusal |
    | `dual` | `Dual`, values with slopes | the same, all at once | |
    | `composite` | any arithmetic | the same value from other primitives | |

    Each arithmetic has its own rules for the primitives in this folder. Only one that is defined
    above them, such as `sum`, brings rules for particular arithmetics.

    `composite` serves the arithmetics that have no rule of their own. `positive` says that the
    value is, and `rate` is the position of an argument that lies strictly between 0 and 1.
    `continuous` says that it has no jump where its parts have none; `slopes` or `composite`
    imply that, unless it is False.
    `monotone` has 1 for each argument with which the value rises, and -1 for each
    with which it falls; `bounds` then hold at the edges of the domain. `difference` is
    f(x+1) - f(x) and `ratio` is f(x+1)/f(x), in the last argument; they are quicker over
    consecutive numbers.
    """

    def __init__(
        self,
        name: str,
        ball: Callable[..., Enclosure],
        *,
        exact: Formula | None = None,
        mpmath: Formula | None = None,
        direct: Callable[..., arb] | None = None,
        model: Formula | None = None,
        asymptotic: Formula | None = None,
        analytic: Formula | None = None,
        slopes: Sequence[Formula | None] = (),
        dual: Formula | None = None,
        composite: Formula | None = None,
        difference: Formula | None = None,
        ratio: Formula | None = None,
        monotone: tuple[int, ...] = (),
        bounds: tuple[fmpq | arb, fmpq | arb] = (arb("-inf"), arb("inf")),
        positive: bool = False,
        continuous: bool | None = None,
        rate: int | None = None,
    ) -> None:
        self.__name__ = self.name = name
        self.ratio, self.slopes, self.dual, self.asymptotic = ratio, slopes, dual, asymptotic
        self.ball, self.exact, self.mpmath, self.direct = ball, exact, mpmath, direct
        self.composite, self.positive, self.rate = composite, positive, rate
        self.analytic = analytic
        self.is_continuous = bool(slopes or composite) if continuous is None else continuous
        self.model, self.difference, self.monotone, self.bounds = (
            model,
            difference,
            monotone,
            bounds,
        )

    def is_defined(self, *args: fmpq | arb) -> bool:
        """A quick test that the arguments are inside the domain: positive, and a rate below 1."""
        return all(x > 0 for x in args) and (self.rate is None or args[self.rate] < 1)


class Arithmetic(dict[Primitive, Rule[N]], Generic[N]):
    """A meaning for formulas. `ar[LOG](x)` is the logarithm of x in it.

    Rationals stay exact for as long as they can.
    """

    def rule(self, primitive: Primitive) -> Rule[N]:
        """A primitive in this arithmetic: the rule from its record, or a safe default."""
        raise NotImplementedError

    def __missing__(self, primitive: Primitive) -> Rule[N]:
        self[primitive] = rule = self.rule(primitive)
        return rule

    def rational(self, value: fmpq) -> N:
        return value  # type: ignore[return-value]

    def integer(self, value: int) -> N:
        return self.rational(fmpq(value))

    def infinity(self) -> N:
        return cast(N, Infinity(1))

    def call(self, formula: Callable[..., N], args: Sequence[N], guard: int) -> N:
        """Apply a formula in which about `guard` bits will cancel."""
        return formula(self, *args)

    def add(self, x: N, y: N) -> N:
        """x + y, keeping what a plain sum would round away."""
        total: N = x + y  # type: ignore[operator]
        return total

    def complement(self, x: N) -> N:
        """1 - x, such that the log and the complement of the result stay accurate."""
        return self.add(self.integer(1), -x)  # type: ignore[operator]

    def is_whole(self, x: N) -> bool:
        raise NotImplementedError

    def admits_whole(self, x: N) -> bool:
        """Whether x may stand where only a whole number has a value. No branch may rest on it."""
        return self.is_whole(x)

    # The formulas' branches that a model can bound without knowing which way they go.

    def vanishes(self, x: N) -> bool:
        return not sign(x)

    def absolute(self, x: N) -> N:
        return -x if sign(x) < 0 else x  # type: ignore[operator]

    def minimum(self, x: N, y: N) -> N:
        return x if sign(y - x) >= 0 else y  # type: ignore[operator]

    def one_of(self, x: N, y: N) -> N:
        """Something that is everywhere x, y, or between the two."""
        raise Unresolved("a sign or a comparison inside it stays undecided")

    def alternating(self, count: N) -> N:
        """(-1)^count, for a whole count."""
        return self.integer(1 if self.is_whole(count / 2) else -1)  # type: ignore[operator,arg-type]

    def by_continuity(self, call: "Call[N]", args: Sequence[N]) -> N | None:
        """A continuous function whose branches are not settled, if there is still a way."""
        return None

    def with_sign(self, x: N, side: int) -> N:
        """x, of which a theorem says that it has this sign."""
        return x

    def interior(self, x: N) -> N:
        """x without the ends of its range, for an argument in which the value has no jump."""
        return x

    def bare(self, x: N) -> N:
        """x without any slopes, for a choice between two formulas that are both right."""
        return x

    def derivatives(self, x: N) -> int:
        """At most how many derivatives of x are being taken."""
        return 0

    def shown(self, x: N) -> str:
        """A number, short enough for a message."""
        value: object = x.ball() if hasattr(x, "ball") else x
        if type(value) is fmpq:
            if value.height_bits() < 4000 and len(text := spell(value)) <= 60:
                return text
            value = arb(value)
        return f"about {value.str(12, radius=False)}" if type(value) is arb else clip(str(value))


Call: TypeAlias = Callable[[Arithmetic[N], list[N]], N]  # a function, with its domains checked
