"""Tails and quantiles as their shapes move, against mpmath."""

import random

import pytest
from flint import arb, ctx, fmpq
from numbers_for_tests import mp

import exactbeta as xb
from exactbeta.arithmetic.model.arithmetic import Models
from exactbeta.expression.binders import body_in
from exactbeta.expression.parser import parse
from exactbeta.kernels import tail_bounds
from exactbeta.kernels.tail_bounds import Disc


def tail(x, a, b):
    return mp.betainc(a, b, 0, x) / mp.beta(a, b)


def on_rim(draw, disc):
    return mp.mpf(float(disc.centre)) + float(disc.radius) * mp.expjpi(draw.randrange(8) / 4)


def discs(draw, radii, *centres):
    centres = [*map(arb, centres)]
    moves = [draw.random() < 0.7 for _ in centres]
    sizes = radii(draw.choice([1, 3]), *centres)
    return [Disc(c, r * m) for c, r, m in zip(centres, sizes, moves, strict=True)]


def bound(ball):
    """The points on a rim are floats, and may lie just outside."""
    return mp.mpf(ball.upper().str(20, radius=False)) * (1 + 1e-9)


def shape(draw):
    return 10 ** draw.uniform(-1, 2.3)


@pytest.mark.parametrize("seed", range(60))
def test_bounds_hold_at_complex_arguments(seed):
    draw = random.Random(seed)
    around = discs(draw, tail_bounds.beta_radii, draw.uniform(0.02, 0.7), shape(draw), shape(draw))
    x, a, b = (on_rim(draw, disc) for disc in around)
    ratio = float(around[2].centre / around[1].centre)
    if seed % 2:  # the shapes grow in step
        around[1:] = [Disc(disc.centre, disc.centre / 3) for disc in around[1:]]
        a = on_rim(draw, around[1])
        b = a * ratio + (float(around[2].centre) - a * ratio) * draw.random() / 9
    around.append(arb(float(abs(b - a * ratio))) * 1.001)
    assert abs(tail(x, a, b)) <= bound(tail_bounds.beta_tail_bound(*around))
    moment = mp.diff(lambda a: mp.betainc(a, b, 0, x), a) / mp.beta(a, b)
    assert abs(moment) <= bound(tail_bounds.log_moment_bound(1, 0, *around))
    around = discs(draw, tail_bounds.gamma_radii, shape(draw), shape(draw))
    x, a = (on_rim(draw, disc) for disc in around)
    for is_upper, ends in enumerate([(0, x), (x, mp.inf)]):
        size = abs(mp.gammainc(a, *ends) / mp.gamma(a))
        assert size <= bound(tail_bounds.gamma_tail_bound(is_upper, *around))


def inverse(function, low, high):
    return mp.findroot(function, (low, high), solver="anderson")


SMOOTH = {
    "cdf(1/2,3*s,7*s/2)": lambda s: tail(0.5, 3 * s, 3.5 * s),
    "cdf(1/3,30*s+1,60*s)": lambda s: tail(mp.mpf(1) / 3, 30 * s + 1, 60 * s),
    "cdf(s/8,s^2,5)": lambda s: tail(s / 8, s * s, 5),
    "derivative(cdf(1/4,a,5), a=s)": lambda s: mp.diff(lambda a: tail(0.25, a, 5), s),
    "quantile(s/8,s,5)": lambda s: inverse(lambda x: tail(x, s, 5) - s / 8, 0.05, 0.6),
    "gamma_sf(s,s+1)": lambda s: mp.gammainc(s + 1, s, regularized=True),
    "gamma_quantile(1/2,s)": lambda s: inverse(
        lambda x: mp.gammainc(s, x, regularized=True) - 0.5, 1, 4
    ),
    "normal_quantile(s/8)": lambda s: mp.sqrt(2) * mp.erfinv(s / 4 - 1),
}


@pytest.mark.parametrize("bits", [6, 30])
@pytest.mark.parametrize("text", SMOOTH)
def test_a_model_holds_the_values(text, bits):
    with ctx.workprec(128):
        ar = Models(bits)
        function = body_in(parse(text, ["s"]), "s").fix(ar)
        model = ar.lifted(function(ar, ar.closed(fmpq(23, 8), fmpq(25, 8))))
        assert not ar.block.is_coarse and model.error < 2.0 ** (4 - bits)
        for t in -1, -0.25, 0.5, 1:
            true = arb(str(SMOOTH[text](3 + mp.mpf(t) / 8)))
            assert not abs(model.poly(t) - true) > model.error


def test_an_extreme_inside_a_range_of_shapes():
    def gap(a):
        return tail(mp.mpf("0.3"), a, 2 * a) - tail(0.25, a, 2 * a)

    top = gap(mp.findroot(lambda a: mp.diff(gap, a), 20))
    found = xb.evaluate("max(cdf(0.3,a,2*a)-cdf(0.25,a,2*a), 1<=a<=100)")
    assert found.digits(25) == mp.nstr(top, 25, strip_zeros=False)
