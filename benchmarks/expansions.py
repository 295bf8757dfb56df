"""Four orders of an expansion beside SymPy's `series`, and the time of proofs."""

import sympy
from sympy.core.cache import clear_cache

import exactbeta as xb

from .timing import geometric_mean, header, ms, row, seconds, short

EXPRESSIONS = [
    "(1+1/n)^n",
    "sqrt(n^2+n)-n",
    "log_gamma(n+1)-n*log(n)",
    "digamma(n+1/2)-digamma(n)",
    "log_gamma(n+1/2)-log_gamma(n)",
    "n*atan(1/n)*log(1+2/n)",
    "trigamma(2*n+1)",
    "gamma(n+1/2)/gamma(n)",
    "binomial(2*n,n)/4^n",
    "beta(n,1/2)",
]


def _in_sympy(text):
    n = sympy.Symbol("n", positive=True)
    expression = sympy.sympify(text.replace("log_gamma", "loggamma"), {"n": n})
    return sympy.series(expression, n, sympy.oo, 5)


def main():
    header("four orders of", "exactbeta (ms)", "SymPy (ms)", "speed-up")
    ratios = []
    for text in EXPRESSIONS:
        ours = seconds(lambda text=text: str(xb.expand(text, 4)))
        try:
            theirs = seconds(lambda text=text: _in_sympy(text), clear_cache)
        except Exception:  # a peer may raise anything
            theirs = None
        ratios += [theirs / ours] if theirs else []
        row(f"`{text}`", ms(ours), ms(theirs), short(theirs / ours) if theirs else "-")
    print(f"\nGeometric mean where SymPy succeeds: {geometric_mean(ratios):.0f}.")
    time = seconds(lambda: str(xb.expand("redundancy", 20)))
    print(f"Order 20 of `redundancy` with p as a symbol takes {ms(time)} ms.")
    claim = "abs(redundancy(n,3/10)-log(pi*n/(2*e))/2) <= 0.0643/n"
    print(f"Proving `{claim}` takes {ms(seconds(lambda: xb.prove(claim, 'n=10..inf')))} ms.")
