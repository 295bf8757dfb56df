"""The row pipeline: a source of rows, expressions evaluated on each, and a sink."""
