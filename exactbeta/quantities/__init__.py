"""The catalogue. Importing a family registers its formulas."""

from . import coding, counts, distribution, elementary, information, limits, ratios, special
from .catalogue import FUNCTIONS, QUANTITIES, Function

__all__ = [
    "FUNCTIONS",
    "QUANTITIES",
    "Function",
    "coding",
    "counts",
    "distribution",
    "elementary",
    "information",
    "limits",
    "ratios",
    "special",
]
