"""The disk cache: which enclosure belongs to which expression.

`store.py` keeps the bytes. Here are the keys, and enclosures as text.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from flint import arb, ctx, fmpq

from exactbeta.expression.binders import Binder
from exactbeta.expression.terms import Node, Term, fold
from exactbeta.kernels.balls import plus_minus
from exactbeta.primitives.offset import Enclosure, Offset
from exactbeta.support.work import WORK, extra_bits

from . import store as disk
from .fingerprint import fingerprint

# Raise this only when a kernel or an arithmetic is found to have given a ball that missed its
# value. Tuning them needs no change: an enclosure stays true however it was found.
REVISION = 3


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _digest_of(term: Term) -> str:
    def combine(node: Node, args: list[str]) -> str:
        function, what = node.function, node.function.formula
        if isinstance(function, Binder):
            args, what = (
                [function.kind.clause, _digest_of(function.body), *args],
                function.kind.formula,
            )
        return _digest(f"{function.name} {fingerprint(what)}({','.join(args)})")

    return fold(term, lambda x: x if type(x) is str else f"{int(x.p):x}/{int(x.q):x}", combine)


def key_for(term: Term) -> str:
    return f"{REVISION}:{_digest_of(term)}"


def _encode(value: Enclosure) -> str:
    """anchor + middle +- radius, as six hexadecimal numbers."""
    if isinstance(value, Offset):
        anchor, ball = value.anchor, value.rest
    elif isinstance(value, fmpq):
        anchor, ball = value, arb(0)
    else:
        anchor, ball = fmpq(0), value
    parts = (anchor.p, anchor.q, *ball.mid().man_exp(), *ball.rad().man_exp())
    return " ".join(f"{int(part):x}" for part in parts)


def _decode(text: str) -> Enclosure:
    p, q, middle, exponent, radius, radius_exponent = (int(part, 16) for part in text.split())
    if not middle and not radius:
        return fmpq(p, q)
    with extra_bits(max(middle.bit_length() - ctx.prec, 0)):
        ball = arb((middle, exponent)) + plus_minus(arb((radius, radius_exponent)))
    return Offset(fmpq(p, q), ball) if p else ball


def load(key: str) -> Enclosure | None:
    """The stored enclosure, or None."""
    text = disk.read(key)
    try:
        return None if text is None else _decode(text)
    except (ValueError, ZeroDivisionError):
        return None


def save(key: str, enclosure: Enclosure) -> None:
    disk.write(key, _encode(enclosure))


@contextmanager
def lending() -> Iterator[None]:
    """Let the searches inside keep their hints here. Call it within a scope."""
    before, WORK.hints = WORK.hints, disk
    try:
        yield
    finally:
        WORK.hints = before
