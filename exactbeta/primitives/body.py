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
