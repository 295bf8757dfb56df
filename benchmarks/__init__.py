"""exactbeta beside its peers. Run with scripts/bench; docs/performance.md has the results."""
