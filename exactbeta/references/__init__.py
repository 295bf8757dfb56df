"""Golden values for other projects, and audits of their numbers."""
