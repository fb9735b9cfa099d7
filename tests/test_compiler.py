"""Whatever is wrong with Numba or its cache, the answers are right."""

import importlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from prml_companion.statespace.engine.compiled import run

SMOOTH = """
import prml_companion as pc
print(pc.local_level(1, 2).smooth([0, float("nan"), 6]).smoothed.mean.round(12).ravel().tolist())
"""
TWICE = """
import pathlib, numpy
from prml_companion._core.compiler import jit
def twice(array):
    return 2 * array[0]
print(jit.kernel(twice, [pathlib.Path(__file__).with_name("used.txt")], "Wait.")(numpy.ones(1)))
"""


def python(*arguments, **variables):
    root = str(Path(run.__file__).parents[4])
    environment = os.environ | {"PYTHONPATH": root} | variables
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip(), done.stderr.decode().strip()


def test_with_the_compiler_switched_off():
    assert python("-c", SMOOTH, NUMBA_DISABLE_JIT="1") == ("[1.0, 3.0, 5.0]", "")


@pytest.mark.parametrize(
    "damage",
    [
        "import sys; sys.modules['numba'] = None",
        "import sys; sys.modules['llvmlite'] = None",
        "import numba; numba.njit = None",
    ],
)
def test_with_a_broken_compiler(damage):
    answer, complaint = python("-c", damage + SMOOTH)
    assert answer == "[1.0, 3.0, 5.0]"
    assert complaint.count("Numba does not work here") == 1


@pytest.fixture
def twice(tmp_path):
    """Runs a small kernel in a new process, and says whether it had to be compiled."""
    (tmp_path / "used.txt").write_text("1")

    def compiles(preamble=""):
        script = tmp_path / "twice.py"
        if not script.exists():
            script.write_text(preamble + TWICE)
        answer, notice = python(str(script), NUMBA_CACHE_DIR=str(tmp_path / "cache"))
        assert answer == "2.0"
        assert notice in ("", "Wait.")
        return bool(notice)

    return compiles


def test_a_kernel_is_compiled_once_for_each_version_of_its_sources(twice, tmp_path):
    assert [twice(), twice()] == [True, False]
    (tmp_path / "used.txt").write_text("2")
    assert twice()


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"], ids=["index", "code"])
def test_a_damaged_cache_mends_itself(twice, tmp_path, pattern):
    twice()
    (damaged,) = tmp_path.rglob(pattern)
    damaged.write_bytes(b"")
    assert [twice(), twice()] == [True, False]


@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on the size of files.")
def test_a_cache_that_cannot_be_written(twice):
    assert twice("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))")


def test_no_folder_for_a_cache(tmp_path):
    (tmp_path / "used.txt").touch()
    assert python("-c", f"__file__ = {str(tmp_path / 'x')!r}" + TWICE) == ("2.0", "Wait.")


def test_the_checksum_covers_every_constant_that_is_compiled_in():
    def constants(path):
        name = ".".join(path.with_suffix("").relative_to(Path(run.__file__).parents[4]).parts)
        found = vars(importlib.import_module(name)).items()
        return {key for key, value in found if isinstance(value, int | float)}

    folders = Path(run.__file__).parent, Path(run.roots.__file__).parent
    paths = [path for folder in folders for path in folder.glob("[a-z]*.py")]
    kernels = [path for path in paths if path.stem != "run"]
    covered = [*run.SOURCES, *Path(run.__file__).parents[3].glob("_core/compiler/*.py")]
    assigned = {
        name.strip()
        for path in covered
        for line in path.read_text().splitlines()
        for name in line.partition(" = ")[0].split(",")
        if " = " in line and not line.startswith(" ")
    }
    used = set().union(*map(constants, kernels))
    assert "CANCELLED" in used
    assert used <= assigned


@pytest.mark.skipif(sys.platform == "win32", reason="It cannot send Ctrl-C to one process.")
def test_ctrl_c_stops_a_pass_that_would_take_hours():
    program = """
import numpy as np, prml_companion as pc, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
model = pc.StateSpaceModel(np.eye(60), np.eye(60), np.ones(60), 1, None, np.eye(60))
print(model.log_likelihood([1]), flush=True)
model.log_likelihood(np.broadcast_to(1.0, 10**9))
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as process:
        try:
            process.stdout.readline()
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[1].strip().endswith(b"KeyboardInterrupt")
        finally:
            process.kill()
