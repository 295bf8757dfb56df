"""`build` reads a manifest, and replaces only its own files."""

from pathlib import Path

import pytest

import exactbeta as xb


@pytest.mark.parametrize(
    "line, message",
    [
        ('file = "../out.csv"', "inside the folder"),
        ('file = "/tmp/exactbeta-out.csv"', "inside the folder"),
        ('file = "link/out.csv"', "inside the folder"),
        ('file = ".git/hooks/x.txt"', "not hidden"),
        ('file = "conftest.py"\nformat = "text"', "cannot tell the format"),
        ('file = "t.csv"\nfrom = "../secret.csv"', "inside the folder"),
        ('file = "t.csv"\ndigts = 5', "did you mean 'digits'?"),
        ('file = "t.csv"\ndigits = "5"', "digits must be a whole number"),
        ('file = "first.csv"', "written twice"),
        ("file = t.csv", "not valid TOML"),
    ],
)
def test_a_manifest_is_checked_before_anything_is_written(cli, tmp_path, line, message):
    Path("d").mkdir()
    Path("d/link").symlink_to(tmp_path)
    entry = '[[table]]\ncolumns = "gamma"\ngrids = ["x=1"]\n'
    Path("d/tables.toml").write_text(f'{entry}file = "first.csv"\n{entry}{line}\n')
    result = cli("build", "d")
    assert result.status == 2
    assert message in result.err
    assert not list(tmp_path.glob("*.csv")) + list(tmp_path.glob("d/*.csv"))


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
