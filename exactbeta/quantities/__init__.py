"""The catalogue. Importing a family registers its formulas."""

from . import coding, distribution, elementary, information, special
from .catalogue import FUNCTIONS, QUANTITIES, Function

__all__ = [
    "FUNCTIONS",
    "QUANTITIES",
    "Function",
    "coding",
    "distribution",
    "elementary",
    "information",
    "special",
]
