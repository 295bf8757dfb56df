"""From a term to its digits: the loop, rounding, notation and the disk cache."""
