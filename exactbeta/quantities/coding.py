"""Code lengths, regret and redundancy for n trials, in nats. K is Binomial(n,p)."""

from exactbeta.capacity import priors
from exactbeta.means.primitives import MEAN_LOG_GAMMA, MEAN_XLOGX, SHTARKOV
from exactbeta.operators.body import body_of
from exactbeta.operators.sums import summation
from exactbeta.primitives.elementary import LOG, PI, POWER
from exactbeta.primitives.gamma import BETA, GAMMA, LOG_BETA, LOG_GAMMA
from exactbeta.primitives.protocol import Arithmetic, T, sign
from exactbeta.support.errors import DomainError

from .catalogue import ANY_MORE, counting, quantity
from .distribution import log_pdf
from .domains import (
    ATOM,
    COUNT,
    HEADS,
    INNER_RATE,
    POSITIVE,
    RATE,
    SEARCHED_COUNT,
    SEARCHED_TRIALS,
    SYMBOLS,
)
from .elementary import xlogy
from .information import entropy, total_of

_FEW_SYMBOLS = 1000  # whose recurrence is quicker than one long sum


def _is_certain(n: T, p: T) -> bool:
    """Whether K can only be n p."""
    return not (sign(n) and sign(p) and sign(1 - p))


def _mean_log_gammas(ar: Arithmetic[T], n: T, p: T, a: T, b: T) -> T:
    """E [ln Gamma(K + a) + ln Gamma(n - K + b)]."""
    return ar[MEAN_LOG_GAMMA](n, p, a) + ar[MEAN_LOG_GAMMA](n, ar.complement(p), b)


@quantity(k=HEADS, n=COUNT, a=POSITIVE, b=POSITIVE, prior=True)
def sequence_probability(ar: Arithmetic[T], k: T, n: T, a: T, b: T) -> T:
    """The chance of one ordered message with k heads: Q = B(k+a, n-k+b) / B(a,b)."""
    return ar[BETA](k + a, n - k + b) / ar[BETA](a, b)


@quantity(k=HEADS, n=COUNT, a=POSITIVE, b=POSITIVE, prior=True)
def code_length(ar: Arithmetic[T], k: T, n: T, a: T, b: T) -> T:
    """The length -ln Q of a message in the code that learns the rate.

    Under the default prior it is the Krichevsky-Trofimov (KT) code.
    """
    return ar[LOG_BETA](a, b) - ar[LOG_BETA](k + a, n - k + b)


@quantity(k=HEADS, n=COUNT, p=RATE, continuous=True)
def known_code_length(ar: Arithmetic[T], k: T, n: T, p: T) -> T:
    """The length of a message in the code that knows the rate: -k ln p - (n-k) ln(1-p)."""
    return -(xlogy(ar, k, p) + xlogy(ar, n - k, ar.complement(p)))


@quantity(k=HEADS, n=COUNT)
def hindsight_code_length(ar: Arithmetic[T], k: T, n: T) -> T:
    """The length of a message in the code that is best for it: the known one at p = k/n."""
    return -(xlogy(ar, k, k / n) + xlogy(ar, n - k, (n - k) / n)) if sign(n) else n


@quantity(k=HEADS, n=COUNT, p=RATE, a=POSITIVE, b=POSITIVE, prior=True, cancels=1, continuous=True)
def pointwise_redundancy(ar: Arithmetic[T], k: T, n: T, p: T, a: T, b: T) -> T:
    """What learning costs on one message: code_length - known_code_length."""
    return code_length(ar, k, n, a, b) - known_code_length(ar, k, n, p)


@quantity(k=HEADS, n=COUNT, a=POSITIVE, b=POSITIVE, prior=True, cancels=1)
def regret(ar: Arithmetic[T], k: T, n: T, a: T, b: T) -> T:
    """What learning costs against hindsight: code_length - hindsight_code_length."""
    return code_length(ar, k, n, a, b) - hindsight_code_length(ar, k, n)


@quantity(n=COUNT, p=RATE, a=POSITIVE, b=POSITIVE, prior=True, cancels=1, continuous=True)
def expected_code_length(ar: Arithmetic[T], n: T, p: T, a: T, b: T) -> T:
    """The mean of code_length(K,n) when the rate is p."""
    if _is_certain(n, p):
        return code_length(ar, n * p, n, a, b)
    return ar[LOG_GAMMA](n + a + b) + ar[LOG_BETA](a, b) - _mean_log_gammas(ar, n, p, a, b)


@quantity(n=COUNT, p=RATE, a=POSITIVE, b=POSITIVE, prior=True, cancels=1, continuous=True)
def redundancy(ar: Arithmetic[T], n: T, p: T, a: T, b: T) -> T:
    """The expected cost of not knowing the rate: R_n(p) = expected_code_length - n h(p)."""
    return expected_code_length(ar, n, p, a, b) - n * entropy(ar, p)


