"""Shazoo (Vitale, Cesa-Bianchi, Gentile and Zappella 2011)."""

from dataclasses import dataclass

import numpy as np

from nodecast.base.committee import TreeMethod
from nodecast.base.method import Online, Refit
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Floats
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.assembly import from_edges
from nodecast.trees.forest import Forest
from nodecast.trees.hinges import all_ballots, empty_region, one_ballot

_BATCH = 4  # about what a batch costs, in visits of every node of every tree


@dataclass(frozen=True)
class Shazoo(TreeMethod):
    """On each spanning tree, label the forks between labels by a minimum cut, and copy the nearest fork or label.

    Parameters
    ----------
    trees : int, optional
        The number of spanning trees that vote. By default 17, or 1 for ``"mst"``.
    tree : str or callable, default "random"
        A kind that `spanning_tree` knows, or your own ``function(graph, seed)`` that returns a spanning forest as a
        `Graph`.

    References
    ----------
    Vitale, Cesa-Bianchi, Gentile and Zappella (2011). See the tree through the lines: the Shazoo algorithm.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.Shazoo()).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "shazoo"
    variants = ("tree=mst",)

    def fit(self, task: Task) -> Fit:
        code = task.code
        return self.committee.fit(task, lambda forest: all_ballots(_as_graph(forest), code, task.n_classes))

    def online(self, revealed: Revealed) -> Online:
        return _Regions(self, revealed)


def _as_graph(forest: Forest) -> Adjacency:
    return from_edges(len(forest.parent), forest.edges())


class _Regions(Refit):
    """Keeps the trees: a trial solves the unlabelled region around its node, which shrinks as labels arrive.

    Where many nodes are asked about between two labels, it answers from a batch once that would have been cheaper.
    """

    def __init__(self, method: Shazoo, revealed: Revealed) -> None:
        super().__init__(method, revealed)
        self._trees, self.info = method.committee.build_online(revealed, _as_graph, node_bytes=32)
        self._region, self._visited = empty_region(0, 0), 0

    def scores(self, node: int) -> Floats:
        code, n_codes = self.revealed.code, self.revealed.n_codes
        if self._visited > _BATCH * len(code) * len(self._trees):
            return super().scores(node)
        if self._region.gain.shape[1] != n_codes:
            self._region = empty_region(len(code), n_codes)
        votes = np.zeros(n_codes + 1)  # the last entry takes the abstentions
        for tree in self._trees:
            ballot, size = one_ballot(tree, code, node, self._region)
            self._visited += size
            for half in ballot.tolist():
                votes[half] += 0.5
        return votes[:-1]

    def probabilities(self, node: int) -> None:
        return None

    def learn(self, node: int, code: int) -> None:
        self._visited = 0

    def forget(self, node: int, code: int) -> None:
        self._visited = 0
