"""The ratio of residual to error term at far, irregular n."""

import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import arb, fmpq

from exactbeta.digits.decide import decide, sign_of
from exactbeta.digits.rounding import Lattice
from exactbeta.expression.binders import all_nodes
from exactbeta.expression.terms import Term, bind, operate, variables
from exactbeta.kernels.balls import plus_minus
from exactbeta.running.calculator import Calculator
from exactbeta.running.grids import Grid, combinations
from exactbeta.support.errors import DomainError, ExactBetaError, Refused

from .trend import FEWEST, STRIDE

REACH = 3000  # the decimal exponent that n should come to; a value there costs milliseconds
_FIRST = fmpq(REACH) / STRIDE**8
_FARTHEST = 60_000  # while the trend is unclear and values are cheap
# Nominal microseconds for one probe: of the few without which there is no verdict, and of the rest.
_NEEDED_COST, _FURTHER_COST = 3e6, 1e6
_ROUND = 720720  # a multiple of everything up to 16
_SIZE, _WHOLE = Lattice(10, 2), Lattice(10, None, 0, mode="down")


class Constants(NamedTuple):
    """How far the constants of some terms put off their large-n behaviour, in decimal digits."""

    size: int  # the most that one is from 1 in size, or from 0 or 1 in distance
    length: int  # the same, or the longest rational
    denominator: int  # a common one of the short rationals


def _fixed_parts(term: Term, fixed: Mapping[str, Term]) -> Iterator[Term]:
    for part in (term, *(x for node in all_nodes(term) for x in node.args)):
        if fixed.keys() >= {*variables(part)}:
            with suppress(DomainError):
                yield bind(part, fixed)


def constants_of(terms: Iterable[Term], fixed: Mapping[str, Term]) -> Constants:
    size, length, denominator = 0, 0, 1
    for part in {part for term in terms for part in _fixed_parts(term, fixed)}:
        for distance in (part, operate("-", fmpq(1), part)):
            try:
                _, digits, place = decide(distance, _SIZE)
            except ExactBetaError:  # a zero as far as can be told, or a body at a count it lacks
                continue
            size = max(size, abs(place + 1) if digits else 0)
        if type(part) is fmpq:
            length = max(length, part.height_bits() * 3 // 10)
            denominator = math.lcm(denominator, int(part.q) if part.q < 10**50 else 1)
    return Constants(size, max(size, length), denominator)


class Probes:
    """Levels of n, each with 1.5 times the digits of the last.

    A level's own n is a square and a multiple of every small number and denominator, so that
    counts such as 3n/10 are whole. Offsets from it give the other kinds of n.
    """

    def __init__(
        self,
        terms: Sequence[Term],
        grids: Sequence[Grid],
        constants: Constants,
        calculator: Calculator,
        is_whole: bool,
        along: str,
    ) -> None:
        """`terms` are the value, the claim and the error; `grids` give the other variables."""
        self.terms, self.grids, self.calculator, self.along = terms, grids, calculator, along
        self.root = math.lcm(_ROUND, constants.denominator)
        # A constant c matters until n passes a power of c or 1/c, and shows only in its digit.
        lowest = max(_FIRST, fmpq(3 * constants.length + self.root.bit_length()))
        self.exponents = [lowest * STRIDE**level for level in range(17)]
        self.exponents[FEWEST:] = [x for x in self.exponents[FEWEST:] if x < _FARTHEST]
        self.bits = 170 + 7 * constants.length
        self.draw = random.Random(0)
        self.offsets = [*map(fmpq, range(4)), *(fmpq(self.draw.getrandbits(64)) for _ in "123")]
        self.offsets += [] if is_whole else [fmpq(3713, 10007)]
        self.reached = 0  # the decimal exponent of the largest n that had a value
        self._known: dict[tuple[int, fmpq], arb] = {}

    def log_n(self, level: int) -> float:
        return float(self.exponents[level]) * math.log(10)

    def _n(self, exponent: fmpq) -> fmpq:
        if exponent > _FARTHEST * 10:
            raise Refused("its constants are too extreme for n to pass them")
        root = operate("/", operate("^", fmpq(10), exponent / 2), fmpq(self.root))
        count = decide(operate("+", root, fmpq(1, 3)), _WHOLE, cache=False)[1] or 0
        return fmpq(count * self.root) ** 2

    def _ratio(self, n: fmpq, bits: int, cost: float) -> arb:
        """Raises `DomainError` where the formulas have no value, and `Refused`."""
        values = next(combinations(self.grids, {self.along: n}), None)
        if values is None:
            raise DomainError("the grids have no value there")
        value, claim, error = (bind(term, values) for term in self.terms)
        # Without the cache, how far the probes go does not depend on what ran before.
        calculator = self.calculator._replace(cache=False, most=cost)
        ratio = operate("/", operate("-", value, claim), error)
        try:
            negative, m, exponent = calculator.rounded(ratio, Lattice(2, bits))
        except DomainError:
            if sign_of(error):
                raise
            raise Refused("the error term is 0 at some n") from None
        if m is None:
            raise Refused("the residual is infinite at some n")
        self.reached = max(self.reached, round(n.height_bits() * math.log10(2)))
        return arb((-m if negative else m, exponent)) + plus_minus(arb((m > 0, exponent)))

    def at(self, level: int, offset: fmpq) -> arb:
        if (level, offset) not in self._known:
            cost = _NEEDED_COST if level < FEWEST or offset else _FURTHER_COST
            n = self._n(self.exponents[level]) + offset
            self._known[level, offset] = self._ratio(n, self.bits, cost)
        return self._known[level, offset]

    def offsets_with_values(self) -> list[fmpq]:
        found = []
        for offset in self.offsets:
            try:
                self.at(0, offset)
            except DomainError as error:
                failure: ExactBetaError = error
            else:
                found.append(offset)
        if not found:
            raise failure
        return found

    def scatter(self, level: int, count: int, offsets: Sequence[fmpq]) -> list[arb]:
        """Rough ratios at n of every residue, spread evenly in ln n over three powers of ten."""
        ratios = []
        for index in range(count):
            place = fmpq(3 * (index << 30 | self.draw.getrandbits(30)), count << 30)
            offset = offsets[index % len(offsets)]
            if len(offsets) == len(self.offsets) and offset.q == 1:
                offset = fmpq(index)
            n = self._n(self.exponents[level] + place) + offset
            ratios.append(self._ratio(n, 30, _NEEDED_COST))
        return ratios
