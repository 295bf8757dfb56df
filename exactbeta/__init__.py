"""Exact or proven Beta functions, Beta posteriors, and the information and redundancy of a coin.

Every digit is correctly rounded, or the value is refused.

>>> import exactbeta as xb
>>> xb.redundancy(128, "1/2").digits(30)
'2.15179610717625316589122245135'
"""

# Names load on first use, so that the command starts quickly. __init__.pyi lists them for editors.

import builtins
from importlib import import_module
from importlib.util import find_spec

__version__ = "0.2.0"

_HOMES = {
    "support.errors": ("ExactBetaError", "InputError", "DomainError", "Refused", "NoClosedForm"),
    "api.real": ("Real", "ClosedForm"),
    "api.symbols": (
        *("sum", "product", "integral", "expectation", "derivative"),
        *("max", "min", "argmax", "argmin"),
        *("root", "least", "probability", "if_"),
    ),
    "api.condition": ("Condition",),
    "api.functions": ("evaluate",),
    "api.beta_distribution": ("Beta",),
    "jobs.reports.reports": ("posterior", "coding", "Report"),
    "digits.store": ("cache_info", "clear_cache"),
    "jobs.tables.table": ("table", "Table"),
    "jobs.tables.arrays": ("array",),
    "jobs.audit.assertion": ("assert_ulps",),
    "jobs.build": ("build",),
    "jobs.tables.verify": ("verify", "Verification"),
    "jobs.asymptotics.expansion": ("expand", "Expansion"),
    "jobs.asymptotics.check": ("check",),
    "jobs.proofs.prove": ("prove", "Proof"),
    "jobs.asymptotics.residuals": ("Check",),
    "jobs.golden.golden": ("golden",),
    "jobs.audit.audit": ("audit",),
    "jobs.audit.findings": ("Audit",),
}
_ELEMENTARY: tuple[str, ...] = ("bits", "log", "log2", "log10", "exp", "sqrt", "floor", "ceil")
_ELEMENTARY += ("sin", "cos", "tan", "cot", "asin", "atan", "log1p", "expm1", "xlogy")


def __dir__() -> list[str]:
    from .quantities import QUANTITIES

    return sorted([*QUANTITIES, *_ELEMENTARY, *(name for row in _HOMES.values() for name in row)])


def __getattr__(name: str) -> object:
    if name == "__all__":
        return [name for name in __dir__() if name not in vars(builtins)]  # for `import *`
    for module, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f".{module}", __name__), name))
    hint = ""
    # `from . import module` asks here first, possibly while the catalogue itself is loading.
    if not name.startswith("_") and find_spec(f"{__name__}.{name}") is None:
        from .api.functions import python_function
        from .quantities import FUNCTIONS, QUANTITIES

        if name in QUANTITIES or name in _ELEMENTARY:
            return globals().setdefault(name, python_function(FUNCTIONS[name]))
        from .quantities.foreign import translation

        hint = translation(name)
    raise AttributeError(f"module 'exactbeta' has no attribute {name!r}{hint}")
