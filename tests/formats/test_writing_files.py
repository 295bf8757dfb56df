"""No command destroys a file that it was not told to replace."""

import resource
import subprocess
from pathlib import Path

import pytest
from conftest import EXACTBETA, process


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


def test_a_full_disk():
    Path("out.csv").write_text("old")
    args = ["table", "gamma", "x=1..999", "--jobs", 1]

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    result = process(
        *args, "-o", "out.csv", preexec_fn=small_files, env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert result == (2, "", "error: cannot write out.csv: File too large\n")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.csv", "old")]
    if Path("/dev/full").exists():
        assert "No space left" in process(*args, "-o", "/dev/full", "--format", "csv").err
