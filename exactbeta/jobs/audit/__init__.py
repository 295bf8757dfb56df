"""Audits of other projects' numbers."""
