"""The series of the Beta tail and quantile, which are written in terms of the normal law."""

from functools import partial
from typing import Any

from exactbeta.primitives.protocol import sign
from exactbeta.primitives.tails import LOWER_TAIL, QUANTILE, density


def _tail_series(ar: Any, x: Any, a: Any, b: Any) -> Any:
    from .large_shapes import beta_tail  # closed forms take long to load

    if ar.varies(a) or ar.varies(b):
        return beta_tail(ar, x, a, b)

    def at(point: Any) -> Any:
        is_inside = sign(point) and sign(1 - point)
        return ar.exact[LOWER_TAIL](point, a, b) if is_inside else point

    return ar.primitive_of(x, at, partial(density, a=a, b=b))


def _quantile_series(ar: Any, q: Any, a: Any, b: Any) -> Any:
    from .large_shapes import beta_law, quantile

    return quantile(ar, beta_law(ar, a, b), q)


LOWER_TAIL.asymptotic, QUANTILE.asymptotic = _tail_series, _quantile_series
