from fractions import Fraction
from functools import partial

import sympy
from sympy.core.cache import clear_cache

import exactbeta as xb
from exactbeta.arithmetic.exact import coprime

from .timing import command_seconds, header, ms, row, seconds, short


def _beta(a, b):
    return sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b)


def _digamma_difference(x, y):
    return sympy.expand_func(sympy.digamma(x)) - sympy.expand_func(sympy.digamma(y))


def _redundancy(n, p):
    def log(x):
        return sympy.Add(*(k * sympy.log(prime) for prime, k in sympy.factorrat(x).items()))

    half, terms = sympy.S.Half, []
    for k in range(n + 1):
        chance = p**k * (1 - p) ** (n - k)
        coded = _beta(k + half, n - k + half) / sympy.pi
        terms.append(sympy.binomial(n, k) * chance * log(chance / coded))
    return sympy.Add(*terms)


CASES = [
    ("beta", _beta, "1000", "1013"),
    ("beta", _beta, "2001/2", "1013"),
    ("beta", _beta, "2001/2", "2027/2"),
    ("beta", _beta, "10000", "10013"),
    ("beta", _beta, "20001/2", "10013"),
    ("beta", _beta, "20001/2", "20027/2"),
    ("digamma_difference", _digamma_difference, "1013", "1000"),
    ("digamma_difference", _digamma_difference, "2001/2", "1013"),
    ("digamma_difference", _digamma_difference, "10013", "10000"),
    ("digamma_difference", _digamma_difference, "20001/2", "10013"),
    ("redundancy", _redundancy, "200", "1/3"),
]


def _forget():
    """Empty both sides' caches. SymPy keeps harmonic numbers outside its general one."""
    clear_cache()
    coprime._prime_factors.cache_clear()
    for holder in (sympy.harmonic, sympy.functions.combinatorial.numbers):
        for name in ("_functions", "harmonic_cache"):
            getattr(holder, name, {}).clear()


def _ours(name, args):
    return getattr(xb, name)(*args).exact()


def main():
    header("closed form", "exactbeta (ms)", "SymPy (ms)", "speed-up")
    for name, formula, *texts in CASES:
        ours = partial(_ours, name, [*map(Fraction, texts)])
        theirs = partial(formula, *map(sympy.Rational, texts))
        if xb.Real(str(theirs().evalf(40, maxn=3000))).digits(25) != xb.Real(str(ours())).digits(
            25
        ):
            raise RuntimeError(f"SymPy's {name}{texts} differs")
        times = seconds(ours, _forget), seconds(theirs, _forget)
        row(f"`{name}({','.join(texts)})`", *map(ms, times), short(times[1] / times[0]))
    print()
    header("command", "s")
    for command in (
        "eval redundancy(2000,1/3) --exact",
        "eval digamma_difference(1000001,1) --exact",
        "expand redundancy --order 20",
        "expand minimax_regret --order 20",
        "check redundancy p=3/10 --order 2",
        "check redundancy(n,3/10) --claim clarke_barron(n,3/10) --error 1/n",
    ):
        row(f"`{command}`", f"{command_seconds(*command.split(), repeat=2):.2f}")
