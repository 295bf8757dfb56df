# Written by scripts/generate.py.

from .api.real import Argument
from .support.errors import ExactBetaError as ExactBetaError
from .support.errors import InputError as InputError
from .support.errors import DomainError as DomainError
from .support.errors import Refused as Refused
from .support.errors import NoClosedForm as NoClosedForm
from .api.real import Real as Real
from .api.real import ClosedForm as ClosedForm
from .api.symbols import sum as sum
from .api.symbols import product as product
from .api.symbols import integral as integral
from .api.symbols import expectation as expectation
from .api.symbols import derivative as derivative
from .api.symbols import max as max
from .api.symbols import min as min
from .api.symbols import argmax as argmax
from .api.symbols import argmin as argmin
from .api.symbols import root as root
from .api.symbols import least as least
from .api.symbols import probability as probability
from .api.symbols import if_ as if_
from .api.condition import Condition as Condition
from .api.functions import evaluate as evaluate
from .api.beta_distribution import Beta as Beta
from .jobs.reports.reports import posterior as posterior
from .jobs.reports.reports import coding as coding
from .jobs.reports.reports import Report as Report
from .digits.store import cache_info as cache_info
from .digits.store import clear_cache as clear_cache
from .jobs.tables.table import table as table
from .jobs.tables.table import Table as Table
from .jobs.tables.arrays import array as array
from .jobs.audit.assertion import assert_ulps as assert_ulps
from .jobs.build import build as build
from .jobs.tables.verify import verify as verify
from .jobs.tables.verify import Verification as Verification
from .jobs.asymptotics.expansion import expand as expand
from .jobs.asymptotics.expansion import Expansion as Expansion
from .jobs.asymptotics.check import check as check
from .jobs.proofs.prove import prove as prove
from .jobs.proofs.prove import Proof as Proof
from .jobs.asymptotics.residuals import Check as Check
from .jobs.golden.golden import golden as golden
from .jobs.audit.audit import audit as audit
from .jobs.audit.findings import Audit as Audit

__version__: str

def pdf(x: Argument, a: Argument, b: Argument) -> Real:
    """The density of Beta(a,b) at x: x^(a-1) (1-x)^(b-1) / B(a,b) on [0,1], and 0 outside."""

def log_pdf(x: Argument, a: Argument, b: Argument) -> Real:
    """The logarithm of the density of Beta(a,b) at x."""

def cdf(x: Argument, a: Argument, b: Argument) -> Real:
    """The mass of Beta(a,b) below x: the regularized incomplete Beta function I_x(a,b)."""

def log_cdf(x: Argument, a: Argument, b: Argument) -> Real:
    """The logarithm of the mass of Beta(a,b) below x."""

def sf(x: Argument, a: Argument, b: Argument) -> Real:
    """The mass of Beta(a,b) above x: the survival function 1 - cdf."""

def log_sf(x: Argument, a: Argument, b: Argument) -> Real:
    """The logarithm of the mass of Beta(a,b) above x."""

def quantile(q: Argument, a: Argument, b: Argument) -> Real:
    """The x with cdf(x,a,b) = q: the inverse regularized incomplete Beta function."""

def isf(q: Argument, a: Argument, b: Argument) -> Real:
    """The x with sf(x,a,b) = q."""

def incomplete_beta(x: Argument, a: Argument, b: Argument) -> Real:
    """The integral of t^(a-1) (1-t)^(b-1) from 0 to x, which is cdf(x,a,b) B(a,b)."""

def mean(a: Argument, b: Argument) -> Real:
    """The mean of Beta(a,b): a/(a+b)."""

def median(a: Argument, b: Argument) -> Real:
    """The median of Beta(a,b): quantile(1/2,a,b)."""

def mode(a: Argument, b: Argument) -> Real:
    """Where the density of Beta(a,b) is largest: (a-1)/(a+b-2), or an endpoint. It is not
    unique, and so an error, when a = b = 1 or both are below 1."""

def variance(a: Argument, b: Argument) -> Real:
    """The variance of Beta(a,b): ab/((a+b)^2 (a+b+1))."""

def std(a: Argument, b: Argument) -> Real:
    """The standard deviation of Beta(a,b)."""

def predictive(k: Argument, n: Argument, a: Argument = '1/2', b: Argument = '1/2') -> Real:
    """The chance of a head after k heads in n trials: (k+a)/(n+a+b). With the prior 1,1 it is
    the rule of succession."""

def beta(a: Argument, b: Argument, *c: Argument) -> Real:
    """The Beta function B(a,b) = Gamma(a) Gamma(b) / Gamma(a+b), and likewise of more shapes."""

def log_beta(a: Argument, b: Argument, *c: Argument) -> Real:
    """The logarithm of the size of the Beta function, ln|B(a,b,...)|."""

