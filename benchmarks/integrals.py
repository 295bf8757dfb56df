"""Integrals and endless sums. Each text is evaluated by exactbeta, and as Python by the peers."""

import re
from functools import partial

import mpmath
from flint import acb, ctx

import exactbeta as xb

from .timing import geometric_mean, header, ms, peer_seconds, row, seconds, short

INTEGRALS = [
    ("exp(-x^2)*cos(3*x)", "0", "2"),
    ("1/(1+25*x^2)", "-1", "1"),
    ("log(1+x)/(1+x^2)", "0", "1"),
    ("x^3*(1-x)^7*exp(x)", "0", "1"),
    ("sqrt(1+sin(x)^2)", "0", "3"),
    ("gamma(x)/(1+x)", "1", "4"),
    ("atan(x)/(x+2)", "0", "5"),
    ("sin(20*x)/(x+1)", "0", "3"),
    ("x^(5/3)*log(x)*cos(x)", "0", "1"),
    ("log(x)*log(1-x)", "0", "1"),
    ("sqrt(x*(1-x))/(2-x)", "0", "1"),
    ("x^(-2/3)*exp(x)", "0", "1"),
    ("x^(-99/100)/(1+x)", "0", "1"),
    ("x^3/(exp(x)+1)", "0", "inf"),
    ("exp(-x^2/2)*log(1+x)", "0", "inf"),
    ("1/(1+x^4)", "0", "inf"),
    ("log(x)/(1+x)^(5/2)", "1", "inf"),
    ("exp(-10^8*(x-3/7)^2)", "0", "1"),
    ("abs(cos(x))*x", "0", "4"),
]
SUMS = [
    "1/(k^2+k+1)",
    "1/(k+1/3)^3",
    "k^2/3^k",
    "1/gamma(k+1/2)",
    "(-1)^k/(2*k+1)^2",
    "(-1)^k/sqrt(k+1)",
    "log(k+1)/k^3",
    "1/k^(3/2)",
    "digamma(k+1)/(k+1)^2",
    "exp(-k/50)/(k+1)",
]
PAIRS = ["100", "1e4", "1e12"]  # about the shapes of two posteriors
PEER_LIMIT = 5.0  # seconds
_NAMES = ["exp", "log", "sqrt", "sin", "cos", "atan", "gamma", "digamma"]


def _python(text, number):
    """Whole numbers that are divided, or are bases, become the peer's own."""
    text = re.sub(r"(?<![\w.^])(\d+)/(\d+)", rf"({number}(\1)/\2)", text)
    return text.replace("^", "**")


def _in_mpmath(text, variable):
    names = {name: getattr(mpmath, name) for name in (*_NAMES, "mpf")}
    return eval(f"lambda {variable}: {_python(text, 'mpf')}", names)


def _by_mpmath(method, text, variable, ends, digits):
    function, ends = _in_mpmath(text, variable), [mpmath.mpf(end) for end in ends]

    def run():
        with mpmath.workdps(digits + 5):
            return mpmath.nstr(method(function, ends), digits)

    return run


def _by_arb(text, ends, digits):
    """It must be told where a function has a cut."""

    def integrand(x, analytic):
        names = {name: getattr(acb, name) for name in _NAMES}
        names |= {name: partial(names[name], analytic=analytic) for name in ("log", "sqrt")}
        names["abs"] = partial(acb.real_abs, analytic=analytic)
        return eval(code, names | {"acb": acb, "x": x})

    def run():
        with ctx.workdps(digits + 5):
            return acb.integral(integrand, *map(acb, ends)).real.str(digits, radius=False)

    code = compile(_python(text, "acb"), "integrand", "eval")
    return run


def _compare(cases, digits, peers):
    header(f"{digits} digits", "ours, ms", *(f"{name}, ms" for name in peers), "ratio")
    ratios, wrong = [], dict.fromkeys(peers, 0)
    for text, *runs in cases:
        ours = partial(lambda text: xb.evaluate(text).digits(digits), text)
        expected, time = ours(), seconds(ours)
        times = [peer_seconds(run, expected, PEER_LIMIT) for run in runs]
        for name, found in zip(peers, times, strict=True):
            wrong[name] += found is None
        ratios += [times[0] / time] if times[0] else []
        row(f"`{text}`", ms(time), *map(ms, times), short(times[0] / time) if times[0] else "-")
    failures = ", ".join(f"{name} {count}" for name, count in wrong.items())
    print(f"\nGeometric mean {short(geometric_mean(ratios))}. Wrong or failed: {failures}.\n")


def _two_betas(digits):
    header(f"P(X > Y), {digits} digits", "ours, ms", "quad, ms", "ratio")
    for size in PAIRS:
        n = int(float(size))
        a, b, c, d = (
            shape + 0.5
            for shape in (3 * n // 10 + n**0.5 // 2, 7 * n // 10, 3 * n // 10, 7 * n // 10)
        )
        text = f"expectation(cdf(x,{c},{d}), x~beta({a},{b}))"

        def theirs(a=a, b=b, c=c, d=d):
            def integrand(x):
                return (
                    mpmath.betainc(c, d, 0, x, regularized=True)
                    * x ** (a - 1)
                    * (1 - x) ** (b - 1)
                    / scale
                )

            with mpmath.workdps(digits + 5):
                scale = mpmath.beta(a, b)
                return mpmath.nstr(mpmath.quad(integrand, [0, 1]), digits)

        ours = partial(lambda text: xb.evaluate(text).digits(digits), text)
        time, peer = seconds(ours), peer_seconds(theirs, ours(), 4 * PEER_LIMIT)
        row(f"shapes of {size}", ms(time), ms(peer), short(peer / time) if peer else "-")
    print()


def main():
    for digits in 30, 100:
        integrals = [
            (
                f"integral({text}, x={'..'.join(ends)})",
                _by_mpmath(mpmath.quad, text, "x", ends, digits),
                _by_arb(text, ends, digits),
            )
            for text, *ends in INTEGRALS
        ]
        _compare(integrals, digits, ["quad", "Arb"])
        sums = [
            (f"sum({text}, k=1..inf)", _by_mpmath(mpmath.nsum, text, "k", ("1", "inf"), digits))
            for text in SUMS
        ]
        _compare(sums, digits, ["nsum"])
        _two_betas(digits)
