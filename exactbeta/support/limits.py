"""Every size limit. docs/running.md explains them to users."""

DIGITS = 1_000_000  # digits in one printed value
ROWS = 4 * 10**9  # rows in one table
HELD_ROWS = 2 * 10**6  # rows that a pivot, a plot or JSON by columns keeps in memory
LITERAL_EXPONENT = 1_000_000  # decimal exponent of a literal
LITERAL_BITS = 1 << 27  # all the literals of one expression together
VALUE_EXPONENT_DIGITS = 10_000  # digits in the exponent of a value
ORDER = 150  # of an asymptotic expansion; that of the redundancy then takes about half a minute
NESTING = 150  # depth of parentheses, calls and powers
BINDERS = 8  # depth of sums and their like; each level multiplies the work
CHOICES = 32  # depth of branches inside branches; each takes a dozen frames of the stack
TOKENS = 300_000  # tokens in one expression
LINE = 1 << 24  # characters in one expression or one line of a file
DOCUMENT = 1 << 26  # characters in a file that is read whole (JSON, TOML)

PRECISION = 1 << 24  # working precision in bits
MPMATH_PRECISION = 1 << 17
MPMATH_TERMS = 100_000  # of one sum
RATIONAL_BITS = 1 << 23  # a larger rational is carried as a ball
SERIES_BITS = 1 << 29  # of one power series, 64 MB; multiplying two takes many times that
BUDGET = 3_000_000  # default size of a closed form, in digits
MAX_BUDGET = 100_000_000
CACHE_BYTES = 256 << 20

# Work is counted by the kernels' cost estimates, in nominal microseconds, and never by a clock,
# so the same values are refused on every machine.
WORK = 3600e6  # one attempt at one value
VAST_BITS = 1024  # a range longer than any float takes thousands of halvings, so it gets only:
VAST_WORK = 4e6
PROOF_WORK = 60e6  # the whole numbers of one inequality, up to where its expansion takes over
PLANE_WORK = 30e6  # an inequality or an extreme in two variables
PROOF_WALK = 1000  # whole numbers that are quicker to try than to look for an expansion
PATIENCE = 2e6  # retries while a value looks like a zero or a tie that cannot be proven
WORTH_STORING = 1500.0  # cheaper values never touch the disk cache
DISPLAY_WORK = 5e5  # showing a value at the prompt; a costlier one shows its expression
TABLE_DISPLAY_WORK = 2e6  # likewise for the first rows of a table
MINIMAX_TRIALS = 1000  # of the minimax prior, which takes seconds there and grows like n^2
