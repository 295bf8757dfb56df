"""The coefficients of the expansions, derived from Stirling's series. See docs/asymptotics.md.

A list holds the coefficients of n^0, n^-1, ..., n^-order.
"""

import math
from collections.abc import Iterator

from flint import fmpq, fmpq_poly, fmpz_mat, fmpz_poly

HALF = fmpq(1, 2)


def stirling(a: fmpq, order: int) -> list[fmpq]:
    """Of ln Gamma(n+a) - [(n + a - 1/2) ln n - n + ln(2 pi)/2]."""
    return [fmpq(0)] + [
        (-1) ** (j + 1) * fmpq_poly.bernoulli_poly(j + 1)(a) / (j * (j + 1))
        for j in range(1, order + 1)
    ]


def _moments(order: int) -> Iterator[dict[int, fmpz_poly]]:
    """The binomial central moments: mu_j/(np)^j is the sum over r of moments[r][j](1/p) / n^r.

    They obey mu_(j+1) = pq (n j mu_(j-1) + d mu_j/dp). One r is held at a time, up to order + 1.
    """
    pq, zero = fmpz_poly([0, 1, -1]), fmpz_poly([])
    row = {0: fmpz_poly([1])}  # of n^(j-r), in p
    for r in range(1, order + 3):
        yield {j: fmpz_poly([poly[j - k] for k in range(j + 1)]) for j, poly in row.items()}
        row = {
            j + 1: pq * (j * row.get(j - 1, zero) + row.get(j, zero).derivative())
            for j in range(r, 2 * r)
        }


def one_side(a: fmpq, order: int, averaged: bool, with_xlogx: bool) -> list[fmpq_poly]:
    """Of what ln Gamma(K+a) adds to Stirling's leading terms at np, as polynomials in 1/p.

    K is np itself, or, if `averaged`, binomial. Without `with_xlogx`, K ln K is left out.
    That term's coefficients hold a multiple of p, returned as half of it: the two sides of a law
    have the same multiple, and p + q = 1.
    """
    gammas = stirling(a, order)
    inverse = fmpq_poly([0, 1])
    if not averaged:
        return [gamma * inverse**j for j, gamma in enumerate(gammas)]
    result = [fmpq_poly([]) for _ in gammas]
    for r, row in enumerate(_moments(order)):
        present = [(j, fmpq_poly(poly)) for j, poly in row.items()]
        # E (K/np)^s is the sum over j of C(s,j) mu_j/(np)^j; the logs are its derivatives in s.
        if r and with_xlogx:
            over_p = sum(
                (poly * fmpq((-1) ** j, j * (j - 1)) for j, poly in present), fmpq_poly([])
            )
            result[r - 1] += over_p.right_shift(1) + over_p[0] / 2
        if 0 < r <= order:
            for j, poly in present:
                result[r] += poly * ((a - HALF) * fmpq((-1) ** (j + 1), j))
        if powers := [power for power in range(1, order - r + 1) if gammas[power]]:
            weights = fmpz_mat([[(-1) ** j * math.comb(s + j - 1, j) for j in row] for s in powers])
            sums = weights * fmpz_mat([[poly[k] for k in range(r + 1)] for poly in row.values()])
            for power, weighted in zip(powers, sums.tolist(), strict=True):
                result[r + power] += fmpq_poly(weighted).left_shift(power) * gammas[power]
    return result


def digamma_tail(order: int) -> list[fmpq]:
    """Of psi(n+1) - ln n."""
    return [fmpq(0)] + [HALF if j == 1 else -fmpq.bernoulli(j) / j for j in range(1, order + 1)]


def log_shtarkov(length: int) -> list[fmpq_poly]:
    """Of n^0, n^(-1/2), ... in ln S(n) - ln(pi n/2)/2, as polynomials in sqrt(2/pi).

    S(n) is n times the integral of e^(-n w^2/2) ds(w), where s - ln(1+s) = w^2/2.
    """
    s = [fmpq(0), fmpq(1)]
    for k in range(2, length + 1):  # from s s' = w (1 + s)
        inner = sum((s[i] * s[k + 1 - i] for i in range(2, k)), fmpq(0))
        s.append(s[k - 1] / (k + 1) - inner / 2)
    scaled = [
        fmpq_poly([0] * (1 - k % 2) + [s[k] * math.prod(range(k, 0, -2))])
        for k in range(1, length + 1)
    ]
    logs = [fmpq_poly([])]
    for k in range(1, length):
        carried = sum((logs[i] * scaled[k - i] * i for i in range(1, k)), fmpq_poly([]))
        logs.append(scaled[k] - carried / k)
    return logs
