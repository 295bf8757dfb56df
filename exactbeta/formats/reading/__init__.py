"""Files of rows, as people and programs save them."""