def gamma(x: Argument) -> Real:
    """The Gamma function."""

def log_gamma(x: Argument) -> Real:
    """The logarithm of the size of the Gamma function."""

def factorial(n: Argument) -> Real:
    """The product n! of the whole numbers from 1 to n."""

def harmonic(n: Argument) -> Real:
    """The sum 1 + 1/2 + ... + 1/n."""

def digamma(x: Argument) -> Real:
    """The digamma function psi(x), the derivative of ln Gamma(x)."""

def digamma_difference(x: Argument, y: Argument) -> Real:
    """The difference psi(x) - psi(y)."""

def trigamma(x: Argument) -> Real:
    """The trigamma function, the derivative of psi(x)."""

def polygamma(m: Argument, x: Argument) -> Real:
    """The derivative of order m of psi(x)."""

def binomial(n: Argument, k: Argument) -> Real:
    """C(n,k): how many messages of n trials have k heads. Gamma extends it to real n and k."""

def log_binomial(n: Argument, k: Argument) -> Real:
    """The logarithm of C(n,k)."""

def entropy(p: Argument) -> Real:
    """The entropy of one trial: h(p) = -p ln p - (1-p) ln(1-p)."""

def bernoulli_kl(p: Argument, q: Argument) -> Real:
    """The divergence of the rate p from the rate q: p ln(p/q) + (1-p) ln((1-p)/(1-q))."""

def surprisal(p: Argument) -> Real:
    """The information in an outcome of chance p: -ln p."""

def expected_entropy(a: Argument, b: Argument, *c: Argument) -> Real:
    """The mean of h(B) for a rate B ~ Beta(a,b): the part of a trial that cannot be learned.
    With more shapes, the rates of as many symbols have that Dirichlet law."""

def mutual_information(a: Argument, b: Argument, *c: Argument) -> Real:
    """What one trial is expected to teach about the rate: h(mean) - E h(B). With more shapes,
    the rates of as many symbols have that Dirichlet law."""

def information_gain(s: Argument, a: Argument, b: Argument) -> Real:
    """What the outcome s (1 is a head) teaches: the KL divergence of posterior from prior."""

def geometric_information(a: Argument, b: Argument) -> Real:
    """Half the Fisher information at the mean times the variance: 1/(2(a+b+1))."""

def cumulative_information(n: Argument, a: Argument, b: Argument) -> Real:
    """What n trials are expected to teach about the rate: their entropy less n E h(B). It is
    also the Bayes redundancy: the mean of redundancy(n,B,a,b) over B ~ Beta(a,b)."""

def kl(a: Argument, b: Argument, c: Argument, d: Argument) -> Real:
    """The Kullback-Leibler divergence of Beta(a,b) from Beta(c,d)."""

def differential_entropy(a: Argument, b: Argument, *c: Argument) -> Real:
    """The differential entropy -E ln pdf of Beta(a,b), or of the Dirichlet law of more shapes."""

def fisher_information(p: Argument) -> Real:
    """The Fisher information of one trial: 1/(p(1-p))."""

def fisher_length(p: Argument) -> Real:
    """The integral of the root of the Fisher information from 0 to p: 2 asin(sqrt p)."""

def velocity(a: Argument, b: Argument) -> Real:
    """The mean step of a walk that moves by +1 on heads and -1 on tails: v = (a-b)/(a+b)."""

def mass(a: Argument, b: Argument) -> Real:
    """The standard deviation of that walk's step: sqrt(1 - v^2) for v = velocity(a,b)."""

def lorentz_factor(a: Argument, b: Argument) -> Real:
    """The reciprocal of the mass: 1/sqrt(1 - v^2)."""

def sequence_probability(k: Argument, n: Argument, a: Argument = '1/2', b: Argument = '1/2') -> Real:
    """The chance of one ordered message with k heads: Q = B(k+a, n-k+b) / B(a,b)."""

def code_length(k: Argument, n: Argument, a: Argument = '1/2', b: Argument = '1/2') -> Real:
    """The length -ln Q of a message in the code that learns the rate. Under the default prior it
    is the Krichevsky-Trofimov (KT) code."""

def known_code_length(k: Argument, n: Argument, p: Argument) -> Real:
    """The length of a message in the code that knows the rate: -k ln p - (n-k) ln(1-p)."""

def hindsight_code_length(k: Argument, n: Argument) -> Real:
    """The length of a message in the code that is best for it: the known one at p = k/n."""

def pointwise_redundancy(k: Argument, n: Argument, p: Argument, a: Argument = '1/2', b: Argument = '1/2') -> Real:
    """What learning costs on one message: code_length - known_code_length."""

def regret(k: Argument, n: Argument, a: Argument = '1/2', b: Argument = '1/2') -> Real:
    """What learning costs against hindsight: code_length - hindsight_code_length."""

