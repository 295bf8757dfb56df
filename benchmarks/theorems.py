"""Inequalities and extremes in two variables. No other tool that we know of proves them."""

import csv
import shlex
from pathlib import Path
from time import perf_counter

import exactbeta as xb

from .timing import header, row, short

CASES = Path(__file__).parent.parent / "tests" / "cases"


def _rows(name):
    with (CASES / f"{name}.csv").open() as file:
        return [*csv.DictReader(file)]


def main():
    header("Claim or extreme", "result", "seconds")
    for case in _rows("theorems"):
        _, claim, *ranges = shlex.split(case["command"])
        start = perf_counter()
        verdict = xb.prove(claim, ranges).verdict
        row(f"`{claim}`", verdict, short(perf_counter() - start))
    for case in _rows("uniform"):
        start = perf_counter()
        value = xb.evaluate(case["expression"]).digits(int(case["digits"]))
        row(f"`{case['expression']}`", value, short(perf_counter() - start))
