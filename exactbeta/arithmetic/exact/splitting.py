"""Long products and sums of closed forms, by binary splitting."""

import math
from collections.abc import Callable

from gmpy2 import mpq, mpz

from .forms import ONE, Form, Value

_LEAF = 24


def _product(numbers: range) -> mpz:
    if len(numbers) <= _LEAF:
        return mpz(math.prod(numbers))
    middle = len(numbers) // 2
    return _product(numbers[:middle]) * _product(numbers[middle:])


def _reciprocals(numbers: range) -> tuple[mpz, mpz]:
    if len(numbers) <= _LEAF:
        above, below = 0, 1
        for n in numbers:
            above, below = above * n + below, below * n
        return mpz(above), mpz(below)
    middle = len(numbers) // 2
    (a, b), (c, d) = _reciprocals(numbers[:middle]), _reciprocals(numbers[middle:])
    return a * d + b * c, b * d


def numerators(x: mpq, count: int) -> range:
    """Those of x, x+1, ..., x+count-1, for rational x."""
    p, q = int(x.numerator), int(x.denominator)
    return range(p, p + count * q, q)


def rising(x: Value, count: int) -> Value:
    """x (x+1) ... (x+count-1)."""
    if isinstance(x, Form):
        return math.prod((x + k for k in range(count)), start=ONE)
    return mpq(_product(numerators(x, count)), x.denominator**count)


def reciprocal_sum(x: Value, count: int) -> Value:
    """1/x + 1/(x+1) + ... + 1/(x+count-1)."""
    if isinstance(x, Form):
        return sum((1 / (x + k) for k in range(count)), mpq(0))
    if count > 4096:  # lowest terms are far shorter than the product of all the denominators
        half = count // 2
        return reciprocal_sum(x, half) + reciprocal_sum(x + half, count - half)
    return mpq(*_reciprocals(numerators(x, count))) * x.denominator


def series(ratio: Callable[[int], Value], count: int) -> Value:
    """The sum of `count` terms, where the first is 1 and term k+1 is term k times ratio(k)."""

    def split(start: int, stop: int) -> tuple[Value, Value]:
        if stop - start == 1:
            return ONE, ratio(start)
        middle = (start + stop) // 2
        (head, carried), (tail, rest) = split(start, middle), split(middle, stop)
        return head + carried * tail, carried * rest

    return split(0, count)[0] if count else mpq(0)