def expected_code_length(n: Argument, p: Argument, a: Argument = '1/2', b: Argument = '1/2') -> Real:
    """The mean of code_length(K,n) when the rate is p."""

def redundancy(n: Argument, p: Argument, a: Argument = '1/2', b: Argument = '1/2') -> Real:
    """The expected cost of not knowing the rate: R_n(p) = expected_code_length - n h(p)."""

def expected_regret(n: Argument, p: Argument, a: Argument = '1/2', b: Argument = '1/2') -> Real:
    """The mean of regret(K,n) when the rate is p."""

def clarke_barron(n: Argument, p: Argument, a: Argument = '1/2', b: Argument = '1/2') -> Real:
    """The large-n law of the redundancy: ln(n/(2 pi e p(1-p)))/2 - log_pdf(p,a,b)."""

def minimax_regret(n: Argument, m: Argument = ...) -> Real:
    """The least worst-case regret of any code, for m symbols (2 unless given). It is the
    logarithm of the Shtarkov sum, over all messages, of the most that a rate can give to
    each. For two symbols, that is the sum over k of C(n,k) (k/n)^k (1-k/n)^(n-k)."""

def minimax_redundancy(n: Argument) -> Real:
    """The least worst-case redundancy of any code, for n up to 1000. It is the capacity of the
    binomial channel, and the largest Bayes redundancy of any prior."""

def minimax_atoms(n: Argument) -> Real:
    """How many rates have any mass in the one prior that attains it."""

def minimax_rate(j: Argument, n: Argument) -> Real:
    """The jth of those rates from the left. The first is 0."""

def minimax_mass(j: Argument, n: Argument) -> Real:
    """The mass of that prior at its jth rate."""

def multinomial_redundancy(n: Argument, a: Argument, *p: Argument) -> Real:
    """The redundancy for symbols whose rates p sum to 1, under the prior Dirichlet(a,...,a)."""

def binomial_entropy(n: Argument, p: Argument) -> Real:
    """The entropy of the count K: n h(p) - E ln C(n,K)."""

def binomial_pmf(k: Argument, n: Argument, p: Argument) -> Real:
    """The chance of k heads in n trials at the rate p."""

def binomial_cdf(k: Argument, n: Argument, p: Argument) -> Real:
    """The chance of at most k heads."""

def binomial_sf(k: Argument, n: Argument, p: Argument) -> Real:
    """The chance of more than k heads."""

def binomial_quantile(q: Argument, n: Argument, p: Argument) -> Real:
    """The least k >= 0 with binomial_cdf(k,n,p) >= q."""

def binomial_isf(q: Argument, n: Argument, p: Argument) -> Real:
    """The least k >= 0 with binomial_sf(k,n,p) <= q."""

def negative_binomial_pmf(k: Argument, r: Argument, p: Argument) -> Real:
    """The chance of k tails before the rth head, at the rate p. r need not be whole."""

def negative_binomial_cdf(k: Argument, r: Argument, p: Argument) -> Real:
    """The chance of at most k such tails."""

def negative_binomial_sf(k: Argument, r: Argument, p: Argument) -> Real:
    """The chance of more than k such tails."""

def negative_binomial_quantile(q: Argument, r: Argument, p: Argument) -> Real:
    """The least k >= 0 with negative_binomial_cdf(k,r,p) >= q."""

def negative_binomial_isf(q: Argument, r: Argument, p: Argument) -> Real:
    """The least k >= 0 with negative_binomial_sf(k,r,p) <= q."""

def beta_binomial_pmf(k: Argument, n: Argument, a: Argument, b: Argument) -> Real:
    """The chance of k heads in n trials, at a rate that is drawn from Beta(a,b)."""

def beta_binomial_cdf(k: Argument, n: Argument, a: Argument, b: Argument) -> Real:
    """The chance of at most k such heads."""

def beta_binomial_sf(k: Argument, n: Argument, a: Argument, b: Argument) -> Real:
    """The chance of more than k such heads."""

def beta_binomial_quantile(q: Argument, n: Argument, a: Argument, b: Argument) -> Real:
    """The least k >= 0 with beta_binomial_cdf(k,n,a,b) >= q."""

def beta_binomial_isf(q: Argument, n: Argument, a: Argument, b: Argument) -> Real:
    """The least k >= 0 with beta_binomial_sf(k,n,a,b) <= q."""

def hdi_low(level: Argument, a: Argument, b: Argument) -> Real:
    """The lower end of the shortest interval that holds this much of the mass of Beta(a,b). That
    is the highest-density interval. It is not unique, and so an error, when a = b <= 1."""

def hdi_high(level: Argument, a: Argument, b: Argument) -> Real:
    """The upper end of that interval."""

