"""A prediction as arrays: each node's label, probabilities and status."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from nodecast.base import decision
from nodecast.base.method import Method
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Array, Floats, Ints, frozen
from nodecast.core.errors import InputError
from nodecast.core.types import Info, Label, Node
from nodecast.graph.columns import Column, key, plain, to_list, to_numpy
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index
from nodecast.graph.names import NodeNames

if TYPE_CHECKING:
    import pandas as pd

STATUSES = ("given", "predicted", "unreachable")
GIVEN, PREDICTED, UNREACHABLE = range(3)


class Prediction:
    """What `Result` holds, without the ways to act on it."""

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
        self.names: NodeNames | None = None  # from the labels' aliases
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
        status = np.where(self.codes < 0, UNREACHABLE, PREDICTED).astype(np.int8)
        lacking = status[self.graph.n_nodes :]
        status[self.task.nodes] = lacking[lacking == PREDICTED] = GIVEN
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


def class_code(classes: Sequence[Label], label: Label) -> int:
    """Where a class stands among `classes`. It may be given as text, and 1 finds the 1.0 that pandas saves for it."""
    for code, name in enumerate(classes):
        if key(name) == key(plain(label)) or str(name) == label:
            return code
    for code, name in enumerate(classes):
        if isinstance(whole := key(str(name).removesuffix(".0")), int) and whole == key(str(label).removesuffix(".0")):
            return code
    raise InputError(f"There is no class {label!r}. The classes are {', '.join(map(repr, classes[:30]))}.")
