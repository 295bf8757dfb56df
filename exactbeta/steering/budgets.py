"""When a range is too long to be worth the work."""

from collections.abc import Iterator
from contextlib import contextmanager

from exactbeta.arithmetic.model import spans
from exactbeta.cover.cells import Range
from exactbeta.kernels.balls import magnitude
from exactbeta.support import limits
from exactbeta.support.errors import Refused
from exactbeta.support.work import OutOfWork, scope

ROUGH_BITS = 3  # of a total that need only be finite
VAST = (
    f"a range that is longer than 2^{limits.VAST_BITS} gets only a few seconds of work,"
    " and this one needs more"
)


def is_vast(over: Range) -> bool:
    if spans.is_infinite(over.first) or spans.is_infinite(over.last):
        return False
    return magnitude(over.last - over.first) > limits.VAST_BITS


@contextmanager
def vast(over: Range, work: float = limits.VAST_WORK) -> Iterator[None]:
    """Around the work on a range, which is cut short if the range is vast."""
    if not is_vast(over):
        yield
        return
    try:
        with scope(allowance=work):
            yield
    except OutOfWork:
        raise Refused(f"not decided: {VAST}") from None
