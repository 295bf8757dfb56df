"""Golden values for other projects."""
