"""What a store holds, in memory. It is a function of the log alone, so a store answers alike however it was reached."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nodecast.api.classes import undeclared
from nodecast.core.errors import InputError, WorkLimitError
from nodecast.core.types import Label, Node
from nodecast.graph.columns import as_column, key, to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import complete
from nodecast.graph.labels import Labels, class_order
from nodecast.live.encoding import Tables
from nodecast.live.growth import INFO, GrowingGraph
from nodecast.live.log import Change
from nodecast.live.recent import can_wait
from nodecast.live.versions import NOTHING

Pairs = Sequence[tuple[Any, Any]]  # node and label, which is None to take it back

MISTAKE = "_mistake"  # in the state of a write whose label had just been predicted wrongly

# A learner may keep a number for each node and class. A write that it could not follow must not reach the log.
MOST_CLASSES, MOST_CELLS = 5_000, 1_000_000_000


class StaleWriteError(InputError):
    """A write was refused whole, because a node's label is no longer what the writer expected.

    Parameters
    ----------
    message : str
        A sentence that names the first such node.
    current : mapping, optional
        The present label, or None, of each such node. It is kept as the attribute ``current``.

    Examples
    --------
    >>> import nodecast as nc
    >>> with nc.Store.create("clubs.db", nc.Graph.from_edges(["ann"], ["bob"]), labels={"ann": "chess"}) as store:
    ...     try:
    ...         store.update({"ann": "go"}, expected={"ann": None})
    ...     except nc.StaleWriteError as error:
    ...         print(error.current)
    {'ann': 'chess'}
    """

    def __init__(self, message: str, current: Mapping[Node, Label] | None = None) -> None:
        super().__init__(message)
        self.current = dict(current or {})


class Contents:
    def __init__(self, settings: Mapping[str, Any], graph: Graph = NOTHING) -> None:
        self.settings, self.declared = settings, settings["classes"]
        self.growing = GrowingGraph(settings, graph)
        self.given: dict[Any, tuple[Any, Any]] = {}  # key -> (node, label), in order of arrival
        self.state: dict[str, Any] = {}
        self.requests: dict[str, tuple[str | None, int]] = {}  # id -> (hash, how many labels it changed)
        self.label_writes: list[Pairs] = []
        self.settled = 0  # how many of those came before `base`
        self.base = self.growing.latest  # the graph that the learner is built on
        self.recent: list[Tables] = []  # the writes to the graph since
        self.mistakes = 0  # labels since then that contradicted a prediction just made
        self._rows = self._base_rows = 0  # nodes and edges that were written, in all and up to `base`
        self._classes: dict[Any, Any] = {key(name): name for name in self.declared or ()}  # every one so far
        self._uses = Counter(self._classes.keys())  # a declared class never falls out of use

    def take(self, changes: Sequence[Change]) -> None:
        for change in changes:
            if change.tables:
                self._grow(change)
            if change.labels:
                self.label_writes.append(change.labels)
            for node, label in change.labels:
                if earlier := self.given.pop(key(node), None):
                    self._uses[key(earlier[1])] -= 1
                if label is not None:
                    self.given[key(node)] = node, label
                    self._classes.setdefault(key(label), label)
                    self._uses[key(label)] += 1
            self.mistakes += MISTAKE in change.state
            for name, value in change.state.items():
                self.state.pop(name, None) if value is None else self.state.update({name: value})
            if change.request_id is not None:
                self.requests[change.request_id] = change.request_hash, len(change.labels)

    def classes(self) -> list[Any]:
        """Those that are declared or in use, sorted."""
        names = [name for identity, name in self._classes.items() if self._uses[identity]]
        return [names[at] for at in class_order(names)]

    def label(self, node: Any) -> Any:
        return self.given.get(key(node), (node, None))[1]

    def labels(self) -> Labels:
        return labels_of(list(self.given.values()))

    def news(self, pairs: Pairs) -> Pairs:
        """Those of `pairs` that change something, with nodes spelled as in the graph; or a refusal of them all."""
        self._check_classes([label for _, label in pairs if label is not None])
        news = []
        for node, label in pairs:
            standing, own = self.label(node), self.growing.spelling(node)
            if label is None and standing is None and own is None:
                raise InputError(f"Node {node!r} is not in the graph.")
            if key(label) != key(standing):
                news.append((node if own is None else own, label))
        return news

    def check_expected(self, expected: Pairs) -> None:
        stale = [(node, label) for node, label in expected if key(label) != key(self.label(node))]
        for node, label in stale[:1]:
            now, wanted = ("no label" if name is None else f"the label {name!r}" for name in (self.label(node), label))
            raise StaleWriteError(
                f"Node {node!r} now has {now}, where {wanted} was expected. Nothing was changed.",
                {node: self.label(node) for node, _ in stale},
            )

    def _grow(self, change: Change) -> None:
        self.growing.take(change.tables, change.state.get(INFO))
        self._rows += len(change.tables["nodes"]) + len(change.tables["edges"])
        if self.settings["method"] == "auto" and can_wait(change.tables, self._rows - self._base_rows, self._base_rows):
            self.recent.append(change.tables)
        else:
            self.base, self.recent, self._base_rows = self.growing.latest, [], self._rows
            self.settled, self.mistakes = len(self.label_writes), 0

    def _check_classes(self, labels: Sequence[Any]) -> None:
        new = {key(label): label for label in dict.fromkeys(labels) if key(label) not in self._classes}
        if new and self.declared is not None:
            raise undeclared(next(iter(new.values())), list(self.declared))
        if new:
            check_class_count(len(self._classes) + len(new), self.growing.n_nodes)


def check_class_count(classes: int, nodes: int) -> None:
    if classes > (most := min(MOST_CLASSES, max(MOST_CELLS // max(nodes, 1), 100))):
        raise WorkLimitError(
            f"That would make {classes:,} classes, and a store of {nodes:,} nodes takes at most {most:,}. "
            "Are the labels really classes, and not ids or measurements?"
        )


def labels_of(pairs: Pairs) -> Labels:
    return Labels.from_columns([node for node, _ in pairs], [label for _, label in pairs])


def pairs_of(items: Iterable[tuple[Any, Any]]) -> Pairs:
    """Plain values, with None for a missing label, and each node once."""
    items = list(items)
    nodes = to_list(complete(as_column([node for node, _ in items], "The nodes"), "The list of nodes"))
    pairs: dict[Any, tuple[Any, Any]] = {}
    for node, label in zip(nodes, to_list(as_column([label for _, label in items], "The labels")), strict=True):
        earlier = pairs.setdefault(key(node), (node, label))[1]
        if key(earlier) != key(label):
            raise InputError(f"Node {node!r} has two labels, {earlier!r} and {label!r}. Give each node one class.")
    return list(pairs.values())
