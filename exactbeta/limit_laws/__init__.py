"""The normal and Gamma distribution functions and their inverses, in every arithmetic."""

from . import beta

__all__ = ["beta"]
