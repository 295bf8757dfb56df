"""Closed forms, on gmpy2."""
