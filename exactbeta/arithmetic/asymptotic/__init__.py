"""Expansions for large n: exact terms in n and ln n, and a bounded remainder."""
