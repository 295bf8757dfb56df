"""Large-n expansions with exact coefficients, and the checking of a claimed error term."""
