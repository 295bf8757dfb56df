"""A distribution function and its inverse undo each other."""

from typing import Any

from exactbeta.primitives.protocol import Primitive


def undone(inverse: Primitive, x: Any, *shapes: Any) -> Any:
    """v, if the closed form x is inverse(v, *shapes); otherwise None."""
    from exactbeta.arithmetic.exact.forms import lone_atom

    only = lone_atom(x)
    return only.args[0] if only and only.primitive is inverse and only.args[1:] == shapes else None
