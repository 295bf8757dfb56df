"""Other libraries' names for the quantities."""

import re
import subprocess

import pytest
from conftest import ROOT
from numbers_for_tests import mp, needs

import exactbeta as xb
from exactbeta.quantities.foreign import FOREIGN

AT = {"a": 2.5, "b": 1.25, "x": 0.375, "q": 0.25, "m": 2, "n": 7, "k": 3, "p": 0.5, "u": 3, "v": 5}
AT["r"] = 4


@pytest.mark.parametrize("pair", [x for x in FOREIGN if x.library == "mpmath"], ids=str)
def test_mpmaths_names(pair):
    theirs = eval("mp." + pair.theirs, {"mp": mp}, AT)
    ours = eval("xb." + pair.ours, {"xb": xb}, AT)
    assert float(ours) == float(theirs)


@pytest.mark.parametrize("pair", [x for x in FOREIGN if "scipy" in x.library], ids=str)
def test_scipys_names(pair):
    special = pytest.importorskip(pair.library)
    theirs = eval("special." + pair.theirs, {"special": special}, AT)
    assert float(eval("xb." + pair.ours, {"xb": xb}, AT)) == pytest.approx(theirs, rel=1e-9)


def test_a_foreign_name_is_translated(cli):
    result = cli("eval", "ibeta(2,3,0.5)")
    assert result.status == 2 and "ibeta(a,b,x) in Boost.Math is cdf(x,a,b) here" in result.err


@pytest.mark.parametrize("command", ["golden", "list"])
def test_a_bare_foreign_name_is_translated(cli, command):
    assert "pbeta(x,a,b) in R is cdf(x,a,b) here" in cli(command, "pbeta").err


@needs("Rscript")
def test_rs_names_and_flags():
    flags = (ROOT / "docs/names.md").read_text().partition("## R's flags")[2].partition("##")[0]
    pairs = [x[1:] for x in FOREIGN if x.library == "R"] + re.findall(r"`(.*)` \| `(.*)`", flags)
    lines = [f"{name} <- {value}" for name, value in AT.items()]
    lines += [f'cat(sprintf("%.17g", {theirs}), "")' for theirs, _ in pairs]
    printed = subprocess.check_output(["Rscript", "-"], input="\n".join(lines), text=True)
    for (_, ours), theirs in zip(pairs, printed.split(), strict=True):
        used = {name: AT[name] for name in re.findall(r"\b[a-z]\b(?!\()", ours)}
        assert float(xb.evaluate(ours, **used)) == pytest.approx(float(theirs), rel=1e-9), ours
