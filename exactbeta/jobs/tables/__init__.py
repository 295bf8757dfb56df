"""Tables over grids or files, and their verification."""
