"""A learner on disk."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nodecast.api.learner import Learner, Replayable, predict_batch
from nodecast.api.result import Result
from nodecast.base.method import Method
from nodecast.base.options import spell
from nodecast.core.arrays import Array, Ints
from nodecast.core.errors import InputError, whole_number
from nodecast.graph.adjacency import Edges
from nodecast.graph.columns import as_column, key, to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index, complete
from nodecast.graph.labels import Labels
from nodecast.live.contents import Contents, Pairs, check_class_count
from nodecast.live.file import Change, StoreFile
from nodecast.live.growth import Tables, edge_tables, first_tables, point_tables
from nodecast.methods import DEFAULT, resolve
from nodecast.tables.coerce import as_graph, as_labels

if TYPE_CHECKING:
    import pandas as pd

Location = str | os.PathLike[str]


class Store(Replayable):
    """A `Learner` whose every write is on disk when it returns. Threads and processes may share one.

    Get one from `Store.create` or `Store.open`.
    """

    def __init__(self, path: Location) -> None:
        self.path = Path(path).expanduser()
        self._file = StoreFile(self.path)
        self._lock = self._file.lock
        self._contents: Contents | None = None
        self._stamp: object = None
        try:
            contents = self._current()
        except BaseException:
            self.close()
            raise
        self.method, self.seed, self.classes_fixed = contents.method, contents.seed, contents.declared is not None

    @classmethod
    def create(
        cls,
        path: Location,
        graph: Any,
        method: str | Method = DEFAULT,
        classes: Any = None,
        seed: int = 0,
        *,
        labels: Any = None,
    ) -> Store:
        """A new store, with any `labels` that are known already. `classes` fixes the allowed labels.

        An existing file is refused.
        """
        graph, method, seed = as_graph(graph), resolve(method), whole_number("seed", seed)
        classes = None if classes is None else to_list(Index.of(classes, "classes").column)
        check_class_count(len(classes or ()), graph.n_nodes)
        # Defaults are spelled out too, so that the method stays the same if a release changes them.
        options = ",".join(f"{name}={spell(value)}" for name, value in vars(method).items() if value is not None)
        point_set, exact = graph.point_set, graph.info.get("exact", True)
        settings = {
            "method": f"{method.name}:{options}".rstrip(":"),
            "seed": seed,
            "classes": classes,
            "graph": {"weighted": graph.info.get("weighted", True), "exact": exact},
            "points": point_set
            and {
                "k": point_set.k,
                "metric": point_set.metric,
                "features": point_set.points.shape[1],
                "columns": point_set.columns,
            },
        }
        changes = [Change(tables=first_tables(graph))]
        if labels is not None and (pairs := Contents(settings, graph).news(_rows(as_labels(labels, graph)))):
            changes.append(Change(pairs))
        StoreFile.create(Path(path).expanduser(), settings, changes)
        return cls(path)

    @classmethod
    def open(cls, path: Location) -> Store:
        """A file that is not a store, or is of a newer format, is refused and left as it was."""
        return cls(path)

    def close(self) -> None:
        with self._lock:
            self._file.close()
            self._contents = None

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self._file.location,)

    def __repr__(self) -> str:
        return f"<Store {self.path}: {self.method}>"

    @contextmanager
    def reading(self) -> Iterator[Learner]:
        """The learner, for several questions about one state of the store. Do not teach it."""
        with self._lock:
            yield self._current().learner()

    @property
    def graph(self) -> Graph:
        return self._current().graph

    @property
    def labels(self) -> Labels:
        """The labels that stand, in order of arrival."""
        with self._lock:
            return self._current().labels()

    @property
    def n_labels(self) -> int:
        return len(self._current().given)

    @property
    def classes(self) -> list[Any]:
        with self.reading() as learner:
            return learner.classes

    @property
    def info(self) -> dict[str, Any]:
        with self.reading() as learner:
            return learner.info

    def predict(self, node: Any) -> Any:
        with self.reading() as learner:
            return learner.predict(node)

    def probabilities(self, node: Any) -> dict[Any, float]:
        with self.reading() as learner:
            return learner.probabilities(node)

    def status(self, node: Any) -> str:
        with self.reading() as learner:
            return learner.status(node)

    def nearby(self, node: Any, count: int = 5) -> list[tuple[Any, Any, float]]:
        with self.reading() as learner:
            return learner.nearby(node, count)

    def suggest(self, count: int = 1, exclude: Any = ()) -> list[Any]:
        with self.reading() as learner:
            return learner.suggest(count, exclude)

    def predict_all(self) -> Result:
        """What `predict` gives for the labels so far. Other threads need not wait for it."""
        with self._lock:
            contents = self._current()
            graph, labels = contents.graph, contents.labels()
        return predict_batch(graph, labels, self.method, contents.declared, self.seed)

    def history(self) -> pd.DataFrame:
        """Every label given, corrected or retracted: change (the write's number), time, action, node and label."""
        import pandas as pd

        with self._lock, self._file.transaction():
            changes = self._file.changes(tables=False)
        rows, standing = [], set[Any]()
        for change in changes:
            for node, label in change.labels:
                action = "retracted" if label is None else "corrected" if key(node) in standing else "given"
                (standing.discard if label is None else standing.add)(key(node))
                rows.append((change.number, change.time, action, node, label))
        return pd.DataFrame(rows, columns=["change", "time", "action", "node", "label"], dtype=object).astype(
            {"change": int}
        )

    def learn(self, node: Any, label: Any) -> None:
        """Give a node its label, or correct it. None takes the label back."""
        self._write_labels(_pairs([node], [label]))

    def learn_many(self, labels: Any) -> None:
        """`learn` for each entry of a mapping or a pandas Series that has a label: all of them, or none."""
        self.update(as_labels(labels, self.graph))

    def forget(self, node: Any) -> None:
        self.learn(node, None)

    def update(self, labels: Mapping[Any, Any]) -> int:
        """As `learn_many`, but None takes a label back. Returns how many nodes changed."""
        if isinstance(labels, Labels):
            return self._write_labels(_rows(labels))
        pairs = list(labels.items())
        return self._write_labels(_pairs([node for node, _ in pairs], [label for _, label in pairs]))

    def trials(self, truth: Labels, rows: Ints) -> tuple[Array, Array]:
        """The whole replay is kept, or none of it."""
        with self._writing() as contents:
            news = contents.news(list(dict.fromkeys(_rows(truth, rows))))
            outcome = contents.lend_learner().trials(truth, rows)
            for pair in news:
                self._file.append(Change([pair]))
        return outcome

    def add_nodes(self, nodes: Any) -> None:
        """Add those of `nodes` that the graph lacks, without edges."""
        self._add(Graph.from_edges([], [], nodes=nodes), NO_EDGES)

    def add_edges(self, source: Any, target: Any, weight: Any = None) -> None:
        """Set the weights of these edges, by default to 1, adding any new node. A weight of 0 removes an edge.

        Rows of one call merge as in `Graph.from_edges`. Making the same call again changes nothing.
        """
        source, target = as_column(source, "source"), as_column(target, "target")
        batch = Graph.from_edges(source, target, weight)
        # Each listed pair is cut and then set, so that those whose weight is 0 stay cut.
        self._add(batch, Edges(batch.index.find(source), batch.index.find(target), np.zeros(len(source))))

    def add_graph(self, graph: Any) -> None:
        """`add_nodes` and `add_edges` for a whole graph, in one write."""
        self._add(as_graph(graph), NO_EDGES)

    def add_points(self, X: Any, nodes: Any = None) -> None:
        """Join each row of `X` to its nearest points, where the graph came from features. Old edges stay.

        `nodes` names the rows. By default they are numbered on from the number of nodes.
        """
        with self._writing() as contents:
            self._append(point_tables(contents.graph, *contents.points(), X, nodes))

    def _add(self, batch: Graph, cut: Edges) -> None:
        with self._writing() as contents:
            self._append(edge_tables(contents.graph, batch, cut))

    def _append(self, tables: Tables) -> None:
        if tables:
            self._file.append(Change(tables=tables))

    def _write_labels(self, pairs: Pairs) -> int:
        with self._writing() as contents:
            if news := contents.news(pairs):
                self._file.append(Change(news))
        return len(news)

    @contextmanager
    def _writing(self) -> Iterator[Contents]:
        """A write changes only the file. Memory follows by reading it back, so the two cannot disagree."""
        with self._lock:
            self._current()  # any long reading comes before other writers are held up
            with self._file.transaction(writing=True):
                self._stamp = None
                yield self._caught_up()

    def _current(self) -> Contents:
        with self._lock:
            stamp = self._file.stamp()
            if self._contents is None or stamp != self._stamp:
                with self._file.transaction():
                    self._contents, self._stamp = self._caught_up(), stamp
            return self._contents

    def _caught_up(self) -> Contents:
        contents, self._contents = self._contents, None  # if this is interrupted, all is read anew
        try:
            contents = contents or Contents(self._file.settings())
            contents.take(self._file.changes(contents.last_change))
        except InputError:
            raise
        except (ValueError, KeyError) as error:
            raise self._file.damaged(error) from None
        self._contents = contents
        return contents


NO_EDGES = Edges(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))


def _rows(labels: Labels, rows: Ints | None = None) -> Pairs:
    rows = np.arange(len(labels), dtype=np.int32) if rows is None else rows
    return list(zip(to_list(labels.nodes.take(rows)), to_list(labels.classes.take(labels.codes[rows])), strict=True))


def _pairs(nodes: list[Any], labels: list[Any]) -> Pairs:
    """Plain values, with None for a missing label, and each node once."""
    nodes = to_list(complete(as_column(nodes, "The nodes"), "The list of nodes"))
    pairs: dict[Any, tuple[Any, Any]] = {}
    for node, label in zip(nodes, to_list(as_column(labels, "The labels")), strict=True):
        earlier = pairs.setdefault(key(node), (node, label))[1]
        if key(earlier) != key(label):
            raise InputError(f"Node {node!r} has two labels, {earlier!r} and {label!r}. Give each node one class.")
    return list(pairs.values())
