"""Write the files that come from the catalogue: the editors' stub and two pages of the manual.

Run it with the project's Python after changing a quantity. A test checks that they are current.
"""

import inspect
import textwrap
from itertools import groupby
from pathlib import Path

import exactbeta
from exactbeta.quantities import FUNCTIONS, QUANTITIES
from exactbeta.quantities.foreign import FOREIGN

ROOT = Path(__file__).parent.parent
FAMILIES = {
    "special": "Gamma, Beta and digamma",
    "distribution": "The Beta distribution",
    "counts": "Distributions of a count",
    "intervals": "Intervals for a rate",
    "ratios": "The t and F distributions",
    "limits": "The normal, Gamma and Poisson distributions",
    "information": "Information",
    "coding": "Coding",
}


def stub():
    lines = ["# Written by scripts/generate.py.", "", "from .api.real import Argument"]
    for module, names in exactbeta._HOMES.items():
        lines += [f"from .{module} import {name} as {name}" for name in names]
    lines += ["", "__version__: str"]
    for name in (*QUANTITIES, *exactbeta._ELEMENTARY):
        entry = FUNCTIONS[name]
        signature = inspect.signature(getattr(exactbeta, name)).parameters.values()
        parameters = (
            str(p).replace("'Argument'", "Argument").replace("Ellipsis", "...") for p in signature
        )
        doc = textwrap.fill(entry.definition, 90, subsequent_indent="    ")
        lines += ["", f"def {name}({', '.join(parameters)}) -> Real:", f'    """{doc}"""']
    return "\n".join(lines) + "\n"


def _domains(entry):
    rules = groupby(entry.domains.items(), lambda item: item[1].rule)
    return "; ".join(f"{', '.join(name for name, _ in names)}: {rule}" for rule, names in rules)


def page():
    others = (name for name in FUNCTIONS if name.isidentifier() and name not in QUANTITIES)
    text = f"""# Quantities

<!-- Written by scripts/generate.py. -->

Each quantity is a function in [expressions](expressions.md), and a Python function of the same
name in `exactbeta`. If you know it from SciPy, R, Boost or mpmath, see [its other names](names.md).

The same letters are used throughout. A coin has the chance p of heads, which is called its *rate*.
It is tossed in n *trials*, and k of them are heads. K is that count as a random variable, so K is
Binomial(n,p). a and b are the *shapes* of a Beta distribution. Where they stand in brackets, as
`[a,b]`, they are an optional prior for p; without them you get Jeffreys' prior, Beta(1/2,1/2).

Information is in nats, and 0 ln 0 is 0. The rates 0 and 1, and n = 0, are ordinary inputs wherever
the definition has a value. That value may be `inf` or `-inf`.

## Constants and elementary functions

`{" ".join(others)}`
"""
    for family, title in FAMILIES.items():
        text += f"\n## {title}\n\n| Quantity | Definition | Arguments |\n|:--|:--|:--|\n"
        for entry in QUANTITIES.values():
            if entry.family == family:
                definition = entry.definition.replace("|", r"\|")
                text += f"| `{entry.signature}` | {definition} | {_domains(entry)} |\n"
    return text


def names():
    text = """# Names in other libraries

<!-- Written by scripts/generate.py. -->

Find the function that you know, and write the call beside it. The order of the arguments often
differs. For the Python ones, `exactbeta audit --against scipy.special:betainc` needs nothing more.
"""
    for library, pairs in groupby(FOREIGN, lambda pair: pair.library):
        text += f"\n## {library}\n\n| There | Here |\n|:--|:--|\n"
        text += "".join(f"| `{pair.theirs}` | `{pair.ours}` |\n" for pair in pairs)
    return text + CONVENTIONS


CONVENTIONS = """
## R's flags

| There | Here |
|:--|:--|
| `pbeta(x,a,b,lower.tail=FALSE)` | `sf(x,a,b)` |
| `qbeta(q,a,b,lower.tail=FALSE)` | `isf(q,a,b)` |
| `pbeta(x,a,b,log.p=TRUE)` | `log(cdf(x,a,b))` |
| `qbeta(-q,a,b,log.p=TRUE)` | `quantile(exp(-q),a,b)` |
| `dbeta(x,a,b,log=TRUE)` | `log_pdf(x,a,b)` |

The other distributions follow the same pattern. A logarithm loses nothing here, however small
the tail.

## Where conventions differ

- R's `choose(4,1.5)` rounds 1.5, and gives 6. Here `binomial(4,1.5)` is about 5.43.
- SciPy's `comb(-3,3)` is 0. Here `binomial(-3,3)` is -10.
- R's `qbinom(1,4,0)` is 4. Here `binomial_quantile(1,4,0)` is 0, the least count that reaches
  the level.
- `loggamma(-0.5)` is complex in mpmath, and NaN in SciPy. Here `log_gamma(-0.5)` is the logarithm
  of the absolute value, about 1.27.
"""

FILES = {"exactbeta/__init__.pyi": stub, "docs/quantities.md": page, "docs/names.md": names}

if __name__ == "__main__":
    for name, make in FILES.items():
        (ROOT / name).write_text(make())
