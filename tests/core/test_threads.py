import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from nodecast.core.threads import GRAIN, in_parallel, over_range


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("NODECAST_THREADS", "3")


def meeting(work):
    """Three items that each wait for the others, and so run on three threads."""
    barrier = threading.Barrier(3, timeout=30)
    return in_parallel(lambda item: (barrier.wait(), work(item))[1], range(3))


def test_items_run_side_by_side_and_come_back_in_order():
    assert meeting(str) == ["0", "1", "2"]


@pytest.mark.parametrize("in_caller", [True, False])
def test_a_failure_on_any_thread_reaches_the_caller(in_caller):
    caller = threading.get_ident()
    with pytest.raises(ZeroDivisionError):
        meeting(lambda _: 1 / ((threading.get_ident() == caller) != in_caller))


def test_nested_and_concurrent_calls_finish():
    def table(offset):
        return in_parallel(lambda row: sum(in_parallel(lambda column: offset + row * column, range(9))), range(9))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(table, range(40))) == [[9 * n + 36 * row for row in range(9)] for n in range(40)]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_workers_of_its_own():
    meeting(str)
    child = multiprocessing.get_context("fork").Process(target=meeting, args=(str,))
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize("count", [0, 1, GRAIN - 1, GRAIN, 7 * GRAIN + 3, 100 * GRAIN + 1])
def test_blocks_cover_the_range_once(count):
    starts, stops = zip(*over_range(lambda start, stop: (start, stop), count), strict=True)
    assert (*starts, count) == (0, *stops)


def test_a_thread_may_outlive_the_main_one():
    script = """
import threading, nodecast as nc

def late():
    threading.main_thread().join()
    from nodecast.core.threads import in_parallel, threaded
    result = nc.predict(nc.Graph.from_edges([0, 1, 2], [1, 2, 3]), {0: "a", 3: "b"}, method="nearest")
    print(*in_parallel(abs, [-1, -2]), *threaded(abs, [-3, -4]), *result.to_frame()["label"])

threading.Thread(target=late).start()
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1 2 3 4 a a b b\n"
