"""The same in two variables. A plane is covered by tiles, and by lines with their own covers."""
