"""The unproven second opinion, on mpmath."""
