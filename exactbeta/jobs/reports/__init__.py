"""The posterior and coding reports."""
