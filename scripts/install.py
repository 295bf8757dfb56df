"""Make the checkout's virtual environment. environment.sh calls this when it is missing or old."""

import compileall
import fcntl
import subprocess
import sys
import venv
from pathlib import Path

root, stamp, extras = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
folder = stamp.parent
python = folder / "bin" / "python"

with open(__file__) as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)  # two first runs at once must not install over each other
    stamps = list(folder.glob("installed-*"))
    if not (stamps and python.exists() and stamps[0].read_text() == root + "\n"):
        print(f"Setting up {folder} (once)...")
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
    target = f"{root}[{extras}]" if extras else root
    command = [python, "-I", "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e"]
    done = subprocess.run([*command, target], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}error: pip could not install exactbeta")
    compileall.compile_dir(Path(root, "exactbeta"), quiet=2)  # as pip does, but not for a checkout
    stamp.write_text(root + "\n")
