"""Columns evaluated over rows: here, in other processes, or on a cluster."""
