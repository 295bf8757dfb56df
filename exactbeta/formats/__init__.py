"""Tables and pictures as files."""
