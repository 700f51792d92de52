"""Measure one job in a forked process, which is stopped at a cap on time or memory."""

import contextlib
import multiprocessing
import resource
import time
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numba
import psutil

import nodecast as nc
from benchmarks.sweep.cases import Case
from benchmarks.sweep.jobs import Job
from benchmarks.timing import best_time

_POLL = 0.05  # seconds


def measure(job: Job, case: Case, cap: float, gigabytes: float, repeat_under: float) -> dict[str, Any]:
    """`seconds`, peak `megabytes` beyond the input and any `error`; or else an `outcome`.

    If the first run takes under `repeat_under` seconds, the time is the best of three. The memory is the first run's.
    A cell that had to compile does not count.
    """
    start, watch = time.time(), partial(_watch, job, case, cap, gigabytes, min(repeat_under, cap / 4))
    cost = watch()
    kernels = Path(numba.config.CACHE_DIR or Path(nc.__file__).parent).rglob("*.nbc")
    return watch() if any(file.stat().st_mtime > start for file in kernels) else cost


def _watch(job: Job, case: Case, cap: float, gigabytes: float, repeat_under: float) -> dict[str, Any]:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_run, args=(job, case, repeat_under, sender))
    child.start()
    sender.close()
    process, deadline, commands = psutil.Process(child.pid), time.perf_counter() + cap, 0
    try:
        while not receiver.poll(_POLL):
            with contextlib.suppress(psutil.NoSuchProcess):
                commands = max(commands, sum(command.memory_info().rss for command in process.children()))
            if time.perf_counter() > deadline:
                return {"outcome": f"> {cap:g}", "cap": cap}
            if max(commands, process.memory_info().rss) > gigabytes * 1e9:
                return {"outcome": f"> {gigabytes:g} GB"}
        cost = receiver.recv()
        return cost | {"megabytes": commands / 1e6} if commands else cost
    except EOFError:
        return {"outcome": "crashed"}
    finally:
        for command in process.children():
            with contextlib.suppress(psutil.NoSuchProcess):
                command.kill()
        child.kill()
        child.join()


def _run(job: Job, case: Case, repeat_under: float, sender: Connection) -> None:
    resident = psutil.Process().memory_info().rss
    try:
        seconds, predicted = best_time(partial(job, case), 1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        if seconds < repeat_under:
            seconds = min(seconds, best_time(partial(job, case), 2)[0])
    except nc.NodecastError as error:
        return sender.send({"outcome": "refused" if isinstance(error, nc.InputError) else "failed", "why": str(error)})
    except Exception as error:
        return sender.send({"outcome": "crashed", "why": repr(error)})
    cost = {"seconds": seconds, "megabytes": (peak - resident) / 1e6}
    sender.send(cost if predicted is None else cost | {"error": case.error(predicted)})
