"""Measure one job in a forked process, which is stopped at a cap on time or memory."""

import contextlib
import multiprocessing
import resource
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numba
import psutil

import nodecast as nc
from benchmarks.sweep.cases import Case
from benchmarks.sweep.jobs import Job

_POLL = 0.05  # seconds


def measure(job: Job, case: Case, cap: float, gigabytes: float) -> dict[str, Any]:
    """`seconds`, peak `megabytes` beyond the input and any `error`; or else an `outcome`.

    A run that had to compile does not count.
    """
    start = time.time()
    cost = _watch(job, case, cap, gigabytes)
    kernels = Path(numba.config.CACHE_DIR or Path(nc.__file__).parent).rglob("*.nbc")
    return _watch(job, case, cap, gigabytes) if any(file.stat().st_mtime > start for file in kernels) else cost


def _watch(job: Job, case: Case, cap: float, gigabytes: float) -> dict[str, Any]:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_run, args=(job, case, sender))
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


def _run(job: Job, case: Case, sender: Connection) -> None:
    resident, start = psutil.Process().memory_info().rss, time.perf_counter()
    try:
        predicted = job(case)
    except nc.NodecastError as error:
        return sender.send({"outcome": "refused" if isinstance(error, nc.InputError) else "failed", "why": str(error)})
    except Exception as error:
        return sender.send({"outcome": "crashed", "why": repr(error)})
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    cost = {"seconds": seconds, "megabytes": (peak - resident) / 1e6}
    sender.send(cost if predicted is None else cost | {"error": case.error(predicted)})
