"""A prediction for every node."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nodecast.base import decision
from nodecast.base.label_noise import scrutinise
from nodecast.base.method import Method
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Array, Floats, Ints, frozen
from nodecast.core.errors import InputError, whole_number
from nodecast.graph.columns import Column, to_list, to_numpy
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index

if TYPE_CHECKING:
    import pandas as pd

STATUSES = ("given", "predicted", "unreachable")


class Result:
    """Arrays in the order of `graph.nodes`, then the labelled nodes that the graph lacks. `result[node]` is a label."""

    def __init__(
        self, graph: Graph, method: Method, task: Task, fit: Fit, classes: Column, lacking: Column, lacking_codes: Ints
    ) -> None:
        self.graph, self.method, self.task, self.fit = graph, method, task, fit
        self.classes: Array = frozen(to_numpy(classes))
        self._lacking = Index(lacking)
        self.codes: Ints = frozen(np.concatenate([decision.decide(task, fit), lacking_codes]))
        """Each node's position in `classes`, or -1 where it is unreachable."""
        self.info: dict[str, Any] = {"method": str(method), "exact": True, "notes": [], **fit.info}
        self.info |= {"seed": task.seed, "not_in_graph": len(lacking)}
        self.info["exact"] &= graph.info.get("exact", True)
        self._names = to_numpy([*to_list(classes), None])  # code -1 reads the None

    @cached_property
    def index(self) -> Index:
        """`nodes`, without a Python object for each."""
        return self.graph.index.extended(self._lacking.column)

    @property
    def nodes(self) -> Array:
        return self.index.values

    @cached_property
    def labels(self) -> Array:
        """Each node's class, or None where it is unreachable."""
        return frozen(self._names[self.codes])

    @cached_property
    def probabilities(self) -> Floats:
        """A row per node and a column per class. An unreachable row is zeros."""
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
        """Each node's position in `STATUSES`."""
        status = np.where(self.codes < 0, 2, 1).astype(np.int8)
        status[self.task.nodes] = status[self.graph.n_nodes :] = 0
        return frozen(status)

    @cached_property
    def status(self) -> Array:
        """`given`, `predicted` or `unreachable`."""
        return frozen(np.array(STATUSES, object)[self.status_codes])

    def to_frame(self, scores: bool = False) -> pd.DataFrame:
        """The columns node, label, confidence and status. `scores` adds each class's probability as `score_CLASS`."""
        import pandas as pd

        labels = pd.Series(self.labels, dtype=object)
        columns = {"node": self.nodes, "label": labels, "confidence": self.confidence, "status": self.status}
        if scores:
            columns |= {f"score_{name}": self.probabilities[:, code] for code, name in enumerate(self.classes)}
        return pd.DataFrame(columns)

    def plot(self, path: Any = None, positions: Any = None) -> Any:
        """Draw the graph, coloured by label, as a Matplotlib figure. `path` saves it; `positions` places the nodes."""
        from nodecast.api.picture import plot

        return plot(self, path, positions)

    def explain(self, node: Any, count: int = 5) -> pd.DataFrame:
        """The labelled nodes that weighed most for the node's label: node, label, and weight as a share of all.

        A given label is its own reason, and an unreachable node has none.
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
        """The given labels, those first that the others contradict most. It runs the method again several times.

        Beside node and label stand the class `predicted` without that label, and `suspicion`: the probability that
        the node then is of another class than given. A label that no other reaches has None and 0.
        """
        import pandas as pd

        count = None if count is None else whole_number("count", count, 1)
        predicted, suspicion = self._scrutiny
        rows = np.lexsort((self.task.nodes, -suspicion))[:count]
        columns = {"predicted": pd.Series(self._names[predicted[rows]], dtype=object), "suspicion": suspicion[rows]}
        return pd.DataFrame(self._named(self.task.nodes[rows]) | columns)

    @cached_property
    def _scrutiny(self) -> tuple[Ints, Floats]:
        return scrutinise(self.method, self.task)

    def _named(self, positions: Array) -> dict[str, Any]:
        import pandas as pd

        labels = pd.Series(self._names[self.codes[positions]], dtype=object)
        return {"node": to_numpy(self.index.take(positions)), "label": labels}

    def position(self, node: Any) -> int:
        """Where `node` stands in the arrays."""
        if (position := self.graph.index.position(node)) >= 0:
            return position
        if (position := self._lacking.position(node)) >= 0:
            return self.graph.n_nodes + position
        raise InputError(f"Node {node!r} is not in the graph.")

    def __getitem__(self, node: Any) -> Any:
        return self._names[self.codes[self.position(node)]]

    def __contains__(self, node: Any) -> bool:
        return node in self.graph or self._lacking.position(node) >= 0

    def __iter__(self) -> Any:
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
