"""A definition that nothing uses is an error, except in a stored file."""

import math
import pickle
from pathlib import Path

import pytest

import exactbeta as xb
from exactbeta.expression.definitions import NO_DEFINITIONS, definitions_of
from exactbeta.expression.parser import parse
from exactbeta.jobs.asymptotics.check import cases


@pytest.mark.parametrize(
    "line",
    [
        "eval c*x x=2",
        "eval x+1 x=c",
        "table c*x x=1..2",
        "table x+1 x=1..c",
        "table c*x --from in.csv",
        "golden c*x --count 2",
        "audit sqrt(x) x=1..c --against math:sqrt --count 2",
        "audit sqrt(3*x) x=1,2 --against math:sqrt(c*x) --count 2",
        "audit c*x --from in.csv --against got --float binary64",
        "check c/n --claim 0 --error 1/n",
        "check 1/n --claim 0 --error c/n --timeout 60",
        "check a/n a=c --order 1",
    ],
)
def test_commands(cli, line):
    Path("in.csv").write_text("x,got\n2,6\n")
    command = [*line.split(), "--define", "c=d+1", "--define", "d=2"]
    assert cli(*command).status == 0
    result = cli(*command, "--define", "spare(t)=t")
    assert result == (2, "", "error: the definition of 'spare' is given but not used\n")


def test_a_mention_in_an_unused_definition_is_no_use():
    with pytest.raises(xb.InputError, match="definition of 'd' is given but not used"):
        xb.table("gamma", "x=1", define=["d=2", "c=d"])


def test_the_cases_of_a_check_share_their_definitions():
    definitions = definitions_of("c=2")
    for case in cases("a=c,2*c", definitions, "n=inf"):
        assert xb.check("a/n", case, define=definitions, claim="0", error="1/n")


def test_a_build_gives_a_note_and_its_table_verifies():
    entry = 'columns = "gamma"\ngrids = "x=1..3"\ndefine = "spare=1"\n'
    Path("tables.toml").write_text(
        f'[[table]]\nfile = "t.csv"\n{entry}[[golden]]\nfile = "g.csv"\ncount = 2\n{entry}'
    )
    notes = []
    paths = xb.build(".", on_note=notes.append)
    assert ["'spare' is given but not used" in note for note in notes] == [True, True]
    assert all(xb.verify(path).ok for path in paths)


def test_a_baseline_with_an_unused_definition_opens():
    xb.audit("sqrt(x)", math.sqrt, "x=1..9", count=3, rows="b.csv")
    text = Path("b.csv").read_text()
    Path("b.csv").write_text(text.replace("# column:", "# define: spare=1\n# column:"))
    assert xb.audit("sqrt(x)", math.sqrt, baseline="b.csv", define="spare=1")


def test_a_copy_keeps_the_uses_and_whether_it_is_stored():
    definitions = definitions_of(["c=1", "d=2"])
    parse("c", (), definitions)
    copy, stored = pickle.loads(pickle.dumps((definitions, definitions_of((), is_stored=True))))
    assert [*copy.unused()] == ["the definition of 'd' is given but not used"]
    assert (copy.is_stored, NO_DEFINITIONS.is_stored, stored.is_stored) == (False, False, True)
