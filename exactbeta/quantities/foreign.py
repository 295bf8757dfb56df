"""Other libraries' names for our functions. Both calls of a pair use our parameters' names."""

import re
from typing import NamedTuple

_PAIRS = {
    "scipy.special": """
        betainc(a,b,x) cdf(x,a,b)  betaincc(a,b,x) sf(x,a,b)  betaincinv(a,b,q) quantile(q,a,b)
        betainccinv(a,b,q) isf(q,a,b)  beta(a,b) beta(a,b)  betaln(a,b) log_beta(a,b)
        gamma(x) gamma(x)  gammaln(x) log_gamma(x)  psi(x) digamma(x)  digamma(x) digamma(x)
        polygamma(m,x) polygamma(m,x)  binom(n,k) binomial(n,k)  comb(n,k) binomial(n,k)
        bdtr(k,n,p) binomial_cdf(k,n,p)  bdtrc(k,n,p) binomial_sf(k,n,p)
        stdtr(v,x) t_cdf(x,v)  stdtrit(v,q) t_quantile(q,v)
        fdtr(u,v,x) f_cdf(x,u,v)  fdtrc(u,v,x) f_sf(x,u,v)  fdtri(u,v,q) f_quantile(q,u,v)
        ndtr(x) normal_cdf(x)  ndtri(q) normal_quantile(q)  erf(x) erf(x)  erfc(x) erfc(x)
        gammainc(a,x) gamma_cdf(x,a)  gammaincc(a,x) gamma_sf(x,a)
        gammaincinv(a,q) gamma_quantile(q,a)  gammainccinv(a,q) gamma_isf(q,a)
        pdtr(k,m) poisson_cdf(k,m)  pdtrc(k,m) poisson_sf(k,m)""",
    "scipy.stats": """
        beta.pdf(x,a,b) pdf(x,a,b)  beta.logpdf(x,a,b) log_pdf(x,a,b)  beta.cdf(x,a,b) cdf(x,a,b)
        beta.sf(x,a,b) sf(x,a,b)  beta.ppf(q,a,b) quantile(q,a,b)  beta.isf(q,a,b) isf(q,a,b)
        binom.pmf(k,n,p) binomial_pmf(k,n,p)  binom.cdf(k,n,p) binomial_cdf(k,n,p)
        binom.sf(k,n,p) binomial_sf(k,n,p)  binom.ppf(q,n,p) binomial_quantile(q,n,p)
        betabinom.pmf(k,n,a,b) beta_binomial_pmf(k,n,a,b)
        betabinom.cdf(k,n,a,b) beta_binomial_cdf(k,n,a,b)
        nbinom.pmf(k,r,p) negative_binomial_pmf(k,r,p)
        nbinom.cdf(k,r,p) negative_binomial_cdf(k,r,p)
        t.cdf(x,v) t_cdf(x,v)  t.ppf(q,v) t_quantile(q,v)
        f.cdf(x,u,v) f_cdf(x,u,v)  f.ppf(q,u,v) f_quantile(q,u,v)
        norm.cdf(x) normal_cdf(x)  norm.ppf(q) normal_quantile(q)
        gamma.cdf(x,a) gamma_cdf(x,a)  gamma.ppf(q,a) gamma_quantile(q,a)
        poisson.pmf(k,m) poisson_pmf(k,m)  poisson.cdf(k,m) poisson_cdf(k,m)""",
    "R": """
        dbeta(x,a,b) pdf(x,a,b)  pbeta(x,a,b) cdf(x,a,b)  qbeta(q,a,b) quantile(q,a,b)
        lbeta(a,b) log_beta(a,b)  lgamma(x) log_gamma(x)  psigamma(x,m) polygamma(m,x)
        choose(n,k) binomial(n,k)  lchoose(n,k) log_binomial(n,k)
        dbinom(k,n,p) binomial_pmf(k,n,p)  pbinom(k,n,p) binomial_cdf(k,n,p)
        qbinom(q,n,p) binomial_quantile(q,n,p)  dnbinom(k,r,p) negative_binomial_pmf(k,r,p)
        pnbinom(k,r,p) negative_binomial_cdf(k,r,p)
        qnbinom(q,r,p) negative_binomial_quantile(q,r,p)
        dt(x,v) t_pdf(x,v)  pt(x,v) t_cdf(x,v)  qt(q,v) t_quantile(q,v)
        df(x,u,v) f_pdf(x,u,v)  pf(x,u,v) f_cdf(x,u,v)  qf(q,u,v) f_quantile(q,u,v)
        dnorm(x) normal_pdf(x)  pnorm(x) normal_cdf(x)  qnorm(q) normal_quantile(q)
        dgamma(x,a) gamma_pdf(x,a)  pgamma(x,a) gamma_cdf(x,a)  qgamma(q,a) gamma_quantile(q,a)
        dpois(k,m) poisson_pmf(k,m)  ppois(k,m) poisson_cdf(k,m)
        qpois(q,m) poisson_quantile(q,m)""",
    "Boost.Math": """
        ibeta(a,b,x) cdf(x,a,b)  ibetac(a,b,x) sf(x,a,b)  ibeta_inv(a,b,q) quantile(q,a,b)
        ibetac_inv(a,b,q) isf(q,a,b)  ibeta_derivative(a,b,x) pdf(x,a,b)  tgamma(x) gamma(x)
        lgamma(x) log_gamma(x)  binomial_coefficient(n,k) binomial(n,k)
        gamma_p(a,x) gamma_cdf(x,a)  gamma_q(a,x) gamma_sf(x,a)
        gamma_p_inv(a,q) gamma_quantile(q,a)  gamma_q_inv(a,q) gamma_isf(q,a)
        gamma_p_derivative(a,x) gamma_pdf(x,a)""",
    "mpmath": """
        betainc(a,b,0,x) incomplete_beta(x,a,b)  betainc(a,b,0,x,regularized=True) cdf(x,a,b)
        loggamma(x) log_gamma(x)  psi(m,x) polygamma(m,x)  fac(n) factorial(n)
        npdf(x) normal_pdf(x)  ncdf(x) normal_cdf(x)
        gammainc(a,0,x,regularized=True) gamma_cdf(x,a)
        gammainc(a,x,regularized=True) gamma_sf(x,a)""",
}
# These have another convention, or no value, at a negative argument or outside the support.
_NARROWER = {
    "scipy.special": (
        "betainc",
        "betaincc",
        "binom",
        "comb",
        "bdtr",
        "bdtrc",
        "fdtr",
        "fdtrc",
        "gammainc",
        "gammaincc",
        "pdtr",
        "pdtrc",
    ),
    "mpmath": ("betainc", "loggamma", "gammainc"),
}


class Foreign(NamedTuple):
    library: str
    theirs: str
    ours: str

    @property
    def name(self) -> str:
        return self.theirs.partition("(")[0]

    @property
    def is_narrower(self) -> bool:
        """Whether it equals our function only on the usual part of our domain."""
        return self.name in _NARROWER.get(self.library, ())


FOREIGN = [
    Foreign(library, *pair)
    for library, text in _PAIRS.items()
    for pair in re.findall(r"(\S+) (\S+)", text)
]


def translation(name: str) -> str:
    """A clause for a message about an unknown function, or nothing."""
    return "".join(
        f"; {x.theirs} in {x.library} is {x.ours} here" for x in FOREIGN if x.name == name
    )
