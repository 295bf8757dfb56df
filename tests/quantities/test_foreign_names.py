"""Other libraries' names for the quantities."""

import pytest
from numbers_for_tests import mp

import exactbeta as xb
from exactbeta.quantities.foreign import FOREIGN

AT = {"a": 2.5, "b": 1.25, "x": 0.375, "q": 0.25, "m": 2, "n": 7, "k": 3, "p": 0.5, "u": 3, "v": 5}


@pytest.mark.parametrize("pair", [x for x in FOREIGN if x.library == "mpmath"], ids=str)
def test_mpmaths_names(pair):
    theirs = eval("mp." + pair.theirs, {"mp": mp}, AT)
    ours = eval("xb." + pair.ours, {"xb": xb}, AT)
    assert float(ours) == float(theirs)


@pytest.mark.parametrize("pair", [x for x in FOREIGN if x.library == "scipy.special"], ids=str)
def test_scipys_names(pair):
    special = pytest.importorskip("scipy.special")
    theirs = eval("special." + pair.theirs, {"special": special}, AT)
    assert float(eval("xb." + pair.ours, {"xb": xb}, AT)) == pytest.approx(theirs, rel=1e-9)


def test_a_foreign_name_is_translated(cli):
    result = cli("eval", "ibeta(2,3,0.5)")
    assert result.status == 2 and "ibeta(a,b,x) in Boost.Math is cdf(x,a,b) here" in result.err