@quantity(n=COUNT, p=RATE, a=POSITIVE, b=POSITIVE, prior=True, cancels=1, continuous=True)
def expected_regret(ar: Arithmetic[T], n: T, p: T, a: T, b: T) -> T:
    """The mean of regret(K,n) when the rate is p."""
    length = expected_code_length(ar, n, p, a, b)
    if _is_certain(n, p):
        return length
    hindsight = n * ar[LOG](n) - ar[MEAN_XLOGX](n, p) - ar[MEAN_XLOGX](n, ar.complement(p))
    return length - hindsight


@quantity(n=POSITIVE, p=INNER_RATE, a=POSITIVE, b=POSITIVE, prior=True, cancels=1)
def clarke_barron(ar: Arithmetic[T], n: T, p: T, a: T, b: T) -> T:
    """The large-n law of the redundancy: ln(n/(2 pi e p(1-p)))/2 - log_pdf(p,a,b)."""
    spread = ar[LOG](n / (2 * ar[PI]() * p * (1 - p)))
    return (spread - 1) / 2 - log_pdf(ar, p, a, b)


def _shtarkov_term(ar: Arithmetic[T], k: T, n: T, m: T) -> T:
    """C(m+k-2,k) n!/((n-k)! n^k)."""
    falling = ar[GAMMA](n + 1) / (ar[GAMMA](n - k + 1) * ar[POWER](n, k))
    return falling * ar[GAMMA](m + k - 1) / (ar[GAMMA](k + 1) * ar[GAMMA](m - 1))


@quantity(n=COUNT, m=SYMBOLS, more=range(2))
def minimax_regret(ar: Arithmetic[T], n: T, *m: T) -> T:
    """The least worst-case regret of any code, for m symbols (2 unless given).

    It is the logarithm of the Shtarkov sum, over all messages, of the most that a rate can give
    to each. For two symbols, that is the sum over k of C(n,k) (k/n)^k (1-k/n)^(n-k).
    """
    if not sign(n) or (m and not sign(m[0] - 1)):
        return ar.integer(0)
    symbols = m[0] if m else ar.integer(2)
    if getattr(symbols, "denominator", 0) == 1 and sign(symbols - _FEW_SYMBOLS) <= 0:
        fewer, total = ar.integer(1), ar[SHTARKOV](n)
        for count in range(1, int(symbols) - 1):  # type: ignore[call-overload]
            fewer, total = total, total + fewer * n / count  # Kontkanen and Myllymaki's recurrence
        return ar[LOG](total)
    return ar[LOG](summation(ar, body_of(_shtarkov_term), ar.integer(0), n, n, *m))


@quantity(n=SEARCHED_COUNT)
def minimax_redundancy(ar: Arithmetic[T], n: T) -> T:
    """The least worst-case redundancy of any code, for n up to 1000.

    It is the capacity of the binomial channel, and the largest Bayes redundancy of any prior.
    """
    return ar[priors.CAPACITY](n) if sign(n) else n


@counting
@quantity(n=SEARCHED_TRIALS)
def minimax_atoms(ar: Arithmetic[T], n: T) -> T:
    """How many rates have any mass in the one prior that attains it."""
    return ar[priors.ATOMS](n)


@quantity(j=ATOM, n=SEARCHED_TRIALS)
def minimax_rate(ar: Arithmetic[T], j: T, n: T) -> T:
    """The jth of those rates from the left. The first is 0."""
    return ar[priors.RATE](j, n)


@quantity(j=ATOM, n=SEARCHED_TRIALS)
def minimax_mass(ar: Arithmetic[T], j: T, n: T) -> T:
    """The mass of that prior at its jth rate."""
    return ar[priors.MASS](j, n)


@quantity(n=COUNT, a=POSITIVE, p=RATE, more=ANY_MORE[1:], cancels=1)
def multinomial_redundancy(ar: Arithmetic[T], n: T, a: T, *p: T) -> T:
    """The redundancy for symbols whose rates p sum to 1, under the prior Dirichlet(a,...,a)."""
    if sign((whole := total_of(*p)) - 1):
        raise DomainError(f"multinomial_redundancy: the rates must sum to 1, got {ar.shown(whole)}")
    total = ar[LOG_GAMMA](n + len(p) * a) - ar[LOG_GAMMA](len(p) * a)
    for rate in p:
        is_certain = _is_certain(n, rate)
        mean = ar[LOG_GAMMA](n * rate + a) if is_certain else ar[MEAN_LOG_GAMMA](n, rate, a)
        total += ar[LOG_GAMMA](a) - mean + n * xlogy(ar, rate, rate)
    return total


@quantity(n=COUNT, p=RATE, cancels=1, continuous=True)
def binomial_entropy(ar: Arithmetic[T], n: T, p: T) -> T:
    """The entropy of the count K: n h(p) - E ln C(n,K)."""
    if _is_certain(n, p):
        return ar.integer(0)
    one = ar.integer(1)
    return n * entropy(ar, p) - ar[LOG_GAMMA](n + 1) + _mean_log_gammas(ar, n, p, one, one)
