"""The weighted majority of the labelled neighbours."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nodecast.base.method import Method, Online, Stateless
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.threads import over_rows


@dataclass(frozen=True)
class Vote(Method):
    """The class with the most weight among a node's labelled neighbours, or the nearest label if it has none.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.Vote()).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "vote"

    def fit(self, task: Task) -> Fit:
        votes = np.zeros((task.graph.n_nodes, task.n_classes))
        over_rows(partial(_count, *task.graph.arrays, task.code, votes), task.graph.indptr)
        return Fit(votes)

    def online(self, revealed: Revealed) -> Online:
        return _Neighbours(self, revealed)


class _Neighbours(Stateless):
    """Keeps nothing: each trial counts the node's neighbours."""

    def scores(self, node: int) -> Array:
        indptr, indices, weights = self.revealed.graph.arrays
        row = slice(indptr[node], indptr[node + 1])
        return np.bincount(self.revealed.code[indices[row]] + 1, weights[row], self.revealed.n_codes + 1)[1:]


@kernel(allocates=False)
def _count(indptr: Offsets, indices: Ints, weights: Floats, code: Ints, votes: Floats, start: int, stop: int) -> None:
    for node in range(start, stop):
        for entry in range(indptr[node], indptr[node + 1]):
            prefetch(code, indices[min(entry + 32, len(indices) - 1)])
            if code[indices[entry]] >= 0:
                votes[node, code[indices[entry]]] += weights[entry]
