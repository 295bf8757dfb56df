"""What trials teach about the rate. Information is in nats."""

from exactbeta.operators.body import body_of
from exactbeta.operators.laws import BETA_BINOMIAL
from exactbeta.operators.sums import expectation
from exactbeta.primitives.elementary import LOG
from exactbeta.primitives.gamma import DIGAMMA_DIFFERENCE, LOG_BETA, LOG_GAMMA
from exactbeta.primitives.protocol import Arithmetic, T, sign

from .catalogue import ANY_MORE, quantity
from .domains import OUTCOME, POSITIVE, RATE, SUMMED_COUNT
from .elementary import asin, log, sqrt, xlogy
from .special import log_beta


def total_of(first: T, *rest: T) -> T:
    for x in rest:
        first = first + x
    return first


def _mean_logs(ar: Arithmetic[T], total: T, *pairs: tuple[T, T]) -> T:
    """E of the sum of u ln B_i, for pairs (u, shape of B_i) in a Dirichlet law of this total."""
    return total_of(*[u * ar[DIGAMMA_DIFFERENCE](shape, total) for u, shape in pairs])


@quantity(p=RATE, continuous=True)
def entropy(ar: Arithmetic[T], p: T) -> T:
    """The entropy of one trial: h(p) = -p ln p - (1-p) ln(1-p)."""
    q = ar.complement(p)
    return -(xlogy(ar, p, p) + xlogy(ar, q, q))


@quantity(p=RATE, q=RATE)
def bernoulli_kl(ar: Arithmetic[T], p: T, q: T) -> T:
    """The divergence of the rate p from the rate q: p ln(p/q) + (1-p) ln((1-p)/(1-q))."""
    return -(entropy(ar, p) + xlogy(ar, p, q) + xlogy(ar, ar.complement(p), ar.complement(q)))


@quantity(p=RATE, continuous=True)
def surprisal(ar: Arithmetic[T], p: T) -> T:
    """The information in an outcome of chance p: -ln p."""
    return -log(ar, p)


@quantity(a=POSITIVE, b=POSITIVE, c=POSITIVE, more=ANY_MORE)
def expected_entropy(ar: Arithmetic[T], a: T, b: T, *c: T) -> T:
    """The mean of h(B) for a rate B ~ Beta(a,b): the part of a trial that cannot be learned.

    With more shapes, the rates of as many symbols have that Dirichlet law.
    """
    total = total_of(a, b, *c)
    return -_mean_logs(ar, total + 1, *[(x, x + 1) for x in (a, b, *c)]) / total


@quantity(a=POSITIVE, b=POSITIVE, c=POSITIVE, more=ANY_MORE, cancels=1, by_smaller_shape=True)
def mutual_information(ar: Arithmetic[T], a: T, b: T, *c: T) -> T:
    """What one trial is expected to teach about the rate: h(mean) - E h(B).

    With more shapes, the rates of as many symbols have that Dirichlet law.
    """
    total = total_of(a, b, *c)
    predicted = -total_of(*[x * ar[LOG](x) for x in [x / total for x in (a, b, *c)]])
    return predicted - expected_entropy(ar, a, b, *c)


@quantity(s=OUTCOME, a=POSITIVE, b=POSITIVE, cancels=2)
def information_gain(ar: Arithmetic[T], s: T, a: T, b: T) -> T:
    """What the outcome s (1 is a head) teaches: the KL divergence of posterior from prior."""
    seen = a if sign(s) else b
    return ar[DIGAMMA_DIFFERENCE](seen + 1, a + b + 1) - ar[LOG](seen / (a + b))


@quantity(a=POSITIVE, b=POSITIVE)
def geometric_information(ar: Arithmetic[T], a: T, b: T) -> T:
    """Half the Fisher information at the mean times the variance: 1/(2(a+b+1))."""
    return 1 / (2 * (a + b + 1))


def _log_gammas(ar: Arithmetic[T], k: T, n: T, a: T, b: T) -> T:
    return ar[LOG_GAMMA](k + a) + ar[LOG_GAMMA](n - k + b)


@quantity(n=SUMMED_COUNT, a=POSITIVE, b=POSITIVE, cancels=2)
def cumulative_information(ar: Arithmetic[T], n: T, a: T, b: T) -> T:
    """What n trials are expected to teach about the rate: their entropy less n E h(B).

    It is also the Bayes redundancy: the mean of redundancy(n,B,a,b) over B ~ Beta(a,b).
    """
    if sign(n) == 0:
        return n
    counts = expectation(ar, body_of(_log_gammas), BETA_BINOMIAL, n, a, b, n, a, b)
    message_entropy = ar[LOG_GAMMA](n + a + b) + ar[LOG_BETA](a, b) - counts
    return message_entropy - n * expected_entropy(ar, a, b)


@quantity(a=POSITIVE, b=POSITIVE, c=POSITIVE, d=POSITIVE, cancels=2)
def kl(ar: Arithmetic[T], a: T, b: T, c: T, d: T) -> T:
    """The Kullback-Leibler divergence of Beta(a,b) from Beta(c,d)."""
    return ar[LOG_BETA](c, d) - ar[LOG_BETA](a, b) + _mean_logs(ar, a + b, (a - c, a), (b - d, b))


@quantity(a=POSITIVE, b=POSITIVE, c=POSITIVE, more=ANY_MORE, cancels=1, by_smaller_shape=True)
def differential_entropy(ar: Arithmetic[T], a: T, b: T, *c: T) -> T:
    """The differential entropy -E ln pdf of Beta(a,b), or of the Dirichlet law of more shapes."""
    pairs = [(x - 1, x) for x in (a, b, *c)]
    return log_beta(ar, a, b, *c) - _mean_logs(ar, total_of(a, b, *c), *pairs)


@quantity(p=RATE)
def fisher_information(ar: Arithmetic[T], p: T) -> T:
    """The Fisher information of one trial: 1/(p(1-p))."""
    spread = p * (1 - p)
    return 1 / spread if sign(spread) else ar.infinity()


@quantity(p=RATE, continuous=True)
def fisher_length(ar: Arithmetic[T], p: T) -> T:
    """The integral of the root of the Fisher information from 0 to p: 2 asin(sqrt p)."""
    return 2 * asin(ar, sqrt(ar, p))


@quantity(a=POSITIVE, b=POSITIVE)
def velocity(ar: Arithmetic[T], a: T, b: T) -> T:
    """The mean step of a walk that moves by +1 on heads and -1 on tails: v = (a-b)/(a+b)."""
    return (a - b) / (a + b)


@quantity(a=POSITIVE, b=POSITIVE)
def mass(ar: Arithmetic[T], a: T, b: T) -> T:
    """The standard deviation of that walk's step: sqrt(1 - v^2) for v = velocity(a,b)."""
    return 2 * sqrt(ar, a * b) / (a + b)


@quantity(a=POSITIVE, b=POSITIVE)
def lorentz_factor(ar: Arithmetic[T], a: T, b: T) -> T:
    """The reciprocal of the mass: 1/sqrt(1 - v^2)."""
    return 1 / mass(ar, a, b)
