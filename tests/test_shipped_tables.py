"""The tables in tables/ build and verify."""

import tomllib
from pathlib import Path

import pytest
from conftest import ROOT

import exactbeta as xb

SHIPPED = ROOT / "tables"


# The second engine has no searches, and these sums are too long for it.
SEARCHED = ["extremes.csv", "bounds.csv", "bounds_by_rate.csv", "uniform.csv", "coverage.csv"]
SEARCHED += ["minimax_redundancy.csv", "minimax_priors.csv"]


LONG = ["alphabets.csv", "bayes_redundancy.csv", *SEARCHED, "redundancy_variance.csv"]


SLOW_IN_MPMATH = [
    "boundary_layer.csv",
    "hdi.csv",
    "minimax_regret.csv",
    "posterior_quantiles.csv",
    "redundancy.csv",
    "residuals.csv",
]
REFERENCE = [
    pytest.param(path, marks=[pytest.mark.slow] if path.name in SLOW_IN_MPMATH else [])
    for path in sorted(SHIPPED.glob("*.csv"))
    if path.name not in LONG
]


@pytest.mark.slow
def test_the_shipped_tables_build_byte_for_byte(cli):
    Path("tables").mkdir()
    manifest = (SHIPPED / "tables.toml").read_text()
    Path("tables/tables.toml").write_text("\ufeff" + manifest, newline="\r\n")
    assert cli("build").status == 0

    def files(folder):
        paths = (path for path in Path(folder).rglob("*.*") if path.suffix != ".toml")
        return {path.relative_to(folder): path.read_bytes() for path in paths}

    assert files("tables") == files(SHIPPED)
    assert sum(map(len, files(SHIPPED).values())) < 2_000_000


def test_a_shipped_table_verifies():
    assert xb.verify(SHIPPED / "redundancy.csv").ok


def test_the_index_has_a_section_for_each_table():
    manifest = tomllib.loads((SHIPPED / "tables.toml").read_text())
    entries = [*manifest["table"], *manifest["golden"], *manifest["expansions"]]
    assert (SHIPPED / "README.md").read_text().count("\n## ") == len(entries)


@pytest.mark.slow
def test_the_shipped_tables_verify(cli):
    """The searches are slow, and building the tables repeats them."""
    paths = [path for path in SHIPPED.rglob("*.csv") if path.name not in SEARCHED]
    result = cli("verify", *paths)
    assert paths and (result.status, result.out.count(": ok, ")) == (0, len(paths))


@pytest.mark.parametrize("path", REFERENCE, ids=lambda path: path.name)
def test_the_shipped_tables_verify_in_mpmath(path):
    assert xb.verify(path, engine="mpmath").ok


@pytest.mark.parametrize("name", sorted({*LONG} - {*SEARCHED}))
def test_the_short_sums_of_the_shipped_tables_verify_in_mpmath(name):
    lines = (SHIPPED / name).read_text().splitlines(keepends=True)
    top = next(index for index, line in enumerate(lines) if line[0] != "#")
    at = lines[top].split(",").index("n")
    short = [line for line in lines[top + 1 :] if float(line.split(",")[at]) <= 10]
    Path(name).write_text("".join(lines[: top + 1] + short))
    result = xb.verify(name, engine="mpmath")
    assert result.rows > 10 and not result.undecided
    assert all(fault.endswith("missing row") for fault in result.faults)
