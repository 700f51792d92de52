"""A prediction for every node."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nodecast.base import decision
from nodecast.base.label_noise import cross_validate_labels
from nodecast.base.method import Method
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Array, Floats, Ints, frozen
from nodecast.core.errors import InputError, whole_number
from nodecast.core.types import Info, Label, MatrixLike, Node, PathLike, SupportsItems
from nodecast.graph.columns import Column, to_list, to_numpy
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

STATUSES = ("given", "predicted", "unreachable")


class Result:
    """A predicted label for every node, as `predict` returns it.

    ``result[node]`` is a node's label. The arrays are read-only, in the order of ``graph.nodes``, and then come the
    labelled nodes that the graph lacks.

    Attributes
    ----------
    classes : ndarray
        The classes, sorted: the columns of `probabilities`.
    codes : ndarray of int32
        Each node's position in `classes`, or -1 where it is unreachable.
    info : dict
        Facts about the run: at least ``method``, ``seed``, ``exact`` and ``notes``, a list of sentences.
    graph : Graph
        The graph.
    method : Method
        The method, with its options.
    task : Task
        What the method was given.
    fit : Fit
        What it returned.

    Examples
    --------
    >>> import nodecast as nc
    >>> result = nc.predict(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), {"a": "x", "d": "y"}, "harmonic")
    >>> result["b"], result.status.tolist()
    ('x', ['given', 'predicted', 'predicted', 'given'])
    """

    def __init__(
        self, graph: Graph, method: Method, task: Task, fit: Fit, classes: Column, lacking: Column, lacking_codes: Ints
    ) -> None:
        self.graph, self.method, self.task, self.fit = graph, method, task, fit
        self.classes: Array = frozen(to_numpy(classes))
        self._lacking = Index(lacking)
        self.codes: Ints = frozen(np.concatenate([decision.decide(task, fit), lacking_codes]))
        self.info: Info = {"method": str(method), "exact": True, "notes": [], **fit.info}
        self.info |= {"seed": task.seed, "not_in_graph": int((lacking_codes >= 0).sum())}
        self.info["exact"] &= graph.info.get("exact", True)
        self._names = to_numpy([*to_list(classes), None])  # code -1 reads the None

    @cached_property
    def index(self) -> Index:
        """`nodes`, without a Python object for each."""
        return self.graph.index.extended(self._lacking.column)

    @property
    def nodes(self) -> Array:
        """The nodes' ids."""
        return self.index.values

    @cached_property
    def labels(self) -> Array:
        """Each node's class, or None where it is unreachable."""
        kinds = set(map(type, self._names[:-1]))
        if kinds in ({int}, {bool}) and self.codes.min(initial=0) >= 0:  # scikit-learn's metrics refuse objects
            return frozen(
                np.array(self._names[:-1].tolist(), None if kinds == {bool} else self.classes.dtype)[self.codes]
            )
        return frozen(self._names[self.codes])

    @cached_property
    def probabilities(self) -> Floats:
        """A row per node and a column per class, which sums to 1. An unreachable node's row is zeros."""
        n = self.graph.n_nodes
        rows = decision.probabilities(self.task, self.fit, self.codes[:n])
        if len(self._lacking):
            rows = np.concatenate([rows, self.codes[n:, None] == np.arange(len(self.classes))])
        return frozen(rows)

    @cached_property
    def confidence(self) -> Floats:
        """The probability of each node's label."""
        if not len(self.classes):
            return frozen(np.zeros(len(self)))
        return frozen(self.probabilities[np.arange(len(self)), self.codes])

    @cached_property
    def status_codes(self) -> Array:
        """`status` as integers: 0 for given, 1 for predicted and 2 for unreachable."""
        status = np.where(self.codes < 0, 2, 1).astype(np.int8)
        status[self.task.nodes] = status[self.graph.n_nodes + np.flatnonzero(self.codes[self.graph.n_nodes :] >= 0)] = 0
        return frozen(status)

    @cached_property
    def status(self) -> Array:
        """For each node, ``"given"``, ``"predicted"`` or ``"unreachable"``."""
        return frozen(np.array(STATUSES, object)[self.status_codes])

    def to_frame(self, scores: bool = False) -> pd.DataFrame:
        """The result as a data frame, a row per node.

        Parameters
        ----------
        scores : bool, default False
            Whether to add each class's probability, as the column ``score_CLASS``.

        Returns
        -------
        pandas.DataFrame
            The columns ``node``, ``label``, ``confidence`` and ``status``.

        Examples
        --------
        >>> import nodecast as nc
        >>> result = nc.predict(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), {"a": "x", "d": "y"}, "harmonic")
        >>> result.to_frame().round(2)
          node label  confidence     status
        0    a     x        1.00      given
        1    b     x        0.67  predicted
        2    c     y        0.67  predicted
        3    d     y        1.00      given
        """
        import pandas as pd

        labels = pd.Series(self.labels, dtype=object)
        columns = {"node": self.nodes, "label": labels, "confidence": self.confidence, "status": self.status}
        if scores:
            columns |= {f"score_{name}": self.probabilities[:, code] for code, name in enumerate(self.classes)}
        return pd.DataFrame(columns)

    def plot(self, path: PathLike | None = None, positions: SupportsItems | MatrixLike | None = None) -> Figure:
        """Draw the graph, coloured by label. Of a large graph, a sample is drawn. This needs the extra ``plot``.

        Parameters
        ----------
        path : str or path, optional
            Where to save the picture, in the format of its extension.
        positions : mapping or array of shape (n_nodes, 2), optional
            Each node's x and y. By default, the graph's own points if they are in the plane, or a force-directed
            layout.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.

        Examples
        --------
        >>> import nodecast as nc
        >>> result = nc.predict(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), {"a": "x", "d": "y"}, "harmonic")
        >>> figure = result.plot("labels.png")
        """
        from nodecast.api.picture import plot

        return plot(self, path, positions)

    def explain(self, node: Node, count: int = 5) -> pd.DataFrame:
        """The labelled nodes that weighed most for a node's predicted label.

        A given label is its own reason, and an unreachable node has none.

        Parameters
        ----------
        node : hashable
            The node's id.
        count : int, default 5
            The most rows to return.

        Returns
        -------
        pandas.DataFrame
            The columns ``node``, ``label`` and ``weight``, a share of the whole, heaviest first.

        Raises
        ------
        InputError
            If the method does not explain its predictions. ``auto`` does.

        Examples
        --------
        >>> import nodecast as nc
        >>> result = nc.predict(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), {"a": "x", "d": "y"})
        >>> result.explain("b").node.tolist()
        ['a']
        """
        import pandas as pd

        position, count = self.position(node), whole_number("count", count, 1)
        if STATUSES[self.status_codes[position]] != "predicted":
            reasons = np.array([position] if self.codes[position] >= 0 else [], int)
            weights = np.ones(len(reasons))
        elif self.fit.influence is None:
            raise InputError(f"The method {self.method} does not explain its predictions. The method auto does.")
        else:
            weights = self.fit.influence(position, int(self.codes[position]))
            heaviest = np.lexsort((self.task.nodes, -weights))[: min(count, np.count_nonzero(weights))]
            reasons, weights = self.task.nodes[heaviest], weights[heaviest] / weights.sum()
        return pd.DataFrame({**self._named(reasons), "weight": weights})

    def suspects(self, count: int | None = None) -> pd.DataFrame:
        """Label-noise detection: the given labels that the others contradict most.

        This cross-validates, so it runs the method again up to ten times.

        Parameters
        ----------
        count : int, optional
            The most rows to return. By default, one for each label.

        Returns
        -------
        pandas.DataFrame
            The columns ``node``, ``label``, the class ``predicted`` without that label, and ``suspicion``: the
            probability that the node then is of another class than given, highest first. A label that no other reaches
            has None and 0.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges([0, 0, 0, 1, 1, 2], [1, 2, 3, 2, 3, 3])
        >>> nc.predict(graph, {0: "x", 1: "x", 2: "y", 3: "x"}, "harmonic").suspects(1)
           node label predicted  suspicion
        0     2     y         x        1.0
        """
        import pandas as pd

        count = None if count is None else whole_number("count", count, 1)
        predicted, suspicion = self._cross_validated
        rows = np.lexsort((self.task.nodes, -suspicion))[:count]
        columns = {"predicted": pd.Series(self._names[predicted[rows]], dtype=object), "suspicion": suspicion[rows]}
        return pd.DataFrame(self._named(self.task.nodes[rows]) | columns)

    @cached_property
    def _cross_validated(self) -> tuple[Ints, Floats]:
        return cross_validate_labels(self.method, self.task)

    def _named(self, positions: Array) -> dict[str, Any]:
        import pandas as pd

        labels = pd.Series(self._names[self.codes[positions]], dtype=object)
        return {"node": to_numpy(self.index.take(positions)), "label": labels}

    def position(self, node: Node) -> int:
        """Where a node stands in the arrays.

        Parameters
        ----------
        node : hashable
            The node's id.

        Returns
        -------
        int
            Its position in `nodes`.

        Raises
        ------
        InputError
            If the node is neither in the graph nor labelled.

        Examples
        --------
        >>> import nodecast as nc
        >>> result = nc.predict(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), {"a": "x", "d": "y"}, "harmonic")
        >>> result.position("c")
        2
        """
        if (position := self.graph.index.position(node)) >= 0:
            return position
        if (position := self._lacking.position(node)) >= 0:
            return self.graph.n_nodes + position
        raise InputError(f"Node {node!r} is not in the graph.")

    def __getitem__(self, node: Node) -> Label | None:
        return self._names[self.codes[self.position(node)]]

    def __contains__(self, node: Node) -> bool:
        return node in self.graph or self._lacking.position(node) >= 0

    def __iter__(self) -> Iterator[Node]:
        return iter(to_list(self.index.column))

    def __len__(self) -> int:
        return len(self.codes)

    def __repr__(self) -> str:
        counts = np.bincount(self.status_codes, minlength=len(STATUSES))
        parts = ", ".join(f"{count:,} {status}" for count, status in zip(counts, STATUSES, strict=True))
        return f"<Result of {self.info['method']}: {parts}>"


def no_evidence(task: Task) -> Fit:
    """The fit of a task without labels, which no method is asked for."""
    return Fit(np.zeros((task.graph.n_nodes, task.n_classes), np.float32))
