"""The catalogue. Importing a family registers its formulas."""

from . import (
    coding,
    conditions,
    counts,
    distribution,
    elementary,
    information,
    intervals,
    limits,
    ratios,
    special,
)
from .catalogue import FUNCTIONS, QUANTITIES, Function

__all__ = [
    "FUNCTIONS",
    "QUANTITIES",
    "Function",
    "coding",
    "conditions",
    "counts",
    "distribution",
    "elementary",
    "information",
    "intervals",
    "limits",
    "ratios",
    "special",
]
