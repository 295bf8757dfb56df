"""A variable's role comes from the parameter that it feeds, and says how it is drawn."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exactbeta.expression.binders import all_nodes
from exactbeta.expression.terms import Term
from exactbeta.quantities import FUNCTIONS, QUANTITIES, Function, domains
from exactbeta.quantities.domains import Domain
from exactbeta.running.columns import Column
from exactbeta.support.option_values import REGIMES

# Where a variable feeds several parameters, the first of these wins. The first argument of a
# distribution's function is a point of Beta, a variate of another continuous law, the heads or
# the unbounded tally of a law of counts, or the level of a quantile.
_KINDS = (
    *("outcome", "heads", "tally", "count"),
    *("point", "level", "rate", "shape", "variate", "real"),
)
_BY_DOMAIN = {
    domains.OUTCOME: "outcome",
    domains.HEADS: "heads",
    domains.ANY_HEADS: "heads",
    domains.WIDE_HEADS: "heads",
    domains.WIDE_COUNT: "count",
    domains.MODERATE_SHAPE: "shape",
    domains.MEAN_COUNT: "shape",
    domains.MODERATE_MEAN: "shape",
    domains.DEGREES: "shape",
    domains.MODERATE_DEGREES: "shape",
    domains.POSITIVE_RATE: "rate",
    domains.COUNT: "count",
    domains.WHOLE: "count",
    domains.ORDER: "count",
    domains.SYMBOLS: "count",
    domains.SUMMED_COUNT: "count",
    domains.SEARCHED_COUNT: "count",
    domains.SEARCHED_TRIALS: "count",
    domains.ATOM: "count",
    domains.RATE: "rate",
    domains.INNER_RATE: "rate",
    domains.SINE: "rate",
    domains.POSITIVE: "shape",
    domains.NON_NEGATIVE: "shape",
}
COUNTS = ("count", "tally", "heads", "outcome")
SIZED = ("shape", "real", "variate", "count", "tally")  # they can be tiny or huge
CENTRED = ("point", "variate", "level", "heads", "tally")  # their law has a mean and tails
_RESCALED = {"erf": "normal_", "erfc": "normal_"}  # drawn as for this law
TWINS = {"c": "a", "d": "b"}  # a divergence vanishes where these agree


class Role(NamedTuple):
    kind: str
    siblings: Mapping[str, Term]  # the arguments of its call, by parameter
    parameter: str = ""
    function: str = ""

    @property
    def domain(self) -> Domain:
        """Looked up, since a role travels to worker processes and a domain cannot."""
        known = FUNCTIONS[self.function].domains if self.function in FUNCTIONS else {}
        return known.get(self.parameter, domains.FINITE)

    @property
    def law(self) -> str:
        """What the names of its distribution's functions begin with, such as `t_`."""
        return _law(self.function)


def _law(function: str) -> str:
    if function in _RESCALED:
        return _RESCALED[function]
    family = function.removeprefix("log_").rpartition("_")[0]
    return family + "_" if family else ""


def _kind(function: Function, place: int, parameter: str, domain: Domain) -> str:
    kind = _BY_DOMAIN.get(domain, "real")
    if function.family == "distribution":
        return {"x": "point", "q": "level"}.get(parameter, kind)
    if function.name in _RESCALED:
        return "variate"
    law = _law(function.name)
    if place == 0 and law and law + "quantile" in QUANTITIES:
        return {"real": "variate", "rate": "level", "count": "tally"}.get(kind, kind)
    return kind


def _precedence(role: Role) -> tuple[bool, int, bool]:
    """A parameter that takes any number yields to one with a rule, and a costly one leads."""
    return role.domain.real_too, _KINDS.index(role.kind), not role.domain.sampled_bits


def roles_of(columns: Sequence[Column], names: Sequence[str], counts: set[str]) -> dict[str, Role]:
    found: dict[str, list[Role]] = {name: [] for name in names}
    for column in columns:
        for node in all_nodes(column.term):
            function = node.function
            siblings = dict(zip(function.parameters, node.args, strict=False))
            for place, (parameter, domain) in enumerate(function.places(len(node.args))):
                if isinstance(argument := node.args[place], str):
                    kind = _kind(function, place, parameter, domain)
                    role = Role(kind, siblings, parameter, function.name)
                    found[argument].insert(0, role)
    chosen = {}
    for name, roles in found.items():
        ruled = [role for role in roles if role.kind != "real"] or roles
        if name in counts and not any(role.kind in COUNTS for role in ruled):
            ruled = [Role("count", {})]  # it feeds a count through a formula, as in n+1
        chosen[name] = min(ruled, key=_precedence, default=Role("real", {}))
    return chosen


def possible_regimes(roles: Mapping[str, Role]) -> list[str]:
    """Those that mean something for these free variables."""
    kinds = [role.kind for role in roles.values()]
    sized = sum(kind in SIZED for kind in kinds)
    has_centre = any(kind in CENTRED for kind in kinds)
    applies = {
        "tiny": bool({*kinds} - {"outcome", "heads"}),
        "huge": sized > 0,
        "lopsided": sized > 1 or (sized > 0 and bool({"rate", "level", "heads"} & {*kinds})),
        "near-mean": has_centre,
        "far-tails": has_centre,
        "endpoints": bool({*kinds} - {"shape", "outcome"}),
    }
    return [regime for regime in REGIMES if applies.get(regime, True)]


def has_twins(roles: Mapping[str, Role]) -> bool:
    return any(role.parameter in TWINS for role in roles.values())
