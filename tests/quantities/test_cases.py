"""Known values, digit for digit."""

from decimal import Decimal

import pytest
from numbers_for_tests import cases

import exactbeta as xb

VALUES = cases("worked") + cases("core") + cases("distribution")
OPEN = cases("sums") + cases("extremes") + cases("family")


@pytest.mark.parametrize("engine", ["ball", "mpmath"])
@pytest.mark.parametrize("case", VALUES, ids=lambda case: case["expression"])
def test_value(case, engine):
    value = xb.evaluate(case["expression"])
    assert value.digits(int(case["digits"]), engine=engine) == case["value"]


@pytest.mark.parametrize("engine", ["ball", "mpmath"])
@pytest.mark.parametrize("case", cases("rounding"), ids=lambda case: " ".join(case.values()))
def test_rounding(cli, case, engine):
    result = cli("eval", case["expression"], *case["options"].split(), "--engine", engine)
    assert (result.status, result.out) == (0, case["output"] + "\n")


@pytest.mark.parametrize("case", OPEN, ids=lambda case: case["expression"])
def test_any_notation(case):
    """These files write every value with an exponent."""
    found = format(xb.evaluate(case["expression"]), f".{int(case['digits']) - 1}e")
    expected = case["value"] if "e" in case["value"] else case["value"] + "e0"
    assert [*map(Decimal, found.split("e"))] == [*map(Decimal, expected.split("e"))]
