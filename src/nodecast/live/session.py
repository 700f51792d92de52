"""What every part of `Store` stands on: the file, its contents in memory, and writes that are safe to repeat."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from nodecast.base.method import Method
from nodecast.core.errors import InputError
from nodecast.core.types import PathLike
from nodecast.graph.graph import Graph
from nodecast.live import log
from nodecast.live.batches import request_hash
from nodecast.live.contents import MISTAKE, Contents
from nodecast.live.encoding import to_json
from nodecast.live.file import StoreFile
from nodecast.live.learner import StoreLearner
from nodecast.live.log import Change
from nodecast.live.replay import Follower
from nodecast.methods import resolve

LONGEST_TAG = 200  # characters in a writer's name or a request's id


class Session:
    def __init__(self, path: PathLike, check: str = "quick_check") -> None:
        self.path = Path(path).expanduser()
        self._file = StoreFile(self.path)
        self._lock = self._file.lock
        self._contents: Contents | None = None
        self._head, self._stamp = log.Head(0, 0), b""
        try:
            with self._lock:
                self._file.prepare(check)
                contents = self._current()
                with self._file.reading_log():
                    contents.base.assembled()
                    contents.growing.graph()
        except BaseException:
            self._file.close()
            raise
        self.seed, self.classes_fixed = contents.settings["seed"], contents.declared is not None
        self._spec, self._declared = contents.settings["method"], contents.declared
        self._follower, self._exact = Follower(), bool(contents.settings["graph"]["exact"])

    @cached_property
    def _method(self) -> Method:
        """Found late, so that the labels can be read where a method's package is not installed."""
        return resolve(self._spec)

    def _new_learner(self, graph: Graph) -> StoreLearner:
        return StoreLearner(graph, self._method, self._declared, self.seed)

    def _write(
        self, decide: Callable[[Contents], Change], asked: Any, by: str | None, request_id: str | None
    ) -> int | None:
        """Log the change that `decide` makes of the present contents, unless this request was served before.

        Returns how many labels it changed, or None for a repeat. `asked` is the request, as plain values.
        """
        digest = None if tag("request_id", request_id) is None else request_hash(asked)
        tag("by", by)
        with self._writing() as (contents, database):
            if request_id in contents.requests:
                if contents.requests[request_id][0] != digest:
                    raise InputError(f"The request id {request_id!r} was used for another write. Give each its own.")
                return None
            change = decide(contents)
            if self._follower.contradicts(change.labels):
                change = replace(change, state={**change.state, MISTAKE: True})
            # An empty request is logged too, or its retry could undo what others have done since.
            if change.labels or change.tables or change.state or request_id is not None:
                log.append(database, replace(change, by=by, request_id=request_id, request_hash=digest))
        return len(change.labels)

    @contextmanager
    def _writing(self) -> Iterator[tuple[Contents, Connection]]:
        """A write changes only the file. Memory follows by reading it back, so the two cannot disagree."""
        with self._lock, self._file.transaction(writing=True) as database:
            self._stamp = b""
            yield self._caught_up(database), database

    def _current(self) -> Contents:
        with self._lock:
            if self._contents is None or not self._stamp or self._stamp != self._file.stamp():
                with self._file.transaction() as database:
                    self._contents = self._caught_up(database)
                    self._stamp = self._file.stamp()
            return self._contents

    def _caught_up(self, database: Connection) -> Contents:
        contents, self._contents = self._contents, None  # if this is interrupted, all is read anew
        with self._file.reading_log():
            if contents is not None and log.holds(database, self._head):
                changes, self._head = log.read(database, self._head)
            else:
                changes, self._head = log.read(database, log.start(database))
                contents = Contents(log.settings(database))
            contents.take(changes)
        self._contents = contents
        return contents


def tag(name: str, value: str | None) -> str | None:
    """A writer's name or a request's id, or a refusal."""
    if value is not None and not (isinstance(value, str) and 0 < len(value) <= LONGEST_TAG and to_json(value)):
        raise InputError(f"{name} must be text of 1 to {LONGEST_TAG} characters.")
    return value
