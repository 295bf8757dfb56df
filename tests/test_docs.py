"""Every example in the manual, the docstrings and the help."""

import doctest
import importlib
import os
import pkgutil
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from conftest import ROOT, process

import exactbeta
from exactbeta.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SLOW_PAGES = ["asymptotics.md", "bounds.md", "integrals.md", "scipy.md", "sums.md"]
SLOW_PAGES += ["ab-test.md", "equations.md", "questions.md", "tutorial.md"]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


def shell(command):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(command, shell=True, env=os.environ | {"PATH": path}, **options).stdout


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.slow] if page.name in SLOW_PAGES else [])
        for page in PAGES
    ],
    ids=lambda page: page.name,
)
def test_page(page):
    text = page.read_text()
    if "$ cc " in text and not (shutil.which("cc") or os.environ.get("CI")):
        pytest.skip("there is no C compiler")
    for name, language, body in BLOCK.findall(text):
        if name:
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(body)
        for example in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:] * (language == "console"):
            command, _, expected = example.partition("\n")
            found = shell(command)
            assert doctest.OutputChecker().check_output(expected, found, doctest.ELLIPSIS), found
    assert not doctest.testfile(str(page), False, optionflags=doctest.ELLIPSIS).failed
    for link, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", BLOCK.sub("", text)):
        target = page.parent / (link or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings]


def test_docstrings():
    modules = pkgutil.walk_packages(exactbeta.__path__, "exactbeta.")
    results = [doctest.testmod(importlib.import_module(module.name)) for module in modules]
    results.append(doctest.testmod(exactbeta))
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) >= 10


def commands(group):
    yield group
    for command in group.commands.values():
        yield from commands(command) if isinstance(command, click.Group) else [command]


@pytest.mark.parametrize("command", list(commands(main)), ids=lambda command: command.name)
def test_the_examples_in_the_help(cli, command):
    shutil.copytree(ROOT / "tables", "tables")
    if command.name == "build":  # the shipped tables are slow, and another test builds them
        Path("tables/tables.toml").write_text('[[table]]\nfile = "t.csv"\ncolumns = ["pi"]\n')
    examples = command.help.partition("Example:")[2].strip().splitlines()
    assert examples
    for example in examples:
        assert cli(*shlex.split(example)[1:]).status == 0


def test_the_new_quantity_in_the_architecture_page():
    [source] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)
    script = "from exactbeta.quantities.information import *\n" + source
    script += "import exactbeta; print(exactbeta.mean_log(1, 2).exact())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "-3/2\n"


def test_generated_files_are_current():
    for name, make in runpy.run_path(str(ROOT / "scripts/generate.py"))["FILES"].items():
        assert (ROOT / name).read_text() == make(), "run scripts/generate.py"
    assert all(getattr(exactbeta, name).__doc__ for name in exactbeta.__all__)


def test_help_version_and_completion():
    assert process("--version").out == f"exactbeta, version {exactbeta.__version__}\n"
    words = {"COMP_WORDS": "exactbeta eval redu", "COMP_CWORD": "2"}
    assert (
        process(env={"_EXACTBETA_COMPLETE": "bash_complete", **words}).out == "plain,redundancy\n"
    )
    assert "flint" not in process("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
