import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nodecast

CALLEE = "import numpy as np\nfrom nodecast.core.kernel import kernel\n@kernel\ndef inner(): return {}\n"
CALLER = "from nodecast.core.callee import inner, kernel\n@kernel\ndef outer(): return inner()\n"
SHOW = "from nodecast.core.caller import outer; print(outer(), sum(outer.stats.cache_hits.values()))"
PREDICT = """
import nodecast as nc
print(nc.predict(nc.Graph.from_edges(range(9), range(1, 10)), {0: "a", 9: "b"}).to_frame(scores=True).to_csv())
"""


@pytest.fixture
def run(tmp_path):
    """`run(value)` is what a new process gets from a kernel whose callee returns `value`, and its cache hits."""
    core = tmp_path / "nodecast" / "core"
    shutil.copytree(Path(nodecast.__file__).parent / "core", core, ignore=shutil.ignore_patterns("__pycache__"))
    (core.parent / "__init__.py").touch()
    (core / "caller.py").write_text(CALLER)

    def run(value, first=""):
        (core / "callee.py").write_text(CALLEE.format(value))
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        shown = subprocess.check_output([sys.executable, "-Bc", f"{first}\n{SHOW}"], env=environment, cwd=tmp_path)
        return tuple(map(int, shown.split()))

    return run


def test_the_cache_is_used_until_a_callee_in_another_file_changes(run):
    assert [run(1), run(1), run(22)] == [(1, 0), (1, 1), (22, 0)]


def test_a_truncated_cache_is_compiled_again_and_mended(run, tmp_path):
    run(1)
    for pattern in ("caller*.nbi", "callee*.nbc"):
        (file,) = (tmp_path / "cache").rglob(pattern)
        os.truncate(file, file.stat().st_size // 2)
    assert [run(1), run(1)] == [(1, 0), (1, 1)]


def test_a_cache_that_cannot_be_written_leaves_no_stale_code(run):
    pytest.importorskip("resource")
    room_for_the_index_alone = "from resource import *; setrlimit(RLIMIT_FSIZE, (2000, 2000))"
    assert [run(1), run(22, room_for_the_index_alone), run(22)] == [(1, 0), (22, 0), (22, 0)]


def test_kernels_run_without_the_private_parts_of_numba(run):
    hide = """
import numba, sys
numba.njit(lambda: 0)()  # Numba itself has now imported what it needs
numba.core.cpu.CPUTargetOptions = object
for module in ("core.caching", "cpython.unsafe.numbers"):
    sys.modules[f"numba.{module}"] = None
"""
    assert run(1, hide) == (1, 0)


def test_the_cache_is_used_without_the_shortcut_that_loads_it(run):
    rename = """
from numba.core.caching import Cache
load = Cache._load_overload
del Cache._load_overload
Cache.load_overload = lambda self, signature, context: context.refresh() or load(self, signature, context)
"""
    assert [run(1), run(1, rename)] == [(1, 0), (1, 1)]


def test_kernels_are_compiled_where_the_users_own_functions_are_not(run, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    own = "import atexit, numba; atexit.register(lambda: print(int(numba.njit(run) is run)))\ndef run(): pass"
    assert run("np.minimum(np.int32(1), np.int32(2)) << 32", own) == (1 << 32, 0, 1)


def test_a_prediction_is_the_same_with_the_compiler_disabled():
    def predicted(disabled):
        environment = os.environ | {"NUMBA_DISABLE_JIT": disabled}
        return subprocess.check_output([sys.executable, "-c", PREDICT], env=environment, text=True)

    assert predicted("1") == predicted("0")
