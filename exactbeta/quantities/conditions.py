"""Comparisons. A condition is a number inside a term: 1 where it holds, and 0 where it does not."""

from exactbeta.primitives.elementary import STEP
from exactbeta.primitives.protocol import Arithmetic, T, sign

from .catalogue import function
from .domains import EXTENDED, FINITE, is_infinite


def _rank(x: object) -> int:
    return sign(x) if is_infinite(x) else 0


@function(">=", x=EXTENDED, y=EXTENDED)
def at_least(ar: Arithmetic[T], x: T, y: T) -> T:
    if is_infinite(x) or is_infinite(y):
        return ar.integer(int(_rank(x) >= _rank(y)))
    return ar.integer(1) if x is y else ar[STEP](ar.add(x, -y))


@function("<=", x=EXTENDED, y=EXTENDED)
def at_most(ar: Arithmetic[T], x: T, y: T) -> T:
    return at_least(ar, y, x)


@function("<", x=EXTENDED, y=EXTENDED)
def below(ar: Arithmetic[T], x: T, y: T) -> T:
    return 1 - at_least(ar, x, y)


@function(">", x=EXTENDED, y=EXTENDED)
def above(ar: Arithmetic[T], x: T, y: T) -> T:
    return 1 - at_least(ar, y, x)


@function("==", x=EXTENDED, y=EXTENDED)
def equal(ar: Arithmetic[T], x: T, y: T) -> T:
    return at_least(ar, x, y) + at_least(ar, y, x) - 1


@function("!=", x=EXTENDED, y=EXTENDED)
def unequal(ar: Arithmetic[T], x: T, y: T) -> T:
    return 1 - equal(ar, x, y)


@function("unary not", condition=FINITE)
def negation(ar: Arithmetic[T], condition: T) -> T:
    return 1 - condition
