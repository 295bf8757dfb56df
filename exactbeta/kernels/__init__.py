"""Numerical methods on Arb balls.

Every kernel returns a ball that contains the true value for every point of its argument balls.
It aims at the ambient precision, `flint.ctx.prec`, but only containment is promised: estimates
choose methods and lengths, and each truncation adds its proven bound to the radius.
docs/proofs.md has the proofs.
"""
