import argparse
import compileall
import os
import platform
from importlib import import_module
from importlib.metadata import version

SECTIONS = {
    "redundancy": "redundancy beside the windowed Arb recurrence",
    "tails": "cdf and quantile beside mpmath, Arb and Boost.Math",
    "precision": "300 to 10,000 digits, beside the recurrence",
    "sweep": "10,000 seeded tails and quantiles over all shapes",
    "symbolic": "closed forms beside SymPy",
    "expansions": "expansions beside SymPy, and proofs",
    "theorems": "proofs and extremes in two variables",
    "golden": "golden values beside the usual mpmath recipe",
    "wide": "every quantity, through the API and through table",
    "forms": "every form of the language, through Python and the command",
    "tables": "two-variable tables on one core, beside a plain Arb script",
    "sums": "users' sums and means, beside a windowed recurrence",
    "integrals": "integrals and endless sums, beside mpmath's quad and nsum, and Arb",
    "limits": "the normal, Gamma and Poisson laws, beside mpmath",
    "extremes": "worst cases and derivatives, beside one value and mpmath.diff",
    "equations": "roots, highest-density intervals and least coverages, beside mpmath",
    "minimax": "the minimax redundancy, beside the iteration of Blahut and Arimoto",
    "arrays": "xb.array beside mpmath, and the cost of conditioning",
    "commands": "each command from start to exit, and the cache",
    "scale": "memory and time from 1e5 to 1e6 rows, and two cores",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="\n".join(f"{name:12}{text}" for name, text in SECTIONS.items()),
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="default: all")
    chosen = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(chosen) - set(SECTIONS):
        parser.error(f"unknown section: {', '.join(unknown)}")
    os.environ["EXACTBETA_CACHE"] = "off"
    compileall.compile_dir("exactbeta", quiet=2)  # as in an installed package
    libraries = ", ".join(f"{n} {version(n)}" for n in ("python-flint", "gmpy2", "mpmath", "sympy"))
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {libraries}")
    for name in chosen:
        print(f"\n## {SECTIONS[name]}\n", flush=True)
        import_module(f"benchmarks.{name}").main()
