"""Inputs beside a zero of the function."""

from collections.abc import Sequence

from flint import fmpq

from exactbeta.digits.decide import sign_of
from exactbeta.expression.terms import Term, bind, operate
from exactbeta.kernels.balls import HALF

from .draws import TWO
from .sampling import Sample


def move_to_zero(sample: Sample, term: Term, free: Sequence[str]) -> bool:
    """Move one variable beside a sign change of `term`, if a few probes find one."""
    draws = sample.draws
    name = draws.pick(free)

    def side(x: fmpq) -> int:
        return sign_of(bind(term, {**sample, name: x}))

    low = sample[name]
    assert type(low) is fmpq
    low_side = side(low)
    for _ in range(3):
        high = Sample(draws, "ordinary", 0, sample.roles, sample.grids, sample.usual)[name]
        assert type(high) is fmpq
        if side(high) * low_side < 0:
            break
    else:
        return False
    least = abs(high - low) * TWO ** (-2 * draws.precision)
    while (middle := draws.nearest((low + high) / 2)) not in (low, high):
        if low * high <= 0 and abs(middle) < least:  # it is 0 itsample, a thousand steps away
            return False
        low, high = (middle, high) if side(middle) == low_side else (low, middle)
    # A sign also changes across a pole, where the value is large.
    if sign_of(operate("-", operate("abs", bind(term, {**sample, name: low})), HALF / 4)) > 0:
        return False
    moved = draws.pick((low, high)) if draws.one_in(4) else draws.nearest(draws.beside(low))
    sample[name] = moved
    return True
