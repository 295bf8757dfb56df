"""The laws, and their expansions as expressions."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from exactbeta.api.arguments import to_term
from exactbeta.api.real import Argument, Real
from exactbeta.digits.decide import as_rational, sign_of
from exactbeta.digits.notation import whole_number
from exactbeta.expression import printer
from exactbeta.expression.parser import parse, parse_constant
from exactbeta.expression.terms import Term, operate
from exactbeta.formats.writing.layouts import Content
from exactbeta.quantities import QUANTITIES
from exactbeta.quantities.catalogue import JEFFREYS
from exactbeta.running.grids import Grids, single_values
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, InputError, NoClosedForm, choose, clip
from exactbeta.support.option_values import LAWS

from . import series
from .coefficients import (
    RateCoefficient,
    Written,
    in_root_two_over_pi,
    power,
    signed_sum,
    written_rational,
)
from .series import HALF

_BEYOND = 3  # further orders searched for the first omitted term
_CALLS = {
    "regret": "regret(p*n,n{prior})",
    "mutual_information": "mutual_information(p*n,(1-p)*n)",
    "binomial_entropy": "binomial_entropy(n,p)",
    "minimax_regret": "minimax_regret(n)",
}


class _Law(NamedTuple):
    name: str
    p: Term | None
    a: fmpq
    b: fmpq

    @property
    def endpoint(self) -> bool:
        return type(self.p) is fmpq and self.p in (0, 1)

    def coefficients(self, order: int) -> list[RateCoefficient]:
        """Of n^0 to n^-order, besides the logarithms."""
        name, _, a, b = self
        zero, inverse = fmpq_poly([]), fmpq_poly([0, 1])
        if name == "binomial_entropy":
            if self.endpoint:
                return []
            side = series.one_side(fmpq(1), order, True, True)
            whole = series.stirling(fmpq(1), order)
            return [RateCoefficient(s - w, s) for s, w in zip(side, whole, strict=True)]
        if name == "mutual_information":
            sides = [c * inverse ** max(j - 1, 0) for j, c in enumerate(series.digamma_tail(order))]
            return [RateCoefficient(side - side(1), side) for side in sides]
        whole = series.stirling(a + b, order)
        if self.endpoint:
            common = series.stirling(a if self.p == 1 else b, order)
            return [RateCoefficient(zero + w - c, zero) for w, c in zip(whole, common, strict=True)]
        how = order, name != "regret", name == "redundancy"
        heads = series.one_side(a, *how)
        tails = heads if a == b else series.one_side(b, *how)
        return [RateCoefficient(w - h, -t) for w, h, t in zip(whole, heads, tails, strict=True)]

    def logarithms(self, number: fmpq, p: str, q: str) -> list[tuple[bool, str]]:
        """The terms that do not fall with n. `number` is the plain constant among them."""
        name, _, a, b = self
        if name == "mutual_information" or (name == "binomial_entropy" and self.endpoint):
            return []
        if name == "minimax_regret":
            return _log_of_n(HALF, "pi/2", "")
        if name == "binomial_entropy":
            return _log_of_n(HALF, f"2*pi*exp({2 * number})", "", f"*{p}*{q}")
        if self.endpoint:
            rare, common = (b, a) if self.p == 1 else (a, b)
            return _log_of_n(rare, "1", f"log_gamma({common}) - log_gamma({a + b})")
        terms = _log_of_n(HALF, f"exp({2 * number})/(2*pi)", f"log_beta({a},{b})")
        for rate, shape in ((p, a), (q, b)):
            if weight := written_rational(HALF - shape):
                log = f"log({rate[1:-1] if rate[0] == '(' else rate})"
                terms.append((weight.negative, weight._replace(above=[*weight.above, log]).text()))
        return terms


def _log_of_n(weight: fmpq, scale: str, offset: str, extra: str = "") -> list[tuple[bool, str]]:
    """weight * log(scale * n * extra) + offset, with the offset inside where that is short."""
    try:
        inside = str(Real(f"({scale})*exp(({offset or 0})/({weight}))").exact(200))
    except NoClosedForm:
        inside = ""
    if re.fullmatch(r"[\w*^]{1,14}(/[\w*^()]{1,14})?", inside):
        offset = ""
    else:
        inside = str(Real(scale).exact())
    above, line, below = inside.partition("/")
    log = f"log({'' if above == '1' else above + '*'}n{extra}{line}{below})"
    return [(False, Written(False, [str(weight.p), log], [str(weight.q)]).text())] + (
        [(False, offset)] if offset else []
    )


def _law(name: str, values: Mapping[str, Argument]) -> _Law:
    choose("the law", name, LAWS)
    allowed = "" if name == "minimax_regret" else "pab" if QUANTITIES[name].has_prior else "p"
    for variable in values:
        if variable not in [*allowed]:
            takes = f"only {', '.join(allowed)}" if allowed else "no variable"
            raise InputError(f"the law of {name} takes {takes}, got '{clip(variable)}'")
    given = {variable: as_rational(to_term(value)) for variable, value in values.items()}
    if ("a" in given) != ("b" in given):
        raise InputError(f"{name}: a prior needs both a and b")
    shapes = []
    for variable, default in zip("ab", JEFFREYS, strict=True):
        shape = given.get(variable, default)
        if type(shape) is not fmpq or shape <= 0 or shape.height_bits() > 2000:
            raise DomainError(
                f"{name}: {variable} must be a positive rational of at most 600 digits,"
                f" got {clip(printer.text(shape))}"
            )
        shapes.append(shape)
    p = given.get("p")
    if p is not None:
        is_open = name == "mutual_information"
        if min(sign_of(p), sign_of(operate("-", fmpq(1), p))) < is_open:
            rule = "strictly between 0 and 1" if is_open else "from 0 to 1"
            raise DomainError(f"{name}: p must be {rule}, got {clip(printer.text(p))}")
    return _Law(name, p, *shapes)


class Expansion:
    """A law's terms through n^-order. `str` gives one expression, in n and perhaps p."""

    def __init__(self, law: _Law, order: int) -> None:
        self._law, self.order = law, whole_number("the order", order, 0, limits.ORDER)
        self._coefficients = (
            [] if law.name == "minimax_regret" else law.coefficients(order + _BEYOND)
        )
        self._p = "p"
        if law.p is not None:
            text = printer.text(law.p)
            self._p = text if re.fullmatch(r"[\w.]+", text) else f"({text})"
        self._q = f"(1-{self._p})"
        if type(law.p) is fmpq:
            self._p, self._q = f"({law.p})", f"({1 - law.p})"
        self._terms = terms = self._written(self._q)
        #: The first omitted non-zero term is of order n^-omitted. None if the expansion is exact.
        self.omitted = next((Fraction(str(k)) for k in terms if k > order), None)

    def _written(self, q: str) -> dict[fmpq, Written]:
        """The non-zero coefficients by power of 1/n, some of them beyond the order."""
        p = self._law.p
        written: dict[fmpq, Written | None] = {}
        if self._law.name == "minimax_regret":
            for k, poly in enumerate(series.log_shtarkov(2 * self.order + _BEYOND)):
                written[fmpq(k, 2)] = in_root_two_over_pi(poly)
        for k, coefficient in enumerate(self._coefficients):
            if type(p) is fmpq and (self._law.endpoint or p.height_bits() * k < 100_000):
                written[fmpq(k)] = written_rational(
                    coefficient.at(HALF if self._law.endpoint else p)
                )
                continue
            term = coefficient.written(self._p, q)
            if term is None or p is None or k <= self.order or sign_of(parse_constant(term.text())):
                written[fmpq(k)] = term
        return {k: term for k, term in written.items() if k and term}

    def _text(self, terms: Mapping[fmpq, Written], q: str) -> str:
        number = self._coefficients[0].at(HALF) if self._coefficients else fmpq(0)
        falling = [(t.negative, t.text(power("n", k))) for k, t in terms.items() if k <= self.order]
        return signed_sum(self._law.logarithms(number, self._p, q) + falling)

    def __str__(self) -> str:
        return self._text(self._terms, self._q)

    __repr__ = __str__

    def __reduce__(self) -> tuple[type["Expansion"], tuple[_Law, int]]:
        return Expansion, (self._law, self.order)

    @property
    def coefficients(self) -> dict[Fraction, str]:
        """Expressions by power of 1/n. Under 0 stand the terms that do not fall with n."""
        kept = {k: term for k, term in self._terms.items() if k <= self.order}
        texts = {Fraction(str(k)): "-" * term.negative + term.text() for k, term in kept.items()}
        return {Fraction(0): self._text({}, self._q)} | texts

    @property
    def quantity(self) -> str:
        """The expression, in n and p, that is being expanded."""
        name, _, a, b = self._law
        prior = "" if (a, b) == JEFFREYS else f",{a},{b}"
        return _CALLS.get(name, name + "(n,p{prior})").format(prior=prior)

    @property
    def error(self) -> str:
        """The size of the first omitted term, as an expression."""
        exponent = self.omitted or Fraction(self.order + 1)
        return "1/" + power("n", fmpq(exponent.numerator, exponent.denominator))

    def latex(self) -> str:
        """The terms and the order of the first omitted one, without the dollar signs."""
        text = self._text(self._written("q"), "q") if self._law.p is None else str(self)
        term = parse(text, "npq")
        rest = f" + {self.latex_error()}" if self.omitted else ""
        return (
            printer.latex(term) + rest + (r",\quad q = 1 - p" if re.search(r"\bq\b", text) else "")
        )

    def latex_error(self) -> str:
        return rf"O\left(n^{{-{self.omitted}}}\right)"

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"


def expand(law: str, order: int = 2, **values: Argument) -> Expansion:
    """The large-n expansion of a law through n^-order. Give p, or leave it as a symbol; and a, b.

    >>> expand("redundancy", 1, p="3/10")
    log(pi*n/(2*e))/2 - 2/(63*n)
    """
    return Expansion(_law(law, values), order)


def expand_given(law: str, order: int, given: Grids) -> Expansion:
    """`expand`, with the values written as NAME=VALUE."""
    values = {name: Real(value) for name, value in single_values(given).items()}
    return Expansion(_law(law, values), order)


def coefficient_table(laws: Iterable[str], order: int) -> Content:
    """The coefficients of laws written as `LAW [NAME=VALUE]...`."""
    rows = []
    for law in laws:
        name, *given = law.split() or [""]
        expansion = expand_given(name, order, given)
        rows += [[law, str(k), text] for k, text in expansion.coefficients.items()]
    return Content(["law", "power of 1/n", "coefficient"], rows, texts=3)
