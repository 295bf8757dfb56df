"""The normal and Gamma distribution functions and their inverses, in every arithmetic."""
