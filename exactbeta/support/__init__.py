"""What every layer uses: errors, limits, literals, and the state of an evaluation."""
