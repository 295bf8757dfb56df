"""Taylor models: a function of one variable over a block, as a polynomial and an error."""
