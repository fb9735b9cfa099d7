"""The Makefile's virtual environment, and the versions that the project declares."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import prml_companion as pc

ROOT = Path(__file__).parents[1]
SCRIPT = SimpleNamespace(**runpy.run_path(str(ROOT / ".ci" / "environment.py")))


def test_too_old_a_python_is_named_and_leaves_nothing_behind(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    shutil.copytree(ROOT / ".ci", tmp_path / ".ci")
    (tmp_path / "pyproject.toml").write_text('requires-python = ">=3.99"')
    command = ["make", "html", f"PYTHON={sys.executable}", "VENV=.venv"]
    clean = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    done = subprocess.run(command, cwd=tmp_path, env=clean, capture_output=True, text=True)
    assert done.returncode and "Python 3.99 or later is needed" in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_a_half_made_copied_or_moved_environment_is_not_fit(tmp_path):
    venv, copy, moved = (tmp_path.resolve() / name for name in (".venv", "copy", "moved"))
    (venv / "bin").mkdir(parents=True)
    assert not SCRIPT.is_fit(venv, this_python=False)
    SCRIPT.create(venv)
    assert SCRIPT.is_fit(venv, this_python=True)
    shutil.copytree(venv, copy, symlinks=True)
    assert not SCRIPT.is_fit(copy, this_python=False)
    venv.rename(moved)
    assert not SCRIPT.is_fit(moved, this_python=False)
    SCRIPT.remove(moved)
    assert not moved.exists()


def test_only_an_environment_is_ever_removed(tmp_path):
    (tmp_path / "notes.md").touch()
    with pytest.raises(SystemExit, match="not a virtual environment"):
        SCRIPT.remove(tmp_path)
    assert (tmp_path / "notes.md").exists()


def test_numpy_is_new_enough_to_draw_very_rare_successes():
    assert pc.Binomial(9e15, 5e-17).sample(10000, rng=0).mean() == pytest.approx(0.45, abs=0.03)
