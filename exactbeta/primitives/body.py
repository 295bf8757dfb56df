"""A function with a bound variable, before it is given an arithmetic."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeAlias

from .protocol import Arithmetic

# Of an arithmetic and the bound variable's value in it. The arithmetic may be built on the one
# that the body was fixed in, as models and batches are built on balls.
Fixed: TypeAlias = Callable[[Arithmetic[Any], Any], Any]


class Body(NamedTuple):
    """`fix(ar, *captured)` takes the values that come from outside, and does what it can once."""

    fix: Callable[..., Fixed]
    variable: str  # for messages
    key: Hashable  # the same for bodies that are the same function
    sheet: "Sheet | None" = None  # if it is itself an extreme: that, as the function to maximize
    threshold: "tuple[str, Body] | None" = None  # if it is `x < A` or the like: the relation, and A
    source: object = None  # what it was made from, by which a formula can quote it


class Sheet(NamedTuple):
    """A function of x and y, with the range of y. All its bodies take the same outer values."""

    row: Body  # of y; it takes x before the outer values
    body: Body  # of the pair
    relaxed: Body  # the same where whole variables are whole, and with some value between
    ends: tuple[Body, Body]  # of y, as functions of x
    shape: tuple[bool, bool, bool]  # whether y is whole, and has its first end, and its last
    is_moving: tuple[bool, bool]  # whether each end depends on x; then it is finite

    @property
    def is_fixed(self) -> bool:
        return not any(self.is_moving)
