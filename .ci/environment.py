"""Keep a virtual environment fit for the Makefile, making it anew if it is broken or out of date.

This runs under whatever `python3` is, so it keeps to what Python 3.6 understands.
"""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT = (ROOT / "pyproject.toml").read_text("utf-8")
OLDEST = tuple(map(int, re.search(r'requires-python = ">=(\d+)\.(\d+)', PROJECT).groups()))


def program(venv, name):
    return str(venv / ("Scripts" if (venv / "Scripts").is_dir() else "bin") / name)


def version_of(venv):
    """The version of the environment's Python, or None if the environment does not work."""
    try:
        output = subprocess.check_output(
            [program(venv, "pip"), "--version"], stderr=subprocess.DEVNULL, universal_newlines=True
        )
    except OSError, subprocess.CalledProcessError:
        return None
    found = re.search(r"from (.*) \(python (\d+)\.(\d+)\)", output)
    # The programs of a copied environment still run the original.
    if not found or venv not in Path(found[1]).resolve().parents:
        return None
    return int(found[2]), int(found[3])


def is_fit(venv, this_python):
    version = version_of(venv)
    if version is None or version < OLDEST:
        return False
    has_served = any(venv.glob(".installed-*"))
    return version == sys.version_info[:2] or (has_served and not this_python)


def remove(venv):
    if not venv.exists():
        return
    if not ((venv / "pyvenv.cfg").exists() or venv.name.startswith(".venv")) and any(
        venv.iterdir()
    ):
        sys.exit(f"{venv} is not a virtual environment, so it is left alone: choose another VENV")
    shutil.rmtree(venv)


def create(venv):
    if sys.version_info[:2] < OLDEST:
        needed, found = (".".join(map(str, v[:2])) for v in (OLDEST, sys.version_info))
        sys.exit(
            f"Python {needed} or later is needed, but {sys.executable} is {found}. "
            f"Name another, as in: make html PYTHON=python{needed}"
        )
    remove(venv)
    print(f"Making {venv} with {sys.executable}", flush=True)
    subprocess.check_call([sys.executable, "-m", "venv", str(venv)])


def install(venv, extra):
    stamp, wanted = venv / f".installed-{extra}", f"{ROOT}\n{PROJECT}"
    if stamp.exists() and stamp.read_text("utf-8") == wanted:
        return
    print(f"Installing .[{extra}] into {venv}", flush=True)
    command = [program(venv, "python"), "-m", "pip", "install", "--quiet"]
    command += ["--disable-pip-version-check", "--editable", f".[{extra}]"]
    subprocess.check_call(command, cwd=str(ROOT))
    stamp.write_text(wanted, "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("venv", type=lambda path: Path(path).resolve())
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--install", metavar="EXTRA", help="install the project with this extra")
    action.add_argument("--remove", action="store_true", help="delete the environment")
    parser.add_argument("--this-python", action="store_true", help="accept no other version")
    options = parser.parse_args()
    if options.remove:
        remove(options.venv)
        return
    try:
        if not is_fit(options.venv, options.this_python):
            create(options.venv)
        install(options.venv, options.install)
    except subprocess.CalledProcessError as failure:  # It has printed its own reason.
        sys.exit(failure.returncode)


if __name__ == "__main__":
    main()
