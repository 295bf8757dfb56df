"""No command destroys a file that it was not told to replace."""

import subprocess
from pathlib import Path

import pytest
from conftest import EXACTBETA

import exactbeta as xb


def shell(line):
    command = " ".join(EXACTBETA)
    return subprocess.run(f"{command} {line}", shell=True, capture_output=True, text=True)


@pytest.mark.parametrize(
    "target", ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log", "log >> log"]
)
def test_a_stream_that_appends_keeps_what_it_had(target):
    Path("log").write_text("kept\n")
    done = shell(f"table gamma x=3 --digits 1 --format csv --no-comments -o {target}")
    assert (done.returncode, Path("log").read_text()) == (0, "kept\nx,gamma\n3,2\n")


@pytest.mark.parametrize(
    "line",
    [
        "table gamma --from - -o s.svg --format csv < s.svg",
        "table gamma --from /dev/stdin -o s.svg --format csv < s.svg",
        "table gamma --from s.svg --plot ./s.svg",
        "audit gamma --from s.svg --against y --decimal --plot s.svg",
        "table gamma x=1..3 -o x.svg --format csv --plot ./x.svg",
        "check 1/n --claim 0 --error 1/n -o x.svg --format csv --plot x.svg",
        "posterior 1 2 --plot s.svg >> s.svg",
    ],
)
def test_one_file_in_two_roles_is_refused(line):
    Path("s.svg").write_text("x,y\n3,2\n4,6\n")
    done = shell(line)
    assert (done.returncode, "would overwrite" in done.stderr) == (2, True)
    assert [(p.name, p.read_text()) for p in Path().iterdir()] == [("s.svg", "x,y\n3,2\n4,6\n")]


def test_a_dash_is_standard_output(cli):
    assert "sharp" in cli("check", "1/n", "--claim", 0, "--error", "1/n", "-o", "-").out
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["README.md", "t.tex"])
def test_build_keeps_a_file_that_it_did_not_write(name):
    entry = '[[table]]\nfile = "t.tex"\ncolumns = "gamma"\ngrids = "x=1"\n'
    Path("tables.toml").write_text(f'index = "README.md"\n{entry}')
    Path(name).write_text("# Notes\nRun exactbeta table: it helps.\n")
    with pytest.raises(xb.InputError, match=f"{name} was not written by exactbeta"):
        xb.build(".")
    assert {path.name for path in Path().iterdir()} == {"tables.toml", name}
    assert Path(name).read_text().startswith("# Notes")


@pytest.mark.parametrize("extension", ["txt", "csv", "tsv", "json", "jsonl", "md", "tex"])
def test_build_replaces_its_own_files(extension):
    Path("tables.toml").write_text(
        f'index = "i.md"\n[[table]]\nfile = "t.{extension}"\ncolumns = "gamma"\ngrids = "x=1"\n'
        f'[[expansions]]\nfile = "e.{extension}"\nlaws = "regret"\norder = 1\n'
    )
    assert len(xb.build(".")) == len(xb.build(".")) == 3
