"""The protocol that formulas are written in, and its three meanings: ball, exact and mpmath."""
