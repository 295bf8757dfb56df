"""`expand`: any expression's terms in powers and logarithms."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from gmpy2 import mpq

from exactbeta.api.arguments import to_term
from exactbeta.api.real import Argument
from exactbeta.api.symbols import Expression, as_text
from exactbeta.arithmetic.asymptotic.arithmetic import Asymptotic, with_series
from exactbeta.arithmetic.asymptotic.numbers import NOTHING, Deeper, Series, is_zero
from exactbeta.arithmetic.asymptotic.powers import FLAT, Irrational, Power, Rate, plus
from exactbeta.arithmetic.asymptotic.swings import swings_in
from exactbeta.arithmetic.exact.forms import ONE, ZERO, Form, Value
from exactbeta.arithmetic.exact.symbols import symbols_in
from exactbeta.digits.decide import as_rational
from exactbeta.digits.notation import whole_number
from exactbeta.expression import printer
from exactbeta.expression.definitions import Definitions, definitions_of
from exactbeta.expression.form_terms import Factors, Kept, atoms_in, form_term, summed
from exactbeta.expression.parser import Parser
from exactbeta.expression.terms import Term, substitute, variables
from exactbeta.expression.written import Written, term_of
from exactbeta.formats.writing.layouts import Content
from exactbeta.primitives.protocol import Infinity, sign
from exactbeta.quantities import FUNCTIONS, QUANTITIES
from exactbeta.running.calculator import within
from exactbeta.running.grids import Grids, assignments
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, InputError, NoExpansion, Refused, clip, suggestion
from exactbeta.support.work import Postponed, scope, spend

from .limit import LAWS, Limit, assumption, kind_of, series_of
from .spot_check import spot_check
from .writing import Writer

_BEYOND = 3  # further orders searched for the first omitted term
_SIGN_WORK = 2e5  # nominal microseconds to show that the first omitted term is not 0
_MOST_CANCELLED = 32  # powers that may cancel, beyond those that are asked for


def spelled_out(expression: str, names: Iterable[str]) -> str:
    """The call that a law's name stands for. Any other expression stays as it is."""
    if isinstance(expression, Written):
        return expression
    prior = ",a,b" if {*"ab"} & {*names} else ""
    return LAWS[name].format(prior=prior) if (name := expression.strip()) in LAWS else expression


def _has_kept(c: Value) -> bool:
    return any(isinstance(factor.primitive, Kept) for factor in atoms_in(c))


def _is_shown_nonzero(c: Value) -> bool:
    """Nothing is known of how a kept call relates to other terms, so it needs a proven sign."""
    if not _has_kept(c):
        return True
    with suppress(Refused, Postponed), scope(ceiling=_SIGN_WORK):
        return sign(c) != 0
    spend(0)  # the caller's own ceiling may be the one that was met
    return False


def _steady(series: Series) -> tuple[Series, bool]:
    """With the terms that swing put into the remainder; and whether there were any."""
    powers = [power for power, c in series.terms.items() if swings_in(c)]
    if any(map(swings_in, series.scale.values())) or (series.scale and series.top() in powers):
        raise NoExpansion("cannot expand it: its first term keeps swinging")
    rests = [*series.rests, *((power, NOTHING) for power in powers)]
    return Series(series.frame, series.terms, rests, series.scale), bool(powers)


def _exponent(rate: Rate) -> Fraction | str:
    """An irrational one is an expression."""
    if isinstance(rate, Irrational):
        return printer.spaced(form_term(rate.form))
    return Fraction(int(rate.numerator), int(rate.denominator))


