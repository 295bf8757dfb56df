"""The expansions of binomial means and of the Shtarkov sum. docs/proofs.md has their bounds."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, count, islice
from typing import Any

from flint import arb, fmpq_poly
from gmpy2 import mpq

from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic
from exactbeta.arithmetic.asymptotic.numbers import NOTHING, Rest, Series
from exactbeta.arithmetic.asymptotic.parameters import OnBlock, substituted
from exactbeta.arithmetic.asymptotic.powers import Power, plus
from exactbeta.arithmetic.exact.forms import (
    HALF,
    ONE,
    ZERO,
    Monomial,
    Value,
    atom,
    from_terms,
    terms_of,
    to_flint,
)
from exactbeta.operators.moments import AtRate, moments
from exactbeta.primitives.elementary import POWER
from exactbeta.support.work import spend

_NONE = fmpq_poly([])
_RATE_BITS = 20  # of the models of the moments, where the rate moves


def _derivatives(ar: Asymptotic, depth: int, a: tuple[Value, ...]) -> Iterator[Series]:
    """Those of ln Gamma(m+a), or of m ln m. Each has what terms matter beside its moment."""
    for j in count():
        ar.depth = max(depth + 1 - j // 2, 1)
        if a and (ar.start or not j):
            last = ar.log_gamma(ar.n + a[0], j)
        elif not j:
            last = ar.n * ar.log(ar.n)
        else:  # term by term, since no bound is asked of the rest
            parts = [{(i - 1, k): c * i, (i - 1, k - 1): c * k} for (i, k), c in last.terms.items()]
            rests = [((i - 1, k), size) for (i, k), size in last.rests]
            last = ar.sum([Series(ar, terms) for terms in parts], rests)
        yield last


def _in_the_mean(ar: Asymptotic, rate: AtRate, a: tuple[Value, ...]) -> Series:
    """E g(K) as a series in m = np, from the Taylor series of g about m."""
    depth, rows = ar.depth, moments()
    if type(rate.p) is mpq:  # numbers are far quicker to add up than polynomials
        p = to_flint(rate.p)
        rows = ([fmpq_poly([poly(p)]) for poly in row] for row in rows)
    order, floor = 2 * depth + 4, mpq(-depth - 1)
    sums: dict[tuple[Power, Monomial], fmpq_poly] = defaultdict(lambda: _NONE)
    rests: list[Rest] = []
    for j, slope, row in zip(range(order), _derivatives(ar, depth, a), rows, strict=False):
        slope /= math.factorial(j)
        terms = [
            (power, monomial, to_flint(c))
            for power, value in slope.terms.items()
            for monomial, c in terms_of(value).items()
        ]
        spend(len(terms) * len(row) * (1 + j / 8))
        for r, poly in enumerate(row):
            for (i, k), monomial, c in terms if poly else ():
                if i + r <= floor and not ar.start:
                    break
                sums[(i + r, k), monomial] += poly * c
            if poly and slope.rest:
                size = slope.bound * ar.size(rate(poly)) if ar.start else NOTHING
                rests.append((plus(slope.rest, (ONE, ZERO), r), size))
    # Taylor's remainder is largest at K = 0, where it is at most this times m.
    reach = 1 / arb(order - 1)
    if a and ar.start:
        reach += (1 + ar.start / ar.ends(a[0])[0].lower()).log() / ar.start
    for r, poly in enumerate(next(rows)):
        size = reach * ar.size(rate(poly)) if ar.start else NOTHING
        rests.append(((mpq(r + 1 - order), ZERO), size))
    parts = [
        Series(ar, {power: rate(poly) * from_terms({monomial: ONE})})
        for (power, monomial), poly in sums.items()
    ]
    return ar.sum(parts, rests)


def mean(ar: Asymptotic, n: Series, p: Series | Value, *a: Value) -> Series:
    """E ln Gamma(K+a), or without a E K ln K, for a mean count np that grows."""
    m = n * p
    if not isinstance(p, Series):
        return ar.in_terms_of(m, ar.depth_in(m), lambda inner: _in_the_mean(inner, AtRate(p), a))
    low, high = ar.plain(p).span() if ar.start else (arb(0), arb(1))
    rate = OnBlock((low.max(0).lower(), high.min(1).upper()), _RATE_BITS)
    return ar.in_terms_of(
        m,
        ar.depth_in(m),
        lambda inner: _in_the_mean(inner, AtRate(atom(rate)), a),
        partial(substituted, ar=ar, symbol=rate, by=p, known={}),
    )


def shtarkov(ar: Asymptotic, n: Series) -> Any:
    """It is n times the integral of e^(-n w^2/2) ds(w), where s - ln(1+s) = w^2/2."""
    length = 2 * ar.depth_in(n) + 1
    s = [ZERO, ONE]
    for k in range(2, length + 1):  # from s s' = w (1 + s)
        s.append(s[k - 1] / (k + 1) - sum((s[i] * s[k + 1 - i] for i in range(2, k)), ZERO) / 2)
    root = ar.exact.power(ar.exact.gamma(HALF) * ar.exact.gamma(HALF) / 2, HALF)
    even, odd = (
        accumulate(count(k + 1, 2), lambda x, y: x * y, initial=x)
        for k, x in enumerate((root, ONE))
    )
    integrals = [x for pair in islice(zip(even, odd, strict=True), length) for x in pair]  # of w^k
    terms = [ar[POWER](n, mpq(1 - k, 2)) if k != 1 else ONE for k in range(length + 1)]
    rest = ar.roughly(ar.lifted(terms[-1]), 5 * arb(6) ** length * ar.size(integrals[length]))
    return sum((terms[k] * (integrals[k] * (k + 1) * s[k + 1]) for k in range(length)), rest)
