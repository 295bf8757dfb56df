"""Primitives that are made from a body with a bound variable, such as a sum, and their kernels."""
