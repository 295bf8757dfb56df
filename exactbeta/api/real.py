"""`Real`: a number held as an expression, and computed only when digits are asked for."""

import math
import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias

from flint import fmpq

from exactbeta.digits.decide import as_rational, decide, sign_of
from exactbeta.digits.notation import (
    DEFAULT_DIGITS,
    FLOATS,
    Notation,
    as_count,
    cached_notation,
    whole_number,
)
from exactbeta.digits.rounding import Lattice
from exactbeta.expression import printer
from exactbeta.expression.conditions import chained
from exactbeta.expression.evaluation import evaluate
from exactbeta.expression.terms import Node, Term, operate, variables
from exactbeta.expression.wholeness import is_always_count
from exactbeta.primitives.protocol import Infinity
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, ExactBetaError, InputError, Refused, clip
from exactbeta.support.literals import spell
from exactbeta.support.work import Postponed, scope

from .arguments import is_number, to_term
from .condition import Condition

if TYPE_CHECKING:
    from fractions import Fraction

    import gmpy2
    import mpmath

    from exactbeta.arithmetic.exact.forms import Value


Argument: TypeAlias = str | SupportsFloat  # an expression, a number of any library, or a Real

_SHORT_BITS = 100  # of a number that is shown exactly, if it is a decimal
_SIGNS = {"<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}, "==": {0}, "!=": {-1, 1}}


def _operator(name: str, reflected: bool = False) -> Callable[["Real", Argument], "Real"]:
    def method(self: "Real", other: Argument) -> Any:  # a Real, or NotImplemented
        if not is_number(other):
            return NotImplemented
        left, right = self.term, to_term(other)
        return Real(operate(name, right, left) if reflected else operate(name, left, right))

    return method


@numbers.Real.register  # or pytest.approx would call it unequal to everything
class Real:
    """An exact real number. Arithmetic on Reals is exact too, so cancellation costs no digits.

    Every method that gives digits rounds correctly or raises `Refused`. `round` is one of
    "nearest", "down", "up", "zero" and "away"; `engine="mpmath"` asks for the unproven second
    opinion; `cache=False` leaves the disk cache alone.
    """

    __slots__ = ("term",)

    def __init__(self, value: "Argument | Term") -> None:
        self.term: Term = value if type(value) is Node else to_term(value)

    def digits(
        self,
        count: int = DEFAULT_DIGITS,
        round: str = "nearest",
        *,
        engine: str = "ball",
        cache: bool = True,
    ) -> str:
        """The value to `count` significant digits."""
        return self._decimal(cached_notation(count, None, None, round), engine, cache)

    def _decimal(self, notation: Notation, engine: str, cache: bool) -> str:
        text = notation.write(decide(self.term, notation.lattice, engine, cache))
        return as_count(text) if text[-1] == "0" and is_always_count(self.term) else text

    def decimals(
        self, count: int, round: str = "nearest", *, engine: str = "ball", cache: bool = True
    ) -> str:
        """The value to `count` places after the point."""
        return self._decimal(cached_notation(None, count, None, round), engine, cache)

    def binary(
        self,
        format: str = "binary64",
        round: str = "nearest",
        style: str = "shortest",
        *,
        engine: str = "ball",
        cache: bool = True,
    ) -> str:
        """The value rounded once to an IEEE format, written "shortest", "hex" or "exact"."""
        notation = cached_notation(None, None, format, round, style)
        return notation.write(decide(self.term, notation.lattice, engine, cache))

    def interval(self, digits: int = DEFAULT_DIGITS) -> "tuple[Fraction, Fraction]":
        """The value rounded down and rounded up to `digits` significant digits."""
        from fractions import Fraction

        ends = []
        for mode in ("down", "up"):
            lattice = cached_notation(digits, None, None, mode).lattice
            end = lattice.value(decide(self.term, lattice))
            if isinstance(end, Infinity):
                raise Refused(f"no fractions enclose {end}")
            ends.append(Fraction(int(end.p), int(end.q)))
        return ends[0], ends[1]

    def exact(self, budget: int = limits.BUDGET) -> "ClosedForm":
        """The closed form, of at most `budget` digits. Raises `NoClosedForm` with the reason."""
        from exactbeta.arithmetic.exact.arithmetic import closed_form

        digits = whole_number("the budget", budget, 100, limits.MAX_BUDGET)
        value = closed_form(lambda ar: evaluate(self.term, ar), digits)
        return (_RationalForm if hasattr(value, "denominator") else ClosedForm)(self.term, value)

    def _raw_mpf(self, bits: int, mode: str, engine: str = "ball") -> Any:
        from mpmath import libmp

        negative, m, exponent = decide(self.term, Lattice(2, bits).towards(mode), engine)
        if m is None:
            return libmp.fninf if negative else libmp.finf
        return libmp.from_man_exp(-m if negative else m, exponent)

    def mpf(
        self, digits: int | None = None, round: str = "nearest", *, engine: str = "ball"
    ) -> "mpmath.mpf":
        """An `mpmath.mpf`, correctly rounded to the bits of `digits` digits (default: mp.dps)."""
        import mpmath

        bits = mpmath.mp.prec
        if digits is not None:
            bits = mpmath.libmp.dps_to_prec(whole_number("digits", digits, 1, limits.DIGITS))
        return mpmath.mp.make_mpf(self._raw_mpf(bits, round, engine))

    def _mpmath_(self, prec: int, rounding: str) -> "mpmath.mpf":
        import mpmath

        modes = {"n": "nearest", "f": "down", "c": "up", "d": "zero", "u": "away"}
        return mpmath.mp.make_mpf(self._raw_mpf(prec, modes[rounding]))

    def __float__(self) -> float:
        negative, m, exponent = decide(self.term, FLOATS["binary64"])
        size = math.inf if m is None else math.ldexp(m, exponent)
        return -size if negative else size

    def _whole(self, mode: str) -> int:
        lattice = Lattice(10, None, 0, mode=mode)
        value = lattice.value(decide(self.term, lattice))
        if isinstance(value, Infinity):
            raise InputError(f"{value} is not near a whole number")
        return int(value.p)

    def __int__(self) -> int:
        return self._whole("zero")

    __trunc__ = __int__

    def __floor__(self) -> int:
        return self._whole("down")

    def __ceil__(self) -> int:
        return self._whole("up")

    def __round__(self, places: int | None = None) -> "int | Real":
        if places is None:
            return self._whole("nearest")
        scale = Real(10) ** places
        return Real((self * scale)._whole("nearest")) / scale

    def expression(self) -> str:
        """Text that `evaluate` reads back as the same number."""
        return printer.text(self.term)

    def __str__(self) -> str:
        return self.digits()

    def __repr__(self) -> str:
        """Its digits; or its expression, if they are costly or it has none."""
        term = self.term
        if type(term) is fmpq and term.height_bits() < _SHORT_BITS and "/" not in spell(term):
            return spell(term)
        try:
            with scope(ceiling=limits.DISPLAY_WORK):
                return self.digits()
        except (ExactBetaError, Postponed):
            return f"Real({printer.text(self.term, 2000)!r})"

    def __format__(self, spec: str) -> str:
        """Takes the specs that a float takes."""
        from .formatting import formatted

        return formatted(self.term, spec) if spec else self.digits()

    @property
    def real(self) -> "Real":
        return self

    imag = 0

    def __floordiv__(self, other: Argument) -> "Real":
        return Real(operate("floor", (self / other).term))

    def __rfloordiv__(self, other: Argument) -> "Real":
        return Real(other) // self

    def __mod__(self, other: Argument) -> "Real":
        return self - self // other * other

    def __rmod__(self, other: Argument) -> "Real":
        return Real(other) % self

    def sign(self) -> int:
        """-1, 0 or 1, proven."""
        return sign_of(self.term)

    def _compare(self, theirs: Term) -> int:
        if theirs is self.term:
            sign_of(operate("+", operate("atan", theirs), fmpq(2)))  # raises if it has no value
            return 0
        try:
            return sign_of(operate("-", self.term, theirs))
        except DomainError:  # inf - inf, unless one side has no value at all
            if sign_of(self.term) != sign_of(theirs):
                raise
            return 0

    def _related(self, relation: str, other: Argument) -> Any:
        """True or False, proven; or with a symbol on either side, a `Condition`."""
        sides = self.term, to_term(other)
        if any(map(variables, sides)):
            return Condition(chained(sides, [relation]))
        return self._compare(sides[1]) in _SIGNS[relation]

    def _can_equal(self, other: object) -> bool:
        """A number is never equal to a string, but beside a symbol a string is a number."""
        return bool(variables(self.term)) if isinstance(other, str) else is_number(other)

    def __eq__(self, other: Any) -> Any:
        if not self._can_equal(other):
            return NotImplemented
        return (isinstance(other, Real) or other == other) and self._related("==", other)

    def __ne__(self, other: Any) -> Any:
        if not self._can_equal(other):
            return NotImplemented
        return not (isinstance(other, Real) or other == other) or self._related("!=", other)

    def __hash__(self) -> int:
        value = as_rational(self.term)
        return hash(value if type(value) is fmpq else float(self))

    def __lt__(self, other: Argument) -> Any:
        return self._related("<", other)

    def __le__(self, other: Argument) -> Any:
        return self._related("<=", other)

    def __gt__(self, other: Argument) -> Any:
        return self._related(">", other)

    def __ge__(self, other: Argument) -> Any:
        return self._related(">=", other)

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __neg__(self) -> "Real":
        return Real(operate("unary -", self.term))

    def __pos__(self) -> "Real":
        return self

    def __abs__(self) -> "Real":
        return Real(operate("abs", self.term))

    __add__ = _operator("+")
    __sub__ = _operator("-")
    __mul__ = _operator("*")
    __truediv__ = _operator("/")
    __pow__ = _operator("^")
    __radd__ = _operator("+", reflected=True)
    __rsub__ = _operator("-", reflected=True)
    __rmul__ = _operator("*", reflected=True)
    __rtruediv__ = _operator("/", reflected=True)
    __rpow__ = _operator("^", reflected=True)


class ClosedForm(Real):
    """A Real whose `str` is its closed form: an expression that evaluates to the same number."""

    __slots__ = ("_value",)

    def __init__(self, term: Term, value: "Value") -> None:
        self.term, self._value = term, value

    def __str__(self) -> str:
        from exactbeta.arithmetic.exact.text import form_text

        return form_text(self._value)

    __repr__ = __str__

    def __reduce__(self) -> tuple[object, ...]:
        return Real.exact, (Real(self.term), limits.MAX_BUDGET)

    def latex(self) -> str:
        """The form as LaTeX mathematics, without the dollar signs."""
        from exactbeta.expression.form_terms import form_term

        return printer.latex(form_term(self._value))

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    @property
    def is_rational(self) -> bool:
        """Whether the form is a plain fraction."""
        return isinstance(self, _RationalForm)

    def mpq(self) -> "gmpy2.mpq":
        """The value as a `gmpy2.mpq`, if the form is a fraction."""
        from exactbeta.arithmetic.exact.forms import Form

        if isinstance(self._value, Form):
            raise InputError(f"the closed form is not a fraction: {clip(str(self))}")
        return self._value

    def fraction(self) -> "Fraction":
        """The value as a Fraction, if the form is one."""
        from fractions import Fraction

        self.mpq()
        return Fraction(self)  # type: ignore[call-overload,no-any-return]


@numbers.Rational.register
class _RationalForm(ClosedForm):
    """`Fraction(form)` and `mpq(form)` take it as it is."""

    __slots__ = ()

    @property
    def numerator(self) -> int:
        return int(self.mpq().numerator)

    @property
    def denominator(self) -> int:
        return int(self.mpq().denominator)

    def __mpq__(self) -> "gmpy2.mpq":
        return self.mpq()
