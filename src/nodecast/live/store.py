"""A learner on disk."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from nodecast.base.method import Method
from nodecast.core.errors import whole_number
from nodecast.core.types import ColumnLike, GraphLike, Info, LabelsLike, Node, PathLike
from nodecast.graph.columns import to_list
from nodecast.graph.index import Index
from nodecast.graph.labels import label_pairs
from nodecast.live import file, joining
from nodecast.live.contents import Contents, check_class_count
from nodecast.live.extending import Extending
from nodecast.live.labelling import Labelling
from nodecast.live.log import Change
from nodecast.live.predicting import Predicting
from nodecast.live.replay import Follower
from nodecast.live.session import tag
from nodecast.methods import DEFAULT, as_text, resolve
from nodecast.tables.coerce import as_graph, as_labels


class Store(Predicting, Labelling, Extending):
    """An online learner in one file, with its graph and the history of its labels.

    Every write is on the disk when it returns. Threads and processes may share a store, and see each other's writes.
    Get one from `Store.create` or `Store.open`.

    Attributes
    ----------
    path : Path
        The file.
    seed : int
        The seed that was chosen at creation.
    classes_fixed : bool
        Whether only declared classes are allowed.

    Examples
    --------
    >>> import nodecast as nc
    >>> with nc.Store.create("clubs.db", nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])) as store:
    ...     store.learn("ann", "chess")
    >>> with nc.Store.open("clubs.db") as store:
    ...     store.predict("cy")
    'chess'
    """

    @classmethod
    def create(
        cls,
        path: PathLike,
        graph: GraphLike,
        method: str | Method = DEFAULT,
        classes: ColumnLike | None = None,
        seed: int = 0,
        *,
        labels: LabelsLike | None = None,
        by: str | None = None,
    ) -> Store:
        """Make a new store.

        Parameters
        ----------
        path : path
            Where. An existing file is refused.
        graph : Graph, matrix or frame
            The first graph. The store remembers how it was read, for `grow`.
        method : str or Method, default "auto"
            A built-in method, or one that is registered under the entry point ``nodecast.methods``.
        classes : sequence, optional
            The only labels to allow. By default any are.
        seed : int, default 0
            The seed of the method's random choices.
        labels : mapping, Series, frame or array, optional
            The labels that are known already.
        by : str, optional
            Who makes the change, for the history.

        Returns
        -------
        Store
            The store, open.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.n_labels
        1
        """
        graph, method = as_graph(graph), resolve(method)
        classes = None if classes is None else to_list(Index.of(classes, "classes").column)
        check_class_count(len(classes or ()), graph.n_nodes)
        point_set = graph.point_set
        settings = {
            "method": as_text(method),
            "seed": whole_number("seed", seed),
            "classes": classes,
            "graph": {"weighted": graph.info.get("weighted", True), "exact": graph.info.get("exact", True)},
            "points": point_set
            and {
                "k": point_set.k,
                "metric": point_set.metric,
                "features": point_set.points.shape[1],
                "columns": point_set.columns,
            },
        }
        changes = [replace(joining.first_change(graph), by=tag("by", by))]
        if labels is not None and (pairs := Contents(settings, graph).news(label_pairs(as_labels(labels, graph)))):
            changes.append(Change(pairs, by=by))
        file.create(Path(path).expanduser(), settings, changes)
        return cls(path)

    @classmethod
    def open(cls, path: PathLike) -> Store:
        """Open a store, and upgrade it if an earlier release wrote it.

        Parameters
        ----------
        path : path
            The file. One that is damaged, of a newer format or no store at all is refused.

        Returns
        -------
        Store
            The store. On a read-only disk it answers questions, and refuses writes.

        Examples
        --------
        >>> import nodecast as nc
        >>> nc.Store.create("clubs.db", nc.Graph.from_edges(["ann"], ["bob"])).close()
        >>> with nc.Store.open("clubs.db") as store:
        ...     store.graph.n_nodes
        2
        """
        return cls(path)

    def close(self) -> None:
        """Let go of the file, as the end of a ``with`` block does. No write depends on it.

        Examples
        --------
        >>> import nodecast as nc
        >>> nc.Store.create("clubs.db", nc.Graph.from_edges(["ann"], ["bob"])).close()
        """
        with self._lock:
            self._file.close()
            self._contents, self._follower = None, Follower()

    def backup(self, path: PathLike) -> None:
        """Write a consistent copy, whatever other threads and processes are doing. The file is checked first.

        Parameters
        ----------
        path : path
            Where. An existing file is refused.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.backup("monday.db")
        >>> with nc.Store.open("monday.db") as copy:
        ...     dict(copy.labels)
        {'ann': 'chess'}
        """
        with self._lock:
            self._file.copy(Path(path).expanduser())

    def check(self) -> None:
        """Read the whole file anew, and verify its structure and every checksum.

        Raises
        ------
        InputError
            If the store is damaged.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.check()
        """
        Store(self._file.location, "integrity_check").close()

    def summary(self, nodes: Iterable[Node] = ()) -> Info:
        """Count what the store holds, without waiting for a prediction or assembling the graph.

        Parameters
        ----------
        nodes : sequence, optional
            Ids to look for.

        Returns
        -------
        dict
            The numbers of ``nodes``, ``edges`` and ``labels``; the ``classes``; whether the graph and the predictions
            so far are ``exact``; and those of the ids that are ``not_in_graph``.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.summary(["ann", "zoe"])
        {'nodes': 3, 'edges': 2, 'labels': 1, 'classes': ['chess'], 'exact': True, 'not_in_graph': ['zoe']}
        """
        with self._lock:
            contents = self._current()
            return {
                "nodes": contents.growing.n_nodes,
                "edges": contents.growing.n_edges,
                "labels": len(contents.given),
                "classes": contents.classes(),
                "exact": self._exact,
                "not_in_graph": [node for node in nodes if contents.growing.spelling(node) is None],
            }

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self._file.location,)

    def __repr__(self) -> str:
        return f"<Store {self.path}: {self._spec}>"
