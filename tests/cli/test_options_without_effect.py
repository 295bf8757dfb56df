"""An option that would have no effect is an error."""

import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import exactbeta as xb
from exactbeta.running.options import running_of

EVAL, TABLE = "eval gamma x=3", "table gamma x=3"


@pytest.mark.parametrize(
    "line, words",
    [
        *(
            (f"{command} {options}", words)
            for command in (EVAL, TABLE)
            for options, words in [
                ("--exact --digits 30", "--digits has no effect"),
                ("--exact --decimals 0", "--decimals has no effect"),
                ("--exact --round nearest", "--round has no effect"),
                ("--exact --engine mpmath", "--engine has no effect"),
                ("--budget 3000000", "--budget has no effect"),
                ("--exact --budget 0", "budget must be"),
                ("--style hex", "only with a float"),
                ("--float binary32 --style hex --group 4", "--group has no effect"),
            ]
        ),
        ("eval exact(gamma(3)) --digits 5", "--digits has no effect"),
        ("eval pi --float binary32 --digits 5", "--float has no effect"),
        ("eval pi --float binary32 --exact", "--float has no effect"),
        (f"{EVAL} --float binary32 --digits 5 --style hex", "--style has no effect"),
        (f"{TABLE} --columns x", "needs --from"),
        (f"{TABLE} --inf INF", "only to a template"),
        (f"{TABLE} --neg-inf ''", "only to a template"),
        (f"{TABLE} --template $x --inf ''", "must not be empty"),
        (f"{TABLE} --template $x --format text", "--format has no effect"),
        (f"{TABLE} --template $x --no-header", "--no-header has no effect"),
        (f"{TABLE} --template $x --no-comments -o t.c", "--no-comments has no effect"),
        (f"{TABLE} --template $x --group 3", "grouped only"),
        (f"{TABLE} --no-comments", "--no-comments has no effect"),
        (f"{TABLE} --no-header -o t.json", "--no-header has no effect"),
        (f"{TABLE} --no-header --format markdown", "--no-header has no effect"),
        (f"{TABLE},4 --group 3 -o t.csv --plot t.svg", "grouped only"),
        (f"{TABLE} --latex-labels", "only in the latex format"),
        (f"{TABLE} --latex-labels -o t.tex", "--latex-labels has no effect"),
        (f"{TABLE} 'x as y' --latex-labels --no-header -o t.tex", "--latex-labels has no effect"),
        ("posterior 1 2 --digits 3 --decimals 3", "not both"),
        ("coding 2 1/2 --digits 3 --decimals 3", "not both"),
        ("verify t.csv --no-cache", "--no-cache"),
    ],
)
def test_commands(cli, line, words):
    result = cli(*shlex.split(line))
    assert (result.status, result.out, list(Path().iterdir())) == (2, "", [])
    assert words in result.err


@pytest.mark.parametrize(
    "line, ending",
    [
        ("table 'exact(gamma) as g' x/9 x=3 --digits 2 --budget 500", "3  2  0.33\n"),
        ("table x+0 x=0.5 --float binary32 --style hex --digits 2", "0x1p-1  0.50\n"),
        ("eval x+0 x=0.1 --float binary16 --exact", "819/8192\n"),
        ("eval gamma(9) --exact --group 3", "40 320\n"),
    ],
)
def test_an_option_with_some_effect_is_taken(cli, line, ending):
    assert cli(*shlex.split(line)).out.endswith(ending)


@pytest.mark.parametrize(
    "call",
    [
        lambda: xb.table("gamma", "x=3", exact=True, digits=5),
        lambda: xb.table("gamma", "x=3", budget=500),
        lambda: xb.table("gamma", "x=3").text("csv", template="$x"),
        lambda: xb.table("gamma", "x=3").text(template="$x", comments=True),
        lambda: xb.table("gamma", "x=3").write("u.jsonl", header=False),
        lambda: xb.posterior(1, 2).text(jobs=2),
        lambda: xb.coding(2, 0).text(float="binary32", digits=3),
        lambda: xb.verify("t.csv", cache=True),
        lambda: xb.verify("t.csv", ignore="gamma"),
        lambda: xb.verify("t.csv", ignore="absent"),
    ],
)
def test_functions(call):
    xb.table("gamma", "x=3").write("t.csv")
    with pytest.raises(xb.InputError, match="has no effect"):
        call()


def test_a_manifest_still_builds_with_a_note(cli):
    entry = '[[table]]\nfile = "t.csv"\ncolumns = "gamma"\ngrids = "x=3"\n'
    Path("tables.toml").write_text(entry + "exact = true\ndigits = 5\n")
    result = cli("build", ".")
    assert (result.status, "[[table]] 1: --digits has no effect" in result.err) == (0, True)
    assert Path("t.csv").read_text().endswith("\n3,2\n")
    assert xb.verify("t.csv").ok


@pytest.mark.parametrize(
    "line, words",
    [
        ("golden gamma --count 1 --no-comments", "--no-comments has no effect"),
        ("golden gamma --count 1 --template $x --format csv", "--format has no effect"),
        ("golden beta a=2 b=2*a --seed 0", "--seed has no effect"),
        ("audit sqrt(x) x=2 --against math:sqrt --seed 1", "--seed has no effect"),
    ],
)
def test_options_of_sampled_rows(cli, line, words):
    result = cli(*line.split())
    assert (result.status, result.out, words in result.err) == (2, "", True)


def test_a_seed_needs_something_to_choose(cli):
    assert cli("golden", "beta", "a=2", "b=1,3", "--seed", 1, "--count", 2).status == 0
    assert cli("golden", "beta", "a=2", "b=3", "--count", 2).status == 0
    entry = 'file = "g.csv"\ncolumns = "gamma"\ngrids = "x=3"\ncount = 1\nseed = 1\n'
    Path("tables.toml").write_text(f"[[golden]]\n{entry}")
    result = cli("build", ".")
    assert result.status == 0 and "--seed has no effect" in result.err


def test_a_scheduler_stands_alone():
    with pytest.raises(xb.InputError, match="--jobs has no effect with --scheduler"):
        running_of({"scheduler": "cluster", "jobs": 1})
    with ThreadPoolExecutor(1) as threads, pytest.raises(xb.InputError, match="not both"):
        running_of({"scheduler": "cluster", "executor": threads})
    assert running_of({"scheduler": "cluster", "jobs": None}).scheduler == "cluster"
