"""`if`, `and` and `or`. The body takes 0 or 1, and gives that branch."""

from exactbeta.primitives.body import Body
from exactbeta.primitives.protocol import Arithmetic, T, sign
from exactbeta.support.errors import Unresolved


def chosen(ar: Arithmetic[T], body: Body, condition: T, *captured: T) -> T:
    branch = body.fix(ar, *captured)
    try:
        taken = sign(condition)
    except Unresolved:
        return ar.one_of(branch(ar, 0), branch(ar, 1))
    value: T = branch(ar, taken)
    return value
