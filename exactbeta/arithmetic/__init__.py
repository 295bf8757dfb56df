"""The meanings that a formula can be given."""
