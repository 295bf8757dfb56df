"""Coefficients that may depend on p, and how they are written."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from flint import fmpq, fmpq_poly

_P, _Q = fmpq_poly([0, 1]), fmpq_poly([1, -1])


class Written(NamedTuple):
    """A coefficient as a sign and the factors above and below the line."""

    negative: bool
    above: list[str]
    below: list[str]

    def text(self, divisor: str = "") -> str:
        """Without its sign, and over `divisor` if one is given."""
        above = "*".join(factor for factor in self.above if factor != "1") or "1"
        below = [factor for factor in (*self.below, divisor) if factor not in ("", "1")]
        if len(below) > 1:
            return f"{above}/({'*'.join(below)})"
        return "/".join([above, *below])


def power(base: str, exponent: int | fmpq) -> str:
    if exponent == fmpq(1, 2):
        return f"sqrt({base})"
    if exponent in (0, 1):
        return base if exponent else "1"
    return f"{base}^({exponent})" if fmpq(exponent).q != 1 else f"{base}^{exponent}"


def signed_sum(terms: Iterable[tuple[bool, str]]) -> str:
    text = "".join(f" {'-' if negative else '+'} {term}" for negative, term in terms)
    return "-" * text.startswith(" -") + text[3:] or "0"


def polynomial(poly: fmpq_poly, powers: Callable[[int], list[str]]) -> Written:
    """A non-zero polynomial, with its content and its first sign drawn out."""
    whole = poly.numer()
    content = whole.content() * (-1 if next(c for c in whole.coeffs() if c) < 0 else 1)
    terms = [
        (c < 0, Written(False, [str(abs(c)), *powers(k)], []).text())
        for k, c in enumerate((whole // content).coeffs())
        if c
    ]
    body = signed_sum(terms)
    factors = [str(abs(content)), f"({body})" if len(terms) > 1 else body]
    return Written(content < 0, factors, [str(poly.denom())])


def written_rational(value: fmpq) -> Written | None:
    return Written(value < 0, [str(abs(value.p))], [str(value.q)]) if value else None


class RateCoefficient(NamedTuple):
    """heads(1/p) + tails(1/q), for q = 1 - p."""

    heads: fmpq_poly
    tails: fmpq_poly

    def at(self, p: fmpq) -> fmpq:
        value: fmpq = self.heads(1 / p) + self.tails(1 / (1 - p))
        return value

    def written(self, p: str, q: str) -> Written | None:
        """Over one denominator; in powers of pq where it is symmetric."""
        i, j = max(self.heads.degree(), 0), max(self.tails.degree(), 0)
        heads = fmpq_poly([self.heads[i - k] for k in range(i + 1)])
        tails = fmpq_poly([self.tails[j - k] for k in range(j + 1)])(_Q)
        above = heads * _Q**j + tails * _P**i
        if not above:
            return None
        if i == j and above == above(_Q):
            in_pq = []
            while above:
                above, rest = divmod(above, _P * _Q)
                in_pq.append(rest[0])
            written = polynomial(fmpq_poly(in_pq), lambda k: [power(p, k), power(q, k)])
        else:
            written = polynomial(above, lambda k: [power(p, k)])
        return written._replace(below=[*written.below, power(p, i), power(q, j)])


def in_root_two_over_pi(poly: fmpq_poly) -> Written | None:
    """An even or odd polynomial in sqrt(2/pi)."""
    if not poly:
        return None
    odd, top = poly.degree() % 2, poly.degree() // 2
    in_pi = fmpq_poly([poly[2 * (top - k) + odd] * 2 ** (top - k) for k in range(top + 1)])
    written = polynomial(in_pi, lambda k: [power("pi", k)])
    above = [written.above[0], "sqrt(2)" if odd else "1", *written.above[1:]]
    return Written(written.negative, above, [*written.below, power("pi", top + fmpq(odd, 2))])
