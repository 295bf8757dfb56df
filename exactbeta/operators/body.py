"""The function that an operator such as `sum` works on."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from exactbeta.arithmetic.dual import Dual, slope_of
from exactbeta.kernels.balls import magnitude
from exactbeta.primitives.offset import Enclosure, collapsed
from exactbeta.primitives.protocol import Arithmetic, Formula, Primitive, T
from exactbeta.support import limits
from exactbeta.support.errors import Refused
from exactbeta.support.work import OutOfWork, scope

# Of an arithmetic and the bound variable's value in it. The arithmetic may be built on the one
# that the body was fixed in, as models and batches are built on balls.
Fixed: TypeAlias = Callable[[Arithmetic[Any], Any], Any]


class Body(NamedTuple):
    """`fix(ar, *captured)` takes the values that come from outside, and does what it can once."""

    fix: Callable[..., Fixed]
    variable: str  # for messages
    key: Hashable  # the same for bodies that are the same function


def body_of(formula: Formula, variable: str = "k") -> Body:
    """From `formula(ar, k, *captured)`."""

    def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
        return lambda ar, k: formula(ar, k, *captured)

    return Body(fix, variable, formula)


class Operator(Primitive):
    """A primitive made from a body. Two that are made alike are equal, so their atoms cancel."""

    def __init__(self, name: str, key: Hashable, ball: Formula, **rules: Any) -> None:
        super().__init__(name, ball, **rules)
        self.key = name, key

    def __hash__(self) -> int:
        return hash(self.name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Operator) and self.key == other.key


def moving(body: Body, moves: Sequence[bool]) -> Body:
    """The body's derivative as its captured values move. It takes them, then the slopes."""

    def fix(outer: Arithmetic[Any], *captured: Any) -> Fixed:
        dual, slopes = Dual(outer), iter(captured[len(moves) :])
        values = (
            dual.pair(x, next(slopes)) if m else x for x, m in zip(captured, moves, strict=False)
        )
        function = body.fix(dual, *values)

        def slope(ar: Arithmetic[Any], k: Any) -> Any:
            inner = Dual(ar)
            return inner.slope(function(inner, k))

        return slope

    return Body(fix, body.variable, ("moving", body.key, *moves))


def derivative(ar: Arithmetic[T], body: Body, point: T, *captured: T) -> T:
    """The body's derivative in its own variable."""
    slope: T = slope_of(body.fix(ar, *captured), ar, point)
    return slope


@contextmanager
def vast(length: Enclosure, work: float = limits.VAST_WORK) -> Iterator[None]:
    """Around the work on a range of this length, which is cut short if the range is vast."""
    if magnitude(collapsed(length)) <= limits.VAST_BITS:
        yield
        return
    try:
        with scope(allowance=work):
            yield
    except OutOfWork:
        raise Refused(
            f"not decided: a range that is longer than 2^{limits.VAST_BITS}"
            " gets only a few seconds of work, and this one needs more"
        ) from None
