"""The minimax redundancy, which is the capacity of the binomial channel, and its prior."""
