"""Whole numbers as products of pairwise coprime factors.

The logarithms of such factors are independent over the rationals, which is all that a zero test
needs. So small numbers are factored, and large ones only split by their common divisors.
"""

from collections import Counter
from functools import cache, lru_cache

import gmpy2
from flint import fmpz

_TRIAL_LIMIT = 1 << 16
_FACTORED_BITS = 64


class Refined(Exception):
    """A factor already handed out has turned out to split. Start again with the same basis."""


@lru_cache(maxsize=1 << 16)
def _prime_factors(n: int) -> tuple[tuple[int, int], ...]:
    return tuple((int(prime), count) for prime, count in fmpz(n).factor())


@cache
def _primorial() -> gmpy2.mpz:
    return gmpy2.primorial(_TRIAL_LIMIT)


class Basis:
    def __init__(self) -> None:
        self.divisors: set[int] = set()  # found by earlier rounds
        self.restart()

    def restart(self) -> None:
        self.primes: set[int] = set()  # those above the trial limit
        self.blocks: set[int] = set()  # large factors, prime or not

    def factors(self, n: int) -> tuple[tuple[int, int], ...]:
        """n >= 1 as (factor, exponent) pairs."""
        if n < _TRIAL_LIMIT:
            return _prime_factors(n)
        found: Counter[int] = Counter()
        if n.bit_length() > _FACTORED_BITS:
            small = _prime_factors(int(gmpy2.gcd(n, _primorial())))
            if len(small) * n.bit_length() > 2e8:  # too slow to take apart; still a true factor
                return ((n, 1),)
            rest = gmpy2.mpz(n)
            for prime, _ in small:
                rest, found[prime] = gmpy2.remove(rest, prime)
            n = int(rest)
        self._split(n, 1, found)
        return tuple(found.items())

    def _split(self, n: int, times: int, found: Counter[int]) -> None:
        if n.bit_length() <= _FACTORED_BITS:
            for prime, count in _prime_factors(n):
                found[prime] += count * times
                if prime > _TRIAL_LIMIT and prime not in self.primes:
                    self._check(prime)
                    self.primes.add(prime)
            return
        if n not in self.blocks:
            for other in (*self.divisors, *self.primes, *self.blocks):
                if 1 < (common := int(gmpy2.gcd(n, other))) < n:
                    rest, count = gmpy2.remove(n, common)
                    self._split(common, times * count, found)
                    return self._split(int(rest), times, found)
            if gmpy2.is_power(n):
                degree = next(k for k in range(2, n.bit_length()) if gmpy2.iroot(n, k)[1])
                return self._split(int(gmpy2.iroot(n, degree)[0]), times * degree, found)
            self._check(n)
            self.blocks.add(n)
        found[n] += times

    def _check(self, factor: int) -> None:
        if any(gmpy2.is_divisible(block, factor) for block in self.blocks):
            self.divisors.add(factor)
            raise Refined
