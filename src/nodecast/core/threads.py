"""Run GIL-free work on every core. Forks, nested calls, concurrent callers and interpreter shutdown are safe."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from nodecast.core.arrays import Offsets
from nodecast.core.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

GRAIN = 200_000  # the grain size: array entries below which threads cost more than they save


def thread_count() -> int:
    """`NODECAST_THREADS`, or else the cores that this process may use."""
    if text := os.environ.get("NODECAST_THREADS"):
        if not text.isdecimal() or int(text) < 1:
            raise InputError(f"NODECAST_THREADS must be a whole number, 1 or more, not {text!r}.")
        return int(text)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threaded(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map(work, items)`, in order, computed a few items ahead so that memory stays bounded."""
    items = list(items)
    threads = min(thread_count(), len(items))
    if threads <= 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(_submit(pool, work, item))
            if len(pending) >= 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`list(map(work, items))` for items as short as a millisecond, beside which starting a thread would be slow.

    The caller works too, and waits only for workers that have begun on its items, never for ones busy elsewhere.
    """
    waiting = deque(enumerate(items))
    results: dict[int, R] = {}
    if len(waiting) <= 1:
        return [work(item) for _, item in waiting]

    def drain() -> None:
        try:
            while True:
                try:
                    place, item = waiting.popleft()
                except IndexError:
                    return
                results[place] = work(item)
        finally:
            waiting.clear()  # after a failure or Ctrl-C, the others stop too

    spare = thread_count() - 1
    workers = [_submit(_pool(spare), drain) for _ in range(min(spare, len(waiting) - 1))]
    try:
        drain()
    finally:
        wait(begun := [worker for worker in workers if not worker.cancel()])
    for worker in begun:
        worker.result()
    return [results.pop(place) for place in range(len(results))]


def together(*jobs: Callable[[], Any], entries: int) -> list[Any]:
    """The results of different jobs on about this many array entries. Only the first may count on further threads."""
    return [job() for job in jobs] if entries < GRAIN else in_parallel(lambda job: job(), jobs)


def _submit(pool: ThreadPoolExecutor, work: Callable[..., R], *arguments: object) -> Future[R]:
    """Once the main thread has ended, Python's pools take no more work, so the calling thread does it."""
    try:
        return pool.submit(work, *arguments)
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise
    done: Future[R] = Future()
    done.set_result(work(*arguments))
    return done


@cache
def _pool(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, "nodecast")


if hasattr(os, "register_at_fork"):  # a child has the pools but not their threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def over_range(work: Callable[[int, int], R], count: int, cost: int = 1) -> list[R]:
    """`work(start, stop)` on blocks of `range(count)`, where one item touches `cost` array entries."""
    if count * cost < GRAIN:
        return [work(0, count)]
    return _over_blocks(work, _even_bounds(count, count * cost))


def over_rows(work: Callable[[int, int], R], indptr: Offsets, cost: int = 1) -> list[R]:
    """`work(start, stop)` on blocks of the rows of a sparse matrix, with about as many entries in each."""
    entries = int(indptr[-1])
    if entries * cost < GRAIN:
        return [work(0, len(indptr) - 1)]
    inner = _even_bounds(entries, entries * cost)[1:-1]
    return _over_blocks(work, [0, *np.searchsorted(indptr, inner).tolist(), len(indptr) - 1])


def _even_bounds(count: int, entries: int) -> list[int]:
    # The same for any number of threads, so that sums over blocks round alike.
    blocks = min(2 + entries // GRAIN // 2 * 2, 32)
    return [count * block // blocks for block in range(blocks + 1)]


def _over_blocks(work: Callable[[int, int], R], bounds: list[int]) -> list[R]:
    return in_parallel(lambda block: work(*block), pairwise(bounds))
