"""The same in two variables: where to cut a tile, and which lines to add."""
