"""Covers that a test cuts and fills by hand, with no steering."""

from flint import arb, fmpq

from exactbeta.cover import rules
from exactbeta.cover.cells import Cover, Fact, Range
from exactbeta.cover.curve import Curve
from exactbeta.expression.binders import body_in
from exactbeta.expression.parser import parse


def number(x):
    return x if type(x) is arb else fmpq(x)


def curve_of(text):
    return Curve(body_in(parse(text, "x"), "x"))


def cover_of(text, first, last, *, cuts=(), is_whole=False, is_closed=True):
    """The cuts are in rising order."""
    over = Range(number(first), number(last), is_whole, is_closed, is_closed)
    cover = Cover(curve_of(text), over)
    for place in map(fmpq, cuts):
        next(cell for cell in cover if cell.low < place < cell.high).cut(place)
    return cover


def give_range(cell, low, high, **more):
    cell.learn(Fact("given", (number(low), number(high)), **more))


def give_value(cell, value):
    cell.learn(rules.fact_of("given", number(value)))
