"""What formulas are written in: the protocol of an arithmetic, and the primitives."""
