"""The best prior at each n, as primitives. It is found once, and proven in each process."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flint import arb, ctx, fmpq

from exactbeta.kernels.balls import HALF, ONE, ZERO, Scalar
from exactbeta.operators.ranges import whole
from exactbeta.primitives.offset import Enclosure
from exactbeta.primitives.protocol import Primitive
from exactbeta.support import limits
from exactbeta.support.errors import DomainError, Refused, Unresolved
from exactbeta.support.work import MEMO, WORK, extra_bits, spend

from .equations import Prior

_LEAST_BITS = 160  # of the atoms: enough for the cover, whatever the digits
_LOST_BITS = 140  # at most, in Newton's equations at the largest n
_HINT_DIGITS = 30


def _hint_text(prior: Prior) -> str:
    return ";".join(" ".join(x.str(_HINT_DIGITS, radius=False) for x in items) for items in prior)


def _hinted(n: int) -> Prior | None:
    """What an earlier process found. It is only a place to start from."""
    if WORK.hints is None or (text := WORK.hints.read(f"minimax prior {n}")) is None:
        return None
    with suppress(ValueError, TypeError):
        prior = Prior(*([arb(x).mid() for x in part.split()] for part in text.split(";")))
        return prior if len(prior.masses) - len(prior.rates) in (1, 2) else None
    return None


def _proven(n: int, guess: Prior, bits: int, is_known_best: Prior | None = None) -> Prior:
    from .certificate import check_best, enclosed
    from .search import polished

    prior = enclosed(n, polished(n, guess, bits), bits)
    if is_known_best is None or not _is_inside(prior, is_known_best):
        check_best(n, prior)
    return prior


def _is_inside(inner: Prior, outer: Prior) -> bool:
    """A wider enclosure holds only one solution, so it is the same one."""
    pairs = zip([*inner.rates, *inner.masses], [*outer.rates, *outer.masses], strict=True)
    return all(wide.contains(narrow) for narrow, wide in pairs)


def _found(n: int, bits: int, rougher: Prior | None) -> Prior:
    from .search import best_prior

    if (guess := rougher or _hinted(n)) is not None:
        with suppress(Unresolved):
            return _proven(n, guess, bits, rougher)
    prior = _proven(n, best_prior(n), bits)
    if WORK.hints is not None:
        WORK.hints.write(f"minimax prior {n}", _hint_text(prior))
    return prior


def prior_at(count: Enclosure) -> Prior:
    if (n := whole(count)) > limits.MINIMAX_TRIALS:
        raise Refused(
            f"not decided: the minimax prior is found only up to n = {limits.MINIMAX_TRIALS}"
        )
    spend(limits.WORTH_STORING + n)  # even its first step is worth a look in the disk cache
    bits = max(ctx.prec + 2 * n.bit_length(), _LEAST_BITS)
    known: tuple[int, Prior] | None = MEMO.get(("minimax prior", n))
    if known is None or known[0] < bits:
        with extra_bits(bits + _LOST_BITS - ctx.prec):
            known = MEMO.keep(("minimax prior", n), (bits, _found(n, bits, known and known[1])), n)
    return known[1]


def _of_atom(value: Callable[[Prior, int, bool], Scalar], j: Enclosure, n: Enclosure) -> Scalar:
    prior, index = prior_at(n), whole(j) - 1
    if index >= prior.atoms:
        raise DomainError(f"the minimax prior for n = {whole(n)} has only {prior.atoms} atoms")
    mirror = prior.atoms - 1 - index
    return value(prior, min(index, mirror), mirror < index)


def _rate(prior: Prior, index: int, is_mirrored: bool) -> Scalar:
    rates: list[Scalar] = [ZERO, *prior.rates, HALF]
    rate = rates[index]
    return ONE - rate if is_mirrored else rate


def _mass(prior: Prior, index: int, is_mirrored: bool) -> Scalar:
    if prior.atoms == 2:
        return HALF
    share = prior.masses[index] / sum(prior.masses)
    return share if index > len(prior.rates) else share / 2


def _exact_rate(ar: Any, j: Any, n: Any) -> Any:
    rate = RATE.ball(*map(ar.enclosure, (j, n)))
    return ar.rational(rate) if type(rate) is fmpq else ar.unknown(RATE, j, n)


CAPACITY = Primitive(  # of n >= 1
    "minimax_redundancy",
    lambda n: sum(prior_at(n).masses, arb(0)).log(),
    monotone=(1,),
    positive=True,
)
ATOMS = Primitive(
    "minimax_atoms",
    lambda n: fmpq(prior_at(n).atoms),
    exact=lambda ar, n: ar.integer(prior_at(ar.enclosure(n)).atoms),
)
RATE: Primitive = Primitive("minimax_rate", lambda j, n: _of_atom(_rate, j, n), exact=_exact_rate)
MASS = Primitive("minimax_mass", lambda j, n: _of_atom(_mass, j, n))