class Expansion:
    """An expression's terms through n^-order. `str` gives one expression."""

    def __init__(self, term: Term, order: int, limit: Limit, given: Collection[str] = ()) -> None:
        """`given` are the variables that had values."""
        self._expanded, self.order = term, whole_number("the order", order, 0, limits.ORDER)
        self._names = [limit.name, *given, *variables(term)]
        #: What each variable without a value is taken to be.
        self.symbols = {name: kind_of(name) for name in variables(term) if name != limit.name}
        self._infinity: Infinity | None = None
        self._expand_on_a_side(limit)
        if self._infinity is not None:
            raise DomainError(f"it is {self._infinity} all the way to the limit, as {self.limit}")
        spot_check(term, self.term, self.error_term, self.limit, self.order)

    def _expand_on_a_side(self, limit: Limit) -> None:
        """A series fails with `DomainError` only if no point near enough has a value."""
        failures = []
        for self.limit in limit.sides():
            try:
                return self._deepen()
            except DomainError as error:
                failures.append(error)
        raise failures[0]

    def _deepen(self) -> None:
        depth = self.order + 2
        while lacking := self._attempt(depth):
            depth += lacking
            if depth > self.order + _BEYOND + _MOST_CANCELLED + 4:
                raise NoExpansion(
                    "cannot expand it to that order: its terms cancel, or fall too slowly,"
                    " as powers of 1/log(n) do"
                )

    def _attempt(self, depth: int) -> int:
        try:
            return with_series(self._read, depth, has_whole_n=self.limit.is_whole)
        except Deeper:
            return max(depth // 2, 2)

    def _read(self, ar: Asymptotic) -> int:
        """Write the terms out; or say by how much the depth falls short."""
        value = series_of(self._expanded, ar, self.limit)
        if isinstance(value, Infinity):
            self._infinity = value
            return 0
        series, is_swinging = _steady(ar.lifted(value))
        #: Whether it holds only where the variable of the limit is whole.
        self.is_whole = ar.uses_whole_n
        lead: tuple[Power, Value] = series.lead() if series.scale else (FLAT, ONE)
        if isinstance(lead[1], Form) and len(lead[1].terms) > 1 and any(symbols_in(lead[1])):
            lead = lead[0], ONE  # it may be 0 for some values
        sign(lead[1])
        bracket = series.shifted(plus(FLAT, lead[0], -1)) * ar.exact.power(lead[1], -ONE)
        later = ((k, c) for k, c in bracket.terms.items() if k[0] < -self.order)
        beyond = (k for k, c in later if _has_kept(c) or not is_zero(c))
        omitted, rest = next(beyond, None), bracket.rest
        if (
            rest
            and not (omitted or is_swinging)
            and (lacking := rest[0] + self.order + _BEYOND) >= 0
        ):
            return int(float(min(lacking, mpq(limits.ORDER)))) + 1
        #: Whether a term was found that has the order of `error`. If not, that is only a bound.
        self.is_sharp = omitted is not None and _is_shown_nonzero(bracket.terms[omitted])
        self._omitted = omitted or rest
        #: What is left out is of order n^-omitted, besides logarithms. None if nothing is.
        self.omitted = None if self._omitted is None else _exponent(-self._omitted[0])
        self._series, self._lead = series, lead
        self._terms = {k: c for k, c in bracket.terms.items() if k[0] >= -self.order}
        self.term, self.error_term = self._written("")
        return 0

    def _writer(self, complement: str = "") -> Writer:
        way = 1 if self.limit.point is None else -1
        return Writer([*self.symbols], self.limit.distance(), way, complement)

    def _exactly(self, compute: Any) -> Any:
        return with_series(lambda ar: compute(), self.order)

    def _written(self, complement: str) -> tuple[Term, Term]:
        """The terms, and the size of what is left out."""
        writer = self._writer(complement)
        outside: Factors = writer.exponential(self._series)
        term = summed(writer.terms(self._terms))
        if outside:
            c, factors = writer.term(*self._lead)
            term = summed([(c, factors + outside + [(term, ONE)] * (self._terms != {FLAT: ONE}))])
        size = plus(self._lead[0], self._omitted or (mpq(-self.order - 1), ZERO))
        return term, summed([(ONE, outside + writer.power(size)[1])])

    def __str__(self) -> str:
        return printer.spaced(self.term, self._names)

    __repr__ = __str__

    def __getstate__(self) -> dict[str, object]:
        """A series does not pickle, so all that is written from it is finished first."""
        finished = {name: getattr(self, name) for name in ("coefficients", "_latex", "_latex_size")}
        series = "_series", "_lead", "_terms", "_omitted"
        return {name: x for name, x in vars(self).items() if name not in series} | finished

    @property
    def domain(self) -> str:
        """The limit with its side, and what is assumed of each symbol."""
        assumed = " and ".join(map(assumption, self.symbols))
        limit = f"as {self.limit}{' by whole numbers' if self.is_whole else ''}"
        return f"{limit}, for fixed {assumed}" if assumed else limit

    @cached_property
    def coefficients(self) -> dict[Fraction | str, str]:
        """Expressions by power of 1/n. Under 0 stand the terms that do not fall with n."""
        groups: dict[Rate, dict[Power, Value]] = {ZERO: {}}
        for (rate, logs), c in self._terms.items():
            groups.setdefault(max(-rate, ZERO), {})[max(rate, ZERO), logs] = c
        writer = self._writer()
        terms = self._exactly(lambda: {k: summed(writer.terms(x)) for k, x in groups.items()})
        shown = {k: x for k, x in terms.items() if x != 0 or not k}
        return {_exponent(k): printer.spaced(x, self._names) for k, x in shown.items()}

    @property
    def quantity(self) -> str:
        """The expression that is being expanded."""
        return printer.text(self._expanded, names=self._names)

    @property
    def error(self) -> str:
        """The size of the first omitted term, as an expression."""
        return printer.spaced(self.error_term, self._names)

    def latex(self) -> str:
        """The terms and the order of the first omitted one, without the dollar signs."""
        return self._latex

    def latex_error(self) -> str:
        return rf"O\left({self._latex_size}\right)"

    @cached_property
    def _latex(self) -> str:
        complement = "q" * ("q" not in self._names)
        term = self._exactly(partial(self._written, complement))[0]
        rest = f" + {self.latex_error()}" if self._omitted else ""
        return (
            printer.latex(term, self._names)
            + rest
            + r",\quad q = 1 - p" * bool(complement and "q" in variables(term))
        )

    @cached_property
    def _latex_size(self) -> str:
        rate, logs = self._omitted or FLAT
        is_power = type(rate) is mpq and rate < 0 and not (logs or self._series.scale)
        is_plain = self.limit == Limit() and is_power
        return f"n^{{-{self.omitted}}}" if is_plain else printer.latex(self.error_term, self._names)

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"


def _value(value: Term, earlier: list[str], later: list[str], definitions: Definitions) -> Term:
    """That of the first `later` variable. As in a grid, only earlier names hide a constant's."""
    if isinstance(value, str):
        plain = [name for name in later if name not in FUNCTIONS]
        value = Parser(value, earlier + plain, definitions).whole()
    if any(name in later for name in variables(value)):
        raise InputError(f"the value of {later[0]} can use only the variables before it")
    return value


def expand_given(
    expression: Expression,
    order: int,
    given: Grids | Mapping[str, Term],
    limit: str | Limit = "n=inf",
    define: str | Iterable[str] = (),
) -> Expansion:
    """`expand`, with the values as NAME=VALUE. A value may use the variables before it."""
    where = Limit.of(limit) if isinstance(limit, str) else limit
    definitions = definitions_of(define)
    pairs = [*given.items()] if isinstance(given, Mapping) else assignments(given)
    names = [where.name, *(name for name, _ in pairs)]
    if len({*names}) < len(names):
        raise InputError("a variable is given more than once, or is also the one of the limit")
    text = spelled_out(as_text(expression), names)
    term = term_of(text, names, definitions)
    for name, value in reversed(pairs):
        if name not in variables(term):
            raise InputError(f"{clip(text)} takes no variable '{clip(name)}'")
        place = names.index(name)
        known = _value(value, names[:place], names[place:], definitions)
        term = substitute(term, {name: known if variables(known) else as_rational(known)})
    if where.name not in variables(term):
        hint = suggestion(term, QUANTITIES) if type(term) is str else ""
        hint = hint or "; --limit names another variable"
        raise InputError(f"{clip(text)} does not depend on {where.name}{hint}")
    definitions.check_used()
    return Expansion(term, order, where, names)


def expand(
    expression: Expression,
    order: int = 2,
    *,
    limit: str = "n=inf",
    define: str | Iterable[str] = (),
    timeout: float | None = None,
    **values: Argument,
) -> Expansion:
    """The expansion of an expression through n^-order. Variables without values stay symbols.

    It is refused after `timeout` seconds.

    >>> expand("redundancy", 1, p="3/10")
    log(pi*n/(2*e))/2 - 2/(63*n)
    """
    terms = {name: x if isinstance(x, str) else to_term(x) for name, x in values.items()}
    defined = [define] if isinstance(define, str) else [*define]
    return within(timeout, expand_given, as_text(expression), order, terms, limit, defined)


def coefficient_table(laws: Iterable[str], order: int) -> Content:
    """The coefficients of expressions written as `EXPR [NAME=VALUE]...`."""
    rows = []
    for law in laws:
        name, *given = law.split() or [""]
        expansion = expand_given(name, order, given, define=definitions_of((), is_stored=True))
        rows += [[law, str(k), text] for k, text in expansion.coefficients.items()]
    return Content(["law", "power of 1/n", "coefficient"], rows, texts=3)
