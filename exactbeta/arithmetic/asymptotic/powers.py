"""Powers of n and of its logarithm. The power of n may be irrational."""

from typing import TypeAlias, final

from flint import arb
from gmpy2 import mpq

from exactbeta.arithmetic.exact.forms import ONE, ZERO, Form, Value, evaluate_form, settle
from exactbeta.primitives.elementary import LOG, POWER
from exactbeta.primitives.offset import collapsed
from exactbeta.primitives.protocol import Arithmetic, N, sign
from exactbeta.support.errors import Unresolved


@final
class Irrational:
    """A closed form without symbols, as an exponent. It compares by its value."""

    __slots__ = ("form",)

    def __init__(self, form: Form) -> None:
        self.form = form

    def __hash__(self) -> int:
        return hash(self.form)

    def __eq__(self, other: object) -> bool:
        return type(other) is Irrational and self.form == other.form

    def __lt__(self, other: "Rate | int") -> bool:
        if self == other:
            return False
        if not (side := sign(self.form - form_of(other))):
            raise Unresolved("two powers of n cannot be told apart")
        return side < 0

    def __gt__(self, other: "Rate | int") -> bool:
        return self != other and not self < other

    def __le__(self, other: "Rate | int") -> bool:
        return not self > other

    def __ge__(self, other: "Rate | int") -> bool:
        return not self < other

    def __float__(self) -> float:
        return settle(self.form, lambda ball: float(arb(collapsed(ball))))

    def __neg__(self) -> "Rate":
        return rate_of(-self.form)

    def __add__(self, other: "Rate | int") -> "Rate":
        return rate_of(self.form + form_of(other))

    def __sub__(self, other: "Rate | int") -> "Rate":
        return rate_of(self.form - form_of(other))

    def __rsub__(self, other: "Rate | int") -> "Rate":
        return -self + other

    def __mul__(self, other: "Rate | int") -> "Rate":
        return rate_of(self.form * form_of(other))

    __radd__ = __add__
    __rmul__ = __mul__


Rate: TypeAlias = mpq | Irrational
Power: TypeAlias = tuple[Rate, mpq]  # (j, l) is n^j (ln n)^l. The larger tuple grows faster.
FLAT: Power = ZERO, ZERO
LOGARITHM: Power = ZERO, ONE
LINEAR: Power = ONE, ZERO


def rate_of(value: Value) -> Rate:
    return Irrational(value) if isinstance(value, Form) else value


def form_of(rate: Rate | int) -> Value:
    return rate.form if isinstance(rate, Irrational) else mpq(rate)


def plus(x: Power, y: Power, times: int = 1) -> Power:
    return x[0] + y[0] * times, x[1] + y[1] * times


def power_at(ar: Arithmetic[N], power: Power, n: N) -> N:
    rate, logs = power
    value = ar[POWER](n, evaluate_form(form_of(rate), ar)) if rate else ar.integer(1)
    if logs:
        value *= ar[POWER](ar[LOG](n), evaluate_form(logs, ar))  # type: ignore[operator]
    return value
