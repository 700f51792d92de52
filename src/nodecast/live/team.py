"""What the people who label a store share: their steps, which each can undo, and skips, keys and colours.

All of it is in the store's log and `state`, so it outlasts the server. docs/store-format.md lists the names.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from sqlite3 import Connection
from typing import Any, Literal, NamedTuple, get_args

from nodecast.core.errors import InputError
from nodecast.graph.columns import key
from nodecast.live import events, palette
from nodecast.live.contents import Contents, pairs_of
from nodecast.live.encoding import to_json
from nodecast.live.events import Event
from nodecast.live.file import StoreError
from nodecast.live.log import Change
from nodecast.live.palette import Style
from nodecast.live.store import Store

Kind = Literal["skip", "check", "review"]
_STYLES, _UNDO = "page:classes", "undo "
_MARKS = tuple(f"page:{kind}:" for kind in get_args(Kind))


class Step(NamedTuple):
    """One action of one person."""

    labels: Mapping[Any, Any] = {}
    expected: Mapping[Any, Any] = {}
    skipped: Sequence[Any] = ()
    checked: Mapping[Any, Any] = {}  # nodes that were drawn at random, with the predictions that were shown
    reviewed: Sequence[Any] = ()  # nodes whose label, after this step, has had a second look


class Mark(NamedTuple):
    """A skip, a check or a review of a node."""

    node: Any
    label: Any  # the node's label now
    noted: Any  # a check's prediction, or the label that was reviewed
    labels: int  # how many the store had at the time


class Team:
    def __init__(self, store: Store) -> None:
        self.store = store
        with self._log() as database:  # a copy has the same origin, and another place
            self.store_id = hashlib.sha256(ascii((store.path.resolve(), events.origin(database))).encode()).hexdigest()

    def take(self, step: Step, by: str | None, request_id: str) -> None:
        """Write a step whole, and once however often it is sent."""
        pairs, expected = pairs_of(step.labels.items()), pairs_of(step.expected.items())

        def decide(contents: Contents) -> Change:
            if _UNDO + request_id in contents.requests:  # it was held up, and its undo came first
                return Change()
            contents.check_expected(expected)
            news = contents.news(pairs)
            after = {key(node): label for node, label in pairs}
            marks: list[tuple[Kind, Any, Any]] = [("skip", node, None) for node in step.skipped]
            marks += [("check", node, predicted) for node, predicted in step.checked.items()]
            marks += [("review", node, after.get(key(node), contents.label(node))) for node in step.reviewed]
            stamp = {"step": request_id, "order": len(contents.requests), "labels": len(contents.given)}
            state = {_name(kind, node): {"node": node, "noted": noted, **stamp} for kind, node, noted in marks}
            return Change(news, state=state | _new_styles(contents, [label for _, label in news if label is not None]))

        self.store._write(decide, step, by, request_id)

    def undo(self, request_id: str, by: str | None) -> list[Event]:
        """Take back a step, if it was made. Labels that others have written since stay, and are returned."""
        with self.store._lock:
            served = self.store._current().requests
            with self._log() as database:
                own, state = events.of_request(database, request_id)
                history = events.of_nodes(database, [event.node for event in own])
            before, later = dict[Any, Any](), dict[Any, Event]()
            for event in reversed(history):
                name = event.request_id or ""
                if event.change < own[0].change:
                    before[key(event.node)] = event.label
                elif event.change > own[0].change and not name.startswith(_UNDO) and _UNDO + name not in served:
                    later[key(event.node)] = event

            def decide(contents: Contents) -> Change:
                standing = [e.node for e in own if key(contents.label(e.node)) == key(e.label)]
                pairs = [(node, before.get(key(node))) for node in standing if key(node) not in later]
                marks = [name for name in state if name.startswith(_MARKS) and contents.state.get(name) == state[name]]
                return Change(contents.news(pairs), state=dict.fromkeys(marks))

            self.store._write(decide, request_id, by, _UNDO + request_id)
        return list(later.values())

    def marks(self, kind: Kind) -> list[Mark]:
        """Oldest first."""
        with self.store._lock:
            contents = self.store._current()
            found: list[Any] = [value for name, value in contents.state.items() if name.startswith(f"page:{kind}:")]
            found.sort(key=lambda mark: mark["order"])
            return [Mark(mark["node"], contents.label(mark["node"]), mark["noted"], mark["labels"]) for mark in found]

    def skipped(self) -> list[Any]:
        """The skipped nodes that still have no label, oldest first."""
        return [mark.node for mark in self.marks("skip") if mark.label is None]

    def unlabelled(self, nodes: Sequence[Any]) -> list[Any]:
        with self.store._lock:
            given = self.store._current().given
            return [node for node in nodes if key(node) not in given]

    def counts(self) -> Counter[Any]:
        """The number of labels, by the key of their class."""
        with self.store._lock:
            counts = Counter[Any]()
            for label, count in Counter(label for _, label in self.store._current().given.values()).items():
                counts[key(label)] += count
            return counts

    def styles(self) -> list[Style]:
        """Every class that the page has shown. Those that it shows for the first time are written down."""
        with self.store._lock:
            if _new_styles(self.store._current()):
                with suppress(StoreError):  # a read-only store can still be looked at
                    self.store._write(lambda contents: Change(state=_new_styles(contents)), None, None, None)
            return _styles(self.store._current())

    def restyle(self, label: Any, shortcut: str | None, colour: str | None, by: str | None) -> None:
        def decide(contents: Contents) -> Change:
            return Change(state={_STYLES: palette.restyled(_styles(contents), label, shortcut, colour)})

        self.store._write(decide, None, by, None)

    def remove_class(self, label: Any, by: str | None) -> None:
        """Stop offering a class that no node has, such as a misspelt one."""

        def decide(contents: Contents) -> Change:
            if key(label) in map(key, contents.classes()):
                raise InputError(f"The class {label!r} is declared or in use, so it stays.")
            return Change(state={_STYLES: [style for style in _styles(contents) if key(style["label"]) != key(label)]})

        self.store._write(decide, None, by, None)

    def history(self, nodes: Sequence[Any]) -> list[Event]:
        """What became of these nodes' labels, newest first."""
        with self._log() as database:
            return events.of_nodes(database, nodes)

    def latest(self, count: int) -> list[Event]:
        with self._log() as database:
            return events.latest(database, count)

    def version(self) -> object:
        """It differs after every write."""
        with self.store._lock:
            self.store._current()
            return self.store._head

    @contextmanager
    def _log(self) -> Iterator[Connection]:
        with self.store._lock, self.store._file.transaction() as database:
            yield database


def _name(kind: Kind, node: Any) -> str:
    return f"page:{kind}:{to_json(key(node))}"


def _styles(contents: Contents, more: Sequence[Any] = ()) -> list[Style]:
    return palette.extended(contents.state.get(_STYLES, []), [*contents.classes(), *more])


def _new_styles(contents: Contents, more: Sequence[Any] = ()) -> dict[str, Any]:
    styles = _styles(contents, more)
    return {_STYLES: styles} if len(styles) > len(contents.state.get(_STYLES, [])) else {}