def clopper_pearson_low(level: Argument, k: Argument, n: Argument) -> Real:
    """The exact lower confidence limit: quantile((1-level)/2,k,n-k+1), or 0 at k = 0."""

def clopper_pearson_high(level: Argument, k: Argument, n: Argument) -> Real:
    """The upper one: quantile((1+level)/2,k+1,n-k), or 1 at k = n."""

def normal_pdf(x: Argument) -> Real:
    """The density of the standard normal distribution: exp(-x^2/2)/sqrt(2 pi)."""

def normal_cdf(x: Argument) -> Real:
    """Its mass below x."""

def normal_sf(x: Argument) -> Real:
    """Its mass above x."""

def normal_quantile(q: Argument) -> Real:
    """The x with normal_cdf(x) = q."""

def normal_isf(q: Argument) -> Real:
    """The x with normal_sf(x) = q."""

def erfc(x: Argument) -> Real:
    """The complement of the error function: 2 normal_sf(x sqrt(2))."""

def erf(x: Argument) -> Real:
    """The error function: 2/sqrt(pi) times the integral of exp(-t^2) from 0 to x."""

def gamma_pdf(x: Argument, a: Argument) -> Real:
    """The density of the Gamma distribution of shape a and scale 1: x^(a-1) e^-x / Gamma(a)."""

def gamma_cdf(x: Argument, a: Argument) -> Real:
    """Its mass below x: the regularized incomplete Gamma function P(a,x)."""

def gamma_sf(x: Argument, a: Argument) -> Real:
    """Its mass above x: Q(a,x)."""

def gamma_quantile(q: Argument, a: Argument) -> Real:
    """The x with gamma_cdf(x,a) = q."""

def gamma_isf(q: Argument, a: Argument) -> Real:
    """The x with gamma_sf(x,a) = q."""

def poisson_pmf(k: Argument, m: Argument) -> Real:
    """The chance that a Poisson count of mean m is k: m^k e^-m / k!."""

def poisson_cdf(k: Argument, m: Argument) -> Real:
    """The chance that it is at most k."""

def poisson_sf(k: Argument, m: Argument) -> Real:
    """The chance that it is more than k."""

def poisson_quantile(q: Argument, m: Argument) -> Real:
    """The least k >= 0 with poisson_cdf(k,m) >= q."""

def poisson_isf(q: Argument, m: Argument) -> Real:
    """The least k >= 0 with poisson_sf(k,m) <= q."""

def t_pdf(x: Argument, v: Argument) -> Real:
    """The density of Student's t with v degrees of freedom. If v is inf, it is normal."""

def t_cdf(x: Argument, v: Argument) -> Real:
    """Its mass below x."""

def t_sf(x: Argument, v: Argument) -> Real:
    """Its mass above x."""

def t_quantile(q: Argument, v: Argument) -> Real:
    """The x with t_cdf(x,v) = q."""

def t_isf(q: Argument, v: Argument) -> Real:
    """The x with t_sf(x,v) = q."""

def f_pdf(x: Argument, u: Argument, v: Argument) -> Real:
    """The density of Fisher's F with u and v degrees of freedom. One of them may be inf."""

def f_cdf(x: Argument, u: Argument, v: Argument) -> Real:
    """Its mass below x."""

def f_sf(x: Argument, u: Argument, v: Argument) -> Real:
    """Its mass above x."""

def f_quantile(q: Argument, u: Argument, v: Argument) -> Real:
    """The x with f_cdf(x,u,v) = q."""

def f_isf(q: Argument, u: Argument, v: Argument) -> Real:
    """The x with f_sf(x,u,v) = q."""

def bits(x: Argument) -> Real:
    """x nats in bits: x/ln 2."""

def log(x: Argument) -> Real:
    """The natural logarithm."""

def log2(x: Argument) -> Real:
    """The logarithm to base 2."""

def log10(x: Argument) -> Real:
    """The logarithm to base 10."""

def exp(x: Argument) -> Real:
    """e^x."""

def sqrt(x: Argument) -> Real:
    """The square root."""

def floor(x: Argument) -> Real:
    """The largest whole number that is at most x."""

def ceil(x: Argument) -> Real:
    """The smallest whole number that is at least x."""

def sin(x: Argument) -> Real:
    """The sine."""

def cos(x: Argument) -> Real:
    """The cosine."""

def tan(x: Argument) -> Real:
    """The tangent."""

def cot(x: Argument) -> Real:
    """The cotangent."""

def asin(x: Argument) -> Real:
    """The inverse sine."""

def atan(x: Argument) -> Real:
    """The inverse tangent."""

def log1p(x: Argument) -> Real:
    """ln(1 + x)."""

def expm1(x: Argument) -> Real:
    """e^x - 1."""

def xlogy(x: Argument, y: Argument) -> Real:
    """x ln y, with 0 ln 0 = 0."""
